"""`ensemble`, which runs many boards and returns a table of the results."""

from __future__ import annotations

import os
from collections.abc import Iterable
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _choices, _native
from ._batches import batch_rule
from ._choices import MAX_U64, Folders, MachineOptions, Progress, RuleName, Size

if TYPE_CHECKING:
    from typing_extensions import Unpack


class Request(NamedTuple):
    """The checked arguments of `ensemble`, in the form that the native module takes."""

    size: tuple[int, int]
    rules: list[_native.Rule]
    topology: str
    densities: list[float]
    seeds: NDArray[np.uint64]
    boards: NDArray[Any] | None
    generations: int
    until_cycle: bool


@_choices.marks_default_world
def ensemble(
    boards: ArrayLike | None = None,
    *,
    size: Size | None = None,
    seeds: Iterable[int] | None = None,
    density: float | Iterable[float] = 0.5,
    rule: RuleName | Iterable[RuleName] = "B3/S23",
    topology: str = "plane",
    generations: int | None = None,
    until_cycle: bool = False,
    progress: Progress = False,
    rule_path: Folders | None = None,
    keep_marks: bool = False,
    **options: Unpack[MachineOptions],
) -> dict[str, NDArray[Any]]:
    """Runs many boards of one size, and returns columns that `pandas.DataFrame` accepts.

    There is a row for each rule, density and seed, in that order. The columns are `rule`,
    `density`, `seed`, `generation`, `population`, `transient` and `period`. The last two are
    floats, and NaN where no cycle was sought or found.

    Args:
        boards: An array of shape (boards, rows, columns), in place of soups. A row's seed is then
            its board's index, and its density is NaN. A list of universes brings its own rule and
            topology as the defaults.
        size: The soups' (width, height). A single number is the side of a square.
        seeds: The soups' seeds, such as `range(1000)`. Soups are made as by `Universe.soup`.
        density: The fraction of a soup's cells that are alive, or several such fractions.
        rule: A rule as for `step`, or several rules.
        topology: How each board's edges are joined, as for `step`.
        generations: How far to advance. The default is 1, or no limit with `until_cycle`.
        until_cycle: Whether to stop each board once it repeats.
        progress: See `Progress`. Progress is counted in boards.
        rule_path: The folders in which to look for a rule's name. See `WorldOptions`.
        keep_marks: Whether a rule such as "LifeHistory" has all its seven states.
        options: See `MachineOptions`.
    """
    rules = [rule] if isinstance(rule, str | os.PathLike) else list(rule)
    search = _choices.rule_search(rule_path, keep_marks)
    if boards is not None:
        cells = _choices.cells_of("boards", boards)
        if cells.ndim != 3 or size is not None or seeds is not None:
            raise ValueError("boards must be (boards, rows, columns), with no size and no seeds")
        sides, own_seeds = (cells.shape[2], cells.shape[1]), _seeds(range(len(cells)))
        densities = [np.nan]
    elif size is None or seeds is None:
        raise TypeError("ensemble needs boards, or both size and seeds")
    else:
        cells, sides, own_seeds = None, _choices.width_and_height(size), _seeds(seeds)
        densities = [float(it) for it in (density if isinstance(density, Iterable) else [density])]
    if generations is None:
        generations = MAX_U64 if until_cycle else 1
    request = Request(
        size=sides,
        rules=[
            batch_rule(boards, _choices.text_or_path("rule", it), topology, search) for it in rules
        ],
        topology=_choices.optional_text("topology", topology) or "plane",
        densities=densities if cells is None else [],
        seeds=own_seeds,
        boards=cells,
        generations=_choices.whole_number("generations", generations),
        until_cycle=bool(until_cycle),
    )
    rows_per_rule = len(densities) * len(own_seeds)
    with _choices.reporting(progress, rows_per_rule * len(rules), "board") as report:
        names, results = _native.ensemble(request, _choices.machine(options), report)
    generation, population, transient, period = results.reshape(-1, 4).T
    return {
        "rule": np.repeat(np.array(names, dtype=object), rows_per_rule),
        "density": np.tile(np.repeat(densities, len(own_seeds)), len(rules)),
        "seed": signed(np.tile(own_seeds, len(rules) * len(densities))),
        "generation": signed(generation),
        "population": signed(population),
        "transient": np.where(period > 0, transient, np.nan),
        "period": np.where(period > 0, period, np.nan),
    }


def signed(numbers: NDArray[np.uint64]) -> NDArray[Any]:
    """Returns `numbers` as int64 if they fit, since differences of unsigned numbers wrap around."""
    return numbers.astype(np.int64 if numbers.max(initial=0) < 2**63 else np.uint64)


def _seeds(seeds: Iterable[int]) -> NDArray[np.uint64]:
    """Returns the checked seeds as an array. A range is converted without a Python loop."""
    if not isinstance(seeds, Iterable):
        raise TypeError(f"seeds must be several numbers, such as range({seeds!r})")
    if not isinstance(seeds, range) or not seeds:
        return np.array([_choices.whole_number("a seed", seed) for seed in seeds], np.uint64)
    first, last = (
        _choices.whole_number("a seed", seeds[0]),
        _choices.whole_number("a seed", seeds[-1]),
    )
    count = (last - first) // seeds.step + 1
    if count > 2**40:
        raise MemoryError(f"{count:,} seeds are too many")
    # A negative step is taken modulo 2**64, and the arithmetic wraps around to the right seeds.
    return np.arange(count, dtype=np.uint64) * np.uint64(seeds.step % 2**64) + np.uint64(first)
