"""Tell a transcript's format from its first lines, since files are often saved under any name."""

import re
from pathlib import Path

from asrcoref.core.errors import InputError

_HEAD_BYTES = 1 << 16
_LINES = 20
_JSON = re.compile(rb"""[\s\[]*(?:\{\s*(?:"[^"\n]*"\s*:|'[^'\n]*'\s*:)|"\{)""")
_XML = re.compile(
    rb"\s*<(?:\?xml|!DOCTYPE|!--|Trans\b|ANNOTATION_DOCUMENT\b|(?:\w+:)?TEI\b|basic-transcription\b)"
)
_ROOTS = {
    "transcriber": rb"<Trans[\s>]",
    "elan": rb"<ANNOTATION_DOCUMENT[\s>]",
    "tei": rb"<(?:\w+:)?TEI[\s>]",
    "exmaralda": rb"<basic-transcription[\s>]",
}
_CELL = re.compile(rb'(?:^|[,;\t|])[" ]*(\w+)[" ]*(?=$|[,;\t|])')
_CLOCK = rb"(?:\d+:)?\d+:\d+(?:[.,]\d+)?"
_CUE = re.compile(rb"\s*%b\s*-->\s*%b(?:\s+\w+:\S+)*\s*" % (_CLOCK, _CLOCK))
_CTM = re.compile(
    rb"\s*\S+\s+\S+\s+(?:\d*[.,]\d+\s+-?[\d.,]+|\d+\s+\d*[.,]\d+)\s+\S+(?:\s+[-\d<N]\S*(?:\s+\S+){0,2})?\s*"
)
_RTTM = re.compile(rb"\s*(?:SPEAKER|SPKR-INFO)\s.*<NA>")
_CONLLU = re.compile(rb"\d+(?:[-.]\d+)?(?:\t[^\t]*){9}")


def head_of(path: Path) -> bytes:
    """Its first bytes, with no byte order mark or NUL, so that what is ASCII reads the same in UTF-16."""
    try:
        with path.open("rb") as file:
            return file.read(_HEAD_BYTES).replace(b"\0", b"").lstrip(b"\xef\xbb\xbf\xfe\xff")
    except OSError as error:
        raise InputError(path, f"cannot be read ({error.strerror}). Check the path.") from None


def format_in(path: Path, head: bytes) -> str | None:
    """The name of the format that the content shows, or `json`. Plain text shows none."""
    if _JSON.match(head):
        return "json"
    if re.match(rb'\s*(?:File type ?= ?)?"?oo(?:Text|Binary)File', head):
        return "textgrid"
    if _XML.match(head):
        if name := next((name for name, root in _ROOTS.items() if re.search(root, head)), None):
            return name
        if path.suffix.lower() not in (".trs", ".eaf", ".tei", ".exb"):
            raise InputError(
                path, "XML of an unknown kind. Give TEI, or Transcriber's, ELAN's or EXMARaLDA's."
            )
    lines = [line for line in head.splitlines() if line.strip() and not line.startswith((b";;", b"#"))][
        :_LINES
    ]
    if re.match(rb"\s*@(?:UTF8|Begin)\b", head):
        return "chat"
    if any({b"start", b"end", b"text"} <= set(_CELL.findall(line.lower())) for line in lines[:5]):
        return "table"
    if head.lstrip().startswith(b"WEBVTT") or any(map(_CUE.fullmatch, lines[:4])):
        return "subtitles"
    if lines and _RTTM.match(lines[0]):
        raise InputError(
            path, "an RTTM file has speakers and no words. Give it with --rttm, beside a transcript."
        )
    for name, pattern in (("conllu", _CONLLU), ("ctm", _CTM)):
        if 2 * sum(bool(pattern.fullmatch(line)) for line in lines) > len(lines):
            return name
    return None
