"""How fast the review page and the report open: `benchmarks/review.py pages`."""

import re
import shutil
import statistics
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

from speed import edited, french_document

from asrcoref import (
    project_annotations,
    read_corefud,
    read_ledger,
    report,
    write_corefud,
)
from asrcoref.review.corrections.file import Action
from asrcoref.review.queue.files import RunFiles, open_reviews
from asrcoref.review.report.html import write_report
from asrcoref.review.report.section import report_section

# Two hours at 200 words a minute.
INTERVIEW_WORDS = 24_000


def projected_interview(shared: Path, work: Path, words: int) -> RunFiles:
    files = RunFiles(work / "long.conllu", [work / "human.conllu"], work / "long.tsv", work / "corrections")
    document = french_document(shared / "data", words)
    sentences = (s.with_comment("newdoc id", None) for s in document.sentences)
    write_corefud([replace(document, sentences=tuple(sentences))], files.human[0])
    (work / "long.txt").write_text("\n".join(map(" ".join, edited(document))), encoding="utf-8")
    project_annotations(files.human[0], work / "long.txt", files.corpus, ledger=files.ledger)
    return files


def many_documents(shared: Path, work: Path) -> RunFiles:
    """1,000 copies of a document of 3,000 words, each under its own name."""
    work.mkdir()
    files = projected_interview(shared, work, 3000)
    name = next(read_corefud(files.corpus)).id
    for file in (files.corpus, *files.human):
        text = file.read_text(encoding="utf-8")
        body = re.sub(r"(?m)^# newdoc.*\n", "", text)
        file.write_text("".join(f"# newdoc id = doc-{n}\n{body}" for n in range(1000)), encoding="utf-8")
    header, rows = files.ledger.read_text(encoding="utf-8").split("\n", 1)
    copies = (re.sub(rf"(?m)^{name}\t", f"doc-{n}\t", rows) for n in range(1000))
    files.ledger.write_text(f"{header}\n{''.join(copies)}", encoding="utf-8")
    return files


@contextmanager
def timed(times: dict[str, list[float]], name: str) -> Iterator[None]:
    start = time.perf_counter()
    yield
    times.setdefault(name, []).append(time.perf_counter() - start)


def measure_pages(shared: Path, work: Path) -> None:
    from playwright.sync_api import sync_playwright

    times: dict[str, list[float]] = {}
    short = projected_interview(shared, work, 3000)
    parts = (
        next(read_corefud(short.human[0])),
        next(read_corefud(short.corpus)),
        list(read_ledger(short.ledger)),
    )
    for _ in range(5):
        with timed(times, "Report: the section of a 3,000-word document"):
            section = report_section(*parts, "fr")
    with timed(times, "Report: writing 1,000 such sections"):
        write_report(({**section, "document": f"doc-{n}"} for n in range(1000)), work / "many.html", "many")
    files = projected_interview(shared, work, INTERVIEW_WORDS)
    report(files.corpus, files.human, files.ledger, work / "long.html")
    command = [
        sys.executable,
        "-m",
        "asrcoref",
        "review",
        files.corpus,
        "--human",
        *files.human,
        "--port",
        "0",
    ]
    command += ["--ledger", files.ledger, "--corrections", files.corrections]
    size = (work / "many.html").stat().st_size / 1e6

    # The page opens on a review that is half done, so that its corrections have to be replayed.
    (review,) = open_reviews(files)
    with review.editing() as patch:
        for start in patch.editor.starts[::2]:
            patch.edit(Action.ACCEPT, (start,))
            for mention in patch.editor.neighbours(start)[:1]:
                patch.edit(Action.DELETE, mention.words)
    print(f"The interview has {len(patch.corrections):,} lines of corrections.\n")

    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        for _ in range(5):
            for name, file in ((f"1,000 documents ({size:.0f} MB)", "many"), ("the interview", "long")):
                # Playwright polls with `eval`, which the pages forbid.
                page = browser.new_page(bypass_csp=True)
                with timed(times, f"Report: opening {name}"):
                    page.goto((work / f"{file}.html").as_uri(), wait_until="commit")
                    page.wait_for_function("document.querySelector('.sides td')")
                page.close()
            page = browser.new_page(bypass_csp=True)
            with subprocess.Popen(
                command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True
            ) as server:
                try:
                    with timed(times, "Review: from the command to the interview's first place"):
                        address = server.stdout.readline()
                        with timed(times, "Review: the page alone"):
                            page.goto(address)
                            page.wait_for_function("document.querySelector('.cursor')")
                    with timed(times, "Review: an edit, from the key to its confirmation"):
                        page.keyboard.press("Enter")
                        page.wait_for_function("document.querySelector('#status.saved')")
                finally:
                    server.terminate()
            page.close()
        many = many_documents(shared, work / "many")
        command[4:7] = [many.corpus, "--human", *many.human]
        command[-3:] = [many.ledger, "--corrections", many.corrections]
        for _ in range(5):
            page = browser.new_page(bypass_csp=True)
            with timed(times, "Review: from the command to the first place of 1,000 documents"):
                server = subprocess.Popen(
                    command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True
                )
                page.goto(server.stdout.readline())
                page.wait_for_function("document.querySelector('.cursor')")
            server.terminate()
            server.communicate()
            page.close()
    print("| Step | Seconds (median) |\n|---|--:|")
    for name, seconds in times.items():
        print(f"| {name} | {statistics.median(seconds):.2f} |")
