"""Time work as if it had run alone, and so had built every shared product that it uses."""

from collections.abc import Hashable, Iterator, Mapping
from contextlib import contextmanager
from contextvars import ContextVar
from time import perf_counter
from typing import Self

_running: ContextVar["Stopwatch | None"] = ContextVar("stopwatch", default=None)


class Stopwatch:
    """Times a ``with`` block.

    Attributes
    ----------
    own
        The seconds spent outside shared products.
    products
        The `own` seconds that each product took, whoever built it.
    """

    def __enter__(self) -> Self:
        self.own, self.products = -perf_counter(), dict[Hashable, float]()
        self._token = _running.set(self)
        return self

    def __exit__(self, *_: object) -> None:
        self.own = max(0.0, self.own + perf_counter())
        _running.reset(self._token)

    @property
    def seconds(self) -> float:
        """The whole time."""
        return self.own + sum(self.products.values())


@contextmanager
def paused() -> Iterator[None]:
    """Stop the running stopwatch, if any, while a product is built or waited for."""
    start = perf_counter()
    try:
        yield
    finally:
        if stopwatch := _running.get():
            stopwatch.own -= perf_counter() - start


def charge(products: Mapping[Hashable, float]) -> None:
    """Count these products' seconds, once each, on the running stopwatch."""
    if stopwatch := _running.get():
        stopwatch.products.update(products)
