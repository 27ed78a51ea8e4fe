//! Carries out the leader's orders on one band. All ranks go through the same collective calls,
//! whatever happens to them on the way.

use crate::args::MpiCommand;
use crate::cluster::{Cluster, LEADER};
use crate::loading::{RankShare, load};
use crate::order::Order;
use crate::partition::Partition;
use anyhow::Result;
use std::num::{NonZeroU64, NonZeroUsize};
use std::ops::Range;
use swarlife_core::{Band, Observer, Sampler, Settings, Workers, planes_for};
use swarlife_engines::first_period_of;
use swarlife_formats::{BandWriter, Format};
use swarlife_runner::signals;
use swarlife_universe::Changes;

/// Rows go to MPI process 0 about this many words at a time.
const WORDS_A_DELIVERY: usize = 1 << 17;

/// The state of one MPI process during a run.
pub struct Rank<'a> {
    pub cluster: &'a Cluster,
    pub command: &'a MpiCommand,
    pub workers: Workers,
    pub part: Option<RankShare>,
    /// This process's rows of the real run, while those of a replay take their place.
    set_aside: Option<Band>,
    /// The rows that were last sent to this MPI process, and their words. Each row has the words of
    /// every bit plane in turn. Only process 0 uses them.
    pub delivered: (Range<usize>, Vec<u64>),
}

impl<'a> Rank<'a> {
    pub fn new(cluster: &'a Cluster, command: &'a MpiCommand) -> Self {
        let share = NonZeroUsize::new(Workers::all().count() / cluster.sharing_cores);
        let threads = command.engine().machine.threads.or(share).unwrap_or(NonZeroUsize::MIN);
        Self {
            cluster,
            command,
            workers: Workers::new(threads),
            part: None,
            set_aside: None,
            delivered: Default::default(),
        }
    }

    /// Carries out the orders of MPI process 0 until the run ends. This is the main loop of every
    /// other process, since process 0 alone reports errors and acts on signals.
    pub fn follow(mut self) {
        let _deferred = signals::defer();
        loop {
            match self.cluster.broadcast(LEADER, None) {
                Order::Finish => return,
                order => drop(self.obey(order, &())),
            }
        }
    }

    /// Carries out `order` on this MPI process's rows of the board, and returns the sums of all
    /// processes' answers.
    pub fn obey(&mut self, order: Order, observer: &dyn Observer) -> Result<Vec<u128>> {
        let cluster = self.cluster;
        let Some(RankShare { band, settings, partition, metadata, .. }) = &mut self.part else {
            let settings = cluster.agree(self.settings())?;
            self.part = Some(load(cluster, self.command, settings)?);
            return Ok(Vec::new());
        };
        match order {
            Order::Load | Order::Finish => {}
            Order::Fetch => fetch(cluster, band)?,
            Order::Round { generations, first_sample, every } => {
                let samples = first_sample.map(|first| (first, every));
                return round(cluster, partition, band, generations, samples, observer);
            }
            Order::Population => {
                let population = band.as_mut().map_or(Ok(0), Band::try_population);
                return Ok(cluster.sum(&[cluster.agree_naming_any_rank(population)?]));
            }
            Order::CellsByState => {
                fetch(cluster, band)?;
                let counts = band.iter().flat_map(Band::cells_by_state);
                let mut counts: Vec<_> = counts.map(|count| count as u64).collect();
                counts.resize(metadata.any_rule().states() - 1, 0);
                return Ok(cluster.sum(&counts));
            }
            Order::DigestTerms => {
                fetch(cluster, band)?;
                return Ok(cluster.sum(&[band.as_ref().map_or(0, Band::digest_term)]));
            }
            Order::FindPeriod(multiple) => {
                return find_period(cluster, partition, band, multiple);
            }
            Order::CountChanges => {
                let before = copy_on_the_cpu(cluster, band)?;
                round(cluster, partition, band, 1, None, observer)?;
                fetch(cluster, band)?;
                let mut changes = Changes::default();
                if let Some((before, after)) = before.zip(band.as_ref()) {
                    after
                        .rows()
                        .for_each(|y| changes.count(before.row_words(y), after.row_words(y)));
                }
                return Ok(cluster.sum(&[changes.births as u64, changes.deaths as u64]));
            }
            Order::Restart(origin) => {
                let restart = |rows: Range<usize>| -> Result<Band> {
                    let mut band =
                        Band::new(partition.size, rows.clone(), partition.depth, settings)?;
                    if let Some(soup) = origin.soup()? {
                        band.fill(&soup);
                    }
                    let planes = planes_for(metadata.any_rule().states());
                    origin.read_plane_rows(partition.size, planes, rows, |plane, x, y, bits| {
                        band.add_to_plane(plane, x, y, bits)
                    })?;
                    Ok(partition.place(band)?)
                };
                let restarted =
                    cluster.agree(band.as_ref().map(Band::rows).map(restart).transpose())?;
                self.set_aside = std::mem::replace(band, restarted);
            }
            Order::Restore => *band = self.set_aside.take(),
            Order::Write { path, is_snapshot, generation, target, run } => {
                metadata.generation = generation;
                metadata.target = target;
                metadata.run = run;
                fetch(cluster, band)?;
                let format = if is_snapshot { Format::Swl } else { Format::Pbm };
                let writer = BandWriter::new(format, partition.size, metadata);
                crate::saving::write(cluster, band.as_ref(), path.as_ref(), writer)?;
            }
            Order::SendRows(first) => {
                let planes = planes_for(metadata.any_rule().states());
                self.delivered = deliver(cluster, partition, band.as_ref(), planes, first)
            }
        }
        Ok(Vec::new())
    }

    fn settings(&self) -> Result<Settings> {
        Ok(self.command.engine().settings()?.with_workers(self.workers.clone()))
    }
}

/// Copies every MPI process's rows to main memory, if they are on a GPU.
fn fetch(cluster: &Cluster, band: &mut Option<Band>) -> Result<()> {
    cluster.agree_naming_any_rank(band.as_mut().map_or(Ok(()), Band::fetch))
}

fn copy_on_the_cpu(cluster: &Cluster, band: &mut Option<Band>) -> Result<Option<Band>> {
    fetch(cluster, band)?;
    cluster.agree_naming_any_rank(band.as_ref().map(Band::try_clone).transpose())
}

/// Exchanges edge rows with the neighbouring MPI processes, and advances by `generations`. Returns
/// the whole board's populations at `samples`, which are the first generation, counted from now,
/// and the interval.
fn round(
    cluster: &Cluster,
    partition: &Partition,
    band: &mut Option<Band>,
    generations: u64,
    samples: Option<(u64, NonZeroU64)>,
    observer: &dyn Observer,
) -> Result<Vec<u128>> {
    let mut populations = Vec::new();
    let mut record = |_, population| populations.push(population as u64);
    let mut sampler = match samples {
        Some((first, every)) => Sampler::new(0, first, every, &mut record),
        None => Sampler::never(),
    };
    let count = sampler.upcoming(generations).count();
    let outcome = band.as_mut().map_or(Ok(()), |band| {
        let neighbours = partition.neighbours(cluster.rank);
        band.exchange_and_advance(
            |borders| cluster.exchange(borders, neighbours),
            generations,
            &mut sampler,
            observer,
        )
    });
    cluster.agree_naming_any_rank(outcome)?;
    populations.resize(count, 0);
    Ok(cluster.sum(&populations))
}

/// Returns the smallest divisor of `multiple` that is a period, or nothing if there is none. It
/// advances a copy of the board to each divisor in turn.
fn find_period(
    cluster: &Cluster,
    partition: &Partition,
    band: &mut Option<Band>,
    multiple: u64,
) -> Result<Vec<u128>> {
    let copy = copy_on_the_cpu(cluster, band)?;
    let mut copy =
        cluster.agree_naming_any_rank(copy.map(|copy| partition.place(copy)).transpose())?;
    let period = first_period_of(multiple, |generations| {
        for done in (0..generations).step_by(partition.round) {
            let count = (generations - done).min(partition.round as u64);
            round(cluster, partition, &mut copy, count, None, &())?;
        }
        fetch(cluster, &mut copy)?;
        let differs = band.as_ref().zip(copy.as_ref()).is_some_and(|(band, copy)| {
            band.rows().any(|y| band.row_of_each_plane(y).ne(copy.row_of_each_plane(y)))
        });
        anyhow::Ok(cluster.sum(&[differs.into()]) == [0])
    })?;
    Ok(period.into_iter().map(u128::from).collect())
}

/// Sends some rows from `first` onwards to MPI process 0, and returns their range and their words.
/// Each row has the words of this many bit `planes`.
fn deliver(
    cluster: &Cluster,
    partition: &Partition,
    band: Option<&Band>,
    planes: usize,
    first: usize,
) -> (Range<usize>, Vec<u64>) {
    let (owner, stride) = (partition.owner(first), planes * partition.size.0.div_ceil(64));
    let rows = first..partition.rows(owner).end.min(first + WORDS_A_DELIVERY.div_ceil(stride));
    let mut words = Vec::new();
    if let Some(band) = band.filter(|_| cluster.rank == owner) {
        rows.clone()
            .flat_map(|y| band.row_of_each_plane(y))
            .for_each(|row| words.extend_from_slice(row));
        if !cluster.is_leader() {
            cluster.send_to_leader(&words);
        }
    } else if cluster.is_leader() {
        words.resize(rows.len() * stride, 0);
        cluster.receive(owner, &mut words);
    }
    (rows, words)
}
