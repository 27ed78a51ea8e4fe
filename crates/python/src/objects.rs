//! Converts identities and censuses to dictionaries, from which Python builds its own classes.

use crate::choices::{MachineChoices, WorldChoices};
use crate::errors::Result;
use crate::waiting::{ProgressCallback, watched};
use pyo3::prelude::*;
use std::collections::BTreeMap;
use swarlife::{AnyRule, Census, Identity};

type Counts = BTreeMap<String, u64>;

/// The fields of the Python class `swarlife.Identity`.
#[derive(IntoPyObject)]
pub struct IdentityFields {
    kind: String,
    period: Option<u64>,
    displacement: Option<(i64, i64)>,
    speed: Option<String>,
    populations: Option<(u128, u128)>,
    name: Option<&'static str>,
    apgcode: Option<String>,
    lifespan: Option<u64>,
    final_population: Option<u128>,
    census: Option<Counts>,
    growth: Vec<(u64, u128)>,
}

impl IdentityFields {
    /// Converts `identity`. Common names are only added if `rule` is Life.
    pub fn new(identity: Identity, rule: &AnyRule) -> Self {
        let name = identity.apgcode.as_deref().and_then(Census::name_in_life);
        Self {
            kind: identity.kind.to_string(),
            period: identity.period,
            displacement: identity.displacement,
            speed: identity.speed(),
            populations: identity.populations,
            name: name.filter(|_| *rule == AnyRule::default()),
            apgcode: identity.apgcode,
            lifespan: identity.lifespan,
            final_population: identity.final_population,
            census: identity.census,
            growth: identity.growth,
        }
    }
}

/// The fields of the Python class `swarlife.Census`.
#[derive(IntoPyObject)]
pub struct CensusFields {
    counts: Counts,
    seeds: Counts,
    soups: u64,
    unsettled: u64,
    unsettled_seeds: Vec<u64>,
}

/// Counts the objects that many soups leave. `soups` holds their density, and the first and the
/// last seed.
#[pyfunction]
pub fn census(
    py: Python<'_>,
    soups: (f64, u64, u64),
    limit: Option<u64>,
    world: WorldChoices,
    machine: MachineChoices,
    progress: ProgressCallback<'_>,
) -> Result<CensusFields> {
    let ((density, first, last), builder) = (soups, world.builder(&machine)?);
    let Census { counts, seeds, worlds, unsettled, unsettled_seeds, .. } =
        watched(py, f64::MAX, &progress, |watch| {
            Ok(builder.census_of_soups(density, first..=last, limit, watch)?)
        })?;
    Ok(CensusFields { counts, seeds, soups: worlds, unsettled, unsettled_seeds })
}

/// Returns the common name of the object in Life that has this apgcode, if it has one.
#[pyfunction]
pub fn name_in_life(apgcode: &str) -> Option<&'static str> {
    Census::name_in_life(apgcode)
}
