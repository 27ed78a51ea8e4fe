//! `swarlife verify`: every engine beside the reference, on this machine.

use super::comparing::{Activity, chosen, custom_workload, own_contenders};
use anyhow::{Result, bail, ensure};
use clap::Args;
use std::io::Write;
use swarlife_core::Isa;
use swarlife_harness::{Verdict, verify_on};
use swarlife_runner::args::{MachineArguments, UsageError, WorldArguments, values};

#[derive(Args)]
pub struct VerifyArguments {
    /// The engines to check [default: all, and every GPU]
    #[arg(long, value_name = "A,B", value_delimiter = ',')]
    engines: Vec<String>,

    /// Generations for the given world [default: 256]
    #[arg(short = 'n', long, value_name = "N", value_parser = values::count, help_heading = "One world, in place of the usual cases")]
    generations: Option<u64>,

    #[command(flatten, next_help_heading = "One world, in place of the usual cases")]
    world: WorldArguments,

    #[command(flatten)]
    machine: MachineArguments,
}

pub fn verify(arguments: &VerifyArguments) -> Result<()> {
    let VerifyArguments { engines, generations, world, machine } = arguments;
    let mut contenders = own_contenders(machine.device, engines)?;
    if engines.is_empty() {
        contenders.retain(|contender| contender.entry() != Some(swarlife_engines::naive()));
    } else {
        contenders = chosen(&contenders, engines)?;
    }
    let settings = machine.settings()?;
    let workload = custom_workload(world, *generations, &settings, false)?;
    let activity = Activity::new(false);
    activity.show("comparing with the reference");
    let chooses_the_cpu =
        machine.isa != Isa::best() || machine.threads.is_some() || machine.max_memory.is_some();
    let verdicts = match &workload {
        Some(workload) => verify_on(&contenders, workload, &settings, &world.words())?,
        None if !chooses_the_cpu => swarlife_harness::verify(&contenders)?,
        None => bail!(UsageError::new(
            "the usual cases go through every instruction set and several thread counts; give a world to choose those"
        )),
    };
    drop(activity);

    let mut lines: Vec<_> = verdicts.iter().map(Verdict::to_string).collect();
    let missing: Vec<_> =
        Isa::ALL.iter().filter(|isa| !isa.is_available()).map(|isa| isa.name()).collect();
    lines.extend(workload.is_none().then(|| {
        format!("This processor lacks {}, which are not checked.", missing.join(" and "))
    }));
    let printed = writeln!(std::io::stdout(), "{}", lines.join("\n"));
    ensure!(
        verdicts.iter().all(|verdict| verdict.mismatch.is_none()),
        "an engine disagrees with the reference"
    );
    // One world is not of every engine's kind.
    let good = verdicts.iter().filter(|verdict| verdict.is_good()).count();
    ensure!(
        good >= if workload.is_some() { 1 } else { verdicts.len() },
        "an engine could not be checked"
    );
    Ok(printed?)
}
