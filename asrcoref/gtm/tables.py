"""The scores of several systems on one test set, as the paper's Tables II to V have them."""

from collections.abc import Mapping
from dataclasses import asdict
from typing import Any

from asrcoref.evaluation.significance import Comparison
from asrcoref.files.markup import plain_table
from asrcoref.gtm.scores import GENDERS, MEASURE_NAMES, GtmScores

BASELINE = "Nearest candidate"
SCORE_HEADER = list(MEASURE_NAMES.values())
ERROR_HEADER = [*map(str.capitalize, GENDERS), "Total"]


def score_cells(scores: GtmScores) -> list[str]:
    return ["-" if (figure := scores[measure]) is None else f"{figure:.2f}" for measure in MEASURE_NAMES]


def error_cells(scores: GtmScores) -> list[str]:
    return [str(count) for count in (*scores.errors.values(), sum(scores.errors.values()))]


def interval_cells(name: str, comparison: Comparison) -> list[str]:
    """Its interval, and the first system's lead over it."""
    leads = {difference.second: difference.written() for difference in comparison.differences}
    return [comparison.systems[name].written(), leads.get(name, "")]


def evaluation_tables(systems: Mapping[str, GtmScores], comparison: Comparison) -> str:
    first = next(iter(systems))
    tables = (
        [["", *SCORE_HEADER], *([name, *score_cells(scores)] for name, scores in systems.items())],
        [
            ["", f"{MEASURE_NAMES[comparison.metric]}, 95% interval", f"{first}'s lead"],
            *([name, *interval_cells(name, comparison)] for name in systems),
        ],
        [
            ["Wrong decisions", *ERROR_HEADER],
            *([name, *error_cells(scores)] for name, scores in systems.items()),
        ],
    )
    heading = f"{len(systems[first].ids):,} examples in {comparison.documents:,} groups."
    return "\n\n".join([heading, *(plain_table(table, "text") for table in tables)])


def as_records(systems: Mapping[str, GtmScores], comparison: Comparison) -> dict[str, dict[str, Any]]:
    leads = {d.second: {**asdict(d.estimate), "p": d.p, "p_holm": d.p_holm} for d in comparison.differences}
    return {
        name: {
            **scores.as_dict(),
            "interval": {"measure": comparison.metric, **asdict(comparison.systems[name])},
            **({"lead_of_first": leads[name]} if name in leads else {}),
        }
        for name, scores in systems.items()
    }
