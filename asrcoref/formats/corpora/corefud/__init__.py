"""CorefUD, the format in which every stage works."""

from asrcoref.formats.corpora.corefud.reader import read_corefud
from asrcoref.formats.corpora.corefud.writer import write_documents
from asrcoref.formats.registry import CorpusFormat

FORMAT = CorpusFormat("corefud", [".conllu"], read_corefud, write_documents)
