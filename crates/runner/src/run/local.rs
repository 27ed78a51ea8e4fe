//! The backend whose cells are all in this process, in a [`Universe`].

use super::simulation::{Backend, Simulation};
use crate::args::{EngineArguments, WorldArguments};
use crate::checkpoint::origin::Origin;
use crate::input::{self, Input};
use crate::output::Destination;
use anyhow::{Context, Result};
use swarlife_core::{Area, BitPlanes, Board, Digest, Observer, Sampler};
use swarlife_formats::{Bounds, Cells, CellsView, Format, Metadata};
use swarlife_universe::summary::Ending;
use swarlife_universe::{Changes, NoiseChoices, Universe};

/// The backend that runs a simulation in this process alone, without MPI.
pub struct OneProcess;

impl Backend for OneProcess {
    type Simulation = Universe;

    fn load(
        &self,
        world: &WorldArguments,
        noise: NoiseChoices,
        engine: &EngineArguments,
    ) -> Result<Input<Universe>> {
        let universe = input::load(world, engine.builder()?.noise_choices(noise), true)?;
        universe.is_supported_by(engine.engine).map_err(swarlife_universe::Error::from)?;
        Ok(Input {
            metadata: universe.metadata().clone(),
            format: universe.format(),
            notes: universe.notes().to_vec(),
            simulation: universe,
        })
    }
}

impl Simulation for Universe {
    fn bounds(&self) -> Option<Bounds> {
        self.bounds()
    }

    fn generation(&self) -> Option<u64> {
        self.has_cells().then(|| self.generation())
    }

    fn start(&mut self) -> Result<()> {
        Ok(self.start()?)
    }

    fn advance(
        &mut self,
        generations: u64,
        sampler: &mut Sampler<'_>,
        observer: &dyn Observer,
    ) -> Result<()> {
        Ok(self.advance_sampled(generations, sampler, observer).map(drop)?)
    }

    fn advance_counting_changes(&mut self) -> Result<Changes> {
        Ok(self.advance_counting_changes()?)
    }

    fn restarted(&mut self, origin: &Origin) -> Result<Self> {
        let Bounds { width, height, .. } = self.bounds().context("it has no board")?;
        let mut board = match origin.soup()? {
            Some(soup) => soup.board(width, height, &self.settings().workers)?,
            None => Board::new(width, height)?,
        };
        board.reserve_states(self.rule().states())?;
        let planes = board.planes().count();
        origin.read_plane_rows((width, height), planes, 0..height, |plane, x, y, bits| {
            board.plane_mut(plane).add(x, y, bits)
        })?;
        Ok(self.with_other_cells(Cells::Board(board)))
    }

    fn window(&mut self, area: Area) -> Result<Board> {
        Ok(self.window(area)?)
    }

    fn smallest_period(&mut self, multiple: u64) -> Result<Option<u64>> {
        let settings = self.settings().clone();
        let CellsView::Board(board) = self.view()? else { return Ok(None) };
        Ok(swarlife_engines::smallest_period(board, &settings, multiple)?)
    }

    fn stop(&mut self) -> Result<()> {
        Ok(self.stop()?)
    }

    fn digest(&mut self) -> Result<Digest> {
        Ok(self.digest()?)
    }

    fn population(&mut self) -> Result<u128> {
        Ok(self.population()?)
    }

    fn cells_by_state(&mut self) -> Result<Vec<u128>> {
        Ok(self.cells_by_state()?)
    }

    fn ending(&mut self) -> Result<Ending> {
        Ok(Ending::of(self)?)
    }

    fn check_writable(&mut self, format: Format) -> Result<Vec<String>> {
        Ok(swarlife_formats::check_writable(format, self.view()?)?)
    }

    fn write(&mut self, to: &Destination, format: Format, metadata: &Metadata) -> Result<()> {
        let cells = self.view()?;
        to.write(|out| swarlife_formats::write(out, format, cells, metadata))
    }
}
