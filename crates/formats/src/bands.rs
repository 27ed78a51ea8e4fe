//! Reads and writes a band (a range of rows) of a board, for programs that cannot hold all its
//! rows.

use crate::error::{Result, describe_io};
use crate::grids::netpbm;
use crate::input::scanner::Scanner;
use crate::read::read_document;
use crate::reader::Reader;
use crate::sink::{CellSink, Measurements};
use crate::snapshot::RowReader;
use crate::snapshot::header::{MAGIC, SnapshotBody, SnapshotHeader};
use crate::snapshot::records::Records;
use crate::{Bounds, Error, Format, Metadata, Position, ReadOptions};
use std::cell::RefCell;
use std::io::{self, BufWriter, Read, Seek, SeekFrom, Write};
use std::ops::Range;
use swarlife_core::planes_for;

/// The end of the error for rows of two states under a rule that has more.
const NEEDS_PLANES: &str =
    "has more than two states, which rows of one bit for each cell cannot hold";

/// A file's format, bounds and metadata, without its cells, which [`Outline::read_rows`] then reads
/// a band of rows at a time.
///
/// For a snapshot or a binary PBM, only the header is read at first, and later only the rows that
/// are wanted. Any other file is read through once for the outline, and once more for each band.
///
/// ```
/// use std::io::Cursor;
/// use swarlife_formats::{Outline, ReadOptions};
///
/// let mut file = Cursor::new("*..\n.*.\n..*\n");
/// let outline = Outline::read(&mut file, &ReadOptions::default())?;
/// let mut words = Vec::new();
/// outline.read_rows(&mut file, 1..2, |x, y, bits| words.push((x, y, bits)))?;
/// assert_eq!(words, [(1, 1, 1)]);
/// # Ok::<(), swarlife_formats::Error>(())
/// ```
#[derive(Debug)]
#[non_exhaustive]
pub struct Outline {
    /// The format that the file was read as.
    pub format: Format,
    /// The size and topology of the board. `None` on the infinite plane, which has no rows to read.
    pub bounds: Option<Bounds>,
    /// The rule, generation, comments and whatever else the file holds besides cells.
    pub metadata: Metadata,
    /// Messages about possible problems that do not stop the reading, to be shown to the user.
    pub warnings: Vec<String>,
    /// Messages that say how the file was interpreted, where that is not obvious.
    pub notes: Vec<String>,
    options: ReadOptions,
    access: RowAccess,
}

/// The way to reach a range of rows in a file.
#[derive(Debug)]
enum RowAccess {
    /// Seek straight to the rows, which are at known offsets.
    Seek(RowLayout),
    /// Parse the whole file again, with what the first pass measured, and keep the wanted rows.
    Scan(Measurements),
}

/// The layout of a snapshot or a binary PBM, in which rows of equal length follow a header.
#[derive(Clone, Copy, Debug)]
struct RowLayout {
    header_bytes: u64,
    /// The width and height of the board.
    size: (usize, usize),
    /// The checksum scheme of a snapshot's rows. `None` for PBM.
    records: Option<Records>,
    /// The number of bit planes in each row, which is 1 for two states.
    planes: usize,
}

impl RowLayout {
    /// Returns the byte offset of row `y` in the file.
    fn offset(&self, y: usize) -> u64 {
        let (width, _) = self.size;
        let row_bytes = match self.records {
            Some(_) => ((self.planes * width.div_ceil(64) + 1) as u64).saturating_mul(8),
            None => width.div_ceil(8) as u64,
        };
        self.header_bytes.saturating_add(row_bytes.saturating_mul(y as u64))
    }
}

fn seek(file: &mut impl Seek, place: SeekFrom) -> Result<u64> {
    file.seek(place).map_err(|error| Error::new(describe_io(&error)))
}

impl Outline {
    /// Reads the format, size and metadata of `file`, without keeping its cells. `options` mean
    /// what they do for [`read`](crate::read()).
    pub fn read(mut file: impl Read + Seek, options: &ReadOptions) -> Result<Self> {
        let length = seek(&mut file, SeekFrom::End(0))?;
        seek(&mut file, SeekFrom::Start(0))?;
        if let Some(outline) = Self::from_header(&mut file, length, options)? {
            return Ok(outline);
        }
        seek(&mut file, SeekFrom::Start(0))?;
        let sink = CellSink { put: &|_, _, _, _| {}, measurements: Default::default() };
        let document = read_document(file, options, Some(&sink))?;
        let measurements = sink.measurements.get();
        Ok(Self {
            format: document.format,
            bounds: measurements.bounds,
            metadata: document.metadata,
            warnings: document.warnings,
            notes: document.notes,
            options: options.clone(),
            access: RowAccess::Scan(measurements),
        })
    }

    /// Reads the format, size and metadata from the header alone, for a file whose rows can be
    /// reached by seeking.
    ///
    /// Returns `None` unless the file is a snapshot or a binary PBM, its rows are exactly the
    /// board's, and its `length` in bytes is what its header promises.
    fn from_header(file: impl Read, length: u64, options: &ReadOptions) -> Result<Option<Self>> {
        let mut reader = Reader::new(Scanner::binary(file), options, None);
        let start = reader.scanner.peek(8)?;
        let (format, size, header) = match options.format {
            None | Some(Format::Pbm) if start.starts_with(b"P4") && options.live.is_none() => {
                (Format::Pbm, netpbm::NetpbmHeader::read(&mut reader, Format::Pbm)?.size, None)
            }
            None | Some(Format::Swl) if start.starts_with(&MAGIC) => {
                let header = SnapshotHeader::read(&mut reader)?;
                let SnapshotBody::Rows { width, height } = header.body else { return Ok(None) };
                (Format::Swl, (width, height), Some(header))
            }
            _ => return Ok(None),
        };
        let Position::Byte(header_bytes) = reader.scanner.position() else {
            return Ok(None);
        };
        let (records, planes) =
            header.as_ref().map_or((None, 1), |it| (Some(it.records), it.planes));
        let layout = RowLayout { header_bytes, size, records, planes };
        let world = reader.choose_world(header.as_ref().map(|it| &it.rule), Some(size))?;
        let is_direct = reader.is_whole_board(&world, size) && layout.offset(size.1) == length;
        let (metadata, warnings, notes) = reader.finish();
        Ok(is_direct.then(|| Self {
            format,
            bounds: world.bounds,
            metadata,
            warnings,
            notes,
            options: options.clone(),
            access: RowAccess::Seek(layout),
        }))
    }

    /// Reads the band `rows` from `file`, which must be the file that this outline was read from.
    ///
    /// The cells are delivered by calls to `put(x, y, bits)`, which should make the cell at
    /// (x + i, y) alive for each set bit i, as [`Board::add`](swarlife_core::Board::add) does. Fails
    /// if the rule has more than two states.
    pub fn read_rows(
        &self,
        file: impl Read + Seek,
        rows: Range<usize>,
        mut put: impl FnMut(usize, usize, u64),
    ) -> Result<()> {
        let rule = self.metadata.any_rule();
        if rule.states() > 2 {
            return Err(Error::new(format!("{rule} {NEEDS_PLANES}")));
        }
        self.read_plane_rows(file, rows, |_, x, y, bits| put(x, y, bits))
    }

    /// Does what [`Outline::read_rows`] does, for a rule with any number of states. The cells are
    /// delivered by calls to `put(plane, x, y, bits)`, and `plane` is always one that the rule needs.
    #[doc(hidden)]
    pub fn read_plane_rows(
        &self,
        mut file: impl Read + Seek,
        rows: Range<usize>,
        mut put: impl FnMut(usize, usize, usize, u64),
    ) -> Result<()> {
        let states = self.metadata.any_rule().states();
        // A snapshot that is read under another rule may have further planes, which are empty.
        let planes = planes_for(states);
        let layout = match self.access {
            RowAccess::Seek(layout) => layout,
            RowAccess::Scan(measurements) => {
                seek(&mut file, SeekFrom::Start(0))?;
                let put = RefCell::new(put);
                let put_own = |plane, x, y, bits| {
                    if rows.contains(&y) && plane < planes {
                        put.borrow_mut()(plane, x, y, bits);
                    }
                };
                let sink = CellSink { put: &put_own, measurements: measurements.into() };
                return read_document(file, &self.options, Some(&sink)).map(drop);
            }
        };
        let offset = seek(&mut file, SeekFrom::Start(layout.offset(rows.start)))?;
        let mut scanner = Scanner::new(file, Position::Byte(offset));
        let (width, height) = layout.size;
        let mut rows = rows.start..rows.end.min(height);
        if let Some(records) = layout.records {
            let mut reader = RowReader::new(records, width, layout.planes, states)?;
            return rows.try_for_each(|y| {
                reader.read(&mut scanner, y, |plane, x, bits| {
                    if plane < planes {
                        put(plane, x, y, bits);
                    }
                    Ok(())
                })
            });
        }
        let mut row = vec![0; width.div_ceil(64)];
        for y in rows {
            netpbm::read_row(&mut scanner, layout.size, y, &mut row)?;
            (0..).step_by(64).zip(&row).for_each(|(x, &bits)| put(0, x, y, bits));
        }
        Ok(())
    }
}

/// A writer of a snapshot or a binary PBM that works one band of rows at a time. The bands may be
/// written in any order, and by any number of processes.
#[derive(Debug)]
pub struct BandWriter {
    header: Vec<u8>,
    layout: RowLayout,
}

impl BandWriter {
    /// Returns whether `format` can be written a range of rows at a time, which needs rows at
    /// offsets that are known in advance.
    pub fn takes(format: Format) -> bool {
        matches!(format, Format::Swl | Format::Pbm)
    }

    /// Creates a writer for a board of this width and height. All writers of one file need the same
    /// arguments. Fails if `format` cannot be written in bands, or cannot hold the rule's states.
    pub fn new(format: Format, size: (usize, usize), metadata: &Metadata) -> io::Result<Self> {
        let rule = metadata.any_rule();
        format.check_holds(&rule)?;
        let (mut header, (width, height)) = (Vec::new(), size);
        let records = match format {
            Format::Swl => Some(SnapshotHeader::write(
                &mut header,
                SnapshotBody::Rows { width, height },
                metadata,
            )?),
            Format::Pbm => netpbm::write_header(&mut header, size).map(|()| None)?,
            _ => return Err(io::Error::other(format!("{format} cannot be written in bands"))),
        };
        let (header_bytes, planes) = (header.len() as u64, planes_for(rule.states()));
        Ok(Self { layout: RowLayout { header_bytes, size, records, planes }, header })
    }

    /// Writes `row_words(y)` for each y in `rows`, at its offset in `file`. The band that starts at
    /// row 0 also writes the header. Fails if the rule has more than two states.
    pub fn write_rows<'a>(
        &self,
        file: impl Write + Seek,
        rows: Range<usize>,
        row_words: impl Fn(usize) -> &'a [u64],
    ) -> io::Result<()> {
        if self.layout.planes > 1 {
            return Err(io::Error::other(format!("the rule {NEEDS_PLANES}")));
        }
        self.write_plane_rows(file, rows, |_, y| row_words(y))
    }

    /// Does what [`BandWriter::write_rows`] does, for a rule with any number of states.
    /// `row_words(plane, y)` is called for every bit plane that the rule needs.
    #[doc(hidden)]
    pub fn write_plane_rows<'a>(
        &self,
        mut file: impl Write + Seek,
        mut rows: Range<usize>,
        row_words: impl Fn(usize, usize) -> &'a [u64],
    ) -> io::Result<()> {
        let header = if rows.start == 0 { &self.header[..] } else { &[] };
        file.seek(SeekFrom::Start(self.layout.offset(rows.start) - header.len() as u64))?;
        let mut out = BufWriter::with_capacity(256 << 10, file);
        out.write_all(header)?;
        rows.try_for_each(|y| match self.layout.records {
            Some(records) if self.layout.planes > 1 => {
                let planes: Vec<_> =
                    (0..self.layout.planes).map(|plane| row_words(plane, y)).collect();
                records.write(&mut out, y as u64, &planes.concat())
            }
            Some(records) => records.write(&mut out, y as u64, row_words(0, y)),
            None => netpbm::write_row(&mut out, self.layout.size.0, row_words(0, y)),
        })?;
        out.flush()
    }
}
