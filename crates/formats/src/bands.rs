//! Reads and writes a band of a board's rows, for programs that cannot hold all of them.

use crate::error::{Result, describe_io};
use crate::grids::netpbm;
use crate::input::scanner::Scanner;
use crate::read::read_document;
use crate::reader::Reader;
use crate::sink::{CellSink, Measurements};
use crate::snapshot::header::{Body, Header, MAGIC};
use crate::snapshot::records::Records;
use crate::{Bounds, Error, Format, Metadata, Position, ReadOptions};
use std::cell::RefCell;
use std::io::{self, BufWriter, Read, Seek, SeekFrom, Write};
use std::ops::Range;

/// All that a file holds but its cells.
///
/// Of a snapshot or a binary PBM only the header is read, and later only the rows that are wanted.
/// Any other file is read through once for this, and once for each band.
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
    /// The format that it is in.
    pub format: Format,
    /// The board. None on the infinite plane, which has no rows to read.
    pub bounds: Option<Bounds>,
    /// Everything else that a file can carry.
    pub metadata: Metadata,
    /// What its user should be told, though it can be read.
    pub warnings: Vec<String>,
    /// How it was understood, where that is not obvious.
    pub notes: Vec<String>,
    options: ReadOptions,
    access: Access,
}

#[derive(Debug)]
enum Access {
    Seek(Layout),
    Scan(Measurements),
}

/// Where the rows of a snapshot or a binary PBM are.
#[derive(Clone, Copy, Debug)]
struct Layout {
    header_bytes: u64,
    size: (usize, usize),
    /// None for PBM.
    records: Option<Records>,
}

impl Layout {
    fn offset(&self, y: usize) -> u64 {
        let (width, _) = self.size;
        let row_bytes = self.records.map_or(width.div_ceil(8), |_| 8 * width.div_ceil(64) + 8);
        self.header_bytes.saturating_add((row_bytes as u64).saturating_mul(y as u64))
    }
}

fn seek(file: &mut impl Seek, place: SeekFrom) -> Result<u64> {
    file.seek(place).map_err(|error| Error::new(describe_io(&error)))
}

impl Outline {
    /// Takes `options` as [`read`](crate::read()) does.
    pub fn read(mut file: impl Read + Seek, options: &ReadOptions) -> Result<Self> {
        let length = seek(&mut file, SeekFrom::End(0))?;
        seek(&mut file, SeekFrom::Start(0))?;
        if let Some(outline) = Self::from_header(&mut file, length, options)? {
            return Ok(outline);
        }
        seek(&mut file, SeekFrom::Start(0))?;
        let sink = CellSink { put: &|_, _, _| {}, measurements: Default::default() };
        let document = read_document(file, options, Some(&sink))?;
        let measurements = sink.measurements.get();
        Ok(Self {
            format: document.format,
            bounds: measurements.bounds,
            metadata: document.metadata,
            warnings: document.warnings,
            notes: document.notes,
            options: options.clone(),
            access: Access::Scan(measurements),
        })
    }

    /// None unless the file's rows are the board's, and its length is what its header promises.
    fn from_header(file: impl Read, length: u64, options: &ReadOptions) -> Result<Option<Self>> {
        let mut reader = Reader::new(Scanner::binary(file), options, None);
        let start = reader.scanner.peek(8)?;
        let (format, size, rule, records) = match options.format {
            None | Some(Format::Pbm) if start.starts_with(b"P4") && options.live.is_none() => {
                (Format::Pbm, netpbm::Header::read(&mut reader, Format::Pbm)?.size, None, None)
            }
            None | Some(Format::Swl) if start.starts_with(&MAGIC) => {
                let header = Header::read(&mut reader)?;
                let Body::Rows { width, height } = header.body else { return Ok(None) };
                (Format::Swl, (width, height), Some(header.rule), Some(header.records))
            }
            _ => return Ok(None),
        };
        let Position::Byte(header_bytes) = reader.scanner.position() else {
            return Ok(None);
        };
        let layout = Layout { header_bytes, size, records };
        let world = reader.settle_world(rule.as_ref(), Some(size))?;
        let is_direct = reader.is_own_world(&world, size) && layout.offset(size.1) == length;
        let (metadata, warnings, notes) = reader.finish();
        Ok(is_direct.then(|| Self {
            format,
            bounds: world.bounds,
            metadata,
            warnings,
            notes,
            options: options.clone(),
            access: Access::Seek(layout),
        }))
    }

    /// Calls `put(x, y, bits)`, which is to act as [`Board::add`](swarlife_core::Board::add) does,
    /// for the live cells in `rows` of the same file.
    pub fn read_rows(
        &self,
        mut file: impl Read + Seek,
        rows: Range<usize>,
        mut put: impl FnMut(usize, usize, u64),
    ) -> Result<()> {
        let layout = match self.access {
            Access::Seek(layout) => layout,
            Access::Scan(measurements) => {
                seek(&mut file, SeekFrom::Start(0))?;
                let put = RefCell::new(put);
                let put_own = |x, y, bits| {
                    if rows.contains(&y) {
                        put.borrow_mut()(x, y, bits);
                    }
                };
                let sink = CellSink { put: &put_own, measurements: measurements.into() };
                return read_document(file, &self.options, Some(&sink)).map(drop);
            }
        };
        let offset = seek(&mut file, SeekFrom::Start(layout.offset(rows.start)))?;
        let mut scanner = Scanner::new(file, Position::Byte(offset));
        let mut row = vec![0; layout.size.0.div_ceil(64)];
        for y in rows.start..rows.end.min(layout.size.1) {
            match layout.records {
                Some(records) => records.read(&mut scanner, y as u64, &mut row)?,
                None => netpbm::read_row(&mut scanner, layout.size, y, &mut row)?,
            }
            (0..).step_by(64).zip(&row).for_each(|(x, &bits)| put(x, y, bits));
        }
        Ok(())
    }
}

/// Writes a snapshot or a binary PBM band by band, in any order and from any number of processes.
#[derive(Debug)]
pub struct BandWriter {
    header: Vec<u8>,
    layout: Layout,
}

impl BandWriter {
    /// Whether `format` has its rows at places that are known in advance.
    pub fn takes(format: Format) -> bool {
        matches!(format, Format::Swl | Format::Pbm)
    }

    /// For a board of this width and height. All writers of one file need the same arguments.
    pub fn new(format: Format, size: (usize, usize), metadata: &Metadata) -> io::Result<Self> {
        let (mut header, (width, height)) = (Vec::new(), size);
        let records = match format {
            Format::Swl => {
                Some(Header::write(&mut header, Body::Rows { width, height }, metadata)?)
            }
            Format::Pbm => netpbm::write_header(&mut header, size).map(|()| None)?,
            _ => return Err(io::Error::other(format!("{format} cannot be written in bands"))),
        };
        Ok(Self { layout: Layout { header_bytes: header.len() as u64, size, records }, header })
    }

    /// Writes `row_words(y)` for each of `rows`, and the header if they start at the top.
    pub fn write_rows<'a>(
        &self,
        mut file: impl Write + Seek,
        mut rows: Range<usize>,
        row_words: impl Fn(usize) -> &'a [u64],
    ) -> io::Result<()> {
        let header = if rows.start == 0 { &self.header[..] } else { &[] };
        file.seek(SeekFrom::Start(self.layout.offset(rows.start) - header.len() as u64))?;
        let mut out = BufWriter::with_capacity(256 << 10, file);
        out.write_all(header)?;
        rows.try_for_each(|y| match self.layout.records {
            Some(records) => records.write(&mut out, y as u64, row_words(y)),
            None => netpbm::write_row(&mut out, self.layout.size.0, row_words(y)),
        })?;
        out.flush()
    }
}
