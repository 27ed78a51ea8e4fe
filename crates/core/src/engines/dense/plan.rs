//! Chooses how to cut a board into tiles, and how many generations to do in a pass.
//!
//! Every choice produces the same cells. Deep passes repay the change of layout better, but have
//! larger halos and windows; long rows spend less on their ends, but fill the cache sooner; many
//! tiles balance the threads better, but have more halo. So the planner estimates the time for a
//! few thousand choices, and takes the fastest. Start reading at [`TilingPlan::best`].
//!
//! Every *cost* here is in units of the time that the kernel takes to advance one word.

use super::layout::LONGEST_ROW;
use super::unrolled::{can_unroll, is_twisted};
use super::whole::WholeShape;
use crate::simd::Word;
use crate::system::caches::Caches;
use crate::{Board, Settings, Topology};

/// The cost of filling in the neighbours beyond a row's ends and starting the inner loop, for each
/// row and generation. Like every cost here, its unit is the time to advance one SIMD word.
const ROW_ENDS_COST: f64 = 1.5;
/// The extra cost of filling in the neighbours beyond a row's ends when bits must be carried from
/// one `u64` of a SIMD word to another.
const LINKED_ENDS_COST: f64 = 0.8;
/// The cost of converting a row to the inner loop's bit order and back, for each block of up to 64
/// words.
const CONVERT_BLOCK_COST: f64 = 140.0;
/// The further cost of converting a row to the inner loop's bit order and back, for each word.
const CONVERT_WORD_COST: f64 = 3.0;
/// The cost of starting to advance a batch of rows by one generation.
const TURN_COST: f64 = 15.0;
/// The factor by which stepping slows when a tile's buffer of rows has spilled out of the
/// second-level cache.
const SPILL_FACTOR: f64 = 1.01;
/// The cost of saving one `u64` of the cells around a tile.
const HALO_WORD_COST: f64 = 0.4;
/// The cost of saving one `u64` of halo from an unrolled board.
const TWISTED_HALO_WORD_COST: f64 = 8.0;
/// The cost of finding each cell just outside a twisted board, in each generation that goes row by
/// row.
const TWISTED_BORDER_CELL_COST: f64 = 3.0;
/// The cost of waking the threads and waiting for them, twice in each trip through the board.
const THREAD_SYNC_COST: f64 = 20_000.0;
/// The fixed cost of each row when going row by row, without tiles.
const PLAIN_ROW_COST: f64 = 12.0;
/// The cost of each word when going row by row, without tiles.
const PLAIN_WORD_COST: f64 = 2.1;
/// The board size, in `u64`s, below which one thread does not consider tiles if it can advance the
/// whole board in the cache.
const FEWEST_WORDS_FOR_TILES: usize = 2048;
/// The fewest cells that make another thread worth having.
const CELLS_PER_THREAD: f64 = 131_072.0;
/// The fewest cell updates in a call that make the thread pool worth using.
const UPDATES_FOR_A_POOL: f64 = 1e8;
/// The fraction of the board's memory that working buffers may take in addition: the copies of the
/// cells around each tile, and each thread's rows. They may always take [`BASE_BYTES`] plus
/// [`BYTES_PER_THREAD`] for each thread, if that is more.
const MEMORY_SHARE: f64 = 0.1;
/// The bytes that the tiles' working buffers may take however small the board is.
const BASE_BYTES: f64 = 4e6;
/// The further bytes that the tiles' working buffers may take for each thread, on top of [`BASE_BYTES`].
const BYTES_PER_THREAD: f64 = 1e6;

/// The most cell updates that a thread may do in one pass through the board, which take some
/// seconds. The limit exists because a run can stop only between passes.
const MOST_UPDATES_IN_A_PASS: f64 = 1.2e12;
/// The number of generations in one pass through the board that is allowed even if it exceeds
/// [`MOST_UPDATES_IN_A_PASS`]. Without it, converting the bit order would take most of the time on
/// a vast board.
const ALWAYS_ALLOWED_DEPTH: u64 = 64;

/// What is needed to choose how to advance a board: its size and topology, and the machine that
/// will advance it.
#[derive(Clone, Copy, Debug)]
pub(super) struct PlanInput {
    pub width: usize,
    pub height: usize,
    pub topology: Topology,
    /// Whether tiles can have halos of any depth. They cannot on a twisted board whose rule lacks
    /// the twist's symmetry, or under most noise.
    pub has_deep_halos: bool,
    pub threads: usize,
    /// The number of `u64`s in a SIMD word.
    pub parts: usize,
    pub caches: Caches,
    /// Whether the board may be advanced whole, without tiles. That method has no noise, and its
    /// populations cannot leave out the rows that a process has copied from its neighbours.
    pub allows_whole: bool,
}

impl PlanInput {
    pub fn new<W: Word>(board: &Board, settings: &Settings) -> Self {
        // Asking the processor for its cache sizes takes longer than advancing a tiny board, and
        // would not change the plan.
        let is_tiny = 8 * board.words().len() <= Caches::MODEST.level_1;
        Self {
            width: board.width(),
            height: board.height(),
            topology: settings.topology,
            has_deep_halos: can_unroll(settings.topology, &settings.any_rule()),
            threads: settings.workers.started(),
            parts: W::PARTS,
            caches: if is_tiny { Caches::MODEST } else { Caches::of_this_machine() },
            allows_whole: true,
        }
    }

    /// Returns this input with only as many threads as advancing by `generations` can keep busy.
    fn with_busy_threads(self, generations: u64) -> Self {
        let cells = self.width as f64 * self.height as f64;
        let is_worth_a_pool = cells * generations as f64 >= UPDATES_FOR_A_POOL;
        let busy_threads = if is_worth_a_pool { (cells / CELLS_PER_THREAD) as usize } else { 1 };
        Self { threads: self.threads.min(busy_threads).max(1), ..self }
    }

    /// Returns this input for one of so many `sharers` that use the caches at the same time.
    pub fn with_a_share_of_the_cache(self, sharers: usize) -> Self {
        let Caches { level_1, level_2 } = self.caches;
        Self { caches: Caches { level_1: level_1 / sharers, level_2: level_2 / sharers }, ..self }
    }

    /// Returns the number of `u64`s in a row of the board.
    fn stride(&self) -> usize {
        self.width.div_ceil(64)
    }

    /// Returns the width in `u64`s of the widest of `strips` vertical strips of the board, with the
    /// cells on both sides that can affect it in `depth` generations. The result may be one too
    /// large. `parts` is the number of `u64`s of a SIMD word that a strip's row is split among.
    fn strip_len(&self, strips: usize, depth: usize, parts: usize) -> usize {
        let (owned, halo) = (self.stride().div_ceil(strips), depth.div_ceil(64));
        match (self.topology, strips) {
            (Topology::Torus, 1) if self.width.is_multiple_of(64 * parts) => owned,
            (Topology::Plane, _) => owned + halo * (strips - 1).min(2),
            (_, 1) => halo + (self.width + depth).div_ceil(64),
            _ => owned + 2 * halo,
        }
    }
}

/// A way to advance a board, which is chosen by its estimated time.
pub(super) enum StepMethod {
    /// One generation at a time, in the board's own bit order.
    RowByRow,
    /// The whole board at once, on one thread, in a bit order that needs no shifts.
    Whole,
    /// Tile by tile, many generations in each trip through the board.
    Tiles(TilingPlan),
}

/// How to cut a board into tiles, and how many generations to do in each pass through it.
#[derive(Clone, Copy, Debug)]
pub(super) struct TilingPlan {
    /// The most generations in one pass through the board.
    pub depth: usize,
    /// The number of vertical strips. The board is cut into `strips` by `bands` rectangles.
    pub strips: usize,
    /// The number of horizontal bands.
    pub bands: usize,
    /// The number of rectangles of the board that a tile advances side by side: a power of two, up
    /// to the number of `u64`s in a SIMD word.
    pub pieces: usize,
    /// The number of row pairs that are advanced by one generation before work moves on to the next
    /// generation.
    pub batch: usize,
    pub threads: usize,
}

impl TilingPlan {
    /// Returns the method with the lowest estimated cost for advancing the board by `generations`.
    pub fn best(input: &PlanInput, generations: u64) -> StepMethod {
        if !input.has_deep_halos {
            return StepMethod::RowByRow;
        }
        let input = &input.with_busy_threads(generations);
        let row_cost =
            PLAIN_ROW_COST + PLAIN_WORD_COST * input.stride().div_ceil(input.parts) as f64;
        let border = if is_twisted(input.topology) { 2 * (input.width + input.height) } else { 0 };
        let cost = row_cost * input.height as f64 + TWISTED_BORDER_CELL_COST * border as f64;
        let mut best = (StepMethod::RowByRow, cost / input.threads as f64);
        if let Some((stepping, converting)) = whole_board_costs(input) {
            let cost = stepping + converting / generations as f64;
            if cost < best.1 {
                best = (StepMethod::Whole, cost);
            }
            // Tiles cannot gain much on such a board, and trying them all would take longer than
            // the run.
            if input.threads == 1 && input.stride() * input.height < FEWEST_WORDS_FOR_TILES {
                return best.0;
            }
        }
        match Self::cheapest(input, generations) {
            Some((plan, cost)) if cost < best.1 => StepMethod::Tiles(plan),
            _ => best.0,
        }
    }

    /// Returns the best cut into tiles, even if another method would be faster. Returns `None` if the board
    /// cannot be cut.
    pub fn best_tiles(input: &PlanInput, generations: u64) -> Option<Self> {
        let input = input.has_deep_halos.then(|| input.with_busy_threads(generations))?;
        Self::cheapest(&input, generations).map(|(plan, _)| plan)
    }

    /// Returns the cut into tiles with the lowest cost for a generation, and that cost.
    fn cheapest(input: &PlanInput, generations: u64) -> Option<(Self, f64)> {
        let costed = |plan: Self| Some((plan, plan.cost_per_generation(input)?));
        let plans = candidates(input, generations).into_iter().filter_map(costed);
        plans.min_by(|one, other| one.1.total_cmp(&other.1))
    }

    /// Estimates the time of one generation with this cut into tiles. Returns `None` if its rows
    /// are too long, or its working buffers take too much memory or cache.
    fn cost_per_generation(&self, input: &PlanInput) -> Option<f64> {
        let parts = input.parts / self.pieces;
        let strip_len = input.strip_len(self.strips, self.depth, parts);
        let row_len = strip_len.div_ceil(parts);
        let (depth, height) = (self.depth as f64, input.height.div_ceil(self.bands) as f64);
        let tiles = self.strips * self.bands.div_ceil(self.pieces);

        // A plane needs no halo beyond its top and bottom. But pieces that share a word all go
        // through as many rows as the tallest, so then none saves anything.
        let is_plane = input.topology == Topology::Plane;
        let halo_rows = 2.0 * depth * (self.bands - usize::from(is_plane)) as f64;
        let extra_rows = if self.pieces > 1 { 2.0 * depth } else { halo_rows / self.bands as f64 };
        let is_twisted = is_twisted(input.topology);
        let margins = if self.strips > 1 || is_twisted {
            (2 * self.depth.div_ceil(64) + usize::from(is_twisted)) as f64 * input.height as f64
        } else {
            0.0
        };
        let halo_words = self.strips as f64 * (halo_rows * strip_len as f64 + margins);
        let board_words = input.stride() as f64 * input.height as f64;
        let window = (self.depth + self.batch) * pair_bytes(input, row_len);
        let threads = self.threads as f64;
        let allowed =
            (8.0 * board_words * MEMORY_SHARE).max(BASE_BYTES + BYTES_PER_THREAD * threads);
        // A window may be larger than the second-level cache, since each batch reads it only once.
        if row_len > LONGEST_ROW
            || 8.0 * halo_words + window as f64 * threads > allowed
            || window > 6 * input.caches.level_2
        {
            return None;
        }

        let ends = ROW_ENDS_COST + if parts > 1 || !is_plane { LINKED_ENDS_COST } else { 0.0 };
        let stepping = depth
            * (height + 1.0 + extra_rows / 2.0)
            * (row_len as f64 + ends + TURN_COST / (2 * self.batch) as f64);
        let stepping =
            if window > input.caches.level_2 * 3 / 4 { stepping * SPILL_FACTOR } else { stepping };
        let converting = (height + extra_rows / 2.0) * row_conversion_cost(row_len);
        let halo_word_cost = if is_twisted { TWISTED_HALO_WORD_COST } else { HALO_WORD_COST };
        let tile = stepping + converting + halo_word_cost * halo_words / tiles as f64;
        // Cores differ in speed, so on average some idle for a part of the last tile.
        let waiting = if self.threads > 1 { THREAD_SYNC_COST + tile / 8.0 } else { 0.0 };
        Some((tiles.div_ceil(self.threads) as f64 * tile + waiting) / depth)
    }
}

/// Estimates the costs of advancing the board whole, without tiles: that of each generation, and
/// that of converting the layout there and back, once for a call.
///
/// Returns `None` if the method cannot be used: it needs a plane or torus that fits in the
/// second-level cache, rows of at most [`LONGEST_ROW`] words, and [`PlanInput::allows_whole`].
fn whole_board_costs(input: &PlanInput) -> Option<(f64, f64)> {
    let shape = WholeShape::new(input.width, input.height, input.topology, input.parts);
    let WholeShape { n, rows, .. } = shape;
    let bytes = shape.pairs().checked_mul(pair_bytes(input, n))?;
    let suits = !is_twisted(input.topology)
        && input.allows_whole
        && n <= LONGEST_ROW
        && bytes <= input.caches.level_2;
    let converting = if n == 1 { 8.0 } else { row_conversion_cost(n) };
    suits.then_some(((rows + 1) as f64 * (1.2 * n as f64 + 2.0) + 8.0, rows as f64 * converting))
}

/// Returns the cost of converting a row of `row_len` words to the inner loop's bit order and back.
fn row_conversion_cost(row_len: usize) -> f64 {
    CONVERT_BLOCK_COST * row_len.div_ceil(64) as f64 + CONVERT_WORD_COST * row_len as f64
}

/// Returns the size in bytes of a pair of rows of `row_len` words, with the extra word at each end
/// of a row.
fn pair_bytes(input: &PlanInput, row_len: usize) -> usize {
    2 * (row_len + 2) * 8 * input.parts
}

/// Returns the number of row pairs, from 1 to 64, to advance by one generation before moving on to
/// the next. It is chosen so that those rows are still in the cache for the next generation.
fn pairs_per_turn(input: &PlanInput, row_len: usize) -> usize {
    let fitting = |bytes: usize| bytes / pair_bytes(input, row_len);
    // Up to 256 bits the second level keeps pace with the kernel, and longer turns measure faster.
    let in_level_2 = if input.parts <= 4 { 32 } else { 4 };
    fitting(input.caches.level_1 * 3 / 4)
        .max(fitting(input.caches.level_2 / 4).min(in_level_2))
        .clamp(1, 64)
}

/// Lists the ways of cutting the board into tiles whose costs are worth estimating. Some may break
/// a limit on memory or row length.
fn candidates(input: &PlanInput, generations: u64) -> Vec<TilingPlan> {
    // The generations are split into passes of equal depth, since a short last pass would still pay
    // for a whole conversion.
    let limits = [8, 12, 16, 24, 32, 48, 64, 80, 96, 128, 160, 192, 256, 384, 512, 1024];
    let cells_each = input.width as f64 * input.height as f64 / input.threads as f64;
    let deepest = ((MOST_UPDATES_IN_A_PASS / cells_each) as u64).max(ALWAYS_ALLOWED_DEPTH);
    let mut depths: Vec<_> = limits
        .into_iter()
        .filter(|&limit| limit <= deepest)
        .map(|limit| generations.div_ceil(generations.div_ceil(limit)) as usize)
        .collect();
    depths.dedup();

    let mut plans = Vec::new();
    for depth in depths {
        let powers_of_two = (0..=input.parts.ilog2()).map(|power| 1 << power);
        for pieces in powers_of_two.filter(|&pieces| pieces <= input.height) {
            let parts = input.parts / pieces;
            for strips in strip_counts(input, depth, parts) {
                let row_len = input.strip_len(strips, depth, parts).div_ceil(parts);
                let batch = pairs_per_turn(input, row_len);
                for (threads, tiles) in tile_counts(input.threads, strips) {
                    let bands = (tiles * pieces).min(input.height);
                    plans.push(TilingPlan { depth, strips, bands, pieces, batch, threads });
                }
            }
        }
    }
    plans
}

/// Returns the numbers of vertical strips to try cutting the board into: one, two, and for each of
/// several row lengths, the fewest strips whose rows fit in that length with their neighbouring
/// cells.
fn strip_counts(input: &PlanInput, depth: usize, parts: usize) -> Vec<usize> {
    let mut counts = vec![1, input.stride().min(2)];
    for row_len in [256, 192, 128, 96, 64, 48, 32, 16] {
        let owned_words = (row_len * parts).saturating_sub(2 * depth.div_ceil(64));
        if owned_words > 0 {
            counts.push(input.stride().div_ceil(owned_words));
        }
    }
    counts.sort_unstable();
    counts.dedup();
    counts
}

/// Returns the combinations of (threads, tiles in each vertical strip of the board) to try: one
/// thread with one tile, and all `threads` with several tile counts that keep them busy.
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
