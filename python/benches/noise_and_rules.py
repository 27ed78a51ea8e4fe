"""Times noise, time series and a rule for each board on one thread, each in turns with a peer."""

import timeit
from collections.abc import Callable
from functools import partial

import numpy as np
from beside_numpy import numpy_step
from numpy.typing import NDArray

import swarlife

Cells = NDArray[np.uint8]
RANDOM = np.random.default_rng(1)


def numpy_noisy_step(board: Cells, update: float, noise: float) -> Cells:
    is_updated = RANDOM.random(board.shape, np.float32) < update
    is_flipped = RANDOM.random(board.shape, np.float32) < noise
    changes = (numpy_step(board, 1) ^ board) & is_updated.view(np.uint8)
    result: Cells = board ^ changes ^ is_flipped.view(np.uint8)
    return result


def numpy_step_by_table(boards: Cells, table: Cells, generations: int) -> Cells:
    rules = (table @ (1 << np.arange(18))).astype(np.uint32)[:, None, None]
    for _ in range(generations):
        lines = boards + np.roll(boards, 1, -1) + np.roll(boards, -1, -1)
        sums = lines + np.roll(lines, 1, -2) + np.roll(lines, -1, -2)
        boards = (rules >> (sums + 8 * boards)).astype(np.uint8) & 1
    return boards


def compare(
    name: str, ours: Callable[[], object], peer: Callable[[], object], work: float = 1
) -> None:
    """Prints how many times as fast `ours` is, given that it does `work` times as much."""
    turns = [[timeit.timeit(call, number=1) for call in (ours, peer)] for _ in range(5)]
    own, other = np.min(turns, axis=0)
    print(f"{name}: {own:.3g} s against {other:.3g} s, {work * other / own:.3g} times as fast")


def advance(generations: int, update: float = 1, noise: float = 0) -> None:
    universe = swarlife.Universe.soup(
        8192, topology="torus", engine="dense", threads=1, update_probability=update, noise=noise
    )
    universe.advance(generations)


def main() -> None:
    board = swarlife.soups(8192, [1])[0]
    for update, noise in [(0.7, 0.02), (0.9, 0.001), (0.7, 0.3)]:
        ours, peer = partial(advance, 32, update, noise), partial(numpy_noisy_step, board)
        compare(f"{update} and {noise} beside NumPy", ours, partial(peer, update, noise), 32)
    compare("noise 1e-6 beside Life", partial(advance, 1024, noise=1e-6), partial(advance, 1024))

    tori = partial(
        swarlife.ensemble, size=64, seeds=range(2000), topology="torus", generations=1000, threads=1
    )
    compare("a time series beside none", partial(tori, every=1), tori)

    boards, table = swarlife.soups(32, range(10_000)), RANDOM.integers(0, 2, (10_000, 18), np.uint8)
    step = partial(swarlife.step, boards, 8, rule=table, topology="torus", threads=1)
    if not np.array_equal(step(), numpy_step_by_table(boards, table, 8)):
        raise SystemExit("the results under a rule for each board differ")
    compare("a rule for each beside NumPy", step, partial(numpy_step_by_table, boards, table, 8))


if __name__ == "__main__":
    main()
