"""How long a document or a transcript may be, in whatever format."""

from asrcoref.core.conllu.reading import MAX_DOCUMENT_WORDS
from asrcoref.core.errors import InputError, StrPath


def refuse_too_many(words: int, path: StrPath, line: int | None = None) -> None:
    if words > MAX_DOCUMENT_WORDS:
        raise InputError(path, f"a document of over {MAX_DOCUMENT_WORDS:,} words. Divide it.", line)
