//! Checks a job's kernels on a small board before they are trusted with the real one.
//!
//! The kernels are compiled by a driver that the tests may never have seen. The expected answer
//! comes from the plain SWAR engine, which does not share their circuit.

use crate::card::{Card, CheckedKernel, lock};
use crate::driver::Driver;
use crate::kernel::StepKernel;
use crate::plan::Plan;
use crate::resident::Resident;
use crate::tiles::Tiles;
use std::num::NonZeroU64;
use std::sync::Arc;
use swarlife_core::{Engine, Error, Result, Sampler, Settings, Soup, Swar, Workers};

/// The width of the test board, in units (the cells of a row that one GPU thread holds). It is more
/// than a warp has, so that the boundaries between warps and blocks are crossed.
const UNITS: usize = 37;
/// The height of the test board. It makes two tiles, each with several chunks of rows that are long
/// enough for the kernel's fast loop.
const ROWS: usize = 200;
const BLOCKS: usize = 1;

/// Checks the kernels that will advance `tiles` against the CPU, or with `counts` the kernels that
/// will count their cells. Each check is done only once in a process.
pub fn check<D: Driver>(
    card: &Arc<Card<D>>,
    kernel: &StepKernel,
    tiles: &Tiles,
    settings: &Settings,
    counts: bool,
) -> Result<()> {
    let checked = CheckedKernel { kernel: kernel.clone(), wraps: tiles.wraps(), counts };
    if lock(&card.checked).contains(&checked) {
        return Ok(());
    }
    // The kernel is made for a right edge at one place in a unit.
    let (shape, depth) = (kernel.shape, u64::from(kernel.generations));
    let unit = shape.packing().unit_cells() as usize;
    let width = UNITS * unit + tiles.widths_at_the_right_edge().last().unwrap_or(0) % unit;
    let plan = Plan {
        shape,
        tile_size: (width.next_multiple_of(64), ROWS / 2),
        margin: 2 * shape.depth as usize,
        staging_words: usize::MAX,
        blocks: Some(BLOCKS),
    };
    let settings = settings.clone().with_workers(Workers::one());
    let mut found = Soup::new(1).board(width, ROWS, &settings.workers)?;
    let mut cpu = Swar::new(found.try_clone()?, &settings)?;
    let tiles = Tiles::new(&plan, (width, ROWS), checked.wraps);
    let mut gpu = Resident::new(card.clone(), &plan, tiles, kernel.clone(), &found)?;

    let wrong = |what: &str| {
        let card = &card.info;
        Error::Device(format!(
            "{card} is not to be trusted: its {what} of a test board differ from the CPU's"
        ))
    };
    let (mut ignore, every) = (|_, _| (), NonZeroU64::MIN);
    let sampler = if counts { Sampler::new(0, 0, every, &mut ignore) } else { Sampler::never() };
    // A launch of one generation, a full one, and then enough for the margins to be filled again.
    for generations in [1, depth, 2 * depth] {
        let mut left = generations;
        while left > 0 {
            let (done, populations) = gpu.advance_a_while(left, 0..ROWS, &sampler)?;
            let mut populations = populations.into_iter();
            for _ in 0..done {
                if counts && populations.next() != Some(cpu.population().into()) {
                    return Err(wrong("counts"));
                }
                cpu.advance(1)?;
            }
            left -= done;
        }
        gpu.download(&mut found, 0..ROWS)?;
        if found != *cpu.board() {
            return Err(wrong("cells"));
        }
    }
    lock(&card.checked).insert(checked);
    Ok(())
}
