//! Tests of ranks on GPUs: CUDA through the stand-in for its driver, and wgpu on lavapipe.

use super::{
    Folder, SHARED_MEMORY, alone, assert_same, check_soups_with, disturb_with, launch, on,
};

/// The options for a soup that never settles, so that one wrong cell is never lost.
const WORLD: &str = "--soup --rule B1357/S02468 --size 640x300 --topology torus";

/// Returns a folder with two scripts that start a rank: `cuda` on the stand-in, and `wgpu` on Vulkan.
/// With `cuda`, the variables in `env0`, `env1` and so on are given to that rank.
fn folder() -> Folder {
    let cuda = r#"rank=$OMPI_COMM_WORLD_RANK; echo $$ > pid$rank; unset CUDA_VISIBLE_DEVICES
        export LD_LIBRARY_PATH=$PWD CUDA_STAND_IN_CARDS=3 CUDA_STAND_IN_LOG=log$rank
        exec env $(cat env$rank 2>/dev/null) ./swarlife-mpi "$@""#;
    let wgpu = r#"unset WGPU_BACKEND; exec ./swarlife-mpi "$@" --device wgpu"#;
    let folder = super::folder().with("cuda", cuda).with("wgpu", wgpu);
    std::os::unix::fs::symlink(cuda_stand_in::library(), folder.path("libcuda.so.1")).unwrap();
    folder
}

fn through(script: &str, ranks: usize, arguments: &str) -> String {
    format!("{} sh {script} {arguments} --engine gpu", launch(ranks, SHARED_MEMORY))
}

#[test]
fn the_small_soups_are_reproduced_on_two_and_three_gpus() {
    let checked = check_soups_with(&folder(), |row, updates, arguments| {
        // Lavapipe takes seconds to compile the kernels, so it gets only some of the rows.
        let scripts = if row % 9 == 4 { &["cuda", "wgpu"][..] } else { &["cuda"] };
        let scripts = scripts.iter().filter(|_| updates < 1e9);
        scripts.map(|script| through(script, 2 + row % 2, arguments)).collect()
    });
    assert_eq!(checked, 42);
}

#[test]
#[ignore = "takes minutes; run `cargo test --release -p swarlife-mpi -- --ignored`"]
fn most_soups_are_reproduced_on_two_and_three_gpus_of_both_kinds() {
    let checked = check_soups_with(&folder(), |_, updates, arguments| {
        let launches = [("cuda", 2), ("cuda", 3), ("wgpu", 2), ("wgpu", 3)].into_iter();
        let launches = launches.filter(|_| updates < 1e10);
        launches.map(|(script, ranks)| through(script, ranks, arguments)).collect()
    });
    assert_eq!(checked, 160);
}

#[test]
fn files_statistics_and_cycles_equal_those_of_one_process() {
    let folder = folder().with("r.cells", "!R\n.OO\nOO\n.O\n");
    let cases = [
        (format!("{WORLD} -n 100 --every 7"), "", "swl"),
        // These halos are too deep for the exchange to overlap with computing.
        (format!("{WORLD} -n 170 --every 1"), "--halo 80", "rle"),
        ("--soup --size 131x77 --rule B0246/S1358 -n 30 --every 1".to_owned(), "--halo 5", "pbm"),
        ("@r.cells --size 40x31 --until-cycle".to_owned(), "--halo 3", "swl"),
        (format!("{WORLD} -n 20 --every 3 --columns births,deaths --crop 60,-3,70x50"), "", "pbm"),
    ];
    for (arguments, halo, extension) in cases {
        alone(&folder, &format!("run {arguments} --stats @a.csv -o @a.{extension}"));
        let arguments = arguments.replace('@', "");
        let arguments = format!("run {arguments} {halo} --stats b.csv -o b.{extension}");
        let summary = folder.json(&through("cuda", 3, &arguments));
        assert_eq!([&summary["engine"], &summary["device"]], ["gpu", "cuda:0"]);
        assert_same(&folder, "a.csv", "b.csv");
        assert_same(&folder, &format!("a.{extension}"), &format!("b.{extension}"));
    }
}

#[test]
fn each_rank_takes_a_card_by_its_place_and_sharing_gets_one_warning() {
    let cards_and_warnings = |folder: Folder, ranks: usize, options: &str| {
        let arguments = format!("{} sh cuda run {WORLD} {options}", launch(ranks, SHARED_MEMORY));
        let outcome = folder.run(&arguments);
        assert_eq!(outcome.code, Some(0), "{outcome:?}");
        let opened = |rank| {
            let log =
                std::fs::read_to_string(folder.path(&format!("log{rank}"))).unwrap_or_default();
            log.lines().filter_map(|line| line.strip_prefix("open ")).collect::<String>()
        };
        ((0..ranks).map(opened).collect::<String>(), outcome.stderr.matches("share a GPU").count())
    };
    assert_eq!(cards_and_warnings(folder(), 3, "--engine gpu"), ("012".into(), 0));
    assert_eq!(cards_and_warnings(folder(), 4, "--device cuda"), ("0120".into(), 1));
    assert_eq!(cards_and_warnings(folder(), 2, "--device cuda:2"), ("22".into(), 1));
    assert_eq!(cards_and_warnings(folder(), 2, ""), (String::new(), 0));
    // A scheduler may show each rank only its own card, which all then call cuda:0.
    let bound =
        folder().with("env0", "CUDA_VISIBLE_DEVICES=2").with("env1", "CUDA_VISIBLE_DEVICES=1");
    assert_eq!(cards_and_warnings(bound, 2, "--engine gpu"), ("21".into(), 0));
}

#[test]
fn only_halos_and_receipts_cross_to_the_host_in_a_round() {
    let bytes = |rounds: usize| {
        let folder = folder();
        folder.run(&through("cuda", 2, &format!("run {WORLD} --halo 8 -n {}", 8 * rounds))).ok();
        let log = folder.read("log1");
        // The number of receipts depends on the clock, so they are left out. Each has 512 bytes.
        let transfers = || log.lines().filter(|line| *line != "download 512");
        ["download ", "upload "].map(|way| {
            transfers()
                .filter_map(|line| line.strip_prefix(way)?.parse::<usize>().ok())
                .sum::<usize>()
        })
    };
    let (two, three) = (bytes(2), bytes(3));
    let halos = 2 * 8 * 640 / 8;
    assert_eq!([three[0] - two[0], three[1] - two[1]], [halos; 2]);
}

#[test]
fn a_missing_small_or_failing_card_ends_the_job_with_one_message_that_names_the_rank() {
    let run = format!("run {WORLD} -n 3000");
    let digest = super::folder().json(&on(1, &run))["digest"].clone();
    let cases = [
        (1, "CUDA_VISIBLE_DEVICES=", "no device is detected"),
        (0, "CUDA_STAND_IN_FAULT=busy", "cannot be opened"),
        (2, "CUDA_STAND_IN_FAULT=memory=100000", "only 97.7 KiB is available"),
        (0, "CUDA_STAND_IN_FAULT=launch=900", "a launch failed"),
        (2, "CUDA_STAND_IN_FAULT=drop-launch=900", "dropped or killed"),
        (1, "CUDA_STAND_IN_FAULT=download=900", "a launch failed"),
    ];
    for (rank, variable, part) in cases {
        let folder = folder().with(&format!("env{rank}"), variable);
        let outcome = folder.run(&through(
            "cuda",
            3,
            &format!("{run} --checkpoint a.swl --checkpoint-every 1ms"),
        ));
        assert_eq!(outcome.stderr.matches("error:").count(), 1, "{outcome:?}");
        assert_eq!(outcome.stderr.matches(&format!("rank {rank} on")).count(), 1, "{outcome:?}");
        outcome.fails(1, &[part]);
        if variable.ends_with("=900") {
            assert_eq!(folder.json(&on(2, "resume a.swl --checkpoint-every 1m"))["digest"], digest);
        }
    }
    folder().run(&on(2, &format!("{run} --engine gpu --device cpu"))).fails(2, &["cannot run on"]);
}

#[test]
fn a_checkpoint_of_two_gpus_resumes_on_three_ranks_of_either_kind() {
    let folder = folder();
    let run = format!("run {WORLD} -n 4000 --every 9");
    alone(&folder, &format!("{run} --stats @whole.csv -o @whole.pbm"));
    let first = format!("{run} --stats a.csv --checkpoint a.swl --checkpoint-every 10ms");
    disturb_with(&folder, 2, &through("cuda", 2, &first), "TERM")
        .fails(143, &["resume a.swl --engine gpu"]);
    std::fs::copy(folder.path("a.swl"), folder.path("copy.swl")).unwrap();
    std::fs::copy(folder.path("a.csv"), folder.path("copy.csv")).unwrap();
    folder.run(&on(3, "resume copy.swl --checkpoint-every 1m --stats copy.csv -o copy.pbm")).ok();
    folder.run(&through("cuda", 3, "resume a.swl --checkpoint-every 1m -o a.pbm")).ok();
    for name in ["a.pbm", "a.csv", "copy.pbm", "copy.csv"] {
        assert_same(&folder, name, &format!("whole.{}", &name[name.len() - 3..]));
    }
}

/// The boards of the manual need a cluster, so the size and the generations are made small.
#[test]
fn the_commands_of_the_manual_run_on_a_small_board() {
    let page = include_str!("../../../../docs/cluster.md").replace("\\\n", "");
    let is_launch = |line: &&str| ["mpirun ", "srun "].iter().any(|it| line.trim().starts_with(it));
    let commands: Vec<_> = (page.lines().filter(is_launch))
        .filter_map(|line| Some(line.split_once("swarlife-mpi ")?.1))
        .collect();
    assert!(commands.len() >= 6);
    let mut folder = folder();
    // Each job script has its `resume` above the `run` that it continues.
    for command in commands.into_iter().rev() {
        if command.starts_with("run") {
            folder = self::folder();
        }
        let mut words: Vec<_> = command.split_whitespace().collect();
        for index in 1..words.len() {
            if ["--size", "-n"].contains(&words[index - 1]) {
                words[index] = "128";
            }
        }
        folder.run(&format!("{} sh cuda {}", launch(2, SHARED_MEMORY), words.join(" "))).ok();
    }
}
