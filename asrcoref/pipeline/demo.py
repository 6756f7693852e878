"""Lay the sample out as a user's corpus would be, with a recipe for the stages that the install allows."""

import logging
import shutil
from functools import partial
from pathlib import Path

from asrcoref.core.errors import InputError, MissingExtraError, ModelError, require_extra
from asrcoref.pipeline.engine.outputs import Output, OutputFolder
from asrcoref.pipeline.engine.store import Store
from asrcoref.pipeline.recipe.init import recipe_text
from asrcoref.pipeline.recipe.run import RunSummary, run_recipe

log = logging.getLogger(__name__)

SAMPLE = Path(__file__).parents[1] / "demo"
MODEL = "openai/whisper-base"
_FILES = ("CREDITS.md", "human.conllu", "interview.json", "interview.ogg", "manifest.csv")


def run_demo(folder: Path, backend: str, threads: int | None) -> RunSummary:
    store = Store(folder.absolute() / "store")
    names = (*_FILES, "recipe.toml", "transcripts", "splits", "ledger.tsv", "corpus.conllu")
    if not store.root.exists() and (taken := next((n for n in names if (folder / n).exists()), None)):
        raise InputError(folder / taken, "the demo would replace it. Give -o a new folder.")
    store.open()
    outputs = OutputFolder(folder, store)
    for name in _FILES:
        outputs.put(name, Output(name, partial(shutil.copyfile, SAMPLE / name)))
    try:
        require_extra("syntax", "Parsing")
        stanza = "small"
    except MissingExtraError as error:
        log.info("reparse is skipped, so the trees are placeholders. %s", error)
        stanza = ""

    def run(version: str, **source: str) -> RunSummary:
        text = recipe_text(
            language="fr",
            work=".",
            human="human.conllu",
            whisper=MODEL,
            backend=backend,
            stanza=stanza,
            name="Demo",
            version=version + "-unparsed" * (not stanza),
            licence="GPL-3.0-or-later",
            auto_version=True,
            **source,
        )
        outputs.put("recipe.toml", Output(text, lambda path: path.write_text(text, encoding="utf-8")))
        return run_recipe(folder / "recipe.toml", threads=threads)

    try:
        require_extra("asr", "Transcription")
        log.info("The first run downloads %s, which is 290 MB.", MODEL)
        return run(f"1-{backend}", audio="interview.ogg")
    except (MissingExtraError, ModelError) as error:
        log.info("transcribe is skipped, so the transcript is the one that ships with asrcoref. %s", error)
        return run("1-shipped", transcripts="interview.json")
