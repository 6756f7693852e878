"""udtools, the official validator, made to do no work twice. Every check is still its own."""

from collections.abc import Callable
from functools import cache, lru_cache, partial
from types import SimpleNamespace
from typing import Any

import regex
from udtools import level1, level2, utils
from udtools.state import State
from udtools.validator import Validator

_REMEMBERED = 4096
_FEATS, _MISC = utils.FEATS, utils.MISC


def _remember_patterns() -> None:
    """udtools compiles its patterns again for each word, and matches the same ids and tags over and over."""
    compiled = cache(regex.compile)

    def on_compiled(method: str) -> Callable[..., Any]:
        return lambda pattern, text, flags=0: getattr(compiled(pattern, flags), method)(text)

    def remembering(methods: Callable[[str], Callable[..., Any]]) -> dict[str, Any]:
        return {name: lru_cache(_REMEMBERED)(methods(name)) for name in ("match", "fullmatch", "search")}

    level1.re = level2.re = SimpleNamespace(**vars(regex) | remembering(on_compiled))
    for name in ("ws", "ws2", "wordid", "mwtid", "enodeid", "upos", "head", "ehead", "deprel", "edeprel"):
        pattern = getattr(utils.crex, name)
        setattr(utils.crex, name, SimpleNamespace(**remembering(partial(getattr, pattern))))


class _Validator(Validator):
    """It skips a check that has passed on the same value before, or that has nothing to look at."""

    def __init__(self, language: str) -> None:
        super().__init__(lang=language, level=2, check_coref=False, output=None)
        self._passed: set[tuple[int, str]] = set()
        # They are for the levels above, and fill most of the process's memory.
        self.data.feats = self.data.deprel = self.data.edeprel = self.data.auxcop = {}

    def check_utf8_encoding(self, state: State, text: str, lineno: int) -> None:
        if "\ufffd" in text:
            super().check_utf8_encoding(state, text, lineno)

    def check_whitespace(self, state: State, cols: list[str], lineno: int) -> None:
        if " ".join(cols).split() != cols:  # A column is empty, or holds white space.
            super().check_whitespace(state, cols, lineno)

    def check_egraph_connected(self, state: State, nodes: list[Any]) -> None:
        if any(cols[utils.DEPS] != "_" or "." in cols[utils.ID] for cols in state.current_token_node_table):
            super().check_egraph_connected(state, nodes)

    def check_feats_format(self, state: State, cols: list[str], line: int) -> Any:
        return (_FEATS, cols[_FEATS]) in self._passed or self._check(
            super().check_feats_format, _FEATS, state, cols, line
        )

    def check_misc(self, state: State, cols: list[str], line: int) -> None:
        if (_MISC, cols[_MISC]) not in self._passed:
            self._check(super().check_misc, _MISC, state, cols, line)

    def _check(self, check: Callable[..., Any], column: int, state: State, cols: list[str], line: int) -> Any:
        """For a check that reads that column and nothing else."""
        incidents = len(state.error_tracker)
        result = check(state, cols, line)
        if len(state.error_tracker) == incidents:
            if len(self._passed) >= _REMEMBERED:
                self._passed.clear()
            self._passed.add((column, cols[column]))
        return result


_validator = cache(_Validator)


def official_validator(language: str) -> Validator:
    """At level 2, for one file. Its coreference checks are replaced by ours."""
    validator = _validator(language)
    # udtools allows this relation in every later tree once it has seen DEPS, even in another file.
    validator.data.udeprel.discard("ref")
    return validator


_remember_patterns()
