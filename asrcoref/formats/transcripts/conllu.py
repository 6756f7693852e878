"""The tokens of a CoNLL-U file, as a transcript."""

from pathlib import Path

from asrcoref.core.document import Sentence
from asrcoref.core.errors import InputError
from asrcoref.core.transcript import Segment, Token, Transcript
from asrcoref.formats.corpora.corefud.reader import MALFORMED, scan
from asrcoref.formats.registry import TranscriptFormat


def read_conllu_tokens(path: Path) -> Transcript:
    """Sentences, tokens, speakers and word times are kept; syntax and coreference, valid or not, are not."""
    segments: list[Segment] = []
    for document, problems in scan(path):
        if problem := next((problem for problem in problems if problem.code == MALFORMED), None):
            raise InputError(path, f"{problem.message}. `asrcoref validate` lists every fault.", problem.line)
        if blank := next((s for s in document.sentences if any(not w.form.strip() for w in s.words)), None):
            raise InputError(path, "a word of this sentence has no FORM. Fill it in.", blank.lines.start)
        segments += map(_segment, document.sentences)
    return Transcript(tuple(segments))


def _segment(sentence: Sentence) -> Segment:
    speaker = sentence.get("speaker")
    ranges = {str(token.first): token for token in sentence.multiword_tokens}
    tokens = []
    for form, positions in sentence.tokens():
        first = sentence.words[positions[0]]
        misc = dict(item.partition("=")[::2] for item in ranges.get(first.id, first).misc)
        words = tuple(sentence.words[position].form for position in positions) if len(positions) > 1 else ()
        start, end = (
            int(time) / 1000 if (time := misc.get(key, "")).isdecimal() else None
            for key in ("AlignBegin", "AlignEnd")
        )
        tokens.append(Token(form, words, misc.get("SpaceAfter") != "No", start, end, speaker))
    return Segment(sentence.text, speaker=speaker, tokens=tuple(tokens))


FORMAT = TranscriptFormat("conllu", [".conllu"], read_conllu_tokens)
