//! JSON, pictures, NumPy and gzip.

mod common;

use common::*;
use swarlife_formats::Format;

fn npy(description: &str, fortran: bool, shape: &str, data: &[u8]) -> Vec<u8> {
    let order = if fortran { "True" } else { "False" };
    let header =
        format!("{{'descr': '{description}', 'fortran_order': {order}, 'shape': {shape}, }}\n");
    [b"\x93NUMPY\x01\x00", &(header.len() as u16).to_le_bytes()[..], header.as_bytes(), data]
        .concat()
}

#[test]
fn json_takes_booleans_and_floats_and_nothing_else() {
    assert_eq!(drawn(&read("[[true, 0.0], [false, 1.0]]")), "*. .*");
    assert_refused("[[0,1],\n [0,2]]", &["line 2, column 5", "0 or 1"]);
    assert_refused("[[0,1],[0]]", &["line 1", "expected 2 cells"]);
    assert_refused("[]", &["at least one row"]);
    assert_refused("[[]]", &["at least one cell"]);
    assert_refused("[[0,1]] 5", &["trailing"]);
    assert_refused("{\"board\": [1]}", &["array of rows"]);
    assert_refused("[".repeat(1_000_000), &["line 1, column 3", "0 or 1"]);
    assert_refused(format!("[[\"{}\"]]", "a".repeat(1_000_000)), &["line 1", "string"]);
    assert_refused("[[0,1],[1,0]", &["the end of the file"]);
    assert_refused("[[0,,1]]", &["column 5", "0 or 1"]);
    assert_refused("[0,1,1,0]", &["flat list"]);
    assert_refused("[[0 1 ... 0]\n [0 1 ... 0]]", &["column 7", "left out"]);
}

#[test]
fn pbm_headers_may_have_comments_and_padding_bits_may_be_set() {
    assert_eq!(drawn(&read(b"P4 # made by hand\n3\n# tall\n2\n\x5F\xBF")), ".*. *.*");
    assert_eq!(drawn(&read(b"P4\n8 2\n\n\r")), "....*.*. ....**.*");
    assert_eq!(drawn(&read("P1\r\n# c\r\n3 2\r\n0 1 0\r\n101")), ".*. *.*");
    assert_eq!(written(&read(".*.\n*.*"), Format::Pbm), b"P4\n3 2\n\x40\xA0");
}

#[test]
fn bad_pbm_is_refused() {
    assert_refused(b"P4\n16 3\n\0\0\0", &["byte 11", "cut off in row 2 of 3"]);
    assert_refused(b"P4\n8 1\n\x01\x02", &["byte 8", "end of the file"]);
    assert_refused(b"P4\n0 1\n", &["at least 1"]);
    assert_refused(b"P4\n4000000000 4000000000\n", &["needs", "of memory"]);
    assert_refused(b"P4\n99999999999999999999999 1\n", &["byte 3", "too large"]);
    assert_refused("P1\n2 2\n0 1\n2 0\n", &["line 4, column 1", "0 or 1"]);
    assert_refused(b"P6\n1 1\n255\n\0\0\0", &["PPM"]);
}

#[test]
fn any_grey_but_black_is_live_in_a_greymap() {
    let greymaps: [&[u8]; 4] = [
        b"P5\n3 1\n255\n\0\x01\xFF",
        b"P5\r\n# c\r\n3 1\r\n255\r\n\0\n\r",
        b"P5 3 1 65535\n\0\0\x01\0\0\x01",
        b"P2\n3 1\n15\n0 15\n 7\n",
    ];
    for greymap in greymaps {
        assert_eq!(drawn(&read(greymap)), ".**");
        assert_eq!(drawn(&read_with(greymap, &live("white"))), ".**");
        assert_eq!(drawn(&read_with(greymap, &live("black"))), "*..");
    }
    assert_eq!(drawn(&read_with(b"P4\n3 1\n\x80", &live("white"))), ".**");
    assert!(read_with(b"P4\n3 1\n\x80", &live("X")).warnings[0].contains("white or black"));
    assert_eq!(written(&read(".**"), Format::Pgm), b"P5\n3 1\n255\n\0\xFF\xFF");
    assert_refused(b"P5\n3 2\n255\n\0\0\0\0", &["cut off in row 2"]);
    assert_refused("P2\n2 1\n15\n0 16\n", &["line 4, column 3", "too large"]);
}

fn png_of(colour: png::ColorType, depth: png::BitDepth, width: u32, row: &[u8]) -> Vec<u8> {
    let mut file = Vec::new();
    let mut encoder = png::Encoder::new(&mut file, width, 1);
    encoder.set_color(colour);
    encoder.set_depth(depth);
    if colour == png::ColorType::Indexed {
        encoder.set_palette(&[255, 255, 200, 0, 0, 90][..]);
    }
    encoder.write_header().unwrap().write_image_data(row).unwrap();
    file
}

#[test]
fn dark_is_live_in_a_png_of_any_kind() {
    use png::BitDepth::{Eight, One, Sixteen};
    use png::ColorType::{Grayscale, Indexed, Rgb, Rgba};
    let pictures = [
        png_of(Grayscale, One, 3, &[0b1000_0000]),
        png_of(Grayscale, Eight, 3, &[128, 127, 0]),
        png_of(Grayscale, Sixteen, 3, &[255, 0, 0, 255, 0, 0]),
        png_of(Indexed, Eight, 3, &[0, 1, 1]),
        png_of(Rgb, Eight, 3, &[0, 255, 0, 0, 0, 255, 255, 0, 0]),
    ];
    for picture in &pictures {
        assert_eq!(drawn(&read(picture)), ".**");
        assert_eq!(drawn(&read_with(gzipped(picture), &live("white"))), "*..");
        for length in 8..picture.len() {
            assert_refused(&picture[..length], &["byte", "cut off"]);
        }
    }
    assert_eq!(drawn(&read(png_of(Rgba, Eight, 2, &[0, 0, 0, 0, 0, 0, 0, 255]))), ".*");
    assert!(read(png_of(Grayscale, Eight, 2, &[0, 1])).warnings[0].contains("all dark"));
    let mut damaged = pictures[1].clone();
    damaged[45] ^= 1;
    assert_refused(damaged, &["damaged"]);
}

#[test]
fn an_interlaced_png_is_put_together() {
    let expected = read(include_bytes!("data/interlaced.txt"));
    assert_eq!(drawn(&read(include_bytes!("data/interlaced.png"))), drawn(&expected));
}

#[test]
fn numpy_arrays_of_any_plain_type_and_order_are_read() {
    let by_row = [1u8, 1, 0, 0, 1, 0];
    let arrays = [
        npy("|b1", false, "(2, 3)", &by_row),
        npy("|u1", true, "(2, 3)", &[1, 0, 1, 1, 0, 0]),
        npy(
            "<i8",
            false,
            "(2L, 3L)",
            by_row.map(|cell| i64::from(cell).to_le_bytes()).as_flattened(),
        ),
        npy(
            ">u2",
            false,
            "(2, 3)",
            by_row.map(|cell| u16::from(cell).to_be_bytes()).as_flattened(),
        ),
        npy(
            ">f4",
            false,
            "(2, 3)",
            by_row.map(|cell| f32::from(cell).to_be_bytes()).as_flattened(),
        ),
        npy(
            "<f8",
            false,
            "(2, 3)",
            [1.0, 1.0, -0.0, 0.0, 1.0, 0.0].map(f64::to_le_bytes).as_flattened(),
        ),
    ];
    for array in arrays {
        assert_eq!(drawn(&read(array)), "**. .*.");
    }
}

#[test]
fn bad_numpy_arrays_are_refused() {
    assert_refused(npy("|u1", false, "(2, 2)", &[0, 1, 255, 0]), &["0 or 1", "[1, 0]"]);
    assert_refused(npy("|u1", true, "(2, 2)", &[0, 1, 0]), &["cut off", "[1, 1]"]);
    assert_refused(npy("<f8", false, "(1, 1)", &f64::NAN.to_le_bytes()), &["0 or 1"]);
    assert_refused(npy("|u1", false, "(4,)", &[0; 4]), &["two dimensions"]);
    assert_refused(npy("|O", false, "(1, 1)", &[0]), &["bool, integer or float"]);
    assert_refused(npy("|u1", false, "(4000000000, 4000000000)", &[]), &["of memory"]);
    assert_refused(b"\x93NUMPY\x02\x00\xff\xff\xff\xff{", &["absurdly long"]);
}

#[test]
fn a_damaged_gzip_file_is_refused_even_after_the_last_cell() {
    for content in [
        &b"x = 1, y = 1\no!"[..],
        b"P4\n8 1\n\xff",
        b"*.\n",
        b"[[1]]",
        &npy("|u1", false, "(1, 1)", &[1]),
    ] {
        let mut zipped = gzipped(content);
        assert_refused(&zipped[..zipped.len() - 5], &["gzip", "cut off"]);
        *zipped.iter_mut().nth_back(6).unwrap() ^= 1;
        assert_refused(zipped, &["gzip", "damaged"]);
    }
}

#[test]
fn a_picture_that_is_mostly_live_gets_a_note_that_names_the_other_colour() {
    use png::{BitDepth::Eight, ColorType::Grayscale};
    let greys = [255, 255, 0, 255, 255];
    let pictures = [
        ([&b"P5 5 1 255\n"[..], &greys].concat(), "black"),
        (b"P2 5 1 65535\n65535 65535 0 65535 65535\n".to_vec(), "black"),
        (b"P1 5 1\n11011\n".to_vec(), "white"),
        (b"P4 5 1\n\xD8".to_vec(), "white"),
        (png_of(Grayscale, Eight, 5, &greys.map(|grey| !grey)), "white"),
    ];
    for (picture, colour) in pictures {
        let document = read(&picture);
        assert_eq!(drawn(&document), "**.**");
        assert!(document.notes[0].contains(&format!("--live {colour}")));
        let document = read_with(&picture, &live(colour));
        assert_eq!((drawn(&document).as_str(), document.notes), ("..*..", vec![]));
    }
    let file = include_str!("data/reports/black-on-white.pgm");
    assert!(read(file).notes[0].contains("most pixels are live"));
    assert_eq!(drawn(&read_with(file, &live("black"))).matches('*').count(), 5);
    assert_eq!(
        read("P2 2 1 255\n9 250\n").notes,
        ["no pixel is pure black, so every cell is live"]
    );
    for picture in [&b"P2 3 1 255\n0 255 255\n"[..], b"P4 3 1\n\x9F"] {
        assert_eq!(read(picture).notes, [""; 0]);
    }
}
