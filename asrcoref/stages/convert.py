"""Bring a recipe's corpus from another format into CorefUD, in which its documents can be found and read."""

import shutil
from pathlib import Path

from asrcoref.corpus.files import as_file
from asrcoref.engine.store import Facts, Stored
from asrcoref.engine.tasks import Stage, Task
from asrcoref.engine.work import Work
from asrcoref.formats.corpora import CORPUS_FORMATS, corefud, corpus_format


def _run(folder: Path, corpus: Stored, name: str, formats: object) -> Facts:
    with as_file(corpus.path) as converted:
        shutil.copyfile(converted, folder / name)
    return {}


STAGE = Stage("convert", "1", _run)


def in_corefud(path: Path, work: Work) -> Stored:
    """The file itself, or a copy that keeps its stem, which may name a split."""
    file, name = work.digests(path), f"{path.stem}.conllu"
    if corpus_format(path) is corefud.FORMAT:
        return file
    arguments = {"corpus": file, "name": name, "formats": CORPUS_FORMATS.identity(path)}
    return work.run_now(Task(STAGE, path.name, arguments))[name]
