//! Chooses how to cut a board into tiles, and how many generations to do in a pass.
//!
//! Every choice gives the same cells. Deep passes repay the change of layout better, but have
//! larger halos and windows; long rows spend less on their ends, but fill the cache sooner; many
//! tiles share out better, but have more halo. So the planner estimates the time for a few
//! thousand choices, and takes the least. Its unit is the time that the kernel takes for a word.

use super::layout::LONGEST_ROW;
use super::whole;
use crate::simd::Word;
use crate::system::caches::Caches;
use crate::{Board, Settings, Topology};

/// The ghost words and the start of the kernel's loop, for each row and generation.
const ROW_ENDS: f64 = 1.5;
/// What a row's ends cost on top when its parts are linked.
const LINKED_ROW_ENDS: f64 = 0.8;
/// Converting a row there and back has a cost for each block of up to 64 words, and one for each word.
const CONVERTING_A_BLOCK: f64 = 140.0;
const CONVERTING_A_WORD: f64 = 3.0;
/// Starting one generation's turn.
const TURN: f64 = 15.0;
/// How much slower a word gets when its window has spilled out of the second-level cache.
const SPILLED: f64 = 1.01;
/// Saving one `u64` of halo.
const SAVING: f64 = 0.4;
/// Waking the threads and waiting for them, twice in a pass.
const MEETING: f64 = 20_000.0;
/// Going row by row, without tiles, has a cost for each row and one for each word.
const PLAIN_ROW: f64 = 12.0;
const PLAIN_WORD: f64 = 2.1;
const FEWEST_WORDS_FOR_TILES: usize = 2048;
/// A thread is only worth having for this many cells, and a pool for this many cell updates.
const CELLS_PER_THREAD: f64 = 131_072.0;
const UPDATES_FOR_A_POOL: f64 = 1e8;
/// Halos and windows may take this share of the board's memory, or if it is more, a fixed number
/// of bytes and some for each thread.
const MEMORY_SHARE: f64 = 0.1;
const FREE_BYTES: f64 = 4e6;
const FREE_BYTES_A_THREAD: f64 = 1e6;

/// A run can stop only between passes. So a pass is kept to this many cell updates a thread, which
/// take some seconds.
const MOST_UPDATES_IN_A_PASS: f64 = 1.2e12;
/// On a vast board a pass may be this deep all the same, or conversions would take most of the time.
const ALWAYS_ALLOWED_DEPTH: u64 = 64;

/// What a plan is made for.
#[derive(Clone, Copy, Debug)]
pub(super) struct Problem {
    pub width: usize,
    pub height: usize,
    pub topology: Topology,
    pub threads: usize,
    /// Parts in a word.
    pub parts: usize,
    pub caches: Caches,
    /// False for a band, whose halos are left out of its populations.
    pub counts_every_row: bool,
}

impl Problem {
    pub fn new<W: Word>(board: &Board, settings: &Settings) -> Self {
        // Asking the processor takes longer than a tiny board does, and changes nothing for it.
        let is_tiny = 8 * board.words().len() <= Caches::MODEST.level_1;
        Self {
            width: board.width(),
            height: board.height(),
            topology: settings.topology,
            threads: settings.workers.started(),
            parts: W::PARTS,
            caches: if is_tiny { Caches::MODEST } else { Caches::of_this_machine() },
            counts_every_row: true,
        }
    }

    fn stride(&self) -> usize {
        self.width.div_ceil(64)
    }

    /// The `u64`s in the widest strip with its halo, or one more.
    fn strip_len(&self, strips: usize, depth: usize, parts: usize) -> usize {
        let (owned, halo) = (self.stride().div_ceil(strips), depth.div_ceil(64));
        match (self.topology, strips) {
            (Topology::Torus, 1) if self.width.is_multiple_of(64 * parts) => owned,
            (Topology::Torus, 1) => halo + (self.width + depth).div_ceil(64),
            (Topology::Torus, _) => owned + 2 * halo,
            _ => owned + halo * (strips - 1).min(2),
        }
    }
}

pub(super) enum Way {
    RowByRow,
    Whole,
    Tiles(Plan),
}

/// How to cut a board, and how deep to go.
#[derive(Clone, Copy, Debug)]
pub(super) struct Plan {
    /// The most generations in a pass.
    pub depth: usize,
    /// The board is cut into `strips` by `bands` pieces.
    pub strips: usize,
    pub bands: usize,
    /// The pieces in a tile: a power of two, up to the parts in a word.
    pub pieces: usize,
    /// The pairs of rows that each generation does in one turn.
    pub batch: usize,
    pub threads: usize,
}

impl Plan {
    /// The fastest way to advance a board.
    pub fn best(problem: &Problem, generations: u64) -> Way {
        if !matches!(problem.topology, Topology::Plane | Topology::Torus) {
            return Way::RowByRow;
        }
        let cells = problem.width as f64 * problem.height as f64;
        let busy_threads = if cells * generations as f64 >= UPDATES_FOR_A_POOL {
            cells / CELLS_PER_THREAD
        } else {
            1.0
        };
        let problem =
            &Problem { threads: problem.threads.min(busy_threads as usize).max(1), ..*problem };

        let row_cost = PLAIN_ROW + PLAIN_WORD * problem.stride().div_ceil(problem.parts) as f64;
        let mut best = (Way::RowByRow, row_cost * problem.height as f64 / problem.threads as f64);
        if let Some((stepping, converting)) = whole::costs(problem) {
            let cost = stepping + converting / generations as f64;
            if cost < best.1 {
                best = (Way::Whole, cost);
            }
            // Tiles cannot gain much on such a board, and trying them all would take longer than the run.
            if problem.threads == 1 && problem.stride() * problem.height < FEWEST_WORDS_FOR_TILES {
                return best.0;
            }
        }
        for plan in candidates(problem, generations) {
            if let Some(cost) = plan.cost_per_generation(problem).filter(|&cost| cost < best.1) {
                best = (Way::Tiles(plan), cost);
            }
        }
        best.0
    }

    /// None if the plan breaks a limit.
    fn cost_per_generation(&self, problem: &Problem) -> Option<f64> {
        let parts = problem.parts / self.pieces;
        let strip_len = problem.strip_len(self.strips, self.depth, parts);
        let row_len = strip_len.div_ceil(parts);
        let (depth, height) = (self.depth as f64, problem.height.div_ceil(self.bands) as f64);
        let tiles = self.strips * self.bands.div_ceil(self.pieces);

        // A plane needs no halo beyond its top and bottom. But pieces that share a word all go
        // through as many rows as the tallest, so then none saves anything.
        let is_plane = problem.topology == Topology::Plane;
        let halo_rows = 2.0 * depth * (self.bands - usize::from(is_plane)) as f64;
        let extra_rows = if self.pieces > 1 { 2.0 * depth } else { halo_rows / self.bands as f64 };
        let margins = if self.strips > 1 {
            2.0 * self.depth.div_ceil(64) as f64 * problem.height as f64
        } else {
            0.0
        };
        let halo_words = self.strips as f64 * (halo_rows * strip_len as f64 + margins);
        let board_words = problem.stride() as f64 * problem.height as f64;
        let window = (self.depth + self.batch) * pair_bytes(problem, row_len);
        let threads = self.threads as f64;
        let allowed =
            (8.0 * board_words * MEMORY_SHARE).max(FREE_BYTES + FREE_BYTES_A_THREAD * threads);
        // A window may be larger than the second-level cache, since each batch reads it only once.
        if row_len > LONGEST_ROW
            || 8.0 * halo_words + window as f64 * threads > allowed
            || window > 6 * problem.caches.level_2
        {
            return None;
        }

        let ends = ROW_ENDS + if parts > 1 || !is_plane { LINKED_ROW_ENDS } else { 0.0 };
        let stepping = depth
            * (height + 1.0 + extra_rows / 2.0)
            * (row_len as f64 + ends + TURN / (2 * self.batch) as f64);
        let stepping =
            if window > problem.caches.level_2 * 3 / 4 { stepping * SPILLED } else { stepping };
        let converting = (height + extra_rows / 2.0) * converting_a_row(row_len);
        let tile = stepping + converting + SAVING * halo_words / tiles as f64;
        // Cores differ in speed, so on average some idle for a part of the last tile.
        let waiting = if self.threads > 1 { MEETING + tile / 8.0 } else { 0.0 };
        Some((tiles.div_ceil(self.threads) as f64 * tile + waiting) / depth)
    }
}

pub(super) fn converting_a_row(row_len: usize) -> f64 {
    CONVERTING_A_BLOCK * row_len.div_ceil(64) as f64 + CONVERTING_A_WORD * row_len as f64
}

fn pair_bytes(problem: &Problem, row_len: usize) -> usize {
    2 * (row_len + 2) * 8 * problem.parts
}

/// A turn's rows should stay in the cache for the next generation's turn.
fn batch(problem: &Problem, row_len: usize) -> usize {
    let fitting = |bytes: usize| bytes / pair_bytes(problem, row_len);
    // Up to 256 bits the second level keeps pace with the kernel, and longer turns measure faster.
    let in_level_2 = if problem.parts <= 4 { 32 } else { 4 };
    fitting(problem.caches.level_1 * 3 / 4)
        .max(fitting(problem.caches.level_2 / 4).min(in_level_2))
        .clamp(1, 64)
}

fn candidates(problem: &Problem, generations: u64) -> Vec<Plan> {
    // Passes of equal depth, since a short last one would pay for a whole conversion.
    let limits = [8, 12, 16, 24, 32, 48, 64, 80, 96, 128, 160, 192, 256, 384, 512, 1024];
    let cells_each = problem.width as f64 * problem.height as f64 / problem.threads as f64;
    let deepest = ((MOST_UPDATES_IN_A_PASS / cells_each) as u64).max(ALWAYS_ALLOWED_DEPTH);
    let mut depths: Vec<_> = limits
        .into_iter()
        .filter(|&limit| limit <= deepest)
        .map(|limit| generations.div_ceil(generations.div_ceil(limit)) as usize)
        .collect();
    depths.dedup();

    let mut plans = Vec::new();
    for depth in depths {
        for pieces in (0..=problem.parts.ilog2())
            .map(|power| 1 << power)
            .filter(|&pieces| pieces <= problem.height)
        {
            let parts = problem.parts / pieces;
            for strips in strip_counts(problem, depth, parts) {
                let row_len = problem.strip_len(strips, depth, parts).div_ceil(parts);
                let batch = batch(problem, row_len);
                for (threads, tiles) in tile_counts(problem.threads, strips) {
                    let bands = (tiles * pieces).min(problem.height);
                    plans.push(Plan { depth, strips, bands, pieces, batch, threads });
                }
            }
        }
    }
    plans
}

/// The numbers of strips to try: one, two, and the fewest that keep a row within each of some lengths.
fn strip_counts(problem: &Problem, depth: usize, parts: usize) -> Vec<usize> {
    let room = |row_len: usize| {
        (row_len * parts).checked_sub(2 * depth.div_ceil(64)).filter(|&words| words > 0)
    };
    let mut counts = vec![1];
    counts.extend(
        [256, 192, 128, 96, 64, 48, 32, 16]
            .into_iter()
            .filter_map(room)
            .map(|words| problem.stride().div_ceil(words)),
    );
    counts.push(problem.stride().min(2));
    counts.sort_unstable();
    counts.dedup();
    counts
}

/// Numbers of threads, each with numbers of tiles in a strip that keep them busy.
fn tile_counts(threads: usize, strips: usize) -> Vec<(usize, usize)> {
    let mut counts = vec![(1, 1)];
    if threads > 1 {
        for rounds in [1, 2, 3, 4, 8, 16, 32] {
            let tiles = (rounds * threads / strips).max(1);
            counts.extend([(threads, tiles), (threads, tiles.next_multiple_of(threads))]);
        }
    }
    counts.sort_unstable();
    counts.dedup();
    counts
}
