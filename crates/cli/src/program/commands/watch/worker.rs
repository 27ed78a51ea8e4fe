//! The thread that advances the world and makes pictures of it.

use anyhow::{Context, Result};
use std::sync::mpsc::{Receiver, RecvTimeoutError, Sender, SyncSender, channel, sync_channel};
use std::time::{Duration, Instant};
use swarlife_core::{Area, Observer, Viewport};
use swarlife_pictures::raster::shades;
use swarlife_universe::{Deadline, Universe};

const FRAMES_A_SECOND: u64 = 32;
/// The time limit for advancing between two pictures. It is short because a key's effect shows only
/// after the advance has ended.
const LONGEST_STRETCH: Duration = Duration::from_millis(250);

/// The view and speed that the user interface asks of the worker thread.
#[derive(Clone, Copy, PartialEq)]
pub struct ViewRequest {
    pub view: Viewport,
    /// The number of display pixels along each pixel of `view`.
    pub magnification: usize,
    /// The generations to advance each second, or `None` to pause.
    pub rate: Option<u64>,
    /// The total number of single steps that have been asked for so far.
    pub steps: u64,
}

/// A picture of the world at one generation, with the figures for the status line.
pub struct RenderedView {
    /// The request that the picture was made for.
    pub request: ViewRequest,
    /// The brightness of each pixel of the viewport, row by row.
    pub shades: Vec<u8>,
    /// The red, green and blue of each pixel of the viewport, row by row.
    pub colours: Vec<[u8; 3]>,
    pub generation: u64,
    pub population: u128,
    /// The whole board, or on the infinite plane the bounding box.
    pub area: Area,
    /// The generations a second that were reached, if that is well under the requested rate.
    pub limited_rate: Option<f64>,
}

/// The handle of the thread that advances the world. The thread is never joined, because quitting
/// must not wait for a generation of a huge board.
pub struct Worker {
    requests: Sender<ViewRequest>,
    pictures: Receiver<Result<RenderedView>>,
}

impl Worker {
    /// Moves `universe` to a new thread, which waits for the first request.
    pub fn start(universe: Universe) -> Result<Self> {
        let (requests, incoming) = channel();
        let (made, pictures) = sync_channel(1);
        let work = move || {
            if let Err(error) = work(universe, &incoming, &made) {
                made.send(Err(error)).ok();
            }
        };
        std::thread::Builder::new().spawn(work).context("cannot start a thread")?;
        Ok(Self { requests, pictures })
    }

    pub fn request(&self, request: ViewRequest) {
        // If the thread has ended, `latest` tells why.
        self.requests.send(request).ok();
    }

    /// Returns the next picture if one is ready, without blocking. Fails with the thread's error if
    /// it has failed.
    pub fn latest(&self) -> Result<Option<RenderedView>> {
        self.pictures.try_recv().ok().transpose()
    }
}

/// Runs the worker thread's loop: sends a picture to `made`, waits for a new request or the next
/// frame, and advances the world. It ends when either channel is closed.
fn work(
    mut universe: Universe,
    requests: &Receiver<ViewRequest>,
    made: &SyncSender<Result<RenderedView>>,
) -> Result<()> {
    let mut request = requests.recv()?;
    // `longest` caps the generations between two pictures, and adapts to the engine's speed.
    let (mut steps_done, mut longest, mut limited_rate) = (0, 1, None);
    let mut last_advance = Instant::now();
    while made.send(Ok(picture(&mut universe, request, limited_rate)?)).is_ok() {
        let stretch = |rate: u64| (rate / FRAMES_A_SECOND).clamp(1, longest);
        let pace = |rate| Duration::from_secs_f64(stretch(rate) as f64 / rate as f64);
        let due = request.rate.map(|rate| last_advance + pace(rate));
        request = wait_for_change(requests, request, due)?;

        let start = Instant::now();
        if steps_done < request.steps {
            advance(&mut universe, request.steps - steps_done, &())?;
            steps_done = request.steps;
        } else if let Some(rate) = request.rate.filter(|_| due.is_some_and(|due| start >= due)) {
            let done = advance(&mut universe, stretch(rate), &Deadline::after(LONGEST_STRETCH))?;
            let is_quick = start.elapsed() < LONGEST_STRETCH / 2;
            longest =
                if is_quick { stretch(rate).saturating_mul(2) } else { done - done / 4 }.max(1);
            let interval = (start - last_advance).as_secs_f64();
            last_advance = start;
            limited_rate = Some(done as f64 / interval).filter(|&it| it < 0.6 * rate as f64);
            continue;
        }
        if due.is_none() {
            last_advance = start;
        }
    }
    Ok(())
}

/// Waits for a request that differs from `current`, and returns the newest one. Returns `current`
/// if the time `due` comes first.
fn wait_for_change(
    requests: &Receiver<ViewRequest>,
    current: ViewRequest,
    due: Option<Instant>,
) -> Result<ViewRequest> {
    loop {
        let wait = due.map_or(Duration::MAX, |due| due.saturating_duration_since(Instant::now()));
        match requests.recv_timeout(wait).map(|first| requests.try_iter().last().unwrap_or(first)) {
            Ok(request) if request == current => {}
            Err(RecvTimeoutError::Timeout) => return Ok(current),
            outcome => return Ok(outcome?),
        }
    }
}

/// Makes a picture of the part of `universe` that `request` asks for.
fn picture(
    universe: &mut Universe,
    request: ViewRequest,
    limited_rate: Option<f64>,
) -> Result<RenderedView> {
    let image = universe.image(request.view)?;
    Ok(RenderedView {
        request,
        shades: shades(&image.counts),
        colours: image.colours(),
        generation: universe.generation(),
        population: universe.population()?,
        area: universe.area()?,
        limited_rate,
    })
}

/// Advances by up to `generations`, and returns how many were done. It never goes past generation
/// 2^64 - 1.
fn advance(universe: &mut Universe, generations: u64, observer: &dyn Observer) -> Result<u64> {
    Ok(universe.advance_observed(generations.min(u64::MAX - universe.generation()), observer)?)
}
