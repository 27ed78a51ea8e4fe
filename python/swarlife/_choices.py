"""The arguments that many functions share, and the checks that prepare them for Rust."""

from __future__ import annotations

import numbers
import operator
import os
import sys
import time
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from typing import Any, NamedTuple, TypeAlias, TypedDict, TypeVar

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _native

MAX_U64 = 2**64 - 1

Progress: TypeAlias = bool | Callable[[float, float], object]
"""A way to report progress: True prints a line on standard error, and a function is called with
the amount done and the total."""

RuleName: TypeAlias = str | os.PathLike[str]
"""A rule's spelling, its name, or the path of its .rule file."""

Folders: TypeAlias = str | os.PathLike[str] | Iterable[str | os.PathLike[str]]
Size: TypeAlias = int | tuple[int, int]
NoiseChoices: TypeAlias = tuple[float | None, float | None, int | None]
"""The checked `update_probability`, `noise` and `noise_seed`. None leaves one as it is."""

SoupChoices: TypeAlias = tuple[tuple[int, int], float, str | None, str | None]
"""The checked size, `density`, `symmetry` and `soup_prefix` of a family of soups."""

Machine: TypeAlias = tuple[str | None, str | None, int | None, int | None]


class Area(NamedTuple):
    """A rectangle of cells. x grows to the right, and y downwards."""

    x: int
    y: int
    width: int
    height: int


class MachineOptions(TypedDict, total=False):
    """The options that choose the engine and the hardware. None of them changes the result."""

    engine: str
    """The engine's name, which is one of `engines()`. The default is "auto"."""
    device: str
    """The device to run on: "auto" (the default), "cpu", "cuda", "wgpu", or one of `devices()`."""
    threads: int | None
    """The greatest number of threads to use. The default is one for each core."""
    max_memory: int | None
    """The limit in bytes on tiles and HashLife's nodes. The default is the free memory."""


class WorldOptions(MachineOptions, total=False):
    """The options that choose the rule and the world, and say how to read a file or a text."""

    rule: RuleName | None
    """The rule, such as "B36/S23", "WireWorld", "B3/S23:T100,80" or the path of a .rule file. The
    default is the file's rule, or else Life."""
    rule_path: Folders | None
    """One or more folders in which to look for NAME.rule when a rule is called NAME. They come
    after the pattern file's own folder, and before those in the variable SWARLIFE_RULES."""
    keep_marks: bool
    """Whether a rule such as "LifeHistory" has all its seven states, instead of two."""
    topology: str | None
    """The shape of the world: "plane", "torus", "klein", "cross", "sphere" or "infinite"."""
    update_probability: float | None
    """The probability that a cell takes the rule's result in a generation, and does not keep its
    state. The default is 1, or a snapshot's own. Noise needs a bounded board and two states."""
    noise: float | None
    """The probability that a cell is then flipped. The default is 0, or a snapshot's own."""
    noise_seed: int | None
    """The seed of the random updates and flips. The default is 1, or a snapshot's own."""
    at: tuple[int, int] | None
    """The x and y of the pattern's top left corner. By default the pattern is centred."""
    clip: bool
    """Whether to drop cells that fall outside the board, instead of refusing them."""
    format: str | None
    """The file's format, such as "rle". By default it is recognised from the content."""
    live: str | None
    """The characters that stand for live cells in a text grid."""
    skip_lines: int
    """The number of lines to ignore at the start of the file."""
    cell_width: int | None
    """The number of characters that each cell takes in a text grid."""


class RuleSearch(NamedTuple):
    """The checked `rule_path` and `keep_marks`, which decide what a rule's name stands for."""

    folders: list[str]
    keep_marks: bool


class WorldChoices(NamedTuple):
    """The checked `WorldOptions` and size, in the form that the native module takes."""

    rule: str | _native.Rule | None
    search: RuleSearch
    topology: str | None
    size: tuple[int, int] | None
    at: tuple[int, int] | None
    clip: bool
    format: str | None
    live: str | None
    skip_lines: int
    cell_width: int | None
    noise: NoiseChoices


class DefaultText(str):
    """A string that is a parameter's default, and so was not chosen by the caller."""


_Function = TypeVar("_Function", bound=Callable[..., Any])


def marks_default_world(function: _Function) -> _Function:
    """Makes the defaults of `rule` and `topology` in `function` instances of `DefaultText`.

    The signature looks the same, but a universe's own rule and topology can then replace a default
    without replacing an argument that has the same value.
    """
    defaults = function.__kwdefaults__ or {}
    defaults.update({name: DefaultText(defaults[name]) for name in ("rule", "topology")})
    return function


def engines() -> list[str]:
    """Returns the names that `engine=` accepts."""
    return _native.engines()


def devices() -> dict[str, str]:
    """Returns this machine's GPUs, as a map from each `device=` name to the maker's name."""
    return dict(_native.devices())


def whole_number(name: str, value: Any, least: int = 0, most: int = MAX_U64) -> int:
    """Returns the argument `name` as an integer within a range. A float such as 1e6 is accepted."""
    if isinstance(value, float | np.floating) and float(value).is_integer():
        value = int(value)
    try:
        number = operator.index(value)
    except TypeError:
        raise TypeError(f"{name} must be a whole number, not {value!r}") from None
    if not least <= number <= most:
        raise ValueError(f"{name} must be from {least} to {most}, not {number}")
    return number


def probability(name: str, value: Any) -> float:
    """Returns the argument `name` as a float from 0 to 1."""
    if not isinstance(value, numbers.Real):
        raise TypeError(f"{name} must be a number from 0 to 1, not {value!r}")
    if not 0 <= float(value) <= 1:
        raise ValueError(f"{name} must be from 0 to 1, not {value!r}")
    return float(value)


def noise_choices(update: Any, noise: Any, seed: Any) -> NoiseChoices:
    """Checks and returns the arguments `update_probability`, `noise` and `noise_seed`."""
    return (
        None if update is None else probability("update_probability", update),
        None if noise is None else probability("noise", noise),
        None if seed is None else whole_number("noise_seed", seed),
    )


def coordinate(name: str, value: Any) -> int:
    """Returns the argument `name` as an integer that fits in 64 signed bits."""
    return whole_number(name, value, -(2**63), 2**63 - 1)


def optional_text(name: str, value: Any) -> str | None:
    """Returns the argument `name`, after checking that it is a string or None."""
    if value is None or isinstance(value, str):
        return value
    raise TypeError(f"{name} must be a string, not {value!r}")


def text_or_path(name: str, value: Any) -> str:
    """Returns the argument `name` as a string, after checking that it is a string or a path."""
    if isinstance(value, str | os.PathLike):
        return value if isinstance(value, str) else os.fsdecode(value)
    raise TypeError(f"{name} must be a string or a path, not {value!r}")


def rule_search(rule_path: Any, keep_marks: Any) -> RuleSearch:
    """Checks and returns the arguments `rule_path` and `keep_marks`."""
    if rule_path is None:
        rule_path = ()
    elif isinstance(rule_path, str | bytes) or not isinstance(rule_path, Iterable):
        rule_path = [rule_path]
    return RuleSearch([text_or_path("rule_path", it) for it in rule_path], bool(keep_marks))


def has_suffix(rule: object) -> bool:
    """Returns whether `rule` is a text with a suffix such as ":T100,80".

    A colon in the path of a rule file does not start a suffix.
    """
    return isinstance(rule, str) and ":" in rule.rpartition(".rule")[2]


def fixed_tuple(name: str, value: Any, parts: tuple[str, ...]) -> tuple[Any, ...]:
    """Returns the argument `name` as a tuple, which must have one value for each of `parts`."""
    if (
        not np.iterable(value)
        or isinstance(value, str)
        or len(values := tuple(value)) != len(parts)
    ):
        raise TypeError(f"{name} must be ({', '.join(parts)}), not {value!r}")
    return values


def width_and_height(size: Any) -> tuple[int, int]:
    """Returns a size as (width, height). A single number is the side of a square."""
    sides = fixed_tuple("size", size, ("width", "height")) if np.iterable(size) else (size, size)
    return whole_number("size", sides[0], 1), whole_number("size", sides[1], 1)


def area(window: Any) -> Area:
    """Returns the argument `window` as an `Area`, after checking its four numbers."""
    x, y, width, height = fixed_tuple("window", window, Area._fields)
    return Area(
        coordinate("window.x", x),
        coordinate("window.y", y),
        whole_number("window.width", width),
        whole_number("window.height", height),
    )


def machine(options: Mapping[str, Any], known: type = MachineOptions) -> Machine:
    """Checks and returns the `MachineOptions` in `options`. Refuses keywords that `known` lacks."""
    for name in options.keys() - known.__annotations__.keys():
        raise TypeError(f"unexpected keyword argument {name!r}")
    threads, limit = options.get("threads"), options.get("max_memory")
    return (
        optional_text("engine", options.get("engine")),
        optional_text("device", options.get("device")),
        None if threads is None else whole_number("threads", threads, 1),
        None if limit is None else whole_number("max_memory", limit, 1),
    )


def world(size: Any, options: Mapping[str, Any]) -> WorldChoices:
    """Checks and returns `size` and the `WorldOptions` in `options`."""
    rule, at, cell_width = options.get("rule"), options.get("at"), options.get("cell_width")
    if at is not None:
        at = tuple(coordinate("at", part) for part in fixed_tuple("at", at, ("x", "y")))
    return WorldChoices(
        rule=None if rule is None else text_or_path("rule", rule),
        search=rule_search(options.get("rule_path"), options.get("keep_marks")),
        topology=optional_text("topology", options.get("topology")),
        size=None if size is None else width_and_height(size),
        at=at,
        clip=bool(options.get("clip")),
        format=optional_text("format", options.get("format")),
        live=optional_text("live", options.get("live")),
        skip_lines=whole_number("skip_lines", options.get("skip_lines", 0)),
        cell_width=None if cell_width is None else whole_number("cell_width", cell_width, 1),
        noise=noise_choices(*map(options.get, ("update_probability", "noise", "noise_seed"))),
    )


def soup_choices(size: Any, density: Any, symmetry: Any, prefix: Any) -> SoupChoices:
    """Checks and returns the arguments `size`, `density`, `symmetry` and `soup_prefix`."""
    symmetry, prefix = optional_text("symmetry", symmetry), optional_text("soup_prefix", prefix)
    return width_and_height(size), float(density), symmetry, prefix


def infinite_by_default(world: WorldChoices) -> WorldChoices:
    """Returns `world` on the infinite plane, unless it has a topology or a rule with a suffix."""
    if world.topology is None and not has_suffix(world.rule):
        return world._replace(topology="infinite")
    return world


def cells_of(name: str, cells: ArrayLike) -> NDArray[Any]:
    """Converts the argument `name` to an array whose elements the native module can read."""
    try:
        array = np.asarray(cells)
    except ValueError as error:
        raise ValueError(f"the rows of {name} must all have the same length") from error
    if array.dtype.kind == "O" or (array.dtype.kind == "f" and array.dtype.itemsize > 8):
        return _as_integers(array)
    return array


def _as_integers(array: NDArray[Any]) -> NDArray[Any]:
    """Converts long doubles or Python objects to bytes.

    If any value is not a state from 0 to 255, the result is wider and has -1 in its place, which
    the native module then refuses with its index.
    """
    values = array.ravel()
    states = np.where(values == 0, np.int16(0), np.where(values == 1, np.int16(1), np.int16(-1)))
    unknown = np.flatnonzero(states < 0)
    for state in range(2, 256):
        if not unknown.size:
            break
        matches = values[unknown] == state
        states[unknown[matches]] = state
        unknown = unknown[~matches]
    return (states if unknown.size else states.astype(np.uint8)).reshape(array.shape)


def sample_offsets(generations: int, every: int) -> list[int]:
    """Returns the generations to sample, counted from now: 0, each `every`, and the last."""
    generations, every = whole_number("generations", generations), whole_number("every", every, 1)
    if generations // every > 10**8:
        raise MemoryError(f"{generations // every:,} rows are too many; make every larger")
    return [*range(0, generations, every), generations]


def empty(shape: tuple[int, ...], dtype: Any) -> NDArray[Any]:
    """Returns an uninitialised array of exactly this shape, or raises `MemoryError`."""
    dtype = np.dtype(dtype)
    if dtype.shape:
        # NumPy would add the dtype's dimensions to the array's.
        raise TypeError(f"dtype must be a single bool, integer or float, not {dtype}")
    try:
        return np.empty(shape, dtype)
    except ValueError:
        raise MemoryError(f"an array of shape {shape} is too large") from None


@contextmanager
def reporting(
    progress: Progress, total: int, noun: str
) -> Iterator[Callable[[float], None] | None]:
    """Yields a function that the native module calls with the amount done, or else None.

    The function passes the amount on to `progress`, or prints it as a count of `noun`.
    """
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
