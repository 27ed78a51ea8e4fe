//! Moves periodic cells from a torus to the infinite plane, in parts that run the same there.
//!
//! A torus behaves like a plane that is tiled with copies of it. The cells are followed through a
//! whole period on that plane, and joined into the *islands* of [`separation`](crate::separation).
//! Islands are joined further wherever one needs another to prevent a birth. A part that is joined
//! to a shifted copy of itself is a *loop* around the torus. Any other part is finite, and needs
//! nothing else. None of this depends on the phase, or on where the edges of the torus lie.

use crate::cells::{Coord, Outcomes, check_stop, ensure_memory_for, wrapped};
use crate::clusters::DisjointSets;
use crate::separation::is_gap;
use rustc_hash::FxHashSet;
use swarlife_core::{Observer, Result};

/// The bit of the middle cell in an index of [`Outcomes`].
const MIDDLE: usize = 1 << 4;
/// The longest period and the greatest displacement with which a fleet of spaceships is seen to
/// repeat before it has flown around the torus. They affect only the time taken.
const QUICK_REPEAT: (u64, i64) = (64, 4);

/// One of the starting cells, or a copy of it when the torus is unrolled to tile the plane. It
/// stands for the connected part of the pattern that it is in.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
struct Image {
    /// The index of the starting cell.
    member: usize,
    /// The offset of the copy, which is a whole number of tori in each direction.
    shift: Coord,
}

impl Image {
    /// Returns the starting cell `member` itself.
    fn of(member: usize) -> Self {
        Self { member, shift: Coord::default() }
    }

    fn shifted(self, shift: Coord) -> Self {
        Self { shift: self.shift + shift, ..self }
    }

    fn shifted_back(self, shift: Coord) -> Self {
        Self { shift: self.shift - shift, ..self }
    }
}

/// The live cells around one cell, as the connected parts of the pattern that they are in. Each
/// part comes with a bit mask of its cells in the 3x3 block.
type Neighbourhood = Vec<(Image, usize)>;

/// A union-find structure over a torus's cells and their copies on the plane that it tiles. Joining
/// two also joins their copies on every tile.
struct Parts {
    /// For each starting cell, a cell or shifted copy that is in the same set as the unshifted
    /// cell.
    parents: Vec<Image>,
    /// For each starting cell that is the root of its set, whether that set reaches around the
    /// torus and joins itself.
    is_loop: Vec<bool>,
    /// Whether anything has been joined or found to reach around the torus since this was last
    /// cleared.
    has_changed: bool,
}

impl Parts {
    /// Returns the cell or shifted copy that represents the set of `image`. If a set reaches around
    /// the torus and joins itself, all its copies count as one.
    fn find(&mut self, mut image: Image) -> Image {
        while self.parents[image.member].member != image.member {
            let parent = self.parents[image.member];
            self.parents[image.member] = self.parents[parent.member].shifted(parent.shift);
            image = self.parents[image.member].shifted(image.shift);
        }
        if self.is_loop[image.member] { Image::of(image.member) } else { image }
    }

    /// Merges the parts that contain `one` and `other`.
    fn join(&mut self, one: Image, other: Image) {
        let (one, other) = (self.find(one), self.find(other));
        let (root, child) = (one.min(other), one.max(other));
        if root.member != child.member {
            self.parents[child.member] = root.shifted_back(child.shift);
            self.is_loop[root.member] |= self.is_loop[child.member];
        } else if root != child {
            self.is_loop[root.member] = true;
        }
        self.has_changed |= root != child;
    }

    /// Marks the set of `to` as reaching around the torus if the set of `from` does.
    fn pass_on_loop(&mut self, from: Image, to: Image) {
        let (from, to) = (self.find(from).member, self.find(to).member);
        if self.is_loop[from] && !self.is_loop[to] {
            self.is_loop[to] = true;
            self.has_changed = true;
        }
    }

    /// Rewrites `around` to have one entry for each connected part of the pattern, in order.
    fn simplify(&mut self, around: &mut Neighbourhood) {
        around.iter_mut().for_each(|(image, _)| *image = self.find(*image));
        around.sort_unstable();
        around.dedup_by(|(image, cells), (kept, kept_cells)| {
            if image == kept {
                *kept_cells |= *cells;
            }
            image == kept
        });
    }

    /// Extends the connections between cells that were found in one period to all earlier and later
    /// periods. `later` has, for each starting cell, the part of the cell that repeats it a period
    /// later.
    fn repeat_in_time(&mut self, later: &[Image], observer: &dyn Observer) -> Result<()> {
        while std::mem::take(&mut self.has_changed) {
            // For each part, an image of a cell whose repeat is in that part.
            let mut earlier = vec![None; later.len()];
            for (member, &repeat) in later.iter().enumerate() {
                check_stop(observer)?;
                let cell = Image::of(member);
                self.pass_on_loop(cell, repeat);
                self.pass_on_loop(repeat, cell);
                // Cells that are in one part have repeats that are in one part, and the reverse.
                let root = self.find(cell);
                self.join(repeat, later[root.member].shifted(root.shift));
                let root = self.find(repeat);
                let cell = cell.shifted_back(root.shift);
                self.join(cell, *earlier[root.member].get_or_insert(cell));
            }
        }
        Ok(())
    }
}

/// A run of some cells on a torus, which records which of them are connected.
struct LabelledRun<'a> {
    size: Coord,
    outcomes: &'a Outcomes,
    /// The sorted live cells of this generation, each with the connected part of the pattern that
    /// it is in.
    cells: Vec<(Coord, Image)>,
    parts: Parts,
    /// The neighbourhoods so far in which some parts of the pattern would give a birth without the
    /// others.
    gaps: FxHashSet<Neighbourhood>,
}

impl LabelledRun<'_> {
    /// Advances by one generation, and joins the cells that touch in it or have a child in common.
    fn step(&mut self, observer: &dyn Observer) -> Result<()> {
        // Each cell is seen from nine blocks, which takes about four times the usual memory.
        ensure_memory_for(4 * self.cells.len() as u128)?;
        // Each entry is the middle of a block, and 9 times a cell's index plus its bit in the block.
        let mut seen = Vec::with_capacity(9 * self.cells.len());
        let offsets: Vec<Coord> = Coord::default().block().collect();
        for (bit, &offset) in offsets.iter().enumerate() {
            let middles = self.cells.iter().map(|&(cell, _)| wrapped(cell - offset, self.size));
            seen.extend(middles.zip((bit..).step_by(9)));
        }
        seen.sort_by_key(|&(middle, _)| middle);
        let (mut next, mut around) = (Vec::new(), Neighbourhood::new());
        for entries in seen.chunk_by(|one, other| one.0 == other.0) {
            check_stop(observer)?;
            around.clear();
            around.extend(entries.iter().map(|&(middle, entry)| {
                let ((cell, image), bit) = (self.cells[entry / 9], entry % 9);
                (image.shifted(middle + offsets[bit] - cell), 1 << bit)
            }));
            self.parts.simplify(&mut around);
            let block: usize = around.iter().map(|(_, cells)| cells).sum();
            if self.outcomes[block] {
                next.push((entries[0].0, around[0].0));
            }
            if self.outcomes[block] || block & MIDDLE != 0 {
                around[1..].iter().for_each(|&(image, _)| self.parts.join(around[0].0, image));
            } else if is_gap(&around, self.outcomes) {
                self.gaps.insert(around.clone());
            }
        }
        self.cells = next;
        Ok(())
    }

    /// If the cells are now `start` moved by at most `reach` in each direction, returns for each
    /// cell of `start` the connected part of the pattern that its repeat is in.
    fn repeats(&self, start: &[Coord], reach: i64) -> Option<Vec<Image>> {
        if self.cells.len() != start.len() {
            return None;
        }
        let part_at = |place: Coord| {
            let cell = wrapped(place, self.size);
            let index = self.cells.binary_search_by_key(&cell, |&(cell, _)| cell).ok()?;
            Some(self.cells[index].1.shifted(place - cell))
        };
        let mut shifts =
            (-reach..=reach).flat_map(|y| (-reach..=reach).map(move |x| Coord { y, x }));
        shifts.find_map(|shift| start.iter().map(|&cell| part_at(cell + shift)).collect())
    }
}

/// Splits the sorted list `start`, which must be periodic alone on a torus of `size`, into parts
/// that do not need each other.
///
/// Returns the sorted cells of each part that runs the same on the infinite plane, or `None` for a
/// part that reaches around the torus and joins itself. Fails if `observer` asks to stop.
pub(crate) fn parts_on_the_plane(
    start: &[Coord],
    size: Coord,
    outcomes: &Outcomes,
    observer: &dyn Observer,
) -> Result<Vec<Option<Vec<Coord>>>> {
    let images = (0..start.len()).map(Image::of);
    let is_loop = vec![false; start.len()];
    let mut run = LabelledRun {
        size,
        outcomes,
        cells: start.iter().copied().zip(images.clone()).collect(),
        parts: Parts { parents: images.collect(), is_loop, has_changed: true },
        gaps: FxHashSet::default(),
    };
    let mut generation = 0;
    let later = loop {
        run.step(observer)?;
        generation += 1;
        let reach = if generation <= QUICK_REPEAT.0 { QUICK_REPEAT.1 } else { 0 };
        if let Some(later) = run.repeats(start, reach) {
            break later;
        }
    };

    // Join the parts around each gap in which one of them alone gives a birth. A round judges all
    // gaps before it joins any, so that their order does not matter.
    let (mut parts, mut gaps) = (run.parts, Vec::from_iter(run.gaps));
    while parts.has_changed {
        parts.repeat_in_time(&later, observer)?;
        gaps.iter_mut().for_each(|gap| parts.simplify(gap));
        for gap in gaps.iter().filter(|gap| gap.iter().any(|&(_, cells)| outcomes[cells])) {
            gap.iter().for_each(|&(image, _)| parts.join(gap[0].0, image));
        }
    }

    let placed = start.iter().enumerate().map(|(member, &cell)| {
        let root = parts.find(Image::of(member));
        (root.member, (!parts.is_loop[root.member]).then_some(cell - root.shift))
    });
    let sorted = |mut cells: Vec<Option<Coord>>| {
        cells.sort_unstable();
        cells.into_iter().collect()
    };
    Ok(DisjointSets::new(start.len()).gather(placed).into_iter().map(sorted).collect())
}
