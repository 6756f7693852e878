"""A text is not read by the rules of another language."""

import json
from pathlib import Path

import pytest
from notation import document

from asrcoref import MismatchError, Transcript, write_corefud
from asrcoref.languages.detection import plain_language
from asrcoref.projection.plain import plain_document

FRENCH = "oui je pense que vous avez une maison dans les bois et ça me plaît"
ENGLISH = "yeah I think that you have the house in the woods and it pleases me"


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (FRENCH, "fr"),
        (ENGLISH, "en"),
        (f"{FRENCH} {ENGLISH}", None),
        ("the end", None),
        ("yo creo que la casa de mi tía les gusta y que se van en un mes", None),
        ("", None),
    ],
)
def test_only_a_plain_case_has_a_language(text, expected):
    assert plain_language(text) == expected


@pytest.mark.parametrize(
    ("text", "stated", "chosen", "refusal"),
    [
        (ENGLISH, None, "fr", "is in the language 'en', not 'fr'"),
        (ENGLISH, "fr", "fr", "is in the language 'en', not 'fr'"),
        ("das Haus im Wald", "de", "fr", "states the language 'de', not 'fr'"),
        (ENGLISH, "en-US", "en", ""),
        (FRENCH, "english", "fr", ""),
        ("bonjour madame", "auto", "fr", ""),
    ],
)
def test_a_transcript_in_another_language_is_refused(cli, text, stated, chosen, refusal):
    write_corefud([document(text)], "human.conllu")
    Path("doc.json").write_text(json.dumps({"language": stated, "text": text}))
    run = cli("project-annotations", "human.conllu", "doc.json", "-o", "out.conllu", "--language", chosen)
    assert (bool(run.status), Path("out.conllu").exists()) == (bool(refusal), not refusal)
    assert refusal in " ".join(run.err.split())


def test_a_resolver_is_not_given_another_language():
    with pytest.raises(MismatchError, match="'en', not 'fr'"):
        plain_document(Transcript.from_text(ENGLISH), "fr")
