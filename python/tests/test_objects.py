from collections import Counter
from pathlib import Path

import pytest

import swarlife
from swarlife import Universe


def test_a_spaceship_and_a_methuselah():
    glider = Universe.from_text("xq4_153").identify()
    assert (glider.kind, glider.name, glider.speed) == ("spaceship", "glider", "c/4 diagonal")
    universe = Universe.from_text("b2o$2o$bo!")
    found = universe.identify()
    assert (found.lifespan, found.final_population, universe.generation) == (1103, 116, 0)
    assert list(found.census.items())[:2] == [("xs4_33", 8), ("xq4_153", 6)]
    assert universe.census() == found.census
    assert universe.identify(limit=500).kind == "unknown"
    with pytest.raises(ValueError, match="not settled"):
        universe.census(limit=500)
    assert universe.advance(10_000).core()[2:] == (109, 51)


def test_a_census_of_soups_adds_up_those_of_each():
    found = swarlife.census(16, range(5, 45))
    each = [Universe.soup(16, seed=seed, topology="infinite").census() for seed in range(5, 45)]
    assert found.counts == sum(map(Counter, each), Counter())
    assert all(code in each[seed - 5] for code, seed in found.seeds.items())
    assert (found.soups, found.unsettled) == (40, 0)
    with pytest.raises(ValueError, match="seeds"):
        swarlife.census(16, range(0, 10, 2))


def test_a_gun_tells_what_it_emits():
    found = Universe.open(Path(__file__).parents[2] / "examples/gun.rle").identify()
    assert (found.kind, found.period, found.emits) == ("gun", 30, {"xq4_153": 1})


def test_a_search_is_saved_continued_and_merged(tmp_path):
    soups = {"symmetry": "D2_+1", "soup_prefix": "k_test"}
    whole = swarlife.census(seeds=range(60), **soups)
    first, second = tmp_path / "a.csv", tmp_path / "b.csv"
    swarlife.census(seeds=range(20), output=first, **soups)
    swarlife.census(seeds=range(20, 60), output=second, **soups)
    assert swarlife.merge_censuses([first, second], save_soups=tmp_path / "rare") == whole
    assert swarlife.census(seeds=range(60), output=first, **soups) == whole
    with pytest.raises(ValueError, match="overlap"):
        swarlife.merge_censuses([first, second])
    with pytest.raises(ValueError, match="holds another search"):
        swarlife.merge_censuses([second], output=first)
    with pytest.raises(ValueError, match="holds another search"):
        swarlife.census(swarlife.soups(16, range(3)), output=first)
    lifespan, seed = whole.longest_lived[0]
    assert Universe.soup(16, seed=seed, **soups).identify().lifespan == lifespan
    assert (tmp_path / f"rare/lifespan_{lifespan}-seed{seed}.rle").is_file()


def test_an_array_of_soups_has_the_census_of_their_seeds():
    assert swarlife.census(swarlife.soups(16, range(30))) == swarlife.census(16, range(30))
