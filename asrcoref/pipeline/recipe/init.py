"""Write a first recipe and manifest from the files that a user has."""

import json
import logging
from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

from jinja2 import Environment, PackageLoader

from asrcoref.core.errors import InputError, has_extra
from asrcoref.corpus.files import as_file
from asrcoref.corpus.language import language_of
from asrcoref.corpus.pairing import paired
from asrcoref.corpus.recordings import Catalogue, any_suffixes, has_audio, recording_suffixes
from asrcoref.corpus.splits import splits_by_name
from asrcoref.corpus.syntax.settings import ReparseSettings
from asrcoref.files.drafts import Drafts
from asrcoref.files.plain import name_as_text, path_from, write_whole
from asrcoref.files.tables import table_writer
from asrcoref.formats.corpora.corefud.index import index_corefud
from asrcoref.formats.corpora.corefud.reader import survey
from asrcoref.formats.suffixes import is_audio
from asrcoref.release.record import describe_release
from asrcoref.resolvers.folder import read_model_record
from asrcoref.resolvers.installed import find_model
from asrcoref.speech.settings import TranscribeSettings

log = logging.getLogger(__name__)

_WHISPER = TranscribeSettings()
_DEFAULTS = {
    "whisper": _WHISPER.model,
    "backend": _WHISPER.backend,
    "version": "0.1",
    "manifest": "manifest.csv",
}


class NewRecipe(NamedTuple):
    recipe: Path
    manifest: Path
    documents: int
    unpaired: list[str]


def recipe_text(template_name: str = "recipe", /, **values: Any) -> str:
    environment = Environment(
        loader=PackageLoader(__package__, "."), trim_blocks=True, keep_trailing_newline=True
    )
    # JSON's strings and lists are TOML's too, but for one character.
    environment.filters["toml"] = lambda value: json.dumps(value, ensure_ascii=False).replace(
        "\x7f", r"\u007f"
    )
    return environment.get_template(f"{template_name}.toml.jinja").render(_DEFAULTS | values)


def init_recipe(
    recordings: Path,
    human: Sequence[Path],
    output: Path,
    patterns: Path | None,
    name: str,
    language: str | None,
) -> NewRecipe:
    recipe = new_file(output, "recipe.toml")
    manifest = recipe.with_name("manifest.csv" if recipe.stem == "recipe" else f"{recipe.stem}.csv")
    _refuse_existing(manifest)
    if len(human) == 1 and human[0].is_dir():
        recordings, human = human[0], [recordings]
    if not recordings.exists():
        raise InputError(recordings, "no such folder. Check the path.")
    describe_release(language := language_of(human, language), name=name, version=_DEFAULTS["version"])
    documents = _documents(human)
    is_heard = has_audio(recordings)
    catalogue = Catalogue(recordings, recording_suffixes(is_heard), patterns=patterns, ignored=human)
    if is_heard and not all(
        is_audio(own[0]) for own in Catalogue(recordings, any_suffixes(), ignored=human).groups()
    ):
        # They may well be the human ones, onto which there is nothing to project.
        log.info("The audio is chosen. To use the transcripts beside it, write `transcripts` for `audio`.")
    relative = partial(relative_name, recipe)
    unpaired, splits = [], splits_by_name(human)
    with Drafts() as drafts:
        write = table_writer(drafts.open(manifest), ("document", "recording", "start", "end", "split"), ",")
        for document, source in documents.items():
            try:
                found, part = catalogue.find(document).place
                name_of_file = found.relative_to(recordings).as_posix() if recordings.is_dir() else found.name
                recording = part or name_of_file
            except InputError:
                recording = ""
                unpaired.append(document)
            write((document, recording, "", "", splits[source]))
        text = recipe_text(
            language=language,
            human=list(map(relative, human)),
            manifest=manifest.name,
            stanza=has_extra("syntax") and ReparseSettings().model,
            name=name,
            **{"audio" if is_heard else "transcripts": relative(recordings)},
        )
        drafts.open(recipe).write(text)
    return NewRecipe(recipe, manifest, len(documents), unpaired)


def init_archive(recordings: Path, output: Path, model: str) -> tuple[Path, int]:
    """A recipe for recordings with no annotation. It gives the file, and how many recordings there are."""
    recipe, folder = new_file(output, "recipe.toml"), find_model(model)
    if not recordings.exists():
        raise InputError(recordings, "no such folder. Check the path.")
    found, where = paired(Catalogue(recordings, any_suffixes()).groups()), relative_name(recipe, recordings)
    kinds = {"audio" if is_audio(own.file) else "transcripts" for own in found}
    text = recipe_text(
        "archive",
        language=read_model_record(folder).language,
        model=relative_name(recipe, folder) if folder == Path(model).expanduser() else model,
        **dict.fromkeys(kinds, where),
    )
    with write_whole(recipe) as file:
        file.write(text)
    return recipe, len(found)


def new_file(output: Path, default_name: str) -> Path:
    _refuse_existing(recipe := output if output.suffix == ".toml" else output / default_name)
    return recipe


def _refuse_existing(path: Path) -> None:
    if path.exists():
        raise InputError(path, "it exists, and would be overwritten. Give -o another name.")


def relative_name(recipe: Path, path: Path) -> str:
    name = path_from(recipe.parent.resolve(), path.parent.resolve() / path.name)
    if name != name_as_text(name):
        raise InputError(path, "its name is not UTF-8, so a recipe cannot hold it. Rename it.")
    return name


def _documents(human: Sequence[Path]) -> dict[str, Path]:
    """The file of each."""
    documents: dict[str, Path] = {}
    for path in human:
        with as_file(path) as file:
            survey(file)
            if not (names := [text.id for text, _ in index_corefud(file)]):
                raise InputError(path, "it holds no sentence. Give a CorefUD file.")
        for name in names:
            if name in documents:
                raise InputError(path, f"the document {name} is already in {documents[name]}. Rename one.")
            documents[name] = path
    return documents
