//! Checks that engines are correct, by comparing them with the naive engine cell by cell.
//!
//! This file chooses the test cases and collects a [`Verdict`] for each contender and instruction
//! set. `check.rs` runs one case, and finds the first generation that goes wrong. `cells.rs`
//! compares two results, and `boards.rs` draws them.

mod boards;
mod cells;
mod check;
mod verdict;

pub use check::Mismatch;
pub use verdict::Verdict;

use crate::contender::Refusal;
use crate::errors::invalid;
use crate::workload::InitialCells;
use crate::{Contender, Workload};
use check::{CaseCheck, ExpectedResult, prevents_checking};
use swarlife_core::{AnyRule, Isa, Pattern, Result, Settings, Soup, Workers};
use swarlife_formats::{Cells, CellsView, Metadata, WorldRule};
use swarlife_universe::Error::OutOfMemory;

/// The cells, rule and generations on which engines and programs are checked, with the thread pool
/// to run them on.
struct TestCase {
    workload: Workload,
    workers: Workers,
    /// The command-line options that recreate the test case, for [`Mismatch::arguments`].
    options: Vec<String>,
    /// Whether external programs are left out, because nobody has said that they run such a rule.
    is_only_for_engines: bool,
}

/// Checks each engine or program against the naive engine on about 200 seeded soups, and returns a
/// verdict for each instruction set that it uses. The soups cover the topologies, the kinds of
/// rule, awkward sizes and one to three threads. Only swarlife's own engines get those with more than
/// two states or a longer range.
pub fn verify(contenders: &[Contender]) -> Result<Vec<Verdict>> {
    let rules = [
        "B3/S23",
        "B36/S23",
        "B3678/S34678",
        "B2/S",
        "B1357/S02468",
        "B025/S147",
        "B2/S34H",
        "B13/S02V",
        "B2-a3j/S12k4q",
        // This rule is anisotropic: it is different in each direction.
        "MAPFq3zK0d9c/X1rTb8+eJ2wLhU5mYv7QsNa4PiEoGjR6HxDkOlAyBnCfWgZuMpStIVk3b0Q9e/r1Xc8TzJ+2d5Lg",
    ];
    let worlds = [
        "P1,1", "T1,1", "T2,3", "P97,1", "T1,97", "P63,65", "T64,64", "T65,63", "P257,70",
        "T300,41", "T1100,9",
    ];
    let twisted = ["T70+9,50", "T50,70-9", "K66*+1,30", "K31,66*", "C67,35", "S65"];
    let pools = [1, 2, 3].map(|count| Workers::new(count.try_into().expect("it is not 0")));
    let mut specs: Vec<(String, u64)> = Vec::new();
    for rule in rules {
        specs.extend(worlds.iter().chain(&twisted).map(|world| (format!("{rule}:{world}"), 40)));
        specs.extend([(rule.to_owned(), 25), (rule.to_owned(), 4)]);
    }
    // These run long enough to settle, or are large enough to be split into tiles and threads.
    let others = [
        ("B3/S23:T130,110", 1500),
        ("B3/S23", 600),
        ("B3/S2-i34q:T0,41", 100),
        ("B36/S23:P53,0", 100),
        ("B3/S23:P3001,1000", 36),
        ("B3/S23:T2000,1501", 36),
    ];
    specs.extend(others.map(|(world, generations)| (world.to_owned(), generations)));
    let count = specs.len() as u64;
    let cases = specs.into_iter().zip(1..).map(|((world, generations), seed): (_, u64)| {
        // The last two cases, which are the large boards, get the most threads.
        let workers = &pools[if seed + 2 > count { 2 } else { seed as usize % 3 }];
        soup_case(&world.parse().map_err(invalid)?, seed, generations, workers)
    });
    let other_families = [
        "/2/3:T65,63",
        "345/2/4:P257,70",
        "345/2/4:K31,66*",
        "345/2/4",
        "12/2-a/5:T0,41",
        "34/2/5H:T70,50",
        "12345/45678/20:T300,41",
        "LifeSuper:T65,63",
        "LifeSuper",
        "WireWorld:P63,65",
        "WireWorld",
        "R5,C0,M1,S34..58,B34..45,NM:T65,63",
        "R2,C0,S6-9,B7-8:P300,41",
        "R2,C0,S6-9,B7-8",
        "R4,C4,S9-20,B10-14,NN:T130,31",
        "R3,C0,S8-17,B9-13,NC:P63,65",
        "R1,C0,S3-5,B4-6,NL:T67,35",
    ];
    let cases = cases.chain(other_families.into_iter().zip(count + 1..).map(|(world, seed)| {
        let case =
            soup_case(&world.parse().map_err(invalid)?, seed, 25, &pools[seed as usize % 3])?;
        Ok(TestCase { is_only_for_engines: true, ..case })
    }));
    check_all(contenders, &Isa::available().collect::<Vec<_>>(), cases)
}

/// Checks each engine or program on boards of awkward sizes, all under `rule`, and on a torus if
/// `is_torus` or else on a plane. This suits [an external program](Contender::writing_its_board),
/// which seldom supports more rules and topologies.
pub fn verify_sizes(
    contenders: &[Contender],
    rule: &AnyRule,
    is_torus: bool,
) -> Result<Vec<Verdict>> {
    // The small ones come first, since a fault is easiest to see there.
    let sizes = [
        "8,8", "5,3", "3,5", "1,1", "2,2", "1,9", "9,1", "31,33", "32,32", "33,7", "63,65",
        "64,64", "65,63", "97,1", "1,97", "128,3", "129,70", "257,70", "300,41", "1100,9",
        "9,1100", "1031,517",
    ];
    let (letter, workers) = (if is_torus { 'T' } else { 'P' }, Workers::all());
    // A fault may die out within forty generations, so each size is also run for just one.
    let is_large_enough = |size: &&str| {
        rule.reach() == 1
            || size
                .split(',')
                .all(|side| side.parse().is_ok_and(|side: usize| side >= 2 * rule.reach()))
    };
    let cases = sizes.into_iter().filter(is_large_enough).zip(1..).flat_map(|(size, seed)| {
        [1, 40].map(|generations| {
            let mut world = WorldRule::default();
            world.rule = rule.clone();
            world.bounds = Some(format!("{letter}{size}").parse().map_err(invalid)?);
            soup_case(&world, seed, generations, &workers)
        })
    });
    check_all(contenders, &[Isa::best()], cases)
}

/// Checks each engine or program against the naive engine on the task `workload`, with the threads
/// and instruction set of `settings`.
///
/// `options` are the command-line arguments that recreate the workload, such as a file's name. They
/// are only copied into [`Mismatch::arguments`].
pub fn verify_on(
    contenders: &[Contender],
    workload: &Workload,
    settings: &Settings,
    options: &[String],
) -> Result<Vec<Verdict>> {
    let case = TestCase {
        workload: workload.clone(),
        workers: settings.workers.clone(),
        options: options.to_vec(),
        is_only_for_engines: false,
    };
    check_all(contenders, &[settings.isa], [Ok(case)].into_iter())
}

/// Builds a test case of a random soup. `world` is a rule with an optional suffix for the board,
/// such as `B3/S23:T64,64`. If the world is unbounded, the soup is 40 cells square.
fn soup_case(
    world: &WorldRule,
    seed: u64,
    generations: u64,
    workers: &Workers,
) -> Result<TestCase> {
    const SIDE_ON_THE_PLANE: usize = 40;
    let mut metadata = Metadata::default();
    metadata.set_world(world);
    let mut options = format!("--soup --seed {seed} --rule {world}");
    if world.rule.to_string().ends_with("History") {
        options += " --keep-marks";
    }
    let start = match world.bounds {
        Some(bounds) => {
            InitialCells::Soup { size: (bounds.width, bounds.height), density: 0.5, seed }
        }
        None => {
            options += &format!(" --size {SIDE_ON_THE_PLANE}");
            options += if world.tube.is_some() { "" } else { " --topology infinite" };
            let board = Soup::new(seed).board(SIDE_ON_THE_PLANE, SIDE_ON_THE_PLANE, workers)?;
            let area = CellsView::Board(&board).area();
            let pattern = Pattern::from_board(&board, area.left, area.top)?;
            InitialCells::Given(Cells::Pattern(pattern).into())
        }
    };
    let workload = Workload::new("", start, generations).with_metadata(metadata);
    let options = options.split(' ').map(str::to_owned).collect();
    Ok(TestCase { workload, workers: workers.clone(), options, is_only_for_engines: false })
}

/// Runs every engine or program on every test case with each of `isas`, and returns the verdicts.
/// Each has a verdict for the first of `isas`, and for each other one that it really uses.
fn check_all(
    contenders: &[Contender],
    isas: &[Isa],
    cases: impl Iterator<Item = Result<TestCase>>,
) -> Result<Vec<Verdict>> {
    let verdict = |contender: &Contender, isa| Verdict {
        contender: contender.name.clone(),
        isa,
        device: contender.device().cloned(),
        passed: 0,
        refused: 0,
        mismatch: None,
        obstacle: None,
        is_program: contender.program().is_some(),
    };
    let mut verdicts: Vec<_> = contenders
        .iter()
        .flat_map(|it| isas.iter().map(move |&isa| (it, verdict(it, isa))))
        .collect();
    for case in cases {
        let case = case?;
        let settings =
            case.workload.settings(&Settings::default().with_workers(case.workers.clone()));
        // The expected result is computed when a contender first needs it, and then shared.
        let mut reference = None;
        for (contender, verdict) in
            verdicts.iter_mut().filter(|(_, it)| it.mismatch.is_none() && it.obstacle.is_none())
        {
            let check = CaseCheck {
                contender,
                workload: &case.workload,
                settings: &settings.clone().with_isa(verdict.isa),
            };
            if let Some(program) = contender.program()
                && (case.is_only_for_engines || program.check_supports(&case.workload).is_err())
            {
                verdict.refused += 1;
                continue;
            }
            let is_checkable_program = verdict.is_program && contender.writes_its_board;
            let used_isa = match is_checkable_program {
                true => Ok(isas[0]),
                false => check.start().map(|universe| universe.isa()),
            };
            match used_isa {
                Err(error) if error.is::<Refusal>() => {
                    verdict.refused += 1;
                    continue;
                }
                Err(error) if matches!(error.downcast_ref(), Some(OutOfMemory { .. })) => {
                    return Err(invalid(format!("cannot check {}: {error}", contender.name)));
                }
                // An engine that ignores the requested instruction set is checked only once, under
                // the first.
                Ok(isa) if isa != verdict.isa && verdict.isa != isas[0] => continue,
                Ok(isa) if isas.len() == 1 => verdict.isa = isa,
                // A failure to start is a fault like any other. The check below meets it again and
                // records it.
                Ok(_) | Err(_) => {}
            }
            let reference = match &mut reference {
                Some(reference) => reference,
                none => none.insert(
                    ExpectedResult::new(&check, case.workload.generations).map_err(invalid)?,
                ),
            };
            match check.first_mismatch(reference, &case.options) {
                Ok(None) => verdict.passed += 1,
                Ok(mismatch) => verdict.mismatch = mismatch,
                Err(error) if prevents_checking(&error) => {
                    verdict.obstacle = Some(error.to_string())
                }
                Err(error) => return Err(invalid(error)),
            }
        }
    }
    let is_used = |verdict: &Verdict| {
        verdict.passed > 0 || verdict.mismatch.is_some() || verdict.isa == isas[0]
    };
    Ok(verdicts.into_iter().map(|(_, verdict)| verdict).filter(is_used).collect())
}
