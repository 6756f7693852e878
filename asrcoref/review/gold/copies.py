"""Make corrections from a copy of the silver file that was corrected in another tool."""

from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from asrcoref.core.document import Document, Mention
from asrcoref.core.errors import InputError, StrPath
from asrcoref.core.trees import is_parsed
from asrcoref.corpus.files import as_file, corpus_name
from asrcoref.corpus.language import language_of
from asrcoref.corpus.status import is_gold
from asrcoref.corpus.syntax.fixed import has_fixed_head, with_fixed_head
from asrcoref.corpus.validation.coreference import check_mentions
from asrcoref.formats.corpora import FLAT_FORMATS, Corpus, corpus_format, corpus_parts, files_of
from asrcoref.formats.corpora.corefud.reader import named_documents
from asrcoref.formats.corpora.exports import file_stem
from asrcoref.review.corrections.anchors import EditError, Positions
from asrcoref.review.corrections.derive import Annotation, derive, derive_speaker, derive_type, type_of
from asrcoref.review.corrections.editor import Editor
from asrcoref.review.corrections.flat import widened
from asrcoref.review.corrections.moves import Hunk
from asrcoref.review.corrections.patch import Patch, editable
from asrcoref.review.corrections.texts import changes, take_words
from asrcoref.review.gold import status
from asrcoref.review.gold.apply import CorrectionSummary
from asrcoref.review.gold.journal import Journal


def derive_corrections(
    silver: Corpus,
    corrected: Corpus,
    corrections: StrPath,
    *,
    language: str | None = None,
    heads: bool = True,
    append: bool = False,
    sign_off: bool = False,
) -> CorrectionSummary:
    """Write the corrections that turn each document of `silver` into its copy in `corrected`.

    Heads that `move-heads` gave the copy are ignored, and without `heads` all are. A document that already
    has other corrections is refused, unless `append` asks for the difference to be added to them.
    """
    summary = CorrectionSummary()
    parts: list[StrPath | Document] = [
        own
        for part in corpus_parts(corrected)
        for own in ([part] if isinstance(part, Document) else files_of(part))
    ]
    is_flat = all(not isinstance(part, Document) and corpus_format(part) in FLAT_FORMATS for part in parts)
    with as_file(parts) as copy_file:
        copies = {name: editable(document) for name, document in named_documents(copy_file)}
    if not copies:
        raise InputError(corpus_name(corrected), "it holds no sentence. Give a CorefUD file.")
    Path(corrections).mkdir(parents=True, exist_ok=True)
    for name, document in _named(silver):
        # Two files of one document, which has no id, differ in the name that it takes from them.
        is_unnamed = document.sentences[0].get("newdoc id") is None
        other = copy_file.stem if is_unnamed else file_stem(name) if is_flat else name
        if not (copy := copies.pop(name if name in copies else other, None)):
            continue
        try:
            journal = Journal(document, Path(corrections), language_of(document, language))
            with journal.editing() as patch:
                count = _derive(patch, copy, corpus_name(corrected), heads, append, is_flat)
                lost = [] if is_flat else list(_left_out(patch.editor, copy))
                if (sign_off or is_gold(copy)) and not lost:
                    status.sign_off(patch, journal.team)
        except (InputError, EditError) as error:
            summary.problems.append(f"{name}: {error}".removesuffix(".") + ".")
            continue
        summary.documents += 1
        summary.corrections += count
        summary.gold += [name] * journal.is_gold
        summary.problems += (f"{name}: {problem}" for problem in lost)
    summary.problems += (
        f"{name}: it is in {corpus_name(corrected)} but not in {corpus_name(silver)}. Check its id."
        for name in copies
    )
    return summary


def _named(corpus: Corpus) -> Iterator[tuple[str, Document]]:
    with as_file(corpus) as file:
        yield from named_documents(file)


def _derive(patch: Patch, copy: Document, path: StrPath, heads: bool, append: bool, is_flat: bool) -> int:
    if fault := next(
        (p for p in check_mentions(copy) if p.code.startswith(("same-span", "crossing-mentions-"))), None
    ):
        raise InputError(path, f"{fault.code}: {fault.message}. Mend that first.", fault.line)
    theirs, before = Editor(copy, patch.editor.language), list(patch.corrections)
    _derive_words(patch, theirs, path, is_flat)
    wanted, old = Annotation.of(theirs), Annotation.of(patch.editor)
    for span in _heads_of_a_parser(patch.editor, theirs) if heads else list(wanted.mentions):
        wanted.mentions[span] = replace(wanted.mentions[span], head=None)
    wanted = widened(wanted, patch.editor) if is_flat else wanted
    derive(patch, wanted)
    # A copy with no speaker, or no type, has been through a tool that does not keep them.
    for start, speaker in wanted.speakers.items() if any(wanted.speakers.values()) else ():
        derive_speaker(patch, start, speaker)
    if any(map(type_of, wanted.mentions.values())):
        _derive_types(patch, old, wanted)
    count = len(patch.corrections) - len(before)
    if count and not append and any(correction.action.is_edit for correction in before):
        raise EditError(
            "it has corrections already, which the copy may undo. Give --append, or another folder"
        )
    return count


def _derive_words(patch: Patch, theirs: Editor, path: StrPath, is_flat: bool) -> None:
    ours = patch.editor
    found = [
        hunk
        for hunk in changes(ours, theirs, share_silver=False)
        if not (is_flat and not hunk.new and all(ours.words[position].is_empty for position in hunk.old))
    ]
    if 2 * sum(len(hunk.old) for hunk in found) > len(ours.words):
        raise InputError(path, "it lacks most of the silver document's words. Give a whole copy of that.")
    if found and _is_cut_short(ours, found[-1]):
        remedy = "Give a whole copy, or delete those sentences in `asrcoref review`"
        raise InputError(path, f"it ends before the silver document does. {remedy}.")
    for hunk in reversed(found):
        try:
            take_words(patch, hunk, theirs)
        except EditError as error:
            line = theirs.sentence_at(hunk.new.start)[2].lines.start
            raise InputError(path, f"{error}. Put those words back.", line) from None


def _is_cut_short(ours: Editor, last: Hunk) -> bool:
    """What a recogniser makes up at the end of a recording is seldom annotated."""
    is_at_end = last.old.stop == len(ours.words) and not last.new and last.old.start in ours.starts
    return is_at_end and bool(ours.mentions_within(last.old))


def _derive_types(patch: Patch, old: Annotation, wanted: Annotation) -> None:
    """It is enough to change the type on one mention of an entity."""
    for spans in wanted.members.values():
        types = {span: type_of(wanted.mentions[span]) for span in spans}
        changed = {
            name
            for span, name in types.items()
            if span in old.mentions and name != type_of(old.mentions[span])
        }
        if len(changed) > 1:
            names = " and ".join(sorted(name or "none" for name in changed))
            raise EditError(
                f"the entity of “{patch.editor.text(spans[0])}” has the types {names}. Give it one"
            )
        if len(names_given := changed or set(types.values()) - {""}) == 1:
            derive_type(patch, spans[0], *names_given)


def _heads_of_a_parser(ours: Editor, copy: Editor) -> list[Positions]:
    """The copy's mentions whose heads are those of its trees, if it has been through `move-heads`."""
    if not any(map(is_parsed, copy.sentences)):
        return []
    from asrcoref.corpus.syntax.heads import with_tree_heads

    by_trees, moved, left = [], 0, 0
    for start, sentence in zip(copy.starts, copy.sentences, strict=True):
        if not is_parsed(sentence):
            continue
        for own, by_tree in zip(sentence.mentions, with_tree_heads(sentence).mentions, strict=True):
            mention, is_by_tree = own.shifted(start), own.head == by_tree.head
            if has_fixed_head(own):
                continue
            by_trees += [mention.words] * is_by_tree
            if old := ours.find(mention.words):
                moved += is_by_tree and old.head != mention.head
                left += not is_by_tree and old.head == mention.head
    # In a corpus that came with trees, a person mends a few heads, and leaves the others where they were.
    return by_trees if moved > left or not any(map(is_parsed, ours.silver.sentences)) else []


def _left_out(editor: Editor, copy: Document) -> Iterator[str]:
    """What else the copy has changed, which no correction can hold."""

    def extras(mention: Mention) -> tuple[object, ...]:
        fields = {**with_fixed_head(mention, False).fields, "etype": ""}
        return fields, len(mention.bridges), len(mention.split_antecedents)

    pairs = zip(editor.result()[0].mentions(), copy.mentions(), strict=True)
    if lines := [theirs.line for (_, ours), (_, theirs) in pairs if extras(ours) != extras(theirs)]:
        yield (
            "corrections hold no Bridge or SplitAnte, and no field of a mention but its type. Those of the "
            f"copy differ in {len(lines)} of its mentions, the first on line {lines[0]}. The rest is "
            "recorded, and the document is not signed off. Make those changes in the source, and run again."
        )
