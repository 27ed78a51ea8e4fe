//! All ranks write one file, and no two of them write within one page of it.
//!
//! A machine on a network's file system sends back whole pages of its cache, so a write to part of a
//! page can undo another machine's write to the rest (see `noalignwrite` in nfs(5)). Each rank therefore
//! writes only the whole blocks inside its band, and leaves the bytes at its two ends to the leader.

use crate::cluster::Cluster;
use anyhow::{Context, Result};
use std::fs::File;
use std::io::{self, Seek, SeekFrom, Write};
use std::path::Path;
use swarlife_core::Band;
use swarlife_formats::BandWriter;

/// The size of the aligned blocks in which the MPI processes write their parts of one file. It is that of the
/// largest memory page in common use, so no two processes write within one page.
const BLOCK_BYTES: usize = 64 << 10;

/// An offset in the file, and the bytes that belong there, which are too few to fill an aligned
/// block.
type Piece = (u64, Vec<u8>);

/// Writes this MPI process's rows of the board into the file at `path`. Every process must call
/// this, and all get the same outcome.
pub fn write(
    cluster: &Cluster,
    band: Option<&Band>,
    path: &Path,
    writer: io::Result<BandWriter>,
) -> Result<()> {
    let open = || {
        let file = File::options().write(true).open(path);
        file.context("cannot open the file that rank 0 made; all ranks must share its folder")
    };
    let write_blocks = |band: &Band| -> Result<[Piece; 2]> {
        let mut blocks = WholeBlocks::new(open()?);
        writer?.write_plane_rows(&mut blocks, band.rows(), |plane, y| {
            band.plane_row_words(plane, y)
        })?;
        // On a network's file system, the leader's sync would not cover this machine's cache.
        blocks.file.sync_all()?;
        Ok([blocks.head, blocks.tail])
    };
    let own = cluster.agree(band.map(write_blocks).transpose())?.unwrap_or_default();
    let mut outcome = cluster.is_leader().then(open).transpose();
    for sender in 0..cluster.size {
        let pieces = cluster.bring_to_leader(sender, &own);
        if let (Ok(Some(file)), Some(pieces)) = (&mut outcome, pieces) {
            let written = pieces.iter().try_for_each(|piece| write_at(file, piece.0, &piece.1));
            outcome = written.map_err(Into::into).and(outcome);
        }
    }
    cluster.agree(outcome.and_then(|file| Ok(file.map_or(Ok(()), |file| file.sync_all())?)))
}

fn write_at(file: &mut (impl Write + Seek), offset: u64, bytes: &[u8]) -> io::Result<()> {
    file.seek(SeekFrom::Start(offset))?;
    file.write_all(bytes)
}

/// A writer that passes only whole, aligned blocks on to `file`, and keeps the bytes before and
/// after them in `head` and `tail`. It takes one seek, and then any number of writes.
struct WholeBlocks<F> {
    file: F,
    head: Piece,
    tail: Piece,
}

impl<F> WholeBlocks<F> {
    fn new(file: F) -> Self {
        Self { file, head: Piece::default(), tail: Piece::default() }
    }
}

impl<F> Seek for WholeBlocks<F> {
    fn seek(&mut self, place: SeekFrom) -> io::Result<u64> {
        let SeekFrom::Start(offset) = place else { return Err(io::ErrorKind::Unsupported.into()) };
        (self.head.0, self.tail.0) = (offset, offset.next_multiple_of(BLOCK_BYTES as u64));
        Ok(offset)
    }
}

impl<F: Write + Seek> Write for WholeBlocks<F> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        let ((start, head), (offset, tail)) = (&mut self.head, &mut self.tail);
        let head_bytes = (start.next_multiple_of(BLOCK_BYTES as u64) - *start) as usize;
        let (for_head, for_tail) = bytes.split_at(bytes.len().min(head_bytes - head.len()));
        head.extend_from_slice(for_head);
        tail.extend_from_slice(for_tail);
        let whole = tail.len() / BLOCK_BYTES * BLOCK_BYTES;
        if whole > 0 {
            write_at(&mut self.file, *offset, &tail[..whole])?;
            *offset += whole as u64;
            tail.drain(..whole);
        }
        Ok(bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        self.file.flush()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_rank_writes_only_whole_blocks_and_the_pieces_fill_the_rest() {
        let bytes: Vec<u8> = (0..4 * BLOCK_BYTES).map(|index| (index % 251) as u8 + 1).collect();
        for (start, end) in [
            (0, 10),
            (5, 70),
            (5, BLOCK_BYTES),
            (BLOCK_BYTES, 3 * BLOCK_BYTES),
            (1000, 3 * BLOCK_BYTES + 7),
        ] {
            let mut blocks = WholeBlocks::new(io::Cursor::new(vec![0; bytes.len()]));
            blocks.seek(SeekFrom::Start(start as u64)).unwrap();
            bytes[start..end].chunks(50_001).for_each(|piece| blocks.write_all(piece).unwrap());
            let WholeBlocks { mut file, head, tail } = blocks;
            let is_all_or_nothing =
                |block: &[u8]| block.iter().all(|&byte| (byte == 0) == (block[0] == 0));
            assert!(file.get_ref().chunks(BLOCK_BYTES).all(is_all_or_nothing));
            assert!(head.1.len().max(tail.1.len()) < BLOCK_BYTES);
            [head, tail].iter().for_each(|piece| write_at(&mut file, piece.0, &piece.1).unwrap());
            assert!(file.get_ref()[start..end] == bytes[start..end]);
            assert_eq!(file.get_ref().iter().filter(|&&byte| byte != 0).count(), end - start);
        }
    }
}
