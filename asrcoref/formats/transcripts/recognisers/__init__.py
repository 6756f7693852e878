"""The JSON of every recogniser. One reader follows the table in `shapes`."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial
from math import inf
from pathlib import Path

from asrcoref.core.errors import InputError
from asrcoref.core.transcript import Segment, TimedWord, Transcript
from asrcoref.formats.json_nodes import JsonNode, read_nodes
from asrcoref.formats.limits import refuse_too_many
from asrcoref.formats.registry import TranscriptFormat
from asrcoref.formats.transcripts.bundle import Bundle, recording_names, whole
from asrcoref.formats.transcripts.recognisers.dialects import dialect_of
from asrcoref.formats.transcripts.recognisers.passages import Passage
from asrcoref.formats.transcripts.recognisers.shapes import SHAPES, Parts, Shape
from asrcoref.formats.transcripts.speaker_turns import SpeakerTurn, SpeakerTurns
from asrcoref.formats.transcripts.timing import scaled, units_per_second
from asrcoref.formats.transcripts.writer import FORMAT_VERSION


def read_json(path: Path) -> Transcript | Bundle:
    nodes = list(map(_unwrapped, read_nodes(path)))
    files = nodes[0].get("results") if len(nodes) == 1 else None
    if isinstance(files, dict) and files and all(address.startswith("gs://") for address in files):
        names = recording_names(files)
        return Bundle({names[key]: partial(_file_of_batch, JsonNode(files[key], path), key) for key in files})
    shape = _shape_of(path, nodes)
    if not shape.recording:
        return _transcript(shape, nodes)
    by_audio: dict[str, list[JsonNode]] = {}
    for node in nodes:
        by_audio.setdefault(node.text(shape.recording) or "", []).append(node)
    names = recording_names(by_audio)
    # Only their names can show that several audio files are the clips of one recording.
    clip = re.compile(rf"{re.escape(path.stem)}[-_.][a-z]*[-_]?\d[-_.\d]*")
    if len(names) > 1 and all(map(clip.fullmatch, names.values())):
        return _transcript(shape, [node._replace(value=node.value | {"offset": None}) for node in nodes])
    return Bundle({names[audio]: partial(_transcript, shape, own) for audio, own in by_audio.items()})


def _unwrapped(node: JsonNode) -> JsonNode:
    """Google's operations and batches put the response inside further objects."""
    for key in ("response", "inlineResult", "inline_result", "transcript"):
        node = node.each(key)[0] if isinstance(node.get(key), dict) else node
    return node


def _file_of_batch(file: JsonNode, address: str) -> Transcript:
    if not (response := _unwrapped(file)).shows("results"):
        message = f"it holds no text for {address}. Give the file that the batch wrote to Cloud Storage."
        raise InputError(file.path, message)
    return _transcript(_shape_of(file.path, [response]), [response])


def _shape_of(path: Path, nodes: Sequence[JsonNode]) -> Shape:
    """The first that fits every object of the file."""

    def fits(shape: Shape, node: JsonNode) -> bool:
        return node.shows(shape.signs) if isinstance(shape.signs, str) else shape.signs(node)

    if nodes and (found := next((own for own in SHAPES if all(fits(own, node) for node in nodes)), None)):
        return found
    odd = next((node for node in nodes if not any(fits(shape, node) for shape in SHAPES)), None)
    if odd is None:
        cause = "it mixes several shapes" if nodes else "it is an empty list"
    elif isinstance(odd.value, dict):
        cause = f"its keys are {', '.join(key[:30] for key in list(odd.value)[:6]) or 'none'}"
    else:
        cause = "it holds something other than objects"
    known = ", ".join(dict.fromkeys(shape.maker for shape in SHAPES))
    message = f"JSON of an unknown shape: {cause}. Export it as SRT or CTM, or in a known shape: {known}."
    raise InputError(path, message, odd.line if odd else None)


def _transcript(shape: Shape, nodes: Sequence[JsonNode]) -> Transcript:
    nodes = [node._replace(maker=shape.maker) for node in nodes]
    if len(nodes) > 1 and not shape.is_series:
        message = f"it holds {len(nodes)} results of {shape.maker}. Give each recording its own file."
        raise InputError(nodes[1].path, message, nodes[1].line)
    provenance = dict(own) if isinstance(own := nodes[0].get("asrcoref"), dict) else {}
    if (version := str(provenance.pop("format_version", FORMAT_VERSION))) != str(FORMAT_VERSION):
        message = f"its format is version {version}, from a later asrcoref. Upgrade asrcoref."
        raise InputError(nodes[0].path, message)
    passages = [passage for node in nodes for passage in _passages(shape, node)]
    if shape.is_open and not nodes[0].shows("asrcoref"):
        passages = _in_seconds(passages, nodes[0].path)
    inner = [part for own in passages for part in (own.node, *own.node.each(shape.segments.at))]
    stated = [node.text(shape.language) for node in nodes]
    languages = Counter(
        filter(None, stated if any(stated) else (part.text(shape.language) for part in inner))
    )
    language = max(languages, key=languages.__getitem__, default=None)
    return Transcript(tuple(shape.assemble(passages) if passages else ()), "", language, provenance)


def _passages(shape: Shape, root: JsonNode) -> Iterator[Passage]:
    turns = _turns(shape, root)
    for number, node in enumerate(_each(shape.passages, root)):
        own = _said(shape, shape.passages, node)
        segments = [_segment(shape, part, turns) for part in _each(shape.segments, node)]
        channels = _words(shape, node, turns) or {None: []}
        listed = str(number) if shape.passages.channel == "#" else node.text(shape.passages.channel)
        # The text of several channels is mixed.
        text = own.text if len(channels) == 1 else ""
        for channel, words in channels.items():
            channel = channel or _known(shape, listed)
            yield Passage(node, text, words, segments, own.start, own.end, own.speaker, channel)


def _turns(shape: Shape, root: JsonNode) -> SpeakerTurns:
    """Under the same key, other programs have a number of speakers, or a list of their names."""
    lists = (root.each(place) for place in shape.turns.at.split() if isinstance(root.get(place), list))
    nodes = (node for own in lists for node in own if not shape.is_open or dialect_of(node).start)
    said = (_said(shape, shape.turns, node) for node in nodes)
    return SpeakerTurns(
        SpeakerTurn(turn.start, turn.end, turn.speaker or shape.nobody)
        for turn in said
        if turn.start is not None and turn.end is not None
    )


def _words(shape: Shape, passage: JsonNode, turns: SpeakerTurns) -> dict[str | None, list[TimedWord]]:
    """Those of each channel."""
    channels: dict[str | None, list[TimedWord]] = {}
    joins_next: dict[str | None, bool] = {}
    for node in _each(shape.words, passage):
        word, channel = _said(shape, shape.words, node), node.text(shape.words.channel)
        word = replace(word, speaker=word.speaker or _known(shape, turns.at(word.start, word.end)) or channel)
        words, side = channels.setdefault(channel, []), node.get(shape.words.attaches)
        if words and side in ("previous", "both"):
            words[-1] = replace(words[-1], text=words[-1].text + word.text)
        elif joins_next.get(channel):
            words[-1] = replace(word, text=words[-1].text + word.text, start=words[-1].start)
        else:
            words.append(word)
        joins_next[channel] = side in ("next", "both")
    return channels


def _in_seconds(passages: list[Passage], path: Path) -> list[Passage]:
    segments = [segment for passage in passages for segment in passage.segments]
    words = [w for segment in segments for w in segment.words] or [w for own in passages for w in own.words]
    of_segments = units_per_second(segments, path)
    # Single words show the pace less well, so they take their segments' unit if it can be theirs.
    last = max((word.end or 0 for word in words), default=0)
    is_shared = 0.01 < last / (max((segment.end or 0 for segment in segments), default=0) or inf) < 100
    of_words = of_segments if is_shared else units_per_second(words, path)
    if of_segments == of_words == 1:
        return passages

    def in_seconds(segment: Segment) -> Segment:
        return replace(scaled(segment, of_segments), words=tuple(scaled(w, of_words) for w in segment.words))

    return [
        own._replace(
            words=[scaled(w, of_words) for w in own.words], segments=[*map(in_seconds, own.segments)]
        )
        for own in passages
    ]


def _segment(shape: Shape, node: JsonNode, turns: SpeakerTurns) -> Segment:
    """Its text keeps its first space, whose absence shows a word that goes on."""
    own = _said(shape, shape.segments, node)
    said = (_said(shape, shape.words, part) for part in _each(shape.words, node))
    words = tuple(replace(word, text=word.text.strip()) for word in said)
    if not words and node.get(shape.segments.text) is None:
        raise node.fault(shape.segments.text, "it is missing")
    speaker = own.speaker or _known(shape, turns.at(own.start, own.end))
    return Segment(own.text or " ".join(word.text for word in words), own.start, own.end, words, speaker)


def _each(parts: Parts, holder: JsonNode) -> list[JsonNode]:
    refuse_too_many(len(nodes := holder.each(parts.at)), holder.path)
    return [node for node in nodes if not (parts.skip and node.shows(parts.skip))]


def _said(shape: Shape, parts: Parts, node: JsonNode) -> TimedWord:
    if (text := node.text(parts.text)) is None and parts is shape.words:
        raise node.fault(parts.text, "it is missing")
    if shape.is_open and parts is not shape.passages:
        if (own := dialect_of(node)).unread:
            remedy = "Name it `start`, `end` or `speaker` if it is one of those, or else remove it"
            raise InputError(
                node.path, f"the key `{node.place}{own.unread}` is unknown. {remedy}.", node.line
            )
        parts = Parts("", parts.text, own.start, own.end, own.duration, own.speaker)
    start, end = node.number(parts.start), node.number(parts.end)
    if end is None and (duration := node.number(parts.duration)) is not None:
        end = round((start or 0) + duration, 3)
    return TimedWord(
        text or "", start, end, node.number(parts.score), _known(shape, node.text(parts.speaker))
    )


def _known(shape: Shape, speaker: str | None) -> str | None:
    return None if speaker in ("", shape.nobody) else speaker


FORMAT = TranscriptFormat("json", [".json", ".jsonl", ".json3"], lambda path: whole(read_json(path), path))
