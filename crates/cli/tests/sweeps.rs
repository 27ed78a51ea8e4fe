//! Ensembles over lists of sizes, rules and noise, with their time series.

mod common;

use common::Folder;

/// Returns the fields of each row of a CSV file, after its heading.
fn rows(text: &str) -> Vec<Vec<&str>> {
    text.lines().skip(1).map(|line| line.split(',').collect()).collect()
}

#[test]
fn each_row_of_a_sweep_is_the_board_that_run_gives() {
    let folder = Folder::new();
    let sweep = "--sizes 9,70x5 --update-probability 0.6,1 --noise 0,0.02 --noise-seed 3";
    let table = folder.run(&format!("ensemble {sweep} --seeds 1..70 -n 12 -o -")).ok();
    assert!(table.starts_with("size,rule,density,update_probability,noise,seed,generation,"));
    assert_eq!(rows(&table).len(), 560);
    for row in rows(&table).into_iter().step_by(37) {
        let [size, _, _, update, noise, seed, _, population, ..] = row[..] else { panic!() };
        let noise_seed = (3 << 32) + seed.parse::<u64>().unwrap();
        let noise =
            format!("--update-probability {update} --noise {noise} --noise-seed {noise_seed}");
        let alone = folder.json(&format!("run --soup --seed {seed} --size {size} {noise} -n 12"));
        assert_eq!(alone["population"].to_string(), population, "{row:?}");
    }
}

#[test]
fn a_list_of_rules_gives_the_rows_of_each_rule_alone_however_it_was_saved() {
    let list = "\u{feff}# a survey\r\nB3/S23\r\n\r\n  HighLife  # a name\r\nB0123/S45\r\nB2-a/S12\r\n/2/3\r\nB2/S34H\r\nB1/S1";
    let folder = Folder::new().with("rules.txt", list).with("bad.txt", "B3/S23\nB9/S\n");
    for length in ["-n 30", "-n 400 --until-cycle"] {
        let job = format!("ensemble --size 8 --topology torus --seeds 1..20 {length} -o -");
        let rules = "Life HighLife B0123/S45 B2-a/S12 /2/3 B2/S34H B1/S1".replace(' ', " --rule ");
        let alone = folder.run(&format!("{job} --engine dense --rule {rules}")).ok();
        assert_eq!(folder.run(&format!("{job} --rules rules.txt")).ok(), alone);
    }
    folder.run("ensemble --size 8 --seeds 1 --rules bad.txt").fails(1, &["bad.txt: line 2", "B9"]);
}

#[test]
fn all_rules_are_run_and_a_survey_says_where_it_gave_up() {
    let folder = Folder::new().with("rules.txt", "B3/S23\nB34/S34\n");
    let table = folder.run("ensemble --rules all --size 4 --seeds 5 -n 3 -o - -q").ok();
    let all = rows(&table);
    assert_eq!((all.len(), all[0][0], all[8 + (12 << 9)][0]), (1 << 18, "B/S", "B3/S23"));
    for row in all.iter().step_by(26_003) {
        let alone = folder.json(&format!("run --soup --seed 5 --size 4 -n 3 --rule {}", row[0]));
        assert_eq!(alone["population"].to_string(), row[4]);
    }
    let survey = "ensemble --rules rules.txt --size 24 --topology torus --seeds 1..3 --until-cycle";
    let said = folder.run(survey).stderr;
    assert!(said.contains("3 boards in 1 group had not repeated by generation 10,000"), "{said}");
}

#[test]
fn a_time_series_has_the_means_of_the_boards_own_statistics() {
    let folder = Folder::new();
    let mut own = Vec::new();
    for seed in 1..=40 {
        let run = format!("run --soup 0.2 --seed {seed} --size 6 -n 15 --stats s.csv");
        folder.run(&format!("{run} --columns births,deaths")).ok();
        let last: Vec<f64> =
            rows(&folder.read("s.csv"))[15].iter().map(|it| it.parse().unwrap()).collect();
        own.push([last[1] / 36.0, (last[2] + last[3]) / 36.0]);
    }
    let summary = |column: usize| {
        let values = || own.iter().map(move |both: &[f64; 2]| both[column]);
        let mean = values().sum::<f64>() / 40.0;
        let variance = values().map(|it| (it - mean).powi(2)).sum::<f64>() / 39.0;
        [mean, (variance / 40.0).sqrt(), values().filter(|&it| it > 0.0).count() as f64 / 40.0]
    };
    let ([density, density_error, alive], [activity, activity_error, active]) =
        (summary(0), summary(1));
    assert!(0.0 < active && active < alive && alive < 1.0);
    for engine in ["auto", "dense"] {
        let job = format!("ensemble --soup 0.2 --seeds 1..40 --size 6 -n 19 --engine {engine}");
        let table = folder.run(&format!("{job} --stats - --times 15,0 --stats-plot a.svg")).ok();
        let found = rows(&table);
        assert_eq!((&found[0][2..4], found[0][6]), (&["0", "40"][..], ""));
        let expected = [density, density_error, activity, activity_error, alive, active];
        for (found, expected) in found[1][4..].iter().zip(expected) {
            assert!((found.parse::<f64>().unwrap() - expected).abs() < 1e-12, "{table}");
        }
    }
    assert!(folder.read("a.svg").contains("Mean density over time"));
    folder
        .run("ensemble --seeds 1 --size 6 -n 9 --stats a.csv --times 10")
        .fails(2, &["after the end"]);
    folder.run("ensemble --seeds 1 --size 6 --every 2").fails(2, &["--stats"]);
}

#[test]
fn seeds_can_be_added_to_every_group() {
    let job = "ensemble --size 12 --soup 0.3,0.5 --noise 0,0.1 -n 30 -o a.csv --boards a.npy";
    let series = "--stats s.csv --per-decade 3";
    let (folder, fresh) = (Folder::new(), Folder::new());
    fresh.run(&format!("{job} {series} --seeds 1..50")).ok();
    folder.run(&format!("{job} --seeds 1..7")).ok();
    let first = folder.run(&format!("{job} {series} --seeds 1..20 --resume"));
    assert!(first.stderr.contains("running 28 boards again"), "{first:?}");
    folder
        .run(&format!("{job} {series} --seeds 1..50 --resume --noise-seed 2"))
        .fails(1, &["noise_seed"]);
    let second = folder.run(&format!("{job} {series} --seeds 1..50 --resume"));
    assert!(second.stderr.contains("has 80 of the 200") && !second.stderr.contains("again"));
    assert_eq!(folder.names(), fresh.names());
    for name in fresh.names() {
        assert!(folder.read(&name) == fresh.read(&name), "{name} differs");
    }
}

#[test]
fn a_table_that_was_left_while_seeds_were_being_added_is_finished_in_order() {
    let job = "ensemble --size 12 --soup 0.3,0.5,0.6 --seeds 1..4 -n 30 -o a.csv";
    let fresh = Folder::new();
    fresh.run(job).ok();
    let whole = fresh.read("a.csv");
    let lines: Vec<_> = whole.split_inclusive('\n').collect();
    let folder =
        Folder::new().with("a.csv", [0, 1, 2, 5, 6, 9, 10, 3, 4, 7].map(|at| lines[at]).concat());
    assert!(folder.run(&format!("{job} --resume")).stderr.contains("has 9 of the 12"));
    assert_eq!(folder.read("a.csv"), whole);
}

#[test]
fn a_chart_with_more_lines_than_colours_is_refused() {
    let sweep = "ensemble --sizes 8,9,10,11 --noise 0.1,0.2 --seeds 1..2 -n 1 --plot a.svg";
    Folder::new().run(&format!("{sweep} --soup 0.1,0.2,0.3")).ok();
    Folder::new().run(&format!("{sweep} --soup 0.1,0.2,0.3,0.4")).fails(2, &["needs 16"]);
}
