"""One table and one page of the people, places and organisations of many recordings."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from typing import Any, NamedTuple

from asrcoref.core.chains import ChainMention, Chains
from asrcoref.files.plain import write_whole
from asrcoref.files.tables import BYTE_ORDER_MARK, table_writer
from asrcoref.formats.chains.page import anchor_of, context_of, template
from asrcoref.formats.chains.wording import name_key

_TYPES = ("person", "place", "organization")
_COLUMNS = "name type document start end times speaker text context confidence page".split()


class Moment(NamedTuple):
    """A sentence in which a named entity is mentioned."""

    name: str
    type: str | None
    start: float | None
    end: float | None
    times: str | None
    speaker: str | None
    before: str
    text: str
    after: str
    confidence: float | None
    anchor: str


class _Named(NamedTuple):
    name: str
    type: str | None
    recordings: dict[str, list[Moment]]


def moments_of(chains: Chains) -> Iterator[Moment]:
    """They are all that the archive's index needs of a recording, and far smaller than its chains."""
    # Some models give no types, and every name then stays.
    types = _TYPES if any(own.type for own in chains.entities if not own.speaker) else (*_TYPES, None)
    for entity in chains.entities:
        surest: dict[str | None, ChainMention] = {}
        for mention in entity.mentions if entity.name and entity.type in types else ():
            # A speaker is found where they first speak of themselves, and not at each `I`.
            if mention.char_start is not None and not (entity.speaker and surest and mention.kind != "name"):
                rival = surest.setdefault(mention.sentence, mention)
                surest[mention.sentence] = max(rival, mention, key=lambda own: own.confidence or 0)
        for own in surest.values():
            before, after = context_of(chains, own)
            place = own.start, own.end, own.times, own.speaker
            yield Moment(
                str(entity.name), entity.type, *place, before, own.text, after, own.confidence, anchor_of(own)
            )


def _by_name(recordings: Iterable[tuple[str, Iterable[Moment]]]) -> list[_Named]:
    """The name that most recordings have comes first. It takes its commonest spelling and type."""
    groups: dict[str, dict[str, list[Moment]]] = {}
    keys: dict[str, str] = {}
    for document, moments in recordings:
        for moment in moments:
            key = keys.get(moment.name) or keys.setdefault(moment.name, name_key(moment.name))
            groups.setdefault(key, {}).setdefault(document, []).append(moment)
    named = []
    for group in groups.values():
        names = Counter(moment.name for moments in group.values() for moment in moments)
        types = Counter(moment.type for moments in group.values() for moment in moments if moment.type)
        named.append(
            _Named(names.most_common(1)[0][0], max(types, key=types.__getitem__, default=None), group)
        )
    return sorted(
        named, key=lambda own: (-len(own.recordings), -sum(map(len, own.recordings.values())), own.name)
    )


def write_index_table(
    recordings: Iterable[tuple[str, Iterable[Moment]]], pages: Mapping[str, str], path: Path
) -> None:
    """`pages` has the address of each document's own page, if it has one."""
    with write_whole(path) as file:
        file.write(BYTE_ORDER_MARK)
        write = table_writer(file, _COLUMNS, ",")
        for name, kind, found in _by_name(recordings):
            for document, moments in found.items():
                for own in moments:
                    page = f"{pages[document]}#{own.anchor}" if document in pages else None
                    said = own.speaker, own.text, own.before + own.text + own.after
                    write((name, kind, document, own.start, own.end, own.times, *said, own.confidence, page))


def write_index_page(
    recordings: Iterable[tuple[str, Iterable[Moment]]], pages: Mapping[str, str], path: Path
) -> None:
    """The page holds data, and draws only what is looked at. Of each recording it quotes one moment."""
    numbers: dict[str, int] = {}

    def of_recording(document: str, moments: list[Moment]) -> list[Any]:
        quoted = max(moments, key=lambda own: own.name in own.text)
        times = [[None if own.start is None else int(own.start), own.anchor] for own in moments]
        return [numbers.setdefault(document, len(numbers)), quoted.before, quoted.text, quoted.after, times]

    names = [
        [name, kind, [of_recording(*own) for own in found.items()]]
        for name, kind, found in _by_name(recordings)
    ]
    index = {"names": names, "documents": [[document, pages.get(document)] for document in numbers]}
    with write_whole(path) as file:
        file.writelines(template("archive.html").generate(index=index))
