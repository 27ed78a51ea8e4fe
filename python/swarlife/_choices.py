"""The arguments that many functions share, and their checks."""

from __future__ import annotations

import operator
import sys
import time
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from typing import Any, NamedTuple, TypeAlias, TypedDict

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _native

MOST = 2**64 - 1

Progress: TypeAlias = bool | Callable[[float, float], object]
"""True prints a line on standard error. A function gets the amount done and the total."""

Size: TypeAlias = int | tuple[int, int]
Machine: TypeAlias = tuple[str | None, str | None, int | None, int | None]


class Area(NamedTuple):
    """A rectangle of cells. x grows to the right, and y downwards."""

    x: int
    y: int
    width: int
    height: int


class MachineOptions(TypedDict, total=False):
    """What does the work. None of these changes the cells."""

    engine: str
    """One of `engines()`. The default is "auto"."""
    device: str
    """"auto" (the default), "cpu", "cuda", "wgpu", or one of `devices()`."""
    threads: int | None
    """The most threads. The default is one for each core."""
    max_memory: int | None
    """The most bytes for tiles and HashLife's nodes. The default is what is free."""


class WorldOptions(MachineOptions, total=False):
    """The rule and the world, and for files and text, how to read them."""

    rule: str | None
    """Such as "B36/S23", "HighLife" or "B3/S23:T100,80". The default is the file's, or Life."""
    topology: str | None
    """"plane", "torus", "klein", "cross", "sphere" or "infinite"."""
    at: tuple[int, int] | None
    """Where a pattern's top left corner goes. By default it is centred."""
    clip: bool
    """Whether to drop cells that fall outside the board, instead of refusing them."""
    format: str | None
    live: str | None
    skip_lines: int
    cell_width: int | None


class WorldChoices(NamedTuple):
    rule: str | None
    topology: str | None
    size: tuple[int, int] | None
    at: tuple[int, int] | None
    clip: bool
    format: str | None
    live: str | None
    skip_lines: int
    cell_width: int | None


def engines() -> list[str]:
    """The names that `engine=` takes."""
    return _native.engines()


def devices() -> dict[str, str]:
    """The GPUs of this machine: the names that `device=` takes, each with its maker's name."""
    return dict(_native.devices())


def whole(name: str, value: Any, least: int = 0, most: int = MOST) -> int:
    """`value` as an integer. A float such as 1e6 will do."""
    if isinstance(value, float | np.floating) and float(value).is_integer():
        value = int(value)
    try:
        number = operator.index(value)
    except TypeError:
        raise TypeError(f"{name} must be a whole number, not {value!r}") from None
    if not least <= number <= most:
        raise ValueError(f"{name} must be from {least} to {most}, not {number}")
    return number


def coordinate(name: str, value: Any) -> int:
    return whole(name, value, -(2**63), 2**63 - 1)


def text(name: str, value: Any) -> str | None:
    if value is None or isinstance(value, str):
        return value
    raise TypeError(f"{name} must be a string, not {value!r}")


def several(name: str, value: Any, parts: tuple[str, ...]) -> tuple[Any, ...]:
    if (
        not np.iterable(value)
        or isinstance(value, str)
        or len(values := tuple(value)) != len(parts)
    ):
        raise TypeError(f"{name} must be ({', '.join(parts)}), not {value!r}")
    return values


def width_and_height(size: Any) -> tuple[int, int]:
    sides = several("size", size, ("width", "height")) if np.iterable(size) else (size, size)
    return whole("size", sides[0], 1), whole("size", sides[1], 1)


def area(window: Any) -> Area:
    x, y, width, height = several("window", window, Area._fields)
    return Area(
        coordinate("window.x", x),
        coordinate("window.y", y),
        whole("window.width", width),
        whole("window.height", height),
    )


def machine(options: Mapping[str, Any], known: type = MachineOptions) -> Machine:
    """Also refuses any keyword that `known` lacks."""
    for name in options.keys() - known.__annotations__.keys():
        raise TypeError(f"unexpected keyword argument {name!r}")
    threads, limit = options.get("threads"), options.get("max_memory")
    return (
        text("engine", options.get("engine")),
        text("device", options.get("device")),
        None if threads is None else whole("threads", threads, 1),
        None if limit is None else whole("max_memory", limit, 1),
    )


def world(size: Size | None, options: Mapping[str, Any]) -> WorldChoices:
    at, cell_width = options.get("at"), options.get("cell_width")
    if at is not None:
        at = tuple(coordinate("at", part) for part in several("at", at, ("x", "y")))
    return WorldChoices(
        rule=text("rule", options.get("rule")),
        topology=text("topology", options.get("topology")),
        size=None if size is None else width_and_height(size),
        at=at,
        clip=bool(options.get("clip")),
        format=text("format", options.get("format")),
        live=text("live", options.get("live")),
        skip_lines=whole("skip_lines", options.get("skip_lines", 0)),
        cell_width=None if cell_width is None else whole("cell_width", cell_width, 1),
    )


def cells_of(name: str, cells: ArrayLike) -> NDArray[Any]:
    """An array with elements that the native module can read."""
    try:
        array = np.asarray(cells)
    except ValueError as error:
        raise ValueError(f"the rows of {name} must all have the same length") from error
    if array.dtype.kind == "O" or (array.dtype.kind == "f" and array.dtype.itemsize > 8):
        # Long doubles, and Python's own numbers. A 2 stands for any other value.
        return np.where(array == 0, np.uint8(0), np.where(array == 1, np.uint8(1), np.uint8(2)))
    return array


def empty(shape: tuple[int, ...], dtype: Any) -> NDArray[Any]:
    try:
        return np.empty(shape, dtype)
    except ValueError:
        raise MemoryError(f"an array of shape {shape} is too large") from None


@contextmanager
def reporting(
    progress: Progress, total: int, noun: str
) -> Iterator[Callable[[float], None] | None]:
    """Gives the function that the native module calls with the amount that is done."""
    start = last = time.monotonic()

    def report(done: float) -> None:
        nonlocal last
        done = min(done, total)
        if callable(progress):
            progress(done, total)
        elif time.monotonic() - last > 0.2 or done == total:
            last = time.monotonic()
            line = f"{done / max(total, 1):4.0%} {noun} {round(done):,} of {total:,}"
            print(f"\r{line}, {last - start:.1f} s", end="", file=sys.stderr, flush=True)

    try:
        yield report if progress else None
    finally:
        if last != start:
            print(file=sys.stderr)
