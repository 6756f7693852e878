"""The part of a recording that is a document's own."""

from bisect import bisect_left

from asrcoref.core.document import Document
from asrcoref.formats.times import parse_seconds
from asrcoref.languages.tokeniser import Times
from asrcoref.projection.alignment.recording import Recording

# Words that may be taken in, beyond those that the document lacks, to complete an edge sentence.
SLACK = 2
HINT_MARGIN_SECONDS = 5.0


def find_stretch(
    recording: Recording, linked: range, lacking_before: int, lacking_after: int, within: range
) -> slice:
    """The tokens from the first linked key to the last, grown to whole sentences where that costs few words.

    A sentence that two documents share is cut, so that its text does not end up in two splits.
    """
    owners, opens, tokens = recording.token_of_key, recording.text.opens_sentence, recording.text.tokens
    low, high = linked.start, linked.stop
    first, stop = owners[low], recording.keys.tokens_of(owners[high - 1]).stop

    opening = first
    while not opens[opening] and low - bisect_left(owners, opening) <= lacking_before + SLACK:
        opening -= 1
    if max(within.start, low - lacking_before - SLACK) <= bisect_left(owners, opening):
        first = opening
    elif (
        lacking_before
        and low > within.start
        and recording.keys.keys[low - 1] in recording.language.determiners
    ):
        first = owners[low - 1]

    closing = stop
    while (
        closing < len(opens)
        and not opens[closing]
        and bisect_left(owners, closing) - high <= lacking_after + SLACK
    ):
        closing += 1
    if bisect_left(owners, closing) <= min(within.stop, high + lacking_after + SLACK):
        stop = closing
    elif not any(map(str.isalnum, tokens[stop].form)):
        stop += 1
    return slice(first, stop)


def source_times(document: Document) -> Times:
    """From `# turn_time = START END`, or UD's AlignBegin and AlignEnd, in the first and last sentences."""
    edges = []
    for sentence in (*document.sentences[:1], *document.sentences[-1:]):
        times = [
            t for text in (sentence.get("turn_time") or "").split() if (t := parse_seconds(text)) is not None
        ]
        for item in (item for word in sentence.words for item in word.misc):
            name, _, value = item.partition("=")
            if name in ("AlignBegin", "AlignEnd") and (milliseconds := parse_seconds(value)) is not None:
                times.append(milliseconds / 1000)
        edges.append(times)
    if not edges or not all(edges):
        return None, None
    return min(edges[0]) - HINT_MARGIN_SECONDS, max(edges[1]) + HINT_MARGIN_SECONDS
