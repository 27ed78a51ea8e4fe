//! Soup searches: Catagolue's soups, the fast path, search files, and getting a soup back.

mod common;

use common::Folder;
use serde_json::{Value, json};

const SOUPS: &str = "census --soup --size 16";
const BLOCK_LAYER: &str = "yl144_1_16_afb5f3db909e60548f086e22ee3353ac";

/// Returns the JSON of a census, without the time that it took.
#[track_caller]
fn census(folder: &Folder, arguments: &str) -> Value {
    let mut found = folder.json(arguments);
    found["seconds"].take();
    found
}

#[test]
fn twenty_thousand_hashed_soups_have_the_census_that_apgsearch_finds() {
    let rows = include_str!("../../../tests/data/hashed-soups.tsv").lines().skip(1);
    let expected: serde_json::Map<_, _> = (rows.map(|row| row.split_once('\t').unwrap()))
        .map(|(code, count)| (code.to_owned(), count.parse().unwrap()))
        .collect();
    let found = Folder::new().json("census --soup-prefix k_swarlife --seeds 0..19999");
    assert_eq!(found["census"], Value::Object(expected));
}

/// Each digest is that of a soup whose cells were compared with those of lifelib 2.5.6.
#[test]
fn each_symmetry_has_catagolues_cells_and_the_same_census_on_both_paths() {
    let folder = Folder::new();
    for (symmetry, digest) in [
        ("C1", "84cca440db068301"),
        ("C2_1", "4e4a6bcba0a52d9c"),
        ("C2_2", "27d9d77370a95457"),
        ("C2_4", "b4781791ae7f752f"),
        ("C4_1", "b3de075780ad4870"),
        ("C4_4", "3c3c99c787db233f"),
        ("D2_+1", "da7006976b8fa171"),
        ("D2_+2", "bb66c08f6cd2f3bb"),
        ("D2_x", "dc79f5af5342d214"),
        ("D4_+1", "81e2cb2f7008aa64"),
        ("D4_+2", "bbaa8f2406c5f5fa"),
        ("D4_+4", "ae0dd9819c5820dd"),
        ("D4_x1", "5846bc06309545e0"),
        ("D4_x4", "22956c7473733e2d"),
        ("D8_1", "44e72befd0c78500"),
        ("D8_4", "9013f782e58dd997"),
    ] {
        let soups = format!("--soup-prefix k_swarlife --symmetry {symmetry}");
        assert_eq!(folder.json(&format!("run {soups} --seed 7 -n 0"))["digest"], digest);
        assert_paths_agree(&format!("census {soups} --seeds 1..60"));
    }
}

/// Naming an engine turns the fast path off.
#[track_caller]
fn assert_paths_agree(search: &str) {
    let [fast, slow] =
        ["", "--engine sparse"].map(|it| census(&Folder::new(), &format!("{search} {it}")));
    assert!(fast == slow && fast["objects"] != 0, "{search}\n{fast}\n{slow}");
}

#[test]
fn the_fast_path_agrees_with_the_slow_one_in_other_rules() {
    for rule in ["B3/S23", "B38/S238", "B3678/S34678", "B36/S125", "B3/S2-i34q", "B2/S34H"] {
        assert_paths_agree(&format!("{SOUPS} --rule {rule} --seeds 1..150"));
    }
}

#[test]
#[ignore = "it takes minutes"]
fn the_fast_path_agrees_with_the_slow_one_on_200_000_soups() {
    for first in (0..200_000).step_by(20_000) {
        let last = first + 19_999;
        assert_paths_agree(&format!("census --soup-prefix k_swarlife --seeds {first}..{last}"));
    }
}

#[test]
fn a_soup_with_a_switch_engine_is_counted_with_its_other_objects() {
    let found = Folder::new().json("census --soup-prefix k_swarlife --seeds 52738..52738");
    assert_eq!([&found["unsettled"], &found["census"][BLOCK_LAYER]], [0, 1]);
    assert!(found["census"]["xp2_7"].as_u64() > Some(0), "{found}");
}

#[cfg(unix)]
#[test]
fn the_printed_command_and_the_saved_file_give_a_rare_soup_back() {
    let folder = Folder::new();
    let found = folder.json(&format!("{SOUPS} --seeds 10973..10973 --save-soups rare"));
    assert_eq!(found["sample_seeds"]["xp15_4r4z4r4"], json!([10973]));
    let command = found["soup_command"].as_str().unwrap();
    folder.shell(&command.replacen("swarlife", "\"$0\"", 1)).ok();
    for file in ["soup.rle", "rare/xp15_4r4z4r4-seed10973.rle"] {
        let soup = folder.json(&format!("identify {file}"));
        assert_eq!(soup["census"], found["census"]);
        assert_eq!(soup["lifespan"], found["longest_lived"][0]["lifespan"]);
    }
}

#[test]
fn searches_go_on_from_their_files_and_merge_unless_they_overlap_or_differ() {
    let folder = Folder::new();
    for (seeds, file) in [("1..400", "all"), ("1..150", "a"), ("151..400", "b"), ("201..300", "c")]
    {
        folder.run(&format!("{SOUPS} --seeds {seeds} -o {file}.csv")).ok();
    }
    folder.run("census --merge a.csv c.csv -o merged.csv").ok();
    folder.run("census --merge b.csv a.csv -o merged.csv").ok();
    let continued = folder.run(&format!("{SOUPS} --seeds 1..400 -o c.csv"));
    assert!(continued.stderr.contains("had 100 soups already"), "{continued:?}");
    let all = folder.read("all.csv");
    assert_eq!([folder.read("merged.csv"), folder.read("c.csv")], [&*all; 2]);

    folder.run("census --merge a.csv all.csv").fails(1, &["all.csv", "1..150 overlap"]);
    folder.run(&format!("{SOUPS} --seeds 500..501 --rule B38/S238 -o other.csv")).ok();
    folder.run("census --merge a.csv other.csv").fails(1, &["rules differ"]);
    folder.run(&format!("{SOUPS} --seeds 1..400 --symmetry D8_1 -o all.csv")).fails(1, &["differ"]);
    folder.run("census --merge a.csv -o all.csv").fails(1, &["holds another search"]);
    assert_eq!(folder.read("all.csv"), all);
    let cut = folder.with("cut.csv", all.split_inclusive('\n').take(9).collect::<String>());
    cut.run("census --merge cut.csv").fails(1, &["cut.csv", "a row is missing"]);
}

#[test]
fn a_killed_search_keeps_the_soups_that_it_had_saved() {
    let folder = Folder::new();
    let mut search = folder.command(&format!("{SOUPS} --seeds 1..1e12 -o a.csv")).spawn().unwrap();
    common::wait_until(|| folder.path("a.csv").exists() && folder.read("a.csv").contains("block"));
    search.kill().unwrap();
    search.wait().unwrap();
    let last = folder.json("census --merge a.csv")["worlds"].as_u64().unwrap() + 50;
    let search = format!("{SOUPS} --seeds 1..{last}");
    assert_eq!(census(&folder, &format!("{search} -o a.csv")), census(&folder, &search));
}

#[test]
fn an_array_of_soups_has_the_census_of_their_seeds() {
    let folder = Folder::new();
    folder.run("ensemble --size 16 --seeds 0..39 -n 0 --boards a.npy").ok();
    let [given, made] =
        ["census a.npy", &format!("{SOUPS} --seeds 0..39")].map(|it| folder.json(it));
    for field in ["census", "sample_seeds", "longest_lived", "worlds"] {
        assert_eq!(given[field], made[field]);
    }
    folder.run("census a.npy --size 64 --topology torus").fails(2, &["are 16x16"]);
    folder.run(&format!("{SOUPS} --seeds 0..1 -o kept.csv")).ok();
    folder.run("census a.npy -o kept.csv").fails(1, &["holds another search"]);
}

/// The file has version 1 of the format, and must never be written again.
#[test]
fn a_stored_search_goes_on_even_after_a_spreadsheet_has_saved_it() {
    let search = "census --soup-prefix k_swarlife --symmetry D2_+1 --seeds 0..29";
    let stored = include_str!("data/v1-census/a.csv");
    for text in [stored.to_owned(), format!("\u{feff}{}", stored.replace('\n', "\r\n"))] {
        let folder = Folder::new().with("a.csv", text);
        assert_eq!(folder.json("census --merge a.csv")["worlds"], 20);
        assert_eq!(census(&folder, &format!("{search} -o a.csv")), census(&folder, search));
    }
    let folder = Folder::new().with("a.csv", format!("{stored},,\nTotal,543{}", ",".repeat(15)));
    folder.run("census --merge a.csv").fails(1, &["a.csv: line", "\"Total\" is no apgcode"]);
}
