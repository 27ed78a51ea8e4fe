//! Advances many boards together under noise, and records what they do on the way.

use super::Batch;
use super::counting::CellCounts;
use super::group::SheetId;
use crate::noise::NoiseSource;
use crate::{Board, Noise, Observer, Result, try_with_capacity};

/// The number of generations whose counts are appended to the boards' histories together. The histories lie far
/// apart in memory, so appending to each in every generation would be slow.
const COUNTS_APPENDED_AT_ONCE: usize = 16;

/// The generations at which each of many boards is looked at, and what is kept of it there.
#[derive(Clone, Debug, Default)]
pub struct Recording {
    /// The generations, counted from the start of the run, in rising order.
    pub times: Vec<u64>,
    /// Whether to count the live and the changed cells.
    pub keeps_counts: bool,
    /// Whether to keep a copy of the board.
    pub keeps_frames: bool,
}

/// What was kept of one board at each of the generations of a [`Recording`].
#[derive(Debug, Default)]
pub struct History {
    /// The live and the changed cells at each generation, or nothing if they were not wanted.
    pub counts: Vec<CellCounts>,
    /// The board at each generation, or nothing if that was not wanted.
    pub frames: Vec<Board>,
}

impl Recording {
    /// Returns an empty history with room for all that is to be recorded.
    pub fn new_history(&self) -> Result<History> {
        let length = |is_kept: bool| if is_kept { self.times.len() as u128 } else { 0 };
        let purpose = || "the history of a board".to_owned();
        Ok(History {
            counts: try_with_capacity(length(self.keeps_counts), purpose)?,
            frames: try_with_capacity(length(self.keeps_frames), purpose)?,
        })
    }
}

impl Batch {
    /// Advances each board by `generations` under the noise that has its index in `noises`, and returns
    /// what `recording` asks for. The boards start at the generation numbered `first_generation`.
    ///
    /// Fails with [`Error::Stopped`](crate::Error::Stopped) if `observer` stops the work.
    #[doc(hidden)]
    pub fn advance_recording(
        &mut self,
        boards: &mut [Board],
        (noises, first_generation): (&[Noise], u64),
        generations: u64,
        recording: &Recording,
        observer: &dyn Observer,
    ) -> Result<Vec<History>> {
        self.check_sizes(boards.iter())?;
        let (capacity, mut source) = (self.group.capacity(), NoiseSource::default());
        let mut histories: Vec<History> =
            boards.iter().map(|_| recording.new_history()).collect::<Result<_>>()?;
        let groups = boards.chunks_mut(capacity).zip(histories.chunks_mut(capacity));
        for (first, (boards, histories)) in (0..).step_by(capacity).zip(groups) {
            let indices = first..first + boards.len();
            self.load(indices.clone(), boards.iter())?;
            let sources = noises[indices].iter().map(|&noise| {
                source = source.changed_to(noise);
                source.clone()
            });
            self.group.set_noise(sources.collect(), first_generation);
            let (mut done, mut waiting) = (0, Vec::new());
            for (index, &time) in recording.times.iter().enumerate() {
                self.step(&[SheetId::First], (time - done).saturating_sub(1), observer)?;
                if recording.keeps_counts && (index == 0 || time > done + 1) {
                    self.group.remember_cells();
                }
                self.step(&[SheetId::First], (time - done).min(1), observer)?;
                if recording.keeps_counts {
                    waiting.push(self.group.count_cells());
                }
                if waiting.len() == COUNTS_APPENDED_AT_ONCE || index + 1 == recording.times.len() {
                    for (lane, history) in histories.iter_mut().enumerate() {
                        history.counts.extend(waiting.iter().map(|counts| counts[lane]));
                    }
                    waiting.clear();
                }
                if recording.keeps_frames {
                    self.append_frames(histories)?;
                }
                done = time;
            }
            self.step(&[SheetId::First], generations - done, observer)?;
            self.group.store(SheetId::First, &mut boards.iter_mut().enumerate());
        }
        Ok(histories)
    }

    /// Appends a copy of each board that is loaded to its entry of `histories`.
    fn append_frames(&mut self, histories: &mut [History]) -> Result<()> {
        for history in histories.iter_mut() {
            history.frames.push(Board::new(self.size.0, self.size.1)?);
        }
        let frames = histories.iter_mut().filter_map(|history| history.frames.last_mut());
        self.group.store(SheetId::First, &mut frames.enumerate());
        Ok(())
    }
}
