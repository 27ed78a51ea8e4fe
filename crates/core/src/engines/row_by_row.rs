//! One generation in place, band by band.
//!
//! The rows just outside each band are saved first. After that no band needs anything from
//! another, so all of them can overwrite themselves at once.

use crate::engines::frame::Frame;
use crate::system::memory::AlignedWords;
use crate::{Board, Observer, Result, Settings};

/// Words after a padded row's own, enough for a load of the widest vector at its last word.
const SLACK_WORDS: usize = 8;

/// Advances one band by one generation.
pub(crate) trait BandStepper: Sync {
    /// The scratch space that it needs, counted in padded rows.
    const SCRATCH_ROWS: usize;

    fn step(&self, band: BandRows<'_>, scratch: &mut [u64]);
}

/// Some consecutive rows of a board, and their surroundings.
pub(crate) struct BandRows<'a> {
    words: &'a mut [u64],
    /// The padded rows just above and below, as they were at the start.
    above: &'a [u64],
    below: &'a [u64],
    frame: &'a Frame,
    /// The board's number for the first row.
    top: usize,
    pub width: usize,
    pub height: usize,
}

impl BandRows<'_> {
    /// Words in a padded row; see [`Frame`].
    #[inline]
    pub fn padded_len(&self) -> usize {
        self.above.len()
    }

    /// Copies row `y` of the band, or the one just above or below it, into `padded`.
    #[inline]
    pub fn read(&self, y: isize, padded: &mut [u64]) {
        let stride = self.width.div_ceil(64);
        match usize::try_from(y) {
            Err(_) => padded.copy_from_slice(self.above),
            Ok(y) if y >= self.height => padded.copy_from_slice(self.below),
            Ok(y) => {
                self.frame.pad(&self.words[y * stride..][..stride], (self.top + y) as isize, padded)
            }
        }
    }

    /// The words from the start of row `y` to the end of the band.
    #[inline]
    pub fn rows_from(&mut self, y: usize) -> &mut [u64] {
        &mut self.words[y * self.width.div_ceil(64)..]
    }
}

/// The bands of one board, with their buffers.
pub(crate) struct RowByRow {
    band_height: usize,
    padded_len: usize,
    /// For each band: the row above, the row below, and the stepper's scratch space.
    buffers: AlignedWords,
    buffer_len: usize,
}

impl RowByRow {
    pub fn new<S: BandStepper>(board: &Board, band_height: usize) -> Result<Self> {
        let padded_len = (1 + board.stride()).next_multiple_of(SLACK_WORDS) + SLACK_WORDS;
        let buffer_len = (2 + S::SCRATCH_ROWS) * padded_len;
        let count = board.height().div_ceil(band_height) as u128 * buffer_len as u128;
        let buffers = AlignedWords::zeroed(count, "the space for a few rows of each band")?;
        Ok(Self { band_height, padded_len, buffers, buffer_len })
    }

    /// The usual band height: the workers' choice, but tall enough that the buffers stay small beside the board.
    pub fn band_height(board: &Board, settings: &Settings) -> usize {
        const LEAST_ROWS: usize = 128;
        settings.workers.band_height(board.words().len(), board.height()).max(LEAST_ROWS)
    }

    /// Advances until `generations` are done or the observer stops it, and returns how many were.
    pub fn advance(
        &mut self,
        board: &mut Board,
        stepper: &impl BandStepper,
        settings: &Settings,
        generations: u64,
        observer: &dyn Observer,
    ) -> u64 {
        let mut done = 0;
        while done < generations && !observer.should_stop() {
            self.step(board, stepper, settings, observer);
            done += 1;
        }
        done
    }

    fn step(
        &mut self,
        board: &mut Board,
        stepper: &impl BandStepper,
        settings: &Settings,
        observer: &dyn Observer,
    ) {
        let (width, height, stride) = (board.width(), board.height(), board.stride());
        let padded_len = self.padded_len;
        let frame = &Frame::around(board, settings.topology, &settings.workers);
        for (buffer, top) in self
            .buffers
            .get()
            .chunks_exact_mut(self.buffer_len)
            .zip((0..height).step_by(self.band_height))
        {
            let bottom = height.min(top + self.band_height);
            frame.pad_any(board, top as isize - 1, &mut buffer[..padded_len]);
            frame.pad_any(board, bottom as isize, &mut buffer[padded_len..2 * padded_len]);
        }

        let bands = board
            .words_mut()
            .chunks_mut(self.band_height * stride)
            .zip((0..height).step_by(self.band_height));
        settings.workers.map(
            bands.zip(self.buffers.get().chunks_exact_mut(self.buffer_len)),
            |((words, top), buffer)| {
                let (saved, scratch) = buffer.split_at_mut(2 * padded_len);
                let (above, below) = saved.split_at(padded_len);
                let rows = words.len() / stride;
                stepper.step(
                    BandRows { words, above, below, frame, top, width, height: rows },
                    scratch,
                );
                observer.progressed(rows as f64 / height as f64);
            },
        );
    }
}
