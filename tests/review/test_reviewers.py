"""Who made each correction."""

import shutil
from pathlib import Path

from places import STORED

from asrcoref.review.corrections.file import read_corrections

V1 = STORED / "corrections-v1"


def test_a_name_is_recorded_and_lines_of_version_1_replay_as_before(cli):
    shutil.copytree(V1, "c")
    file = Path("c/interview-2.corrections.tsv")
    before = read_corrections(file)
    cli("sign-off", V1 / "silver.conllu", "interview-2", "--corrections", "c", "--reviewer", " =Zoé\tB ")
    *old, new = read_corrections(file)
    assert (old, new.action, new.reviewer) == (before, "sign-off", "=Zoé B")
    assert "(2 gold)" in cli("apply-corrections", V1 / "silver.conllu", "c", "-o", "gold.conllu").err
