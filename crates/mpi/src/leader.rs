//! Presents the whole cluster as one simulation, to the runner's code on rank 0.

use crate::binding;
use crate::cluster::LEADER;
use crate::order::Order;
use crate::partition::Partition;
use crate::rank::Rank;
use anyhow::{Context, Result, bail};
use std::cell::RefCell;
use std::io;
use swarlife_core::{
    Area, Band, BitPlanes, Board, Digest, Isa, Observer, Sampler, Window, Workers, planes_for,
};
use swarlife_formats::{BandWriter, Bounds, Format, Metadata, write_rows};
use swarlife_runner::args::{EngineArguments, UsageError, WorldArguments};
use swarlife_runner::input::Input;
use swarlife_runner::output::Destination;
use swarlife_runner::report::messages::say;
use swarlife_runner::{Backend, Origin, Simulation};
use swarlife_universe::printing::counted;
use swarlife_universe::summary::Ending;
use swarlife_universe::{Changes, NoiseChoices};

/// MPI process 0, which gives orders to all processes and also carries them out on its own rows of
/// the board.
pub struct Leader<'a>(RefCell<Rank<'a>>);

impl<'a> Leader<'a> {
    pub fn new(rank: Rank<'a>) -> Self {
        Self(rank.into())
    }

    /// Has every MPI process carry out `order`, and returns the sums of their answers.
    fn order(&self, order: Order, observer: &dyn Observer) -> Result<Vec<u128>> {
        let mut rank = self.0.borrow_mut();
        let order = rank.cluster.broadcast(LEADER, Some(&order));
        rank.obey(order, observer)
    }

    fn total(&self, order: Order) -> Result<Option<u128>> {
        Ok(self.order(order, &())?.first().copied())
    }

    /// Makes the rows ready for [`Leader::row_words`]. This must be called first whenever the board
    /// may have changed.
    fn prepare_to_read_rows(&self) -> Result<()> {
        self.0.borrow_mut().delivered = Default::default();
        self.order(Order::Fetch, &()).map(drop)
    }

    /// Returns the words of row `y` in each bit plane in turn.
    fn row_words(&self, y: usize) -> Vec<u64> {
        if !self.0.borrow().delivered.0.contains(&y) {
            self.order(Order::SendRows(y), &()).expect("sending rows reports no failure");
        }
        let (rows, words) = &self.0.borrow().delivered;
        let stride = words.len() / rows.len();
        words[(y - rows.start) * stride..][..stride].to_vec()
    }
}

/// Tells the other MPI processes to finish, however the run ends.
impl Drop for Leader<'_> {
    fn drop(&mut self) {
        self.0.get_mut().cluster.broadcast(LEADER, Some(&Order::Finish));
    }
}

impl<'l, 'a> Backend for &'l Leader<'a> {
    type Simulation = ClusterBoard<'l, 'a>;

    fn load(
        &self,
        _: &WorldArguments,
        _: NoiseChoices,
        engine: &EngineArguments,
    ) -> Result<Input<Self::Simulation>> {
        if ![swarlife_engines::auto(), swarlife_engines::dense(), swarlife_engines::gpu()]
            .contains(&engine.engine)
        {
            let name = engine.engine.name();
            bail!(UsageError::new(format!(
                "swarlife-mpi has only the dense and gpu engines, and not {name}"
            )));
        }
        self.order(Order::Load, &())?;
        let rank = self.0.borrow();
        if !rank.command.wants_a_gpu() {
            warn_of_badly_bound_cores(&rank);
        }
        let part = rank.part.as_ref().context("no band was loaded")?;
        let simulation = ClusterBoard {
            leader: self,
            partition: part.partition,
            bounds: part.bounds,
            states: part.metadata.any_rule().states(),
            isa: engine.machine.isa,
            generation: Some(part.metadata.generation),
            is_restarted: false,
        };
        Ok(Input {
            simulation,
            metadata: part.metadata.clone(),
            format: part.format,
            notes: part.notes.clone(),
        })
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
        let launcher =
            if std::env::var_os("SLURM_STEP_ID").is_some() && !binding::is_under_open_mpi() {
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

/// Warns if the launcher has given the MPI processes too few cores for their threads, or has left
/// cores idle.
fn warn_of_badly_bound_cores(rank: &Rank<'_>) {
    let (threads, cores) = (rank.workers.count(), Workers::all().count());
    if threads > cores {
        let cores = counted(cores, "core");
        say(format_args!(
            "warning: rank 0 has {cores} for {threads} threads; try mpirun --bind-to none"
        ));
    } else if rank.command.engine().machine.threads.is_none()
        && let Some((used, offered)) =
            binding::unused_cores(rank.cluster.nearby.len().div_ceil(rank.cluster.sharing_cores))
    {
        say(format_args!(
            "warning: mpirun has bound the ranks to {used} of this machine's {offered} cores; to use them all, give it --bind-to none"
        ));
    }
}

/// A board whose rows are spread over the MPI processes.
pub struct ClusterBoard<'l, 'a> {
    leader: &'l Leader<'a>,
    partition: Partition,
    bounds: Bounds,
    /// The number of states that the rule has.
    states: usize,
    isa: Isa,
    /// The current generation. It is `None` after an advance has failed, since some MPI processes
    /// may have done it and others not.
    generation: Option<u64>,
    /// Whether this is a replay from the starting board, for which the MPI processes have set their
    /// own rows aside.
    is_restarted: bool,
}

impl Drop for ClusterBoard<'_, '_> {
    fn drop(&mut self) {
        if self.is_restarted {
            self.leader.order(Order::Restore, &()).ok();
        }
    }
}

impl Simulation for ClusterBoard<'_, '_> {
    fn bounds(&self) -> Option<Bounds> {
        Some(self.bounds)
    }

    fn generation(&self) -> Option<u64> {
        self.generation
    }

    fn advance(
        &mut self,
        generations: u64,
        sampler: &mut Sampler<'_>,
        observer: &dyn Observer,
    ) -> Result<()> {
        let mut left = generations;
        // There is a round even for 0 generations, because a sample may be due now.
        loop {
            let count = left.min(self.partition.round as u64);
            let round = Order::Round {
                generations: count,
                first_sample: sampler.until_next(),
                every: sampler.every(),
            };
            let before = self.generation.take();
            sampler.advanced(count, self.leader.order(round, observer)?);
            self.generation = before.map(|generation| generation + count);
            left -= count;
            if left == 0 || observer.should_stop() {
                return Ok(());
            }
        }
    }

    fn advance_counting_changes(&mut self) -> Result<Changes> {
        let (before, mut changes) = (self.generation.take(), Changes::default());
        if let [births, deaths] = self.leader.order(Order::CountChanges, &())?[..] {
            (changes.births, changes.deaths) = (births, deaths);
        }
        self.generation = before.map(|generation| generation + 1);
        Ok(changes)
    }

    fn restarted(&mut self, origin: &Origin) -> Result<Self> {
        self.leader.order(Order::Restart(origin.clone()), &())?;
        Ok(Self { generation: Some(0), is_restarted: true, ..*self })
    }

    /// Collects the cells of `area` on MPI process 0, which must have enough memory for them.
    fn window(&mut self, area: Area) -> Result<Board> {
        self.leader.prepare_to_read_rows()?;
        let stride = self.partition.size.0.div_ceil(64);
        let window_of = |plane: usize| -> Result<Board> {
            let mut window = Window::new(area)?;
            let row_words = |y| {
                let mut words = self.leader.row_words(y);
                words.drain(..plane * stride);
                words
            };
            window.add_rows_of_board(self.partition.size, row_words);
            Ok(window.into_board())
        };
        Ok(Board::from_planes((0..planes_for(self.states)).map(window_of).collect::<Result<_>>()?))
    }

    fn smallest_period(&mut self, multiple: u64) -> Result<Option<u64>> {
        Ok(self.leader.total(Order::FindPeriod(multiple))?.map(|period| period as u64))
    }

    fn digest(&mut self) -> Result<Digest> {
        let terms = self.leader.total(Order::DigestTerms)?.unwrap_or(0);
        Ok(Band::digest(self.partition.size, terms as u64))
    }

    fn population(&mut self) -> Result<u128> {
        Ok(self.leader.total(Order::Population)?.unwrap_or(0))
    }

    fn cells_by_state(&mut self) -> Result<Vec<u128>> {
        // A population is quicker to count, and leaves the rows on a GPU.
        let order = if self.states == 2 { Order::Population } else { Order::CellsByState };
        self.leader.order(order, &())
    }

    fn ending(&mut self) -> Result<Ending> {
        let (cells_by_state, digest, rank) =
            (self.cells_by_state()?, self.digest()?, self.leader.0.borrow());
        let device = rank.part.as_ref().and_then(|part| part.band.as_ref()?.device().cloned());
        let engine =
            if device.is_some() { swarlife_engines::gpu() } else { swarlife_engines::dense() };
        Ok(Ending {
            bounds: Some(self.bounds),
            population: cells_by_state.iter().sum(),
            cells_by_state,
            cells: self.bounds.width as f64 * self.bounds.height as f64,
            digest,
            engine: engine.name().to_owned(),
            device,
            isa: self.isa,
            threads: rank.workers.count(),
            ranks: Some(rank.cluster.size),
            has_skipped_cells: false,
        })
    }

    /// Writes the board. Each MPI process writes its own part if the format and destination allow
    /// that. Otherwise the rows stream through process 0.
    fn write(&mut self, to: &Destination, format: Format, metadata: &Metadata) -> Result<()> {
        if !BandWriter::takes(format) || to.is_gzipped() || to.replaced_file().is_none() {
            self.leader.prepare_to_read_rows()?;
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
