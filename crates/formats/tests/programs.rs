//! Boards and coordinates as MATLAB, R, image libraries and JSON writers save them.

mod common;

use common::*;
use swarlife_formats::{Format, ReadOptions};

const GLIDER: &str = ".*... ..*.. ***.. .....";

fn xy() -> ReadOptions {
    options(|options| options.format = Some(Format::Xy))
}

#[track_caller]
fn assert_gliders(files: &[&str]) {
    for file in files {
        let document = read(file);
        assert_eq!((drawn(&document).as_str(), document.warnings), (GLIDER, vec![]), "{file}");
    }
}

#[test]
fn a_line_is_a_row_in_a_matlab_matrix() {
    let file = include_str!("data/reports/matlab.m");
    assert_gliders(&[
        file,
        &format!("% A small ship\n{}", file.replace("[ ", "[\n").replace(" ]", "\n];")),
        "[0, 1, 0, 0, 0\n0, 0, 1, 0, 0\n\n1, 1, 1, 0, 0\n0, 0, 0, 0, 0]",
        "[0 1 0\n 0 0]\n[0 0 1\n 0 0]\n[1 1 1\n 0 0]\n[0 0 0\n 0 0]",
    ]);
    assert_refused("[0, 1,\n 1, 0]", &["flat list"]);
    assert_refused("A = [0 1 0\n 1 0]", &["line 2", "expected 3 cells"]);
}

#[test]
fn the_labels_of_an_r_matrix_are_skipped() {
    let file = include_str!("data/reports/r-print.txt");
    let logical = file.replace("    0", " FALSE").replace("    1", "  TRUE");
    assert_gliders(&[
        file,
        &logical,
        &file.replace("[,", "V").replace("] V", " V").replace("5]", "5"),
    ]);
    assert_eq!(drawn(&read_with(file, &live("1"))), GLIDER);
    let tall: String = (1..=10).map(|y| format!("{:>5}    0    1\n", format!("[{y},]"))).collect();
    assert_eq!(drawn(&read(format!("      [,1] [,2]\n{tall}"))), [".*"; 10].join(" "));
}

#[test]
fn a_live_cell_may_be_255_unless_another_is_1() {
    let file = include_str!("data/reports/zero-and-255.txt");
    assert_gliders(&[
        file,
        &file.replace(' ', ","),
        &file.replace('0', "  0"),
        &file.replace('0', "0.000e+00").replace("255", "2.550e+02"),
        &format!("4 5\n{file}"),
        &format!("[[{}]]", file.trim_end().replace('\n', "]\n [")),
    ]);
    assert_eq!(drawn(&read_with(file, &live("255"))), GLIDER);
    assert!(remedied("0 255\n255 0\n").contains(&".* *.".to_owned()));
    assert_refused("0 1 0\n1 255 1\n", &["line 2, column 3", "both 1 and 255"]);
    assert_refused("[[0,1],[255,1]]", &["both 1 and 255"]);
    assert_refused("0 255 0\n0 128 0\n", &["line 2, column 3", "128"]);
}

#[test]
fn an_object_may_hold_one_list_of_rows() {
    let file = include_str!("data/reports/object.json");
    assert_gliders(&[
        file,
        &file.replace('"', "'"),
        &file.replace(", ", ",\n  ").replace('[', "[\n  ").replace('{', "{\n  "),
        &file
            .replace("small", "\\\": [[ }")
            .replace("]]}", "]], \"size\": [5, 4], \"tags\": [\"ship\"]}"),
        r#"{"a": {"b": [".*...", "..*..", "***..", "....."]}}"#,
    ]);
    assert!(read(file).notes[0].contains("\"rows\""));
    assert!(read(file.replace("title", "rule")).warnings[0].contains("no rule is taken"));
    assert_refused(r#"{"before": [[1]], "after": [[0]]}"#, &["column 28", "second"]);
}

#[test]
fn coordinates_may_be_a_list_or_have_decimal_points() {
    let list = include_str!("data/reports/pairs.json");
    for file in [
        list,
        &list.replace(',', ",\n").replace(']', "\n]"),
        &format!("{{\"cells\": {list}, \"generation\": 7}}"),
        "cells = [(1, 0), (2, 1), (0, 2), (1, 2), (2, 2)]",
        "[1 0; 2 1; 0 2; 1 2; 2 2]",
        "1.0e+00 0.0e+00\n2.0e+00 1.0e+00\n0 2\n1. 2.\n2 2",
    ] {
        assert_eq!(drawn(&read_with(file, &xy())), ".*. ..* ***", "{file}");
        assert_eq!(remedied(file), [".*. ..* ***", "..* *.* .**"], "{file}");
    }
    assert_eq!(drawn(&read_with(include_str!("data/reports/float-pairs.csv"), &xy())), "*. .*");
    let long = format!("[{}]", ["[1,0]"; 20_000].join(","));
    assert_eq!(drawn(&read_with(long, &xy())), "*");
    for file in [
        "1.5,0",
        "1,2,3,4",
        "1;2;3;4",
        "1\n2\n",
        "[[1,2,3]]",
        "[[1,\n2,\n3\n],\n[4,\n5,\n6\n]]",
        "1e17 0",
    ] {
        assert!(error_with(file, &xy()).contains("expected"), "{file}");
    }
}
