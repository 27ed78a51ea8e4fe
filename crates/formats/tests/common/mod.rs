//! Shorthands for reading and writing in memory.
#![allow(dead_code, reason = "each test file uses some of them")]

use swarlife_formats::{CellsView, Document, Format, Metadata, ReadOptions, Remedy, Suggestion};

pub fn options(change: impl FnOnce(&mut ReadOptions)) -> ReadOptions {
    let mut options = ReadOptions::default();
    change(&mut options);
    options
}

pub fn live(characters: &str) -> ReadOptions {
    options(|options| options.live = Some(characters.to_owned()))
}

/// The options that a remedy names. None if it leaves a value to the user.
pub fn following(remedy: &Remedy) -> Option<ReadOptions> {
    let mut options = ReadOptions::default();
    for suggestion in remedy.suggestions.clone() {
        match suggestion {
            Suggestion::Format(format) => options.format = Some(format),
            Suggestion::Live(live) => options.live = Some(live?),
            Suggestion::Size(size) => options.size = Some(size?),
            Suggestion::SkipLines(lines) => options.skip_lines = lines,
            Suggestion::CellWidth(width) => options.cell_width = width.try_into().ok(),
            _ => return None,
        }
    }
    Some(options)
}

/// What each remedy for a refused file makes of it.
pub fn remedied(input: impl AsRef<[u8]>) -> Vec<String> {
    let error = match swarlife_formats::read(input.as_ref(), &ReadOptions::default()) {
        Ok(document) => {
            panic!("{} was read as {}", input.as_ref().escape_ascii(), drawn(&document))
        }
        Err(error) => error,
    };
    error.remedies().iter().filter_map(following).map(|it| drawn(&read_with(&input, &it))).collect()
}

pub fn sized(width: usize, height: usize) -> ReadOptions {
    options(|options| options.size = Some((width, height)))
}

/// Gives one byte at a time, as a slow pipe may.
struct Trickle<'a>(&'a [u8]);

impl std::io::Read for Trickle<'_> {
    fn read(&mut self, output: &mut [u8]) -> std::io::Result<usize> {
        let most = output.len().min(1);
        self.0.read(&mut output[..most])
    }
}

pub fn read_with(input: impl AsRef<[u8]>, options: &ReadOptions) -> Document {
    let input = input.as_ref();
    let document = swarlife_formats::read(input, options)
        .unwrap_or_else(|error| panic!("{error} in {:.300}", input.escape_ascii().to_string()));
    let trickled = swarlife_formats::read(Trickle(input), options).unwrap();
    assert_eq!(written(&trickled, Format::Rle), written(&document, Format::Rle));
    document
}

pub fn read(input: impl AsRef<[u8]>) -> Document {
    read_with(input, &ReadOptions::default())
}

pub fn error_with(input: impl AsRef<[u8]>, options: &ReadOptions) -> String {
    match swarlife_formats::read(input.as_ref(), options) {
        Ok(document) => {
            panic!("{} was read as {}", input.as_ref().escape_ascii(), drawn(&document))
        }
        Err(error) => error.to_string(),
    }
}

#[track_caller]
pub fn assert_refused(input: impl AsRef<[u8]>, parts: &[&str]) {
    let message = error_with(&input, &ReadOptions::default());
    assert!(
        parts.iter().all(|part| message.contains(part)),
        "{:.100} gave: {message}",
        input.as_ref().escape_ascii().to_string()
    );
}

pub fn bytes(format: Format, cells: CellsView<'_>, metadata: &Metadata) -> Vec<u8> {
    let mut bytes = Vec::new();
    swarlife_formats::write(&mut bytes, format, cells, metadata).unwrap();
    bytes
}

pub fn written(document: &Document, format: Format) -> Vec<u8> {
    bytes(format, document.cells.view(), &document.metadata)
}

pub fn text(document: &Document, format: Format) -> String {
    String::from_utf8(written(document, format)).unwrap()
}

/// The board, or the bounding box, as rows of `.` and `*` with spaces between them.
pub fn drawn(document: &Document) -> String {
    text(document, Format::Csv)
        .replace(',', "")
        .replace('0', ".")
        .replace('1', "*")
        .trim_end()
        .replace('\n', " ")
}

pub fn gzipped(bytes: &[u8]) -> Vec<u8> {
    let mut zipper = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::fast());
    std::io::Write::write_all(&mut zipper, bytes).unwrap();
    zipper.finish().unwrap()
}

/// Returns options that accept any rule, with any number of states.
pub fn many_states() -> ReadOptions {
    options(|options| (options.takes_any_world, options.takes_many_states) = (true, true))
}
