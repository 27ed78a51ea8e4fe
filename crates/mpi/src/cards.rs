//! Gives each rank a GPU.

use crate::cluster::Cluster;
use anyhow::Result;
use swarlife_core::{Device, DeviceInfo};
use swarlife_runner::report::messages::say;

/// Chooses this MPI process's GPU among those that `wanted` allows, by the process's place on its
/// machine. Process 0 warns if any have to share one. Every process must call this, and all fail if
/// one does.
pub fn choose(cluster: &Cluster, wanted: Device) -> Result<DeviceInfo> {
    let place = cluster.nearby.iter().take_while(|&&rank| rank != cluster.rank).count();
    let card = cluster.agree_naming_any_rank(swarlife_gpu::card_for_rank(wanted, place))?;
    let is_shared = cluster.count_nearby_with(&card.identity) > 1;
    let sharing = cluster.sum(&[is_shared.into()])[0];
    if sharing > 0 && cluster.is_leader() {
        say(format_args!(
            "warning: {sharing} of the {} ranks share a GPU with another, which slows the whole job; start one rank for each GPU",
            cluster.size
        ));
    }
    Ok(card.info)
}
