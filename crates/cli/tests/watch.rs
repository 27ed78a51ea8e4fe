//! `watch` and typed input, in a real terminal.
#![cfg(unix)]

mod common;

use common::terminal::Terminal;
use common::{Folder, signal, wait_until};

/// The keys that draw a glider, from its top cell.
const DRAW_A_GLIDER: &str = "Enter Down Right Enter Down Enter Left Enter Left Enter";
const GLIDER: &str = ".*.\n..*\n***\n";

fn cells_of(folder: &Folder, file: &str) -> String {
    folder.run(&format!("run {file} -n 0 --to text")).ok()
}

#[test]
fn watch_obeys_its_keys_and_restores_the_terminal_however_it_ends() {
    for (ending, code) in [("q", 0), ("C-c", 130), ("TERM", 143)] {
        let folder = Folder::new();
        let Some(terminal) = Terminal::start(&folder, "watch glider --paused") else { return };
        terminal.wait_for("gen 0 │ pop 5 │ paused");
        terminal.wait_for("██████");
        terminal.press("n n n ] - -", "gen 3 │ pop 5 │ paused, 32/s │ 1:2");
        terminal.press("?", "rewind to the start");
        terminal.press("Space Space", "pop 5 │ 32/s");
        terminal.press("r", "gen 0 │ pop 5 │ paused");
        match ending {
            "TERM" => signal(ending, terminal.process_id()),
            key => drop(terminal.press(key, "")),
        }
        terminal.wait_for(&format!("restored {code}"));
        let modes = terminal.tmux("display -p '#{alternate_on} #{cursor_flag} #{mouse_any_flag}'");
        assert_eq!(modes, "0 1 0\n");
        assert!(!folder.path("drawing.rle").exists());
    }
}

#[test]
fn a_pattern_is_drawn_with_keys_run_rewound_and_saved() {
    let folder = Folder::new().with("old.rle", "o!");
    let Some(terminal) = Terminal::start(&folder, "watch") else { return };
    terminal.wait_for("[]");
    terminal.press(&format!("{DRAW_A_GLIDER} Left Enter"), "pop 6");
    terminal.press("u n n n n", "gen 4 │ pop 5");
    terminal.press("r i 'glidr' Enter", "did you mean \"glider\"");
    terminal.press("Up Up Up Up Up Up i 'block' Enter", "gen 0 │ pop 9");
    terminal.press("u s 'old' Enter", "old.rle exists");
    terminal.press("n s 'no/such/folder' Enter", "cannot write");
    terminal.press("s Enter", "Saved generation 0 in drawing.rle");
    terminal.press("q", "restored 0");
    assert_eq!([cells_of(&folder, "drawing.rle"), folder.read("old.rle")], [GLIDER, "o!"]);
}

#[test]
fn the_mouse_draws_strokes_that_are_undone_whole() {
    let folder = Folder::new();
    let Some(terminal) = Terminal::start(&folder, "watch --size 20x10") else { return };
    terminal.wait_for("[]");
    // These are the terminal's codes for pressing the left button, dragging and letting go.
    let stroke = |from: u32, to: u32, row: u32| {
        format!("-l '\x1b[<0;{from};{row}M\x1b[<32;{to};{row}M\x1b[<0;{to};{row}m'")
    };
    let screen = terminal.press(&stroke(31, 39, 10), "pop 5");
    assert_eq!(screen.lines().nth(9).unwrap().chars().position(|it| it == '['), Some(30));
    terminal.press(&stroke(31, 35, 12), "pop 8");
    terminal.press(&stroke(33, 35, 10), "pop 6");
    terminal.press(&stroke(1, 1, 10), "outside the 20x10 board");
    terminal.press("u", "pop 8");
    terminal.press("u", "pop 5");
}

#[test]
fn no_way_of_quitting_loses_a_drawing_silently() {
    for ending in ["save", "discard", "Ctrl-C", "close the window"] {
        let folder = Folder::new();
        let Some(terminal) = Terminal::start(&folder, "watch") else { return };
        terminal.wait_for("[]");
        // Saving a later generation does not save the drawing.
        terminal.press(&format!("{DRAW_A_GLIDER} n s 'later' Enter"), "Saved generation 1");
        terminal.press("q", "not saved");
        match ending {
            "save" => terminal.press("y Enter", "restored 0"),
            "discard" => terminal.press("n", "restored 0"),
            "Ctrl-C" => terminal.press("C-c", "Saved generation 0 in drawing.rle"),
            _ => terminal.tmux("kill-session"),
        };
        if ending == "discard" {
            assert!(!folder.path("drawing.rle").exists());
        } else {
            wait_until(|| folder.path("drawing.rle").exists());
            assert_eq!(cells_of(&folder, "drawing.rle"), GLIDER);
        }
    }
}

#[test]
fn a_typed_grid_has_a_prompt_and_needs_one_control_d() {
    let folder = Folder::new();
    let Some(terminal) = Terminal::start(&folder, "run - -o a.txt") else { return };
    terminal.wait_for("Ctrl-D");
    terminal.press("... Enter '***' Enter ... Enter C-d", "restored 0");
    assert_eq!(folder.read("a.txt"), ".*.\n.*.\n.*.\n");
}
