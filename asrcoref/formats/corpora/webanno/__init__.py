"""WebAnno TSV 3, which INCEpTION imports and exports: a document in each file."""

from pathlib import Path

from asrcoref.files.plain import first_lines
from asrcoref.formats.corpora.webanno.reader import read_webanno
from asrcoref.formats.corpora.webanno.writer import write_webanno
from asrcoref.formats.registry import CorpusFormat


def _recognises(path: Path) -> bool:
    return any(line.lstrip('"').startswith("#FORMAT=WebAnno") for line in first_lines(path)[:5])


FORMAT = CorpusFormat("webanno", [".tsv"], read_webanno, write_webanno, _recognises)
