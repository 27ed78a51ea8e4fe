//! Truth tables over the nine cells of a neighbourhood.

/// A truth table over nine cells, or equally a set of neighbourhoods: one bit for each of the 512
/// neighbourhoods. Input i is bit i of a neighbourhood's number.
pub(crate) type Truth = [u64; 8];

/// Returns the truth table of `function`, which is called with each neighbourhood from 0 to 511.
pub(crate) fn truth_of(function: impl Fn(usize) -> bool) -> Truth {
    std::array::from_fn(|word| {
        (0..64).fold(0, |bits, bit| bits | u64::from(function(64 * word + bit)) << bit)
    })
}
