"""Inputs as other programs and other systems leave them."""

import unicodedata
from pathlib import Path

import pytest
from notation import document

from asrcoref import write_corefud

BICYCLE = document("[e1 la voisine] a acheté [e2 un vélo]\n[e1 elle] [e2 le] prête à [e3 sa sœur]", "velo")


@pytest.mark.parametrize("decomposed", ["silver.conllu", "copy.conllu"])
def test_decomposed_accents_are_no_correction(cli, decomposed):
    for name in ("silver.conllu", "copy.conllu"):
        write_corefud(BICYCLE, name)
    file = Path(decomposed)
    file.write_text(unicodedata.normalize("NFD", file.read_text("utf-8")), "utf-8")
    run = cli("derive-corrections", "silver.conllu", "copy.conllu", "-o", "made")
    assert run.status == 0
    assert "0 corrections" in run.err
