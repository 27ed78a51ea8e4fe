"""Pictures and animations that show themselves in a notebook."""

from __future__ import annotations

import base64
import os
from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path

from ._choices import Area


@dataclass(frozen=True)
class Picture:
    """A PNG or an animated GIF."""

    data: bytes = field(repr=False)
    """The bytes of the picture's file."""
    format: str
    """The file's format, which is "png" or "gif"."""

    def save(self, path: str | os.PathLike[str]) -> None:
        """Writes the picture to a file."""
        Path(path).write_bytes(self.data)

    def _repr_png_(self) -> bytes | None:
        return self.data if self.format == "png" else None

    def _repr_html_(self) -> str | None:
        if self.format == "png":
            return None
        return f'<img src="data:image/gif;base64,{base64.b64encode(self.data).decode()}">'


def ratio(scale: float | None) -> tuple[int, int] | None:
    """Converts `scale` to (pixels per cell, cells per pixel), of which one is 1."""
    if scale is None:
        return None
    if 2**-63 < scale < 2**16:
        pixels, cells = max(round(scale), 1), max(round(1 / scale), 1)
        if abs(pixels / cells - scale) < 1e-6 * scale:
            return pixels, cells
    raise ValueError(f"scale must be a whole number such as 4, or such as 1/8, not {scale!r}")


def around(boxes: Iterable[Area | None]) -> Area:
    """Returns an area that holds all of `boxes`, with a small margin."""
    known = [box for box in boxes if box is not None] or [Area(0, 0, 1, 1)]
    x, y = min(box.x for box in known), min(box.y for box in known)
    width = max(box.x + box.width for box in known) - x
    height = max(box.y + box.height for box in known) - y
    margin = 2 + max(width, height) // 50
    return Area(x - margin, y - margin, width + 2 * margin, height + 2 * margin)


def check_is_no_image(path: str | os.PathLike[str], format: str | None) -> None:
    """Raises a `ValueError` that names the right method, if a universe is to be saved as an image."""
    kind = (format or os.path.splitext(os.fsdecode(path))[1].lstrip(".")).lower()
    if method := {"png": "picture", "gif": "animation"}.get(kind):
        raise ValueError(
            f"save writes cells, and not a {kind.upper()}; use .{method}().save({os.fspath(path)!r})"
        )
