"""Draws cells as text, for `print(universe)`."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from numpy.typing import NDArray

from ._choices import Area

_MOST_COLUMNS = 80
_MOST_ROWS = 40


def drawing(
    label: str, board: Area | None, box: Area | None, cells_in: Callable[[Area], NDArray[Any]]
) -> str:
    """Returns `label`, followed by rows of text that show the cells which `cells_in` gives.

    The rows cover the `board` if there is one and it fits in a terminal. Otherwise they cover the
    middle of `box`, the bounding box of the live cells.
    """
    fits = board and board.width <= _MOST_COLUMNS and board.height <= _MOST_ROWS
    wanted = board if fits else box
    if wanted is None:
        return f"{label}\nno live cells"
    width, height = min(wanted.width, _MOST_COLUMNS), min(wanted.height, _MOST_ROWS)
    x, y = wanted.x + (wanted.width - width) // 2, wanted.y + (wanted.height - height) // 2
    shown = Area(x, y, width, height)
    cells = cells_in(shown)
    # States from 10 up all get the last symbol.
    symbols = ".*" if cells.max() <= 1 else ".123456789#"
    lines = [label, *("".join(symbols[min(state, 10)] for state in row) for row in cells)]
    if shown != (board or box):
        lines.append(f"This shows only {width}x{height} cells, from x = {x}, y = {y}.")
    return "\n".join(lines)
