from collections import Counter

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
