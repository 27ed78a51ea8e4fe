//! The world that `watch` shows, with the copies of it that undoing, rewinding and saving need.

use anyhow::{Context, Result, ensure};
use std::collections::VecDeque;
use std::path::Path;
use swarlife_core::Observer;
use swarlife_universe::Universe;

/// The size in bits of the largest world that is copied, and so of the largest that can be edited.
const LARGEST_COPY: u128 = 1 << 30;
/// The most bits in all the copies that undoing keeps.
const MOST_UNDO_BITS: u128 = 1 << 32;
/// The most edits that can be undone.
const MOST_UNDO_STEPS: usize = 1000;

/// An edit or a rewind, with what is needed to undo it.
struct UndoStep {
    /// The world before the change.
    world: Universe,
    /// A rough size of the copies that this step holds, in bits.
    size: u128,
    is_edit: bool,
    /// Whether `world` was itself an unsaved drawing.
    was_freshly_edited: bool,
    /// The unsaved drawing that an edit has superseded, unless that drawing is `world` itself.
    drawing: Option<Universe>,
}

/// A world that can be advanced and edited, and that remembers whether a drawing has been saved.
pub struct Editor {
    pub world: Universe,
    /// The number of edits, undos and rewinds so far. The worker thread advances the world only for a
    /// request that was made after the last of them.
    pub revision: u64,
    /// The number of single steps that have been done so far.
    steps_done: u64,
    first_generation: u64,
    /// The world at its first generation, with any edits that were made then.
    start: Option<Universe>,
    /// The edits and rewinds that can be undone. The latest is last.
    earlier: VecDeque<UndoStep>,
    /// Whether `world` is the result of an edit, and has been neither saved nor advanced since.
    is_freshly_edited: bool,
    /// The world as it was last edited at the first generation, and as it was last edited at a later one, if it
    /// was then advanced or rewound without being saved. So a stray click during a run cannot lose the start.
    unsaved: [Option<Universe>; 2],
}

impl Editor {
    pub fn new(world: Universe) -> Self {
        Self {
            first_generation: world.generation(),
            world,
            revision: 0,
            steps_done: 0,
            start: None,
            earlier: VecDeque::new(),
            is_freshly_edited: false,
            unsaved: [None, None],
        }
    }

    /// Returns a rough size of the world in bits.
    fn size(&mut self) -> Result<u128> {
        Ok(match self.world.bounds() {
            Some(board) => board.width as u128 * board.height as u128,
            None => self.world.population()?.saturating_mul(16),
        })
    }

    /// Returns the entry of `unsaved` for a drawing at the world's generation.
    fn unsaved_entry(&mut self) -> &mut Option<Universe> {
        &mut self.unsaved[usize::from(self.world.generation() != self.first_generation)]
    }

    /// Copies the world if it is the start or an unsaved drawing. Call this before leaving its generation.
    fn keep_copies(&mut self) -> Result<()> {
        // A huge pattern on the infinite plane is a quadtree, which is small.
        let is_small = self.world.bounds().is_none() || self.size()? <= LARGEST_COPY;
        if is_small && self.world.generation() == self.first_generation {
            self.start = self.world.try_clone().ok();
        }
        if self.is_freshly_edited {
            *self.unsaved_entry() = Some(self.world.try_clone()?);
            self.is_freshly_edited = false;
        }
        Ok(())
    }

    /// Advances by up to `generations`, and returns how many were done. It never goes past generation
    /// 2^64 - 1.
    pub fn advance(&mut self, generations: u64, observer: &dyn Observer) -> Result<u64> {
        self.keep_copies()?;
        let generations = generations.min(u64::MAX - self.world.generation());
        Ok(self.world.advance_observed(generations, observer)?)
    }

    /// Does the single steps that are still owed, of `total` that the user has asked for so far. Returns
    /// whether there were any.
    pub fn finish_steps(&mut self, total: u64) -> Result<bool> {
        let owed = total.saturating_sub(self.steps_done);
        if owed > 0 {
            self.advance(owed, &())?;
            self.steps_done = total;
        }
        Ok(owed > 0)
    }

    /// Puts `new` in the place of the world, and keeps the old world so that this can be undone.
    fn replace(&mut self, new: Universe, is_edit: bool) -> Result<()> {
        let size = self.size()?.min(LARGEST_COPY);
        let was_freshly_edited = std::mem::replace(&mut self.is_freshly_edited, is_edit);
        let drawing = self.unsaved_entry().take_if(|_| is_edit);
        let size = if drawing.is_some() { 2 * size } else { size };
        let mut old = std::mem::replace(&mut self.world, new);
        self.revision += 1;
        // A world whose engine has failed cannot be gone back to.
        if old.stop().is_ok() {
            self.earlier.push_back(UndoStep {
                world: old,
                size,
                is_edit,
                was_freshly_edited,
                drawing,
            });
        }
        while self.earlier.len() > MOST_UNDO_STEPS
            || self.earlier.iter().map(|step| step.size).sum::<u128>() > MOST_UNDO_BITS
        {
            self.earlier.pop_front();
        }
        Ok(())
    }

    /// Replaces the world with the copy that `edited` makes of it, as one step that can be undone.
    fn edit(&mut self, edited: impl FnOnce(&mut Universe) -> Result<Universe>) -> Result<()> {
        ensure!(self.size()? <= LARGEST_COPY, "this world is too large to draw on");
        let new = edited(&mut self.world)?;
        self.replace(new, true)
    }

    /// Sets the cell at (`x`, `y`) to the state `pen`, or kills it if it is in that state already. Returns
    /// the cell's new state.
    pub fn toggle(&mut self, (x, y): (i64, i64), pen: u8) -> Result<u8> {
        let state = if self.world.state(x, y)? == pen { 0 } else { pen };
        self.edit(|world| {
            let mut copy = world.try_clone()?;
            copy.set_state(x, y, state)?;
            Ok(copy)
        })?;
        Ok(state)
    }

    /// Sets the cell at (`x`, `y`) to `state` as a part of the last edit, so that a stroke of the mouse is
    /// undone as a whole.
    pub fn paint(&mut self, (x, y): (i64, i64), state: u8) -> Result<()> {
        self.world.set_state(x, y, state)?;
        self.is_freshly_edited = true;
        self.revision += 1;
        Ok(())
    }

    /// Adds the known pattern or apgcode `name`, with its middle at (`x`, `y`).
    pub fn place(&mut self, name: &str, (x, y): (i64, i64)) -> Result<()> {
        let mut pattern = Universe::builder().named(name)?;
        let middle = pattern.area()?.middle();
        self.edit(|world| Ok(world.pasted(&mut pattern, x - middle.0, y - middle.1)?))
    }

    /// Goes back to the world as it was before the last edit or rewind.
    pub fn undo(&mut self) -> Result<()> {
        let step = self.earlier.pop_back().context("there is nothing to undo")?;
        if step.is_edit {
            self.world = step.world;
            // Saving an edit may have replaced the file that held the start before that edit.
            let is_start = self.world.generation() == self.first_generation;
            self.is_freshly_edited = step.was_freshly_edited || is_start;
            *self.unsaved_entry() = step.drawing.filter(|_| !self.is_freshly_edited);
        } else {
            self.keep_copies()?;
            self.world = step.world;
        }
        self.revision += 1;
        Ok(())
    }

    /// Goes back to the first generation. This can be undone.
    pub fn rewind(&mut self) -> Result<()> {
        if self.world.generation() == self.first_generation {
            return Ok(());
        }
        self.keep_copies()?;
        let start = self.start.as_mut().context("this world is too large to keep its start")?;
        let start = start.try_clone()?;
        self.replace(start, false)
    }

    /// Returns the earliest drawing that has live cells and has not been saved.
    pub fn unsaved_drawing(&mut self) -> Option<&mut Universe> {
        let fresh = self.is_freshly_edited.then_some(&mut self.world);
        let drawings = self.unsaved.iter_mut().flatten().chain(fresh);
        drawings
            .filter_map(|it| it.population().is_ok_and(|cells| cells > 0).then_some(it))
            .min_by_key(|it| it.generation())
    }

    /// Saves the earliest unsaved drawing at `path` if `prefers_drawing` and there is one, and otherwise the
    /// current generation. Returns the generation that was saved. Every drawing with those cells counts as saved.
    pub fn save(&mut self, path: &Path, prefers_drawing: bool) -> Result<u64> {
        let chosen = match self.unsaved_drawing().filter(|_| prefers_drawing) {
            Some(drawing) => drawing,
            None => &mut self.world,
        };
        chosen.save(path)?;
        let (generation, saved) = (chosen.generation(), chosen.digest()?);
        let is_saved = |drawing: &mut Universe| drawing.digest().is_ok_and(|it| it == saved);
        self.is_freshly_edited = self.is_freshly_edited && !is_saved(&mut self.world);
        for entry in &mut self.unsaved {
            entry.take_if(is_saved);
        }
        Ok(generation)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn undoing_a_later_change_brings_back_the_drawing_as_it_was_drawn() {
        let changes: [fn(&mut Editor); 2] = [
            |editor| editor.rewind().unwrap(),
            |editor| assert_eq!(editor.toggle((5, 5), 1).unwrap(), 1),
        ];
        for change in changes {
            let mut editor = Editor::new(Universe::builder().size(8, 8).points([]).unwrap());
            editor.toggle((1, 1), 1).unwrap();
            editor.toggle((2, 1), 1).unwrap();
            editor.advance(1, &()).unwrap();
            change(&mut editor);
            editor.undo().unwrap();
            assert_eq!(editor.world.population().unwrap(), 0);
            let drawing = editor.unsaved_drawing().unwrap();
            assert_eq!((drawing.generation(), drawing.population().unwrap()), (0, 2));
        }
    }

    #[test]
    fn an_edit_during_a_run_is_saved_after_the_start() {
        let mut editor = Editor::new(Universe::builder().size(8, 8).points([]).unwrap());
        editor.toggle((1, 1), 1).unwrap();
        editor.advance(2, &()).unwrap();
        editor.toggle((5, 5), 1).unwrap();
        let folder = tempfile::tempdir().unwrap();
        for generation in [0, 2] {
            assert!(editor.unsaved_drawing().is_some());
            assert_eq!(editor.save(&folder.path().join("a.rle"), true).unwrap(), generation);
        }
        assert!(editor.unsaved_drawing().is_none());
    }
}
