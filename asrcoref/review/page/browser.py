"""Open the review page in the user's browser."""

import atexit
import html
import os
import sys
import tempfile
import threading
import webbrowser
from contextlib import suppress
from pathlib import Path

# A browser that has to start first needs some seconds to read the file.
_SECONDS = 60


def open_privately(address: str) -> None:
    """Through a file that only this user can read, since anyone can list a program's arguments."""
    # With no display, `webbrowser` would start a text browser in this terminal.
    if sys.platform == "linux" and not {"DISPLAY", "WAYLAND_DISPLAY"} & os.environ.keys():
        return
    # The address is printed too, so a home that cannot be written to costs only a click.
    with suppress(OSError):
        # A confined browser, such as Ubuntu's, reads neither /tmp nor hidden files.
        file = tempfile.NamedTemporaryFile(  # noqa: SIM115
            "w", encoding="utf-8", prefix="asrcoref-review-", suffix=".html", dir=Path.home()
        )
        file.write(f'<meta http-equiv="refresh" content="0; url={html.escape(address)}">')
        file.flush()
        remover = threading.Timer(_SECONDS, file.close)
        remover.daemon = True
        remover.start()
        atexit.register(file.close)
        webbrowser.open(Path(file.name).as_uri())
