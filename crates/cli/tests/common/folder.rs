//! Runs a program in a folder of its own.
#![allow(dead_code, reason = "each test file uses some of them")]

use super::BINARY;
use std::path::PathBuf;
use tempfile::TempDir;

/// Hides the host's GPUs, so that no test depends on them.
pub const NO_GPUS: [(&str, &str); 2] = [("CUDA_VISIBLE_DEVICES", ""), ("WGPU_BACKEND", "noop")];

pub struct Folder(TempDir);

#[derive(Debug)]
pub struct Outcome {
    pub code: Option<i32>,
    pub stdout: String,
    pub stderr: String,
}

impl Folder {
    pub fn new() -> Self {
        Self(tempfile::tempdir().unwrap())
    }

    pub fn with(self, name: &str, content: impl AsRef<[u8]>) -> Self {
        std::fs::write(self.path(name), content).unwrap();
        self
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn read(&self, name: &str) -> String {
        String::from_utf8_lossy(&std::fs::read(self.path(name)).unwrap()).into_owned()
    }

    pub fn names(&self) -> Vec<String> {
        let mut names: Vec<_> = self
            .0
            .path()
            .read_dir()
            .unwrap()
            .map(|entry| entry.unwrap().file_name().into_string().unwrap())
            .collect();
        names.sort();
        names
    }

    /// `arguments` are split at spaces.
    pub fn command(&self, arguments: &str) -> std::process::Command {
        let mut command = std::process::Command::new(BINARY);
        command.args(arguments.split_whitespace()).current_dir(self.0.path()).envs(NO_GPUS);
        command
    }

    pub fn run_with_input(&self, arguments: &str, input: &str) -> Outcome {
        finish(self.command(arguments), input)
    }

    pub fn run(&self, arguments: &str) -> Outcome {
        self.run_with_input(arguments, "")
    }

    /// Runs a line in `sh`, in which `$0` is the binary.
    pub fn shell(&self, line: &str) -> Outcome {
        let mut command = std::process::Command::new("sh");
        command.args(["-c", line, BINARY]).current_dir(self.0.path()).envs(NO_GPUS);
        finish(command, "")
    }

    /// Runs with `--json`.
    #[track_caller]
    pub fn json(&self, arguments: &str) -> serde_json::Value {
        serde_json::from_str(&self.run(&format!("{arguments} --json")).ok()).unwrap()
    }
}

pub fn finish(command: std::process::Command, input: &str) -> Outcome {
    let output = assert_cmd::Command::from_std(command)
        .write_stdin(input)
        .timeout(std::time::Duration::from_secs(120))
        .output()
        .unwrap();
    let text = |bytes: &[u8]| String::from_utf8_lossy(bytes).into_owned();
    Outcome {
        code: output.status.code(),
        stdout: text(&output.stdout),
        stderr: text(&output.stderr),
    }
}

impl Outcome {
    /// Standard output, after a success.
    #[track_caller]
    pub fn ok(self) -> String {
        assert_eq!(self.code, Some(0), "{}", self.stderr);
        self.stdout
    }

    #[track_caller]
    pub fn fails(self, code: i32, parts: &[&str]) {
        assert!(
            self.code == Some(code)
                && self.stdout.is_empty()
                && parts.iter().all(|part| self.stderr.contains(part)),
            "{self:?}"
        );
    }
}

/// Polls until `is_done`, for at most a minute.
#[track_caller]
pub fn wait_until(mut is_done: impl FnMut() -> bool) {
    let start = std::time::Instant::now();
    while !is_done() {
        assert!(start.elapsed().as_secs() < 60, "waited in vain");
        std::thread::sleep(std::time::Duration::from_micros(100));
    }
}

/// Sends a signal, such as `TERM`, to a process that the test started.
pub fn signal(name: &str, process: u32) {
    Folder::new().shell(&format!("kill -s {name} {process}")).ok();
}
