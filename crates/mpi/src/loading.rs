//! Loads one rank's band, from the soup or file that the command line names.

use crate::args::MpiCommand;
use crate::cluster::{Cluster, LEADER};
use crate::partition::Partition;
use anyhow::{Context, Result, ensure};
use std::fs::File;
use std::path::Path;
use swarlife_core::{Band, Board, Settings, Soup, Topology, ensure_memory};
use swarlife_formats::{Bounds, Format, Metadata, Outline};
use swarlife_runner::args::{UsageError, WorldArguments};
use swarlife_runner::input::Source;
use swarlife_runner::report::messages::say;
use swarlife_universe::printing::{counted, name_of};

/// One MPI process's part of the board.
pub struct RankShare {
    /// The rows that this MPI process holds, or `None` if there are more processes than rows and
    /// this one is idle.
    pub band: Option<Band>,
    /// The settings for advancing this process's rows, with their rule and GPU.
    pub settings: Settings,
    pub partition: Partition,
    pub bounds: Bounds,
    pub metadata: Metadata,
    pub format: Option<Format>,
    pub notes: Vec<String>,
}

/// The origin of the cells: a soup, or a file with its name, format, size and metadata.
enum CellSource {
    Soup(Soup),
    File(File, String, Box<Outline>),
}

/// Loads this MPI process's rows of the board. Every process must call this, and all get the same
/// outcome.
pub fn load(cluster: &Cluster, command: &MpiCommand, mut settings: Settings) -> Result<RankShare> {
    let (supply, bounds, metadata) = cluster.agree(survey(&command.world()))?;
    let size = (bounds.width, bounds.height);
    let partition = Partition::new(size, cluster.size, command.halo(), command.wants_a_gpu());
    if partition.is_on_gpus {
        settings.device = crate::cards::choose(cluster, settings.device)?.device;
    }
    let (format, length, notes) = match &supply {
        CellSource::Soup(_) => (None, None, Vec::new()),
        CellSource::File(file, name, outline) => {
            for warning in outline.warnings.iter().filter(|_| cluster.is_leader()) {
                say(format_args!("warning: {name}: {warning}"));
            }
            let notes = outline.notes.iter().map(|note| format!("{name}: {note}")).collect();
            (Some(outline.format), file.metadata().ok().map(|found| found.len()), notes)
        }
    };
    let own = format!(
        "{}:{bounds} at {} {:?} {length:?}",
        metadata.any_rule(),
        metadata.generation,
        metadata.run
    );
    let is_same = cluster.broadcast(LEADER, Some(&own)) == own;
    cluster.agree((|| {
        ensure!(is_same, "it sees another input than rank 0 does");
        // Each rank alone might find room, and all together be killed for it.
        let bytes =
            cluster.nearby.iter().map(|&rank| partition.bytes(rank)).fold(0, u128::saturating_add);
        let ranks = counted(cluster.nearby.len(), "rank");
        Ok(ensure_memory(bytes, || format!("the share of this machine's {ranks} in the board"))?)
    })())?;

    let settings = metadata.applied_to(settings);
    let rows = partition.rows(cluster.rank);
    let fill = || -> Result<Band> {
        let mut band = Band::new(partition.size, rows.clone(), partition.depth, &settings)?;
        match supply {
            CellSource::Soup(soup) => band.fill(&soup),
            CellSource::File(file, name, outline) => {
                outline
                    .read_rows(file, band.rows(), |x, y, bits| band.add(x, y, bits))
                    .context(name)?;
            }
        }
        Ok(band)
    };
    let band = cluster.agree((!rows.is_empty()).then(fill).transpose())?;
    let band = cluster.agree_naming_any_rank(band.map(|band| partition.place(band)).transpose())?;
    Ok(RankShare { band, settings, partition, bounds, metadata, format, notes })
}

/// Finds the world's source, bounds and metadata, without loading its cells.
fn survey(world: &WorldArguments) -> Result<(CellSource, Bounds, Metadata)> {
    if world.is_infinite() {
        return Err(refusal("the infinite plane"));
    }
    let (supply, bounds, metadata) = match Source::new(world)? {
        Source::Soup(soup, bounds, metadata) => (CellSource::Soup(soup), Some(bounds), metadata),
        Source::File(path, options) => {
            let path = path.filter(|path| !is_stream(path)).context(UsageError::new(
                "every rank reads the input for itself, so it must be a file, and not standard input or a pipe",
            ))?;
            let name = name_of(path);
            let file = File::open(path).with_context(|| format!("cannot open {name}"))?;
            let outline = Outline::read(&file, &options).context(name.clone())?;
            let (bounds, metadata) = (outline.bounds, outline.metadata.clone());
            (CellSource::File(file, name, outline.into()), bounds, metadata)
        }
    };
    if metadata.tube.is_some() {
        return Err(refusal("a world that is infinite one way"));
    }
    let bounds = bounds
        .ok_or_else(|| refusal("the infinite plane, which this pattern is on without --size"))?;
    match bounds.topology {
        Topology::Plane | Topology::Torus => {}
        Topology::ShiftedTorus { .. } => return Err(refusal("a shifted torus")),
        other => return Err(refusal(&format!("the {} topology", other.name()))),
    }
    if bounds.width == 0 || bounds.height == 0 {
        // This fails, with the message that one process gives.
        Board::new(bounds.width, bounds.height)?;
    }
    Ok((supply, bounds, metadata))
}

fn is_stream(path: &Path) -> bool {
    path.metadata().is_ok_and(|found| !found.is_file() && !found.is_dir())
}

fn refusal(world: &str) -> anyhow::Error {
    anyhow::anyhow!(
        "swarlife-mpi runs only a plane or a plain torus, and not {world}; swarlife runs the rest"
    )
}
