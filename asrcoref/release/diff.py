"""What changed between two releases, or two CorefUD files."""

from collections.abc import Iterator, Mapping
from contextlib import ExitStack
from os import PathLike
from typing import Any, NamedTuple

from asrcoref.core.defaults import DEFAULT_LANGUAGE
from asrcoref.core.document import LANGUAGE_KEY
from asrcoref.corpus.files import as_file
from asrcoref.corpus.splits import HUMAN_SUFFIX
from asrcoref.formats.corpora import Corpus, is_corpus
from asrcoref.formats.corpora.corefud.index import Slice, index_corefud
from asrcoref.formats.corpora.corefud.reader import survey
from asrcoref.release.changes import Change, compare_documents
from asrcoref.release.reading import open_release
from asrcoref.release.record import RECORD, read_record


class _Version(NamedTuple):
    settings: dict[str, str]
    documents: dict[str, tuple[str, Slice]]
    """With its split."""


def diff_releases(old: Corpus, new: Corpus) -> Iterator[Change]:
    """Yield what changed between two releases, or two corpora: the settings first, and then each document."""
    with ExitStack() as stack:
        before, after = _open(old, stack), _open(new, stack)
        for key in {**before.settings, **after.settings} if before.settings and after.settings else ():
            if (was := before.settings.get(key)) != (now := after.settings.get(key)):
                yield Change("", "setting", f"{key} = {was}" if was else "", f"{key} = {now}" if now else "")
        for name, (split, text) in after.documents.items():
            if name not in before.documents:
                yield Change(name, "document-added", new=split)
                continue
            old_split, old_text = before.documents[name]
            if old_split and split and old_split != split:
                yield Change(name, "document-moved", old_split, split)
            if old_text.digest != text.digest:
                document = text.read()
                language = after.settings.get("language") or document.get(LANGUAGE_KEY) or DEFAULT_LANGUAGE
                yield from compare_documents(name, old_text.read(), document, language)
        for name, (split, _) in before.documents.items():
            if name not in after.documents:
                yield Change(name, "document-removed", old=split)


def _open(given: Corpus, stack: ExitStack) -> _Version:
    if not isinstance(given, str | PathLike) or is_corpus(given):
        settings, files = {}, {"": stack.enter_context(as_file(given))}
    else:
        folder = stack.enter_context(open_release(given))
        record = read_record(folder / RECORD)
        about = record.about.model_dump(exclude={"version"})
        settings = dict(_flattened({**about, "language": record.language, **record.provenance}))
        files = {split: folder / record.file_name(split) for split in record.splits()}
    documents = {}
    for split, file in files.items():
        survey(file)
        for text, _ in index_corefud(file):
            documents[text.id + " (human)" * split.endswith(HUMAN_SUFFIX)] = split, text
    return _Version(settings, documents)


def _flattened(settings: Mapping[str, Any], above: str = "") -> Iterator[tuple[str, str]]:
    for key, value in settings.items():
        if isinstance(value, Mapping):
            yield from _flattened(value, f"{above}{key}.")
        elif value not in (None, "", []):
            yield above + key, str(value)
