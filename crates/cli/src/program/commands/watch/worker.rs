//! The thread that advances the world and makes pictures of it.

use anyhow::{Context, Result};
use std::sync::mpsc::{Receiver, RecvTimeoutError, Sender, SyncSender, channel, sync_channel};
use std::time::{Duration, Instant};
use swarlife_core::{Area, Observer, Viewport};
use swarlife_pictures::raster::shades;
use swarlife_universe::{Deadline, Universe};

const FRAMES_A_SECOND: u64 = 32;
/// A stretch of generations is cut to about this, since keys wait for its end to show their effect.
const LONGEST_STRETCH: Duration = Duration::from_millis(250);

#[derive(Clone, Copy, PartialEq)]
pub struct ViewRequest {
    pub view: Viewport,
    pub magnification: usize,
    /// Generations a second. None is a pause.
    pub rate: Option<u64>,
    /// The single steps that have been asked for so far.
    pub steps: u64,
}

pub struct Picture {
    pub request: ViewRequest,
    pub shades: Vec<u8>,
    pub generation: u64,
    pub population: u128,
    pub area: Area,
    /// The generations a second that were reached, if that is well under the request.
    pub limited_rate: Option<f64>,
}

/// It is never joined: quitting must not wait for a generation of a huge board.
pub struct Worker {
    requests: Sender<ViewRequest>,
    pictures: Receiver<Result<Picture>>,
}

impl Worker {
    pub fn start(universe: Universe) -> Result<Self> {
        let ((requests, incoming), (made, pictures)) = (channel(), sync_channel(1));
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

    pub fn latest(&self) -> Result<Option<Picture>> {
        self.pictures.try_recv().ok().transpose()
    }
}

fn work(
    mut universe: Universe,
    requests: &Receiver<ViewRequest>,
    made: &SyncSender<Result<Picture>>,
) -> Result<()> {
    let mut request = requests.recv()?;
    let (mut steps_done, mut longest, mut limited_rate) = (0, 1, None);
    let mut last_advance = Instant::now();
    while made.send(Ok(picture(&mut universe, request, limited_rate)?)).is_ok() {
        let stretch = |rate: u64| (rate / FRAMES_A_SECOND).clamp(1, longest);
        let pace = |rate| Duration::from_secs_f64(stretch(rate) as f64 / rate as f64);
        let due = request.rate.map(|rate| last_advance + pace(rate));
        request = wait_for_change(requests, request, due)?;

        let start = Instant::now();
        if steps_done < request.steps {
            advance(
                &mut universe,
                request.steps - std::mem::replace(&mut steps_done, request.steps),
                &(),
            )?;
        } else if let Some(rate) = request.rate.filter(|_| due.is_some_and(|due| start >= due)) {
            let done = advance(&mut universe, stretch(rate), &Deadline::after(LONGEST_STRETCH))?;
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

/// The newest request, once it differs from `current` or the time is `due`.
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

fn picture(
    universe: &mut Universe,
    request: ViewRequest,
    limited_rate: Option<f64>,
) -> Result<Picture> {
    Ok(Picture {
        request,
        shades: shades(&universe.density(request.view)?),
        generation: universe.generation(),
        population: universe.population()?,
        area: universe.area()?,
        limited_rate,
    })
}

/// It stops at the last generation that can be counted.
fn advance(universe: &mut Universe, generations: u64, observer: &dyn Observer) -> Result<u64> {
    Ok(universe.advance_observed(generations.min(u64::MAX - universe.generation()), observer)?)
}
