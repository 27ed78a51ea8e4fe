//! Turns the numbers of live cells in pixels into shades, and shades into colours.

/// The number of shades, of which shade 0 means no live cells. So few keep a GIF small, and still
/// look smooth.
pub const SHADES: u8 = 64;
/// The least brightness, from 0 to 1, of a pixel with any live cells, so that a single cell in a
/// large pixel can be seen.
const FAINTEST: f32 = 0.25;

/// Returns the red, green and blue of `shade`. The colours get lighter from night blue through teal
/// to pale yellow. The reader of PNG files recognises the first and the last colour.
pub fn colour(shade: u8) -> [u8; 3] {
    const STOPS: [[f32; 3]; 4] =
        [[14.0, 20.0, 33.0], [38.0, 88.0, 140.0], [66.0, 186.0, 160.0], [250.0, 244.0, 190.0]];
    let place = f32::from(shade) / f32::from(SHADES - 1) * 3.0;
    let stop = (place as usize).min(2);
    let (from, to) = (STOPS[stop], STOPS[stop + 1]);
    [0, 1, 2].map(|part| (from[part] + (to[part] - from[part]) * (place - stop as f32)) as u8)
}

/// Returns the shade of each pixel, given its number of live cells in `counts`, with the shades
/// stretched over their [`span`]. A settled soup is evenly about 3% alive, and a fixed scale would
/// show nothing of it.
pub fn shades(counts: &[f32]) -> Vec<u8> {
    let span = span(counts).unwrap_or_default();
    counts.iter().map(|&count| shade(count, span)).collect()
}

/// Returns the shade of `count`: 0 for no cells, and otherwise from faint at `least` to the
/// brightest at `most`.
pub(crate) fn shade(count: f32, (least, most): (f32, f32)) -> u8 {
    let place = if count >= most { 1.0 } else { (count - least).max(0.0) / (most - least) };
    let brightness = if count > 0.0 { FAINTEST + (1.0 - FAINTEST) * place } else { 0.0 };
    (brightness * f32::from(SHADES - 1)).round() as u8
}

/// Returns the least and the greatest of the counts above 0, leaving out 0.5% at each end as
/// outliers. Returns `None` if no count is above 0.
pub fn span(counts: &[f32]) -> Option<(f32, f32)> {
    /// The most pixels whose live cells are examined to choose the range of shades. More are
    /// sampled, so that little memory is needed.
    const MOST_SAMPLED: usize = 1 << 18;
    let live = || counts.iter().copied().filter(|&count| count > 0.0);
    // An odd step does not keep to the same columns of a picture whose width is a power of two.
    let step = live().count().div_ceil(MOST_SAMPLED) | 1;
    let mut live: Vec<f32> = live().step_by(step).collect();
    let (last, outliers) = (live.len().checked_sub(1)?, live.len() / 200);
    let mut nth = |place| *live.select_nth_unstable_by(place, f32::total_cmp).1;
    Some((nth(outliers), nth(last - outliers)))
}
