//! The program on a GPU: CUDA through the stand-in for its driver, and wgpu on a software adapter.
#![cfg(all(target_os = "linux", feature = "cuda", feature = "wgpu"))]

mod common;

use common::{Folder, Outcome, finish, signal, wait_until};
use serde_json::Value;
use std::process::{Command, Stdio};

const WORLD: &str = "--soup --rule B1357/S02468 --size 700x300 --topology torus";
/// On one portable thread it is long enough to repay a GPU, and too busy for the sparse engine.
const LONG: &str = "--soup --rule B1357/S02468 --size 8192x4096 -n 2048 --isa portable --threads 1";

/// A folder whose runs find the stand-in as NVIDIA's driver.
struct Machine(Folder);

impl Machine {
    fn new() -> Self {
        let folder = Folder::new().with("log", "");
        std::os::unix::fs::symlink(cuda_stand_in::library(), folder.path("libcuda.so.1")).unwrap();
        Self(folder)
    }

    fn command(&self, fault: &str, arguments: &str) -> Command {
        let mut command = self.0.command(arguments);
        command
            .env("LD_LIBRARY_PATH", self.0.path(""))
            .env("CUDA_STAND_IN_LOG", self.0.path("log"));
        command.env("CUDA_STAND_IN_FAULT", fault);
        command
    }

    fn run(&self, fault: &str, arguments: &str) -> Outcome {
        finish(self.command(fault, arguments), "")
    }

    fn json(&self, arguments: &str) -> Value {
        serde_json::from_str(&self.run("", &format!("{arguments} --json")).ok()).unwrap()
    }

    /// How often the driver has logged this.
    fn count(&self, event: &str) -> usize {
        self.0.read("log").lines().filter(|line| *line == event).count()
    }

    /// Starts a run, waits until it has got somewhere, and sends it SIGINT. Gives its messages.
    fn interrupt(
        &self,
        fault: &str,
        arguments: &str,
        is_under_way: impl FnMut() -> bool,
    ) -> String {
        let child = self.command(fault, arguments).stderr(Stdio::piped()).spawn().unwrap();
        wait_until(is_under_way);
        signal("INT", child.id());
        let output = child.wait_with_output().unwrap();
        let messages = String::from_utf8(output.stderr).unwrap();
        assert_eq!(output.status.code(), Some(130), "{messages}");
        messages
    }
}

/// Runs with the host's Vulkan drivers in view, if one of them is software.
fn on_software(test: &str, folder: &Folder, arguments: &str) -> Option<Outcome> {
    let run = |arguments: &str| {
        let mut command = folder.command(arguments);
        command.env_remove("WGPU_BACKEND");
        finish(command, "")
    };
    let listing: Value = serde_json::from_str(&run("devices --json").ok()).unwrap();
    let software =
        listing["devices"].as_array().unwrap().iter().find(|it| it["is_software"] == true);
    let Some(device) = software.and_then(|it| it["device"].as_str()) else {
        swarlife_tests::skip(
            test,
            "there is no software adapter; Debian's mesa-vulkan-drivers has one",
        );
        return None;
    };
    Some(run(&format!("{arguments} --device {device}")))
}

#[test]
fn both_back_ends_give_the_cpus_digest_and_statistics() {
    let machine = Machine::new();
    let run = format!("run {WORLD} -n 101 --every 7 --stats");
    let cpu = machine.json(&format!("{run} cpu.csv"));
    assert!(cpu.get("device") == Some(&Value::Null) && machine.count("start") == 0);

    let cuda = machine.json(&format!("{run} cuda.csv --engine gpu"));
    assert_eq!(
        [&cuda["engine"], &cuda["device"], &cuda["device_name"]],
        ["gpu", "cuda:0", "Stand-in"]
    );
    assert!(
        cuda["digest"] == cpu["digest"] && machine.0.read("cuda.csv") == machine.0.read("cpu.csv")
    );

    let Some(outcome) =
        on_software("a run through wgpu", &machine.0, &format!("{run} wgpu.csv --json"))
    else {
        return;
    };
    let wgpu: Value = serde_json::from_str(&outcome.ok()).unwrap();
    assert!(wgpu["device"].as_str().unwrap().starts_with("wgpu:"));
    assert!(
        wgpu["digest"] == cpu["digest"] && machine.0.read("wgpu.csv") == machine.0.read("cpu.csv")
    );
}

#[test]
fn devices_are_listed_and_a_bad_choice_is_explained() {
    let machine = Machine::new();
    assert!(
        machine
            .run("", "devices")
            .ok()
            .starts_with("cuda:0  Stand-in, through CUDA, 16.0 GiB\ncpu ")
    );
    assert_eq!(machine.json("devices")["devices"][0]["device"], "cuda:0");
    assert!(machine.run("no-device", "devices").stderr.contains("no device is detected"));
    let cases = [
        ("--device cuda:1", 1, "there is no cuda:1, only cuda:0 (Stand-in)"),
        ("--device wgpu", 1, "no Vulkan"),
        ("--device cpu", 2, "--engine gpu cannot run on --device cpu"),
        ("--device metal", 2, "expected auto, cpu, cuda, wgpu"),
        ("--topology klein", 1, "not a Klein bottle"),
        ("--topology infinite", 1, "does not run the infinite plane"),
        ("--rule Life:T50+3,50", 1, "not a torus with a shift"),
    ];
    for (options, code, part) in cases {
        machine
            .run("", &format!("run --soup --size 50 --engine gpu {options}"))
            .fails(code, &[part]);
    }
    machine
        .run("", "run --soup --size 50 --engine dense --device cuda")
        .fails(2, &["cannot run on"]);
    let outcome = machine.run("", "run --soup --size 50 --topology sphere --device cuda");
    assert!(outcome.stderr.contains("not a sphere; using the CPU") && outcome.code == Some(0));
}

#[test]
fn a_gpu_that_cannot_start_is_an_error_for_the_engine_and_one_warning_for_auto() {
    let machine = Machine::new();
    let digest = machine.json(&format!("run {WORLD} -n 9000"))["digest"].to_string();
    let faults = [
        ("no-device", "no device is detected"),
        ("start=34", "only the CUDA toolkit's stub of the driver was found"),
        ("start=9876", "an unknown error (CUDA error 9876)"),
        ("drop-launch=3", "was dropped or killed"),
        ("busy", "cuda:0 (Stand-in) cannot be opened: the device is busy"),
        ("memory=100000", "but only 97.7 KiB is available"),
        ("no-allocation", "which the system refused"),
        ("no-compiler", "cannot compile the kernel"),
        ("wrong-answer", "is not to be trusted"),
        ("launch=3", "has failed: a launch failed"),
    ];
    for (fault, part) in faults {
        machine.run(fault, &format!("run {WORLD} --engine gpu")).fails(1, &[part]);
        let outcome = machine.run(fault, &format!("run {WORLD} -n 9000 --device cuda --json"));
        assert!(
            outcome.stderr.contains(part) && outcome.stderr.lines().count() == 1,
            "{outcome:?}"
        );
        let summary = outcome.ok();
        assert!(summary.contains(&digest) && summary.contains(r#""device":null"#), "{summary}");
    }
}

#[test]
fn auto_loads_a_driver_only_for_a_long_run_of_a_busy_board() {
    let machine = Machine::new();
    let machine = Machine(machine.0.with("glider.rle", "x = 3, y = 3\nbo$2bo$3o!"));
    machine.json("run --soup --size 2000 -n 200");
    machine.json("run --soup --size 200 -n 1e12");
    assert_eq!(machine.json("run glider.rle --size 30000 -n 50000")["engine"], "sparse");
    assert_eq!(machine.count("start"), 0);

    let run = format!("run {LONG} --checkpoint a.swl");
    let messages = machine.interrupt("busy", &run, || machine.count("start") > 0);
    assert_eq!(
        messages.matches("is busy or unavailable (CUDA error 46); using the CPU").count(),
        1
    );
    machine.interrupt("", &run, || machine.count("launch") > 0);
}

#[test]
fn auto_leaves_a_slow_gpu_with_one_warning_once_it_has_timed_both() {
    let machine = Machine::new();
    let outcome = machine.run("", &format!("run {LONG} --json -n 4096").replace("-n 2048", ""));
    assert_eq!(
        outcome.stderr.matches("cuda:0 (Stand-in) is slower than the CPU").count(),
        1,
        "{outcome:?}"
    );
    assert!(outcome.ok().contains(r#""engine":"dense""#));
}

#[test]
fn the_toolkits_stub_does_not_hide_the_driver() {
    let machine = Machine::new();
    // Any other library will do as the stub, since it lacks the driver's functions.
    let maps = std::fs::read_to_string("/proc/self/maps").unwrap();
    let other = maps.split_whitespace().find(|word| word.contains("/libc.so")).unwrap();
    std::os::unix::fs::symlink(other, machine.0.path("libcuda.so")).unwrap();
    assert_eq!(machine.json(&format!("run {WORLD} --engine gpu"))["device"], "cuda:0");
}

#[test]
fn auto_says_nothing_on_a_machine_without_drivers() {
    if Folder::new().json("devices")["problems"] != Value::Array(Vec::new()) {
        return swarlife_tests::skip("a machine without drivers", "this one has NVIDIA's");
    }
    let outcome = Folder::new().run(&format!("run {LONG} --json"));
    assert!(outcome.code == Some(0) && !outcome.stderr.contains("CPU"), "{outcome:?}");
    Folder::new().run(&format!("run {WORLD} --engine gpu")).fails(1, &["no GPU was found"]);
}

#[test]
fn a_run_goes_from_the_gpu_to_the_cpu_and_back() {
    let machine = Machine::new();
    let run = format!("run {WORLD} -n 6000 --every 10 --stats");
    let whole = machine.json(&format!("{run} whole.csv"));
    let generation = || machine.0.json("info a.swl")["generation"].as_u64().unwrap();

    let first = format!("{run} a.csv --engine gpu --checkpoint a.swl --checkpoint-every 20ms");
    let messages = machine.interrupt("", &first, || machine.0.path("a.swl").exists());
    assert!(messages.contains("resume a.swl --engine gpu"), "{messages}");
    let (on_gpu, before) = (generation(), machine.0.read("a.swl"));
    machine.interrupt("", "resume a.swl --engine naive", || machine.0.read("a.swl") != before);
    assert!(0 < on_gpu && on_gpu < generation() && generation() < 6000);

    let last = machine.json("resume a.swl --device cuda");
    assert!(last["digest"] == whole["digest"] && last["engine"] == "gpu");
    assert!(machine.0.read("a.csv") == machine.0.read("whole.csv"));
}

#[test]
fn a_gpu_that_fails_midway_leaves_the_last_checkpoint_whole() {
    let run = format!("run {WORLD} -n 20000 --threads 1");
    let whole = Folder::new().json(&run);
    // Under thirty copies to the host, and under a hundred launches, are those of the check.
    for (fault, engine) in [
        ("launch=300", "gpu"),
        ("drop-launch=300", "gpu"),
        ("download=60", "gpu"),
        ("launch=300", "auto"),
    ] {
        let machine = Machine::new();
        let options = "--device cuda --checkpoint a.swl --checkpoint-every 1ms -o a.rle";
        let outcome = machine.run(fault, &format!("{run} {options} --engine {engine}"));
        outcome.fails(1, &["cuda:0 (Stand-in) has failed", "is saved in a.swl"]);
        assert_eq!(machine.0.names(), ["a.swl", "libcuda.so.1", "log"]);
        assert_eq!(machine.0.json("resume a.swl")["digest"], whole["digest"]);
    }
    // At the very end, when only the result is fetched.
    let machine = Machine::new();
    machine.run("", &format!("run {WORLD} --engine gpu")).ok();
    let last = machine.0.read("log").matches("download").count();
    machine
        .run(&format!("download={last}"), &format!("run {WORLD} --engine gpu -o a.rle"))
        .fails(1, &["has failed"]);
    assert_eq!(machine.0.names(), ["libcuda.so.1", "log"]);
}

#[test]
fn cells_stay_on_the_gpu_while_they_are_counted() {
    let downloads = |options: &str| {
        let machine = Machine::new();
        machine.json(&format!("run --soup --size 2000 -n 40 --engine gpu {options}"));
        let log = machine.0.read("log");
        log.lines().filter(|line| *line == format!("download {}", 2000 * 256)).count()
    };
    assert_eq!([downloads(""), downloads("--stats a.csv --every 1")], [1, 1]);
}

#[test]
fn bench_and_verify_include_the_gpus_that_are_there() {
    let machine = Machine::new();
    let report = machine.json(&format!("bench {WORLD} -n 16 --rounds 1"));
    let mut rows = report["results"].as_array().unwrap().iter();
    assert!(rows.any(|row| row["contender"] == "gpu" && row["device"] == "cuda:0"), "{report}");
    let lines = machine.run("", "verify --engines gpu").ok();
    assert!(lines.starts_with("gpu        cuda:0 (Stand-in) ok: 113 cases"), "{lines}");
    let outcome = machine.run("wrong-answer", &format!("verify {WORLD} -n 5"));
    assert!(
        outcome.code == Some(1) && format!("{outcome:?}").contains("not to be trusted"),
        "{outcome:?}"
    );
    machine.run("no-device", "verify --engines gpu").fails(1, &["no device is detected"]);
}
