"""The page of chains and the archive's page, in a real browser."""

import shutil
from dataclasses import replace
from pathlib import Path

import av
import numpy as np
import pytest
from notation import document
from playwright.sync_api import expect

from asrcoref import ChainAudio
from asrcoref.formats.chains.archive import moments_of, write_index_page
from asrcoref.formats.chains.building import chains_of
from asrcoref.formats.chains.writers import write_records

pytestmark = pytest.mark.browser

RATE = 16_000
LONG = "incontestablement " * 4
TEXT = f"A: {LONG}voici [e1 Hélène] {LONG}\nB: et [e1 elle] aime [e2 Saint-Étienne] et [e3 </script><b>x]"


def chains_at(second, audio=None):
    """Only the sentences have times, as in subtitles."""
    source = document(TEXT)
    sentences = (
        own.with_comment("turn_time", f"{second + 3 * n} {second + 3 * n + 1}")
        for n, own in enumerate(source.sentences)
    )
    chains = chains_of(replace(source, sentences=tuple(sentences)), [0.8] * 4)
    return replace(chains, audio=audio and ChainAudio(audio, "digest"))


def opened(page, chains):
    write_records([chains], "pages/chains.html", "html")
    page.goto(Path("pages/chains.html").resolve().as_uri())
    entity = page.locator(".entity").first
    entity.locator("summary").click()
    return entity


def pitch_of(second):
    return 400 + 50 * (second % 60)


def write_tones(name, seconds, codec):
    """Each second has its own pitch. Noise in every other half minute makes an MP3's bitrate vary widely."""
    times = np.arange(seconds * RATE) / RATE
    noise = np.random.default_rng(0).normal(0, 0.1, len(times)) * (times // 30 % 2 == 0)
    samples = 0.4 * np.sin(2 * np.pi * pitch_of(times // 1) * times) + noise
    frame = av.AudioFrame.from_ndarray((30_000 * samples.clip(-1, 1)).astype(np.int16)[None], "s16", "mono")
    frame.rate = RATE
    with av.open(name, "w") as file:
        options = {"flags": "+qscale", "global_quality": "0", "compression_level": "9"}
        stream = file.add_stream(codec, RATE, options if name.endswith(".mp3") else {}, layout="mono")
        file.mux([*stream.encode(frame), *stream.encode(None)])


LISTEN = """() => {
  const audio = document.querySelector("audio"), context = new AudioContext();
  const analyser = new AnalyserNode(context, { fftSize: 4096, smoothingTimeConstant: 0 });
  context.createMediaElementSource(audio).connect(analyser).connect(context.destination);
  const levels = new Float32Array(analyser.frequencyBinCount);
  window.pitches = [];
  setInterval(() => {
    analyser.getFloatFrequencyData(levels);
    const peak = Math.max(...levels);
    const pitch = levels.indexOf(peak) * context.sampleRate / analyser.fftSize;
    if (!audio.paused && peak > -30) pitches.push(pitch);
  }, 20);
}"""


@pytest.mark.parametrize(
    ("name", "codec", "second"), [("a.mp3", "libmp3lame", 571), ("a.aiff", "pcm_s16be", 41)]
)
def test_a_click_plays_the_sound_of_that_moment(cli, browser, name, codec, second):
    write_tones(name, second + 90 * name.endswith(".mp3") + 9, codec)
    # A page may listen to a file only with this flag.
    flags = ["--allow-file-access-from-files"]
    with browser.browser_type.launch(executable_path=shutil.which("chromium"), args=flags) as listening:
        entity = opened(page := listening.new_page(), chains_at(second, name))
        page.evaluate(LISTEN)
        entity.get_by_role("button", name="Hélène").click()
        page.wait_for_function("pitches.length && document.querySelector('audio').paused")
        heard = page.evaluate("pitches")
        expect(page.get_by_text("Choose its file")).to_be_hidden()
    assert np.median(heard) == pytest.approx(pitch_of(second), abs=15)


def test_audio_that_has_moved_can_be_chosen(cli, page):
    write_tones("moved.wav", 5, "pcm_s16le")
    opened(page, chains_at(1, "gone.wav"))
    expect(page.get_by_text("Choose its file")).to_be_visible()
    page.locator("[type=file]").set_input_files("moved.wav")
    page.wait_for_function("document.querySelector('audio').duration === 5")


def test_a_mention_has_whole_words_around_it_and_says_what_its_figures_are(cli, page):
    first = opened(page, chains_at(61)).locator("li").first
    assert set(first.locator(".context").inner_text().replace("…", "").split()) == {
        LONG.split()[0],
        "voici",
        "Hélène",
    }
    expect(first).to_contain_text("time of the sentence · confidence 80%")
    for part in (first.locator(".context"), first.locator("small").last):
        assert max(part.evaluate("own => getComputedStyle(own).color.match(/\\d+/g).map(Number)")) < 100


def test_a_mention_leads_to_its_mark_in_the_whole_text(cli, page):
    opened(page, chains_at(61)).get_by_role("link", name="in the text").last.click()
    expect(mark := page.locator("mark:target")).to_be_in_viewport()
    assert (mark.inner_text(), mark.get_attribute("title")) == ("elle", "Hélène")
    expect(page.locator(".text li").last).to_contain_text("1:04 B")


def test_a_search_ignores_accents_and_says_when_it_finds_nothing(cli, page):
    opened(page, chains_at(1))
    page.get_by_label("Find an entity").fill("saint etienne")
    expect(page.locator(".entity:visible summary b")).to_have_text(["Saint-Étienne"])
    page.get_by_label("Find an entity").fill("Tours")
    expect(page.get_by_role("status")).to_have_text("Nothing matches “Tours”.")


def test_in_print_the_header_covers_nothing(cli, page):
    opened(page, chains_at(1))
    page.emulate_media(media="print")
    expect(page.locator("header")).to_have_css("position", "static")


def test_the_archive_s_page_draws_little_and_leads_to_each_moment(cli, page):
    opened(page, chains := chains_at(61))
    moments = list(moments_of(chains))
    others = ((f"r{n}", [moments[0]._replace(name=f"Nom{n}</script>")]) for n in range(1000))
    write_index_page(
        [("a", moments), ("b", moments), *others], {"a": "pages/chains.html"}, Path("index.html")
    )
    page.goto(Path("index.html").resolve().as_uri())
    expect(page.get_by_role("status")).to_have_text("1,002 names")
    expect(page.locator(".entity")).to_have_count(200)
    page.get_by_label("Find an entity").fill("helene")
    page.get_by_text("4 moments in 2 recordings").click()
    page.get_by_role("link", name="1:04").click()
    expect(page.locator("mark:target")).to_have_text("elle")
