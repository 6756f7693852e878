"""A run's log. Times and host names go here, and nowhere else."""

import logging
import os
import socket
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path
from typing import Self

Messages = list[tuple[int, str]]


@dataclass(frozen=True)
class RunLog:
    """Every process of a run adds to the one file. A dry run has none."""

    path: Path | None

    @classmethod
    def start(cls, folder: Path) -> Self:
        folder.mkdir(parents=True, exist_ok=True)
        return cls(folder / f"{datetime.now(UTC):%Y%m%dT%H%M%SZ}-{os.getpid()}.log")

    def note(self, line: str) -> None:
        if self.path:
            with self.path.open("a", encoding="utf-8", errors="backslashreplace") as file:
                file.write(
                    f"{datetime.now(UTC):%Y-%m-%dT%H:%M:%SZ} {socket.gethostname()}:{os.getpid()} {line}\n"
                )

    @contextmanager
    def listening(self, subject: str, messages: Messages | None) -> Iterator[None]:
        """Note what is logged. In a worker, which has no terminal, it also goes into `messages`."""
        log, relay = logging.getLogger("asrcoref"), _Relay(self, subject, messages)
        handlers, propagate, level = log.handlers, log.propagate, log.level
        if messages is None:
            log.handlers = [*handlers, relay]
        else:
            log.handlers, log.propagate = [relay], False
            log.setLevel(logging.INFO)
        try:
            yield
        finally:
            log.handlers, log.propagate = handlers, propagate
            log.setLevel(level)


class _Relay(logging.Handler):
    def __init__(self, journal: RunLog, subject: str, messages: Messages | None) -> None:
        super().__init__()
        self._journal, self._subject, self._messages = journal, subject, messages

    def emit(self, record: logging.LogRecord) -> None:
        self._journal.note(f"{self._subject}: {record.getMessage()}")
        if self._messages is not None:
            self._messages.append((record.levelno, record.getMessage()))
