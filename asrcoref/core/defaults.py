"""The defaults that several parts share. `--help` shows them, so this imports nothing."""

DEFAULT_LANGUAGE = "fr"
# On the benchmark, whole documents match a wrong interview up to 25%, and excerpts their own from 32%.
MIN_MATCH = 0.3
