"""`step`, which advances the boards in a NumPy array."""

from __future__ import annotations

from collections.abc import Iterable
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _choices, _native
from ._batches import Rules, batch_choices, continued_copy
from ._choices import MAX_U64, Folders, MachineOptions, Progress
from ._universe import Universe

if TYPE_CHECKING:
    from typing_extensions import Unpack


@_choices.marks_default_world
def step(
    array: ArrayLike,
    generations: int = 1,
    *,
    rule: Rules = "B3/S23",
    topology: str = "plane",
    out: NDArray[Any] | None = None,
    update_probability: float | None = None,
    noise: float | None = None,
    noise_seed: int | Iterable[int] | None = None,
    first_generation: int = 0,
    progress: Progress = False,
    rule_path: Folders | None = None,
    keep_marks: bool = False,
    **options: Unpack[MachineOptions],
) -> NDArray[Any]:
    """Advances one board, or a batch of boards, and returns an array of the same shape and dtype.

    A `Universe`, or a list of them, brings its own rule and topology as the defaults, and is not
    changed. A single one also brings its noise and generation. For one on the infinite plane, the
    result is its new bounding box.

    Args:
        array: The cells' states, of shape (rows, columns) or (boards, rows, columns). They are 0
            and 1 unless the rule has more. They may be nested lists, or bools, integers or floats
            in any order, stride or byte order.
        generations: How far to advance. One call for many is far quicker than many calls.
        rule: The rule, such as "B36/S23", "HighLife", "345/2/4" or the path of a .rule file. For
            a batch it may be a list with a rule for each board, or an array of shape (boards, 18).
            Column n of the array is 1 if a cell with n live neighbours is born, and column 9 + n
            if it survives.
        topology: How the edges are joined: "plane" (dead outside), "torus", "klein", "cross" or
            "sphere".
        out: The array in which to put the result, which may be `array` itself. It is left
            unchanged after an error or Ctrl-C.
        update_probability: The probability that a cell takes the rule's result. The default is 1.
        noise: The probability that a cell is then flipped. The default is 0.
        noise_seed: The seed of those random choices, which is 1 by default. All boards of a batch
            get the same noise, unless this is a list with a seed for each.
        first_generation: The number of the generation that an array is at, which selects its noise.
            Calls with the same number repeat the same noise, so a loop of calls must count up.
        progress: See `Progress`. Progress is counted in generations, or in boards for a batch.
        rule_path: The folders in which to look for a rule's name. See `WorldOptions`.
        keep_marks: Whether a rule such as "LifeHistory" has all its seven states.
        options: See `MachineOptions`.

    Raises:
        ValueError: If a cell is not one of the rule's states. The message has its index.
        TypeError: If the result's dtype, such as bool, cannot hold all the rule's states.
        MemoryError: If the board is too large.
    """
    # A small board takes about a microsecond, so the usual call goes through few checks.
    found: str | _native.Rule
    choices = None
    has_noise = update_probability is not None or noise is not None or noise_seed is not None
    is_plain = not has_noise and rule_path is None and not keep_marks
    if is_plain and type(array) is np.ndarray and isinstance(rule, str):
        cells, found = array, rule
    elif isinstance(array, Universe):
        own_noise = (update_probability, noise, noise_seed)
        copy = continued_copy(array, (rule, topology), (rule_path, keep_marks), own_noise, options)
        cells = copy.advance(generations, progress=progress).to_numpy()
        if out is None:
            return cells
        # A step of no generations copies the cells to `out`, with all the usual checks.
        found, generations, topology, progress, options = copy._world.rule(), 0, "plane", False, {}
    else:
        cells = array if type(array) is np.ndarray else _choices.cells_of("array", array)
        search = _choices.rule_search(rule_path, keep_marks)
        own_noise = (update_probability, noise, noise_seed)
        found, choices = batch_choices(array, (rule, topology), search, own_noise, first_generation)
    if cells.dtype.itemsize > 8 or cells.dtype.hasobject:
        cells = _choices.cells_of("array", cells)
    if type(generations) is not int or not 0 <= generations <= MAX_U64:
        generations = _choices.whole_number("generations", generations)
    if out is not None and not isinstance(out, np.ndarray):
        raise TypeError(f"out must be a NumPy array, not {type(out).__name__}")
    machine = _choices.machine(options) if options else None
    is_native = out is not None and out.dtype.itemsize <= 8 and not out.dtype.hasobject
    result = out if out is not None and is_native else np.empty(cells.shape, cells.dtype)
    if progress:
        is_batch = cells.ndim == 3 and len(cells) > 1
        total, noun = (len(cells), "board") if is_batch else (generations, "generation")
        with _choices.reporting(progress, total, noun) as report:
            _native.step(cells, result, generations, (found, topology), machine, choices, report)
    else:
        _native.step(cells, result, generations, (found, topology), machine, choices, None)
    if is_native or (out is None and cells is array):
        return result
    if out is None:
        return result.astype(array.dtype, copy=False) if isinstance(array, np.ndarray) else result
    if out.shape != result.shape:
        raise ValueError(f"out must have the shape of array, {result.shape}, and has {out.shape}")
    out[...] = result
    return out
