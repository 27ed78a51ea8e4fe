//! The reader of PNG pictures, in which each pixel is a cell. They are decoded a row at a time.

use super::SizedGrid;
use crate::error::Result;
use crate::input::scanner::Scanner;
use crate::reader::Reader;
use crate::{Error, Position};
use png::{Decoder, DecodingError, Limits, Transformations};
use std::io::{self, BufRead, Read, Seek, SeekFrom};
use swarlife_core::ensure_memory;

/// The widest picture that is accepted, in pixels. It is far wider than any program draws, and it
/// bounds the decoder's own buffers.
const MOST_COLUMNS: usize = 1 << 24;
/// The colour of a dead cell in swarlife's own pictures, which are light on dark.
const OWN_DEAD: [u8; 3] = [14, 20, 33];
/// The colour of a live cell in swarlife's own pictures.
const OWN_LIVE: [u8; 3] = [250, 244, 190];

/// The pixels that one pass of an interlaced picture covers: its first column, its first row, the
/// step between its columns, and the step between its rows.
type InterlacePass = (usize, usize, usize, usize);
/// The seven passes of PNG's Adam7 interlacing.
const INTERLACED: [InterlacePass; 7] = [
    (0, 0, 8, 8),
    (4, 0, 8, 8),
    (0, 4, 4, 8),
    (2, 0, 4, 4),
    (0, 2, 2, 4),
    (1, 0, 2, 2),
    (0, 1, 1, 2),
];

/// Reads a whole PNG file as a grid.
pub(crate) fn read<'a>(reader: &mut Reader<'a>) -> Result<SizedGrid<'a>> {
    let scanner = std::mem::replace(&mut reader.scanner, Scanner::binary(io::empty()));
    let mut source = Unseekable(scanner);
    let grid = decode(&mut source, reader).map_err(|error| error.at(source.0.position()))?;
    // Read to the end, so that gzip's final checksum is verified.
    source.0.skip_while(|_| true)?;
    Ok(grid)
}

/// Decodes the picture in `source` into a grid. `reader` provides the options and takes any
/// warnings.
fn decode<'a>(source: &mut Unseekable<'_>, reader: &mut Reader<'a>) -> Result<SizedGrid<'a>> {
    let mut decoder = Decoder::new_with_limits(source, Limits { bytes: 16 * MOST_COLUMNS });
    decoder.set_transformations(Transformations::normalize_to_color8());
    decoder.set_ignore_text_chunk(true);
    decoder.set_ignore_iccp_chunk(true);
    let (width, height) = decoder.read_header_info().map_err(decoding_error)?.size();
    let (width, height) = (width as usize, height as usize);
    if width > MOST_COLUMNS {
        return Err(Position::Byte(16)
            .error(format!("the picture is {width} pixels wide, and the most is 2^24")));
    }
    ensure_memory(64 * width as u128, || "the rows of this picture".to_owned())?;
    let mut picture = decoder.read_info().map_err(decoding_error)?;
    let mut grid = reader.grid((width, height), None)?;
    let channels = picture.output_color_type().0.samples();
    let white_is_live = reader.options.white_is_live();
    let passes: &[InterlacePass] =
        if picture.info().interlaced { &INTERLACED } else { &[(0, 0, 1, 1)] };
    let (mut first_pixel, mut has_two_colours, mut live_cells) = (None, false, 0);
    for &(left, top, across, down) in passes.iter().filter(|pass| pass.0 < width) {
        for y in (top..height).step_by(down) {
            let row = picture.next_row().map_err(decoding_error)?.ok_or_else(cut_off)?;
            let first = first_pixel.get_or_insert_with(|| row.data()[..channels].to_vec());
            has_two_colours =
                has_two_colours || row.data().chunks_exact(channels).any(|pixel| pixel != first);
            grid.fill_row(y, |words| {
                for (index, pixel) in row.data().chunks_exact(channels).enumerate() {
                    let x = left + across * index;
                    let alive = u64::from(is_live(pixel, white_is_live));
                    words[x / 64] |= alive << (x % 64);
                    live_cells += alive;
                }
                Ok(())
            })?;
        }
    }
    let pixels = width as u64 * height as u64;
    let is_own =
        first_pixel.is_some_and(|it| it.starts_with(&OWN_DEAD) || it.starts_with(&OWN_LIVE));
    if live_cells < pixels && !is_own {
        reader.note_if_mostly_live(live_cells, pixels, "white");
    }
    if has_two_colours && [0, pixels].contains(&live_cells) {
        let warning = "the picture's colours are all dark or all light, so its cells are all alike";
        reader.warnings.push(warning.to_owned());
    }
    if picture.info().is_animated() {
        reader.warnings.push("only the first picture of this animation was read".to_owned());
    }
    picture.finish().map_err(decoding_error)?;
    Ok(grid)
}

/// Returns whether `pixel`, which has one to four 8-bit channels, is a live cell.
///
/// Dark pixels are live, or light ones if `white_is_live` is true. If it is `None`, swarlife's own
/// two colours keep their meaning. A pixel that is more than half transparent is always dead.
#[inline]
fn is_live(pixel: &[u8], white_is_live: Option<bool>) -> bool {
    let (colour @ [red, green, blue], opacity) = match *pixel {
        [grey] => ([grey; 3], 255),
        [grey, opacity] => ([grey; 3], opacity),
        [red, green, blue] => ([red, green, blue], 255),
        [red, green, blue, opacity, ..] => ([red, green, blue], opacity),
        [] => return false,
    };
    // Brightness, with the weights of ITU-R BT.601 in thousandths.
    let is_light = 299 * u32::from(red) + 587 * u32::from(green) + 114 * u32::from(blue) >= 128_000;
    opacity >= 128 && is_light == white_is_live.unwrap_or(colour == OWN_DEAD || colour == OWN_LIVE)
}

fn cut_off() -> Error {
    Error::new("the picture is cut off")
}

/// Converts an error from the PNG decoder into one for the user.
fn decoding_error(error: DecodingError) -> Error {
    match error {
        DecodingError::IoError(error) if error.kind() == io::ErrorKind::UnexpectedEof => cut_off(),
        DecodingError::IoError(error) => Error::new(error),
        other => {
            Error::new(format!("the picture is damaged: {}", other.to_string().escape_debug()))
        }
    }
}

/// A scanner with a `Seek` that always fails. The PNG decoder requires that trait, but never seeks.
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
