"""`Universe`: making, advancing, editing, showing and keeping."""

import copy
import io
import pickle
from pathlib import Path

import numpy as np
import PIL.Image
import pytest
from test_step import reference, soup

import swarlife
from swarlife import Area, Universe

GLIDER = "bo$2bo$3o!"


@pytest.mark.parametrize("engine", sorted(set(swarlife.engines()) - {"gpu", "hashlife"}))
def test_every_engine_on_a_board(engine):
    start = soup((31, 70))
    universe = Universe(start, topology="torus", engine=engine).advance(20)
    assert np.array_equal(universe, reference(start, 20, wraps=True))
    assert (universe.generation, universe.size) == (20, (70, 31))


def test_a_gpu_if_there_is_one():
    try:
        universe = Universe(soup((31, 70)), engine="gpu", device="wgpu").advance(9)
    except RuntimeError as error:
        pytest.skip(f"no adapter: {error}")
    assert np.array_equal(universe, reference(soup((31, 70)), 9))
    assert universe.device.startswith("wgpu:")


def test_the_infinite_plane():
    glider = Universe.from_text(GLIDER).advance(2**40)
    assert (glider.bounding_box, glider.population) == (Area(2**38, 2**38, 3, 3), 5)
    assert glider.to_numpy((2**38 - 1, 2**38, 3, 1), bool).tolist() == [[False, False, True]]
    assert Universe().bounding_box is None and Universe().to_numpy().shape == (0, 0)
    with pytest.raises(OverflowError, match=r"2\^64"):
        glider.advance(2**64 - 1)


@pytest.mark.parametrize("options", [{"rule": "HighLife:K9*,7"}, {"topology": "infinite"}])
def test_copies_pickles_and_files_keep_everything(options, tmp_path):
    universe = Universe.soup((9, 7), **options).advance(5)
    universe.save(tmp_path / "a.rle")
    others = [universe.copy(), copy.copy(universe), copy.deepcopy(universe)]
    others += [pickle.loads(pickle.dumps(universe)), Universe.open(tmp_path / "a.rle")]
    expected = universe.advance(9).to_text()
    assert [other.advance(9).to_text() for other in others] == [expected] * 5


def test_a_pickle_of_release_030f179_opens_whole():
    # That release wrote this file, which must never be written again.
    stored = pickle.loads((Path(__file__).parent / "data/030f179.pickle").read_bytes())
    worlds = [{"rule": "HighLife:K9*,7"}, {"rule": "B3/S2-i34q", "topology": "infinite"}]
    for universe, world in zip(stored, worlds, strict=True):
        assert universe.generation == 5
        assert universe.advance(9).to_text() == Universe.soup((9, 7), **world).advance(14).to_text()


@pytest.mark.parametrize("topology", ["torus", "infinite"])
def test_turning_and_flipping_agree_with_numpy(topology):
    universe = Universe(soup((5, 70)), topology=topology)
    cells = universe.to_numpy()
    for quarters in range(-1, 5):
        assert np.array_equal(universe.turned(quarters), np.rot90(cells, -quarters))
    assert np.array_equal(universe.flipped(), cells[:, ::-1])
    assert np.array_equal(universe.flipped("top-bottom"), cells[::-1])
    moved = np.roll(cells, (-2, 3), (0, 1)) if topology == "torus" else cells
    assert np.array_equal(universe.moved(3, -2), moved)
    assert (universe | universe).digest == universe.digest


WORLDS = [":P9,7", ":T9,7", ":T9+2,7", ":K9*,7", ":K9,7*", ":C9,7", ":S9", ":T0,16", ""]


@pytest.mark.parametrize("suffix", WORLDS)
def test_a_universe_passes_on_its_rule_and_topology(suffix):
    def start(rule):
        return Universe.from_text("b3o$o2bo$2obo$bobo$2b2o!", rule=rule + suffix).moved(1, 1)

    universe, expected = start("HighLife"), start("HighLife").advance(30)
    assert Universe(universe).advance(30).to_text() == expected.to_text()
    assert np.array_equal(swarlife.step(universe, 30), expected)
    out = np.empty(expected.to_numpy().shape)
    assert swarlife.step(universe, 30, out=out) is out and np.array_equal(out, expected)
    in_life = start("Life").advance(30)
    assert in_life.digest != expected.digest
    assert Universe(universe, rule="B3/S23").advance(30).to_text() == in_life.to_text()
    assert np.array_equal(swarlife.step(universe, 30, rule="B3/S23"), in_life)
    on_a_plane = reference(universe, 30, birth=(3, 6))
    assert np.array_equal(swarlife.step(universe, 30, topology="plane"), on_a_plane)
    assert universe.to_text() == start("HighLife").to_text()


def test_a_batch_of_universes_passes_on_its_rule_and_topology():
    batch = [Universe.soup(9, seed=seed, rule="HighLife", topology="torus") for seed in range(3)]
    expected = reference(batch, 9, birth=(3, 6), wraps=True)
    assert np.array_equal(swarlife.step(batch, 9), expected)
    populations = swarlife.ensemble(batch, generations=9)["population"]
    assert np.array_equal(populations, expected.sum(axis=(1, 2)))
    mixed = [*batch, Universe.soup(9)]
    with pytest.raises(ValueError, match="must agree"):
        swarlife.step(mixed)
    chosen = swarlife.step(mixed, 9, rule="B3/S23", topology="plane")
    assert np.array_equal(chosen, reference(mixed, 9))
    with pytest.raises(ValueError, match="no bounds"):
        swarlife.step([Universe.from_text(GLIDER)])


@pytest.mark.parametrize("dtype", [(np.uint8, (2,)), "(1,)u1", "(2,2)f4", "u1,u1", "S1", complex])
def test_a_dtype_that_is_not_one_real_number_is_refused(dtype):
    with pytest.raises(TypeError):
        Universe.soup(5).to_numpy(dtype=dtype)
    with pytest.raises(TypeError):
        Universe.soup(5).trajectory(2, dtype=dtype)


def test_pasting_onto_a_board():
    board = Universe(size=(4, 3)).pasted([[1, 1]], 2, 1)
    assert board.bounding_box == Area(2, 1, 2, 1)
    with pytest.raises(ValueError, match="x = 4, y = 1"):
        board.moved(1)


def test_trajectories_and_statistics():
    start = soup((9, 11))
    frames = Universe(start).trajectory(7, every=3)
    assert np.array_equal(frames, [reference(start, it) for it in (0, 3, 6, 7)])
    for changes in (False, True):
        columns = Universe(start).statistics(7, every=3, changes=changes)
        assert columns["generation"].tolist() == [0, 3, 6, 7]
        assert np.array_equal(columns["population"], frames.sum(axis=(1, 2)))
    assert columns["births"][3] == (frames[3] > frames[2]).sum()
    assert columns["deaths"][3] == (frames[3] < frames[2]).sum()
    assert Universe.from_text(GLIDER).trajectory(40).sum(axis=(1, 2)).tolist() == [5] * 41


def test_pictures_show_the_cells():
    universe = Universe(soup((9, 11)))
    picture = PIL.Image.open(io.BytesIO(universe.picture(scale=1).data))
    assert np.array_equal(np.asarray(picture) > 0, universe)
    animation = PIL.Image.open(io.BytesIO(universe.animation(4, scale=1).data))
    animation.seek(4)
    assert np.array_equal(np.asarray(animation.convert("L")) > 128, reference(universe, 4))
    assert universe.generation == 0 and universe._repr_png_().startswith(b"\x89PNG")


def test_errors_are_pythons_own(tmp_path):
    with pytest.raises(FileNotFoundError):
        Universe.open(tmp_path / "missing.rle")
    with pytest.raises(FileNotFoundError):
        Universe().save(tmp_path / "missing" / "a.rle")
    with pytest.raises(ValueError, match=r"line 1, column 2.*live=\"A\""):
        Universe.from_text(".A\nA.")
    with pytest.raises(ValueError, match="clip=True"):
        Universe.from_text(GLIDER, size=2)
    with pytest.warns(UserWarning, match="cut off"):
        Universe.from_text("x = 3, y = 3\nbo$2bo")
    for too_large in (
        lambda: Universe.soup(2**25),
        lambda: Universe().to_numpy((0, 0, 2**40, 2**40)),
    ):
        with pytest.raises(MemoryError):
            too_large()


def test_a_pattern_is_made_by_name_and_printed():
    glider = Universe.named("Glider")
    assert str(glider) == f"{glider!r}\n.*.\n..*\n***"
    assert str(Universe.named("blinker", size=3)).endswith("\n...\n***\n...")
    assert str(Universe([[2, 1, 3]], rule="WireWorld")).endswith("\n213")
    assert str(Universe()).endswith("no live cells")
    far = str(Universe.named("acorn").advance(10**9)).splitlines()
    assert len(far) < 45 and "shows only" in far[-1]
    assert all(Universe.named(name).population for name in swarlife.patterns())
    with pytest.raises(ValueError, match='did you mean "glider"'):
        Universe.named("glidr")


def test_saving_an_image_points_to_the_method_that_draws_it(tmp_path):
    with pytest.raises(ValueError, match=r"\.picture\(\)\.save"):
        Universe.named("xq4_153").save(tmp_path / "a.png")
    assert not list(tmp_path.iterdir())
