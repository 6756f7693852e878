"""How files are told apart by name, without importing their readers."""

AUDIO_SUFFIXES = tuple(
    ".wav .flac .aif .aiff .au .caf .sph .mp3 .mp2 .m4a .aac .ogg .oga .opus .wma .amr "
    ".mp4 .mkv .mka .mov .avi .webm .mpg .mxf".split()
)
"""Lossless first."""
