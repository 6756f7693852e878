"""The review page's server. It listens on loopback, and answers only its own page."""

import gc
import logging
import threading
from collections.abc import Callable, Sequence
from contextlib import suppress
from itertools import pairwise
from typing import Any

from flask import Flask, Response, abort, jsonify, render_template, request, send_file
from waitress.server import create_server
from werkzeug.exceptions import HTTPException

from asrcoref.errors import AsrcorefError
from asrcoref.review.corrections.anchors import EditError, Positions
from asrcoref.review.corrections.file import Action
from asrcoref.review.page import views
from asrcoref.review.queue.document import DocumentReview

HOST = "127.0.0.1"
_HEADERS = {
    "Content-Security-Policy": "default-src 'self'; img-src data:; frame-ancestors 'none'; base-uri 'none'",
    "Cross-Origin-Resource-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
    "Cache-Control": "no-store",
}


def create_app(reviews: Sequence[DocumentReview]) -> Flask:
    app = Flask("asrcoref.review")
    # Any other name in the Host header is a site that has pointed its own name at this machine.
    app.config.update(TRUSTED_HOSTS=[HOST, "localhost"], MAX_CONTENT_LENGTH=1 << 20)
    app.json.sort_keys = False  # type: ignore[attr-defined]
    one_at_a_time = threading.Lock()

    def review_of(number: int) -> DocumentReview:
        return reviews[number] if number < len(reviews) else abort(404)

    @app.before_request
    def refuse_other_origins() -> None:
        own = request.host_url.rstrip("/")
        site = request.headers.get("Sec-Fetch-Site", "none")
        if request.headers.get("Origin", own) != own or site not in ("none", "same-origin"):
            abort(403, "This page answers only itself. Type its address into the browser.")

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
        return render_template("review.html")

    @app.get("/documents")
    def overviews() -> Response:
        with one_at_a_time:
            return jsonify([views.overview(review) for review in reviews])

    @app.get("/documents/<int:number>")
    def document(number: int) -> Response:
        with one_at_a_time:
            return jsonify(texts=views.texts(review_of(number)), state=views.state(review_of(number)))

    @app.post("/documents/<int:number>")
    def edit(number: int) -> tuple[Response, int]:
        review, order = review_of(number), request.get_json()
        if not isinstance(order, dict):
            abort(400, "An edit is a JSON object.")
        with one_at_a_time:
            known = list(review.patch.editor.sentences)
            try:
                done = _carry_out(order, review)
            except EditError as error:
                return jsonify(error=str(error), state=views.state(review)), 409
            return jsonify(done=done, state=views.state(review, known)), 200

    @app.get("/documents/<int:number>/audio")
    def audio(number: int) -> Response:
        file = review_of(number).audio
        return send_file(file.resolve()) if file else abort(404)

    return app


def _carry_out(order: dict[str, Any], review: DocumentReview) -> str:
    """Say what was done, once it is on disk."""
    name, size = order.get("action"), len(review.patch.editor.words)
    if order.get("revision") != review.revision:
        raise EditError(
            "the corrections have changed elsewhere. This is how they stand now: look, and try again"
        )
    if name == "undo":
        return f"Undone: {views.describe(review.undo())}"
    if name == "redo":
        return f"Redone: {views.describe(review.redo())}"
    with review.editing() as patch:
        if name == "withdraw" and isinstance(order.get("index"), int):
            patch.withdraw(order["index"])
        elif name == Action.SIGN_OFF:
            patch.edit(Action.SIGN_OFF)
        elif name == "restore":
            span, lost = _span(order.get("words"), size), str(order.get("lost"))
            patch.edit(Action.ADD, span, review.partner_for(lost, span[0]), lost)
        elif name in list(Action):
            target = _span(order.get("target"), size) if Action(name).needs_target else None
            patch.edit(Action(name), _span(order.get("words"), size), target)
        else:
            abort(400, "No such action.")
    return f"Saved: {views.describe(patch.corrections[-1])}"


def _span(value: object, size: int) -> Positions:
    span = tuple(value) if isinstance(value, list) else ()
    if {type(item) for item in span} != {int} or any(a >= b for a, b in pairwise((-1, *span, size))):
        abort(400, "Words are ascending positions in the document.")
    return span


def serve(reviews: Sequence[DocumentReview], port: int, on_ready: Callable[[str], object]) -> None:
    """Run until interrupted. Port 0 takes any that is free."""
    # Waitress warns whenever a request waits for another, which a page that is loading does all the time.
    logging.getLogger("waitress.queue").setLevel(logging.ERROR)
    try:
        server: Any = create_server(create_app(reviews), host=HOST, port=port, threads=8)
    except OSError as error:
        raise AsrcorefError(
            f"port {port} cannot be used ({error.strerror}). Give --port another, or 0."
        ) from None
    # The documents stay until the end, and each collection would walk them all while the reviewer waits.
    gc.freeze()
    with suppress(KeyboardInterrupt):
        on_ready(f"http://{HOST}:{server.effective_port}/")
        server.run()
    server.close()
