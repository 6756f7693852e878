from collections import Counter
from dataclasses import replace

import pytest
from hypothesis import given, reject
from hypothesis import strategies as st
from notation import document, show
from strategies import documents, garbled

from asrcoref import (
    Bridge,
    Mention,
    MismatchError,
    Segment,
    TimedWord,
    Transcript,
    Word,
    project,
    validate,
    write_corefud,
)
from asrcoref.corpus.strict import map_mentions


def projected(human, asr, **options):
    return project(document(human) if isinstance(human, str) else human, Transcript.from_text(asr), **options)


def fates(projection):
    return [f"{row.fate} {row.reason}" for row in projection.ledger]


SAME = "exact same-words"


@pytest.mark.parametrize(
    ("human", "asr", "expected", "ledger"),
    [
        (
            "je vois [e1 le *chat de [e2 la voisine]]",
            "Je vois le chat de la voisine.",
            "Je vois [e1 le chat de [e2 la voisine]] .",
            [SAME, SAME],
        ),
        (
            "je vois [e1 euh le euh chat] hein",
            "Je vois le chat.",
            "Je vois [e1 le chat] .",
            ["adjusted words-missing"],
        ),
        (
            "c' est une [e1 une langue] morte",
            "C'est une langue morte.",
            "C' est [e1 une langue] morte .",
            [SAME],
        ),
        (
            "on voit [e1 la mer] la mer partout",
            "On voit la mer partout.",
            "On voit [e1 la mer] partout .",
            [SAME],
        ),
        (
            "je vois [e1 la *mai- maison] bleue",
            "Je vois la maison bleue.",
            "Je vois [e1 la maison] bleue .",
            ["adjusted words-missing"],
        ),
        (
            "alors [e1 elle] [e1 elle] part demain",
            "Alors elle part demain.",
            "Alors [e1 elle] part demain .",
            ["merged repetition", SAME],
        ),
        (
            "alors [e1 je] [e2 je] pars demain",
            "Alors je pars demain.",
            "Alors [e2 je] pars demain .",
            ["dropped repetition", SAME],
        ),
        (
            "il a [e1 dix-neuf ans] déjà",
            "Il a 19 ans déjà.",
            "Il a [e1 19 ans] déjà .",
            ["adjusted words-changed"],
        ),
        ("il sort de+ [e1 le bureau]", "Il sort du bureau.", "Il sort de+ [e1 le bureau] .", [SAME]),
        (
            "il parle de+ [e1 les amis] à [e2 des gens]",
            "Il parle des amis à des gens.",
            "Il parle de+ [e1 les amis] à [e2 des gens] .",
            [SAME, SAME],
        ),
        (
            "il aime bien [e1 ces fleurs] là",
            "Il aime bien les fleurs là.",
            "Il aime bien [e1 les fleurs] là .",
            ["adjusted words-changed"],
        ),
        (
            "il aime bien [e1 musique] et tout",
            "Il aime bien la musique et tout.",
            "Il aime bien [e1 la musique] et tout .",
            ["adjusted determiner"],
        ),
        (
            "il aime bien la [e1 musique] et tout",
            "Il aime bien la musique et tout.",
            "Il aime bien la [e1 musique] et tout .",
            [SAME],
        ),
        (
            "il est [e1 *professeur de gym] depuis hier",
            "Il est professeur de Jane depuis hier.",
            "Il est [e1 professeur de Jane] depuis hier .",
            ["adjusted words-changed"],
        ),
        (
            "voici [e1 le *patron de la gare] depuis hier",
            "Voici le patron de la, depuis hier.",
            "Voici [e1 le patron] de la , depuis hier .",
            ["adjusted words-missing"],
        ),
        (
            "il attend [e1 le boulanger] depuis hier",
            "Il attend le tracteur depuis hier.",
            "Il attend le tracteur depuis hier .",
            ["dropped head-not-heard"],
        ),
        (
            "il ouvre [e1 la vitrine] vers midi",
            "Il ouvre la citerne, oui, vers midi.",
            "Il ouvre [e1 la citerne] , oui , vers midi .",
            ["adjusted words-changed"],
        ),
        (
            "il achète [e1 un *sac de farine] demain",
            "Il achète un paquet de farine demain.",
            "Il achète [e1 un paquet de farine] demain .",
            ["adjusted words-changed"],
        ),
        (
            "il ne trouve pas [e1 la place] pour dormir",
            "Il ne trouve pas de place pour dormir.",
            "Il ne trouve pas [e1 de place] pour dormir .",
            ["adjusted determiner"],
        ),
        (
            "il revient toujours vers [e1 la place] pour dormir",
            "Il revient toujours de place pour dormir.",
            "Il revient toujours de [e1 place] pour dormir .",
            ["adjusted words-missing"],
        ),
        (
            "le matin très tôt bon alors [e1 nous] nous levons avant le jour",
            "Le matin très tôt nous levons avant le jour.",
            "Le matin très tôt [e1 nous] levons avant le jour .",
            [SAME],
        ),
        (
            "il attend toujours [e1 Marcel] depuis hier",
            "Il attend toujours depuis hier.",
            "Il attend toujours depuis hier .",
            ["dropped not-heard"],
        ),
        (
            "il dit [e1 « bonjour *madame »] encore",
            "Il dit « bonjour madame » encore.",
            "Il dit « [e1 bonjour madame] » encore .",
            [SAME],
        ),
        (
            "voici [e1 la *maison de Jean]\nelle est belle",
            "Voici la maison. De Jean. Elle est belle.",
            "Voici [e1 la maison . De Jean] .\nElle est belle .",
            [SAME],
        ),
        (
            "je vois [e1 [e2 le chat] euh] dehors",
            "Je vois le chat dehors.",
            "Je vois [e2 le chat] dehors .",
            ["dropped span-taken", SAME],
        ),
        (
            "je vois [e1 [e1 le chat] euh] dehors",
            "Je vois le chat dehors.",
            "Je vois [e1 le chat] dehors .",
            ["merged same-span", SAME],
        ),
    ],
    ids=lambda value: value[:40] if isinstance(value, str) and "[" in value and value[0].islower() else "",
)
def test_repair(human, asr, expected, ledger):
    result = projected(human, asr)
    assert (show(result.document), fates(result)) == (expected, ledger)


def test_english():
    result = projected(
        "um [e1 I] do n't know [e2 [e3 Ann] 's twenty-five *cats]",
        "I don't know Ann's 25 cats.",
        language="en",
    )
    assert show(result.document) == "[e1 I] do+ n't know [e2 [e3 Ann+] 's 25 cats] ."


def test_the_head_of_a_pronoun_with_its_verb_is_the_pronoun():
    (sentence,) = projected("so [e1 were] ready now", "So we're ready now.", language="en").document.sentences
    assert sentence.words[sentence.mentions[0].head].form == "we"


def test_a_language_with_no_profile_borrows_the_source_s_word_boundaries():
    result = projected("parla dell' [e1 acqua] fredda", "Parla dell'acqua fredda.", language="it")
    assert show(result.document) == "Parla dell'+ [e1 acqua] fredda ."


def test_a_mention_is_cut_rather_than_join_two_speakers():
    transcript = Transcript((Segment("Voici la maison.", speaker="A"), Segment("De Jean, oui.", speaker="B")))
    result = project(document("voici [e1 la *maison de Jean] oui"), transcript)
    assert show(result.document) == "Voici [e1 la maison] .\nDe Jean , oui ."
    assert fates(result) == ["adjusted cut-at-sentence-break"]


def test_a_discontinuous_mention_survives_with_its_head():
    doc = document("les euh amis oui bien sûr de Jean")
    doc = replace(doc, sentences=(replace(doc.sentences[0], mentions=(Mention("e1", (0, 1, 2, 6, 7), 2),)),))
    assert projected(doc, "Les amis, oui, bien sûr, de Jean.").document.sentences[0].mentions == (
        Mention("e1", (0, 1, 8, 9), 1),
    )


def test_a_zero_follows_its_governor_or_is_dropped_with_it(tmp_path, official_errors):
    doc = document("euh hier matin chantait encore très fort")
    words = doc.sentences[0].words
    words = (*words[:3], Word("3.1", "il", upos="PRON", deps="4:nsubj"), *words[3:])
    doc = replace(
        doc, sentences=(replace(doc.sentences[0], words=words, mentions=(Mention("e1", (3,), 3),)),)
    )
    result = projected(doc, "Hier matin chantait encore très fort.")
    assert result.document.sentences[0].words[2] == Word("2.1", "il", upos="PRON", deps="3:nsubj")
    write_corefud([result.document], tmp_path / "out.conllu")
    assert official_errors(tmp_path / "out.conllu") == []
    assert fates(projected(doc, "Hier matin encore très fort.")) == ["dropped governor-not-heard"]


def linked(text, **links):
    def link(mention):
        return replace(mention, **links.pop(mention.entity, {}))

    return map_mentions(document(text), link)


def test_links_follow_and_dangling_ones_are_recorded():
    doc = linked(
        "[e1 Anne] et puis [e2 Marcel] sont partis [e3 ils] ont fermé [e4 la porte] avec [e5 la clé]",
        e3={"split_antecedents": ("e1", "e2")},
        e5={"bridges": (Bridge("e4", "part"), Bridge("e2"))},
    )
    result = projected(doc, "Anne et puis sont partis, ils ont fermé la porte avec la clé.")
    assert [(m.bridges, m.split_antecedents) for _, m in result.document.mentions()] == [((), ())] * 3 + [
        ((Bridge("e4", "part"),), ())
    ]
    assert result.ledger[2].reason == "link-removed:SplitAnte=e1<e3 link-removed:SplitAnte=e2<e3"
    assert result.ledger[4].reason == "link-removed:Bridge=e2<e5"


def test_a_link_outlives_the_mention_that_carried_it():
    doc = linked(
        "[e1 Anne] et [e2 Marcel] voilà [e3 eux] sont partis [e3 ils] ont fermé",
        e3={"split_antecedents": ("e1", "e2")},
    )
    result = projected(doc, "Anne et Marcel, voilà, sont partis, ils ont fermé.")
    assert result.document.sentences[0].mentions[-1].split_antecedents == ("e1", "e2")


def test_fields_follow_and_become_strict():
    doc = linked(
        "je vois [e1 euh le chat] dehors", e1={"fields": {"etype": "pet", "minspan": "3", "infstat": "new"}}
    )
    result = projected(
        replace(doc, entity_fields=("GRP", "etype", "infstat", "minspan")), "Je vois le chat dehors."
    ).document
    assert result.entity_fields == ("eid", "etype", "head", "other", "infstat", "minspan")
    assert result.sentences[0].mentions[0].fields == {
        "etype": "other",
        "other": "orig_etype:pet",
        "infstat": "new",
        "minspan": "2",
    }


def test_speakers_and_times_reach_the_output():
    doc = document("le chat dort")
    doc = replace(doc, sentences=(doc.sentences[0].with_comment("speaker", "spk2"),))
    words = (TimedWord("Le", 1, 1.25), TimedWord("chat", 1.25, 2), TimedWord("dort.", 2, 2.5))
    (sentence,) = project(doc, Transcript((Segment("Le chat dort.", 0, 30, words),))).document.sentences
    assert (sentence.get("speaker"), sentence.get("turn_time"), sentence.get("syntax")) == (
        "spk2",
        "1.000 2.500",
        "placeholder",
    )
    assert sentence.words[2].misc == ("AlignBegin=2000", "AlignEnd=2500", "SpaceAfter=No")


BEFORE, AFTER = "nous avons quitté notre village en hiver", "puis nous sommes arrivés dans cette ville"


@pytest.mark.parametrize(
    ("extra", "kinds"),
    [
        ("Sous-titres réalisés para la communauté d'Amara.org", ["credits"]),
        ("Sous-titrage Société Radio-Canada", ["credits"]),
        ("Merci d'avoir regardé cette vidéo !", ["credits"]),
        ("Bonjour, chers camarades.", ["speech"]),
        ("Il neigeait beaucoup. " * 3, ["loop"] * 3),
        ("Oui, " + "oui, " * 40 + "oui.", ["loop"]),
    ],
)
def test_text_with_no_human_counterpart_is_marked_or_left_out(extra, kinds):
    human, asr = f"{BEFORE}\n{AFTER}", f"{BEFORE.capitalize()}.\n{extra}\n{AFTER.capitalize()}."
    assert [kind for s in projected(human, asr).document.sentences if (kind := s.get("unmatched"))] == kinds
    result = projected(human, asr, drop_unmatched=True)
    assert [s.text for s in result.document.sentences] == [
        f"{BEFORE.capitalize()}.",
        f"{AFTER.capitalize()}.",
    ]
    assert len(result.unmatched) == len(kinds)


def test_the_human_text_decides_what_was_really_said():
    result = projected(
        f"{BEFORE}\n{BEFORE}\nmerci d' avoir regardé", f"{BEFORE}\n{BEFORE}\nMerci d'avoir regardé"
    )
    assert (len(result.document.sentences), result.unmatched) == (3, ())


def test_credits_take_no_mention():
    result = projected(
        f"{BEFORE}\n[e1 la communauté] priait\n{AFTER}",
        f"{BEFORE}.\nSous-titres réalisés par la communauté d'Amara.org\n{AFTER.capitalize()}.",
    )
    assert fates(result) == ["dropped not-heard"]


def test_half_a_sentence_that_whisper_skipped_costs_only_its_own_mentions():
    human = "[e1 mon frère] a vendu [e2 sa ferme] à [e3 un couple] de [e4 Lyon] et [e1 il] habite ici"
    result = projected(human, "Mon frère a vendu, et il habite ici.")
    assert show(result.document) == "[e1 Mon frère] a vendu , et [e1 il] habite ici ."
    assert fates(result) == [SAME, *["dropped not-heard"] * 3, SAME]


def test_two_documents_in_one_sentence_share_no_text():
    texts = [projected(part, f"{BEFORE} {AFTER}.").document.sentences[0].text for part in (BEFORE, AFTER)]
    assert texts == [BEFORE, f"{AFTER}."]


def test_the_wrong_recording_is_refused_with_its_match_rate():
    with pytest.raises(MismatchError, match=r"match rate \d+%"):
        projected(BEFORE, "Le train de Paris partira demain à midi.")


def test_published_drops_a_sentence_with_an_unbalanced_bracket():
    human = "[e1 Anne] regarde [e2 zzz chat]\n[e1 elle] sourit beaucoup"
    result = projected(human, "Anne regarde chat. Elle sourit beaucoup.", policy="published")
    assert show(result.document) == "[e1 Elle] sourit beaucoup ."
    assert fates(result) == ["dropped sentence-dropped", "dropped unbalanced-brackets", SAME]
    assert result.dropped_sentences == 1


@given(st.data(), documents(), st.sampled_from(["repair", "repair", "published"]), st.booleans())
def test_any_projection_is_valid_and_accounted_for(
    tmp_path, official_errors, data, doc, policy, drop_unmatched
):
    transcript = data.draw(garbled(doc))
    options = {"policy": policy, "min_match": 0, "drop_unmatched": drop_unmatched}
    try:
        result = project(doc, transcript, **options)
    except MismatchError:
        reject()

    # Each source mention is in the ledger once.
    sources = [(s.id, s.span_of(m), m.entity) for s, m in doc.mentions()]
    assert [(row.source_sentence, row.source_span, row.entity) for row in result.ledger] == sources
    assert len({row.mention for row in result.ledger}) == len(sources)

    # The output holds just what the ledger says, each mention in its own entity: none fuse.
    targets = Counter((s.id, s.span_of(m), m.entity) for s, m in result.document.mentions())
    assert targets == Counter(
        (r.target_sentence, r.target_span, r.entity) for r in result.ledger if r.fate in ("exact", "adjusted")
    )
    assert all(
        (r.target_sentence, r.target_span, r.entity) in targets for r in result.ledger if r.fate == "merged"
    )
    assert all(0 < r.confidence <= 1 or r.fate == "dropped" for r in result.ledger)

    if result.document.sentences:
        write_corefud([result.document], first := tmp_path / "first.conllu")
        write_corefud([project(doc, transcript, **options).document], second := tmp_path / "second.conllu")
        assert first.read_bytes() == second.read_bytes()
        assert official_errors(first) == []


@given(documents())
def test_our_validator_accepts_a_projection_onto_the_same_text(tmp_path, doc):
    try:
        result = projected(doc, "\n".join(sentence.text for sentence in doc.sentences))
    except MismatchError:
        assert not any(c.isalpha() for sentence in doc.sentences for c in sentence.text)
        return
    assert result.match_rate == 1
    write_corefud([result.document], tmp_path / "out.conllu")
    assert [p for p in validate(tmp_path / "out.conllu") if p.severity == "error"] == []
