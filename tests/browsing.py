"""The review page's real server, and a browser that is driven as a reviewer would."""

import signal
import subprocess
import sys
import threading
from contextlib import contextmanager
from pathlib import Path

from places import ROOT, STORED
from werkzeug.serving import make_server

from asrcoref.review.corrections.file import read_corrections
from asrcoref.review.page.documents import OpenDocuments
from asrcoref.review.page.server import create_app
from asrcoref.review.queue.files import RunFiles

V1 = STORED / "corrections-v1"
AUDIO = ROOT / "asrcoref" / "demo" / "interview.ogg"
SOURCES = "--human", V1 / "human.conllu", "--ledger", V1 / "silver-ledger.tsv"
FIRST = V1 / "silver.conllu", *SOURCES, "--document", "interview-1"


@contextmanager
def serving(*arguments, port=0, stop=signal.SIGINT, folder="c"):
    """Yields the page's address."""
    command = [
        sys.executable,
        "-m",
        "asrcoref",
        "review",
        *arguments,
        "--corrections",
        folder,
        f"--port={port}",
    ]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
        try:
            address = server.stdout.readline().strip()
            assert address.startswith("http://127.0.0.1:")
            yield address
        finally:
            server.send_signal(stop)
    assert stop != signal.SIGINT or server.returncode == 0


@contextmanager
def hosting(silver="s.conllu", **options):
    """The same server in a thread, which starts at once. It yields the page's address."""
    documents = OpenDocuments(RunFiles(Path(silver), corrections=Path("c"), **options))
    server = make_server("127.0.0.1", 0, create_app(documents, "secret", "asrcoref run"), threaded=True)
    threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
    try:
        yield f"http://127.0.0.1:{server.port}/?token=secret"
    finally:
        server.shutdown()
        server.server_close()


def visit(page, address):
    """Returns a function that presses keys, and returns the status line once they have all been handled."""

    def press(keys=""):
        for key in keys.split():
            page.keyboard.press(key)
        page.wait_for_selector("body[aria-busy=false]")
        return page.inner_text("#status")

    page.goto(address)
    press()
    return press


@contextmanager
def reviewing(page, *arguments, stop=signal.SIGINT):
    with serving(*arguments, stop=stop) as address:
        yield visit(page, address)


def saved(name="interview-1"):
    return [line.action for line in read_corrections(Path(f"c/{name}.corrections.tsv"))]
