"""The formats in which spoken corpora are kept: CHAT, TEI and EXMARaLDA."""

import pytest

from asrcoref import InputError, read_transcript

CHAT = """@UTF8
@Begin
@Languages:\tfra, eng
@Participants:\tCHI Target_Child, MOT Mother
*CHI:\t<le le> [/] le &-euh p(e)tit sat [: chat] [*] xxx (.) \x151000_1500\x15
\tdort &=rit 0dans +... \x151500_2500\x15
%mor:\tdet|le n|chat .
%com:\til montre le panier
*MOT:\t0 [=! sourit] .
*MOT:\t+< il rêve de pomme+de+terre@s ? [+ bch] \x154000_5250\x15
@End
"""
TEI = """<TEI xmlns="http://www.tei-c.org/ns/1.0">
<teiHeader><person xml:id="P0" n="CHI"/><person xml:id="MOT"/></teiHeader>
<text xml:lang="fra"><timeline unit="ms" origin="#T0"><when xml:id="T0" absolute="14:30:00"/>
<when xml:id="T1" interval="1000" since="#T0"/><when xml:id="T2" interval="1500" since="#T1"/>
<when xml:id="T3" interval="4000" since="#T0"/><when xml:id="T4" absolute="14:30:05.25"/></timeline><body>
<annotationBlock who="#P0" start="#T1" end="#T2"><u><seg><w>le</w><w>pe<anchor synch="#T1"/>tit</w><pause/>
<vocal><desc>rit</desc></vocal><choice><orig>sat</orig><reg>chat</reg></choice><w>dort</w><pc>.</pc></seg></u>
<spanGrp type="en"><span>the cat sleeps</span></spanGrp></annotationBlock>
<incident><desc>une porte</desc></incident>
<u who="#MOT" start="#T3" end="#T4"><w join="right">c'</w><w>est</w> bien</u></body></text></TEI>"""
EXB = """<basic-transcription><head><speakertable>
<speaker id="S0"><abbreviation>CHI</abbreviation>
<languages-used><language lang="fra"/></languages-used></speaker>
<speaker id="S1"><abbreviation>MOT</abbreviation></speaker></speakertable></head><basic-body><common-timeline>
<tli id="T9" time="1"/><tli id="T1"/><tli id="T2" time="2.5"/>
<tli id="T3" time="4"/><tli id="T4" time="5.25"/>
</common-timeline>
<tier speaker="S1" type="t"><event start="T3" end="T4">il rêve </event></tier>
<tier speaker="S0" type="t"><event start="T9" end="T1">le pe</event>
<event start="T1" end="T2">tit • chat ((rit)) dort. </event></tier>
<tier speaker="S0" type="d"><event start="T2" end="T3">il montre le panier</event></tier>
<tier speaker="S0" type="a"><event start="T9" end="T2">the cat sleeps</event></tier>
</basic-body></basic-transcription>"""


def read(tmp_path, name, content):
    (tmp_path / name).write_text(content, "utf-8")
    return read_transcript(tmp_path / name)


@pytest.mark.parametrize(
    ("name", "content", "first", "second"),
    [
        ("a.cha", CHAT, "le le le euh petit sat dort.", "il rêve de pomme de terre ?"),
        ("a.txt", CHAT.replace("\t", "    "), "le le le euh petit sat dort.", "il rêve de pomme de terre ?"),
        ("a.xml", TEI, "le petit sat dort.", "c'est bien"),
        ("a.exb", EXB, "le petit chat dort.", "il rêve"),
    ],
    ids=["chat", "chat-with-spaces", "tei", "exmaralda"],
)
def test_only_what_was_said_is_read_with_its_speakers_and_times(tmp_path, name, content, first, second):
    transcript = read(tmp_path, name, content)
    assert [(s.speaker, s.start, s.end, s.text) for s in transcript.segments] == [
        ("CHI", 1, 2.5, first),
        ("MOT", 4, 5.25, second),
    ]
    assert transcript.language == "fra"


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.cha", CHAT.replace("\tdort", "dort"), r"a\.cha:6: not a line of CHAT"),
        ("a.xml", TEI.replace('start="#T3"', 'start="#T7"'), "T7.*the timeline does not have"),
        ("a.xml", "<TEI><text><p>Un roman.</p></text></TEI>", "speech in <u>"),
        ("a.exb", EXB.replace('end="T4"', 'end="T7"'), "T7.*not listed"),
    ],
    ids=range(4),
)
def test_a_broken_file_gets_a_cause(tmp_path, name, content, message):
    with pytest.raises(InputError, match=message):
        read(tmp_path, name, content)


def test_a_real_textgrid_and_its_tei_have_the_same_words_and_speakers(data):
    grid, tei = (
        [(s.text, s.speaker, round(s.start, 3)) for s in read_transcript(path).segments]
        for path in (data / "formats/tiers/FOR_DIA.TextGrid", data / "formats/tiers/FOR_DIA.tei_corpo.xml")
    )
    assert (tei, len(tei)) == (grid, 24)
