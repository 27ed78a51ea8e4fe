//! Isotropic rules, MAP rules and tubes, as the program's users meet them.

mod common;

use common::Folder;

#[test]
fn each_format_that_carries_a_rule_keeps_it() {
    for rule in ["B2-a/S12", "MAPOZx1Lg", "B3/S2-i34q:T0,30", "B3/S23:P31,0"] {
        let (folder, has_tube) = (Folder::new(), rule.contains(':'));
        let infinite = if has_tube { "" } else { "--topology infinite" };
        let soup = format!("run --soup --size 30 --rule {rule} {infinite}");
        let expected = folder.json(&format!("{soup} -n 40"));
        for format in ["rle", "mc", "swl"] {
            folder.run(&format!("{soup} -n 15 -o half.{format}")).ok();
            let found = folder.json(&format!("run half.{format} -n 25"));
            for field in ["rule", "bounds", "digest"] {
                assert_eq!(found[field], expected[field], "{rule} through {format}");
            }
        }
    }
}

#[test]
fn a_batch_runs_them_as_a_single_board_does() {
    let (folder, world) = (Folder::new(), "--size 21x17 --rule MAPlm3Kq0/8Tz1cXbR7e+HdYw -n 30");
    let rows = folder.run(&format!("ensemble {world} --seeds 1..600 -o -")).ok();
    let alone = folder.json(&format!("run --soup --seed 600 {world} --engine naive"));
    let population = rows.lines().nth(600).unwrap().split(',').nth(4).unwrap();
    assert_eq!(population, alone["population"].to_string());
}

#[test]
fn without_machine_code_the_cells_are_the_same() {
    let run = "run --soup --size 700x300 --rule B2-a3j/S12k4q -n 100 --engine dense --json";
    let digest = |prefix: &str| {
        let summary = Folder::new().shell(&format!("{prefix} \"$0\" {run}")).ok();
        serde_json::from_str::<serde_json::Value>(&summary).unwrap()["digest"].clone()
    };
    assert_eq!(digest("SWARLIFE_NO_MACHINE_CODE=1"), digest(""));
}

#[test]
#[cfg(all(target_os = "linux", target_arch = "x86_64"))]
fn machine_code_is_mapped_unless_the_variable_forbids_it() {
    if !is_x86_feature_detected!("avx2") {
        return swarlife_tests::skip("mapping machine code", "the processor lacks AVX2");
    }
    let has_machine_code = |variables: &[(&str, &str)]| {
        let folder = Folder::new();
        let run = "run --soup --size 700x300 --rule B2-a3j/S12k4q -n 1e12 --engine dense --checkpoint a.swl --checkpoint-every 1ms";
        let mut child = folder.command(run).envs(variables.iter().copied()).spawn().unwrap();
        common::wait_until(|| folder.path("a.swl").exists());
        let maps = std::fs::read_to_string(format!("/proc/{}/maps", child.id())).unwrap();
        child.kill().and_then(|()| child.wait()).unwrap();
        // Generated code is executable, and comes from no file.
        maps.lines().any(|line| line.contains(" r-xp ") && line.trim_end().ends_with(" 0"))
    };
    assert!(has_machine_code(&[]));
    assert!(!has_machine_code(&[("SWARLIFE_NO_MACHINE_CODE", "1")]));
}

#[test]
fn an_engine_that_cannot_run_a_tube_says_so() {
    let folder = Folder::new().with("a.rle", "x = 3, y = 1, rule = B3/S23:T0,9\n3o!");
    folder.run("run a.rle --engine hashlife").fails(1, &["hashlife", "only one direction"]);
}
