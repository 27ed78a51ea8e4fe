"""`trajectory`, which returns the generations of the boards in a NumPy array."""

from __future__ import annotations

from collections.abc import Iterable
from typing import TYPE_CHECKING, Any

from numpy.typing import ArrayLike, NDArray

from . import _choices, _native
from ._batches import Rules, batch_choices, continued_copy
from ._choices import Folders, MachineOptions, Progress
from ._universe import Universe

if TYPE_CHECKING:
    from typing_extensions import Unpack


@_choices.marks_default_world
def trajectory(
    array: ArrayLike,
    generations: int,
    every: int = 1,
    *,
    rule: Rules = "B3/S23",
    topology: str = "plane",
    update_probability: float | None = None,
    noise: float | None = None,
    noise_seed: int | Iterable[int] | None = None,
    first_generation: int = 0,
    progress: Progress = False,
    rule_path: Folders | None = None,
    keep_marks: bool = False,
    **options: Unpack[MachineOptions],
) -> NDArray[Any]:
    """Advances a copy of one board, or of a batch, and returns its frames in the same dtype.

    There is a frame for the start, for every `every` generations, and for the end. The result has
    the shape (times, rows, columns), or for a batch (boards, times, rows, columns). The other
    arguments are those of `step`, except that an array's progress is always counted in boards.
    """
    own_noise = (update_probability, noise, noise_seed)
    if isinstance(array, Universe):
        copy = continued_copy(array, (rule, topology), (rule_path, keep_marks), own_noise, options)
        return copy.trajectory(generations, every, progress=progress)
    cells = _choices.cells_of("array", array)
    if cells.ndim not in (2, 3):
        raise ValueError(f"array must be a board or a batch of boards, not of shape {cells.shape}")
    times = _choices.sample_offsets(generations, every)
    found, choices = batch_choices(
        array,
        (rule, topology),
        _choices.rule_search(rule_path, keep_marks),
        own_noise,
        first_generation,
    )
    boards = len(cells) if cells.ndim == 3 else 1
    frames = _choices.empty((boards * len(times), *cells.shape[-2:]), cells.dtype)
    with _choices.reporting(progress, boards, "board") as report:
        world = (found, topology)
        _native.trajectory(cells, frames, times, world, _choices.machine(options), choices, report)
    return frames.reshape(*cells.shape[:-2], len(times), *cells.shape[-2:])
