"""The rules and the noise under which `step` and `trajectory` run arrays and universes."""

from __future__ import annotations

import os
from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from . import _choices
from ._choices import (
    DefaultText,
    Folders,
    MachineOptions,
    NoiseChoices,
    RuleName,
    RuleSearch,
    has_suffix,
)
from ._native import Rule
from ._universe import Universe, world_of_cells

Rules: TypeAlias = RuleName | Sequence[RuleName] | Sequence[Sequence[int]] | NDArray[Any]
"""One rule for all boards, a list with a rule for each, or an array of shape (boards, 18)."""


class BatchChoices(NamedTuple):
    """The rarer arguments of `step` and `trajectory`, in the form that the native module takes."""

    rule_bits: NDArray[np.uint32] | None
    rule_texts: list[str] | None
    search: RuleSearch
    noise: NoiseChoices
    noise_seeds: list[int] | None
    first_generation: int


def batch_choices(
    boards: object,
    world: tuple[Any, str],
    search: RuleSearch,
    noise: tuple[Any, Any, Any],
    first_generation: Any,
) -> tuple[Rule, BatchChoices]:
    """Checks the arguments for running `boards`, and returns their common rule and the rest.

    `world` is the arguments `rule` and `topology`, and `noise` is `update_probability`, `noise` and
    `noise_seed`. If each board has its own rule, the common rule is only a placeholder.
    """
    (rule, topology), (update, flip, seed) = world, noise
    bits, texts, seeds = None, None, None
    if isinstance(rule, Iterable) and not isinstance(rule, str | bytes):
        if isinstance(boards, list | tuple) and any(isinstance(it, Universe) for it in boards):
            raise ValueError("a rule for each board needs an array of boards, and not universes")
        rule = rule if isinstance(rule, np.ndarray) else list(rule)
        if len(rule) == 0 or isinstance(rule[0], str | os.PathLike):
            texts = [_choices.text_or_path("rule", it) for it in rule]
        else:
            bits = _rule_bits(np.asarray(rule))
        rule = "B3/S23"
    if isinstance(seed, Iterable):
        seeds = [_choices.whole_number("noise_seed", it) for it in seed]
        seed = None
    return batch_rule(boards, _choices.text_or_path("rule", rule), topology, search), BatchChoices(
        rule_bits=bits,
        rule_texts=texts,
        search=search,
        noise=_choices.noise_choices(update, flip, seed),
        noise_seeds=seeds,
        first_generation=_choices.whole_number("first_generation", first_generation),
    )


def continued_copy(
    universe: Universe,
    world: tuple[Any, str],
    search: tuple[Folders | None, bool],
    noise: tuple[Any, Any, Any],
    options: MachineOptions,
) -> Universe:
    """Returns a copy of `universe` that goes on from its generation, with any choices that are given.

    `search` is the arguments `rule_path` and `keep_marks`. The others are as for `batch_choices`.
    """
    (rule, topology), (rule_path, keep_marks), (update, flip, seed) = world, search, noise
    chosen = {
        "rule": None if isinstance(rule, DefaultText) else rule,
        "topology": None if isinstance(topology, DefaultText) else topology,
        "rule_path": rule_path,
        "keep_marks": keep_marks,
        "update_probability": update,
        "noise": flip,
        "noise_seed": seed,
    }
    choices = _choices.world(None, chosen)
    machine = _choices.machine(options)
    return Universe._wrap(world_of_cells(universe, choices, machine, continues=True), machine)


def _rule_bits(table: NDArray[Any]) -> NDArray[np.uint32]:
    """Packs each row of a (boards, 18) table of births and survivals into one number."""
    if table.ndim != 2 or table.shape[1] != 18:
        raise ValueError(f"an array of rules must have the shape (boards, 18), not {table.shape}")
    is_set = table == 1
    if (is_wrong := is_set != (table != 0)).any():
        board, column = np.argwhere(is_wrong)[0]
        raise ValueError(f"rule[{board}, {column}] must be 0 or 1, not {table[board, column]}")
    return np.asarray(np.einsum("ij,j", is_set, 2 ** np.arange(18, dtype=np.uint32)), np.uint32)


def batch_rule(boards: object, text: str, topology: str, search: RuleSearch) -> Rule:
    """Returns the rule, perhaps with a suffix, under which to run a batch of `boards`.

    If the batch is a list of universes, their own rule and topology replace any `DefaultText`.
    """
    given = Rule.find(text, search)
    keeps_world = isinstance(topology, DefaultText) and not has_suffix(text)
    rules: list[Rule] = []
    for board in boards if isinstance(boards, list | tuple) else ():
        if not isinstance(board, Universe):
            continue
        if board.update_probability < 1 or board.noise > 0:
            raise ValueError("a universe with noise cannot join a batch; advance it on its own")
        own = board._world.rule() if isinstance(text, DefaultText) else given
        if keeps_world:
            if board.size is None:
                raise ValueError("a universe in a batch has no bounds; give the batch a topology")
            own = board._world.with_suffix(own)
        if own not in rules:
            rules.append(own)
    if len(rules) > 1:
        names = sorted(map(str, rules))
        note = ", which come from different rule files" if len(set(names)) == 1 else ""
        raise ValueError(f"the universes of a batch must agree, and are {', '.join(names)}{note}")
    return rules[0] if rules else given
