//! The outcome of checking one engine or program, as text and as JSON.

use super::Mismatch;
use serde::{Serialize, Serializer};
use std::fmt;
use swarlife_core::{DeviceInfo, Isa};
use swarlife_universe::printing::{counted, printable};
use swarlife_universe::shell_quoting::shell_line;

/// The outcome of checking one engine or program on one instruction set. It prints as one line, or
/// as several if there is a mismatch.
#[non_exhaustive]
pub struct Verdict {
    /// The name of the engine or program that was checked.
    pub contender: String,
    /// The instruction set that the engine or program was checked on.
    pub isa: Isa,
    /// The GPU, for an engine that runs on one.
    pub device: Option<DeviceInfo>,
    /// The number of test cases that the engine or program ran correctly.
    pub passed: usize,
    /// The number of test cases that the engine or program declined, because it does not run their
    /// rule or topology.
    pub refused: usize,
    /// The first test case that the engine or program got wrong, if any. No later cases were tried.
    pub mismatch: Option<Mismatch>,
    /// The reason why an external program could not be checked, such as that it writes no board.
    pub obstacle: Option<String>,
    /// Whether an external program was checked, for which `isa` means nothing.
    pub(super) is_program: bool,
}

impl Verdict {
    /// Returns whether the engine or program ran at least one test case, and got none wrong.
    pub fn is_good(&self) -> bool {
        self.passed > 0 && self.mismatch.is_none() && self.obstacle.is_none()
    }

    /// Returns the reason why the engine or program is neither right nor wrong, if that is so.
    fn reason_unchecked(&self) -> Option<&str> {
        let ran_nothing = self.passed == 0 && self.mismatch.is_none();
        self.obstacle.as_deref().or(ran_nothing.then_some("it does not run such a world"))
    }
}

/// A verdict is serialized as an entry of `swarlife verify --json`.
impl Serialize for Verdict {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let otherwise = if self.mismatch.is_some() { "wrong" } else { "not checked" };
        serde_json::json!({
            "contender": self.contender,
            "verdict": if self.is_good() { "ok" } else { otherwise },
            "reason": self.reason_unchecked().or(self.mismatch.as_ref().map(|it| &*it.fault)),
            "isa": (!self.is_program).then(|| self.isa.name()),
            "device": self.device.as_ref().map(|info| info.device.to_string()),
            "passed": self.passed,
            "refused": self.refused,
            "mismatch": self.mismatch,
        })
        .serialize(serializer)
    }
}

impl fmt::Display for Verdict {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let hardware = if self.is_program { "program" } else { self.isa.name() };
        let hardware = self.device.as_ref().map_or(hardware.to_owned(), DeviceInfo::to_string);
        write!(f, "{:10} {hardware:10} ", printable(&self.contender))?;
        let Some(Mismatch { generation, fault, arguments, boards, likely_cause, .. }) =
            &self.mismatch
        else {
            let passed = counted(self.passed, "case");
            return match (self.reason_unchecked(), self.refused) {
                (Some(reason), _) => write!(f, "not checked: {}", printable(reason)),
                (_, 0) => write!(f, "ok: {passed}"),
                (_, refused) => write!(f, "ok: {passed}; it does not run the other {refused}"),
            };
        };
        write!(f, "WRONG at generation {generation}: {}", printable(fault))?;
        likely_cause
            .iter()
            .try_for_each(|cause| write!(f, "\n  A likely cause: {}.", printable(cause)))?;
        boards.iter().try_for_each(|boards| boards.fmt(f))?;
        let purpose = if arguments[0] == "run" { "The right cells" } else { "To see it again" };
        write!(f, "\n  {purpose}: swarlife {}", shell_line(arguments))
    }
}
