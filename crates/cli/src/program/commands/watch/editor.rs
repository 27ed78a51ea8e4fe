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
    /// The world as it was last edited, if it was then advanced or rewound without being saved.
    unsaved: Option<Universe>,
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
            unsaved: None,
        }
    }

    /// Returns a rough size of the world in bits.
    fn size(&mut self) -> Result<u128> {
        Ok(match self.world.bounds() {
            Some(board) => board.width as u128 * board.height as u128,
            None => self.world.population()?.saturating_mul(16),
        })
    }

    /// Copies the world if it is the start or an unsaved drawing. Call this before leaving its generation.
    fn keep_copies(&mut self) -> Result<()> {
        // A huge pattern on the infinite plane is a quadtree, which is small.
        let is_small = self.world.bounds().is_none() || self.size()? <= LARGEST_COPY;
        if is_small && self.world.generation() == self.first_generation {
            self.start = self.world.try_clone().ok();
        }
        if self.is_freshly_edited {
            self.unsaved = Some(self.world.try_clone()?);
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
        let drawing = self.unsaved.take_if(|_| is_edit).filter(|_| !self.is_freshly_edited);
        let size = if drawing.is_some() { 2 * size } else { size };
        self.is_freshly_edited = is_edit;
        let mut old = std::mem::replace(&mut self.world, new);
        self.revision += 1;
        // A world whose engine has failed cannot be gone back to.
        if old.stop().is_ok() {
            self.earlier.push_back(UndoStep { world: old, size, is_edit, drawing });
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
        let area = pattern.area()?;
        let dx = x - area.left - (area.width / 2) as i64;
        let dy = y - area.top - (area.height / 2) as i64;
        self.edit(|world| Ok(world.pasted(&mut pattern, dx, dy)?))
    }

    /// Goes back to the world as it was before the last edit or rewind.
    pub fn undo(&mut self) -> Result<()> {
        let step = self.earlier.pop_back().context("there is nothing to undo")?;
        if step.is_edit {
            self.is_freshly_edited = step.drawing.is_none();
            self.unsaved = step.drawing;
        } else {
            self.keep_copies()?;
        }
        self.world = step.world;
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

    /// Returns the world as the user last edited it, unless that has been saved or has no live cells.
    pub fn unsaved_drawing(&mut self) -> Option<&mut Universe> {
        let drawing =
            if self.is_freshly_edited { &mut self.world } else { self.unsaved.as_mut()? };
        drawing.population().is_ok_and(|cells| cells > 0).then_some(drawing)
    }

    /// Saves the current generation at `path`. The drawing counts as saved only if it has the same cells.
    pub fn save_world(&mut self, path: &Path) -> Result<()> {
        self.world.save(path)?;
        let saved = self.world.digest()?;
        if self.unsaved_drawing().is_none_or(|drawing| drawing.digest().is_ok_and(|it| it == saved))
        {
            self.is_freshly_edited = false;
            self.unsaved = None;
        }
        Ok(())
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
}
