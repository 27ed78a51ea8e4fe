//! Runs the program in a real terminal, through tmux.
#![allow(dead_code, reason = "each test file uses some of them")]

use super::{BINARY, Folder, wait_until};

pub struct Terminal<'a>(&'a Folder);

impl<'a> Terminal<'a> {
    /// Starts `swarlife` with `arguments` in a terminal of 80x24 characters, without colours. When it ends, the
    /// terminal shows `restored` and the exit code if its settings are as before. Returns `None` without tmux.
    pub fn start(folder: &'a Folder, arguments: &str) -> Option<Self> {
        if std::process::Command::new("tmux").arg("-V").output().is_err() {
            swarlife_tests::skip("a test in a terminal", "tmux is not installed");
            return None;
        }
        let script = format!(
            "before=$(stty -g); NO_COLOR=1 sh -c 'echo $$ > .pid; exec \"$@\"' sh '{BINARY}' {arguments}\n\
             code=$?; [ \"$before\" = \"$(stty -g)\" ] && echo restored $code; read -r _"
        );
        std::fs::write(folder.path(".script"), script).unwrap();
        let terminal = Self(folder);
        terminal.tmux("new-session -d -x 80 -y 24 sh .script");
        Some(terminal)
    }

    #[track_caller]
    pub fn tmux(&self, arguments: &str) -> String {
        self.0.shell(&format!("tmux -u -f /dev/null -S .socket {arguments}")).ok()
    }

    /// Sends `keys`, which have tmux's names, and returns the screen once it shows `text`.
    #[track_caller]
    pub fn press(&self, keys: &str, text: &str) -> String {
        self.tmux(&format!("send-keys {keys}"));
        self.wait_for(text)
    }

    /// Returns the screen once it shows `text`.
    #[track_caller]
    pub fn wait_for(&self, text: &str) -> String {
        let mut screen = String::new();
        wait_until(|| {
            screen = self.tmux("capture-pane -p -J");
            screen.contains(text)
        });
        screen
    }

    pub fn process_id(&self) -> u32 {
        self.0.read(".pid").trim().parse().unwrap()
    }
}

impl Drop for Terminal<'_> {
    fn drop(&mut self) {
        if std::thread::panicking() {
            eprintln!("{}", self.0.shell("tmux -S .socket capture-pane -p").stdout);
        }
        self.0.shell("tmux -S .socket kill-server; rm .socket");
    }
}
