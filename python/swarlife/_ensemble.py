"""`ensemble`, which runs many boards and returns a table, and `soups`, which makes many boards."""

from __future__ import annotations

import math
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

    sizes: list[tuple[int, int]]
    rules: list[_native.Rule]
    topology: str
    densities: list[float]
    update_probabilities: list[float]
    flip_probabilities: list[float]
    noise_seed: int
    independent_soups: bool
    seeds: NDArray[np.uint64]
    boards: NDArray[Any] | None
    generations: int
    until_cycle: bool
    times: list[int]
    final_boards: NDArray[Any] | None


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
    sizes: Iterable[Size] | None = None,
    rules: str | os.PathLike[str] | None = None,
    update_probability: float | Iterable[float] | None = None,
    noise: float | Iterable[float] | None = None,
    noise_seed: int = 1,
    independent_soups: bool = False,
    keep_boards: bool = False,
    every: int | None = None,
    per_decade: int | None = None,
    times: Iterable[int] | None = None,
    progress: Progress = False,
    rule_path: Folders | None = None,
    keep_marks: bool = False,
    **options: Unpack[MachineOptions],
) -> dict[str, NDArray[Any]]:
    """Runs many boards of one size, and returns columns that `pandas.DataFrame` accepts.

    There is a row for each rule, density and seed, in that order. The columns are `rule`,
    `density`, `seed`, `generation`, `population`, `transient` and `period`. The last two are
    floats, and NaN where no cycle was sought or found. `sizes`, `update_probability` and `noise`
    each add a column, and a row for each of their values.

    Two entries are no columns, so pop them before making a DataFrame. `boards` is added by
    `keep_boards`. `stats` is added by `every`, `per_decade` or `times`, and is a structured array
    with the means of each combination of settings at each of those generations.

    Args:
        boards: An array of shape (boards, rows, columns), in place of soups. A row's seed is then
            its board's index, and its density is NaN. A list of universes brings its own rule and
            topology as the defaults.
        size: The soups' (width, height). A single number is the side of a square.
        seeds: The soups' seeds, such as `range(1000)`. Soups are made as by `Universe.soup`.
        density: The fraction of a soup's cells that are alive, or several such fractions.
        rule: A rule as for `step`, or several rules.
        topology: How each board's edges are joined, as for `step`.
        generations: How far to advance. The default is 1. With `until_cycle` it is no limit, or
            10,000 if `rules` is given.
        until_cycle: Whether to stop each board once it repeats.
        sizes: Several sizes, in place of `size`.
        rules: In place of `rule`, the path of a file with a rule on each line, or "all" for every
            outer-totalistic rule.
        update_probability: The probability that a cell takes the rule's result, or several.
        noise: The probability that a cell is then flipped, or several.
        noise_seed: The seed of the noise, which is combined with each board's own seed.
        independent_soups: Whether soups of one seed are independent across densities and sizes.
        keep_boards: Whether to return the final boards, as an array of (boards, rows, columns).
        every: Measure a time series at the start, every so many generations, and at the end.
        per_decade: Measure one so many times for each factor of ten in the generation.
        times: Measure one at these generations.
        progress: See `Progress`. Progress is counted in boards.
        rule_path: The folders in which to look for a rule's name. See `WorldOptions`.
        keep_marks: Whether a rule such as "LifeHistory" has all its seven states.
        options: See `MachineOptions`.
    """
    search = _choices.rule_search(rule_path, keep_marks)
    if boards is not None:
        cells = _choices.cells_of("boards", boards)
        if cells.ndim != 3 or size is not None or sizes is not None or seeds is not None:
            raise ValueError("boards must be (boards, rows, columns), with no size and no seeds")
        sides, own_seeds = [(cells.shape[2], cells.shape[1])], _seeds(range(len(cells)))
        densities = [np.nan]
    elif (size is None) == (sizes is None) or seeds is None:
        raise TypeError("ensemble needs boards, or both size and seeds; sizes replaces size")
    else:
        cells, own_seeds = None, _seeds(seeds)
        sides = [_choices.width_and_height(it) for it in ([size] if sizes is None else sizes)]
        densities = [float(it) for it in (density if isinstance(density, Iterable) else [density])]
    if rules is None:
        names = [rule] if isinstance(rule, str | os.PathLike) else list(rule)
        texts = [_choices.text_or_path("rule", it) for it in names]
        found = [batch_rule(boards, text, topology, search) for text in texts]
    elif isinstance(rule, _choices.DefaultText):
        found = _native.Rule.read_list(_choices.text_or_path("rules", rules), search)
    else:
        raise TypeError("give either rule or rules, and not both")
    if generations is None:
        limit = MAX_U64 if rules is None else _native.DEFAULT_SURVEY_LIMIT
        generations = limit if until_cycle else 1
    generations = _choices.whole_number("generations", generations)
    updates = _probabilities("update_probability", update_probability)
    flips = _probabilities("noise", noise)

    # The values of each setting, from the one that changes most slowly along the rows.
    settings: dict[str, NDArray[Any]] = {}
    if sizes is not None:
        labels = [width if width == height else f"{width}x{height}" for width, height in sides]
        settings["size"] = np.array(labels, object if str in map(type, labels) else np.int64)
    settings["rule"] = np.array([it.name() for it in found], dtype=object)
    settings["density"] = np.array(densities)
    for name, values in (("update_probability", updates), ("noise", flips)):
        if values:
            settings[name] = np.array(values)
    rows = math.prod(map(len, settings.values())) * len(own_seeds)
    if keep_boards and len(set(sides)) != 1:
        raise ValueError("keep_boards gives one array, so the boards must have one size")
    request = Request(
        sizes=sides,
        rules=found,
        topology=_choices.optional_text("topology", topology) or "plane",
        densities=densities if cells is None else [],
        update_probabilities=updates,
        flip_probabilities=flips,
        noise_seed=_choices.whole_number("noise_seed", noise_seed),
        independent_soups=bool(independent_soups),
        seeds=own_seeds,
        boards=cells,
        generations=generations,
        until_cycle=bool(until_cycle),
        times=_times(generations, every, per_decade, times),
        final_boards=_choices.empty((rows, *sides[0][::-1]), np.uint8) if keep_boards else None,
    )
    with _choices.reporting(progress, rows, "board") as report:
        results, means = _native.ensemble(request, _choices.machine(options), report)
    generation, population, transient, period = results.reshape(-1, 4).T
    table = _combinations({**settings, "seed": signed(own_seeds)}) | {
        "generation": signed(generation),
        "population": signed(population),
        "transient": np.where(period > 0, transient, np.nan),
        "period": np.where(period > 0, period, np.nan),
    }
    if request.final_boards is not None:
        table["boards"] = request.final_boards
    if request.times:
        measured = np.array(request.times if len(own_seeds) else [], np.uint64)
        counts = {"generation": signed(measured), "boards": np.array([len(own_seeds)])}
        columns = means.reshape(-1, len(_native.SERIES_COLUMNS)).T
        stats = _combinations(settings | counts)
        stats.update(zip(_native.SERIES_COLUMNS, columns, strict=True))
        fields = [(name, column.dtype) for name, column in stats.items()]
        table["stats"] = np.rec.fromarrays(stats.values(), fields)
    return table


def soups(
    size: Size, seeds: Iterable[int], density: float = 0.5, *, independent: bool = False
) -> NDArray[np.uint8]:
    """Returns a random board for each seed, as an array of shape (boards, rows, columns).

    The boards are those of `Universe.soup`. If `independent` is set, they are instead those of
    `ensemble` with `independent_soups`.
    """
    return ensemble(
        size=size,
        seeds=seeds,
        density=float(density),
        generations=0,
        independent_soups=independent,
        keep_boards=True,
    )["boards"]


def _combinations(values: dict[str, NDArray[Any]]) -> dict[str, NDArray[Any]]:
    """Returns columns with a row for each combination of `values`. The last changes fastest."""
    lengths = [len(column) for column in values.values()]
    return {
        name: np.tile(np.repeat(column, math.prod(lengths[at + 1 :])), math.prod(lengths[:at]))
        for at, (name, column) in enumerate(values.items())
    }


def _probabilities(name: str, given: Any) -> list[float]:
    """Returns the argument `name`, which is one probability, several, or None, as a list."""
    if given is None:
        return []
    values = list(given) if isinstance(given, Iterable) else [given]
    if not values:
        raise ValueError(f"{name} must have at least one value")
    return [_choices.probability(name, value) for value in values]


def _times(last: int, every: Any, per_decade: Any, times: Any) -> list[int]:
    """Returns the generations of the time series that the arguments ask for, if they ask for one."""
    if sum(it is not None for it in (every, per_decade, times)) > 1:
        raise TypeError("give only one of every, per_decade and times")
    if every is not None:
        return _choices.sample_offsets(last, every)
    if per_decade is not None:
        return _native.logarithmic_times(last, _choices.whole_number("per_decade", per_decade, 1))
    return [] if times is None else sorted({_choices.whole_number("a time", it) for it in times})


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
