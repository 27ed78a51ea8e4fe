//! Decides which circuit computes a rule, and how hard to search for a smaller one. Every engine
//! that runs circuits gets them from here.
//!
//! | rule | at first | after enough work |
//! |---|---|---|
//! | Life, or another with a built-in circuit | that circuit | the same |
//! | any other rule that counts eight neighbours | a general circuit with a table of outcomes | annealing |
//! | a rule that counts four or six | a general circuit with a table of outcomes | a thorough search |
//! | any other two-state rule | a quick search | a thorough search |

use super::compiled::{Across, Blocks, MachineKernel};
use super::recent::RecentResults;
use super::synthesis::{Effort, Synthesis, synthesis_of};
use super::{GateList, anneal, is_built_in};
use crate::rule::truth::{Truth, truth_of};
use crate::simd::Word;
use crate::{AnyRule, Neighbourhood, Result, Rule};
use std::sync::{Arc, OnceLock};
use std::time::{Duration, Instant};

/// The number of cell updates that repays a thorough search for fewer logic gates, for a rule that
/// is not outer-totalistic.
const UPDATES_WORTH_A_SEARCH: f64 = 1e9;
/// The number of cell updates that repays a thorough search for fewer logic gates, for an
/// outer-totalistic rule. It is higher because such a rule has a fair circuit without any search.
const UPDATES_WORTH_REPLACING_TABLE: f64 = 5e9;

/// The moves of annealing for gates of two inputs, and for gates of three. They take some 40 ms and
/// 15 ms, and ten times as many would save only another 5% of the gates.
const ANNEALING_MOVES: [u32; 2] = [10_000, 4000];

/// A circuit that was found at run time.
pub(super) enum FoundCircuit {
    /// A circuit that reads the sums of three lines and the cell itself, as [`anneal`] describes.
    OfSums(Arc<GateList>),
    /// A circuit that reads the nine cells.
    OfCells(Arc<Synthesis>),
}

/// A two-state rule, and how hard to search for logic gates that compute it. The search is quick
/// until the run has done enough work to repay a thorough one.
#[derive(Clone)]
pub(crate) struct CompiledRule {
    /// The rule, if logic gates that compute it are compiled into the program, as they are for
    /// every outer-totalistic rule. [`with_circuit`](super::with_circuit) supplies those gates.
    pub precompiled: Option<Rule>,
    /// The truth table for which to find logic gates at run time, or `None` if no search could beat
    /// the gates that are compiled into the program.
    table: Option<Truth>,
    effort: Effort,
    /// The cell updates that remain until a thorough search for fewer logic gates is due.
    updates_until_search: f64,
}

impl CompiledRule {
    /// Prepares `rule` for a job that has done no work yet. Fails if it is not a two-state rule.
    pub fn new(rule: &AnyRule) -> Result<Self> {
        let precompiled = rule.as_outer_totalistic();
        let mut table = None;
        if !precompiled.is_some_and(is_built_in) {
            let outcomes = rule.two_state_table()?;
            table = Some(truth_of(|block| outcomes[block]));
        }
        let updates_until_search = if precompiled.is_some() {
            UPDATES_WORTH_REPLACING_TABLE
        } else {
            UPDATES_WORTH_A_SEARCH
        };
        Ok(Self { precompiled, table, effort: Effort::Quick, updates_until_search })
    }

    /// Counts `updates` more cell updates. Returns true if the total has just become large enough
    /// to repay a thorough search for fewer logic gates.
    pub fn add_work(&mut self, updates: f64) -> bool {
        self.updates_until_search -= updates;
        let is_due =
            self.updates_until_search < 0.0 && self.effort == Effort::Quick && self.table.is_some();
        if is_due {
            self.effort = Effort::Thorough;
        }
        is_due
    }

    /// Returns the rule's truth table, if a search for logic gates at the present effort should
    /// beat those that are compiled into the program.
    fn table_to_search(&self) -> Option<&Truth> {
        self.table
            .as_ref()
            .filter(|_| self.precompiled.is_none() || self.effort == Effort::Thorough)
    }

    /// Returns the annealed circuit, if the rule counts eight neighbours and has earned a search. If
    /// `ternary` is set, its gates have three inputs.
    fn annealed(&self, ternary: bool) -> Option<Arc<GateList>> {
        static CACHE: RecentResults<(Rule, bool), GateList> = RecentResults::new();
        self.table_to_search()?;
        let rule = self.precompiled.filter(|rule| rule.neighbourhood() == Neighbourhood::Moore)?;
        let moves = ANNEALING_MOVES[usize::from(ternary)];
        Some(CACHE.get_or_search((rule, ternary), || anneal(rule, ternary, 1, moves)))
    }

    /// Returns the circuit that a search has found, or `None` if the precompiled one should be used.
    /// If `ternary` is set, the search may use gates of three inputs.
    pub(super) fn found(&self, ternary: bool) -> Option<FoundCircuit> {
        let table = self.table_to_search()?;
        Some(match self.annealed(ternary) {
            Some(circuit) => FoundCircuit::OfSums(circuit),
            None => FoundCircuit::OfCells(synthesis_of(table, self.effort)),
        })
    }

    /// Returns the dense engine's inner loop for this rule as generated machine code. Returns
    /// `None` if the logic gates compiled into the program should be used, or if no code can be
    /// generated here.
    pub fn machine_kernel<W: Word>(&self) -> Option<MachineKernel<W>> {
        let table = self.table_to_search().filter(|_| W::VECTORS.is_some())?;
        match self.annealed(W::HAS_TERNARY) {
            Some(circuit) => MachineKernel::of_sums(table, &circuit),
            None => MachineKernel::new(table, self.effort),
        }
    }

    /// Returns logic gates, found at run time, that compute the rule on 3x3 blocks of words, given
    /// by rows or by columns as `across` says. This is for rules with no gates compiled into the
    /// program, since those are always faster in this form.
    pub fn blocks<W: Word>(&self, across: Across) -> Blocks<W> {
        Blocks::new(
            self.table.as_ref().expect("a rule with no circuit has a table"),
            across,
            self.effort,
        )
    }
}

/// An engine's inner loop for one rule. It is built on first use, and built again once enough work
/// has been done to repay a search for fewer logic gates.
pub(crate) struct KernelCache<K> {
    rule: CompiledRule,
    build: fn(&CompiledRule) -> K,
    /// The kernel, and the time that it took to build.
    kernel: OnceLock<(K, Duration)>,
    /// The time that it took to build the kernel that has been replaced, if any.
    earlier_time: Duration,
}

impl<K> KernelCache<K> {
    /// Creates a cache whose kernels `build` makes. Fails if `rule` is not a two-state rule.
    pub fn new(rule: &AnyRule, build: fn(&CompiledRule) -> K) -> Result<Self> {
        Ok(Self {
            rule: CompiledRule::new(rule)?,
            build,
            kernel: OnceLock::new(),
            earlier_time: Duration::ZERO,
        })
    }

    /// Counts `updates` more cell updates, and drops the kernel if the total now repays building a
    /// faster one.
    pub fn add_work(&mut self, updates: f64) {
        if self.rule.add_work(updates) {
            self.earlier_time = self.time_spent_compiling();
            self.kernel.take();
        }
    }

    /// Returns the kernel, building it if necessary.
    #[inline]
    pub fn get(&self) -> &K {
        let build = || {
            let start = Instant::now();
            ((self.build)(&self.rule), start.elapsed())
        };
        &self.kernel.get_or_init(build).0
    }

    /// Returns the time that has gone into building kernels so far.
    pub fn time_spent_compiling(&self) -> Duration {
        self.earlier_time + self.kernel.get().map_or(Duration::ZERO, |(_, time)| *time)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_kernel_is_built_again_once_and_only_if_a_search_can_help() {
        let efforts = |rule: &str| {
            let mut cache = KernelCache::new(&rule.parse().unwrap(), |rule| rule.effort).unwrap();
            [0.0, 2e9, 1e10].map(|updates| {
                cache.add_work(updates);
                *cache.get() == Effort::Thorough
            })
        };
        assert_eq!(efforts("B3/S23"), [false; 3]);
        assert_eq!(efforts("B2478/S0356"), [false, false, true]);
        assert_eq!(efforts("B2-a/S12"), [false, true, true]);
    }
}
