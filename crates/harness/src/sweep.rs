//! Series of workloads that differ in one thing.

use crate::workload::Start;
use crate::{Workload, invalid};
use std::num::NonZeroUsize;
use swarlife_core::{Edges, Isa, Result, Topology, Workers};

/// What a series of workloads differs in.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Sweep {
    /// The side of a square board.
    Size,
    /// The number of threads, up to those that are allowed.
    Threads,
    /// A soup's share of live cells.
    Density,
    /// The instruction sets of this processor.
    Isa,
    /// Square, odd, flat and narrow boards, and their topologies.
    Shape,
    /// Rules with circuits of their own, and one without.
    Rule,
}

/// A workload's place in a sweep.
#[derive(Clone)]
pub(crate) struct Variant {
    pub sweep: Sweep,
    /// None if the variants are not numbers.
    pub value: Option<f64>,
    pub isa: Option<Isa>,
    pub workers: Option<Workers>,
}

impl Sweep {
    /// Every sweep.
    pub const ALL: &[Self] =
        &[Self::Size, Self::Threads, Self::Density, Self::Isa, Self::Shape, Self::Rule];

    /// The name on the command line.
    pub fn name(self) -> &'static str {
        match self {
            Self::Size => "size",
            Self::Threads => "threads",
            Self::Density => "density",
            Self::Isa => "isa",
            Self::Shape => "shape",
            Self::Rule => "rule",
        }
    }

    /// Variants of `base`, or else of a soup that suits it. Size, density and shape need a soup.
    pub fn workloads(self, base: Option<&Workload>, most_threads: usize) -> Result<Vec<Workload>> {
        let side = if self == Self::Density { 4096 } else { 8192 };
        let base = base.cloned().unwrap_or_else(|| Workload::soup("", (side, side), 0.5, 1, 256));
        let (mut all, name) = (Vec::new(), self.name());
        let mut add =
            |label: &dyn ToString, value, change: &dyn Fn(&mut Workload, &mut Variant)| {
                let mut workload =
                    Workload { name: format!("{name} {}", label.to_string()), ..base.clone() };
                let mut variant = Variant { sweep: self, value, isa: None, workers: None };
                change(&mut workload, &mut variant);
                all.push(Workload { variant: Some(variant), ..workload });
            };
        match (self, base.start.clone()) {
            (Self::Threads, _) => {
                let powers =
                    (0..).map(|power| 1 << power).take_while(|&count| count < most_threads);
                for count in powers.chain([most_threads]).filter_map(NonZeroUsize::new) {
                    let workers = Some(Workers::new(count));
                    add(&count, Some(count.get() as f64), &|_, it| it.workers = workers.clone());
                }
            }
            (Self::Isa, _) => {
                Isa::available().for_each(|isa| add(&isa, None, &|_, it| it.isa = Some(isa)))
            }
            (Self::Rule, _) => {
                for label in ["Life", "HighLife", "Day&Night", "Seeds", "B1368/S0247"] {
                    let rule = label.parse()?;
                    add(&label, None, &|it, _| {
                        it.metadata.set_any_rule(swarlife_core::AnyRule::OuterTotalistic(rule))
                    });
                }
            }
            (Self::Size, Start::Soup { density, seed, .. }) => {
                for side in [64, 256, 1024, 4096, 16_384, 65_536] {
                    let start = Start::Soup { size: (side, side), density, seed };
                    add(&side, Some(side as f64), &|it, _| it.start = start.clone());
                }
            }
            (Self::Density, Start::Soup { size, seed, .. }) => {
                for density in [0.01, 0.02, 0.05, 0.1, 0.2, 0.5] {
                    let start = Start::Soup { size, density, seed };
                    add(&density, Some(density), &|it, _| it.start = start.clone());
                }
            }
            (Self::Shape, Start::Soup { density, seed, .. }) => {
                for (size, topology) in shapes() {
                    let label = format!("{}x{} {}", size.0, size.1, topology.name());
                    let start = Start::Soup { size, density, seed };
                    add(&label, None, &|it, _| {
                        (it.start, it.metadata.topology) = (start.clone(), topology)
                    });
                }
            }
            _ => return Err(invalid(format!("the {name} sweep needs a soup on a bounded board"))),
        }
        Ok(all)
    }
}

fn shapes() -> impl Iterator<Item = ((usize, usize), Topology)> {
    let sizes = [(8192, 8192), (10_007, 9001), (300_007, 301), (301, 300_007)];
    let klein = Topology::Klein { twisted: Edges::TopBottom, shifted: false };
    let both = |size| [(size, Topology::Plane), (size, Topology::Torus)];
    sizes.into_iter().flat_map(both).chain([(sizes[0], klein)])
}
