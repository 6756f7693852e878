"""Characters that programs leave in a text, and that are no part of its spelling."""

import re

_LIGATURES = {"ﬀ": "ff", "ﬁ": "fi", "ﬂ": "fl", "ﬃ": "ffi", "ﬄ": "ffl", "ﬅ": "st", "ﬆ": "st"}
# They set the direction of writing, or forbid a line break. The joiners are spelling, and stay.
_INVISIBLE = [0xAD, 0x61C, 0x200E, 0x200F, *range(0x202A, 0x202F), *range(0x2060, 0x2070)]
# What Latin-1 makes of the œ, ’ and € of Windows-1252. U+0085 may end a line, and stays.
_MISREAD = {chr(code): bytes([code]).decode("cp1252", "ignore") for code in range(0x80, 0xA0) if code != 0x85}
_PLAIN = str.maketrans(
    _MISREAD | _LIGATURES | dict.fromkeys("‐‑﹣", "-") | dict.fromkeys(map(chr, _INVISIBLE), "")
)
COLOURS = re.compile(r"\x1b\[[\d;]*m")
_ODD_APOSTROPHE = re.compile(r"(?<=[^\W\d])[‘`´′](?=[^\W\d])")
_ODD_CHARACTER = re.compile(f"[{''.join(map(chr, _PLAIN))}\x1b‘`´′]")


def plain_characters(text: str) -> str:
    if not _ODD_CHARACTER.search(text):
        return text
    return _ODD_APOSTROPHE.sub("'", COLOURS.sub("", text).translate(_PLAIN))
