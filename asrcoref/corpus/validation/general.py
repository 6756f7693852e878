"""The general rules of CoNLL-U, by udtools, on a whole file or on parts of it that are checked apart."""

from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from udtools.state import State
from udtools.utils import next_sentence
from udtools.validator import Validator

from asrcoref.core.errors import Problem, first_line
from asrcoref.core.trees import placeholder
from asrcoref.corpus.validation.official import official_validator

_NO_TREE = {"invalid-head", "unknown-head", "head-self-loop", "multiple-roots", "non-tree"}


class CheckedPart(NamedTuple):
    problems: list[Problem]
    state: State
    """All that udtools carries from one sentence to the next."""


def check_part(path: Path, language: str, part: int = 0, parts: int = 1) -> CheckedPart:
    """The sentences that start in one of so many equal stretches of the file."""
    validator, state, problems = official_validator(language), State(), list[Problem]()
    with path.open("rb") as raw:
        if part == 0 and raw.read(3) == b"\xef\xbb\xbf":
            problems.append(
                Problem(1, "byte-order-mark", "CoNLL-U allows no BOM: save the file as UTF-8 without one")
            )
    size, read = path.stat().st_size + 1, 0
    with path.open(encoding="utf-8-sig") as file:
        for lines in next_sentence(state, file):
            if read * parts // size == part:
                problems += (found := list(_check_sentence(validator, state, lines)))
                if any(problem.code in _NO_TREE for problem in found):
                    # udtools stops at a broken tree. With a flat one in its place, it checks the rest.
                    problems += _check_sentence(validator, state, list(_with_flat_tree(lines)))
            read += sum(map(len, lines)) + len(lines) if parts > 1 else 0
        if part == 0:
            validator.check_newlines(state, file)
    problems += _drain(state)
    state.error_counter = None  # It cannot be sent to another process.
    return CheckedPart(problems, state)


def join_parts(parts: Sequence[CheckedPart], path: Path, language: str) -> list[Problem]:
    """What one pass over the file gives. If a part could have swayed a later one, that pass is made."""
    states = [part.state for part in parts]
    problems = [problem for part in parts for problem in part.problems]
    ids = [state.known_sent_ids for state in states]
    has_deps = any(state.seen_enhanced_graph for state in states)
    are_dependent = (
        len(set().union(*ids)) < sum(map(len, ids))
        or sum(bool(state.known_parallel_ids) for state in states) > 1
        or any(state.spaceafterno_in_effect for state in states[:-1])
        or (has_deps and any(state.seen_tree_without_enhanced_graph for state in states))
        or any(problem.code == "unknown-udeprel" and "'ref'" in problem.message for problem in problems)
    )
    return check_part(path, language).problems if are_dependent and len(parts) > 1 else problems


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
