"""Make many small objects cheaply."""

import gc
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import fields, make_dataclass
from functools import partial
from typing import Any, ParamSpec, TypeVar

Arguments = ParamSpec("Arguments")
Made = TypeVar("Made")


@contextmanager
def without_garbage_collection() -> Iterator[None]:
    """For work that builds many objects and no cycles: each collection would walk them all, to free none."""
    was_enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_enabled:
            gc.enable()


def each_uncollected(items: Iterable[Made]) -> Iterator[Made]:
    """The same for a reader, whose caller collects as usual between one document and the next."""
    take = without_garbage_collection()(partial(next, iter(items), None))
    while (item := take()) is not None:
        yield item


def quick(frozen: Callable[Arguments, Made]) -> Callable[Arguments, Made]:
    """A constructor for a frozen dataclass with slots, which must be given every field in order.

    Such a class sets each field through a function call. A plain twin that then changes its class is
    three times as fast.
    """
    kind: Any = frozen

    def freeze(made: Any) -> None:
        made.__class__ = kind

    names = [field.name for field in fields(kind)]
    return make_dataclass(kind.__name__, names, slots=True, namespace={"__post_init__": freeze})
