//! `ensemble`, exact transients, and what is recorded along a run.

mod common;

use common::{Folder, signal, wait_until};
use std::process::Stdio;

fn rows(folder: &Folder, name: &str) -> Vec<Vec<String>> {
    folder
        .read(name)
        .lines()
        .skip(1)
        .map(|line| line.split(',').map(str::to_owned).collect())
        .collect()
}

fn bytes(folder: &Folder, name: &str) -> Vec<u8> {
    std::fs::read(folder.path(name)).unwrap()
}

/// The shape in a NumPy file's header, and its cells.
fn array(folder: &Folder, name: &str) -> (String, Vec<u8>) {
    let file = bytes(folder, name);
    let (header, cells) = file.split_at(10 + usize::from(file[8]));
    (
        String::from_utf8_lossy(&header[10..]).split(['(', ')']).nth(1).unwrap().to_owned(),
        cells.to_vec(),
    )
}

#[test]
fn a_row_is_what_run_gives() {
    // The first is a batch. The second is beyond the generations that a search looks at one by one.
    for (world, seeds) in
        [("--size 20x17 --topology klein", 150), ("--size 512 --topology torus", 1)]
    {
        let folder = Folder::new();
        let ensemble =
            format!("ensemble {world} --seeds 1..{seeds} --soup 0.5,0.3 --rule Life --rule 23/36");
        folder.run(&format!("{ensemble} --until-cycle -n 7000 -o a.csv")).ok();
        assert!(folder.read("a.csv").starts_with(
            "rule,density,seed,generation,population,transient,period\nB3/S23,0.5,1,"
        ));
        let rows = rows(&folder, "a.csv");
        assert_eq!(
            (rows.len(), rows[3 * seeds][..3].join(",")),
            (4 * seeds, "B36/S23,0.3,1".to_owned())
        );
        for row in rows.iter().step_by(seeds / 3 + 1) {
            let run = folder.json(&format!(
                "run {world} --rule {} --soup {} --seed {} --until-cycle -n 7000",
                row[0], row[1], row[2]
            ));
            assert_eq!(
                row[3..],
                ["generation", "population", "transient", "period"]
                    .map(|it| run[it].to_string().replace("null", ""))
            );
        }
    }
}

#[test]
fn the_transient_is_exact_though_the_search_goes_further() {
    let folder = Folder::new();
    folder.run("run --soup --size 512 -n 0 -o start.pbm").ok();
    for input in ["--soup --size 512", "start.pbm"] {
        let run = folder.json(&format!("run {input} --topology torus --until-cycle"));
        let [generation, transient, period] =
            ["generation", "transient", "period"].map(|it| run[it].as_u64().unwrap());
        assert_eq!((generation, transient + period), (5949, 5803));
    }
    assert!(folder.json("run --soup --size 9")["transient"].is_null());
}

#[test]
fn the_means_and_their_errors_are_those_of_the_rows() {
    let folder = Folder::new();
    let summary = folder.json("ensemble --size 16 --seeds 5..44 -n 9 -o a.csv");
    let densities: Vec<f64> =
        rows(&folder, "a.csv").iter().map(|row| row[4].parse::<f64>().unwrap() / 256.0).collect();
    let mean = densities.iter().sum::<f64>() / 40.0;
    let error = (densities.iter().map(|it| (it - mean).powi(2)).sum::<f64>() / 39.0 / 40.0).sqrt();
    for (field, expected) in [("mean", mean), ("standard_error", error)] {
        assert!(
            (summary["groups"][0]["final_density"][field].as_f64().unwrap() - expected).abs()
                < 1e-12
        );
    }
    assert!(
        folder
            .run("ensemble --size 16 --seeds 5..44 -n 9")
            .ok()
            .contains(&format!("{mean:.4} ± {error:.4}"))
    );
}

#[test]
fn an_array_of_boards_goes_in_and_comes_out() {
    let folder = Folder::new();
    folder.run("ensemble --size 70x5 --seeds 1..300 -n 0 --boards starts.npy").ok();
    folder
        .run(
            "ensemble --size 70x5 --seeds 1..300 -n 4 --rule Life --rule Seeds --boards direct.npy",
        )
        .ok();
    folder.run("ensemble starts.npy -n 4 --rule Life --rule Seeds --boards ends.npy -o a.csv").ok();
    assert_eq!(array(&folder, "ends.npy"), array(&folder, "direct.npy"));
    assert_eq!(rows(&folder, "a.csv")[301][..4], ["B2/S", "", "1", "4"]);
    folder.run("run --soup --size 70x5 --seed 300 --rule Seeds -n 4 -o last.npy").ok();
    let (shape, cells) = array(&folder, "ends.npy");
    assert!(shape == "600, 5, 70" && cells.ends_with(&array(&folder, "last.npy").1));

    let good = bytes(&folder, "starts.npy");
    let stray = [&good[..128 + 351], &[7], &good[128 + 352..]].concat();
    let damaged = [
        (good[..128 + 700].to_vec(), "cut off at element [2, 0, 0]"),
        (stray, "0 or 1 in element [1, 0, 1]"),
        ([&good[..], &[0]].concat(), "the end of the file"),
        (bytes(&folder, "last.npy"), "found the shape (5, 70)"),
    ];
    for (file, reason) in damaged {
        Folder::new().with("bad.npy", file).run("ensemble bad.npy").fails(1, &["bad.npy", reason]);
    }
}

#[test]
fn nonsense_is_refused() {
    let cases = [
        ("--size 8 --seeds 5..4", "empty"),
        ("--size 8 --seeds 5..", "1..1000"),
        ("--size 8 --seeds 0..18446744073709551615", "2^40"),
        ("--size 8", "--seeds"),
        ("--seeds 1..2", "size"),
        ("--size 8 --seeds 1..2 --topology infinite", "bounded"),
        ("--size 8 --seeds 1..2 --rule Life:T9", "both 8x8 and 9x9"),
        ("--size 8 --seeds 1..2 -o a.rle", "would replace"),
        ("--size 8 --seeds 1..2 -o b --boards b", "both"),
    ];
    for (options, part) in cases {
        let folder = Folder::new().with("a.rle", "o!");
        folder.run(&format!("ensemble {options}")).fails(2, &[part]);
        assert_eq!(folder.names(), ["a.rle"]);
    }
}

#[cfg(unix)]
#[test]
fn an_interrupted_ensemble_goes_on_from_its_rows() {
    let (folder, ensemble) =
        (Folder::new(), "ensemble --size 16 --seeds 1..20000 --soup 0.4,0.5 -n 3000");
    let unbroken = folder.json(&format!("{ensemble} -o whole.csv --boards whole.npy"));
    let command = format!("{ensemble} -o a.csv --boards a.npy --threads 1");
    let length = || folder.path("a.csv").metadata().map_or(0, |file| file.len());
    for name in ["KILL", "INT"] {
        let before = length();
        let mut child =
            folder.command(&command).stderr(Stdio::null()).stdout(Stdio::null()).spawn().unwrap();
        wait_until(|| length() > before + 100);
        signal(name, child.id());
        assert!(
            !child.wait().unwrap().success()
                && folder.read("whole.csv").starts_with(&folder.read("a.csv"))
        );
    }
    folder.run(&format!("{command} --resume --topology torus")).fails(1, &["cannot go on"]);
    let resumed = folder.run(&format!("{command} --json"));
    assert!(resumed.stderr.contains("rows already"));
    assert_eq!(
        serde_json::from_str::<serde_json::Value>(&resumed.stdout).unwrap()["groups"],
        unbroken["groups"]
    );
    assert!(
        bytes(&folder, "a.csv") == bytes(&folder, "whole.csv")
            && bytes(&folder, "a.npy") == bytes(&folder, "whole.npy")
    );
    assert_eq!(folder.read(".a.csv.job"), folder.read(".whole.csv.job"));
}

#[test]
fn more_seeds_can_be_added_but_not_other_boards() {
    let folder = Folder::new();
    folder.run("ensemble --size 16 --seeds 1..90 -n 5 -o whole.csv").ok();
    let folder = Folder::new()
        .with("a.csv", &folder.read("whole.csv")[..700])
        .with("whole.csv", folder.read("whole.csv"));
    folder
        .run("ensemble --size 17 --seeds 1..90 -n 5 -o a.csv --resume")
        .fails(1, &["not what this command gives"]);
    folder.run("ensemble --size 16 --seeds 2..90 -n 5 -o a.csv --resume").fails(1, &["line 2"]);
    folder.run("ensemble --size 16 --seeds 1..90 -n 5 -o a.csv --resume").ok();
    assert_eq!(folder.read("a.csv"), folder.read("whole.csv"));
}

#[test]
fn the_recipe_for_the_density_of_ash_works_at_a_small_size() {
    let guide = include_str!("../../../docs/ensembles.md");
    let recipe = guide.split("```sh\nswarlife ").nth(1).unwrap().split('#').next().unwrap();
    let folder = Folder::new();
    let summary = folder.json(&recipe.replace("\\\n", "").replace("--size 1024", "--size 128"));
    let half =
        summary["groups"].as_array().unwrap().iter().find(|group| group["density"] == 0.5).unwrap();
    let [mean, error] =
        ["mean", "standard_error"].map(|it| half["final_density"][it].as_f64().unwrap());
    assert!((mean - 0.0287).abs() < 4.0 * error && error < 0.001, "{half}");
    assert!(folder.read("ash.svg").contains("standard error"));
}

#[test]
fn births_deaths_and_frames_agree_with_each_other() {
    let folder = Folder::new().with("r.rle", "b2o$2o$bo!");
    for (world, cells) in [
        ("--soup --size 70x9 --topology torus", 630),
        ("r.rle --crop -20,-20,40x41", 1640),
        ("r.rle --crop -20,-20,40x41 --engine hashlife", 1640),
    ] {
        folder.json(&format!(
            "run {world} -n 20 --stats a.csv --columns births,deaths --frames a.npy"
        ));
        let (frames, all) = (array(&folder, "a.npy").1, rows(&folder, "a.csv"));
        let frames: Vec<_> = frames.chunks(cells).collect();
        assert_eq!((frames.len(), all.len()), (21, 21));
        for (generation, row) in all.iter().enumerate() {
            let pairs = || frames[generation.saturating_sub(1)].iter().zip(frames[generation]);
            let counts = [
                generation,
                pairs().filter(|it| *it.1 == 1).count(),
                pairs().filter(|it| it.0 < it.1).count(),
                pairs().filter(|it| it.0 > it.1).count(),
            ];
            assert_eq!(row[..], counts.map(|count| count.to_string()));
        }
        folder.json(&format!(
            "run {world} -n 20 --every 7 --stats b.csv --columns births,deaths -o last.npy"
        ));
        assert_eq!(rows(&folder, "b.csv"), [0, 7, 14, 20].map(|row| all[row].clone()));
        assert_eq!(array(&folder, "last.npy").1, frames[20]);
    }
    folder.run("run r.rle --frames a.npy").fails(2, &["--crop"]);
    folder.run("run r.rle --frames r.rle").fails(2, &["both"]);
}

#[test]
fn a_crop_writes_a_window_and_the_summary_is_of_the_whole() {
    let folder = Folder::new().with("a.txt", ".*..\n..*.\n***.\n");
    assert_eq!(folder.run("run a.txt -n 0 --crop 1,1,2x2").ok(), ".*\n**\n");
    assert_eq!(folder.json("run a.txt -n 0 --crop 1,1,2x2 -o b.txt")["population"], 5);
    assert!(folder.run("run a.txt --crop 3,0,2x1").stderr.contains("outside the 4x3 board"));
}
