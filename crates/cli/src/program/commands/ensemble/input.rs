//! The NumPy array from which an ensemble takes its starting boards, in place of soups.

use anyhow::{Context, Result, bail};
use std::cell::RefCell;
use std::fs::File;
use std::hash::Hasher;
use std::path::{Path, PathBuf};
use swarlife_core::{AnyRule, Board, Workers};
use swarlife_formats::StackReader;
use swarlife_runner::args::UsageError;
use swarlife_universe::printing::name_of;
use twox_hash::XxHash3_64;

/// A NumPy file of starting boards, with a running hash of those that have been read.
pub struct InputBoards {
    pub path: PathBuf,
    /// The rule with the fewest states. Every board is run under it, so no board may have more.
    strictest_rule: AnyRule,
    /// The number of boards in the file.
    pub count: u64,
    /// The width and height of each board.
    pub size: (usize, usize),
    /// The number of boards at the start of the file that have been read, and the hash of their digests.
    read: RefCell<(u64, XxHash3_64)>,
}

/// An open array of starting boards and the index of the board that it gives next, if one is open.
pub type ArrayCursor = Option<(StackReader<'static>, u64)>;

/// Opens the array of boards at `path`, whose states `rule` must have.
fn open_reader(path: &Path, rule: &AnyRule) -> Result<StackReader<'static>> {
    let name = name_of(path);
    let file = File::open(path).with_context(|| format!("cannot open {name}"))?;
    StackReader::for_rule(file, rule).context(name)
}

impl InputBoards {
    /// Opens an array of boards that are to be run under each of `rules`. A pipe is refused, since the array
    /// is read once for each rule.
    pub fn open(path: &Path, rules: &[AnyRule]) -> Result<Self> {
        if path == Path::new("-")
            || path.metadata().is_ok_and(|found| !found.is_file() && !found.is_dir())
        {
            bail!(UsageError::new(
                "the boards are read once for each rule, so they must be in a file, and not in a pipe"
            ));
        }
        let strictest_rule = rules.iter().min_by_key(|it| it.states()).cloned().unwrap_or_default();
        let reader = open_reader(path, &strictest_rule)?;
        let (count, size) = (reader.boards() as u64, reader.size());
        Ok(Self { path: path.to_owned(), strictest_rule, count, size, read: RefCell::default() })
    }

    /// Returns the number of boards that have been read, and their hash.
    pub fn hash_of_read(&self) -> (u64, u64) {
        let (boards, hasher) = &*self.read.borrow();
        (*boards, hasher.finish())
    }

    /// Reads the first `boards` boards, or all if there are fewer, so that [`Self::hash_of_read`] covers them.
    pub fn read_first(&self, boards: u64) -> Result<()> {
        let boards = boards.min(self.count);
        if boards > self.read.borrow().0 {
            self.board(&mut None, boards - 1)?;
        }
        Ok(())
    }

    /// Returns board number `index`. The method reads on from `cursor` if that is not yet past the board, and
    /// otherwise opens the array anew.
    pub fn board(&self, cursor: &mut ArrayCursor, index: u64) -> Result<Board> {
        let (array, next) = match cursor {
            Some(open) if open.1 <= index => open,
            _ => cursor.insert((open_reader(&self.path, &self.strictest_rule)?, 0)),
        };
        loop {
            let board = array.next().context("the array of boards has changed")?;
            let board = board.with_context(|| name_of(&self.path))?;
            let (hashed, hasher) = &mut *self.read.borrow_mut();
            if *hashed == *next {
                hasher.write(&board.digest(&Workers::one()).to_bits().to_le_bytes());
                *hashed += 1;
            }
            *next += 1;
            if *next > index {
                return Ok(board);
            }
        }
    }
}
