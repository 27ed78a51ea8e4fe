//! Sets `auto` beside every other CPU engine on a grid of jobs, and prints the worst ratios.
//!
//! A ratio is `auto`'s time over that of the fastest other engine, from starting the engine to
//! having the final cells. Every run has a process of its own, so that none profits from a circuit
//! that an earlier one has compiled. An argument keeps only the jobs whose names contain it:
//! `cargo bench -p swarlife-benches --bench auto -- torus`.

use std::process::Command;
use std::time::{Duration, Instant};
use swarlife_benches::is_timing;
use swarlife_core::{
    AnyRule, Device, Edges, Observer, Pattern, Plane, Settings, Soup, Topology, Workers,
};
use swarlife_engines::Entry;
use swarlife_universe::{Ensemble, Error, Start};

/// The environment variable that tells a child process its job's number, engine and time limit.
const ORDER: &str = "SWARLIFE_BENCH_ORDER";
/// The number of times that each engine runs a job. Its best time counts.
const ROUNDS: usize = 5;
/// The time after which no further round of a job starts.
const TIME_FOR_ROUNDS: Duration = Duration::from_secs(2);
/// An engine is stopped, and has no further rounds, once it has taken this many times as long as
/// `auto`.
const HOPELESS: f64 = 2.0;
const WORST_SHOWN: usize = 15;

/// Life, a rule that has no built-in circuit, an isotropic rule, and a random table.
const RULES: [(&str, &str); 4] = [
    ("Life", "B3/S23"),
    ("B2478/S0356", "B2478/S0356"),
    ("B3/S2-i34q", "B3/S2-i34q"),
    (
        "MAP",
        "MAPRXx2nznYZEGZwOW9vPvIWzfOkcveH8Gw6mtE8TBDbdcp/mm9nozrpqB9HewlsbCH7+JsB/8NIdfbCzN3dzilxg",
    ),
];

/// The work of a job.
#[derive(Clone, Copy)]
enum Work {
    Board(Topology),
    InfinitePlane,
    /// An ensemble of tori.
    Ensemble {
        boards: u64,
        until_cycle: bool,
    },
}

/// One point of the grid. It starts from square random boards that are half alive.
struct Job {
    rule: (&'static str, &'static str),
    side: usize,
    generations: u64,
    work: Work,
}

/// An observer that stops a run at a given time.
struct Deadline(Instant);

impl Observer for Deadline {
    fn should_stop(&self) -> bool {
        Instant::now() > self.0
    }
}

/// Returns every job of the grid that takes at most a few seconds.
fn jobs() -> Vec<Job> {
    let klein = Topology::Klein { twisted: Edges::TopBottom, shifted: false };
    let mut works = Vec::from([Topology::Plane, Topology::Torus, klein].map(Work::Board));
    works.push(Work::InfinitePlane);
    for boards in [8, 128, 2048] {
        works.extend([false, true].map(|until_cycle| Work::Ensemble { boards, until_cycle }));
    }
    let mut jobs = Vec::new();
    for rule in RULES {
        for side in [32, 256, 2048] {
            for generations in [4, 300, 10_000, 200_000] {
                jobs.extend(works.iter().map(|&work| Job { rule, side, generations, work }));
            }
        }
    }
    jobs.retain(Job::is_quick);
    jobs
}

impl Job {
    fn name(&self) -> String {
        let work = match self.work {
            Work::Board(topology) => topology.name().to_owned(),
            Work::InfinitePlane => "infinite".to_owned(),
            Work::Ensemble { boards, until_cycle: false } => format!("{boards} tori"),
            Work::Ensemble { boards, until_cycle: true } => format!("{boards} tori until a cycle"),
        };
        format!("{} {}x{1}, {} generations, {work}", self.rule.0, self.side, self.generations)
    }

    /// Returns whether the job should take a few seconds at most. Life settles, so it can go
    /// further than the other rules, some of which fill the infinite plane.
    fn is_quick(&self) -> bool {
        let is_life = self.rule.0 == "Life";
        let (boards, side) = match self.work {
            Work::Ensemble { boards, .. } => (boards, self.side as u64),
            Work::InfinitePlane if !is_life => (4, self.side as u64 + self.generations),
            Work::InfinitePlane | Work::Board(_) => (1, self.side as u64),
        };
        let generations = if is_life { self.generations.min(10_000) } else { self.generations };
        let cells = (boards * side * side) as f64;
        cells < 3e8 && cells * (generations as f64) < if is_life { 1e11 } else { 4e9 }
    }

    /// Runs the job on one thread. Returns the seconds that it took and the total population, or
    /// `None` if `engine` refuses the job or does not finish within `limit`.
    fn run(&self, engine: Entry, limit: Duration) -> Option<(f64, u128)> {
        let Self { side, generations, .. } = *self;
        let rule: AnyRule = self.rule.1.parse().unwrap();
        let settings = Settings::default().with_workers(Workers::one()).with_device(Device::Cpu);
        let settings = settings.with_any_rule(rule.clone());
        let board = Soup::new(1).board(side, side, &settings.workers).unwrap();
        let plane = Plane::Pattern(Pattern::from_board(&board, 0, 0).unwrap());
        let start = Instant::now();
        let deadline = &Deadline(start + limit);
        let population = match self.work {
            Work::Board(topology) => {
                let mut engine = engine.start(board, &settings.with_topology(topology)).ok()?;
                let done = engine.advance_observed(generations, deadline).ok()?;
                (done == generations).then(|| engine.board().population(&Workers::one()).into())?
            }
            Work::InfinitePlane => {
                let mut engine = engine.start_on_plane(plane, &settings).ok()?;
                let done = engine.advance_observed(generations, deadline).ok()?;
                (done == generations).then(|| engine.cells().unwrap().population())?
            }
            Work::Ensemble { boards, until_cycle } => {
                let ensemble = Ensemble::new(side, side, generations).machine(&settings);
                let ensemble = ensemble.topology(Topology::Torus).engine(engine);
                let ensemble = if until_cycle { ensemble.until_cycle() } else { ensemble };
                let starts = (1..=boards).map(|seed| Start::soup(rule.clone(), Soup::new(seed)));
                let mut total = 0;
                let outcome = ensemble.run(starts, deadline, |fate| {
                    total += u128::from(fate.population);
                    Ok::<(), Error>(())
                });
                outcome.ok()?.then_some(total)?
            }
        };
        Some((start.elapsed().as_secs_f64(), population))
    }
}

/// Runs job `number` as [`Job::run`] does, in a new process.
fn run_in_a_process(number: usize, engine: Entry, limit_seconds: f64) -> Option<(f64, u128)> {
    let order = format!("{number} {} {limit_seconds}", engine.name());
    let output =
        Command::new(std::env::current_exe().unwrap()).env(ORDER, &order).output().unwrap();
    assert!(output.status.success(), "{order}: {}", String::from_utf8_lossy(&output.stderr));
    let reply = String::from_utf8(output.stdout).unwrap();
    let (seconds, population) = reply.split_once(' ')?;
    Some((seconds.parse().unwrap(), population.parse().unwrap()))
}

/// Does the job that a parent process has ordered, and prints the result if there is one.
fn obey(order: &str) {
    let words: Vec<&str> = order.split(' ').collect();
    let job = &jobs()[words[0].parse::<usize>().unwrap()];
    let limit = Duration::from_secs_f64(words[2].parse().unwrap());
    if let Some((seconds, population)) = job.run(words[1].parse().unwrap(), limit) {
        print!("{seconds} {population}");
    }
}

/// Times job `number` with `auto` and the other engines in turns. Returns the best time of `auto`,
/// and the fastest other engine with its best time, unless all of them were hopeless.
fn race(number: usize) -> (f64, Option<(Entry, f64)>) {
    let mut rivals: Vec<_> = swarlife_engines::all().iter().map(|&it| (it, f64::MAX)).collect();
    let (mut own_time, start) = (f64::MAX, Instant::now());
    for _ in (0..ROUNDS).take_while(|_| start.elapsed() < TIME_FOR_ROUNDS) {
        let (seconds, expected) = run_in_a_process(number, swarlife_engines::auto(), 1e6).unwrap();
        own_time = own_time.min(seconds);
        rivals.retain_mut(|(engine, best)| {
            if let Some((seconds, population)) =
                run_in_a_process(number, *engine, HOPELESS * seconds)
            {
                assert_eq!(population, expected, "{} disagrees with auto", engine.name());
                *best = best.min(seconds);
            }
            *best < HOPELESS * seconds
        });
    }
    (own_time, rivals.into_iter().min_by(|one, other| one.1.total_cmp(&other.1)))
}

fn main() {
    if let Ok(order) = std::env::var(ORDER) {
        return obey(&order);
    }
    let filter = std::env::args().skip(1).find(|it| !it.starts_with('-')).unwrap_or_default();
    let is_wanted = |job: &Job| {
        job.name().contains(&filter) && (is_timing() || job.side * job.generations as usize <= 128)
    };
    let mut results = Vec::new();
    for (number, job) in jobs().iter().enumerate().filter(|(_, job)| is_wanted(job)) {
        let (own_time, rival) = race(number);
        let (rival, time) =
            rival.map_or(("no rival", HOPELESS * own_time), |(engine, time)| (engine.name(), time));
        let ratio = own_time / time;
        let line = format!("{ratio:5.2} {:10.3} ms  {rival:9} {}", 1e3 * own_time, job.name());
        eprintln!("{line}");
        results.push((ratio, line));
    }
    results.sort_by(|one, other| other.0.total_cmp(&one.0));
    println!("The worst of {} jobs:\nratio  auto's time  the best  job", results.len());
    results.iter().take(WORST_SHOWN).for_each(|(_, line)| println!("{line}"));
}
