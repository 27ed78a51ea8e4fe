"""The results of identifying a pattern, and `census`, which counts the objects in soups."""

from __future__ import annotations

import os
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike

from . import _choices, _native
from ._choices import Progress, Size, WorldOptions, whole_number

if TYPE_CHECKING:
    from typing_extensions import Unpack


@dataclass(frozen=True, kw_only=True)
class Identity:
    """The result of `Universe.identify`. A field that does not apply is None."""

    kind: str
    """The class: "empty", "still life", "oscillator", "spaceship", "gun", "puffer", "settles" or
    "unknown"."""
    period: int | None
    displacement: tuple[int, int] | None
    """The cells that the pattern moves right and down in one period."""
    speed: str | None
    """A spaceship's or a puffer's speed, such as "c/4 diagonal"."""
    populations: tuple[int, int] | None
    """The least and the greatest population in one period."""
    name: str | None
    """The usual name of the pattern, if it is a common object in Life."""
    apgcode: str | None
    """The name of a repeating pattern in the Catagolue database, such as "xq4_153"."""
    lifespan: int | None
    """The first generation from which only periodic objects remain, none of which will meet."""
    final_population: int | None
    """The population at generation `lifespan`."""
    census: dict[str, int] | None
    """The number of each object that a settling pattern leaves, by apgcode, commonest first."""
    growth: list[tuple[int, int]]
    """Some generations with their populations, if the pattern's kind is "unknown"."""
    emits: dict[str, int] | None = None
    """The number of each object that a gun or a puffer makes in one period, by apgcode."""


@dataclass(frozen=True, kw_only=True)
class Census:
    """The objects that many soups left."""

    counts: dict[str, int]
    """The number of each object, by apgcode, commonest first."""
    seeds: dict[str, int]
    """The least seed whose soup leaves each object, by apgcode."""
    soups: int
    """The number of soups that were run."""
    unsettled: int
    """The number of soups that had not settled by the limit. Their objects are not counted."""
    unsettled_seeds: list[int]
    """The seeds of the first hundred unsettled soups."""
    sample_seeds: dict[str, list[int]] = field(default_factory=dict)
    """The ten least seeds whose soups leave each object, by apgcode."""
    longest_lived: list[tuple[int, int]] = field(default_factory=list)
    """The lifespan and the seed of the ten soups that took longest to settle."""


def by_count(counts: dict[str, int]) -> dict[str, int]:
    """Returns `counts` reordered so that the commonest object comes first."""
    return dict(sorted(counts.items(), key=lambda item: -item[1]))


def optional_limit(limit: int | None) -> int | None:
    return None if limit is None else whole_number("limit", limit)


def name_in_life(apgcode: str) -> str | None:
    """Returns the usual name of a common object in Life, such as "glider" for "xq4_153"."""
    return _native.name_in_life(apgcode)


def patterns() -> dict[str, str]:
    """Returns the names that `Universe.named` takes, each with a description or an apgcode."""
    return dict(_native.patterns())


def census(
    size: Size | ArrayLike = 16,
    seeds: range | None = None,
    density: float = 0.5,
    *,
    symmetry: str | None = None,
    soup_prefix: str | None = None,
    limit: int | None = None,
    output: str | os.PathLike[str] | None = None,
    save_soups: str | os.PathLike[str] | None = None,
    progress: Progress = False,
    **options: Unpack[WorldOptions],
) -> Census:
    """Runs the soup of each seed until it settles, on every core, and adds up the objects.

    Args:
        size: The soups' (width, height). A single number is the side of a square. In its place,
            an array of shape (boards, rows, columns) gives your own soups, and needs no seeds.
        seeds: Consecutive seeds, such as `range(1000)`. Soups are made as by `Universe.soup`.
        density: The fraction of a soup's cells that are alive.
        symmetry: One of Catagolue's sixteen symmetries, such as "D8_1". Each soup then consists of
            copies of `size` random cells.
        soup_prefix: A text that selects Catagolue's soups, which are hashes of it and the seed.
        limit: The most generations for each soup, as for `Universe.identify`.
        output: A CSV file to which the census is saved every few seconds. If it already holds some
            of the same soups, the search goes on from there.
        save_soups: A folder for the soups of rare objects, and the longest-lived ones.
        progress: See `Progress`. Progress is counted in soups.
        options: See `WorldOptions`. Here the default topology is "infinite".
    """
    machine, limit = _choices.machine(options, WorldOptions), optional_limit(limit)
    is_array = np.ndim(size) > 1
    world = _choices.infinite_by_default(_choices.world(None if is_array else size, options))
    if world.noise != (None, None, None):
        raise ValueError("a census cannot run with noise, under which a soup never settles")
    if is_array:
        boards = _choices.cells_of("boards", size)
        if boards.ndim != 3 or (seeds, symmetry, soup_prefix, save_soups) != (None,) * 4:
            raise ValueError(
                "your own soups must have the shape (boards, rows, columns), "
                "and take no seeds, symmetry, soup_prefix or save_soups"
            )
        with _choices.reporting(progress, len(boards), "soup") as report:
            return _census(_native.census_of_array(boards, limit, output, world, machine, report))
    if not isinstance(seeds, range) or seeds.step != 1 or not seeds:
        raise ValueError(f"seeds must be a range such as range(1000), not {seeds!r}")
    first, last = whole_number("a seed", seeds[0]), whole_number("a seed", seeds[-1])
    soups = (_choices.soup_choices(size, density, symmetry, soup_prefix), first, last)
    with _choices.reporting(progress, last - first + 1, "soup") as report:
        return _census(_native.census(soups, limit, (output, save_soups), world, machine, report))


def merge_censuses(
    paths: Iterable[str | os.PathLike[str]],
    *,
    output: str | os.PathLike[str] | None = None,
    save_soups: str | os.PathLike[str] | None = None,
) -> Census:
    """Adds up the censuses in the CSV files that `census` has written, and saves the sum.

    Raises:
        ValueError: If two have a seed in common, or differ in their rule, soups or limit.
    """
    if isinstance(paths, str | os.PathLike):
        paths = [paths]
    return _census(_native.merge_censuses(list(paths), (output, save_soups)))


def _census(fields: dict[str, Any]) -> Census:
    """Makes a `Census` from the native module's fields."""
    fields["counts"] = by_count(fields["counts"])
    return Census(**fields)
