"""Times `swarlife.step` beside a good NumPy step, in turns, and prints the best of each."""

import timeit
from collections.abc import Callable
from functools import partial

import numpy as np
from numpy.typing import NDArray

import swarlife

WORK = [((32, 32), 1), ((4096, 4096), 1), ((50_000, 32, 32), 1), ((2048, 2048), 200)]


def numpy_step(board: NDArray[np.uint8], generations: int) -> NDArray[np.uint8]:
    for _ in range(generations):
        lines = board + np.roll(board, 1, -1) + np.roll(board, -1, -1)
        sums = lines + np.roll(lines, 1, -2) + np.roll(lines, -1, -2)
        board = (sums == 3).view(np.uint8) | (board & (sums == 4).view(np.uint8))
    return board


def seconds(call: Callable[[], object], calls: int) -> float:
    return timeit.timeit(call, number=calls) / calls


def main() -> None:
    for shape, generations in WORK:
        board = np.random.default_rng(1).integers(0, 2, shape, np.uint8)
        theirs = partial(numpy_step, board, generations)
        ours = partial(swarlife.step, board, generations, topology="torus")
        if not np.array_equal(theirs(), ours()):
            raise SystemExit(f"the results for {shape} differ")
        calls = 2000 if board.size < 10_000 else 1
        turns = [(seconds(theirs, calls), seconds(ours, calls)) for _ in range(5)]
        slow, fast = np.min(turns, axis=0)
        print(f"{shape} x {generations}: {slow:.3g} s against {fast:.3g} s, {slow / fast:.1f}x")


if __name__ == "__main__":
    main()
