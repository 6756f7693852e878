"""Corrections over whole files: replaying them, deriving them from a corrected copy, and signing off."""

import os
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import zip_longest
from pathlib import Path

from asrcoref.corpus.splits import named_documents
from asrcoref.corpus.status import is_gold
from asrcoref.corpus.strict import UniqueIds
from asrcoref.document import Document, Mention
from asrcoref.errors import InputError, StrPath
from asrcoref.formats.corefud_writer import CorefudWriter
from asrcoref.formats.files import refuse_overwriting, write_whole
from asrcoref.pipeline.reviewing import ledger_by_document
from asrcoref.projection.ledger import ledger_writer
from asrcoref.review.anchors import Misfit
from asrcoref.review.corrections import SUFFIX, correct, corrections_file
from asrcoref.review.derive import Annotation, derive
from asrcoref.review.desk import Desk
from asrcoref.review.editor import Editor
from asrcoref.review.log import Action
from asrcoref.review.patch import Patch, editable
from asrcoref.syntax.fixed import with_fixed_head
from asrcoref.validation.coreference import check_mentions


@dataclass
class CorrectionSummary:
    documents: int = 0
    corrections: int = 0
    """Those that were applied, or derived."""
    gold: list[str] = field(default_factory=list)
    problems: list[str] = field(default_factory=list)
    """Each correction that no longer fits, or each document for which none could be derived."""
    warnings: list[str] = field(default_factory=list)


def apply_corrections(
    silver: StrPath,
    corrections: StrPath,
    output: StrPath,
    *,
    silver_ledger: StrPath | None = None,
    ledger: StrPath | None = None,
    language: str = "fr",
) -> CorrectionSummary:
    """Replay a folder of corrections, a document at a time. `ledger` gets `silver_ledger`, kept true."""
    folder, summary = Path(corrections), CorrectionSummary()
    if not folder.is_dir():
        raise InputError(folder, "no such folder of corrections. Check the path.")
    if ledger and not silver_ledger:
        raise InputError(
            ledger, "it is made from the silver file's ledger. Give that too, with --silver-ledger."
        )
    unused = set(folder.glob(f"*{SUFFIX}"))
    refuse_overwriting([output, ledger], [silver, silver_ledger, *unused])
    rows, unique = ledger_by_document(silver_ledger), UniqueIds()
    with write_whole(output) as corpus_file, write_whole(ledger or os.devnull) as ledger_file:
        writer, record = CorefudWriter(corpus_file), ledger_writer(ledger_file)
        for name, document in named_documents(silver):
            unused.discard(file := corrections_file(folder, name))
            result = correct(document, file, language, rows.get(name, ()))
            # Ids that were local to a document (GUM) are not so in the standard dialect.
            writer.write(unique(result.document) if "GRP" in document.entity_fields else result.document)
            if name in rows:
                rows[name] = list(result.ledger)
            summary.documents += 1
            summary.corrections += result.applied
            summary.gold += [name] * is_gold(result.document)
            summary.problems += (os.path.join(folder, message) for message in result.stale)  # noqa: PTH118
            summary.warnings += (
                f"{name}: {link} is removed, for it lost an end." for link in result.removed_links
            )
        if not summary.documents:
            raise InputError(silver, "it holds no sentence. Give a CorefUD file.")
        for own in rows.values():
            for row in own:
                record(row)
    summary.problems += (
        f"{file}: its document is not in {silver}, so none of it applies." for file in sorted(unused)
    )
    return summary


def derive_corrections(
    silver: StrPath,
    corrected: StrPath,
    corrections: StrPath,
    *,
    language: str = "fr",
    heads: bool = True,
    append: bool = False,
    sign_off: bool = False,
) -> CorrectionSummary:
    """Write the corrections that turn each document of `silver` into its copy in `corrected`.

    Without `heads`, the copy's heads are ignored. A document that already has other corrections is
    refused, unless `append` asks for the difference to be added to them.
    """
    summary = CorrectionSummary()
    copies = {name: editable(document) for name, document in named_documents(corrected)}
    if not copies:
        raise InputError(corrected, "it holds no sentence. Give a CorefUD file.")
    Path(corrections).mkdir(parents=True, exist_ok=True)
    for name, document in named_documents(silver):
        # Two files of one document, which has no id, differ in the name that it takes from them.
        is_unnamed = document.sentences[0].get("newdoc id") is None
        if not (
            copy := copies.pop(Path(corrected).stem if is_unnamed and name not in copies else name, None)
        ):
            continue
        try:
            with Desk(document, Path(corrections), language).editing() as patch:
                count = _derive(patch, copy, corrected, heads, append)
                if (sign_off or is_gold(copy)) and not patch.is_gold:
                    patch.edit(Action.SIGN_OFF)
        except (InputError, Misfit) as error:
            summary.problems.append(f"{name}: {error}".removesuffix(".") + ".")
            continue
        summary.documents += 1
        summary.corrections += count
        summary.gold += [name] * patch.is_gold
        summary.warnings += (f"{name}: {warning}" for warning in _left_out(patch.editor, copy))
    summary.problems += (
        f"{name}: it is in {corrected} but not in {silver}. Check its id." for name in copies
    )
    return summary


def _derive(patch: Patch, copy: Document, path: StrPath, heads: bool, append: bool) -> int:
    if fault := next(
        (p for p in check_mentions(copy) if p.code.startswith(("same-span", "crossing-mentions-"))), None
    ):
        raise InputError(path, f"{fault.code}: {fault.message}. Mend that first.", fault.line)
    theirs = Editor(copy, patch.editor.language)
    for position, (ours, word) in enumerate(zip_longest(patch.editor.words, theirs.words)):
        if not (ours and word and ours.form == word.form):
            found, expected = (f"“{w.form}”" if w else "the end" for w in (word, ours))
            message = f"it has {found} where the silver file has {expected}, and corrections change no word."
            line = theirs.sentence_at(position)[2].lines.start
            raise InputError(path, f"{message} Put it back, or mend the transcript and project again.", line)
    wanted, before = Annotation.of(theirs), list(patch.corrections)
    if not heads:
        wanted.mentions = {span: replace(mention, head=None) for span, mention in wanted.mentions.items()}
    derive(patch, wanted)
    count = len(patch.corrections) - len(before)
    if count and not append and any(correction.action.is_edit for correction in before):
        raise Misfit("it has corrections already, which the copy may undo. Give --append, or another folder")
    return count


def _left_out(editor: Editor, copy: Document) -> Iterator[str]:
    """What else the copy has changed, which no correction can hold."""

    def extras(mention: Mention) -> tuple[object, ...]:
        return with_fixed_head(mention, False).fields, len(mention.bridges), len(mention.split_antecedents)

    pairs = zip(editor.result()[0].mentions(), copy.mentions(), strict=True)
    if lines := [theirs.line for (_, ours), (_, theirs) in pairs if extras(ours) != extras(theirs)]:
        yield (
            "corrections hold no entity type, other field, Bridge or SplitAnte. Those of the copy differ in "
            f"{len(lines)} of its mentions, the first on line {lines[0]}."
        )


def sign_off(desks: Sequence[Desk]) -> CorrectionSummary:
    summary = CorrectionSummary(documents=len(desks))
    for desk in desks:
        try:
            with desk.editing() as patch:
                if not patch.is_gold:
                    patch.edit(Action.SIGN_OFF)
        except Misfit:
            remedy = "`asrcoref review` lists them, to be made again or withdrawn"
            summary.problems.append(
                f"{desk.file}: {len(desk.patch.stale)} of its corrections no longer fit. {remedy}."
            )
        else:
            summary.gold.append(desk.name)
    return summary
