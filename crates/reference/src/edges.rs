//! [`Edges`], which says what lies beyond the edges of a grid.

/// The way in which the edges of a grid are joined. The tests of this module draw each kind.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Edges {
    /// No edges are joined, and every cell outside the grid is dead.
    Dead,
    /// A torus: the left edge joins the right, and the top joins the bottom.
    Torus,
    /// A torus on which crossing the bottom adds this to x, and crossing the top subtracts it.
    TorusShiftedInX(i64),
    /// A torus on which crossing the right edge adds this to y, and crossing the left subtracts it.
    TorusShiftedInY(i64),
    /// A torus on which crossing the top or bottom mirrors x, and then adds this to it.
    KleinMirroredInX(i64),
    /// A torus on which crossing the left or right edge mirrors y, and then adds this to it.
    KleinMirroredInY(i64),
    /// A cross-surface: opposite edges are joined, and crossing one mirrors the other coordinate.
    CrossSurface,
    /// A sphere: the top edge joins the left, and the right joins the bottom. The grid must be
    /// square.
    Sphere,
}

impl Edges {
    /// Returns the cell of a `width` x `height` grid that appears at (`x`, `y`), a position one
    /// step outside the grid. Returns `None` if the edges are dead.
    pub(crate) fn cell_seen_at(
        self,
        x: i64,
        y: i64,
        width: i64,
        height: i64,
    ) -> Option<(i64, i64)> {
        let (left, right, above, below) = (x < 0, x == width, y < 0, y == height);
        let corner = (left || right) && (above || below);
        let (last_x, last_y) = (width - 1, height - 1);
        let (x, y) = match self {
            Self::Dead => return None,
            Self::TorusShiftedInX(shift) if above => (x - shift % width, y),
            Self::TorusShiftedInX(shift) if below => (x + shift % width, y),
            Self::TorusShiftedInY(shift) if left => (x, y - shift % height),
            Self::TorusShiftedInY(shift) if right => (x, y + shift % height),
            Self::KleinMirroredInX(shift) if above || below => (last_x - x + shift % width, y),
            Self::KleinMirroredInY(shift) if left || right => (x, last_y - y + shift % height),
            Self::CrossSurface | Self::Sphere if corner => (x.clamp(0, last_x), y.clamp(0, last_y)),
            Self::CrossSurface if above || below => (last_x - x, y),
            Self::CrossSurface => (x, last_y - y),
            Self::Sphere if above => (0, x),
            Self::Sphere if left => (y, 0),
            Self::Sphere if below => (last_x, x),
            Self::Sphere => (y, last_y),
            _ => (x, y),
        };
        Some((x.rem_euclid(width), y.rem_euclid(height)))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Draws a grid of numbered cells with the ring of cells seen outside it, row by row.
    fn drawn(edges: Edges, width: i64, height: i64) -> String {
        let cell = |x, y| {
            let inside = (0..width).contains(&x) && (0..height).contains(&y);
            let seen = if inside { Some((x, y)) } else { edges.cell_seen_at(x, y, width, height) };
            seen.map_or(".".to_owned(), |(x, y)| (1 + y * width + x).to_string())
        };
        let rows: Vec<String> =
            (-1..=height).map(|y| (-1..=width).map(|x| cell(x, y)).collect()).collect();
        rows.join(" ")
    }

    #[test]
    fn each_kind_of_edge_shows_the_right_cells() {
        assert_eq!(drawn(Edges::Dead, 3, 3), "..... .123. .456. .789. .....");
        assert_eq!(drawn(Edges::Torus, 3, 3), "97897 31231 64564 97897 31231");
        assert_eq!(drawn(Edges::TorusShiftedInX(1), 3, 3), "89789 31231 64564 97897 12312");
        assert_eq!(drawn(Edges::TorusShiftedInY(1), 3, 3), "67891 91234 34567 67891 91234");
        assert_eq!(drawn(Edges::KleinMirroredInX(0), 3, 3), "79879 31231 64564 97897 13213");
        assert_eq!(drawn(Edges::KleinMirroredInY(0), 3, 3), "37891 91237 64564 37891 91237");
        assert_eq!(drawn(Edges::KleinMirroredInX(-1), 4, 2), "876587 412341 856785 432143");
        assert_eq!(drawn(Edges::CrossSurface, 3, 3), "19873 91237 64564 37891 73219");
        assert_eq!(drawn(Edges::Sphere, 3, 3), "11473 11237 24568 37899 73699");
    }
}
