//! Tests that compare several ranks with one process, under rules with more states or a longer range.

use super::{SHARED_MEMORY, alone, assert_same, disturb, folder, launch, on};

/// A table with five states, under which a soup soon has them all.
const RULE_FILE: &str = "@RULE Chase
@TABLE
n_states:5
neighborhood:vonNeumann
symmetries:rotate4
var a={0,1,2,3,4}
var b={a}
var c={a}
var d={a}
0,1,0,a,b,1
1,a,b,c,d,2
2,1,a,b,c,4
2,a,b,c,d,3
3,a,b,c,d,0
4,3,a,b,c,1
4,a,b,c,d,0
";
const CELLS: &str = "A.B.D$.CA.A$D..BA$2A.C!";

#[test]
fn files_statistics_and_cycles_keep_every_state() {
    let folder = folder()
        .with("marks.rle", "x = 5, y = 4, rule = LifeSuper:T20,12\n.2C.H$CI2.F$.M$3.2A!")
        // The ring's live cells never change, so only its states show its period.
        .with("ring.rle", "x = 6, y = 3, rule = WireWorld:P8,3\n.BA2C$C4.C$.4C!");
    alone(&folder, "run --soup --rule 345/2/6:T131,77 -n 9 -o @in.swl");
    let cases = [
        (2, "@in.swl -n 40 --every 7", "--halo 5", "swl"),
        (
            3,
            "@in.swl -n 9 --every 3 --columns births,deaths,states --crop 60,-3,70x50",
            "--halo 2",
            "npy",
        ),
        (3, "--soup --size 70x31 --rule 12345/45678/200 -n 150", "--halo 4", "rle"),
        (3, "--soup --rule Bosco:T90,77 -n 21 --every 5", "--halo 2", "swl"),
        // Only two of the ranks can have as many rows as this rule reaches.
        (3, "--soup --rule R7,C4,S20-60,B25-40,NN:P90,19 -n 6", "", "rle"),
        (3, "--soup --rule R1,C0,S3-5,B4-6,NL:T67,35 -n 20", "--halo 3", "rle"),
        (3, "@marks.rle -n 30", "--halo 3", "swl"),
        (3, "@ring.rle --until-cycle", "--halo 1", "rle"),
    ];
    for (ranks, arguments, own, extension) in cases {
        alone(&folder, &format!("run {arguments} --stats @a.csv -o @a.{extension}"));
        let arguments =
            format!("run {} {own} --stats b.csv -o b.{extension}", arguments.replace('@', ""));
        let summary = folder.json(&on(ranks, &arguments));
        assert_same(&folder, "a.csv", "b.csv");
        assert_same(&folder, &format!("a.{extension}"), &format!("b.{extension}"));
        if arguments.contains("--until-cycle") {
            assert_eq!([&summary["period"], &summary["transient"]], [10, 0]);
        }
    }

    let summary = folder.json(&on(3, "run in.swl -n 11"));
    let mut universe = swarlife_universe::Builder::default().open(folder.path("in.swl")).unwrap();
    universe.advance(11).unwrap();
    assert_eq!(summary["digest"], universe.digest().unwrap().to_string());
    assert_eq!(summary["cells_by_state"], serde_json::json!(universe.cells_by_state().unwrap()));
}

#[test]
fn only_the_leader_needs_the_rule_file() {
    // Rank 0 has the rule, rank 1 has another of the same name, and rank 2 has none.
    let script = "SWARLIFE_RULES=rules$OMPI_COMM_WORLD_RANK exec ./swarlife-mpi \"$@\"";
    let folder = folder().with("rank", script);
    for (name, text) in [("rules0", RULE_FILE), ("rules1", &RULE_FILE.replace("d,3", "d,0"))] {
        std::fs::create_dir(folder.path(name)).unwrap();
        std::fs::write(folder.path(name).join("Chase.rule"), text).unwrap();
    }
    let cases = [(":T20,9", " --size 20x9"), ("", " --size 21x10"), ("", " --rule Chase:T22,11")];
    for (suffix, options) in cases {
        for name in ["in.rle", "rules0/in.rle"] {
            let pattern = format!("x = 5, y = 4, rule = Chase{suffix}\n{CELLS}");
            std::fs::write(folder.path(name), pattern).unwrap();
        }
        alone(&folder, &format!("run @rules0/in.rle{options} -n 12 -o @a.swl"));
        let launch = launch(3, SHARED_MEMORY);
        folder.run(&format!("{launch} sh rank run in.rle{options} -n 12 -o b.swl")).ok();
        assert_same(&folder, "a.swl", "b.swl");
    }
}

#[test]
fn a_checkpoint_resumes_without_the_rule_file_on_other_ranks_and_in_one_process() {
    let pattern = format!("x = 5, y = 4, rule = Chase:T200,150\n{CELLS}");
    let folder = folder().with("Chase.rule", RULE_FILE).with("in.rle", pattern);
    alone(&folder, "run @in.rle -n 4000 -o @whole.rle");
    let first = "run in.rle -n 4000 --halo 1 --checkpoint a.swl --checkpoint-every 10ms";
    assert_eq!(disturb(&folder, 3, first, "TERM").code, Some(143));
    std::fs::remove_file(folder.path("Chase.rule")).unwrap();
    std::fs::copy(folder.path("a.swl"), folder.path("copy.swl")).unwrap();
    folder.run(&on(2, "resume a.swl --checkpoint-every 1m -o a.rle")).ok();
    alone(&folder, "resume @copy.swl --checkpoint-every 1m -o @copy.rle");
    assert_same(&folder, "a.rle", "whole.rle");
    assert_same(&folder, "copy.rle", "whole.rle");
}

#[test]
fn the_gpu_engine_refuses_by_name() {
    let outcome = folder().run(&on(2, "run --soup --size 9 --rule /2/3 --engine gpu"));
    outcome.fails(1, &["gpu engine", "more than two states"]);
}
