//! Advances a board in place, one generation at a time, in bands of rows that run in parallel.
//!
//! The rows just outside each band are saved first. After that no band needs anything from another,
//! so all of them can overwrite themselves at once. [`RowByRow`] does the saving and the sharing
//! out, and an engine supplies a [`BandStepper`] that computes one band.

use crate::engines::frame::Frame;
use crate::system::memory::AlignedWords;
use crate::{Board, Observer, Result, Settings};

/// The spare words at the end of a row's buffer, enough to load the widest vector at its last word.
const SLACK_WORDS: usize = 8;

/// An algorithm that advances one band of rows by one generation.
pub(crate) trait BandStepper: Sync {
    /// Overwrites the rows of `band` with their next generation.
    fn step(&self, band: BandRows<'_>, scratch: &mut [u64]);
}

/// Some consecutive rows of a board, with access to the cells just around them.
pub(crate) struct BandRows<'a> {
    words: &'a mut [u64],
    /// The row just above these rows, padded with the cells beyond its ends, as it was at the start
    /// of the generation.
    above: &'a [u64],
    /// The row just below these rows, padded with the cells beyond its ends, as it was at the start
    /// of the generation.
    below: &'a [u64],
    frame: &'a Frame,
    /// The y coordinate on the board of the band's first row.
    pub top: usize,
    pub width: usize,
    pub height: usize,
}

impl BandRows<'_> {
    /// Returns the number of words in a padded row, which is a row with its neighbouring cells on
    /// both sides. See [`Frame`].
    #[inline]
    pub fn padded_len(&self) -> usize {
        self.above.len()
    }

    /// Copies row `y` of the band into `padded`, with the cells just beyond its ends. A `y` of -1
    /// or of the band's height reads the saved row above or below.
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

    /// Returns the words from the start of the band's row `y` to the end of the band, for writing.
    #[inline]
    pub fn rows_from(&mut self, y: usize) -> &mut [u64] {
        &mut self.words[y * self.width.div_ceil(64)..]
    }
}

/// A driver that splits a board into bands of rows and steps them in parallel. It owns the bands'
/// buffers, but not the board.
pub(crate) struct RowByRow {
    band_height: usize,
    /// The number of words in a row that is padded with the cells beyond its ends.
    padded_len: usize,
    /// One buffer for each band: the row above, the row below, and the stepper's scratch space.
    buffers: AlignedWords,
    /// The number of words in one band's buffer.
    buffer_len: usize,
}

impl RowByRow {
    /// Allocates the buffers for stepping `board` in bands of `band_height` rows. Each band gets
    /// `scratch_rows` rows of scratch space, which start as zeros.
    pub fn new(board: &Board, band_height: usize, scratch_rows: usize) -> Result<Self> {
        let padded_len = (1 + board.stride()).next_multiple_of(SLACK_WORDS) + SLACK_WORDS;
        let buffer_len = (2 + scratch_rows) * padded_len;
        let count = board.height().div_ceil(band_height) as u128 * buffer_len as u128;
        let buffers = AlignedWords::zeroed(count, "the space for a few rows of each band")?;
        Ok(Self { band_height, padded_len, buffers, buffer_len })
    }

    /// Returns the usual number of rows in a band. It is what suits the thread pool, but large
    /// enough that the buffers stay small compared with the board.
    pub fn band_height(board: &Board, settings: &Settings) -> usize {
        const LEAST_ROWS: usize = 128;
        settings.workers.band_height(board.words().len(), board.height()).max(LEAST_ROWS)
    }

    /// Advances `board` by `generations`, or by fewer if `observer` asks to stop, and returns the
    /// number of generations done. `stepper_after(n)` supplies the algorithm for the step that follows
    /// the first n.
    pub fn advance<S: BandStepper>(
        &mut self,
        board: &mut Board,
        stepper_after: impl Fn(u64) -> S,
        settings: &Settings,
        generations: u64,
        observer: &dyn Observer,
    ) -> u64 {
        let mut done = 0;
        while done < generations && !observer.should_stop() {
            self.step(board, &stepper_after(done), settings, observer);
            done += 1;
        }
        done
    }

    /// Advances `board` by one generation.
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
        let tops = (0..height).step_by(self.band_height);
        for (buffer, top) in self.buffers.get().chunks_exact_mut(self.buffer_len).zip(tops.clone())
        {
            let bottom = height.min(top + self.band_height);
            frame.pad_any(board, top as isize - 1, &mut buffer[..padded_len]);
            frame.pad_any(board, bottom as isize, &mut buffer[padded_len..2 * padded_len]);
        }

        let bands = board.words_mut().chunks_mut(self.band_height * stride).zip(tops);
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
