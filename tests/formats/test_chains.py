"""From a document to chains that are fit for an index."""

import csv
from dataclasses import FrozenInstanceError, replace

import pytest
from notation import document

from asrcoref import AsrcorefError
from asrcoref.formats.chains.archive import moments_of, write_index_table
from asrcoref.formats.chains.building import chains_of
from asrcoref.formats.chains.writers import write_records


def predicted(text, language="fr", **types):
    """As if a resolver had found these mentions, and given these types."""
    source = document(text)
    sentences = (
        replace(
            s,
            mentions=tuple(
                replace(m, fields={"etype": types[m.entity]}) if m.entity in types else m for m in s.mentions
            ),
        )
        for s in source.sentences
    )
    source = replace(source, sentences=tuple(sentences))
    return chains_of(source, [0.9] * len(list(source.mentions())), language)


def words(chains):
    return {own.label: [mention.text for mention in own.mentions] for own in chains.entities}


def of_speakers(text, language="fr"):
    return {
        own.speaker: [m.text for m in own.mentions]
        for own in predicted(text, language).entities
        if own.speaker
    }


def test_a_label_is_a_name_or_else_a_short_noun_phrase_and_never_a_pronoun_if_there_is_better():
    chains = predicted(
        """
        A: [e1 elle] connaît [e2 le *monsieur qui tient la boutique de la gare]
        B: oui [e1 la dame] voit [e2 le voisin] et [e2 il] parle de [e3 ça] avec [e4 ceux] et [e4 ceux]
        A: et [e1 Léa] dit que [e2 le voisin] aime [e2 ce type] et [e4 les autres voyageurs]
        """
    )
    assert sorted(words(chains)) == ["Léa", "le voisin", "les autres voyageurs", "ça"]


def test_a_mention_is_what_was_written_and_its_label_keeps_only_whole_contractions():
    chains = predicted("😀 voilà\nil parle de+ [e1 le *marché de+ [e2 le quartier]]")
    assert words(chains) == {
        "le marché du quartier": ["du marché du quartier"],
        "le quartier": ["du quartier"],
    }
    mention = chains.entities[1].mentions[0]
    assert chains.text[mention.char_start : mention.char_end] == mention.text


@pytest.mark.parametrize(
    ("language", "text", "expected"),
    [
        (
            "fr",
            "A: [e1 vous] aimez [e2 votre quartier] ?\nB: [e3 moi] [e4 j'] aime [e5 ma rue]\nA: [e6 je] vois",
            {"B": ["vous", "votre", "moi", "j'", "ma"], "A": ["je"]},
        ),
        ("fr", "A: bien\nB: il a dit : « [e1 je] pars » et [e2 je] reste", {"B": ["je"]}),
        ("fr", "A: bien\nB: quand [e1 vous] achetez , [e2 vous] payez", {}),
        ("fr", "A: bien\nB: mon dieu , un rendez vous", {}),
        ("fr", "[e1 je] pars\n[e2 vous] restez", {}),
        ("en", "A: do [e1 you] cook ?\nB: [e2 I] do\nA: [e3 I] see", {"B": ["you", "I"], "A": ["I"]}),
        ("en", "A: well\nB: she said , [e1 I] quit", {}),
        ("en", "A: well\nB: if [e1 you] boil it , [e2 you] lose it", {}),
        # With three people, a statement between two others is to neither.
        ("en", "A: well\nB: [e1 you] left early\nC: right", {}),
    ],
)
def test_speakers_get_their_first_and_second_persons_but_not_reported_or_generic_ones(
    language, text, expected
):
    assert of_speakers(text, language) == expected


def test_a_name_that_a_speaker_gives_is_the_label_and_follows_the_pronouns():
    chains = predicted(
        "A: et [e1 vous] ?\nB: [e2 je] m' appelle [e3 Hélène Roux]\nB: [e4 j'] habite [e5 Blois]"
    )
    speaker = chains.entities[0]
    assert (speaker.label, speaker.name, speaker.speaker, speaker.type) == (
        "Hélène Roux",
        "Hélène Roux",
        "B",
        "person",
    )
    assert chains.sentences[0].resolved == "et vous [Hélène Roux] ?"


def test_one_name_is_one_entity_and_an_apposition_joins_its_name():
    chains = predicted(
        """
        voici [e1 Paris] et [e2 son mari] , [e3 Pierre] , chez [e4 l' EDF]
        on voit [e5 Orly] , [e6 la gare] , [e7 Tours] et [e8 le maire de [e9 Paris]]
        """
    )
    found = words(chains)
    assert (found["Paris"], found["Pierre"]) == (["Paris", "Paris"], ["son mari", "Pierre"])
    assert {"Orly", "la gare", "Tours", "le maire de Paris"} <= found.keys()
    assert words(chains.only(singletons=False)).keys() == {"Paris", "Pierre", "l' EDF", "Orly", "Tours"}


def test_no_rule_overturns_the_links_of_an_annotated_corpus():
    assert len(chains_of(document("de [e1 Paris] à [e2 Paris]")).entities) == 2


def test_set_phrases_and_bare_pronouns_sink():
    chains = predicted("pour [e1 le moment] [e2 ça] va\n" * 5 + "voici [e3 la boulangerie]")
    assert chains.entities[0].label == "la boulangerie"


def test_chains_are_filtered_by_type_and_by_confidence():
    chains = predicted("voici [e1 Léa] à [e2 Blois] , et [e1 elle] dort", e1="person", e2="place")
    assert list(words(chains.only("place"))) == ["Blois"]
    assert (chains.only(min_confidence=0.95).entities, chains.only("place").resolved) == ((), chains.text)
    with pytest.raises(AsrcorefError, match="'people' is not a type"):
        chains.only("people")
    with pytest.raises(FrozenInstanceError):
        chains.text = ""


def test_the_resolved_text_labels_only_pronouns_that_have_something_better():
    chains = predicted("voici [e1 Hélène] [e1 qui] dort\n[e1 Elle] aime [e2 ça] et [e2 ça] suffit")
    assert chains.resolved == "voici Hélène qui dort\nElle [Hélène] aime ça et ça suffit"


def read_table(path):
    assert path.read_bytes().startswith(b"\xef\xbb\xbf")
    with path.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


def test_users_text_stays_text_in_the_table_and_the_page(tmp_path):
    chains = chains_of(document("[e1 =1+1] [e2 <script>x</script>]", "<b>"))
    for kind in ("csv", "html"):
        write_records([chains], tmp_path / kind, kind)
    assert not any(row["label"].startswith("=") for row in read_table(tmp_path / "csv"))
    page = (tmp_path / "html").read_text(encoding="utf-8")
    assert ("<script>x" in page, "&lt;script&gt;x" in page, "<h2>&lt;b&gt;" in page) == (False, True, True)


def test_an_archive_s_table_groups_the_spellings_of_a_name(tmp_path):
    texts = {
        "a": "à [e1 Saint-Étienne] en [e2 Mai]\net [e1 elle] plaît",
        "b": "[e3 la ville] et [e1 Saint Etienne]",
    }
    recordings = [(name, moments_of(predicted(own, e1="place", e2="time"))) for name, own in texts.items()]
    write_index_table(recordings, {"a": "a.html"}, tmp_path / "index.csv")
    assert [
        (row["name"], row["document"], row["text"], row["page"]) for row in read_table(tmp_path / "index.csv")
    ] == [
        ("Saint-Étienne", "a", "Saint-Étienne", "a.html#d1-2-15"),
        ("Saint-Étienne", "a", "elle", "a.html#d1-26-30"),
        ("Saint-Étienne", "b", "Saint Etienne", ""),
    ]
