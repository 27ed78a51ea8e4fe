//! Benchmarks reading and writing files, and compares that with copying them and with bgolly.

use criterion::{BatchSize, Criterion, SamplingMode, Throughput, criterion_group, criterion_main};
use std::fs::{self, File};
use std::path::Path;
use std::process::Command;
use swarlife_benches::{side, soup};
use swarlife_core::Board;
use swarlife_formats::{CellsView, Document, Format, Metadata, ReadOptions};

fn write(path: &Path, format: Format, board: &Board) {
    swarlife_formats::write(
        File::create(path).unwrap(),
        format,
        CellsView::Board(board),
        &Metadata::default(),
    )
    .unwrap();
}

fn read(path: &Path) -> Document {
    swarlife_formats::read(File::open(path).unwrap(), &ReadOptions::default()).unwrap()
}

/// Times reading and writing a PBM file, and copying it. Each writer starts with no file in its
/// way, since removing one is not part of the job.
fn pbm_beside_a_copy(criterion: &mut Criterion) {
    let folder = tempfile::tempdir().unwrap();
    let (original, copy) = (folder.path().join("original"), folder.path().join("copy"));
    let board = soup(side(32768), side(32768));
    write(&original, Format::Pbm, &board);
    let clear = || drop(fs::remove_file(&copy));
    let mut group = criterion.benchmark_group("pbm");
    group
        .sample_size(10)
        .sampling_mode(SamplingMode::Flat)
        .throughput(Throughput::Bytes(original.metadata().unwrap().len()));
    group.bench_function("copy", |bencher| {
        bencher.iter_batched(
            clear,
            |()| fs::copy(&original, &copy).unwrap(),
            BatchSize::PerIteration,
        )
    });
    group.bench_function("write", |bencher| {
        bencher.iter_batched(clear, |()| write(&copy, Format::Pbm, &board), BatchSize::PerIteration)
    });
    group.bench_function("read", |bencher| bencher.iter(|| read(&original)));
}

fn rle_beside_bgolly(criterion: &mut Criterion) {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("soup.rle");
    write(&path, Format::Rle, &soup(side(16384), side(16384)));
    let mut group = criterion.benchmark_group("load rle");
    group
        .sample_size(10)
        .sampling_mode(SamplingMode::Flat)
        .throughput(Throughput::Bytes(path.metadata().unwrap().len()));
    group.bench_function("swarlife", |bencher| bencher.iter(|| read(&path)));
    if Command::new("bgolly").output().is_err() {
        return eprintln!("SKIPPED load rle/bgolly: bgolly is not on the PATH");
    }
    group.bench_function("bgolly", |bencher| {
        bencher.iter(|| {
            assert!(
                Command::new("bgolly")
                    .args(["-m", "0"])
                    .arg(&path)
                    .output()
                    .unwrap()
                    .status
                    .success()
            )
        });
    });
}

/// Times each text-like format at two sizes. The rate in cells a second should be the same for ten
/// times the rows.
fn scaling(criterion: &mut Criterion) {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("board");
    let mut group = criterion.benchmark_group("scaling");
    for format in [
        Format::Text,
        Format::Csv,
        Format::Json,
        Format::Npy,
        Format::Rle,
        Format::Cells,
        Format::Life105,
        Format::Life106,
    ] {
        for times in [1, 10] {
            let board = soup(side(2000), side(500) * times);
            write(&path, format, &board);
            group
                .sample_size(10)
                .sampling_mode(SamplingMode::Flat)
                .throughput(Throughput::Elements((board.width() * board.height()) as u64));
            group.bench_function(format!("read {format}/{times}x"), |bencher| {
                bencher.iter(|| read(&path))
            });
            group.bench_function(format!("write {format}/{times}x"), |bencher| {
                bencher.iter(|| {
                    swarlife_formats::write(
                        std::io::sink(),
                        format,
                        CellsView::Board(&board),
                        &Metadata::default(),
                    )
                    .unwrap()
                });
            });
        }
    }
}

criterion_group!(benches, pbm_beside_a_copy, rle_beside_bgolly, scaling);
criterion_main!(benches);
