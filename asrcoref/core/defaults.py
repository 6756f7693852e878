"""The defaults that several parts share. `--help` shows them, so this imports nothing."""

DEFAULT_LANGUAGE = "fr"
# On the benchmark, whole documents match a wrong interview up to 21%, and excerpts their own from 37%.
MIN_MATCH = 0.3
