"""The kind of stage that a recipe applies to each document that it builds, if it has that section."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, NamedTuple

from asrcoref.files.settings import Section
from asrcoref.pipeline.engine.store import Stored
from asrcoref.pipeline.engine.tasks import Stage, Task
from asrcoref.pipeline.engine.work import Work
from asrcoref.runtime.downloads import Download

# torch's sums depend on its threads, and a release must not depend on the number of jobs.
ONE_THREAD = {"threads": 1}


class Prepared(NamedTuple):
    identity: dict[str, Any]
    """What a release records of the stage."""
    arguments: dict[str, Any]
    """With the document, they make a task's key."""
    hints: dict[str, Any]


@dataclass(frozen=True, kw_only=True)
class DocumentStage(Stage):
    """Its function takes a `document` and writes a new `TEXT`."""

    settings: type[Section]
    prepare: Callable[[Any, str, Work], Prepared]
    """From its settings and the language. It is called before any work, so it may fetch a model."""
    downloads: Callable[[Any, str], list[Download]] | None = None
    """From the same two: what `download` fetches for it, and `doctor` looks for."""
    changes_mentions: bool = False
    """Then it also takes the `ledger`, if there is one, and writes a new one."""

    def task(self, name: str, document: Stored | None, ledger: Stored | None, prepared: Prepared) -> Task:
        files = {"document": document} | ({"ledger": ledger} if self.changes_mentions else {})
        # A worker needs only the function, and could not import settings that were made at run time.
        bare = Stage(self.name, self.version, self.run, self.is_costly)
        return Task(bare, name, files | prepared.arguments, prepared.hints)
