//! `render`, and the manual that the program prints.

mod common;

use common::Folder;
use std::fs::File;

const GLIDER: &str = "x = 3, y = 3\nbo$2bo$3o!";

/// The width, and the shade of each pixel.
fn png(folder: &Folder, arguments: &str) -> (usize, Vec<u8>) {
    folder.run(&format!("render {arguments} -o a.png")).ok();
    let file = std::io::BufReader::new(File::open(folder.path("a.png")).unwrap());
    let mut reader = png::Decoder::new(file).read_info().unwrap();
    let mut pixels = vec![0; reader.output_buffer_size().unwrap()];
    (reader.next_frame(&mut pixels).unwrap().width as usize, pixels)
}

fn drawn(width: usize, pixels: &[u8]) -> String {
    let row = |row: &[u8]| -> String {
        row.iter().map(|&shade| if shade > 0 { '*' } else { '.' }).chain(['\n']).collect()
    };
    pixels.chunks(width).map(row).collect()
}

#[test]
fn at_scale_1_a_picture_and_each_frame_is_the_board() {
    let (folder, world) = (Folder::new(), "--soup --size 70x31 --topology torus");
    let board = |generation| folder.run(&format!("run {world} -n {generation} --to text")).ok();
    let (width, pixels) = png(&folder, &format!("{world} -n 9 --scale 1"));
    assert_eq!(drawn(width, &pixels), board(9));

    folder.run(&format!("render {world} --start 2 -n 9 --every 3 --scale 1 -o a.gif")).ok();
    let frames = gif::Decoder::new(File::open(folder.path("a.gif")).unwrap()).unwrap().into_iter();
    let frames: Vec<_> = frames.map(|frame| drawn(70, &frame.unwrap().buffer)).collect();
    assert_eq!(frames, [2, 5, 8, 9].map(board));
}

#[test]
fn a_crop_is_magnified_and_a_large_board_is_shaded_by_density() {
    let folder = Folder::new().with("a.rle", GLIDER).with("b.txt", "****.*..\n**.*....\n");
    let (width, pixels) = png(&folder, "a.rle --crop 1,-1,2x3 --scale 2");
    assert_eq!(drawn(width, &pixels), "....\n....\n**..\n**..\n..**\n..**\n");
    let (_, shades) = png(&folder, "b.txt --scale 1/2");
    assert!(shades.is_sorted_by(|a, b| a > b) && shades.len() == 4 && shades[3] == 0, "{shades:?}");
    assert_eq!(png(&folder, "--soup --size 10240x100").0, 1024);
}

#[test]
fn an_animation_of_the_infinite_plane_keeps_all_of_it_in_view() {
    let folder = Folder::new().with("a.rle", GLIDER);
    folder.run("render a.rle -n 200 --every 50 --scale 1 -o a.gif").ok();
    let frames = gif::Decoder::new(File::open(folder.path("a.gif")).unwrap()).unwrap().into_iter();
    let live = |frame: gif::Frame| frame.buffer.iter().filter(|&&shade| shade > 0).count();
    assert_eq!(frames.map(|frame| live(frame.unwrap())).collect::<Vec<_>>(), [5; 5]);
}

#[test]
fn wrong_usage_is_refused() {
    for (arguments, part) in [
        ("render a.rle -o a.jpg", ".png or .gif"),
        ("render a.rle -o a.png --every 2", "for a .gif"),
        ("render a.rle -o a.gif --start 9 -n 2", "before --start"),
        ("render a.rle -o a.png --scale 0.3", "1/8"),
        ("render a.rle -o a.png --scale 1e6", "smaller --scale"),
        ("render a.rle -o a.png --crop 1,2", "640x480"),
        ("watch a.rle", "needs a terminal"),
    ] {
        Folder::new().with("a.rle", GLIDER).run(arguments).fails(2, &[part]);
    }
}

#[test]
fn completions_and_the_man_page_know_the_options() {
    for command in ["completions bash", "completions zsh", "completions fish", "man"] {
        let text = Folder::new().run(command).ok().replace("\\-", "-");
        assert!(text.contains("checkpoint-every") && text.contains("crop"), "{command}");
    }
    assert!(Folder::new().with("man", "***\n").run("man 1 -o -").ok().contains(".*."));
}
