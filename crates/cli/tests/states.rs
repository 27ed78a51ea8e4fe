//! Rules with more than two states, as the program's users meet them.

mod common;

use common::{Folder, finish, wait_until};
use serde_json::{Value, json};
use std::fs;

/// Small boards and rule files, with what Golly 5.1 makes of them in `expected.tsv`.
const CASES: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/data/states");

/// A rule in which every live cell goes from state 1 to 2 to 3, and then swaps between 2 and 3.
const AGEING: &str = "@RULE Ageing\n@TABLE\nn_states:4\nneighborhood:oneDimensional\n\
    symmetries:none\nvar a={0,1,2,3}\nvar b={a}\n1,a,b,2\n2,a,b,3\n3,a,b,2\n\
    @COLORS\n0 1 2 3\n1 255 0 0\n2 0 255 0\n3 0 0 255\n@NAMES\n2 adult\n";
const THREE_AGES: &str = "x = 4, y = 1, rule = Ageing\nAB.C!\n";

/// Returns a folder that holds a copy of every case.
fn with_cases() -> Folder {
    let files = fs::read_dir(CASES).unwrap().map(Result::unwrap);
    files.fold(Folder::new(), |folder, file| {
        folder.with(file.file_name().to_str().unwrap(), fs::read(file.path()).unwrap())
    })
}

fn with_ageing() -> Folder {
    Folder::new().with("Ageing.rule", AGEING).with("a.rle", THREE_AGES)
}

/// Returns the elements of a NumPy array of bytes.
fn elements(folder: &Folder, name: &str) -> Vec<u8> {
    let bytes = fs::read(folder.path(name)).unwrap();
    bytes[10 + usize::from(u16::from_le_bytes([bytes[8], bytes[9]]))..].to_vec()
}

/// Starts `run` with a checkpoint in `a.swl`, and kills it once the checkpoint exists.
fn kill_after_a_checkpoint(folder: &Folder, run: &str) {
    let command = format!("{run} -q --checkpoint a.swl --checkpoint-every 1ms");
    let mut child = folder.command(&command).spawn().unwrap();
    wait_until(|| folder.path("a.swl").exists());
    child.kill().and_then(|()| child.wait()).unwrap();
}

/// Moves the target of the checkpoint `a.swl` to `more` generations after its own, and returns it.
fn shorten_the_run(folder: &Folder, more: u64) -> u64 {
    let mut universe = swarlife::Universe::open(folder.path("a.swl")).unwrap();
    let mut metadata = universe.metadata().clone();
    metadata.target = Some(metadata.generation + more);
    let file = fs::File::create(folder.path("a.swl")).unwrap();
    let cells = universe.view().unwrap();
    swarlife_formats::write(file, swarlife_formats::Format::Swl, cells, &metadata).unwrap();
    metadata.generation + more
}

#[test]
fn every_engine_that_takes_a_case_agrees_with_golly() {
    let folder = with_cases();
    for row in folder.read("expected.tsv").lines().skip(1) {
        let [file, generations, population, size, counts] = row.split('\t').collect::<Vec<_>>()[..]
        else {
            panic!("{row}")
        };
        let info = folder.json(&format!("info {file}"));
        let is_bounded = !info["bounds"].is_null();
        let has_a_long_range = info["rule"].as_str().unwrap().starts_with('R');
        let mut digests = Vec::new();
        for engine in ["auto", "naive", "sparse", if is_bounded { "dense" } else { "hashlife" }] {
            let run = format!("run {file} --keep-marks -n {generations} --engine {engine}");
            let outcome = folder.run(&format!("{run} -o end.rle --json"));
            let is_refused = engine == if is_bounded { "sparse" } else { "hashlife" };
            if is_refused && has_a_long_range {
                outcome.fails(1, &[engine, "Larger than Life"]);
                continue;
            }
            if engine == "sparse" && file.contains("klein") {
                outcome.fails(1, &["sparse", "Klein"]);
                continue;
            }
            let summary: Value = serde_json::from_str(&outcome.ok()).unwrap();
            let found = (1..).zip(summary["cells_by_state"].as_array().unwrap());
            let found: Vec<_> =
                found.filter(|it| it.1 != 0).map(|(state, it)| format!("{state}:{it}")).collect();
            assert_eq!(found.join(" "), counts, "{run}");
            assert_eq!(summary["population"].to_string(), population, "{run}");
            digests.push(summary["digest"].clone());
        }
        assert!(digests.iter().all(|digest| *digest == digests[0]), "{file}");
        let end = folder.json("info end.rle --keep-marks --topology infinite");
        assert_eq!(format!("{}x{}", end["width"], end["height"]), size, "{file}");
    }
}

#[test]
fn a_refusal_names_an_engine_that_works() {
    let folder = with_ageing().with("b.rle", "x = 3, y = 1\n3o!");
    for (world, engine) in [
        ("a.rle", "set"),
        ("a.rle --size 9", "lookup"),
        ("a.rle --size 9", "swar"),
        ("b.rle --rule B0/S", "set"),
    ] {
        let outcome = folder.run(&format!("run {world} --engine {engine}"));
        assert!(!outcome.stderr.contains("--size"), "{outcome:?}");
        outcome.fails(1, &[engine, "use --engine auto"]);
        folder.run(&format!("run {world} --engine auto")).ok();
    }
}

#[test]
fn a_rule_is_looked_for_in_each_place_in_order() {
    let with_states = |states: u8| AGEING.replace("n_states:4", &format!("n_states:{states}"));
    let mut folder = Folder::new();
    for (name, states) in [("beside", 5), ("first", 6), ("second", 7), ("variable", 8)] {
        fs::create_dir(folder.path(name)).unwrap();
        folder = folder.with(&format!("{name}/Ageing.rule"), with_states(states));
    }
    let folder = folder
        .with("a.rle", THREE_AGES)
        .with("beside/a.rle", THREE_AGES)
        .with("beside/inside.rle", format!("{THREE_AGES}{AGEING}"));
    let states = |arguments: &str| {
        let mut command = folder.command(&format!("info {arguments} --json"));
        command.env("SWARLIFE_RULES", "variable");
        serde_json::from_str::<Value>(&finish(command, "").ok()).unwrap()["states"].clone()
    };
    for rule in ["", "--rule Ageing", "--rule Ageing:T9,9"] {
        let paths = "--rule-path first --rule-path second";
        assert_eq!(states(&format!("beside/inside.rle {rule} {paths}")), 4, "{rule}");
        assert_eq!(states(&format!("beside/a.rle {rule} {paths}")), 5, "{rule}");
        assert_eq!(states(&format!("a.rle {rule} {paths}")), 6, "{rule}");
        assert_eq!(states(&format!("a.rle {rule}")), 8, "{rule}");
    }
    assert_eq!(states("beside/inside.rle --rule second/Ageing.rule:T9,9"), 7);
    assert_eq!(states("--soup --size 5 --rule LifeHistory"), 2);
    assert_eq!(states("--soup --size 5 --rule LifeHistory --keep-marks"), 7);
    assert_eq!(folder.json("info beside/inside.rle --rule Ageing:T9,8")["bounds"], "T9,8");
}

#[test]
fn a_bad_rule_is_wrong_usage_in_every_command() {
    let folder = Folder::new().with("Bad.rule", AGEING.replace("1,a,b,2", "1,a,c,2"));
    let soups = ["run", "info", "identify", "census", "render -o a.png", "bench", "verify"];
    for command in soups.into_iter().chain(["ensemble --seeds 1"]) {
        let run = |rule| folder.run(&format!("{command} --soup --size 8 --rule {rule}"));
        run("Nothing --rule-path there").fails(2, &["Nothing.rule", "there"]);
        run("Bad.rule").fails(2, &["Bad.rule", "line 8"]);
    }
    folder.with("a.rle", THREE_AGES).run("run a.rle").fails(1, &["a.rle", "Ageing.rule"]);
}

#[test]
fn a_format_without_states_is_refused_before_the_run_and_is_never_the_default() {
    let folder = with_ageing().with("b.txt", "**.\n...\n");
    for output in ["-o a.txt", "-o a.pbm.gz", "--to text", "--to cells --crop 0,0,2x2"] {
        let run = format!("run --soup --size 64 --rule /2/3 -n 1e15 --stats a.csv {output}");
        folder.run(&run).fails(2, &["only two states", "rle"]);
    }
    assert_eq!(folder.names(), ["Ageing.rule", "a.rle", "b.txt"]);
    assert!(folder.run("run a.rle -o a.mc").stderr.contains("only the name of the rule Ageing"));
    assert!(folder.run("run b.txt --rule Ageing").ok().contains("\n2B!"));
    assert!(folder.run("run --soup --size 9 --rule /2/3 -o -").ok().contains("rule = /2/3"));
}

#[test]
fn statistics_frames_crops_and_descriptions_keep_the_states() {
    let folder = with_ageing();
    let outputs = "--stats a.csv --columns states,deaths --frames a.npy --crop 1,0,3x1 -o b.npy";
    let summary = folder.run(&format!("run a.rle --size 4x1 -n 2 {outputs}")).stderr;
    assert!(summary.contains("1 in state 2; 2 in state 3"), "{summary}");
    let heading = "generation,population,state_1,state_2,state_3,deaths\n";
    assert_eq!(folder.read("a.csv"), format!("{heading}0,3,1,1,1,0\n1,3,0,2,1,0\n2,3,0,1,2,0\n"));
    assert_eq!(elements(&folder, "a.npy"), [2, 0, 3, 3, 0, 2, 2, 0, 3]);
    assert_eq!(elements(&folder, "b.npy"), [2, 0, 3]);
    assert_eq!(folder.json("info a.rle")["cells_by_state"], json!([1, 1, 1]));
    assert!(folder.run("info a.rle").ok().contains("1 in state 2 (adult)"));
    folder.run("run --soup 1 --size 2 -n 0 --stats b.csv --columns states").ok();
    assert_eq!(folder.read("b.csv"), "generation,population,state_1\n0,4,4\n");
}

#[test]
fn a_killed_run_resumes_without_its_rule_file_and_ends_as_an_unbroken_one() {
    for world in [
        "table1.rle --size 50x40",
        "table1.rle --crop -5,-5,20x20",
        "history.rle --keep-marks --size 50x40",
        "--soup --size 40 --rule 345/2/256",
    ] {
        let (folder, unbroken) = (with_cases(), with_cases());
        let run =
            format!("run {world} --stats a.csv --columns births,states --frames a.npy -o b.rle");
        kill_after_a_checkpoint(&folder, &format!("{run} -n 1e12 --every 1"));
        fs::remove_file(folder.path("Table1.rule")).unwrap();
        let target = shorten_the_run(&folder, 5);
        folder.run("resume a.swl").ok();
        unbroken.run(&format!("{run} -n {target}")).ok();
        for name in ["a.csv", "a.npy", "b.rle"] {
            assert!(folder.read(name) == unbroken.read(name), "{name} of {world}");
        }
    }
}

#[test]
fn a_checkpoint_with_states_is_recognised_by_a_new_run() {
    let folder = with_ageing();
    kill_after_a_checkpoint(&folder, "run a.rle --size 9 --engine naive -n 1e15");
    let warning = folder.run("run a.rle --checkpoint a.swl").stderr;
    assert!(warning.contains("an unfinished run"), "{warning}");
    for _ in 0..2 {
        folder.run("run a.rle --checkpoint a.state").ok();
    }
}

#[test]
fn a_transient_is_exact_when_the_first_board_has_states() {
    // The cell is in state 60, and so reaches state 0 after 140 generations.
    let folder = Folder::new().with("a.rle", "x = 1, y = 1, rule = /2/200:T8,8\nqL!\n");
    let summary = folder.json("run a.rle --until-cycle");
    assert_eq!((&summary["transient"], &summary["period"]), (&json!(140), &json!(1)));

    folder.run("run a.rle --until-cycle -n 3 --checkpoint a.swl").ok();
    shorten_the_run(&folder, 1 << 20);
    assert_eq!(folder.json("resume a.swl")["transient"], 140);
}

#[test]
fn a_resumed_run_with_b0_on_the_infinite_plane_keeps_its_parity() {
    let (folder, run) = (Folder::new(), "run --soup --size 12 --topology infinite --rule B013/S2");
    for first in [3, 4] {
        folder.run(&format!("{run} -n {first} --checkpoint a.swl")).ok();
        let target = shorten_the_run(&folder, 5);
        let unbroken = folder.json(&format!("{run} -n {target}"));
        assert_eq!(folder.json("resume a.swl")["digest"], unbroken["digest"]);
    }
}

#[test]
fn an_ensemble_reads_and_writes_boards_with_states() {
    let (folder, soup) = (with_cases(), "--size 20x9 --rule Table1.rule --soup 0.4");
    folder.run(&format!("ensemble {soup} --seeds 1..3 -n 2 --boards a.npy")).ok();
    folder.run("ensemble a.npy --rule Table1 -n 3 --boards b.npy").ok();
    folder.run(&format!("run {soup} --seed 3 -n 5 -o alone.npy")).ok();
    let alone = elements(&folder, "alone.npy");
    assert!(alone.iter().any(|&state| state > 1));
    assert_eq!(elements(&folder, "b.npy")[2 * 180..], alone);
    folder.run("ensemble a.npy --rule Table1 --rule Life").fails(1, &["a.npy"]);
}

#[test]
fn an_ensemble_does_not_go_on_under_a_changed_rule_file() {
    let rule = AGEING.replace("@RULE Ageing", "@RULE Age,ing");
    let folder = Folder::new().with("a.rule", &rule);
    let ensemble = "ensemble --size 8 --seeds 1..3 -n 4 -o a.csv --resume --rule /2/3";
    folder.run(ensemble).ok();
    folder.run(&format!("{ensemble} --rule a.rule")).ok();
    let longer = format!("{ensemble} --rule a.rule --rule WireWorld");
    folder.run(&longer).ok();
    let rows = folder.read("a.csv");
    assert!(rows.lines().count() == 10 && rows.contains("\nAge_ing,0.5,1,4,"), "{rows}");
    // This change alters no population, so only the record can show it.
    let folder = folder.with("a.rule", rule.replace("3,a,b,2", "3,a,b,1"));
    folder.run(&longer).fails(1, &["rule file of Age_ing has changed"]);
    assert_eq!(folder.read("a.csv"), rows);
}

#[test]
fn a_picture_has_the_colours_of_the_rule() {
    let folder = with_ageing();
    folder.run("render a.rle --size 4x1 --scale 1 -o a.png").ok();
    let file = std::io::BufReader::new(fs::File::open(folder.path("a.png")).unwrap());
    let mut decoder = png::Decoder::new(file);
    decoder.set_transformations(png::Transformations::EXPAND);
    let mut pixels = [0; 12];
    decoder.read_info().unwrap().next_frame(&mut pixels).unwrap();
    assert_eq!(pixels, [255, 0, 0, 0, 255, 0, 1, 2, 3, 0, 0, 255]);
}

#[cfg(unix)]
#[test]
fn watch_has_the_colours_of_the_rule() {
    if std::process::Command::new("tmux").arg("-V").output().is_err() {
        return swarlife_tests::skip("watch", "tmux is not installed");
    }
    let script = format!("NO_COLOR= COLORTERM=truecolor '{}' watch a.rle --paused", common::BINARY);
    let folder = with_ageing().with("script", script);
    let tmux = |words: &str| folder.shell(&format!("tmux -u -f /dev/null -S socket {words}"));
    tmux("new-session -d -x 100 -y 24 sh script").ok();
    wait_until(|| {
        let screen = tmux("capture-pane -e -p").stdout;
        ["2;255;0;0", "2;0;255;0", "2;0;0;255", "2;1;2;3"].iter().all(|it| screen.contains(it))
    });
    tmux("send-keys q").ok();
}

#[test]
fn identify_finds_a_spaceship_and_census_refuses() {
    let folder = Folder::new().with("a.rle", "x = 2, y = 2, rule = /2/3\n2A$2B!\n");
    let found = folder.json("identify a.rle");
    assert_eq!((&found["period"], &found["displacement"]), (&json!(1), &json!([0, -1])));
    for world in ["a.rle", "--soup --size 8 --seeds 1..4 --rule /2/3"] {
        folder.run(&format!("census {world}")).fails(1, &["a census", "two states", "/2/3"]);
    }
    for command in ["identify", "census", "census --seeds 1..4", "identify --engine set"] {
        let world = "--soup --size 8 --topology infinite --rule B0/S";
        let outcome = folder.run(&format!("{command} {world}"));
        assert!(!outcome.stderr.contains("--"), "{outcome:?}");
        outcome.fails(1, &["B0"]);
    }
}
