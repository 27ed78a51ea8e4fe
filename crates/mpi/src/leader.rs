//! The whole cluster, as the shared code of a run sees it from rank 0.

use crate::cluster::LEADER;
use crate::order::Order;
use crate::partition::Partition;
use crate::rank::Rank;
use anyhow::{Context, Result, bail};
use std::cell::RefCell;
use std::io;
use swarlife_core::{Area, Band, Digest, Isa, Observer, Sampler, Settings, Workers};
use swarlife_engines::Entry;
use swarlife_formats::{BandWriter, Bounds, Format, Metadata, write_rows};
use swarlife_runner::args::{UsageError, WorldArguments};
use swarlife_runner::messages::{counted, say};
use swarlife_runner::output::Destination;
use swarlife_runner::world::World;
use swarlife_runner::{Backend, Census, Method, Simulation};

pub struct Leader<'a>(RefCell<Rank<'a>>);

impl<'a> Leader<'a> {
    pub fn new(rank: Rank<'a>) -> Self {
        Self(rank.into())
    }

    fn order(&self, order: Order, observer: &dyn Observer) -> Result<Vec<u128>> {
        let mut rank = self.0.borrow_mut();
        let order = rank.cluster.broadcast(LEADER, Some(&order));
        rank.obey(order, observer)
    }

    fn total(&self, order: Order) -> Result<Option<u128>> {
        Ok(self.order(order, &())?.first().copied())
    }

    fn row_words(&self, y: usize) -> Vec<u64> {
        if !self.0.borrow().delivered.0.contains(&y) {
            self.order(Order::SendRows(y), &()).expect("sending rows reports no failure");
        }
        let (rows, words) = &self.0.borrow().delivered;
        let stride = words.len() / rows.len();
        words[(y - rows.start) * stride..][..stride].to_vec()
    }
}

/// However the run ends, the others are let go.
impl Drop for Leader<'_> {
    fn drop(&mut self) {
        self.0.get_mut().cluster.broadcast(LEADER, Some(&Order::Finish));
    }
}

impl<'l, 'a> Backend for &'l Leader<'a> {
    type Cells = (Partition, Bounds);
    type Simulation = Spread<'l, 'a>;

    fn load(&self, _: &WorldArguments, settings: &Settings) -> Result<World<Self::Cells>> {
        let engine = self.0.borrow().command.engine().engine.name();
        if !["auto", "dense"].contains(&engine) {
            bail!(UsageError::new(format!(
                "swarlife-mpi has only the dense engine, and not {engine}"
            )));
        }
        if settings.device.names_a_gpu() {
            bail!(UsageError::new("swarlife-mpi runs only on the CPU"));
        }
        self.order(Order::Load, &())?;
        let rank = self.0.borrow();
        let (threads, cores) = (rank.workers.count(), Workers::all().count());
        if threads > cores {
            let cores = counted(cores, "core");
            say(format_args!(
                "warning: rank 0 has {cores} for {threads} threads; try mpirun --bind-to none"
            ));
        }
        let part = rank.part.as_ref().context("no band was loaded")?;
        let (cells, metadata) = ((part.partition, part.bounds), part.metadata.clone());
        Ok(World { cells, bounds: Some(part.bounds), metadata, format: part.format })
    }

    fn start(
        &self,
        (partition, bounds): Self::Cells,
        _: Entry,
        settings: &Settings,
    ) -> Result<Self::Simulation> {
        Ok(Spread { leader: self, partition, bounds, isa: settings.isa })
    }

    fn check_output(&self, format: Format) -> Result<()> {
        if format == Format::Macrocell {
            bail!(UsageError::new(
                "mc needs the whole board in one place; write .swl or .rle, which swarlife converts"
            ));
        }
        Ok(())
    }

    fn sees_its_terminal(&self) -> bool {
        false
    }

    fn launch_words(&self) -> [Vec<String>; 2] {
        let rank = self.0.borrow();
        let is_set = |name| std::env::var_os(name).is_some();
        let launcher = if is_set("SLURM_STEP_ID") && !is_set("OMPI_MCA_orte_launch") {
            "srun"
        } else {
            "mpirun"
        };
        let halo = rank.command.halo().map(|depth| ["--halo".to_owned(), depth.to_string()]);
        [
            vec![launcher.into(), "-n".into(), rank.cluster.size.to_string()],
            halo.into_iter().flatten().collect(),
        ]
    }
}

/// A board that is spread over the ranks.
pub struct Spread<'l, 'a> {
    leader: &'l Leader<'a>,
    partition: Partition,
    bounds: Bounds,
    isa: Isa,
}

impl Simulation for Spread<'_, '_> {
    fn bounds(&self) -> Option<Bounds> {
        Some(self.bounds)
    }

    fn advance(
        &mut self,
        generations: u64,
        sampler: &mut Sampler<'_>,
        observer: &dyn Observer,
    ) -> Result<u64> {
        let mut left = generations;
        // Even no generations take a round, for a sample that is due now.
        loop {
            let count = left.min(self.partition.depth as u64);
            let round = Order::Round {
                generations: count,
                first_sample: sampler.until_next(),
                every: sampler.every(),
            };
            sampler.advanced(count, self.leader.order(round, observer)?);
            left -= count;
            if left == 0 || observer.should_stop() {
                return Ok(generations - left);
            }
        }
    }

    fn smallest_period(&mut self, multiple: u64) -> Result<Option<u64>> {
        Ok(self.leader.total(Order::FindPeriod(multiple))?.map(|period| period as u64))
    }

    fn stop(&mut self) -> Result<()> {
        // Between rounds every band is in its plain form already.
        Ok(())
    }

    fn method(&self) -> Method {
        let rank = self.leader.0.borrow();
        let (threads, ranks) = (rank.workers.count(), Some(rank.cluster.size));
        Method {
            engine: "dense".to_owned(),
            device: None,
            isa: self.isa,
            threads,
            ranks,
            has_skipped_cells: false,
        }
    }

    fn digest(&mut self) -> Result<Digest> {
        let terms = self.leader.total(Order::DigestTerms)?.unwrap_or(0);
        Ok(Band::digest(self.partition.size, terms as u64))
    }

    fn census(&mut self) -> Result<Census> {
        let (width, height) = (self.bounds.width as u64, self.bounds.height as u64);
        let population = self.leader.total(Order::Population)?.unwrap_or(0);
        Ok(Census { population, area: Area { width, height, ..Area::default() } })
    }

    /// Each rank writes its own part if it can. Otherwise the rows stream through the leader.
    fn write(&mut self, to: &Destination, format: Format, metadata: &Metadata) -> Result<()> {
        if !BandWriter::takes(format) || to.is_gzipped() || to.replaced_file().is_none() {
            self.leader.0.borrow_mut().delivered = Default::default();
            let row_words = |y| self.leader.row_words(y);
            return to
                .write(|out| write_rows(out, format, self.partition.size, &row_words, metadata));
        }
        to.replace(|_, path| {
            let order = Order::Write {
                path: std::path::absolute(path)?.into(),
                is_snapshot: format == Format::Swl,
                generation: metadata.generation,
                target: metadata.target,
                run: metadata.run.clone(),
            };
            self.leader
                .order(order, &())
                .map(drop)
                .map_err(|error| io::Error::other(format!("{error:#}")))
        })
    }
}
