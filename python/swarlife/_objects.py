"""The results of identifying a pattern, and `census`, which counts the objects in soups."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING

from . import _choices, _native
from ._choices import Progress, Size, WorldOptions, whole_number

if TYPE_CHECKING:
    from typing_extensions import Unpack


@dataclass(frozen=True, kw_only=True)
class Identity:
    """The result of `Universe.identify`. A field that does not apply is None."""

    kind: str
    """The class: "empty", "still life", "oscillator", "spaceship", "settles" or "unknown"."""
    period: int | None
    displacement: tuple[int, int] | None
    """The cells that the pattern moves right and down in one period."""
    speed: str | None
    """A spaceship's speed, such as "c/4 diagonal"."""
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


def by_count(counts: dict[str, int]) -> dict[str, int]:
    """Returns `counts` reordered so that the commonest object comes first."""
    return dict(sorted(counts.items(), key=lambda item: -item[1]))


def optional_limit(limit: int | None) -> int | None:
    return None if limit is None else whole_number("limit", limit)


def name_in_life(apgcode: str) -> str | None:
    """Returns the usual name of a common object in Life, such as "glider" for "xq4_153"."""
    return _native.name_in_life(apgcode)


def census(
    size: Size,
    seeds: range,
    density: float = 0.5,
    *,
    limit: int | None = None,
    progress: Progress = False,
    **options: Unpack[WorldOptions],
) -> Census:
    """Runs the soup of each seed until it settles, on every core, and adds up the objects.

    Args:
        size: The soups' (width, height). A single number is the side of a square.
        seeds: Consecutive seeds, such as `range(1000)`. Soups are made as by `Universe.soup`.
        density: The fraction of a soup's cells that are alive.
        limit: The most generations for each soup, as for `Universe.identify`.
        progress: See `Progress`. Progress is counted in soups.
        options: See `WorldOptions`. Here the default topology is "infinite".
    """
    if not isinstance(seeds, range) or seeds.step != 1 or not seeds:
        raise ValueError(f"seeds must be a range such as range(1000), not {seeds!r}")
    machine, world = _choices.machine(options, WorldOptions), _choices.world(size, options)
    if world.noise != (None, None, None):
        raise ValueError("a census cannot run with noise, under which a soup never settles")
    if world.topology is None and not _choices.has_suffix(world.rule):
        world = world._replace(topology="infinite")
    first, last = whole_number("a seed", seeds[0]), whole_number("a seed", seeds[-1])
    with _choices.reporting(progress, last - first + 1, "soup") as report:
        soups = (float(density), first, last)
        fields = _native.census(soups, optional_limit(limit), world, machine, report)
    fields["counts"] = by_count(fields["counts"])
    return Census(**fields)
