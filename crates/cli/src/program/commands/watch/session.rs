//! Turns the keys and the mouse into changes of the view and of the world, and asks the user questions.

use super::controls::Controls;
use super::editor::Editor;
use super::worker::ViewRequest;
use anyhow::{Context, Result};
use ratatui::crossterm::event::{KeyCode, MouseButton, MouseEvent, MouseEventKind};
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, PoisonError};
use swarlife_runner::first_free;
use swarlife_universe::printing::{grouped, name_of};

/// The thing that the next key is meant for.
#[derive(Clone, PartialEq)]
pub enum Focus {
    /// The world and the view of it.
    World,
    /// The list of keys, which any key closes.
    Help,
    /// The name of a pattern to place, of which this much has been typed.
    PatternName(String),
    /// The name of a file to save to. If `quits`, the unsaved drawing is saved and the program ends.
    FileName { typed: String, quits: bool },
    /// The question whether to replace the existing file at `path`. `quits` is as for `FileName`.
    Replace { path: PathBuf, quits: bool },
    /// The question whether to save the drawing before quitting.
    Quit,
    /// Nothing, because the user has quit, and has saved or discarded any drawing.
    Finished,
}

/// The state of the user interface.
pub struct Session {
    pub controls: Controls,
    pub focus: Focus,
    /// The outcome of the last key, to be shown until the next.
    pub message: Option<String>,
    editor: Arc<Mutex<Editor>>,
    /// The editor's revision, which is kept here so that reading it never waits for a generation.
    revision: u64,
    /// The state that drawing gives a cell.
    pen: u8,
    /// The last cell and the state of the stroke that the mouse is drawing, if any.
    stroke: Option<((i64, i64), u8)>,
    /// The file that was saved last, and its generation. Saving that generation again replaces the file
    /// without a question.
    last_file: Option<(PathBuf, u64)>,
}

/// Returns a name such as `drawing.rle` that no file in `folder` has.
fn new_file_in(folder: &Path) -> Result<PathBuf> {
    first_free(|suffix| folder.join(format!("drawing{suffix}.rle")))
}

impl Session {
    pub fn new(editor: Arc<Mutex<Editor>>, controls: Controls) -> Self {
        let (message, stroke, last_file) = (None, None, None);
        Self {
            controls,
            focus: Focus::World,
            message,
            editor,
            revision: 0,
            pen: 1,
            stroke,
            last_file,
        }
    }

    /// Returns the request that tells the worker thread what to show.
    pub fn request(&self) -> ViewRequest {
        self.controls.request(self.revision)
    }

    /// Returns the file to save to if the user types no name.
    pub fn default_file(&self) -> PathBuf {
        self.last_file
            .clone()
            .map(|(path, _)| path)
            .or_else(|| new_file_in(Path::new("")).ok())
            .unwrap_or_default()
    }

    /// Pauses the world, and calls `work` with its editor once the worker thread has let go of it.
    fn with_editor<T>(&mut self, work: impl FnOnce(&mut Editor) -> Result<T>) -> Result<T> {
        self.controls.is_paused = true;
        let mut editor = self.editor.lock().unwrap_or_else(PoisonError::into_inner);
        // The steps were asked for earlier, so they must not be done to the result of `work`.
        editor.finish_steps(self.controls.steps).ok();
        let outcome = work(&mut editor);
        self.revision = editor.revision;
        outcome
    }

    /// Returns whether quitting now would lose a drawing.
    fn has_unsaved_drawing(&mut self) -> bool {
        self.revision > 0
            && self.with_editor(|it| Ok(it.unsaved_drawing().is_some())).unwrap_or(true)
    }

    /// Applies a key press. A failure becomes the message on the screen.
    pub fn press(&mut self, key: KeyCode) {
        self.message = None;
        self.stroke = None;
        if let Err(error) = self.try_key(key) {
            self.message = Some(format!("{error:#}"));
        }
    }

    /// Applies a key press to whatever has the focus. Unless it asks for more, the world gets the focus back.
    fn try_key(&mut self, key: KeyCode) -> Result<()> {
        use KeyCode::{Backspace, Char, Enter, Esc};
        if let Focus::PatternName(typed) | Focus::FileName { typed, .. } = &mut self.focus
            && !matches!(key, Enter | Esc)
        {
            match key {
                Char(character) => typed.push(character),
                Backspace => drop(typed.pop()),
                _ => {}
            }
            return Ok(());
        }
        match (std::mem::replace(&mut self.focus, Focus::World), key) {
            (Focus::World, _) => self.try_key_on_world(key)?,
            (Focus::PatternName(name), Enter) => {
                let middle = self.controls.start_drawing();
                self.with_editor(|editor| editor.place(name.trim(), middle))?;
            }
            (Focus::FileName { typed, quits }, Enter) => {
                let mut path = match typed.trim() {
                    "" => self.default_file(),
                    name => name.into(),
                };
                if path.extension().is_none() {
                    path.set_extension("rle");
                }
                match path.exists() && self.last_file.as_ref().is_none_or(|(last, _)| *last != path)
                {
                    true => self.focus = Focus::Replace { path, quits },
                    false => self.save(path, quits)?,
                }
            }
            (Focus::Replace { path, quits }, Char('y' | 'Y')) => self.save(path, quits)?,
            (Focus::Quit, Char('y' | 'Y' | 's') | Enter) => self.ask_for_file(true)?,
            (Focus::Quit, Char('n' | 'N')) => self.focus = Focus::Finished,
            (Focus::Quit, key) if key != Esc => self.focus = Focus::Quit,
            _ => {}
        }
        Ok(())
    }

    /// Applies a key press while no question is open.
    fn try_key_on_world(&mut self, key: KeyCode) -> Result<()> {
        use KeyCode::{Char, Enter, Esc};
        match (key, self.controls.cursor) {
            (Esc | Char('d'), Some(_)) => self.controls.cursor = None,
            (Esc | Char('q'), _) => {
                self.focus = if self.has_unsaved_drawing() { Focus::Quit } else { Focus::Finished };
            }
            (Enter | Char('x'), Some(cell)) => drop(self.toggle(cell)?),
            (Enter | Char('d'), None) => drop(self.controls.start_drawing()),
            (Char('?'), _) => self.focus = Focus::Help,
            (Char('i'), _) => {
                self.controls.start_drawing();
                self.focus = Focus::PatternName(String::new());
            }
            (Char('s'), _) => self.ask_for_file(false)?,
            (Char('u'), _) => self.with_editor(Editor::undo)?,
            (Char('r'), _) => self.with_editor(Editor::rewind)?,
            (Char(digit @ '1'..='9'), _) => {
                self.pen = digit as u8 - b'0';
                self.message = Some(format!("Drawing now puts cells in state {digit}."));
            }
            _ => self.controls.press(key),
        }
        Ok(())
    }

    /// Draws or erases `cell`, and returns its new state.
    fn toggle(&mut self, cell: (i64, i64)) -> Result<u8> {
        let pen = self.pen;
        self.with_editor(|editor| editor.toggle(cell, pen))
    }

    /// Pauses the world, and asks for the name of a file. If `quits`, the program ends after saving.
    fn ask_for_file(&mut self, quits: bool) -> Result<()> {
        let generation = self.with_editor(|editor| {
            let drawing = editor.unsaved_drawing().filter(|_| quits).map(|it| it.generation());
            Ok(drawing.unwrap_or(editor.world.generation()))
        })?;
        self.last_file.take_if(|(_, saved)| *saved != generation);
        self.focus = Focus::FileName { typed: String::new(), quits };
        Ok(())
    }

    /// Saves the current generation at `path`. If `quits`, it saves the earliest unsaved drawing there instead,
    /// saves a later one in a new file beside that, and quits.
    fn save(&mut self, path: PathBuf, quits: bool) -> Result<()> {
        let generation = self.with_editor(|editor| editor.save(&path, quits))?;
        let mut message = format!("Saved generation {} in {}", grouped(generation), name_of(&path));
        if quits && self.has_unsaved_drawing() {
            let other = new_file_in(path.parent().unwrap_or(Path::new("")))?;
            let later = self.with_editor(|editor| editor.save(&other, true))?;
            message += &format!(", and generation {} in {}", grouped(later), name_of(&other));
        }
        self.message = Some(message + ".");
        self.last_file = Some((path, generation));
        if quits {
            self.focus = Focus::Finished;
        }
        Ok(())
    }

    /// Applies an event of the mouse. A click draws or erases a cell, and dragging does the same to more.
    pub fn point(&mut self, event: MouseEvent) {
        let cell = self.controls.cell_at(event.column, event.row);
        let outcome = match (event.kind, cell, self.stroke) {
            _ if self.focus != Focus::World => Ok(()),
            (MouseEventKind::Down(MouseButton::Left), Some(cell), _) => self.click(cell),
            (MouseEventKind::Drag(MouseButton::Left), Some(cell), Some((last, state))) => {
                self.stroke = Some((cell, state));
                self.with_editor(|it| line(last, cell).try_for_each(|cell| it.paint(cell, state)))
            }
            _ => Ok(()),
        };
        if let Err(error) = outcome {
            self.message = Some(format!("{error:#}"));
        }
    }

    /// Starts a stroke at `cell`. If the view is too small to point at single cells, it zooms in instead.
    fn click(&mut self, cell: (i64, i64)) -> Result<()> {
        self.message = None;
        self.stroke = None;
        if self.controls.magnification() == 1 {
            self.controls.centre = cell;
        } else {
            self.stroke = Some((cell, self.toggle(cell)?));
        }
        self.controls.cursor = Some(cell);
        self.controls.start_drawing();
        Ok(())
    }

    /// Saves any unsaved drawing to a new file, unless the user has quit after being asked about it. Returns
    /// a sentence for the user if a drawing was saved on the way out.
    pub fn close(mut self) -> Result<Option<String>> {
        if self.focus != Focus::Finished && self.has_unsaved_drawing() {
            let mut save_in = |folder: &Path| self.save(new_file_in(folder)?, true);
            (save_in(Path::new("")).or_else(|_| save_in(&std::env::temp_dir())))
                .context("the drawing could not be saved")?;
        }
        Ok(self.message.filter(|_| self.focus == Focus::Finished))
    }
}

/// Returns the cells of a straight line from `first` to `last`, since a quick mouse skips some.
fn line(first: (i64, i64), last: (i64, i64)) -> impl Iterator<Item = (i64, i64)> {
    let (dx, dy) = (last.0 - first.0, last.1 - first.1);
    let steps = dx.abs().max(dy.abs());
    (1..=steps).map(move |step| (first.0 + dx * step / steps, first.1 + dy * step / steps))
}
