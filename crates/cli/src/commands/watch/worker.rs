//! The thread that advances the world and makes pictures of it.

use crate::viewing::{Scene, density};
use anyhow::{Context, Result};
use std::sync::mpsc::{Receiver, RecvTimeoutError, Sender, SyncSender, channel, sync_channel};
use std::time::{Duration, Instant};
use swarlife_core::{Area, Viewport};
use swarlife_pictures::raster::shades;
use swarlife_runner::Simulation;
use swarlife_runner::progress::Deadline;

const FRAMES_A_SECOND: u64 = 32;
/// A stretch of generations is cut to about this, since keys wait for its end to show their effect.
const LONGEST_STRETCH: Duration = Duration::from_millis(250);

#[derive(Clone, Copy, PartialEq)]
pub struct Wish {
    pub view: Viewport,
    pub magnification: usize,
    /// Generations a second. None is a pause.
    pub rate: Option<u64>,
    /// The single steps that have been asked for so far.
    pub steps: u64,
}

pub struct Picture {
    pub wish: Wish,
    pub shades: Vec<u8>,
    pub generation: u64,
    pub population: u128,
    pub area: Area,
    /// The generations a second that were reached, if that is well under the wish.
    pub limited_rate: Option<f64>,
}

/// It is never joined: quitting must not wait for a generation of a huge board.
pub struct Worker {
    wishes: Sender<Wish>,
    pictures: Receiver<Result<Picture>>,
}

impl Worker {
    pub fn start(scene: Scene) -> Result<Self> {
        let ((wishes, wished), (made, pictures)) = (channel(), sync_channel(1));
        let work = move || {
            if let Err(error) = work(scene, &wished, &made) {
                made.send(Err(error)).ok();
            }
        };
        std::thread::Builder::new().spawn(work).context("cannot start a thread")?;
        Ok(Self { wishes, pictures })
    }

    pub fn wish(&self, wish: Wish) {
        // If the thread has ended, `latest` tells why.
        self.wishes.send(wish).ok();
    }

    pub fn latest(&self) -> Result<Option<Picture>> {
        self.pictures.try_recv().ok().transpose()
    }
}

fn work(
    mut scene: Scene,
    wishes: &Receiver<Wish>,
    made: &SyncSender<Result<Picture>>,
) -> Result<()> {
    let mut wish = wishes.recv()?;
    let (mut steps_done, mut longest, mut limited_rate) = (0, 1, None);
    let mut last_advance = Instant::now();
    while made.send(Ok(picture(&mut scene, wish, limited_rate)?)).is_ok() {
        let stretch = |rate: u64| (rate / FRAMES_A_SECOND).clamp(1, longest);
        let pace = |rate| Duration::from_secs_f64(stretch(rate) as f64 / rate as f64);
        let due = wish.rate.map(|rate| last_advance + pace(rate));
        wish = wait_for_change(wishes, wish, due)?;

        let (start, before) = (Instant::now(), scene.metadata.generation);
        if steps_done < wish.steps {
            scene.advance(wish.steps - std::mem::replace(&mut steps_done, wish.steps), &())?;
        } else if let Some(rate) = wish.rate.filter(|_| due.is_some_and(|due| start >= due)) {
            scene.advance(stretch(rate), &Deadline(Some(start + LONGEST_STRETCH)))?;
            let done = scene.metadata.generation - before;
            let is_quick = start.elapsed() < LONGEST_STRETCH / 2;
            longest =
                if is_quick { stretch(rate).saturating_mul(2) } else { done - done / 4 }.max(1);
            let interval = (start - std::mem::replace(&mut last_advance, start)).as_secs_f64();
            limited_rate = Some(done as f64 / interval).filter(|&it| it < 0.6 * rate as f64);
            continue;
        }
        if due.is_none() {
            last_advance = start;
        }
    }
    Ok(())
}

/// The newest wish, once it differs from `current` or the time is `due`.
fn wait_for_change(wishes: &Receiver<Wish>, current: Wish, due: Option<Instant>) -> Result<Wish> {
    loop {
        let wait = due.map_or(Duration::MAX, |due| due.saturating_duration_since(Instant::now()));
        match wishes.recv_timeout(wait).map(|first| wishes.try_iter().last().unwrap_or(first)) {
            Ok(wish) if wish == current => {}
            Err(RecvTimeoutError::Timeout) => return Ok(current),
            outcome => return Ok(outcome?),
        }
    }
}

fn picture(scene: &mut Scene, wish: Wish, limited_rate: Option<f64>) -> Result<Picture> {
    let board = scene.simulation.bounds().map(|_| scene.area()).transpose()?;
    let Scene { simulation, metadata, workers } = scene;
    simulation.with_cells(|cells| Picture {
        wish,
        shades: shades(&density(cells, wish.view, workers)),
        generation: metadata.generation,
        population: cells.population(workers),
        area: board.unwrap_or_else(|| cells.area()),
        limited_rate,
    })
}
