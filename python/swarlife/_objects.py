"""What a pattern is, and the objects that soups leave."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING

from . import _choices, _native
from ._choices import Progress, Size, WorldOptions, whole

if TYPE_CHECKING:
    from typing_extensions import Unpack


@dataclass(frozen=True, kw_only=True)
class Identity:
    """What `Universe.identify` found. A field that does not apply is None."""

    kind: str
    """"empty", "still life", "oscillator", "spaceship", "settles" or "unknown"."""
    period: int | None
    displacement: tuple[int, int] | None
    """How far right and down it moves in a period."""
    speed: str | None
    """Such as "c/4 diagonal"."""
    populations: tuple[int, int] | None
    """The least and the greatest in a period."""
    name: str | None
    """That of a common object in Life."""
    apgcode: str | None
    lifespan: int | None
    """The first generation from which only periodic objects remain, none of which will meet."""
    final_population: int | None
    """The population at that generation."""
    census: dict[str, int] | None
    """How many there are of each of those objects, by apgcode, from the commonest."""
    growth: list[tuple[int, int]]
    """If it is unknown, some generations with their populations."""


@dataclass(frozen=True, kw_only=True)
class Census:
    """The objects that many soups left."""

    counts: dict[str, int]
    """By apgcode, from the commonest."""
    seeds: dict[str, int]
    """The least seed that leaves each."""
    soups: int
    unsettled: int
    """The soups that had not settled by the limit. Nothing of theirs is counted."""
    unsettled_seeds: list[int]
    """The seeds of the first hundred of those."""


def by_count(counts: dict[str, int]) -> dict[str, int]:
    return dict(sorted(counts.items(), key=lambda item: -item[1]))


def optional_limit(limit: int | None) -> int | None:
    return None if limit is None else whole("limit", limit)


def name_in_life(apgcode: str) -> str | None:
    """The usual name of a common object in Life, such as "glider" for "xq4_153"."""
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
        size: The soups' (width, height). One number is a square.
        seeds: Consecutive seeds, such as `range(1000)`. A soup is that of `Universe.soup`.
        density: The soups' share of live cells.
        limit: As for `Universe.identify`.
        progress: See `Progress`. It is counted in soups.
        options: See `WorldOptions`. Here the default topology is "infinite".
    """
    if not isinstance(seeds, range) or seeds.step != 1 or not seeds:
        raise ValueError(f"seeds must be a range such as range(1000), not {seeds!r}")
    machine, world = _choices.machine(options, WorldOptions), _choices.world(size, options)
    if world.topology is None and ":" not in (world.rule or ""):
        world = world._replace(topology="infinite")
    first, last = whole("a seed", seeds[0]), whole("a seed", seeds[-1])
    with _choices.reporting(progress, last - first + 1, "soup") as report:
        soups = (float(density), first, last)
        fields = _native.census(soups, optional_limit(limit), world, machine, report)
    fields["counts"] = by_count(fields["counts"])
    return Census(**fields)
