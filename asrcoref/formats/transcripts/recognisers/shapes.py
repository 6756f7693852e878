"""Where each recogniser's JSON has its words, times and speakers, as places that `json_nodes` reads."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from asrcoref.core.transcript import Segment
from asrcoref.formats.json_nodes import JsonNode
from asrcoref.formats.transcripts.recognisers import passages as ways
from asrcoref.formats.transcripts.recognisers.dialects import dialect_of


class Parts(NamedTuple):
    """The place of a list of passages, segments, words or turns, and those of the values in each."""

    at: str = ""
    text: str = "word text"
    start: str = "start"
    end: str = "end"
    duration: str = ""
    speaker: str = "speaker"
    channel: str = ""
    """`#` is its number in the list."""
    score: str = "score probability confidence conf p"
    attaches: str = ""
    """Where a mark says that it joins the `previous` word, the `next` or `both`."""
    skip: str = ""
    """The signs of one that is not speech."""


class Shape(NamedTuple):
    maker: str
    signs: str | Callable[[JsonNode], bool]
    words: Parts = Parts()
    """In a passage, or in a segment."""
    segments: Parts = Parts()
    passages: Parts = Parts(".", "text", start="", end="", speaker="")
    turns: Parts = Parts()
    """Where speakers are listed apart from the speech."""
    nobody: str = "?"
    """What it writes for a speaker or a channel that it does not know."""
    language: str = "language"
    recording: str = ""
    is_series: bool = False
    """One recording may take several objects."""
    is_open: bool = False
    """Many programs write it, each with its own keys, which `dialects` finds, and its own unit of time."""
    assemble: Callable[[Sequence[ways.Passage]], list[Segment]] = ways.joined


def _text_with(keys: str) -> Callable[[JsonNode], bool]:
    """Other services have a `text` too, beside times that would be lost in silence."""
    known = {"text", *keys.split()}
    return lambda node: (
        node.shows("text") and all(v in (None, []) or k in known for k, v in node.value.items())
    )


def _is_vosk(node: JsonNode) -> bool:
    return node.shows("partial, result.0.word, alternatives.0.text") or _text_with("spk spk_frames")(node)


def _is_segment(node: JsonNode) -> bool:
    """A line that names its audio and has no `pred_text` is NeMo's human reference."""
    return node.shows("text !audio_filepath, word") and bool(dialect_of(node).start)


def _is_google(node: JsonNode) -> bool:
    """IBM Watson's results look the same, but for their `timestamps`."""
    if not isinstance(node.get("results"), list) or not (results := node.each("results")):
        return node.get("results") == [] or node.shows("totalBilledTime, total_billed_time")
    signs = "alternatives.0.transcript !alternatives.0.timestamps, alternatives.0.words"
    return any(result.shows(signs) for result in results)


def _nemo(level: str) -> str:
    """Each version of NeMo has its own key for the timestamps of words and of segments."""
    return f"{level} timestamps_{level} timestamp.{level} timestamps.{level} timestep.{level}"


_UNTITLED = Parts(".", "", start="", end="", speaker="")
_VOSK = Parts("alternatives.0 .", "text", "result.0.start", "result.-1.end", skip="partial")
_CPP = Parts("transcription", "text", "offsets.from/1000 timestamps.from", "offsets.to/1000 timestamps.to")
_CHUNK = Parts("chunks", "text", "timestamp.0", "timestamp.1")
_ITEM = Parts("", "alternatives.0.content", "start_time", "end_time", score="alternatives.0.confidence")
_ASSEMBLY = Parts("words", "text", "start/1000", "end/1000", channel="channel")
_DEEPGRAM = Parts("alternatives.0.words", "punctuated_word word")
_AZURE = Parts(
    start="offsetInTicks/1e7 offsetMilliseconds/1000 Offset/1e7 offset",
    end="",
    duration="durationInTicks/1e7 durationMilliseconds/1000 Duration/1e7 duration",
    speaker="speaker SpeakerId",
    score="confidence Confidence",
)
_SPAN = Parts("words", "name", "time", duration="duration")
_SPEECHMATICS = Shape(
    "Speechmatics",
    "results.0.alternatives.0.content, format results",
    _ITEM._replace(
        at="results",
        speaker="alternatives.0.speaker",
        channel="channel",
        attaches="attaches_to",
        skip="!alternatives.0",
    ),
    passages=_UNTITLED._replace(skip="message !message=AddTranscript"),
    nobody="UU",
    language="results.0.alternatives.0.language metadata.transcription_config.language",
    assemble=ways.with_marks_as_words,
)

# The first that fits is used. Other programs have `segments` too, so Whisper's shape comes after theirs.
SHAPES = [
    Shape(
        "NeMo",
        ",".join(["pred_text", *(f"{at}.0.{of}" for of in ("word", "segment") for at in _nemo(of).split())]),
        Parts(_nemo("word")),
        Parts(_nemo("segment"), "segment"),
        # Beside `pred_text`, `text` is the human reference.
        Parts(".", "pred_text text", "offset", "", "duration", speaker="speaker speaker_id"),
        language="target_lang lang language",
        recording="audio_filepath",
        is_series=True,
        assemble=ways.as_clips,
    ),
    Shape("Vosk", _is_vosk, Parts("result"), _VOSK, _UNTITLED, is_series=True),
    Shape(
        "NeMo",
        "session_id words speaker_count, session_id words.0.start_time",
        Parts("words", start="start_time", end="end_time", speaker="speaker_label speaker"),
        passages=_UNTITLED._replace(text="transcription"),
    ),
    Shape(
        "Vosk",
        "monologues.0.terms",
        Parts("terms"),
        Parts("monologues", "text", "terms.0.start", "terms.-1.end", speaker="speaker.name speaker.id"),
        nobody="unknown",
    ),
    Shape(
        "AssemblyAI",
        "audio_url status=completed words.0, audio_url status=completed !utterances.0",
        _ASSEMBLY,
        language="language_code",
    ),
    Shape(
        "AssemblyAI",
        "id audio_duration sentences.0.words, id audio_duration paragraphs.0.words",
        _ASSEMBLY,
        _ASSEMBLY._replace(at="sentences paragraphs"),
    ),
    Shape(
        "Deepgram",
        "results.channels.0.alternatives",
        _DEEPGRAM,
        passages=Parts("results.channels", "alternatives.0.transcript", channel="#"),
        turns=Parts("results.utterances"),
        language="detected_language",
    ),
    Shape(
        "Deepgram",
        "channel.alternatives, type=Metadata|SpeechStarted|UtteranceEnd",
        _DEEPGRAM._replace(at="channel.alternatives.0.words"),
        passages=Parts(
            ".",
            "channel.alternatives.0.transcript",
            channel="channel_index.0",
            skip="!channel_index, is_final=False",
        ),
        is_series=True,
    ),
    Shape(
        "Azure",
        "recognizedPhrases, combinedPhrases phrases",
        _AZURE._replace(at="nBest.0.displayWords nBest.0.words words", text="displayText word text"),
        passages=_AZURE._replace(
            at="recognizedPhrases phrases", text="nBest.0.display text", channel="channel"
        ),
        language="locale",
    ),
    Shape(
        "Azure",
        "RecognitionStatus",
        _AZURE._replace(at="NBest.0.Words", text="Word"),
        passages=_AZURE._replace(at=".", text="DisplayText NBest.0.Display", channel="Channel"),
        nobody="Unknown",
        language="PrimaryLanguage.Language",
        is_series=True,
    ),
    Shape(
        "ElevenLabs",
        "words.0.type=word|spacing|audio_event language_code, transcripts.0.words.0.type",
        Parts("words", speaker="speaker_id", skip="type=audio_event"),
        passages=Parts("transcripts .", channel="channel_index"),
        language="language_code",
        assemble=ways.with_spaces_as_words,
    ),
    Shape(
        "YouTube",
        "wireMagic events, events.0.tStartMs",
        Parts("segs", "utf8", "tOffsetMs/1000"),
        passages=Parts("events", start="tStartMs/1000", duration="dDurationMs/1000", skip="!segs"),
        assemble=ways.as_captions,
    ),
    Shape("OpenAI", _text_with("task language duration usage logprobs x_groq")),
    Shape(
        "Whisper",
        "segments, utterances.0.text, words.0.word !start, words.0.text !start",
        Parts("words", skip="type=spacing|audio_event"),
        Parts("segments utterances", "text"),
        turns=Parts("speakers diarization speaker_segments speaker_turns"),
        language="language language_code",
        is_open=True,
    ),
    Shape(
        "whisper.cpp",
        r"transcription.0.text, transcription=\[\]",
        _CPP._replace(at="tokens", skip=r"text=\[_.*"),
        _CPP,
        language="language result.language",
        assemble=ways.as_whisper_cpp,
    ),
    # faster-whisper has no writer, so its users save the bare words, or the bare segments.
    Shape(
        "Whisper",
        lambda node: node.shows("word") and _is_segment(node),
        Parts("."),
        passages=_UNTITLED,
        is_series=True,
        is_open=True,
        assemble=ways.as_bare_words,
    ),
    Shape("Transformers", "chunks", segments=_CHUNK, assemble=ways.as_chunks),
    Shape(
        "Transformers",
        r"text timestamp=\[.*",
        segments=_CHUNK._replace(at="."),
        is_series=True,
        assemble=ways.as_chunks,
    ),
    Shape("Whisper", _is_segment, Parts("words"), Parts(".", "text"), is_series=True, is_open=True),
    Shape(
        "Amazon Transcribe",
        "results.transcripts, results.items",
        _ITEM._replace(at="items", speaker="speaker_label channel_label"),
        passages=Parts(
            "results.channel_labels.channels results", "transcripts.0.transcript", channel="channel_label"
        ),
        turns=Parts("results.speaker_labels.segments", "", "start_time", "end_time", speaker="speaker_label"),
        language="results.language_code results.language_codes.0.language_code",
        assemble=ways.with_marks_as_words,
    ),
    _SPEECHMATICS._replace(
        signs=r"message=Add\w*Transcript|RecognitionStarted|AudioAdded|EndOf\w+|Info|Warning", is_series=True
    ),
    _SPEECHMATICS,
    _SPEECHMATICS._replace(
        signs=r"words.0.name words.0.time, job words=\[\]",
        words=_SPAN,
        turns=_SPAN._replace(at="speakers", speaker="name"),
        language="job.lang",
    ),
    Shape(
        "Google Speech-to-Text",
        _is_google,
        Parts(
            "alternatives.0.words",
            start="startTime startOffset start_time start_offset",
            end="endTime endOffset end_time end_offset",
            speaker="speakerLabel speaker_label speakerTag speaker_tag",
            skip="!word",
        ),
        passages=Parts(
            "results",
            "alternatives.0.transcript",
            end="resultEndTime resultEndOffset result_end_time result_end_offset",
            channel="channelTag channel_tag",
            skip="!alternatives.0",
        ),
        nobody="0",
        language="languageCode language_code",
        is_series=True,
        assemble=ways.as_google,
    ),
    Shape(
        "Rev",
        r"monologues.0.elements, monologues=\[\]",
        Parts("elements", "value", "ts timestamp", "end_ts end_timestamp", skip="type=unknown|tag"),
        passages=Parts("monologues", speaker="speaker_name speaker_info.display_name speaker"),
        assemble=ways.with_spaces_as_words,
    ),
]
