"""Edits, the corrections file, and replaying it on the same transcript and on another."""

from dataclasses import replace

import pytest
from hypothesis import assume, given, reject
from hypothesis import strategies as st
from notation import document, show
from strategies import NOISE, documents, garbled

from asrcoref import Bridge, Fate, InputError, MismatchError, Transcript, project, read_corefud, write_corefud
from asrcoref.corpus.status import is_gold
from asrcoref.corpus.strict import map_mentions
from asrcoref.corpus.syntax.heads import move_heads
from asrcoref.corpus.validation.coreference import check_links, check_mentions
from asrcoref.languages import get_language
from asrcoref.review.corrections.anchors import Anchor, EditError, Locator
from asrcoref.review.corrections.derive import Annotation, derive
from asrcoref.review.corrections.file import Action, read_corrections, write_corrections
from asrcoref.review.corrections.folder import corrections_file
from asrcoref.review.corrections.patch import Patch
from asrcoref.review.corrections.texts import changes, take_words
from asrcoref.review.gold.apply import correct
from asrcoref.review.gold.status import sign_off

FRENCH = get_language("fr")
STORY = """
[e1 le *voisin] a vendu [e2 la *maison] de+ le notaire .
[e3 il] habite maintenant au bord de [e4 la *rivière] .
[e5 elle] déborde chaque année quand la neige fond .
"""


def patched(text, *edits):
    patch = Patch(document(text) if isinstance(text, str) else text, FRENCH)
    for action, *arguments in edits:
        patch.edit(Action(action), *arguments)
    return patch


def shown(doc):
    """New entities are all called `new`."""
    return show(map_mentions(doc, lambda m: replace(m, entity="new") if m.entity[0] == "n" else m))


@pytest.fixture
def replay(tmp_path):
    def run(patch, silver=None, ledger=()):
        write_corrections(patch.corrections, tmp_path / "doc.tsv")
        silver = document(silver) if isinstance(silver, str) else silver or patch.editor.silver
        return correct(silver, tmp_path / "doc.tsv", "fr", ledger)

    return run


@pytest.mark.parametrize(
    ("edit", "line", "expected"),
    [
        (("add", (7, 8)), 0, "[e1 le voisin] a vendu [e2 la maison] de+ [new le notaire] ."),
        (("add", (7, 8), (10,)), 0, "[e1 le voisin] a vendu [e2 la maison] de+ [e3 le notaire] ."),
        (("delete", (4, 5)), 0, "[e1 le voisin] a vendu la maison de+ le notaire ."),
        (("move", (4, 5), (4, 5, 6, 7, 8)), 0, "[e1 le voisin] a vendu [e2 la maison de+ le notaire] ."),
        (("move", (4, 5), (4, 5, 8)), 0, "[e1 le voisin] a vendu [e2 la maison] de+ le [e2 notaire] ."),
        (("link", (10,), (0, 1)), 1, "[e1 il] habite maintenant au bord de [e4 la rivière] ."),
        (("unlink", (10,)), 1, "[new il] habite maintenant au bord de [e4 la rivière] ."),
        (("merge", (16, 17), (19,)), 1, "[e3 il] habite maintenant au bord de [e5 la rivière] ."),
        (("split", (23,)), 3, "quand la neige fond ."),
    ],
)
def test_an_edit_replays(replay, edit, line, expected):
    result = replay(patched(STORY, edit))
    assert (shown(result.document).splitlines()[line], result.applied, result.stale) == (expected, 1, ())


@pytest.mark.parametrize(
    ("edits", "reason"),
    [
        ([("add", (0, 1))], "already a mention"),
        ([("add", (8, 9, 10))], "two sentences"),
        ([("add", (1, 2), (0, 1))], "would cross “le voisin”"),
        ([("add", (1, 2)), ("link", (1, 2), (0, 1))], "would cross"),
        ([("add", (1, 2), (10,)), ("merge", (10,), (0, 1))], "would cross"),
        ([("add", (5, 6), (10,)), ("add", (0,), (10,)), ("merge", (10,), (4, 5))], "would cross"),
        ([("move", (0, 1), (4, 5))], "already a mention"),
        ([("delete", (2,))], "“a” is not a mention"),
        ([("head", (0, 1), (2,))], "not a word of the mention"),
        ([("split", (1,))], "“le voisin” would lie in two sentences"),
        ([("split", (7,))], "contraction “du”"),
        ([("split", (10,))], "already starts"),
        ([("join", (3,))], "no sentence comes before"),
    ],
)
def test_an_invalid_edit_is_refused_and_changes_nothing(edits, reason):
    patch = patched(STORY, *edits[:-1])
    before = patch.editor.result(), list(patch.corrections)
    with pytest.raises(EditError, match=reason):
        patch.edit(Action(edits[-1][0]), *edits[-1][1:])
    assert (patch.editor.result(), patch.corrections) == before


def test_a_join_and_a_split_keep_text_speakers_and_times_true(official_errors, tmp_path):
    doc = document("[e1 il] parle de+ le pain\noui bien sûr")
    first, second = (
        replace(s, words=tuple(replace(w, misc=timed(n, w)) for w in s.words))
        .with_comment("speaker", "AB"[n])
        .with_comment("turn_time", f"{10 * n + 1} {10 * n + 9}")
        for n, s in enumerate(doc.sentences)
    )
    patch = patched(replace(doc, sentences=(first, second)), ("join", (5,)))
    (joined,) = patch.editor.sentences
    assert (joined.text, joined.get("turn_time")) == ("il parle du pain oui bien sûr", "1.000 13.500")
    assert ["Speaker=B" in word.misc for word in joined.words] == [False] * 5 + [True] * 3
    patch.edit(Action.SPLIT, (2,))
    assert [(s.id, s.text, s.get("turn_time")) for s in patch.editor.sentences] == [
        ("doc-1", "il parle", "1.000 2.500"),
        ("doc-1.2", "du pain oui bien sûr", "3.000 13.500"),
    ]
    write_corefud([patch.editor.result()[0]], tmp_path / "out.conllu")
    assert official_errors(tmp_path / "out.conllu") == []


def timed(sentence, word):
    start = 10_000 * sentence + 1000 * int(word.id)
    return f"AlignBegin={start}", f"AlignEnd={start + 500}"


def test_a_head_that_a_reviewer_set_outlasts_move_heads(replay, tmp_path):
    write_corefud([replay(patched(STORY, ("head", (4, 5), (5,)))).document], tmp_path / "out.conllu")
    (doc,) = read_corefud(tmp_path / "out.conllu")
    # A tree in which each word governs the next, so that a mention's first word is its head.
    sentences = (
        replace(s, words=tuple(replace(w, head=str(n)) for n, w in enumerate(s.words))) for s in doc.sentences
    )
    moved = move_heads(replace(doc, sentences=tuple(s.with_comment("syntax", None) for s in sentences)))
    assert [s.words[m.head].form for s, m in moved.mentions()] == ["le", "maison", "il", "la", "elle"]


def test_links_between_entities_follow_a_merger_and_are_listed_when_lost(replay):
    bridged = map_mentions(
        document(STORY), lambda m: replace(m, bridges=(Bridge("e3", "part"),)) if m.entity == "e2" else m
    )
    merged = replay(patched(bridged, ("merge", (10,), (0, 1))))
    assert [m.bridges for _, m in merged.document.mentions() if m.bridges] == [(Bridge("e1", "part"),)]
    assert replay(patched(bridged, ("delete", (10,)))).removed_links == ("Bridge=e3<e2",)


def test_the_ledger_stays_true(replay):
    heard = (
        "Le voisin a vendu la maison du notaire. Il habite maintenant au bord de la rivière. Déborde chaque"
    )
    projection = project(document(STORY), Transcript.from_text(f"{heard} année quand la neige fond."))
    patch = patched(
        projection.document,
        ("delete", (0, 1)),
        ("move", (4, 5), (4, 5, 6, 7, 8)),
        ("join", (10,)),
        ("link", (10,), (17, 18)),
        ("add", (20,), None, projection.ledger[4].mention),
    )
    result = replay(patch, ledger=projection.ledger)
    assert [(r.fate, r.reason, r.target_sentence, r.target_span, r.entity[:2]) for r in result.ledger] == [
        (Fate.DROPPED, "reviewer-deleted", "", "", "e1"),
        (Fate.ADJUSTED, "reviewer-moved", "doc-s1", "5-9", "e2"),
        (Fate.EXACT, "same-words reviewer-relinked", "doc-s1", "11", "e4"),
        (Fate.EXACT, "same-words", "doc-s1", "18-19", "e4"),
        (Fate.ADJUSTED, "reviewer-restored", "doc-s3", "1", "n2"),
    ]


class TestSignOff:
    def test_only_a_sign_off_makes_gold(self, replay):
        edits = [("delete", (10,)), ("accept", (0,)), ("accept", (10,)), ("accept", (19,))]
        assert not is_gold(replay(patched(STORY, *edits)).document)
        assert is_gold(replay(patched(STORY, *edits, ("sign-off",))).document)

    def test_a_later_edit_reopens_the_document(self, replay):
        result = replay(patched(STORY, ("sign-off",), ("delete", (10,))))
        assert (is_gold(result.document), result.stale) == (False, ())

    @pytest.mark.parametrize(
        ("old", "new"), [("neige", "glace"), ("[e5 elle]", "elle"), ("e5", "e4"), (" quand", "\nquand")]
    )
    def test_it_lapses_with_any_change_that_the_reviewer_has_not_seen(self, replay, old, new):
        result = replay(patched(STORY, ("delete", (0, 1)), ("sign-off",)), STORY.replace(old, new))
        assert (is_gold(result.document), result.applied) == (False, 1)
        assert result.stale[0].startswith("doc.tsv:3: sign-off: the document has changed since")

    def test_it_holds_when_only_ids_change(self, replay):
        assert is_gold(replay(patched(STORY, ("sign-off",)), STORY.replace("[e", "[d2.e")).document)

    def test_it_waits_until_stale_corrections_are_withdrawn(self, replay):
        old = patched(STORY, ("delete", (4, 5)), ("delete", (10,)))
        patch = Patch(document(STORY.replace("maison", "ferme")), FRENCH, old.corrections)
        with pytest.raises(EditError, match="no longer fit"):
            sign_off(patch)
        patch.withdraw(0)
        patch.edit(Action.SIGN_OFF)
        result = replay(patch)
        assert (is_gold(result.document), result.applied, result.stale) == (True, 1, ())
        assert [c.words.text for c in patch.corrections if c.is_withdrawn] == ["la maison"]


class TestAnotherTranscript:
    BEFORE = "alors hier soir le voisin a dit que"
    AFTER = "part demain matin pour Lyon avec son frère"

    def landing(self, old, new):
        """Where the bracketed words of one text land in the other."""
        old, new = (document(f"{self.BEFORE} {text} {self.AFTER}").sentences[0] for text in (old, new))
        anchor = Anchor.parse(str(Locator(old.words, FRENCH).anchor(old.mentions[0].words)))
        try:
            span = Locator(new.words, FRENCH).locate(anchor)
        except EditError:
            span = None
        return span, new.mentions[0].words if new.mentions else None

    @pytest.mark.parametrize(
        ("old", "new"),
        [
            ("[x la fille] enfin", "euh , [x La fille] , enfin"),
            ("[x la grande fille]", "[x la , grande fille]"),
            ("[x dix-neuf filles]", "[x 19 filles]"),
            ("elle [x elle]", "oui elle [x elle]"),
            ("[x « elle »]", "bon [x « elle »]"),
            ("[x a%41 b]", "bon [x a%41 b]"),
        ],
    )
    def test_an_anchor_follows_its_words(self, old, new):
        found, right = self.landing(old, new)
        assert found == right is not None

    @pytest.mark.parametrize(
        ("old", "new"),
        [
            ("[x la fille]", "la ville"),
            ("[x la fille]", "la petite fille"),
            ("elle [x elle]", "elle"),
            ("[x elle] elle", "il elle"),
            ("[x elle]", "elle elle"),
            ("[x elle] enfin elle", "enfin elle"),
            ("de+ [x les gens]", "des gens"),
            ("[x le] chat", "ce chat"),
            ("bien [x elle]", "elle elle"),
            (
                "l' une elle a vu le port l' une elle a vu le parc l' une [x elle] a vu le pont",
                "l' une elle a vu le port l' une elle a vu le parc l' une a vu le pont",
            ),
        ],
    )
    def test_an_anchor_in_doubt_lands_nowhere(self, old, new):
        assert self.landing(old, new) == (None, None)

    def test_a_passage_that_is_said_twice_does_not_stand_in_for_its_twin(self, replay):
        question = (
            "et est -ce que vous pensez que [e1 les gens] parlent bien ici dans ce quartier de la ville ?"
        )
        twice = f"{question}\n{self.BEFORE}\n{question.replace('e1', 'e2')}\n{self.AFTER}"
        patch = patched(twice, ("delete", (7, 8)))
        assert [m.entity for _, m in replay(patch).document.mentions()] == ["e2"]
        result = replay(patch, twice.split("\n", 1)[1])
        assert (result.applied, len(result.stale)) == (0, 1)

    def test_a_loop_is_counted_through(self, replay):
        loop = " ".join(f"[e{n} oui]" for n in range(100))
        patch = patched(loop, ("delete", (50,)))
        assert "e50" not in replay(patch).document.entities()
        assert replay(patch, f"{loop} oui").applied == 0

    def test_a_stale_correction_is_listed_and_the_rest_apply(self, replay):
        patch = patched(STORY, ("delete", (4, 5)), ("link", (19,), (16, 17)), ("delete", (0, 1)))
        result = replay(patch, STORY.replace("maison", "raison").replace("[e1 le *voisin]", "le [e1 voisin]"))
        assert result.stale == (
            "doc.tsv:2: delete: “la maison” is no longer in the transcript at that place.",
            "doc.tsv:4: delete: “le voisin” is not a mention.",
        )
        assert "[e4 elle]" in show(result.document)

    def test_what_a_better_projection_has_mended_is_not_stale(self, replay):
        edits = ("add", (7, 8)), ("delete", (10,)), ("move", (0, 1), (1,)), ("split", (23,)), ("join", (10,))
        patch = patched(STORY, *edits)
        once = replay(patch)
        assert replay(patch, once.document) == once

    def test_a_break_goes_before_a_new_opening_dash(self, replay):
        result = replay(patched(STORY, ("join", (19,))), STORY.replace("[e5", "- [e5"))
        assert [len(sentence.words) for sentence in result.document.sentences] == [10, 19]


@st.composite
def reviewed(draw):
    patch = Patch(draw(documents()), FRENCH)
    for _ in range(draw(st.integers(1, 12))):
        size = len(patch.editor.words)
        first = draw(st.integers(0, size - 1))
        words = st.sets(st.integers(first, min(size - 1, first + 3)), min_size=1).map(sorted).map(tuple)
        mentions = st.sampled_from([m.words for m in patch.editor.mentions()] or [(0,)])
        action = draw(st.sampled_from([Action.REPLACE] * 3 + list(Action)))
        span = draw(words if action in ("add", "split", "join", "accept") else mentions)
        targets = {"move": words, "head": st.sampled_from(span).map(lambda head: (head,))}
        target = draw(targets.get(action, mentions)) if action.needs_target else None
        try:
            if action == "replace":
                said = draw(st.lists(st.sampled_from(NOISE), max_size=3))
                patch.retype(tuple(range(first, min(size, first + draw(st.integers(1, 3))))), " ".join(said))
            elif action != "follow":
                detail = {"type": "place", "speaker": "Zoé"}.get(action, "")
                patch.edit(action, () if action == "sign-off" else span, target, detail)
        except EditError:
            continue
    return patch


def errors_of(doc):
    return [p for p in (*check_mentions(doc), *check_links(doc)) if p.severity == "error"]


@given(reviewed())
def test_any_review_replays_to_the_same_valid_document(tmp_path_factory, official_errors, patch):
    folder = tmp_path_factory.mktemp("any")
    write_corrections(patch.corrections, folder / "doc.tsv")
    result = correct(patch.editor.silver, folder / "doc.tsv", "fr")
    expected = patch.editor.result()[0]
    assert (result.stale, errors_of(result.document), is_gold(result.document)) == (
        (),
        [],
        patch.is_as_signed,
    )
    assert [(s.words, s.mentions) for s in result.document.sentences] == [
        (s.words, s.mentions) for s in expected.sentences
    ]
    write_corefud([patch.editor.silver], folder / "silver.conllu")
    write_corefud([result.document], folder / "out.conllu")
    assert set(official_errors(folder / "out.conllu")) <= set(official_errors(folder / "silver.conllu"))


def outline(editor):
    chains = {}
    for mention in editor.mentions():
        chains.setdefault(mention.entity, set()).add((mention.words, mention.head))
    return editor.starts, set(map(frozenset, chains.values()))


@given(reviewed())
def test_any_corrected_copy_is_reached_by_derived_corrections(patch):
    derived = Patch(patch.editor.silver, FRENCH)
    for hunk in reversed(changes(derived.editor, patch.editor, share_silver=False)):
        try:
            take_words(derived, hunk, patch.editor)
        except EditError as error:
            # The shortest way from one text to the other may lead over an empty node.
            assume("empty node" not in str(error))
            raise
    derive(derived, Annotation.of(patch.editor))
    replayed = Patch(patch.editor.silver, FRENCH, derived.corrections)
    assert (outline(replayed.editor), replayed.stale) == (outline(patch.editor), {})


@given(reviewed(), st.data())
def test_any_new_transcript_leaves_a_valid_document_and_a_true_ledger(tmp_path_factory, patch, data):
    try:
        projection = project(patch.editor.silver, data.draw(garbled(patch.editor.silver)), min_match=0)
    except MismatchError:
        reject()
    file = tmp_path_factory.mktemp("any") / "doc.tsv"
    write_corrections(patch.corrections, file)
    result = correct(projection.document, file, "fr", projection.ledger)
    edits = sum(correction.action.is_edit for correction in patch.corrections)
    assert result.applied + sum("sign-off" not in message for message in result.stale) == edits
    assert errors_of(result.document) == []
    present = {(s.id, s.span_of(m), m.entity) for s, m in result.document.mentions()}
    kept = {(r.target_sentence, r.target_span, r.entity) for r in result.ledger if r.fate != Fate.DROPPED}
    assert kept <= present
    assert [row.mention for row in result.ledger] == [row.mention for row in projection.ledger]


def test_any_id_gets_a_safe_file_of_its_own(tmp_path):
    ids = ["a/b", "a%2Fb", "../x", "..", ".", "", "-r", "CON", "a:b*?", "é", "x" * 300, "x" * 301, "a b"]
    files = [corrections_file(tmp_path, name) for name in ids]
    for file in files:
        file.touch(exist_ok=False)
    assert sorted(files) == sorted(tmp_path.iterdir())
    assert not any(file.name.startswith((".", "-", "CON")) or set(file.name) & set(':*?"') for file in files)
    assert corrections_file(tmp_path, "ESLO-012_C").name == "ESLO-012_C.corrections.tsv"


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("remove\t[le] chat\t\t\t1", "'remove' is not an action"),
        ("delete\tle chat\t\t\t1", "'words' must mark words"),
        ("delete\t[le [chat]]\t\t\t1", "'words' must mark words"),
        ("link\t[le] chat\t\t\t1", "'target' must mark words"),
        ("delete\t[le] chat\t\t\t4", "Upgrade asrcoref"),
        ("delete\t[le] chat", "format_version is missing"),
        ("<<<<<<< HEAD", "merge conflict"),
    ],
)
def test_a_bad_line_is_named(tmp_path, line, message):
    (tmp_path / "doc.tsv").write_text(f"action\twords\ttarget\tdetail\tformat_version\n{line}\n")
    with pytest.raises(InputError, match=f"doc.tsv:2: .*{message}"):
        read_corrections(tmp_path / "doc.tsv")
