"""A model's choices, with their probabilities, as JSON."""

import json
from collections.abc import Iterable
from typing import Any

from asrcoref.core.errors import StrPath
from asrcoref.files.plain import write_whole
from asrcoref.gtm.examples import Choice

FORMAT_VERSION = 1


def write_probabilities(choices: Iterable[Choice], path: StrPath) -> None:
    records = [{"id": choice.example.id, **choice_record(choice)} for choice in choices]
    with write_whole(path) as file:
        print(
            json.dumps({"format_version": FORMAT_VERSION, "examples": records}, indent=1, ensure_ascii=False),
            file=file,
        )


def choice_record(choice: Choice) -> dict[str, Any]:
    example = choice.example
    pronoun, a, b = (
        {"text": words, "offset": start}
        for words, (start, _) in zip(example.words, example.spans, strict=True)
    )
    judged = (
        candidate | {"probability": round(probability, 4), "coref": decision}
        for candidate, probability, decision in zip(
            (a, b), choice.probabilities, choice.decisions, strict=True
        )
    )
    return {"antecedent": choice.antecedent, "pronoun": pronoun, **dict(zip("ab", judged, strict=True))}
