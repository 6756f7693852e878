"""The files that chains are written to."""

import json
import re
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any, Literal, TextIO
from urllib.parse import quote

from asrcoref.core.errors import StrPath
from asrcoref.files.plain import first_lines, path_from, write_whole
from asrcoref.files.tables import table_writer
from asrcoref.formats.chains.record import Chains

FORMAT_VERSION = 1
ChainFormat = Literal["json", "csv", "html"]
_OF_A_MENTION = "text head sentence span char_start char_end start end times speaker confidence".split()


def write_json(documents: Iterable[Chains], file: TextIO) -> None:
    file.write(f'{{"format_version": {FORMAT_VERSION}, "documents": [')
    for number, document in enumerate(documents):
        file.write(f"{',' * bool(number)}\n{json.dumps(document, ensure_ascii=False, indent=1)}")
    file.write("\n]}\n")


def holds_chains(path: Path) -> bool:
    """Whether `write_json` wrote the file."""
    return bool(re.match(r'{"format_version": \d+, "documents": \[', "".join(first_lines(path)[:1])))


def write_csv(documents: Iterable[Chains], file: TextIO) -> None:
    write = table_writer(file, ("document", "audio", "entity", "label", "mentions", *_OF_A_MENTION), ",")
    for document in documents:
        audio = (document.get("audio") or {}).get("path")
        for entity in document["entities"]:
            about = document["id"], audio, entity["id"], entity["label"], len(entity["mentions"])
            for mention in entity["mentions"]:
                write((*about, *(mention[key] for key in _OF_A_MENTION)))


def write_html(documents: Iterable[Chains], file: TextIO, base: Path, folder: Path) -> None:
    """The page finds its audio by a path from its own folder, so the two can be moved together."""
    from jinja2 import Environment, PackageLoader, StrictUndefined

    def shown() -> Iterator[dict[str, Any]]:
        for document in documents:
            audio = (document.get("audio") or {}).get("path")
            path = audio and path_from(folder.resolve(), (base / audio).resolve())
            entities = sorted(document["entities"], key=lambda entity: -len(entity["mentions"]))
            yield document | {"entities": entities, "address": path and quote(path, errors="surrogateescape")}

    pages = Environment(loader=PackageLoader(__package__, "."), autoescape=True, undefined=StrictUndefined)
    pages.filters["clock"] = lambda time: f"{time // 60:.0f}:{time % 60 // 1:02.0f}"
    file.writelines(pages.get_template("page.html").generate(documents=shown()))


def write_records(
    documents: Iterable[Chains],
    path: StrPath,
    kind: str = "json",
    base: Path = Path(),
    folder: Path | None = None,
) -> None:
    """Paths of audio start from `base`. `folder` is where the file ends up, if `path` is a draft."""
    with write_whole(path) as file:
        if kind == "html":
            write_html(documents, file, base, folder or Path(path).parent)
        else:
            (write_csv if kind == "csv" else write_json)(documents, file)
