//! [`advance_matrix`], which runs a rule in place on a caller's own matrix of 0 and 1.

use crate::{Error, Result, Rule};

/// Advances a matrix of 0 and 1 in place, with dead cells beyond its edges.
///
/// The cells may be any integer type or `bool`. The extra memory is three rows. A matrix that is
/// ragged, or holds any other value, is refused and left as it was.
///
/// ```
/// use swarlife_core::{Rule, advance_matrix};
///
/// let mut matrix = [[0, 1, 0], [0, 0, 1], [1, 1, 1], [0, 0, 0]];
/// advance_matrix(&mut matrix, Rule::LIFE, 1)?;
/// assert_eq!(matrix, [[0, 0, 0], [1, 0, 1], [0, 1, 1], [0, 1, 0]]);
/// # Ok::<(), swarlife_core::Error>(())
/// ```
pub fn advance_matrix<Cell, Row>(matrix: &mut [Row], rule: Rule, generations: u64) -> Result<()>
where
    Cell: From<bool> + PartialEq,
    Row: AsMut<[Cell]>,
{
    let width = checked_width(matrix)?;
    let block = (0..3).flat_map(|row| (0..3).map(move |column| (column, row)));
    let neighbours: Vec<(usize, usize)> = block
        .filter(|&(column, row)| rule.neighbourhood().includes(column as i64 - 1, row as i64 - 1))
        .collect();
    // The old states of three rows, each with a dead cell at both ends.
    let mut window = [(); 3].map(|()| vec![false; width + 2]);
    for _ in 0..generations {
        window[1].fill(false);
        copy_states(matrix.first_mut(), &mut window[2]);
        for y in 0..matrix.len() {
            window.rotate_left(1);
            copy_states(matrix.get_mut(y + 1), &mut window[2]);
            for (x, cell) in matrix[y].as_mut().iter_mut().enumerate() {
                let live =
                    neighbours.iter().filter(|&&(column, row)| window[row][x + column]).count();
                *cell = rule.next_state(window[1][x + 1], live).into();
            }
        }
    }
    Ok(())
}

/// Copies the states of `row` into `states`, from index 1 on. If there is no row, because it is
/// beyond the matrix, all of `states` is set to dead.
fn copy_states<Cell: From<bool> + PartialEq>(
    row: Option<&mut impl AsMut<[Cell]>>,
    states: &mut [bool],
) {
    let Some(row) = row else { return states.fill(false) };
    for (state, cell) in states[1..].iter_mut().zip(row.as_mut()) {
        *state = *cell == true.into();
    }
}

/// Returns the width of `matrix`, after checking that its rows are of equal length and hold only 0
/// and 1.
fn checked_width<Cell: From<bool> + PartialEq>(matrix: &mut [impl AsMut<[Cell]>]) -> Result<usize> {
    let width = matrix.first_mut().map_or(0, |row| row.as_mut().len());
    for (y, row) in matrix.iter_mut().map(AsMut::as_mut).enumerate() {
        if row.len() != width {
            return Err(Error::Invalid(format!(
                "matrix[{y}] has {} cells, but matrix[0] has {width}",
                row.len()
            )));
        }
        if let Some(x) = row.iter().position(|cell| *cell != false.into() && *cell != true.into()) {
            return Err(Error::Invalid(format!("matrix[{y}][{x}] is neither 0 nor 1")));
        }
    }
    Ok(width)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Topology;
    use crate::testing::{self, Case};
    use proptest::prelude::*;

    proptest! {
        #![proptest_config(testing::config(64))]

        #[test]
        fn a_matrix_evolves_as_in_the_reference(case in testing::cases(1..40usize, 1..20usize, 0..6u64)) {
            let rule = case.rule.as_outer_totalistic().unwrap_or_default();
            let case = Case { topology: Topology::Plane, rule: rule.into(), ..case };
            let cells = |board: crate::Board| -> Vec<Vec<i32>> {
                (0..case.height).map(|y| board.row(y).iter().map(|cell| i32::from(*cell)).collect()).collect()
            };
            let mut matrix = cells(case.start());
            advance_matrix(&mut matrix, rule, case.generations).unwrap();
            prop_assert_eq!(matrix, cells(case.expected()));
        }
    }

    #[test]
    fn a_bad_matrix_is_refused_untouched() {
        let mut stray = [[1, 1], [1, 2]];
        assert_eq!(
            advance_matrix(&mut stray, Rule::LIFE, 1).unwrap_err().to_string(),
            "matrix[1][1] is neither 0 nor 1"
        );
        assert_eq!(stray, [[1, 1], [1, 2]]);
        assert!(advance_matrix(&mut [vec![true], vec![]], Rule::LIFE, 1).is_err());
    }
}
