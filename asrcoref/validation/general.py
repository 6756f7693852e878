"""Level 2 of udtools, the official validator. Its coreference checks are replaced by ours."""

from collections.abc import Iterable, Iterator
from functools import cache
from pathlib import Path

from udtools.state import State
from udtools.utils import next_sentence
from udtools.validator import Validator

from asrcoref.errors import Problem, first_line
from asrcoref.syntax.trees import placeholder

_NO_TREE = {"invalid-head", "unknown-head", "head-self-loop", "multiple-roots", "non-tree"}


def check_conllu(path: Path, language: str) -> Iterator[Problem]:
    validator, state = _validator(language), State()
    with path.open("rb") as raw:
        if raw.read(3) == b"\xef\xbb\xbf":
            yield Problem(1, "byte-order-mark", "CoNLL-U allows no BOM: save the file as UTF-8 without one")
    with path.open(encoding="utf-8-sig") as file:
        for lines in next_sentence(state, file):
            problems = list(_check_sentence(validator, state, lines))
            yield from problems
            if any(problem.code in _NO_TREE for problem in problems):
                # udtools stops at a broken tree. With a flat one in its place, it checks the rest.
                yield from _check_sentence(validator, state, list(_with_flat_tree(lines)))
        validator.check_newlines(state, file)
    yield from _drain(state)


@cache
def _validator(language: str) -> Validator:
    return Validator(lang=language, level=2, check_coref=False, output=None)


def _check_sentence(validator: Validator, state: State, lines: list[str]) -> Iterator[Problem]:
    try:
        validator.validate_sentence(lines, state)
    except Exception as error:
        message = f"udtools cannot check this sentence ({first_line(error)})"
        yield Problem(state.current_line - len(lines) + 1, "unreadable-sentence", message)
    yield from _drain(state)


def _drain(state: State) -> Iterator[Problem]:
    incidents, state.error_tracker = state.error_tracker, []
    for incident in incidents:
        message = " ".join(str(incident.message).split())
        yield Problem(
            max(incident.lineno, 1), incident.testid, message, "error" if incident.is_error() else "warning"
        )


def _with_flat_tree(lines: Iterable[str]) -> Iterator[str]:
    for line in lines:
        cells = line.split("\t")
        if len(cells) == 10 and cells[0].isdecimal():
            cells[6], relation = placeholder(int(cells[0]))
            cells[7] = relation if cells[7] == "_" else cells[7]
        yield "\t".join(cells)
