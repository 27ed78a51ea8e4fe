"""`Universe`, which keeps its cells and its engine from one call to the next.

The cells live in a native `World`. The methods here check their arguments, call it, and convert
its results to Python's own types.
"""

from __future__ import annotations

import os
from collections.abc import Callable, Iterator
from typing import TYPE_CHECKING, Any, Literal, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, DTypeLike, NDArray

from . import _choices, _pictures, _text
from ._choices import (
    MAX_U64,
    Area,
    Machine,
    Progress,
    Size,
    WorldChoices,
    WorldOptions,
    coordinate,
    whole_number,
)
from ._native import Rule, World
from ._objects import Identity, by_count, optional_limit
from ._pictures import Picture

if TYPE_CHECKING:
    from typing_extensions import Unpack

# The longer side of a picture or an animation, in pixels, unless a scale is given.
_DEFAULT_PIXELS = 512
_MOST_FRAMES = 100_000


class Cycle(NamedTuple):
    """The generation at which a board starts to repeat, and its period."""

    transient: int
    """The first generation that lies on the cycle."""
    period: int
    """The smallest period."""


class Universe:
    """Cells on a bounded board or on the infinite plane, with a rule and an engine.

    On a board, x and y count from the top left cell. On the infinite plane they are Golly's.
    In both, y grows downwards. A size is (width, height), and an array's shape (height, width).

    Methods that advance release the GIL. Ctrl-C stops them at a whole generation, which
    `generation` then gives. One universe must not be used by two threads at once.
    """

    def __init__(
        self,
        cells: ArrayLike | None = None,
        *,
        size: Size | None = None,
        **options: Unpack[WorldOptions],
    ) -> None:
        """Copies an array of states as the board. See `WorldOptions` for the options.

        A state is 0 or 1, unless the rule has more than two states.

        With `topology="infinite"` the array is centred on the origin. Without an array, the
        universe is empty: a board if it has a size, and else the infinite plane.

        `cells` may also be another universe. Its rule, topology and noise are then the defaults,
        and the new universe starts at generation 0.
        """
        self._machine = _choices.machine(options, WorldOptions)
        self._world = world_of_cells(cells, _choices.world(size, options), self._machine)

    @classmethod
    def open(
        cls,
        path: str | os.PathLike[str],
        *,
        size: Size | None = None,
        **options: Unpack[WorldOptions],
    ) -> Universe:
        """Reads a file in any of swarlife's formats, with its own rule and world by default."""
        machine = _choices.machine(options, WorldOptions)
        return cls._wrap(World.of_file(path, _choices.world(size, options), machine), machine)

    @classmethod
    def from_text(
        cls, text: str | bytes, *, size: Size | None = None, **options: Unpack[WorldOptions]
    ) -> Universe:
        """Reads what a file would hold, such as the RLE "bo$2bo$3o!"."""
        machine = _choices.machine(options, WorldOptions)
        content = text.encode() if isinstance(text, str) else text
        return cls._wrap(World.of_bytes(content, _choices.world(size, options), machine), machine)

    @classmethod
    def named(
        cls, name: str, *, size: Size | None = None, **options: Unpack[WorldOptions]
    ) -> Universe:
        """Makes a pattern that `swarlife.patterns()` lists, such as "glider", or an apgcode's object."""
        machine = _choices.machine(options, WorldOptions)
        return cls._wrap(World.of_name(name, _choices.world(size, options), machine), machine)

    @classmethod
    def soup(
        cls,
        size: Size,
        density: float = 0.5,
        seed: int = 1,
        *,
        symmetry: str | None = None,
        soup_prefix: str | None = None,
        **options: Unpack[WorldOptions],
    ) -> Universe:
        """Makes a random board, which is the same as the command line's on every machine.

        `symmetry` and `soup_prefix` are as for `census`. With either, the default topology is
        "infinite".
        """
        machine, world = _choices.machine(options, WorldOptions), _choices.world(size, options)
        if symmetry is not None or soup_prefix is not None:
            world = _choices.infinite_by_default(world)
        soups = _choices.soup_choices(size, density, symmetry, soup_prefix)
        return cls._wrap(World.of_soup(soups, whole_number("seed", seed), world, machine), machine)

    @classmethod
    def _wrap(cls, world: World, machine: Machine) -> Universe:
        """Makes a universe around an existing native world."""
        universe = cls.__new__(cls)
        universe._world, universe._machine = world, machine
        return universe

    @property
    def rule(self) -> str:
        """The rule's spelling or name, such as "B3/S23"."""
        return self._world.facts()[0]

    @property
    def states(self) -> int:
        """The number of states that a cell can have under the rule, from 2 to 256."""
        return self._world.states()

    @property
    def topology(self) -> str:
        """The name of the world's topology, such as "torus" or "infinite"."""
        return self._world.facts()[1]

    @property
    def size(self) -> tuple[int, int] | None:
        """The board's width and height, or None on the infinite plane."""
        return self._world.facts()[2]

    @property
    def update_probability(self) -> float:
        """The probability that a cell takes the rule's result in a generation."""
        return self._world.noise()[0]

    @property
    def noise(self) -> float:
        """The probability that a cell is flipped in a generation."""
        return self._world.noise()[1]

    @property
    def noise_seed(self) -> int:
        """The seed of the random updates and flips."""
        return self._world.noise()[2]

    @property
    def engine(self) -> str:
        """The engine that ran last. For "auto", that is the one that it chose."""
        return self._world.facts()[3]

    @property
    def device(self) -> str | None:
        """The GPU that ran last, or None for the CPU."""
        return self._world.facts()[4]

    @property
    def generation(self) -> int:
        """The number of the current generation."""
        return self._world.generation()

    @property
    def population(self) -> int:
        """The number of live cells, which are those whose state is not 0."""
        return self._world.population()

    @property
    def cells_by_state(self) -> list[int]:
        """The number of cells in each state, from state 1 on. Their sum is the population."""
        return self._world.cells_by_state()

    @property
    def digest(self) -> str:
        """A hash of the cells, which is the same on every engine, machine and release."""
        return self._world.digest()

    @property
    def bounding_box(self) -> Area | None:
        """The smallest area that holds the live cells, or None if there are none."""
        box = self._world.bounding_box()
        return box and Area(*box)

    def cell(self, x: int, y: int) -> int:
        """Returns the state of one cell, which is 0 outside a board."""
        return self._world.state(coordinate("x", x), coordinate("y", y))

    def set_cell(self, x: int, y: int, state: int = 1) -> Universe:
        """Sets the state of one cell in place, and returns this universe."""
        state = whole_number("state", int(state) if isinstance(state, np.bool_) else state, 0, 255)
        self._world.set_state(coordinate("x", x), coordinate("y", y), state)
        return self

    def advance(self, generations: int = 1, *, progress: Progress = False) -> Universe:
        """Advances in place, and returns this universe."""
        generations = whole_number("generations", generations)
        with _choices.reporting(progress, generations, "generation") as report:
            self._world.advance(generations, report)
        return self

    def advance_until_cycle(self, limit: int | None = None) -> Cycle | None:
        """Advances a board until it is seen to repeat, for at most `limit` generations.

        Returns the cycle, or None if none was found.
        """
        generations, cycle = self._world.find_cycle(
            MAX_U64 if limit is None else whole_number("limit", limit)
        )
        self._world.advance(generations, None)
        return cycle and Cycle(*cycle)

    def statistics(
        self, generations: int, every: int = 1, *, changes: bool = False, progress: Progress = False
    ) -> dict[str, NDArray[Any]]:
        """Advances, and returns the columns `generation` and `population`.

        There is a row for the start, for every `every` generations, and for the end. `changes`
        adds `births` and `deaths` in the one generation before each row, and is much slower.
        """
        first, offsets = self.generation, _choices.sample_offsets(generations, every)
        columns = {"generation": [first + offset for offset in offsets]}
        with _choices.reporting(progress, offsets[-1], "generation") as report:
            if changes:
                rows = [(self.population, 0, 0)]
                for _ in self._advance_to_each([offset - 1 for offset in offsets[1:]], report):
                    births, deaths = self._world.changes()
                    rows.append((self.population, births, deaths))
                for index, name in enumerate(("population", "births", "deaths")):
                    columns[name] = [row[index] for row in rows]
            else:
                counts = self._world.populations(offsets[-1], int(every), report)
                columns["population"] = counts + [self.population] * (len(offsets) - len(counts))
        return {
            name: np.array(column, np.int64 if max(column) < 2**63 else object)
            for name, column in columns.items()
        }

    def trajectory(
        self,
        generations: int,
        every: int = 1,
        *,
        window: tuple[int, int, int, int] | None = None,
        dtype: DTypeLike = np.uint8,
        progress: Progress = False,
    ) -> NDArray[Any]:
        """Advances, and returns the cells as an array of shape (frames, rows, columns).

        There is a frame for the start, for every `every` generations, and for the end. By default
        the window is the board, or on the infinite plane all that the pattern reaches.
        """
        offsets = _choices.sample_offsets(generations, every)
        area = self._area_to_show(window, offsets)
        frames = _choices.empty((len(offsets), area.height, area.width), dtype)
        with _choices.reporting(progress, offsets[-1], "generation") as report:
            for index in self._advance_to_each(offsets, report):
                self._world.window(area.x, area.y, frames[index])
        return frames

    def _advance_to_each(
        self, offsets: list[int], report: Callable[[float], None] | None
    ) -> Iterator[int]:
        """Advances to each of `offsets`, counted from now, and yields its index on arrival."""
        first = self.generation
        for index, offset in enumerate(offsets):
            self._world.advance(first + offset - self.generation, None)
            yield index
            if report:
                report(self.generation - first)

    def _area_to_show(self, window: tuple[int, int, int, int] | None, offsets: list[int]) -> Area:
        """Returns `window`, else the board, else an area that holds the pattern at all `offsets`."""
        if window is not None:
            return _choices.area(window)
        if (size := self.size) is not None:
            return Area(0, 0, *size)
        ahead = self.copy() if offsets[-1] else self
        return _pictures.around(ahead.bounding_box for _ in ahead._advance_to_each(offsets, None))

    def to_numpy(
        self, window: tuple[int, int, int, int] | None = None, dtype: DTypeLike = np.uint8
    ) -> NDArray[Any]:
        """Returns a copy of the cells in `window`, which is (x, y, width, height).

        The default window is the board, or on the infinite plane the bounding box. `dtype` must
        be able to hold every state of the rule, so it may be bool only if there are two.
        """
        if window is None and self.size is None:
            window = self.bounding_box or Area(0, 0, 0, 0)
        area = self._area_to_show(window, [0])
        cells = _choices.empty((area.height, area.width), dtype)
        self._world.window(area.x, area.y, cells)
        return cells

    def __array__(self, dtype: DTypeLike | None = None, copy: bool | None = None) -> NDArray[Any]:
        if copy is False:
            raise ValueError("a universe keeps a bit for each cell, so an array of it is a copy")
        return self.to_numpy(dtype=np.uint8 if dtype is None else dtype)

    def to_text(self, format: str = "rle") -> str:
        """Returns the content of a file in a text format, such as "rle", "cells" or "text"."""
        if format in ("pbm", "pgm", "npy", "swl"):
            raise ValueError(f"format {format!r} is not text; use save")
        return self._world.write(format).decode()

    def save(self, path: str | os.PathLike[str], format: str | None = None) -> None:
        """Writes a file, by default in the format that its extension stands for.

        An existing file is replaced whole or not at all. For an image, use `picture` or `animation`.
        """
        _pictures.check_is_no_image(path, format)
        self._world.save(path, format)

    def copy(self) -> Universe:
        """Returns a second universe with the same cells, generation and options."""
        return self._wrap(self._world.copy(), self._machine)

    def moved(self, dx: int = 0, dy: int = 0) -> Universe:
        """Returns a copy that is moved right by `dx` and down by `dy`. Cells wrap on a torus."""
        return self._wrap(
            self._world.moved(coordinate("dx", dx), coordinate("dy", dy)), self._machine
        )

    def turned(self, quarters: int = 1) -> Universe:
        """Returns a copy that is turned clockwise by `quarters` right angles.

        A pattern on the infinite plane keeps the top left corner of its bounding box.
        """
        return self._wrap(self._world.turned(coordinate("quarters", quarters)), self._machine)

    def flipped(self, sides: Literal["left-right", "top-bottom"] = "left-right") -> Universe:
        """Returns a mirror image, flipped within the board or the bounding box."""
        if sides not in ("left-right", "top-bottom"):
            raise ValueError(f"sides must be 'left-right' or 'top-bottom', not {sides!r}")
        return self._wrap(self._world.flipped(sides == "left-right"), self._machine)

    def pasted(self, other: Universe | ArrayLike, dx: int = 0, dy: int = 0) -> Universe:
        """Returns a copy with the live cells of `other` added, each moved by (dx, dy).

        They keep their states, and replace the cells that they land on. `a | b` is the same as `a.pasted(b)`.
        """
        if isinstance(other, Universe):
            added = other._world.copy() if other is self else other._world
        else:
            choices = _choices.world(None, {})._replace(rule=self._world.rule())
            added = world_of_cells(other, choices, _choices.machine({}))
        world = self._world.pasted(added, coordinate("dx", dx), coordinate("dy", dy))
        return self._wrap(world, self._machine)

    def __or__(self, other: Universe) -> Universe:
        return self.pasted(other) if isinstance(other, Universe) else NotImplemented

    def __xor__(self, other: Universe) -> Universe:
        """Returns a copy whose live cells are those that differ between this universe and `other`.

        The two must be boards of one size, or both infinite.
        """
        if not isinstance(other, Universe):
            return NotImplemented
        compared = other._world.copy() if other is self else other._world
        return self._wrap(self._world.difference(compared), self._machine)

    def has_same_cells(self, other: Universe) -> bool:
        """Returns whether `other` has the same size, and every cell in the same state.

        Rules and generations are not compared. `==` only tells whether two are the same object.
        """
        if not isinstance(other, Universe):
            raise TypeError(f"other must be a Universe, not {type(other).__name__}")
        return self.size == other.size and (self ^ other).population == 0

    def picture(
        self, window: tuple[int, int, int, int] | None = None, scale: float | None = None
    ) -> Picture:
        """Draws the cells as a PNG.

        `scale` is the pixels per cell, such as 4 or 1/8. By default the picture's longer side is
        fitted to 512 pixels.
        """
        area = self._area_to_show(window, [0])
        return Picture(self._world.png(area, _pictures.ratio(scale), _DEFAULT_PIXELS), "png")

    def animation(
        self,
        generations: int = 100,
        every: int = 1,
        *,
        window: tuple[int, int, int, int] | None = None,
        scale: float | None = None,
        fps: int = 20,
    ) -> Picture:
        """Draws the coming generations as a GIF, without changing this universe."""
        if (
            whole_number("generations", generations) // whole_number("every", every, 1)
            >= _MOST_FRAMES
        ):
            raise ValueError(f"that would be over {_MOST_FRAMES:,} frames; make every larger")
        offsets = _choices.sample_offsets(generations, every)
        steps = [later - earlier for earlier, later in zip([0, *offsets], offsets, strict=False)]
        area, ratio = self._area_to_show(window, offsets), _pictures.ratio(scale)
        content = self._world.copy().gif(
            area, ratio, _DEFAULT_PIXELS, steps, whole_number("fps", fps, 1, 50)
        )
        return Picture(content, "gif")

    def identify(self, limit: int | None = None) -> Identity:
        """Finds what kind of pattern the cells are on the infinite plane, without changing them.

        The search gives up after `limit` generations. By default it gives up after 131,072, or when
        the pattern explodes. With more than two states, a pattern is only seen to repeat or to die
        out as a whole, and has no apgcode or census.
        """
        fields = self._world.identify(optional_limit(limit))
        fields["census"] = fields["census"] and by_count(fields["census"])
        fields["emits"] = fields["emits"] and by_count(fields["emits"])
        return Identity(**fields)

    def census(self, limit: int | None = None) -> dict[str, int]:
        """Runs a copy in the same world until it settles, and counts its objects by apgcode.

        Raises:
            ValueError: If the copy has not settled within `limit`, which is as for `identify`.
        """
        return by_count(self._world.census(optional_limit(limit)))

    def core(self) -> Area | None:
        """Returns the bounding box without small, lone spaceships, for use as a picture's window."""
        found = self._world.core()
        return None if found is None else Area(*found)

    def _repr_png_(self) -> bytes:
        return self.picture().data

    def __repr__(self) -> str:
        size = self.size
        world = self.topology if size is None else f"{size[0]}x{size[1]} {self.topology}"
        return f"<Universe: {world}, {self.rule}, generation {self.generation:,}>"

    def __str__(self) -> str:
        """Returns the label and the cells as text, or the middle of the cells if they are many."""
        whole = Area(0, 0, *self.size) if self.size else None
        return _text.drawing(repr(self), whole, self.bounding_box, self.to_numpy)

    def __copy__(self) -> Universe:
        return self.copy()

    def __getstate__(self) -> tuple[bytes, Machine]:
        # The cells are stored as a snapshot, which every later release can open.
        return self._world.write("swl"), self._machine

    def __setstate__(self, state: tuple[bytes, Machine]) -> None:
        snapshot, self._machine = state
        self._world = World.of_bytes(snapshot, _choices.world(None, {}), self._machine)


def world_of_cells(
    cells: ArrayLike | None, world: WorldChoices, machine: Machine, *, continues: bool = False
) -> World:
    """Copies nothing, an array, or a universe whose rule and topology are then the defaults.

    If the copy `continues` the universe, its noise or a rule with B0 goes on as it would have.
    """
    if cells is None:
        return World.of_nothing(world, machine)
    if isinstance(cells, str | bytes | os.PathLike):
        raise TypeError(
            "cells must be an array; use Universe.open, Universe.named or Universe.from_text"
        )
    generation = 0
    if isinstance(cells, Universe):
        keeps_world = (
            world.topology is None and not _choices.has_suffix(world.rule) and world.at is None
        )
        given = cells._world.rule() if world.rule is None else world.rule
        rule = Rule.find(given, world.search) if isinstance(given, str) else given
        if cells.size is not None and world.topology != "infinite":
            pairs = zip(world.noise, cells._world.noise(), strict=True)
            noise = _choices.noise_choices(*(own if new is None else new for new, own in pairs))
            world = world._replace(noise=noise)
            if continues and noise[:2] != (1, 0):
                generation = cells.generation
        if keeps_world and (world.size is None or cells.size is not None):
            world = world._replace(rule=cells._world.with_suffix(rule))
            return World.of_world(cells._world, world, machine, continues)
        world = world._replace(rule=rule)
    array = _choices.cells_of("cells", cells)
    if array.ndim != 2:
        raise ValueError(f"cells must have the shape (rows, columns), not {array.shape}")
    if world.at is not None:
        raise ValueError("an array is its own board; to place it on another, use pasted")
    return World.of_array(array, world, machine, generation)
