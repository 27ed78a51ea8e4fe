//! `swarlife verify`: checks engines or external programs against the reference implementation, on
//! this machine.

use super::comparing::{StatusLine, chosen, custom_workload, own_contenders, peer};
use anyhow::{Result, bail, ensure};
use clap::Args;
use std::io::Write;
use swarlife_core::{Isa, Topology};
use swarlife_harness::{Contender, Verdict, verify_on, verify_sizes};
use swarlife_runner::args::{MachineArguments, UsageError, WorldArguments, values};

#[derive(Args)]
pub struct VerifyArguments {
    /// The engines to check [default: all, and every GPU]
    #[arg(long, value_name = "A,B", value_delimiter = ',')]
    engines: Vec<String>,

    /// Check this program instead, such as 'mine=./life {pbm} {generations} {output}'; without {output} it must print its board
    #[arg(long, value_name = "NAME=COMMAND", value_parser = peer, conflicts_with = "engines")]
    peer: Vec<(String, String)>,

    /// Print the verdicts as one JSON object
    #[arg(long)]
    json: bool,

    /// The generations to advance your own input or soup [default: 256]
    #[arg(short = 'n', long, value_name = "N", value_parser = values::count, help_heading = "One world, in place of the usual cases")]
    generations: Option<u64>,

    #[command(flatten, next_help_heading = "One world, in place of the usual cases")]
    world: WorldArguments,

    #[command(flatten)]
    machine: MachineArguments,
}

/// Runs the `verify` command, and prints a verdict for each engine or program.
pub fn verify(arguments: &VerifyArguments) -> Result<()> {
    let VerifyArguments { engines, generations, world, machine, peer, json } = arguments;
    if !peer.is_empty() {
        return conclude(&verify_peers(arguments)?, None, true, *json);
    }
    let mut contenders = own_contenders(machine.device, engines)?;
    if engines.is_empty() {
        contenders.retain(|contender| contender.entry() != Some(swarlife_engines::naive()));
    } else {
        contenders = chosen(&contenders, engines)?;
    }
    let settings = machine.settings()?;
    let workload = custom_workload(world, *generations, &settings, false)?;
    let status_line = StatusLine::new(false);
    status_line.show("comparing with the reference");
    let chooses_the_cpu =
        machine.isa != Isa::best() || machine.threads.is_some() || machine.max_memory.is_some();
    let verdicts = match &workload {
        Some(workload) => verify_on(&contenders, workload, &settings, &world.words())?,
        None if !chooses_the_cpu => swarlife_harness::verify(&contenders)?,
        None => bail!(UsageError::new(
            "the usual cases go through every instruction set and several thread counts; give a world to choose those"
        )),
    };
    drop(status_line);

    let missing: Vec<_> =
        Isa::ALL.iter().filter(|isa| !isa.is_available()).map(|isa| isa.name()).collect();
    let note = format!("This processor lacks {}, which are not checked.", missing.join(" and "));
    conclude(
        &verdicts,
        (workload.is_none() && !missing.is_empty()).then_some(note),
        workload.is_none(),
        *json,
    )
}

/// Checks the external programs of `--peer` against the reference. They run the file or soup that
/// the options give, or else boards of many sizes with the options' rule and topology.
fn verify_peers(arguments: &VerifyArguments) -> Result<Vec<Verdict>> {
    let VerifyArguments { generations, world, machine, peer, .. } = arguments;
    let peers = peer
        .iter()
        .map(|(name, command)| Contender::command(name, command).map(Contender::writing_its_board));
    let (peers, settings) = (peers.collect::<Result<Vec<_>, _>>()?, machine.settings()?);
    let mut rest = world.clone();
    let rule = world.given_rule()?.cloned().unwrap_or_default();
    rest.rule = None;
    rest.rule_search = Default::default();
    let topology = rest.topology.take();
    let is_one_world = world.input.is_some() || world.is_soup();
    if let Some(workload) =
        custom_workload(if is_one_world { world } else { &rest }, *generations, &settings, false)?
    {
        return Ok(verify_on(&peers, &workload, &settings, &world.words())?);
    }
    let topology = topology.map_or(Some(Topology::Plane), |named| named.0);
    if !matches!(topology, Some(Topology::Plane | Topology::Torus)) || rule.has_suffix() {
        bail!(UsageError::new(
            "the usual sizes are of a plane or a torus; for another world, give a file or --soup"
        ));
    }
    Ok(verify_sizes(&peers, &rule.rule, topology == Some(Topology::Torus))?)
}

/// Prints the verdicts and `note`, as text or as `json`. Fails if any engine or program disagrees with the
/// reference. It also fails if none could be checked, or with `must_all_run` if any could not.
fn conclude(
    verdicts: &[Verdict],
    note: Option<String>,
    must_all_run: bool,
    json: bool,
) -> Result<()> {
    let all_agree = verdicts.iter().all(|verdict| verdict.mismatch.is_none());
    // A world that the user supplies may be one that some engines do not support.
    let good = verdicts.iter().filter(|verdict| verdict.is_good()).count();
    let enough_ran = good >= if must_all_run { verdicts.len() } else { 1 };
    let text = if json {
        let report =
            serde_json::json!({"ok": all_agree && enough_ran, "verdicts": verdicts, "note": note});
        serde_json::to_string(&report)?
    } else {
        verdicts.iter().map(Verdict::to_string).chain(note).collect::<Vec<_>>().join("\n")
    };
    let printed = writeln!(std::io::stdout(), "{text}");
    ensure!(all_agree, "a contender disagrees with the reference");
    ensure!(enough_ran, "a contender could not be checked");
    Ok(printed?)
}
