"""Rules with more than two states, against independent NumPy steps."""

import copy
import io
import pickle

import numpy as np
import PIL.Image
import pytest
from test_step import DTYPES, LAYOUTS

import swarlife
from swarlife import Universe

STAR_WARS = "345/2/4"
# Under this rule, the states 1 and 2 change places.
SWAP = """@RULE Swap
@TABLE
n_states:3
neighborhood:oneDimensional
symmetries:none
var a={0,1,2}
var b={a}
1,a,b,2
2,a,b,1
@COLORS
0 1 2 3
1 200 0 0
2 0 0 200
"""


def neighbours_in_state_1(board, wraps):
    height, width = board.shape[-2:]
    margins = [(0, 0)] * (board.ndim - 2) + [(1, 1), (1, 1)]
    padded = np.pad(board == 1, margins, mode="wrap" if wraps else "constant").astype(int)
    around = [padded[..., y : y + height, x : x + width] for y in range(3) for x in range(3)]
    return sum(around) - (board == 1)


def reference(board, generations, rule=STAR_WARS, wraps=False):
    """Advances under WireWorld, or under a Generations rule such as "345/2/4"."""
    board = np.asarray(board).astype(int)
    for _ in range(generations):
        count = neighbours_in_state_1(board, wraps)
        if rule == "WireWorld":
            board = np.choose(board, [0, 2, 3, np.where(np.isin(count, (1, 2)), 1, 3)])
            continue
        survival, birth, states = rule.split("/")
        is_born = (board == 0) & np.isin(count, [*map(int, birth)])
        survives = (board == 1) & np.isin(count, [*map(int, survival)])
        board = np.where(is_born | survives, 1, np.where(board, (board + 1) % int(states), 0))
    return board


def soup(shape, states=4):
    """Returns random states, of which enough are 0 and 1 for cells to be born."""
    random = np.random.default_rng(1)
    return random.integers(0, random.choice([2, states], shape)).astype(np.uint8)


@pytest.fixture
def swap_file(tmp_path):
    # The colon must not be taken for the start of a suffix.
    folder = tmp_path / ("rules" if tmp_path.drive else "my:rules")
    folder.mkdir()
    (folder / "Swap.rule").write_text(SWAP)
    return folder / "Swap.rule"


@pytest.mark.parametrize("dtype", DTYPES[1:])
@pytest.mark.parametrize("layout", sorted(LAYOUTS))
def test_step_takes_any_array(dtype, layout):
    most = 128 if dtype == "i1" else 256
    for shape, rule, states in [
        ((5, 67), "WireWorld", 4),
        ((3, 4, 9), STAR_WARS, 4),
        ((2, 9, 130), f"23/23/{most}", most),
    ]:
        start = soup(shape, states)
        array, expected = LAYOUTS[layout](start.astype(dtype)), reference(start, 3, rule, True)
        result = swarlife.step(array, 3, rule=rule, topology="torus")
        assert result.dtype == array.dtype and np.array_equal(result, expected)
        assert swarlife.step(array, 3, rule=rule, topology="torus", out=array) is array
        assert np.array_equal(array, expected)


def test_lists_bools_and_an_overlapping_out():
    start = soup((20, 6, 6))
    expected = reference(start, 2)
    assert np.array_equal(swarlife.step(start.tolist(), 2, rule="Star Wars"), expected)
    assert np.array_equal(swarlife.step(np.where(start, start, -0.0), 2, rule=STAR_WARS), expected)
    out = np.empty(start.shape, "f4")
    assert np.array_equal(
        swarlife.step(start > 0, 2, rule=STAR_WARS, out=out), reference(start > 0, 2)
    )
    assert np.array_equal(swarlife.step(start, 2, rule=STAR_WARS, out=start[::-1]), expected)


@pytest.mark.parametrize(
    ("dtype", "value"),
    [("u1", 4), ("i1", -1), (">i2", 257), ("i8", -255), ("g", 2.5), ("O", 4), ("O", None)]
    + [(dtype, it) for dtype in ("f2", ">f4", "f8") for it in (4, 0.5, 2.5, -1, 256, np.nan)],
)
def test_a_value_that_is_no_state_is_refused_with_its_index(dtype, value):
    array = soup((3, 4, 20)).astype(dtype)
    array[2, 1, 9] = value
    out = np.zeros(array.shape, np.uint8)
    with pytest.raises(ValueError, match=r"array\[2, 1, 9\] is not a state of 345/2/4.*0 to 3"):
        swarlife.step(array, rule=STAR_WARS, out=out)
    assert not out.any()
    with pytest.raises(ValueError, match=r"boards\[2, 1, 9\]"):
        swarlife.ensemble(array, rule=STAR_WARS)
    with pytest.raises(ValueError, match=r"cells\[1, 9\]"):
        Universe(array[2], rule=STAR_WARS)


def test_whatever_would_merge_states_is_refused(tmp_path):
    start = soup((5, 9))
    universe = Universe(start, rule=STAR_WARS)
    for call in [
        lambda: swarlife.step(start > 0, rule=STAR_WARS),
        lambda: swarlife.step(start, rule=STAR_WARS, out=start > 0),
        lambda: swarlife.step(start.astype("i1"), rule="/2/129"),
        lambda: swarlife.step(universe, out=start > 0),
        lambda: universe.to_numpy(dtype=bool),
        lambda: universe.trajectory(3, dtype=bool),
        lambda: np.asarray(universe, bool),
    ]:
        with pytest.raises(TypeError, match="cannot hold the (4|129) states"):
            call()
    for call in [
        lambda: universe.to_text("cells"),
        lambda: universe.save(tmp_path / "a.pbm"),
        lambda: Universe(universe, rule="Life"),
        lambda: Universe(size=9).pasted(universe),
        lambda: Universe(start, rule=STAR_WARS, engine="swar"),
        universe.census,
        universe.core,
    ]:
        with pytest.raises(ValueError, match="states"):
            call()
    with pytest.raises(ValueError, match=r"array\[0, 0\]"):
        swarlife.step(np.array([[-56]], "i1"), rule="/2/256", out=np.empty((1, 1)))
    assert universe.generation == 0 and not any(tmp_path.iterdir())


@pytest.mark.parametrize("rule", [STAR_WARS, "WireWorld"])
def test_a_universe_advances_and_counts_its_states(rule):
    start = soup((9, 70))
    universe = Universe(start, rule=rule)
    frames = universe.trajectory(7, every=3)
    assert np.array_equal(frames, [reference(start, it, rule) for it in (0, 3, 6, 7)])
    assert (universe.states, universe.population) == (4, np.count_nonzero(frames[3]))
    assert universe.cells_by_state == np.bincount(frames[3].ravel(), minlength=4)[1:].tolist()
    plane = Universe(start, rule=rule, topology="infinite", engine="hashlife")
    x, y, width, height = plane.bounding_box
    window = plane.advance(7).to_numpy((x - 7, y - 7, width + 14, height + 14))
    assert np.array_equal(window, reference(np.pad(start, 7), 7, rule))


def test_two_states_are_counted_too():
    glider = Universe.from_text("bo$2bo$3o!")
    assert (glider.states, glider.cells_by_state) == (2, [5])


@pytest.mark.parametrize("topology", ["torus", "infinite"])
def test_editing_keeps_states(topology):
    universe = Universe(soup((5, 70)), rule=STAR_WARS, topology=topology)
    cells, (x, y, _, _) = soup((5, 70)), universe.bounding_box
    assert np.array_equal(universe.turned(), np.rot90(cells, -1))
    assert np.array_equal(universe.flipped(), cells[:, ::-1])
    assert np.array_equal(universe.moved(3, 1).moved(-3, -1), cells)
    cells[1, 2:5:2] = 3, 2
    assert np.array_equal(universe.pasted([[3, 0, 2]], x + 2, y + 1), cells)
    with pytest.raises(ValueError, match=r"\[0, 1\]"):
        universe.pasted([[3, 4]])


@pytest.mark.parametrize("name", ["a.rle", "a.mc", "a.swl", "a.npy", "a.pgm"])
def test_files_keep_states(name, tmp_path):
    universe = Universe(soup((5, 70)), rule=STAR_WARS)
    universe.save(tmp_path / name)
    options = {"rule": STAR_WARS} if name in ("a.npy", "a.pgm") else {}
    opened = Universe.open(tmp_path / name, **options)
    assert opened.rule == STAR_WARS and np.array_equal(opened, universe)


def test_a_rule_file_is_found_by_path_and_by_name(swap_file, tmp_path, monkeypatch):
    text, folder = "x = 2, y = 1, rule = Swap\nAB!", swap_file.parent
    monkeypatch.delenv("SWARLIFE_RULES", raising=False)
    for options in [
        {"rule": swap_file},
        {"rule": str(swap_file)},
        {"rule": "Swap", "rule_path": folder},
        {"rule": "Swap", "rule_path": [tmp_path, str(folder)]},
    ]:
        assert swarlife.step(np.array([[1, 2]]), **options).tolist() == [[2, 1]]
        assert Universe([[1, 2]], **options).advance().to_numpy().tolist() == [[2, 1]]
        assert swarlife.ensemble([[[1, 2]]], **options)["rule"].tolist() == ["Swap"]
        assert Universe(Universe(size=3, topology="torus"), **options).topology == "torus"
    (folder / "a.rle").write_text(text)
    assert Universe.open(folder / "a.rle").states == 3
    assert Universe.open(folder / "a.rle", rule="Swap").states == 3
    assert Universe.from_text(text, rule_path=folder).states == 3
    assert Universe.from_text(f"{text}\n{SWAP}").states == 3
    for call in (lambda: Universe.from_text(text), lambda: swarlife.step([[1]], rule="Swap")):
        with pytest.raises(ValueError, match=r"Swap\.rule"):
            call()
    with pytest.raises(TypeError, match="rule_path"):
        Universe(rule_path=3)
    (tmp_path / "Swap.rule").write_text(SWAP)
    monkeypatch.setenv("SWARLIFE_RULES", str(tmp_path))
    assert Universe.from_text(text).states == 3
    assert swarlife.step(np.array([[1, 2]]), rule="Swap").tolist() == [[2, 1]]


@pytest.mark.parametrize("suffix", ["", ":T3,1"])
def test_a_rule_is_passed_on_without_its_file(swap_file, suffix):
    universe = Universe([[1, 0, 2]], rule=f"{swap_file}{suffix}")
    swap_file.write_text(SWAP.replace("2,a,b,1", "2,a,b,0"))
    namesake = Universe([[1, 0, 2]], rule=f"{swap_file}{suffix}")
    swap_file.unlink()
    others = [universe.copy(), copy.deepcopy(universe), pickle.loads(pickle.dumps(universe))]
    for other in [*others, Universe(universe)]:
        assert (other.rule, other.topology) == ("Swap", universe.topology)
        assert other.advance().to_numpy().tolist() == [[2, 0, 1]]
    assert swarlife.step(universe, topology="infinite").tolist() == [[2, 0, 1]]
    assert swarlife.step(universe, out=np.empty((1, 3))).tolist() == [[2, 0, 1]]
    assert swarlife.step([universe, others[2]]).tolist() == [[[2, 0, 1]], [[1, 0, 2]]]
    assert swarlife.ensemble([universe], until_cycle=True)["period"].tolist() == [2]
    assert universe.advance_until_cycle() == (0, 2)
    with pytest.raises(ValueError, match="different rule files"):
        swarlife.step([universe, namesake])


def test_history_has_its_marks_only_on_request():
    text = "x = 3, y = 1, rule = LifeHistory\n3A!"
    assert Universe.from_text(text).rule == "B3/S23"
    marked, expected = Universe.from_text(text, keep_marks=True), [[0, 1, 0], [2, 1, 2], [0, 1, 0]]
    for other in (marked, Universe(marked), pickle.loads(pickle.dumps(marked))):
        assert other.states == 7 and swarlife.step(other).tolist() == expected
    blinker = np.array([[0, 0, 0], [1, 1, 1], [0, 0, 0]])
    for rule in ("LifeHistory", "B3/S23History"):
        assert np.array_equal(swarlife.step(blinker, rule=rule), blinker.T)
        assert swarlife.step(blinker, rule=rule, keep_marks=True).tolist() == expected


def test_an_ensemble_mixes_numbers_of_states():
    rules = ["23/3/2", STAR_WARS, "/2/3"]
    table = swarlife.ensemble(size=12, seeds=range(3), rule=rules, generations=4)
    soups = [Universe.soup(12, seed=seed) for seed in range(3)]
    expected = [np.count_nonzero(reference(it, 4, rule)) for rule in rules for it in soups]
    assert table["population"].tolist() == expected


def test_a_spaceship_is_identified():
    found = Universe([[1, 1], [2, 2]], rule="Brian's Brain", topology="infinite").identify()
    assert (found.kind, found.period, found.displacement) == ("spaceship", 1, (0, -1))


def test_pictures_have_the_rules_colours(swap_file):
    universe, colours = Universe([[1, 0, 2]], rule=swap_file), [[200, 0, 0], [1, 2, 3], [0, 0, 200]]
    picture = PIL.Image.open(io.BytesIO(universe.picture(scale=1).data))
    assert np.asarray(picture.convert("RGB")).tolist() == [colours]
    animation = PIL.Image.open(io.BytesIO(universe.animation(1, scale=1).data))
    animation.seek(1)
    assert np.asarray(animation.convert("RGB")).tolist() == [colours[::-1]]


def test_b0_goes_on_from_an_odd_generation_of_the_infinite_plane():
    universe = Universe.from_text("bo$2bo$3o!", rule="B03/S23").advance(3)
    expected = universe.copy().advance(4)
    assert Universe(universe).advance(4).digest != expected.digest
    assert np.array_equal(swarlife.step(universe, 4), expected)
    assert pickle.loads(pickle.dumps(universe)).advance(4).digest == expected.digest


@pytest.mark.parametrize("shape", [(41, 70), (3, 20, 23)])
def test_larger_than_life_agrees_with_numpy(shape):
    board = expected = np.random.default_rng(5).random(shape) < 0.4
    for _ in range(3):
        shifts = [(dy, dx) for dy in range(-5, 6) for dx in range(-5, 6)]
        counts = sum(np.roll(expected, shift, (-2, -1)).astype(int) for shift in shifts)
        expected = (counts >= 34) & (counts <= np.where(expected, 58, 45))
    assert expected.any()
    assert np.array_equal(swarlife.step(board, 3, rule="Bosco", topology="torus"), expected)


def test_a_universe_under_larger_than_life_survives_pickling():
    universe = Universe.from_text("x = 3, y = 2, rule = R2,C4,S1-5,B2-3,NN\n3A$ABC!")
    copied = pickle.loads(pickle.dumps(universe))
    for each in (universe, copied):
        each.advance(5)
    assert (copied.rule, copied.states) == ("R2,C4,S1-5,B2-3,NN", 4)
    assert copied.to_numpy().max() == 3
    assert np.array_equal(copied.to_numpy(), universe.to_numpy())
