//! Cells with more than two states, stored as several two-state *bit planes*.
//!
//! A board, a pattern or a quadtree is itself plane 0, which has the cells whose state is not 0. It
//! may own *higher* planes of its own type, which hold the binary digits of the state minus 1, from
//! the lowest. So populations and bounding boxes need only plane 0, and anything that moves or copies
//! cells can treat each plane on its own.
//!
//! A missing plane counts as empty. A higher plane has no cell that plane 0 lacks.

/// The most planes that any cells have: plane 0, and eight digits for the states up to 255.
pub const MOST_PLANES: usize = 9;

/// Returns the number of planes that cells with this many states need.
pub fn planes_for(states: usize) -> usize {
    1 + (states.max(2) - 1).next_power_of_two().ilog2() as usize
}

/// Returns the bits that a cell in `state` has in the planes. Bit i belongs to plane i.
#[inline]
pub fn plane_bits(state: u8) -> u16 {
    if state == 0 { 0 } else { u16::from(state - 1) << 1 | 1 }
}

/// A form of cells that can hold more than two states, as a list of two-state cells of that form.
pub trait BitPlanes: Sized {
    /// Returns the planes after plane 0. There are none if no state is above 1.
    fn higher_planes(&self) -> &[Self];

    /// Returns the planes after plane 0, for changing them or their number.
    fn higher_planes_mut(&mut self) -> &mut Vec<Self>;

    /// Returns every plane. The first is `self`, which still owns the others.
    fn planes(&self) -> impl Iterator<Item = &Self> {
        std::iter::once(self).chain(self.higher_planes())
    }

    /// Returns plane number `index`. Panics if there is no such plane.
    fn plane_mut(&mut self, index: usize) -> &mut Self {
        if index == 0 { self } else { &mut self.higher_planes_mut()[index - 1] }
    }

    /// Splits the cells into their planes, each of which then has two states.
    fn into_planes(mut self) -> Vec<Self> {
        let mut planes = std::mem::take(self.higher_planes_mut());
        planes.insert(0, self);
        planes
    }

    /// Joins two-state `planes` into one set of cells. Panics if there are no planes.
    fn from_planes(mut planes: Vec<Self>) -> Self {
        let mut first = planes.remove(0);
        *first.higher_planes_mut() = planes;
        first
    }

    /// Converts each plane with `convert`, and joins the results. `convert` should ignore any higher
    /// planes of its argument.
    fn try_map_planes<T: BitPlanes, E>(
        &self,
        mut convert: impl FnMut(&Self) -> Result<T, E>,
    ) -> Result<T, E> {
        let mut first = convert(self)?;
        *first.higher_planes_mut() =
            self.higher_planes().iter().map(convert).collect::<Result<_, _>>()?;
        Ok(first)
    }
}

/// Implements [`BitPlanes`] for a type that keeps its higher planes in the field `higher`.
macro_rules! has_bit_planes {
    ($cells:ty) => {
        impl $crate::BitPlanes for $cells {
            fn higher_planes(&self) -> &[Self] {
                &self.higher
            }

            fn higher_planes_mut(&mut self) -> &mut Vec<Self> {
                &mut self.higher
            }
        }
    };
}
pub(crate) use has_bit_planes;

/// Returns whether two lists of higher planes are equal, when missing planes count as empty.
pub(crate) fn are_same_planes<T: PartialEq>(
    [one, other]: [&[T]; 2],
    is_empty: impl Fn(&T) -> bool,
) -> bool {
    let shared = one.len().min(other.len());
    one[..shared] == other[..shared] && one[shared..].iter().chain(&other[shared..]).all(is_empty)
}
