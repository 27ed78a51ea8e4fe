"""`step` against an independent NumPy step."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import swarlife

DTYPES = ["?", "u1", "i1", "<i2", ">u2", "i4", ">i8", "f2", ">f2", "f4", "<f8", ">f8", "g", "O"]
LAYOUTS = {
    "C": np.ascontiguousarray,
    "Fortran": np.asfortranarray,
    "reversed": lambda array: np.flip(np.flip(array).copy()),
    "spaced": lambda array: np.repeat(array, 3, axis=-1)[..., ::3],
}


def reference(board, generations, birth=(3,), survival=(2, 3), wraps=False):
    board = np.asarray(board).astype(int)
    height, width = board.shape[-2:]
    margins = [(0, 0)] * (board.ndim - 2) + [(1, 1), (1, 1)]
    for _ in range(generations):
        padded = np.pad(board, margins, mode="wrap" if wraps else "constant")
        around = [padded[..., y : y + height, x : x + width] for y in range(3) for x in range(3)]
        count = sum(around) - board
        board = np.where(board, np.isin(count, survival), np.isin(count, birth)).astype(int)
    return board


def soup(shape, seed=1):
    return np.random.default_rng(seed).integers(0, 2, shape, np.uint8)


@settings(derandomize=True, deadline=None, database=None, max_examples=300)
@given(
    boards=st.sampled_from([(), (), (1,), (2,), (65,), (257,)]),
    height=st.integers(1, 12),
    width=st.integers(1, 20) | st.integers(62, 67),
    dtype=st.sampled_from(DTYPES),
    layout=st.sampled_from(sorted(LAYOUTS)),
    generations=st.integers(0, 5),
    birth=st.sets(st.integers(0, 8)),
    survival=st.sets(st.integers(0, 8)),
    wraps=st.booleans(),
    in_place=st.booleans(),
    seed=st.integers(0, 99),
)
def test_any_array_and_rule(
    boards, height, width, dtype, layout, generations, birth, survival, wraps, in_place, seed
):
    start = soup((*boards, height, width), seed)
    array = LAYOUTS[layout](start.astype(dtype))
    rule = f"B{''.join(map(str, birth))}/S{''.join(map(str, survival))}"
    topology, out = "torus" if wraps else "plane", array if in_place else None
    result = swarlife.step(array, generations, rule=rule, topology=topology, out=out)
    assert result.dtype == array.dtype
    assert np.array_equal(result, reference(start, generations, [*birth], [*survival], wraps))
    assert result is array if in_place else np.array_equal(array, start)


def test_lists_odd_memory_and_empty_arrays():
    start = soup((9, 17))
    unaligned = np.frombuffer(b"\0" + start.astype("f8").tobytes(), "f8", offset=1).reshape(9, 17)
    bools_of_255 = (start * 255).view(bool)
    for array in [start.tolist(), unaligned, bools_of_255, np.where(start, 1.0, -0.0)]:
        assert np.array_equal(swarlife.step(array), reference(start, 1))
    repeated = np.broadcast_to(start, (3, 9, 17))
    assert np.array_equal(swarlife.step(repeated), reference(repeated, 1))
    assert swarlife.step(np.zeros((0, 4, 4))).shape == (0, 4, 4)


def test_out_may_overlap_in_any_way():
    array = soup((600, 6, 6))
    expected = reference(array, 2)
    assert np.array_equal(swarlife.step(array, 2, out=array[::-1]), expected)


@pytest.mark.parametrize("dtype", ["u1", "i8", "f4", "g", "O"])
def test_another_value_is_refused_with_its_index_and_out_is_untouched(dtype):
    array = soup((3, 4, 20)).astype(dtype)
    array[2, 1, 9] = 2
    before = array.copy()
    with pytest.raises(ValueError, match=r"array\[2, 1, 9\] is neither 0 nor 1"):
        swarlife.step(array, out=array)
    assert np.array_equal(array, before)


@pytest.mark.parametrize(
    ("arguments", "error", "message"),
    [
        ({"array": [[0, np.nan]]}, ValueError, r"array\[0, 1\]"),
        ({"array": [[0, 1], [1]]}, ValueError, "same length"),
        ({"array": [0, 1]}, ValueError, "shape"),
        ({"array": [["a"]]}, TypeError, "array must hold"),
        ({"generations": -1}, ValueError, "generations"),
        ({"generations": 1.5}, TypeError, "generations"),
        ({"rule": "B9"}, ValueError, "rule"),
        ({"rule": "Life:T5,5"}, ValueError, "suffix"),
        ({"topology": "donut"}, ValueError, "topology must be one of"),
        ({"topology": "sphere"}, ValueError, "square"),
        ({"engine": "hashlife"}, ValueError, "topology='infinite'"),
        ({"threads": 0}, ValueError, "threads"),
        ({"colour": "red"}, TypeError, "colour"),
        ({"out": np.zeros((3, 3))}, ValueError, "shape"),
        ({"out": np.broadcast_to(0, (1, 2))}, ValueError, "read-only"),
        ({"array": np.broadcast_to(False, (2**25, 2**25))}, MemoryError, "allocate|memory"),
    ],
)
def test_errors_name_the_argument(arguments, error, message):
    with pytest.raises(error, match=message):
        swarlife.step(**{"array": [[0, 1]], **arguments})


def test_an_ensemble_has_the_rows_of_single_universes():
    pandas = pytest.importorskip("pandas")
    columns = swarlife.ensemble(
        size=(12, 9),
        seeds=range(40, 0, -1),
        density=[0.3, 0.5],
        rule=["Life", "HighLife"],
        topology="torus",
        generations=60,
        until_cycle=True,
    )
    table = pandas.DataFrame(columns)
    assert len(table) == 160 and 0 < table.period.count() < 160
    for row in table.itertuples():
        universe = swarlife.Universe.soup(
            (12, 9), row.density, row.seed, rule=row.rule, topology="torus"
        )
        cycle = universe.advance_until_cycle(60) or (np.nan, np.nan)
        found = (universe.generation, universe.population, *cycle)
        assert np.array_equal(found, row[4:], equal_nan=True)
    boards = soup((70, 5, 8))
    populations = swarlife.ensemble(boards, generations=3)["population"]
    assert np.array_equal(populations, reference(boards, 3).sum(axis=(1, 2)))


@pytest.mark.parametrize("layout", sorted(LAYOUTS))
def test_a_large_batch_is_copied_by_several_threads(layout):
    boards = LAYOUTS[layout](soup((5001, 21, 35)))
    out = LAYOUTS[layout](np.zeros_like(boards))
    assert np.array_equal(swarlife.step(boards, out=out, threads=3), reference(boards, 1))
    boards[3000, 2, 1] = boards[4999, 0, 0] = 2
    with pytest.raises(ValueError, match=r"\[3000, 2, 1\]"):
        swarlife.step(boards, threads=3)
