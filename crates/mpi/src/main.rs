//! `swarlife-mpi`: `run` and `resume` on a board that is cut into one band of rows for each rank.
//!
//! Rank 0 is the [`leader`]. It runs the same code as `swarlife` does, with a simulation that
//! broadcasts each [`order`]. Every [`rank`], including the leader, carries the order out on its
//! own band, and then all agree on whether it succeeded. So no failure leaves a rank waiting. Start
//! reading at `Rank::obey`.
#![forbid(unsafe_code)]

mod args;
mod binding;
mod cards;
mod cluster;
mod leader;
mod loading;
mod order;
mod partition;
mod rank;
mod saving;
mod survey;

use args::{MpiCommand, MpiCommandLine};
use cluster::Cluster;
use leader::Leader;
use rank::Rank;
use std::process::ExitCode;
use swarlife_runner::report::exit;
use swarlife_runner::report::messages::say;
use swarlife_runner::signals;

fn main() -> ExitCode {
    // Unwinding would wait in MPI_Finalize for ranks that are waiting for this one.
    let report_panic = std::panic::take_hook();
    std::panic::set_hook(Box::new(move |panic| {
        report_panic(panic);
        std::process::abort();
    }));
    // Only the main thread calls MPI.
    let Some((universe, _)) = mpi::initialize_with_threading(mpi::Threading::Funneled) else {
        say("error: cannot start MPI");
        return ExitCode::FAILURE;
    };
    let cluster = Cluster::new(universe.world());
    // Only the leader's exit code reports the outcome, so that the launcher lets it finish its
    // message.
    let code = match (
        swarlife_runner::args::parse::<MpiCommandLine>(std::env::args_os().collect()),
        cluster.is_leader(),
    ) {
        (Ok(line), _) => exit::report(take_part(&line.command, &cluster)),
        (Err(error), true) => error.print().map_or(1, |()| error.exit_code() as u8),
        (Err(_), false) => 0,
    };
    code.into()
}

fn take_part(command: &MpiCommand, cluster: &Cluster) -> anyhow::Result<()> {
    if cluster.agree(signals::install().map_err(Into::into)).is_err() {
        anyhow::ensure!(!cluster.is_leader(), "cannot handle signals");
        return Ok(());
    }
    let rank = Rank::new(cluster, command);
    if !cluster.is_leader() {
        rank.follow();
        return Ok(());
    }
    let leader = Leader::new(rank);
    match command {
        MpiCommand::Run { arguments, .. } => swarlife_runner::run(arguments, &&leader),
        MpiCommand::Resume { arguments, .. } => swarlife_runner::resume(arguments, &&leader),
    }
}
