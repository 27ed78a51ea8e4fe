//! Builds the workloads of a sweep, by changing one parameter of a base workload.

use crate::errors::invalid;
use crate::sweep::{Sweep, SweepPoint};
use crate::workload::{InitialCells, Workload};
use std::num::NonZeroUsize;
use swarlife_core::{Edges, Isa, Result, Topology, Workers};

impl Sweep {
    /// Returns a benchmark task for each default value of this parameter.
    ///
    /// Each is a variant of `base`, or of a random soup that suits the sweep if `base` is `None`.
    /// Sweeps of threads and ranks go up to `most_threads`. Sweeps of size, density and shape fail
    /// unless `base` is a soup.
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
            Self::Range => listed("2,5,10,20,50,100,200,500"),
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

    /// Returns a benchmark task for each of the parameter's values in `points`, such as `1000` for
    /// a size, `avx2` for an instruction set, or `300x200 torus` for a shape. `base` is used as in
    /// [`Sweep::workloads`]. Fails if a value is not valid for this parameter.
    pub fn workloads_at(self, base: Option<&Workload>, points: &[String]) -> Result<Vec<Workload>> {
        let side = if self == Self::Density { 4096 } else { 8192 };
        let base = base.cloned().unwrap_or_else(|| Workload::soup("", (side, side), 0.5, 1, 256));
        let needs_soup = matches!(self, Self::Size | Self::Density | Self::Shape);
        let name = self.name();
        if needs_soup && !matches!(base.start, InitialCells::Soup { .. }) {
            return Err(invalid(format!("the {name} sweep needs a soup on a bounded board")));
        }
        let at = |point: &String| {
            self.workload_at(base.clone(), point.trim()).ok_or_else(|| {
                let expected = self.expected_value();
                invalid(format!("a point of the {name} sweep must be {expected}, not {point:?}"))
            })
        };
        points.iter().map(at).collect()
    }

    /// Describes a valid value of this parameter, for an error message.
    fn expected_value(self) -> &'static str {
        match self {
            Self::Size => "a whole number from 1",
            Self::Threads | Self::Ranks => "from 1 to 4096",
            Self::Density => "from 0 to 1",
            Self::Isa => "an instruction set of this processor",
            Self::Shape => "such as 300x200, or 300x200 torus",
            Self::Rule => "a rule with no suffix",
            Self::Range => "from 1 to 500",
        }
    }

    /// Returns `workload` with the swept parameter set to `point`, and named after both. Returns
    /// `None` if `point` is not valid.
    fn workload_at(self, mut workload: Workload, point: &str) -> Option<Workload> {
        let mut variant = SweepPoint { sweep: self, isa: None, workers: None, ranks: None };
        let whole = |text: &str| text.parse::<NonZeroUsize>().ok().map(NonZeroUsize::get);
        let count = whole(point).filter(|&count| count <= 4096);
        match (self, &mut workload.start) {
            (Self::Threads, _) => variant.workers = Some(Workers::new(NonZeroUsize::new(count?)?)),
            (Self::Ranks, _) => variant.ranks = Some(count?),
            (Self::Isa, _) => variant.isa = Some(Isa::available().find(|isa| isa.name() == point)?),
            (Self::Rule, _) => workload.metadata.set_any_rule(point.parse().ok()?),
            (Self::Range, _) => workload.metadata.set_any_rule(like_bosco(count?).parse().ok()?),
            (Self::Size, InitialCells::Soup { size, .. }) => *size = (whole(point)?, whole(point)?),
            (Self::Density, InitialCells::Soup { density, .. }) => {
                *density = point.parse().ok().filter(|it| (0.0..=1.0).contains(it))?
            }
            (Self::Shape, InitialCells::Soup { size, .. }) => {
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
        let name = format!("{} {point}", self.name());
        Some(Workload { name, sweep_point: Some(variant), ..workload })
    }
}

/// Returns Bosco's rule, with its counts scaled to the square of this `range`.
fn like_bosco(range: usize) -> String {
    let [least, birth, survival] = [34, 45, 58].map(|count| count * (2 * range + 1).pow(2) / 121);
    format!("R{range},C0,M1,S{least}..{survival},B{least}..{birth},NM")
}
