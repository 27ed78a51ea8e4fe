//! Converts identities and censuses to dictionaries, from which Python builds its own classes.

use crate::arrays::BoardArray;
use crate::choices::{MachineChoices, WorldChoices};
use crate::errors::{Result, invalid};
use crate::waiting::{ProgressCallback, watched};
use numpy::PyUntypedArray;
use pyo3::prelude::*;
use std::collections::BTreeMap;
use std::path::PathBuf;
use swarlife::{AnyRule, Census, Identity, SearchRecord, Soups};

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
    emits: Option<Counts>,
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
            emits: identity.emits,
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
    sample_seeds: BTreeMap<String, Vec<u64>>,
    longest_lived: Vec<(u64, u64)>,
}

/// Saves the interesting soups of `record` in `folder`, if one is given, and returns its census.
fn finish(record: SearchRecord, folder: Option<PathBuf>) -> Result<CensusFields> {
    folder.map(|folder| record.save_soups(folder)).transpose()?;
    let Census {
        counts,
        seeds,
        worlds,
        unsettled,
        unsettled_seeds,
        sample_seeds,
        longest_lived,
        ..
    } = record.census;
    Ok(CensusFields {
        counts,
        seeds,
        soups: worlds,
        unsettled,
        unsettled_seeds,
        sample_seeds,
        longest_lived,
    })
}

/// The arguments that choose a family of soups: the size, the density, the symmetry and the prefix.
#[derive(FromPyObject)]
pub struct SoupChoices((usize, usize), f64, Option<String>, Option<String>);

impl SoupChoices {
    /// Checks the arguments, and returns the soups that they describe.
    pub fn resolve(&self) -> Result<Soups> {
        let &Self((width, height), density, ref symmetry, ref prefix) = self;
        let soups = match prefix {
            Some(prefix) if (width, height, density) == (16, 16, 0.5) => Soups::hashed(prefix),
            Some(_) => {
                return Err(invalid("the soups of soup_prefix are 16x16, with a density of 0.5"));
            }
            None => Soups::random(width, height, density)?,
        };
        Ok(soups
            .with_symmetry(symmetry.as_deref().map(str::parse).transpose()?.unwrap_or_default())?)
    }
}

/// Counts the objects that many soups leave. `soups` holds their family, and the first and the last seed. `files` are the CSV file
/// of the search and the folder for its interesting soups.
#[pyfunction]
pub fn census(
    py: Python<'_>,
    soups: (SoupChoices, u64, u64),
    limit: Option<u64>,
    files: (Option<PathBuf>, Option<PathBuf>),
    world: WorldChoices,
    machine: MachineChoices,
    progress: ProgressCallback<'_>,
) -> Result<CensusFields> {
    let builder = world.builder(&machine)?;
    let (seeds, soups) = (soups.1..=soups.2, soups.0.resolve()?);
    watched(py, f64::MAX, &progress, |watch| {
        finish(builder.search(&soups, seeds, limit, files.0.as_deref(), watch)?, files.1)
    })
}

/// Counts the objects that the boards of the array `boards` leave, and saves the census in `output`.
#[pyfunction]
pub fn census_of_array(
    boards: &Bound<'_, PyUntypedArray>,
    limit: Option<u64>,
    output: Option<PathBuf>,
    world: WorldChoices,
    machine: MachineChoices,
    progress: ProgressCallback<'_>,
) -> Result<CensusFields> {
    let (from, builder) = (BoardArray::new(boards, "boards")?, world.builder(&machine)?);
    watched(boards.py(), f64::MAX, &progress, |watch| {
        let (rule, mut failure) = (AnyRule::default(), None);
        let read = |index| {
            from.read_board("boards", index, &rule).map_err(|error| {
                failure.get_or_insert(error);
                swarlife::Error::CellsLost
            })
        };
        let record = builder.search_boards((0..from.count).map(read), limit, watch);
        let record = failure.map_or_else(|| Ok(record?), Err)?;
        output.map(|path| record.save(path)).transpose()?;
        finish(record, None)
    })
}

/// Adds up the censuses in the files `paths`. `files` are the CSV file for their sum and the folder for its
/// interesting soups.
#[pyfunction]
pub fn merge_censuses(
    paths: Vec<PathBuf>,
    files: (Option<PathBuf>, Option<PathBuf>),
) -> Result<CensusFields> {
    let record = SearchRecord::merge_files(&paths)?;
    files.0.map(|path| record.save(path)).transpose()?;
    finish(record, files.1)
}

/// Returns the common name of the object in Life that has this apgcode, if it has one.
#[pyfunction]
pub fn name_in_life(apgcode: &str) -> Option<&'static str> {
    Census::name_in_life(apgcode)
}
