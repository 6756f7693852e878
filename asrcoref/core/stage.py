"""A stage: one function of one recording or document. It knows nothing of commands, stores or clusters."""

import inspect
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

Made = dict[str, Any]
"""What a stage returns: its outputs by name, and small facts as JSON data. A `failure` says why it failed."""
Recall = Callable[[object], Any]


class Placement(NamedTuple):
    """Where a model is to run."""

    device: str
    threads: int | None
    is_reproducible: bool = False

    @property
    def torch_threads(self) -> int | None:
        """torch's sums depend on its threads, and a release must not depend on the number of jobs."""
        return 1 if self.is_reproducible else self.threads


class Memory(NamedTuple):
    """What lasts from one run of a recipe to the next."""

    recall: Recall
    remember: Callable[[object, object], None]
    digest: Callable[[Path | Iterable[Path]], str]
    """Of a folder, or of some files."""
    is_dry: bool


class Identity(NamedTuple):
    stated: dict[str, Any]
    """What a release records of the stage."""
    key: dict[str, Any]
    """With the inputs, it decides the results."""


@dataclass(frozen=True)
class Model:
    """A model that a stage runs. Each function takes the stage's settings, and then the language."""

    load: Callable[[Any, str, Placement], Any]
    downloads: Callable[[Any, str, Recall], list[Any]]


@dataclass(frozen=True)
class Stage:
    """The parameters of `run` are the stage's inputs, and it runs wherever all that it needs are there.

    The driver itself fills those that are named `settings`, `language` and `model`.
    """

    name: str
    version: str
    """Raise it when a change alters the results."""
    run: Callable[..., Made]
    gives: tuple[str, ...]
    """Its outputs, which replace the inputs of those names. One that it does not return is taken away."""
    section: str | None = None
    """The section of a recipe that asks for it. With none, it always runs."""
    settings: type[Any] | None = None
    model: Model | None = None
    identify: Callable[[Any, str, Memory], Identity] | None = None
    """For settings that do not say all that decides the results. It is called before any work."""
    unfinished: Callable[[Mapping[str, Any], Path], str] | None = None
    """What a result still lacks, from its facts and its first output. `run` then gets that as `earlier`."""

    @property
    def parameters(self) -> Mapping[str, inspect.Parameter]:
        return inspect.signature(self.run).parameters
