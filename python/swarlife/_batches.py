"""The rule under which `step` and `ensemble` run a batch, which may be a list of universes."""

from __future__ import annotations

from ._choices import DefaultText, RuleSearch, has_suffix
from ._native import Rule
from ._universe import Universe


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
