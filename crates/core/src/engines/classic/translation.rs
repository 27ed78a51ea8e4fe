//! Translates rules and topologies into the types of the reference simulator, which shares no code with
//! this crate.

use crate::rule::states::file::RuleSection;
use crate::rule::states::{FIVE_INPUTS, Marking, NINE_INPUTS, Transition};
use crate::rule::truth::Truth;
use crate::{AnyRule, Edges, Error, Neighbourhood, RangeRule, Result, StateRule, Topology};
use swarlife_reference as reference;

/// A rule of the reference simulator.
pub(super) enum ReferenceRule {
    TwoStates(reference::Rule),
    ManyStates(reference::StateRule),
    LargerThanLife(reference::RangeRule),
}

impl ReferenceRule {
    pub fn new(rule: &AnyRule) -> Result<Self> {
        match rule {
            AnyRule::ManyStates(rule) => many_state_rule(rule).map(Self::ManyStates),
            AnyRule::LargerThanLife(rule) => Ok(Self::LargerThanLife(range_rule(rule))),
            _ => two_state_rule(rule).map(Self::TwoStates),
        }
    }
}

/// Translates a Larger than Life rule. Only what its text says is passed on.
fn range_rule(rule: &RangeRule) -> reference::RangeRule {
    let (rule, mut translated) = (rule.definition(), reference::RangeRule::default());
    translated.range = rule.shape.range;
    translated.states = rule.states;
    translated.counts_centre = rule.counts_centre;
    translated.birth = rule.birth.clone();
    translated.survival = rule.survival.clone();
    translated.letter = rule.shape.letter;
    translated.weights = rule.shape.listed.clone();
    translated.state_weights = rule.state_weights.clone();
    translated.is_triangular = rule.shape.is_triangular;
    translated
}

/// Translates a rule with more than two states. A rule file is read again, so that the reference runs
/// its lines or nodes as they are written.
fn many_state_rule(rule: &StateRule) -> Result<reference::StateRule> {
    use reference::StateRule::*;
    let base = |table: &Truth| {
        two_state_rule(&AnyRule::of_outcomes(|block| table[block / 64] >> (block % 64) & 1 == 1))
    };
    Ok(match rule.transition() {
        Transition::Generations(table) => Generations(base(table)?, rule.states()),
        Transition::Blinking(table) => Blinking(base(table)?),
        Transition::Marked(marking, table, neighbourhood) => {
            let rule = on_neighbourhood(
                from_outcomes(|it| table[it / 64] >> (it % 64) & 1 == 1),
                *neighbourhood,
            );
            if *marking == Marking::Investigator { Investigator(rule) } else { Super(rule) }
        }
        Transition::Tree(_) | Transition::Lines(_) => {
            let section = RuleSection::parse(rule.rule_file().unwrap_or_default());
            match section.map_err(|(_, reason)| Error::Invalid(reason))? {
                RuleSection::Table(table) => {
                    let allowed = |set: u32| table.sets[set as usize].clone();
                    Table(
                        table.lines.iter().map(|it| (it.inputs.map(allowed), it.output)).collect(),
                    )
                }
                RuleSection::Tree(tree) => {
                    let places: &[usize] =
                        if tree.has_corners { &NINE_INPUTS } else { &FIVE_INPUTS };
                    Tree(
                        tree.nodes.into_iter().map(|(_, entries)| entries).collect(),
                        places.to_vec(),
                    )
                }
            }
        }
    })
}

/// Returns the rule in which `outcome(block)` is the next state of the centre of a 3x3 block, whose cell
/// at (x, y) is bit 3y + x.
fn from_outcomes(outcome: impl Fn(usize) -> bool) -> reference::Rule {
    reference::Rule::from_fn(|block| {
        outcome(
            block.as_flattened().iter().rfold(0, |number, &cell| number << 1 | usize::from(cell)),
        )
    })
}

fn on_neighbourhood(rule: reference::Rule, neighbourhood: Neighbourhood) -> reference::Rule {
    match neighbourhood {
        Neighbourhood::Moore => rule,
        Neighbourhood::VonNeumann => rule.on_four_neighbours(),
        Neighbourhood::Hexagonal => rule.on_six_neighbours(),
    }
}

fn two_state_rule(rule: &AnyRule) -> Result<reference::Rule> {
    let Some(rule) = rule.as_outer_totalistic() else {
        let outcomes = rule.two_state_table()?;
        return Ok(from_outcomes(|block| outcomes[block]));
    };
    let counts = |alive| (0..=8).filter(|&n| rule.next_state(alive, n)).collect::<Vec<_>>();
    Ok(on_neighbourhood(reference::Rule::new(&counts(false), &counts(true)), rule.neighbourhood()))
}

/// Translates `topology` into the reference simulator's type.
pub(super) fn reference_edges(topology: Topology) -> reference::Edges {
    use reference::Edges::*;
    match topology {
        Topology::Plane => Dead,
        Topology::Torus => Torus,
        Topology::ShiftedTorus { edges: Edges::TopBottom, shift } => TorusShiftedInX(shift),
        Topology::ShiftedTorus { edges: Edges::LeftRight, shift } => TorusShiftedInY(shift),
        Topology::Klein { twisted: Edges::TopBottom, shifted } => {
            KleinMirroredInX(-i64::from(shifted))
        }
        Topology::Klein { twisted: Edges::LeftRight, shifted } => {
            KleinMirroredInY(-i64::from(shifted))
        }
        Topology::CrossSurface => CrossSurface,
        Topology::Sphere => Sphere,
    }
}
