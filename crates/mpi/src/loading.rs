//! Loads one rank's band, from the soup or file that the command line names.

use crate::args::MpiCommand;
use crate::cluster::{Cluster, LEADER};
use crate::partition::Partition;
use crate::survey::{CellSource, survey};
use anyhow::{Context, Result, ensure};
use swarlife_core::{Band, Settings, ensure_memory, planes_for};
use swarlife_formats::{Bounds, Format, Metadata};
use swarlife_runner::report::messages::say;
use swarlife_universe::printing::counted;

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

/// Loads this MPI process's rows of the board. Every process must call this, and all get the same
/// outcome.
pub fn load(cluster: &Cluster, command: &MpiCommand, mut settings: Settings) -> Result<RankShare> {
    let (supply, bounds, mut metadata) = survey(cluster, &command.world())?;
    metadata.noise = command.noise().applied_to(metadata.noise)?;
    settings = metadata.applied_to(settings);
    settings.noise = metadata.noise;
    settings.generation = metadata.generation;
    let size = (bounds.width, bounds.height);
    cluster.agree(settings.check_board(size.0, size.1).map_err(Into::into))?;
    let reach = settings.any_rule().reach();
    let partition =
        Partition::new(size, (cluster.size, reach), command.halo(), command.wants_a_gpu());
    if partition.is_on_gpus {
        cluster.agree(swarlife_engines::gpu().supports(&settings).map_err(Into::into))?;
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
        let planes = planes_for(metadata.any_rule().states());
        let bytes = cluster
            .nearby
            .iter()
            .map(|&rank| partition.bytes(rank, planes))
            .fold(0, u128::saturating_add);
        // Larger than Life needs a second board.
        let bytes = bytes
            .saturating_mul(1 + u128::from(settings.any_rule().as_larger_than_life().is_some()));
        let ranks = counted(cluster.nearby.len(), "rank");
        Ok(ensure_memory(bytes, || format!("the share of this machine's {ranks} in the board"))?)
    })())?;

    let rows = partition.rows(cluster.rank);
    let fill = || -> Result<Band> {
        let mut band = Band::new(partition.size, rows.clone(), partition.depth, &settings)?;
        match supply {
            CellSource::Soup(soup) => band.fill(&soup),
            CellSource::File(file, name, outline) => {
                outline
                    .read_plane_rows(file, band.rows(), |plane, x, y, bits| {
                        band.add_to_plane(plane, x, y, bits)
                    })
                    .context(name)?;
            }
        }
        Ok(band)
    };
    let band = cluster.agree((!rows.is_empty()).then(fill).transpose())?;
    let band = cluster.agree_naming_any_rank(band.map(|band| partition.place(band)).transpose())?;
    Ok(RankShare { band, settings, partition, bounds, metadata, format, notes })
}
