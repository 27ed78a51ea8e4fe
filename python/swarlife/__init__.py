"""A fast, exact engine for Conway's Game of Life and its relatives.

`step` advances NumPy arrays. A `Universe` keeps a board or the infinite plane from call to call.
`ensemble` runs many soups and gives a table, and `census` counts the objects that they leave.
Try `print(swarlife.Universe.named("glider"))`, and go on with
`help(swarlife.step)` or `help(swarlife.Universe)`.

>>> import swarlife
>>> swarlife.step([[0, 0, 0], [1, 1, 1], [0, 0, 0]])
array([[0, 1, 0],
       [0, 1, 0],
       [0, 1, 0]])
"""

from . import _native
from ._choices import Area, MachineOptions, Progress, WorldOptions, devices, engines
from ._ensemble import ensemble, soups
from ._objects import Census, Identity, census, merge_censuses, name_in_life, patterns
from ._pictures import Picture
from ._step import step
from ._trajectory import trajectory
from ._universe import Cycle, Universe

__version__: str = _native.VERSION
__all__ = [
    "Area",
    "Census",
    "Cycle",
    "Identity",
    "MachineOptions",
    "Picture",
    "Progress",
    "Universe",
    "WorldOptions",
    "census",
    "devices",
    "engines",
    "ensemble",
    "merge_censuses",
    "name_in_life",
    "patterns",
    "soups",
    "step",
    "trajectory",
]
