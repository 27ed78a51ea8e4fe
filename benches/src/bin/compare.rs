//! Times whole processes beside the logic ceiling, in turns, so that all meet the same noise.

use anyhow::{Context, Result, ensure};
use clap::Parser;
use std::path::PathBuf;
use std::process::Command;
use std::time::Instant;
use swarlife_benches::ceiling;

/// Width, height, generations, threads, and further options.
const WORKLOADS: [(u64, u64, u64, u32, &str); 17] = [
    (4096, 4096, 8192, 1, ""),
    (8192, 8192, 2048, 1, ""),
    (16384, 16384, 1024, 1, ""),
    (65536, 65536, 256, 1, ""),
    (16384, 16384, 1024, 2, ""),
    (8192, 8192, 2048, 1, "--topology torus"),
    (10007, 9001, 2048, 1, ""),
    (10007, 9001, 2048, 1, "--topology torus"),
    (300007, 301, 1024, 1, ""),
    (301, 300007, 1024, 1, ""),
    (301, 300007, 1024, 1, "--topology torus"),
    (8192, 8192, 2048, 1, "--rule HighLife"),
    (8192, 8192, 2048, 1, "--rule Day&Night"),
    (8192, 8192, 2048, 1, "--rule Seeds"),
    (8192, 8192, 1024, 1, "--rule B1368/S0247"),
    (8192, 8192, 512, 1, "--topology klein"),
    (8192, 8192, 1024, 1, "--isa portable"),
];

/// Times whole processes beside the logic ceiling, and prints the best of each as a table.
#[derive(Parser)]
struct Arguments {
    /// The release binary
    #[arg(long, default_value = "target/release/swarlife")]
    binary: PathBuf,
    /// How often each contender runs
    #[arg(long, default_value_t = 5)]
    rounds: u32,
    /// Only the workloads whose names contain this
    #[arg(long, default_value = "")]
    only: String,
    /// Another program, as NAME=COMMAND. The command is split at spaces. The last word that it
    /// prints must be its cell updates a second
    #[arg(long)]
    peer: Vec<String>,
}

struct Contender {
    name: String,
    command: Command,
    /// None for a peer, which reports its own rate.
    updates: Option<f64>,
    best: f64,
}

impl Contender {
    fn run(&mut self) -> Result<()> {
        let start = Instant::now();
        let output = self
            .command
            .output()
            .with_context(|| format!("cannot start {:?}", self.command.get_program()))?;
        let seconds = start.elapsed().as_secs_f64();
        ensure!(
            output.status.success(),
            "{} failed: {}",
            self.name,
            String::from_utf8_lossy(&output.stderr)
        );
        let reported =
            || String::from_utf8_lossy(&output.stdout).split_whitespace().last()?.parse().ok();
        let rate = self.updates.map(|updates| updates / seconds).or_else(reported);
        self.best =
            self.best.max(rate.with_context(|| format!("{} did not end with a rate", self.name))?);
        Ok(())
    }
}

fn contenders(arguments: &Arguments) -> Result<Vec<Contender>> {
    let mut all = Vec::new();
    for (width, height, generations, threads, options) in WORKLOADS {
        let options =
            format!("--size {width}x{height} -n {generations} --threads {threads} {options}");
        let mut command = Command::new(&arguments.binary);
        command
            .args(["run", "--soup", "--engine", "dense", "--json"])
            .args(options.split_whitespace());
        if options.contains(&arguments.only) {
            let updates = Some((width * height * generations) as f64);
            all.push(Contender {
                name: format!("`{}`", options.trim()),
                command,
                updates,
                best: 0.0,
            });
        }
    }
    for peer in &arguments.peer {
        let (name, line) = peer.split_once('=').context("--peer takes NAME=COMMAND")?;
        let mut words = line.split_whitespace();
        let mut command = Command::new(words.next().context("--peer needs a command")?);
        command.args(words);
        all.push(Contender { name: name.to_owned(), command, updates: None, best: 0.0 });
    }
    Ok(all)
}

fn main() -> Result<()> {
    let arguments = Arguments::parse();
    let mut contenders = contenders(&arguments)?;
    let mut ceiling: Option<f64> = None;
    for round in 1..=arguments.rounds {
        eprintln!("round {round} of {}", arguments.rounds);
        for (index, contender) in contenders.iter_mut().enumerate() {
            if index % 4 == 0 {
                ceiling = ceiling.into_iter().chain(ceiling::measure()).reduce(f64::max);
            }
            contender.run()?;
        }
    }
    println!("| workload | G cells/s | of the ceiling |\n|---|--:|--:|");
    let rows = ceiling.map(|rate| ("logic ceiling of one core", rate)).into_iter();
    for (name, rate) in
        rows.chain(contenders.iter().map(|contender| (contender.name.as_str(), contender.best)))
    {
        let share =
            ceiling.map_or(String::new(), |ceiling| format!("{:.0}%", 100.0 * rate / ceiling));
        println!("| {name} | {:.1} | {share} |", rate / 1e9);
    }
    Ok(())
}
