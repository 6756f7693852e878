"""Lemmas, tags, features and trees from Stanza, on the words as they stand."""

import logging
import os
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from asrcoref.core.defaults import DEFAULT_LANGUAGE
from asrcoref.core.document import Document, Sentence, Word
from asrcoref.core.errors import AsrcorefError, ModelError, StrPath, first_line, require_extra
from asrcoref.core.trees import SYNTAX_KEY, format_deps, parse_deps
from asrcoref.corpus.syntax.companions import companion_options
from asrcoref.formats.corpora import Corpus, as_document
from asrcoref.languages import language_code
from asrcoref.runtime.cores import choose_threads
from asrcoref.runtime.devices import choose_device, disable_telemetry, free_memory, is_out_of_memory
from asrcoref.runtime.downloads import Download, is_offline

log = logging.getLogger(__name__)

DEFAULT_MODEL = "default"
SMALL_MODEL = Path(__file__).parents[2] / "demo" / "stanza-fr-small"
# The parser's memory grows with the square of a sentence's length, so longer ones go in pieces.
MAX_WORDS = 150
BATCH_SENTENCES = 1000
_PROCESSORS = ("pos", "lemma", "depparse")


class Parser:
    """A Stanza pipeline, loaded once. It needs the `syntax` extra.

    `model` is a Stanza package, `small` for the French model that ships with asrcoref, a folder
    with `pos.pt`, `lemma.pt` and `depparse.pt`, or a folder that `stanza.download` has filled.
    """

    def __init__(
        self,
        model: StrPath = DEFAULT_MODEL,
        *,
        language: str = DEFAULT_LANGUAGE,
        device: str = "auto",
        threads: int | None = None,
    ) -> None:
        require_extra("syntax", "Parsing")
        disable_telemetry()
        name, language = os.fspath(model), language_code(language)
        folder = model_folder(name, language)
        import torch

        torch.set_num_threads(choose_threads(threads))
        device = choose_device(device)
        try:
            self._pipeline = _pipeline(_options(name, language) | {"device": device})
        except ModelError:
            raise
        except Exception as error:
            need = "The first run needs the network" + ", and HF_HUB_OFFLINE is set" * is_offline()
            remedy = f"{need}. Or give --model a folder, or `small` (French, rough)."
            raise ModelError(
                f"Stanza's model '{model}' for '{language}' did not load ({first_line(error)}). "
                + ("Check its files." if folder else remedy)
            ) from error
        self._batch_size = BATCH_SENTENCES

    def parse(self, document: Corpus) -> Document:
        """One document with new syntax. Its words, multiword tokens, MISC and mentions stay as they are."""
        document = as_document(document)
        pieces = [_pieces([word.form for word in s.words if not word.is_empty]) for s in document.sentences]
        parsed = self._run([piece for sentence in pieces for piece in sentence])
        sentences = (
            _merge(s, [next(parsed) for _ in own]) for s, own in zip(document.sentences, pieces, strict=True)
        )
        return replace(document, sentences=tuple(sentences))

    def _run(self, pieces: list[list[str]]) -> Iterator[Sequence[Any]]:
        done = 0
        while batch := pieces[done : done + self._batch_size]:
            try:
                sentences = self._pipeline(batch).sentences
            except (RuntimeError, MemoryError) as error:
                if not is_out_of_memory(error):
                    raise
                if len(batch) == 1:
                    remedy = "Close other programs, or use the device cpu"
                    raise AsrcorefError(f"Stanza ran out of memory on one sentence. {remedy}.") from None
                self._batch_size, sentences = len(batch) // 2, []
            if not sentences:
                log.warning("Memory ran out, so Stanza goes on with %d sentences at once.", self._batch_size)
                free_memory()
                continue
            yield from (sentence.words for sentence in sentences)
            done += len(batch)


def _pipeline(options: dict[str, Any]) -> Any:
    import stanza

    return stanza.Pipeline(tokenize_pretokenized=True, logging_level="ERROR", **options)


def stanza_downloads(model: str, language: str) -> list[Download]:
    require_extra("syntax", "Parsing")
    if model_folder(model, language):
        return []

    def is_there() -> bool:
        disable_telemetry()
        try:
            _pipeline(_options(model, language) | {"download_method": None, "device": "cpu"})
        except Exception:  # Stanza has an error of its own for each thing that may be lacking.
            return False
        return True

    name = f"Stanza's {model} for {language}"
    return [Download("parser", name, is_there, lambda: Parser(model, language=language, device="cpu"))]


def model_folder(model: str, language: str) -> Path | None:
    """Where the model's files are, unless it is one of Stanza's packages."""
    if model == "small" and language != "fr":
        raise ModelError(f"the model `small` is French. Leave --model out to parse '{language}'.")
    folder = SMALL_MODEL if model == "small" else Path(model)
    if not folder.is_dir() or model == DEFAULT_MODEL:
        if os.sep in model or "/" in model:
            raise ModelError(f"{model}: no such folder. Check the path of the Stanza model.")
        return None
    missing = [f"{name}.pt" for name in _PROCESSORS if not (folder / f"{name}.pt").is_file()]
    if missing and not (folder / language).is_dir():
        raise ModelError(f"{folder}: not a Stanza model. It lacks {', '.join(missing)}.")
    return folder


def _options(model: str, language: str) -> dict[str, Any]:
    options: dict[str, Any] = {"lang": language, "processors": ",".join(("tokenize", *_PROCESSORS))}
    if not (folder := model_folder(model, language)):
        # By default Stanza fetches its index at every start, which fails on a node with no network.
        return options | {"package": model, "download_method": None if is_offline() else "reuse_resources"}
    options |= {"dir": str(folder), "download_method": None}
    if (folder / language).is_dir():
        return options
    for name in _PROCESSORS:
        options |= {f"{name}_model_path": str(folder / f"{name}.pt"), **companion_options(folder, name)}
    return options | {
        "package": None,
        "allow_unknown_language": True,
        "resources_filepath": str(SMALL_MODEL / "resources.json"),
    }


def _pieces(forms: list[str]) -> list[list[str]]:
    """Cut a long sentence after its last punctuation mark within the limit, or else at the limit."""
    pieces, start = [], 0
    while len(forms) - start > MAX_WORDS:
        cuts = range(start + MAX_WORDS, start + MAX_WORDS // 3, -1)
        stop = next((cut for cut in cuts if forms[cut - 1] in (",", ";", ":", ".", "?", "!", "...")), cuts[0])
        pieces.append(forms[start:stop])
        start = stop
    return [*pieces, forms[start:]] if forms else []


def _merge(sentence: Sentence, pieces: list[Sequence[Any]]) -> Sentence:
    """Each later piece hangs from the first one's root."""
    analyses: list[tuple[Any, int, str]] = []
    root = 0
    for piece in pieces:
        offset = len(analyses)
        for word in piece:
            if word.head:
                analyses.append(
                    (
                        word,
                        offset + word.head,
                        "dep" if word.deprel in ("root", "<PAD>", "<UNK>") else word.deprel,
                    )
                )
            else:
                analyses.append((word, root, "parataxis" if root else "root"))
                root = root or len(analyses)
    remaining = iter(analyses)
    words = tuple(word if word.is_empty else _analysed(word, *next(remaining)) for word in sentence.words)
    return replace(sentence, words=words).with_comment(SYNTAX_KEY, None)


def _analysed(word: Word, analysis: Any, head: int, relation: str) -> Word:
    # The validator sorts features without regard to case (Number, NumType), and Stanza does not.
    feats = "|".join(sorted((analysis.feats or "_").split("|"), key=str.lower))
    to_empty_nodes = [edge for edge in parse_deps(word.deps) if "." in edge[0]]
    return replace(
        word,
        lemma=" ".join((analysis.lemma or "").split()) or word.form,
        upos=analysis.upos if analysis.upos.isalpha() else "X",
        xpos=analysis.xpos or "_",
        feats=feats,
        head=str(head),
        deprel=relation,
        deps="_" if word.deps == "_" else format_deps([(str(head), relation), *to_empty_nodes]),
    )
