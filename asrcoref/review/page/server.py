"""The review page's server. It listens on loopback, and answers only those who have its token."""

import gc
import io
import logging
import secrets
import signal
import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from typing import Any

from flask import Flask, Response, abort, jsonify, render_template, request, send_file
from waitress.server import create_server
from werkzeug.exceptions import HTTPException

from asrcoref.core.errors import AsrcorefError
from asrcoref.review.corrections.anchors import EditError
from asrcoref.review.page import views
from asrcoref.review.page.audio import cut_clip, seconds_to_play
from asrcoref.review.page.documents import OpenDocuments
from asrcoref.review.page.orders import ForeignStepError, carry_out, origin_of
from asrcoref.review.queue.document import DocumentReview

HOST = "127.0.0.1"
_NO_TOKEN = "Open the whole address that `asrcoref review` printed. Each start makes a new one."
_HEADERS = {
    "Content-Security-Policy": (
        "default-src 'self'; img-src data:; media-src blob:; frame-ancestors 'none'; base-uri 'none'"
    ),
    "Cross-Origin-Resource-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
    "Cache-Control": "no-store",
}


def create_app(documents: OpenDocuments, token: str, next_command: str = "") -> Flask:
    """`next_command` is the one that writes the corrected corpus."""
    app = Flask("asrcoref.review")
    # Any other name in the Host header is a site that has pointed its own name at this machine.
    app.config.update(TRUSTED_HOSTS=[HOST, "localhost"], MAX_CONTENT_LENGTH=1 << 20)
    app.json.sort_keys = False  # type: ignore[attr-defined]

    @contextmanager
    def review_of(number: int) -> Iterator[DocumentReview]:
        with ExitStack() as stack:
            try:
                review = stack.enter_context(documents.review(number))
            except IndexError:
                abort(404, "the server no longer has this document")
            yield review

    @app.before_request
    def refuse_strangers() -> Response | None:
        """The token is in each address. A cookie would go to any port, and serve an earlier server's tab."""
        given = request.args.get("token", "").encode()
        if request.endpoint != "static" and not secrets.compare_digest(given, token.encode()):
            if request.endpoint == "page":
                return Response(_NO_TOKEN, 403, mimetype="text/plain")
            abort(403, _NO_TOKEN)
        own = request.host_url.rstrip("/")
        site = request.headers.get("Sec-Fetch-Site", "none")
        # A link to the page may be followed from anywhere.
        is_foreign = site not in ("none", "same-origin") and request.endpoint != "page"
        if request.headers.get("Origin", own) != own or is_foreign:
            abort(403, "This page answers only itself. Type its address into the browser.")
        return None

    @app.after_request
    def add_headers(response: Response) -> Response:
        response.headers.update(_HEADERS)
        return response

    @app.errorhandler(HTTPException)
    def explain_refusal(error: HTTPException) -> tuple[Response, int]:
        return jsonify(error=error.description), error.code or 500

    @app.errorhandler(AsrcorefError)
    @app.errorhandler(OSError)
    def explain_failure(error: Exception) -> tuple[Response, int]:
        return jsonify(error=str(error)), 500

    @app.get("/")
    def page() -> str:
        return render_template("review.html", next_command=next_command)

    @app.get("/documents")
    def progress() -> Response:
        return jsonify(documents.progress(request.args.get("run", ""), request.args.get("since", 0, int)))

    @app.get("/last-step")
    def last_step() -> Response:
        return jsonify(documents.last_step(request.args.get("tab", ""), request.args.get("action") == "redo"))

    @app.get("/documents/<int:number>")
    def document(number: int) -> Response:
        """A page that has the text of this `basis` gets none."""
        with review_of(number) as review:
            is_known = request.args.get("basis") == review.basis
            texts = None if is_known else views.texts(review, review.name in documents.audio)
            return jsonify(texts=texts, state=views.state(review))

    @app.post("/documents/<int:number>")
    def edit(number: int) -> tuple[Response, int]:
        if not isinstance(order := request.get_json(), dict):
            abort(400, "An edit is a JSON object.")
        with review_of(number) as review:
            sentences = list(review.patch.editor.sentences)
            known = sentences if order.get("revision") == review.revision else []
            try:
                outcome = views.outcome(
                    review, carry_out(order, review, documents.trail), order.get("action")
                )
            except ForeignStepError as error:
                line = error.line
                question = {"origin": origin_of(line), "what": views.describe(line)}
                return jsonify(error=str(error), question=question), 409
            except EditError as error:
                return jsonify(error=str(error), state=views.state(review)), 409
            if review.basis == str(order.get("revision")).partition("-")[0]:
                return jsonify(**outcome, state=views.state(review, known)), 200
            texts = views.texts(review, review.name in documents.audio)
            return jsonify(**outcome, texts=texts, state=views.state(review)), 200

    @app.get("/documents/<int:number>/audio")
    def audio(number: int) -> Response:
        """From a word to the end of its sentence."""
        with review_of(number) as review:
            file, editor = documents.audio.get(review.name), review.patch.editor
            word = request.args.get("word", -1, int)
            if request.args.get("basis") != review.basis:
                abort(409, "the server now has another document or text than the one that you see")
            if not (file and 0 <= word < len(editor.words)):
                abort(404, "this document has no audio. Give --audio its recording")
            _, start, sentence = editor.sentence_at(word)
        if not (seconds := seconds_to_play(sentence, word - start)):
            abort(404, "the transcript has no times for this sentence")
        return send_file(io.BytesIO(cut_clip(file, *seconds)), "audio/wav")

    return app


def serve(documents: OpenDocuments, port: int, next_command: str, on_ready: Callable[[str], object]) -> None:
    """Run until interrupted. Port 0 takes any that is free."""
    # Waitress warns whenever a request waits for another, which a page that is loading does all the time.
    logging.getLogger("waitress.queue").setLevel(logging.ERROR)
    token = secrets.token_hex(24)
    try:
        server: Any = create_server(
            create_app(documents, token, next_command), host=HOST, port=port, threads=8
        )
    except OSError as error:
        raise AsrcorefError(
            f"port {port} cannot be used ({error.strerror}). Give --port another, or 0."
        ) from None
    # The first documents stay for long, and each collection would walk them all while the reviewer waits.
    gc.freeze()
    # While other documents are being read, an edit waits this long for its turn after each use of the disk.
    sys.setswitchinterval(0.0005)
    # A closed terminal, or `kill`, then lets an edit end and give its lock back.
    for name in ("SIGTERM", "SIGHUP"):
        if hasattr(signal, name) and signal.getsignal(getattr(signal, name)) == signal.SIG_DFL:
            signal.signal(getattr(signal, name), signal.default_int_handler)
    stop = threading.Event()
    threading.Thread(target=documents.survey, args=(stop,), daemon=True).start()
    with suppress(KeyboardInterrupt):
        on_ready(f"http://{HOST}:{server.effective_port}/?token={token}")
        server.run()
    stop.set()
    documents.close()
    server.close()
