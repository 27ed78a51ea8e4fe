//! The thread that advances the world and makes pictures of it.

use super::editor::Editor;
use anyhow::{Context, Result};
use std::sync::mpsc::{Receiver, RecvTimeoutError, Sender, SyncSender, channel, sync_channel};
use std::sync::{Arc, Mutex, PoisonError};
use std::time::{Duration, Instant};
use swarlife_core::{Area, Viewport};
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
    /// The number of edits, undos and rewinds that came before this request.
    pub revision: u64,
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
    /// Starts a thread for the world of `editor`, which waits for the first request.
    pub fn start(editor: Arc<Mutex<Editor>>) -> Result<Self> {
        let (requests, incoming) = channel();
        let (made, pictures) = sync_channel(1);
        let work = move || {
            if let Err(error) = work(&editor, &incoming, &made) {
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
    editor: &Mutex<Editor>,
    requests: &Receiver<ViewRequest>,
    made: &SyncSender<Result<RenderedView>>,
) -> Result<()> {
    let mut request = requests.recv()?;
    // `longest` caps the generations between two pictures, and adapts to the engine's speed.
    let (mut longest, mut limited_rate) = (1, None);
    let lock = || editor.lock().unwrap_or_else(PoisonError::into_inner);
    let mut last_advance = Instant::now();
    loop {
        // The lock is released before sending, which can wait for the thread that makes edits.
        let picture = picture(&mut lock().world, request, limited_rate)?;
        if made.send(Ok(picture)).is_err() {
            return Ok(());
        }
        let stretch = |rate: u64| (rate / FRAMES_A_SECOND).clamp(1, longest);
        let pace = |rate| Duration::from_secs_f64(stretch(rate) as f64 / rate as f64);
        let due = request.rate.map(|rate| last_advance + pace(rate));
        request = wait_for_change(requests, request, due)?;

        let (start, mut editor) = (Instant::now(), lock());
        let is_due = due.is_some_and(|due| start >= due) && request.revision == editor.revision;
        if !editor.finish_steps(request.steps)?
            && let Some(rate) = request.rate.filter(|_| is_due)
        {
            let done = editor.advance(stretch(rate), &Deadline::after(LONGEST_STRETCH))?;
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
