//! PNG pictures, a pixel to a cell. They are decoded a row at a time.

use super::Grid;
use crate::error::Result;
use crate::input::scanner::Scanner;
use crate::reader::Reader;
use crate::{Error, Position};
use png::{Decoder, DecodingError, Limits, Transformations};
use std::io::{self, BufRead, Read, Seek, SeekFrom};
use swarlife_core::ensure_memory;

/// Far wider than any program draws. It bounds the decoder's own buffers.
const MOST_COLUMNS: usize = 1 << 24;
/// The colours of a dead and a live cell in swarlife's own pictures, which are light on dark.
const OWN_DEAD: [u8; 3] = [14, 20, 33];
const OWN_LIVE: [u8; 3] = [250, 244, 190];

/// The pixels of one pass: its first column and row, and the steps between its columns and rows.
type Pass = (usize, usize, usize, usize);
const INTERLACED: [Pass; 7] = [
    (0, 0, 8, 8),
    (4, 0, 8, 8),
    (0, 4, 4, 8),
    (2, 0, 4, 4),
    (0, 2, 2, 4),
    (1, 0, 2, 2),
    (0, 1, 1, 2),
];

pub(crate) fn read<'a>(reader: &mut Reader<'a>) -> Result<Grid<'a>> {
    let scanner = std::mem::replace(&mut reader.scanner, Scanner::binary(io::empty()));
    let mut source = Unseekable(scanner);
    let grid = decode(&mut source, reader).map_err(|error| error.at(source.0.position()))?;
    // Gzip's checksum comes last.
    source.0.skip_while(|_| true)?;
    Ok(grid)
}

fn decode<'a>(source: &mut Unseekable<'_>, reader: &mut Reader<'a>) -> Result<Grid<'a>> {
    let mut decoder = Decoder::new_with_limits(source, Limits { bytes: 16 * MOST_COLUMNS });
    decoder.set_transformations(Transformations::normalize_to_color8());
    decoder.set_ignore_text_chunk(true);
    decoder.set_ignore_iccp_chunk(true);
    let (width, height) = decoder.read_header_info().map_err(explain)?.size();
    let (width, height) = (width as usize, height as usize);
    if width > MOST_COLUMNS {
        return Err(Position::Byte(16)
            .error(format!("the picture is {width} pixels wide, and the most is 2^24")));
    }
    ensure_memory(64 * width as u128, || "the rows of this picture".to_owned())?;
    let mut picture = decoder.read_info().map_err(explain)?;
    let mut grid = reader.grid((width, height), None)?;
    let (channels, white_is_live) =
        (picture.output_color_type().0.samples(), reader.options.white_is_live());
    let passes: &[Pass] = if picture.info().interlaced { &INTERLACED } else { &[(0, 0, 1, 1)] };
    let (mut first_pixel, mut has_two_colours, mut live_cells) = (None, false, 0);
    for &(left, top, across, down) in passes.iter().filter(|pass| pass.0 < width) {
        for y in (top..height).step_by(down) {
            let row = picture.next_row().map_err(explain)?.ok_or_else(cut_off)?;
            let first = first_pixel.get_or_insert_with(|| row.data()[..channels].to_vec());
            has_two_colours =
                has_two_colours || row.data().chunks_exact(channels).any(|pixel| pixel != first);
            grid.fill_row(y, |words| {
                for (index, pixel) in row.data().chunks_exact(channels).enumerate() {
                    let (x, alive) =
                        (left + across * index, u64::from(is_live(pixel, white_is_live)));
                    words[x / 64] |= alive << (x % 64);
                    live_cells += alive;
                }
                Ok(())
            })?;
        }
    }
    if has_two_colours && [0, width as u64 * height as u64].contains(&live_cells) {
        let warning = "the picture's colours are all dark or all light, so its cells are all alike";
        reader.warnings.push(warning.to_owned());
    }
    if picture.info().is_animated() {
        reader.warnings.push("only the first picture of this animation was read".to_owned());
    }
    picture.finish().map_err(explain)?;
    Ok(grid)
}

#[inline]
fn is_live(pixel: &[u8], white_is_live: Option<bool>) -> bool {
    let (colour @ [red, green, blue], opacity) = match *pixel {
        [grey] => ([grey; 3], 255),
        [grey, opacity] => ([grey; 3], opacity),
        [red, green, blue] => ([red, green, blue], 255),
        [red, green, blue, opacity, ..] => ([red, green, blue], opacity),
        [] => return false,
    };
    // The weights of ITU-R BT.601, in thousandths.
    let is_light = 299 * u32::from(red) + 587 * u32::from(green) + 114 * u32::from(blue) >= 128_000;
    opacity >= 128 && is_light == white_is_live.unwrap_or(colour == OWN_DEAD || colour == OWN_LIVE)
}

fn cut_off() -> Error {
    Error::new("the picture is cut off")
}

fn explain(error: DecodingError) -> Error {
    match error {
        DecodingError::IoError(error) if error.kind() == io::ErrorKind::UnexpectedEof => cut_off(),
        DecodingError::IoError(error) => Error::new(error),
        other => {
            Error::new(format!("the picture is damaged: {}", other.to_string().escape_debug()))
        }
    }
}

/// The decoder asks for a source that can seek, but never does so.
struct Unseekable<'a>(Scanner<'a>);

impl Read for Unseekable<'_> {
    fn read(&mut self, output: &mut [u8]) -> io::Result<usize> {
        self.0.read(output)
    }
}

impl BufRead for Unseekable<'_> {
    fn fill_buf(&mut self) -> io::Result<&[u8]> {
        self.0.fill_buf()
    }

    fn consume(&mut self, count: usize) {
        self.0.consume(count);
    }
}

impl Seek for Unseekable<'_> {
    fn seek(&mut self, _: SeekFrom) -> io::Result<u64> {
        Err(io::ErrorKind::Unsupported.into())
    }
}
