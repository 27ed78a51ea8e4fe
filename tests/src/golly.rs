//! Runs `bgolly`, Golly's command-line simulator from the Debian package `golly`, so that tests can
//! compare results with it.
//!
//! bgolly's RLE output loses the pattern's position, so it is asked for macrocell output instead,
//! which this module expands itself.

use std::collections::BTreeSet;
use std::path::Path;
use std::process::Command;
use swarlife_core::Pattern;
use swarlife_formats::CellsView;

/// The folder of Golly's sample patterns.
pub const SAMPLES: &str = "/usr/share/golly/Patterns";

/// The (x, y) of each live cell, in Golly's coordinates.
pub type LiveCells = BTreeSet<(i64, i64)>;

/// Returns whether `bgolly` and its sample patterns are installed. If they are not, it reports
/// `test` as skipped through [`crate::skip`].
pub fn is_installed(test: &str) -> bool {
    let found = Command::new("bgolly").output().is_ok() && Path::new(SAMPLES).is_dir();
    if !found {
        crate::skip(test, "bgolly or its samples are missing; install the Debian package golly");
    }
    found
}

/// Runs the RLE file `rle` in Golly up to `last_generation`. Returns the file's rule as Golly
/// spells it, and the live cells at that generation.
pub fn run(rle: &[u8], last_generation: u64) -> (String, LiveCells) {
    let folder = tempfile::tempdir().unwrap();
    let (input, output) = (folder.path().join("in.rle"), folder.path().join("out.mc"));
    std::fs::write(&input, rle).unwrap();
    let run = Command::new("bgolly")
        .args(["-q", "-q", "-a", "HashLife", "-i", "1", "-m", &last_generation.to_string(), "-o"])
        .args([&output, &input])
        .output()
        .unwrap();
    assert!(run.status.success(), "{}", String::from_utf8_lossy(&run.stderr));

    let macrocell = std::fs::read_to_string(output).unwrap();
    let rule = macrocell.lines().find_map(|line| line.strip_prefix("#R ")).unwrap();
    (rule.to_owned(), expand(&macrocell))
}

/// Returns the live cells of a macrocell file.
fn expand(macrocell: &str) -> LiveCells {
    // Each node is stored as the base-2 logarithm of its side, and its live cells.
    let mut nodes: Vec<(u32, Vec<(i64, i64)>)> = vec![(3, Vec::new())];
    for line in macrocell.lines().filter(|line| !line.starts_with(['[', '#'])) {
        nodes.push(if line.starts_with(['.', '*', '$']) {
            let rows = line.split('$').zip(0..);
            (
                3,
                rows.flat_map(|(row, y)| row.match_indices('*').map(move |(x, _)| (x as i64, y)))
                    .collect(),
            )
        } else {
            let numbers: Vec<usize> =
                line.split(' ').map(|number| number.parse().unwrap()).collect();
            let half = 1 << (numbers[0] - 1);
            let quarter = |index: i64| {
                nodes[numbers[1 + index as usize]]
                    .1
                    .iter()
                    .map(move |(x, y)| (x + index % 2 * half, y + index / 2 * half))
            };
            (numbers[0] as u32, (0..4).flat_map(quarter).collect())
        });
    }
    let (level, cells) = nodes.pop().unwrap();
    cells.into_iter().map(|(x, y)| (x - (1 << (level - 1)), y - (1 << (level - 1)) + 1)).collect()
}

/// Returns the coordinates of the live cells in `cells`, to compare with Golly's.
pub fn live_cells(cells: CellsView<'_>) -> LiveCells {
    let area = cells.area();
    let pattern = match cells {
        CellsView::Board(board) => &Pattern::from_board(board, area.left, area.top).unwrap(),
        CellsView::Pattern(pattern) => pattern,
        CellsView::Tree(tree) => &tree.to_pattern().unwrap(),
    };
    let cells_of_word = |(left, y, bits): (i64, i64, u64)| {
        (0..64).filter(move |bit| bits >> bit & 1 == 1).map(move |bit| (left + bit, y))
    };
    pattern.words().flat_map(cells_of_word).collect()
}
