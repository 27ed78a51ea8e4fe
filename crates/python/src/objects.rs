//! Identities and censuses, as the fields of Python's classes for them.

use crate::choices::{Machine, WorldChoices};
use crate::errors::Result;
use crate::waiting::{Progress, watched};
use pyo3::prelude::*;
use std::collections::BTreeMap;
use swarlife::{AnyRule, Census, Identity};

type Counts = BTreeMap<String, u64>;

/// Those of `swarlife.Identity`.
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

/// Those of `swarlife.Census`.
#[derive(IntoPyObject)]
pub struct CensusFields {
    counts: Counts,
    seeds: Counts,
    soups: u64,
    unsettled: u64,
    unsettled_seeds: Vec<u64>,
}

#[pyfunction]
pub fn census(
    py: Python<'_>,
    soups: (f64, u64, u64),
    limit: Option<u64>,
    world: WorldChoices,
    machine: Machine,
    progress: Progress<'_>,
) -> Result<CensusFields> {
    let ((density, first, last), builder) = (soups, world.builder(&machine)?);
    let Census { counts, seeds, worlds, unsettled, unsettled_seeds, .. } =
        watched(py, f64::MAX, &progress, |watch| {
            Ok(builder.census_of_soups(density, first..=last, limit, watch)?)
        })?;
    Ok(CensusFields { counts, seeds, soups: worlds, unsettled, unsettled_seeds })
}

#[pyfunction]
pub fn name_in_life(apgcode: &str) -> Option<&'static str> {
    Census::name_in_life(apgcode)
}
