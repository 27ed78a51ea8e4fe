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
    /// The `{ranks}` of a command, such as one that starts with `mpirun`.
    Ranks,
}

/// A workload's place in a sweep.
#[derive(Clone)]
pub(crate) struct Variant {
    pub sweep: Sweep,
    pub isa: Option<Isa>,
    pub workers: Option<Workers>,
    pub ranks: Option<usize>,
}

impl Sweep {
    /// Every sweep.
    pub const ALL: &[Self] = &[
        Self::Size,
        Self::Threads,
        Self::Density,
        Self::Isa,
        Self::Shape,
        Self::Rule,
        Self::Ranks,
    ];

    /// The name on the command line.
    pub fn name(self) -> &'static str {
        match self {
            Self::Size => "size",
            Self::Threads => "threads",
            Self::Density => "density",
            Self::Isa => "isa",
            Self::Shape => "shape",
            Self::Rule => "rule",
            Self::Ranks => "ranks",
        }
    }

    /// Variants of `base`, or else of a soup that suits it. Size, density and shape need a soup.
    pub fn workloads(self, base: Option<&Workload>, most_threads: usize) -> Result<Vec<Workload>> {
        let listed = |points: &str| points.split(',').map(str::to_owned).collect();
        let points: Vec<String> = match self {
            Self::Threads | Self::Ranks => {
                let powers =
                    (0..).map(|power| 1 << power).take_while(|&count| count < most_threads);
                powers.chain([most_threads.max(1)]).map(|count| count.to_string()).collect()
            }
            Self::Isa => Isa::available().map(|isa| isa.to_string()).collect(),
            Self::Rule => listed("Life,HighLife,Day&Night,Seeds,B1368/S0247"),
            Self::Size => listed("64,256,1024,4096,16384,65536"),
            Self::Density => listed("0.01,0.02,0.05,0.1,0.2,0.5"),
            Self::Shape => {
                let sizes = ["8192x8192", "10007x9001", "300007x301", "301x300007"];
                let both = |size| [format!("{size} plane"), format!("{size} torus")];
                sizes.into_iter().flat_map(both).chain(["8192x8192 klein".to_owned()]).collect()
            }
        };
        self.workloads_at(base, &points)
    }

    /// The same at points of your choice, such as `1000` for a size, `avx2`, or `300x200 torus` for a shape.
    pub fn workloads_at(self, base: Option<&Workload>, points: &[String]) -> Result<Vec<Workload>> {
        let side = if self == Self::Density { 4096 } else { 8192 };
        let base = base.cloned().unwrap_or_else(|| Workload::soup("", (side, side), 0.5, 1, 256));
        if matches!(self, Self::Size | Self::Density | Self::Shape)
            && !matches!(base.start, Start::Soup { .. })
        {
            return Err(invalid(format!(
                "the {} sweep needs a soup on a bounded board",
                self.name()
            )));
        }
        let at = |point: &String| {
            let refusal = || {
                invalid(format!(
                    "a point of the {} sweep must be {}, not {point:?}",
                    self.name(),
                    self.expected()
                ))
            };
            self.workload_at(base.clone(), point.trim()).ok_or_else(refusal)
        };
        points.iter().map(at).collect()
    }

    fn expected(self) -> &'static str {
        match self {
            Self::Size => "a whole number from 1",
            Self::Threads | Self::Ranks => "from 1 to 4096",
            Self::Density => "from 0 to 1",
            Self::Isa => "an instruction set of this processor",
            Self::Shape => "such as 300x200, or 300x200 torus",
            Self::Rule => "a rule with no suffix",
        }
    }

    fn workload_at(self, mut workload: Workload, point: &str) -> Option<Workload> {
        let mut variant = Variant { sweep: self, isa: None, workers: None, ranks: None };
        let whole = |text: &str| text.parse::<NonZeroUsize>().ok().map(NonZeroUsize::get);
        let count = whole(point).filter(|&count| count <= 4096);
        match (self, &mut workload.start) {
            (Self::Threads, _) => variant.workers = Some(Workers::new(NonZeroUsize::new(count?)?)),
            (Self::Ranks, _) => variant.ranks = Some(count?),
            (Self::Isa, _) => variant.isa = Some(Isa::available().find(|isa| isa.name() == point)?),
            (Self::Rule, _) => workload.metadata.set_any_rule(point.parse().ok()?),
            (Self::Size, Start::Soup { size, .. }) => *size = (whole(point)?, whole(point)?),
            (Self::Density, Start::Soup { density, .. }) => {
                *density = point.parse().ok().filter(|it| (0.0..=1.0).contains(it))?
            }
            (Self::Shape, Start::Soup { size, .. }) => {
                let (sides, name) = point.split_once(' ').unwrap_or((point, "plane"));
                let (width, height) = sides.split_once('x')?;
                *size = (whole(width)?, whole(height)?);
                let klein = Topology::Klein { twisted: Edges::TopBottom, shifted: false };
                let topologies = [
                    Topology::Plane,
                    Topology::Torus,
                    klein,
                    Topology::CrossSurface,
                    Topology::Sphere,
                ];
                workload.metadata.topology = topologies.into_iter().find(|it| it.name() == name)?;
            }
            _ => return None,
        }
        Some(Workload {
            name: format!("{} {point}", self.name()),
            variant: Some(variant),
            ..workload
        })
    }

    pub(crate) fn is_numeric(self) -> bool {
        matches!(self, Self::Size | Self::Density) || self.adds_cores()
    }

    /// Whether twice the value would ideally be twice the speed.
    pub(crate) fn adds_cores(self) -> bool {
        matches!(self, Self::Threads | Self::Ranks)
    }
}
