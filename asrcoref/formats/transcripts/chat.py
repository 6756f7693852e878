"""TalkBank's CHAT (`.cha`)."""

import re
from pathlib import Path

from asrcoref.core.errors import InputError
from asrcoref.core.transcript import Segment, Transcript
from asrcoref.files.plain import read_lines
from asrcoref.formats.limits import refuse_too_many
from asrcoref.formats.registry import TranscriptFormat

_TIER = re.compile(r"([*%][^\s:]+:|@[^:]+:)\s*")
_BULLET = re.compile(r"[\x15•](?:%\w+:\"[^\"]*\"_)?(\d{1,10})_(\d{1,10})-?[\x15•]")
# `p(e)tit` is the word `petit`, which is how a recogniser writes it.
_UNSPOKEN = re.compile(r"(?<=[\w'])\(([^\W\d]+'?)\)|\(([^\W\d]+'?)\)(?=\w)")
_NO_WORD = re.compile(r"(?<!\S)(?:xxx|yyy|www|0|&[=*{}]\S*|\+[\"^<,+≈≋]|[‡„])(?!\S)")
_PROSODY = re.compile("[↑↓⇗↗→↘⇘∆∇°⁎◉]")
_TERMINATOR = re.compile(r"(?<!\S)\+\S*([.?!])(?!\S)")


def read_chat(path: Path) -> Transcript:
    """What was audible is kept: repetitions, false starts, fillers, and a word but not its correction."""
    from pylangacq import CHAT

    tiers = _tiers(path)
    main = [text for text in tiers if text[0] == "*"]
    refuse_too_many(sum(len(text.split()) - 1 for text in main), path)
    # pylangacq keeps one bullet of an utterance, and there may be one after each of its words.
    spoken = (_UNSPOKEN.sub(r"\1\2", _BULLET.sub(" ", text)) for text in main)
    chat = CHAT.from_strs(["\n".join(["@UTF8", "@Begin", *spoken, "@End", ""])], strict=False)
    segments = []
    for text, utterance in zip(main, chat.utterances(), strict=True):
        times = [int(time) / 1000 for bullet in _BULLET.findall(text) for time in bullet]
        said = _TERMINATOR.sub(r"\1", _NO_WORD.sub("", _PROSODY.sub("", utterance.audible or "")))
        said = re.sub(r" (?=[.,])", "", " ".join(re.sub(r"(?<=\w)[+_](?=\w)", " ", said).split()))
        if any(map(str.isalnum, said)):
            start, end = min(times, default=None), max(times, default=None)
            segments.append(Segment(said, start, end, speaker=utterance.participant))
    stated = (re.findall(r"\w+", text)[1:] for text in tiers if text.startswith("@Languages:"))
    return Transcript(tuple(segments), language=next((codes[0] for codes in stated if codes), None))


def _tiers(path: Path) -> list[str]:
    """Each on one line, with the tab that editors turn into spaces. pylangacq skips a faulty line unseen."""
    tiers: list[list[str]] = []
    for number, line in read_lines(path):
        if not line.strip():
            continue
        if tiers and line[0].isspace():
            tiers[-1].append(line.strip())
        elif tier := _TIER.match(line):
            tiers.append([f"{tier[1]}\t{line[tier.end() :].rstrip()}"])
        elif line[0] == "@":
            tiers.append([line])
        else:
            remedy = "Start it with a speaker such as `*PAR:`, or with a tab if it continues the one above"
            raise InputError(path, f"not a line of CHAT. {remedy}.", number)
    return [" ".join(lines) for lines in tiers]


FORMAT = TranscriptFormat("chat", [".cha"], read_chat)
