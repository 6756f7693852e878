"""How results draw themselves in a notebook. Users' text stays text."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence

from markupsafe import Markup

from asrcoref.core.document import Document, Sentence
from asrcoref.evaluation.analysis import ErrorAnalysis
from asrcoref.evaluation.scores import METRICS, Scores
from asrcoref.evaluation.taxonomy import ErrorKind
from asrcoref.languages.profile import fold
from asrcoref.projection.alignment.aligner import Alignment
from asrcoref.projection.alignment.pairs import word_pairs
from asrcoref.projection.project import Projection

MAX_ROWS, MAX_WORDS = 30, 600
# The golden angle keeps neighbouring numbers' colours apart.
_HUE_STEP = 137.5
_NOTHING = Markup()


def document_html(document: Document) -> str:
    """An entity of several mentions has a number and a colour."""
    chains = (entity for entity, mentions in document.entities().items() if len(mentions) > 1)
    numbers = {entity: number for number, entity in enumerate(chains, 1)}
    shown, words = [], 0
    for sentence in document.sentences:
        if words >= MAX_WORDS:
            break
        shown.append([sentence.get("speaker") or "", _marked(sentence, numbers, MAX_WORDS)])
        words += len(sentence.words)
    return _box(document, _table((), shown), _rest(len(document.sentences) - len(shown), "sentences"))


def _marked(sentence: Sentence, numbers: Mapping[str, int], limit: int) -> Markup:
    before, after = defaultdict[int, Markup](Markup), defaultdict[int, Markup](Markup)
    for mention in sentence.mentions:
        number = numbers.get(mention.entity)
        style = f"color:hsl({number * _HUE_STEP % 360:.0f},75%,42%)" if number else "opacity:.45"
        closer = Markup('<b style="{}" title="{}">]<sub>{}</sub></b>').format(
            style, mention.entity, number or ""
        )
        for first, last in mention.parts:
            before[first] += Markup('<b style="{}">[</b>').format(style)
            after[last] = closer + after[last]
    joined = {positions[-1] for _, positions, is_spaced in sentence.spaced_tokens() if not is_spaced}
    words = (
        before[at] + ("∅" if word.is_empty else word.form) + after[at] + " " * (at not in joined)
        for at, word in enumerate(sentence.words[:limit])
    )
    return _NOTHING.join(words) + "…" * (len(sentence.words) > limit)


def alignment_html(alignment: Alignment) -> str:
    """Each human word above its partner. A pair that differs is tinted."""
    pairs = [(str(row[3]), str(row[5])) for row in word_pairs(alignment)]
    cell = Markup('<span style="display:inline-block;margin:0 2px 8px;padding:0 2px;{}">{}<br>{}</span>')
    cells = (
        cell.format("" if fold(said) == fold(heard) else "background:#f59e0b40", said or "–", heard or "–")
        for said, heard in pairs[:MAX_WORDS]
    )
    legend = Markup("<p>Human words stand above the transcript's. The word error rate is {:.1f}%.</p>")
    return _box(
        alignment, legend.format(alignment.wer), _NOTHING.join(cells), _rest(len(pairs) - MAX_WORDS, "pairs")
    )


def projection_html(projection: Projection) -> str:
    """The ledger, with the mentions that changed first."""
    ledger = sorted(projection.ledger, key=lambda row: row.fate == "exact")
    rows = (
        (row.source_text, row.target_text, row.entity, row.fate, row.reason, f"{row.confidence:.2f}")
        for row in ledger[:MAX_ROWS]
    )
    header = ("Human", "Transcript", "Entity", "Fate", "Reason", "Confidence")
    return _box(projection, _table(header, rows), _rest(len(ledger) - MAX_ROWS, "mentions"))


def scores_html(scores: Scores) -> str:
    rows = ((label, *(f"{share:.2f}" for share in scores[name])) for name, label in METRICS.items())
    return _box(scores, _table(("Metric", "Recall", "Precision", "F1"), rows))


def errors_html(analysis: ErrorAnalysis) -> str:
    """The count of each class, with its first case."""
    counts, firsts = analysis.counts, {case.kind: case for case in reversed(analysis.cases)}
    rows = (
        (kind.label, counts[kind], *(firsts[kind].context if kind in firsts else ("", "")))
        for kind in ErrorKind
    )
    return _box(analysis, _table(("Class", "Errors", "First case: the key", "The response"), rows))


def _table(header: Sequence[str], rows: Iterable[Iterable[object]]) -> Markup:
    def line(cells: Iterable[object], tag: str) -> Markup:
        cell = Markup(f'<{tag} style="text-align:left">{{}}</{tag}>')
        return Markup("<tr>{}</tr>").format(_NOTHING.join(map(cell.format, cells)))

    body = _NOTHING.join(line(row, "td") for row in rows)
    return Markup("<table><thead>{}</thead><tbody>{}</tbody></table>").format(line(header, "th"), body)


def _rest(number: int, noun: str) -> Markup:
    return Markup("<p>And {:,} more {}.</p>").format(number, noun) if number > 0 else _NOTHING


def _box(result: object, *parts: Markup) -> str:
    # The classes keep a notebook from reading `$` as the start of a formula.
    box = Markup('<div class="tex2jax_ignore mathjax_ignore"><p><b>{}</b></p>{}</div>')
    return str(box.format(repr(result)[1:-1], _NOTHING.join(parts)))
