"""Batches with their own rules and noise, their frames, and sweeps."""

import pickle

import numpy as np
import pandas
import pytest

import swarlife
from swarlife import Universe

NOISE = {"update_probability": 0.7, "noise": 0.02}


def numpy_step(boards, table):
    lines = boards + np.roll(boards, 1, -1) + np.roll(boards, -1, -1)
    neighbours = lines + np.roll(lines, 1, -2) + np.roll(lines, -1, -2) - boards
    return table[np.arange(len(boards))[:, None, None], neighbours + 9 * boards]


@pytest.mark.parametrize("count", [1, 3, 700])
def test_each_board_runs_under_its_own_rule(count):
    table = np.random.default_rng(1).integers(0, 2, (count, 18), np.uint8)
    frames = [swarlife.soups((9, 7), range(count))]
    for _ in range(5):
        frames.append(numpy_step(frames[-1], table))
    digits = [["".join(map(str, np.flatnonzero(it))) for it in row.reshape(2, 9)] for row in table]
    for rule in (table, table.astype(bool).tolist(), [f"B{b}/S{s}" for b, s in digits]):
        assert (swarlife.step(frames[0], 5, rule=rule, topology="torus") == frames[5]).all()
    found = swarlife.trajectory(frames[0], 5, 2, rule=table, topology="torus")
    assert np.array_equal(found, np.stack([frames[at] for at in (0, 2, 4, 5)], axis=1))


@pytest.mark.parametrize("size", [(3, 3), (20, 5), (32, 32), (50, 3), (64, 2), (67, 3), (130, 2)])
@pytest.mark.parametrize("generations", [0, 3, 257])
def test_short_and_long_runs_of_a_batch_agree_with_numpy_at_any_width(size, generations):
    table = np.random.default_rng(2).integers(
        0, 2, (2100 if generations < 9 else 130, 18), np.uint8
    )
    expected = boards = swarlife.soups(size, range(len(table)))
    for _ in range(generations):
        expected = numpy_step(expected, table)
    for threads in (1, 3):
        found = swarlife.step(boards, generations, rule=table, topology="torus", threads=threads)
        assert np.array_equal(found, expected)


def test_a_list_may_mix_families_and_must_fit_the_batch():
    boards, rules = swarlife.soups(12, range(4)), ["Life", "B2-a/S12", "345/2/4", "B2/S34H"]
    alone = [swarlife.step(board, 3, rule=rule) for board, rule in zip(boards, rules, strict=True)]
    assert np.array_equal(swarlife.step(boards, 3, rule=rules), alone)
    for rule, reason in [
        (rules[:3], "each of the 4 boards"),
        (np.zeros((4, 17)), r"\(boards, 18\)"),
        (np.full((4, 18), 2), r"rule\[0, 0\] must be 0 or 1"),
    ]:
        with pytest.raises(ValueError, match=reason):
            swarlife.step(boards, rule=rule)


def test_noise_does_not_depend_on_batches_calls_or_pickles():
    boards = swarlife.soups(20, range(100))
    whole = swarlife.step(boards, 10, noise_seed=range(100), **NOISE)
    half = swarlife.step(boards, 4, noise_seed=range(100), **NOISE)
    rest = swarlife.step(half, 6, noise_seed=range(100), first_generation=4, **NOISE)
    assert (rest == whole).all()
    assert (swarlife.step(half[9], 6, noise_seed=9, first_generation=4, **NOISE) == whole[9]).all()
    assert (swarlife.step(boards, 10, noise_seed=9, **NOISE)[9] == whole[9]).all()
    universe = pickle.loads(pickle.dumps(Universe(boards[9], noise_seed=9, **NOISE).advance(4)))
    assert (universe.update_probability, universe.noise, universe.noise_seed) == (0.7, 0.02, 9)
    assert (swarlife.step(universe, 6) == whole[9]).all()
    assert (universe.advance(6).to_numpy() == whole[9]).all()


def test_what_cannot_run_noise_is_refused():
    noisy = Universe.soup(8, **NOISE)
    for call, reason in [
        (lambda: Universe.soup(8, noise=2), "from 0 to 1"),
        (lambda: Universe.from_text("3o!", noise=0.1), "bounded"),
        (lambda: Universe.soup(8, engine="sparse", **NOISE), "cannot run random"),
        (noisy.advance_until_cycle, "proves nothing"),
        (lambda: swarlife.step([noisy, noisy]), "cannot join a batch"),
        (lambda: swarlife.ensemble(size=8, seeds=[1], until_cycle=True, **NOISE), "proves nothing"),
        (lambda: swarlife.census(8, range(2), topology="torus", **NOISE), "never settles"),
    ]:
        with pytest.raises(ValueError, match=reason):
            call()


def test_an_ensemble_returns_its_boards_and_their_means_over_time():
    sweep = {"size": (9, 7), "seeds": range(50), "noise": [0, 0.1], "generations": 10}
    table = swarlife.ensemble(**sweep, keep_boards=True, per_decade=2)
    boards, stats = table.pop("boards"), pandas.DataFrame(table.pop("stats"))
    rows = pandas.DataFrame(table)
    assert list(rows)[:4] == ["rule", "density", "noise", "seed"]
    assert (boards.sum((1, 2)) == rows.population).all()
    alone = Universe.soup((9, 7), seed=3, noise=0.1, noise_seed=2**32 + 3).advance(10)
    assert (alone.to_numpy() == boards[53]).all()
    assert list(stats.generation) == [0, 1, 3, 10] * 2
    last = stats[stats.generation == 10]
    assert np.allclose(last.mean_density, rows.groupby("noise").population.mean() / 63)
    assert np.allclose(last.density_error, rows.groupby("noise").population.sem() / 63)


def test_an_ensemble_sweeps_sizes_and_lists_of_rules(tmp_path):
    (tmp_path / "rules.txt").write_text("Life\nB36/S23\n")
    table = swarlife.ensemble(sizes=[8, 16], rules=tmp_path / "rules.txt", seeds=[4], generations=5)
    for size, rule, population in zip(*map(table.get, ("size", "rule", "population")), strict=True):
        assert Universe.soup(size, seed=4, rule=rule).advance(5).population == population
    assert len(set(swarlife.ensemble(size=3, seeds=[1], rules="all")["rule"])) == 2**18


@pytest.mark.parametrize("world", [{}, {"topology": "infinite"}, {"rule": "345/2/4"}])
def test_universes_are_compared_and_edited_without_arrays(world):
    first = Universe.soup(70, **world).advance(3)
    second = first.copy()
    assert first != second and first.has_same_cells(second) and first.has_same_cells(first)
    state = (first.cell(20, 5) + 1) % first.states
    assert second.set_cell(20, 5, state).cell(20, 5) == state
    assert (first ^ second).bounding_box == (20, 5, 1, 1) and not first.has_same_cells(second)
    window = (-50, -50, 150, 150)
    differing = first.to_numpy(window) != second.advance(2).to_numpy(window)
    assert np.array_equal((first ^ second).to_numpy(window), differing)
    assert not first.has_same_cells(Universe(size=5))
    with pytest.raises(ValueError, match="of one size"):
        first ^ Universe(size=5)


@pytest.mark.parametrize("world", [{}, {"topology": "torus"}, {"rule": "B36/S23:T32,32"}])
def test_a_universe_brings_its_world_and_noise_to_step_and_trajectory(world):
    universe = Universe.soup(32, rule="B36/S23", topology="torus", **NOISE).advance(10)
    expected = universe.copy().trajectory(5)
    assert np.array_equal(swarlife.step(universe, 5, **world), expected[-1])
    assert np.array_equal(swarlife.trajectory(universe, 5, **world), expected)
    assert universe.generation == 10
