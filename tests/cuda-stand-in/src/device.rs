//! The one GPU that the stand-in has, and the ways in which it can be made to fail.

use crate::memory::GpuMemory;
use crate::parse::{BLOCK, BLOCK_SIZE, PtxKernel, THREAD, WARP};
use crate::warp::Warp;
use std::io::Write;

/// A value of `CUDA_STAND_IN_FAULT`.
#[derive(Clone, Copy, PartialEq)]
pub enum Fault {
    /// `no-device`: the driver finds no GPU.
    NoDevice,
    /// `busy`: another process has the GPU, so it cannot be opened.
    Busy,
    /// `memory=BYTES`: the GPU has only this much memory.
    Memory(usize),
    /// `no-allocation`: the GPU claims to have memory, but every allocation fails.
    NoAllocation,
    /// `no-compiler`: the driver has no PTX compiler.
    NoCompiler,
    /// `wrong-answer`: stores have a wrong bit.
    WrongAnswer,
    /// `launch=N`: launch N fails halfway, and every later call fails too.
    Launch(usize),
    /// `download=N`: copy N to the host fails halfway, and every later call fails too.
    Download(usize),
    /// `drop-launch=N`: launch N does nothing, and no call reports an error.
    DropLaunch(usize),
    /// `start=CODE`: the driver cannot start, and gives this code.
    Start(u32),
}

impl Fault {
    pub(crate) fn of_this_process() -> Option<Self> {
        let text = std::env::var("CUDA_STAND_IN_FAULT").ok().filter(|text| !text.is_empty())?;
        let (name, number) = text.split_once('=').unwrap_or((&text, "0"));
        let number = number.parse().expect("a fault's value is a number");
        Some(match name {
            "no-device" => Self::NoDevice,
            "busy" => Self::Busy,
            "memory" => Self::Memory(number),
            "no-allocation" => Self::NoAllocation,
            "no-compiler" => Self::NoCompiler,
            "wrong-answer" => Self::WrongAnswer,
            "launch" => Self::Launch(number),
            "drop-launch" => Self::DropLaunch(number),
            "start" => Self::Start(number as u32),
            "download" => Self::Download(number),
            _ => panic!("there is no fault called {name}"),
        })
    }
}

/// Returns the numbers of the GPUs that this process may see.
pub(crate) fn visible_cards() -> Vec<i32> {
    let Ok(count) = std::env::var("CUDA_STAND_IN_CARDS") else { return vec![0] };
    let all = 0..count.parse().expect("the number of cards is a number");
    match std::env::var("CUDA_VISIBLE_DEVICES") {
        Ok(list) => list
            .split(',')
            .map_while(|card| card.parse().ok().filter(|card| all.contains(card)))
            .collect(),
        Err(_) => all.collect(),
    }
}

/// Appends `line` to the file that `CUDA_STAND_IN_LOG` names, if it is set.
pub(crate) fn log(line: &str) {
    if let Some(path) = std::env::var_os("CUDA_STAND_IN_LOG") {
        let file = std::fs::File::options().create(true).append(true).open(path);
        file.and_then(|mut file| file.write_all(format!("{line}\n").as_bytes()))
            .expect("the log can be written");
    }
}

/// The state of the emulated GPU.
#[derive(Default)]
pub(crate) struct FakeGpu {
    pub memory: GpuMemory,
    pub fault: Option<Fault>,
    pub launches: usize,
    pub downloads: usize,
    /// Whether a launch or copy has failed. As on a real GPU, every later call then reports that.
    pub has_crashed: bool,
}

impl FakeGpu {
    pub fn total_memory(&self) -> usize {
        match self.fault {
            Some(Fault::Memory(bytes)) => bytes,
            _ => 16 << 30,
        }
    }

    /// Runs `kernel` in `blocks` blocks of `threads` threads. `parameters` has the words of each of
    /// the kernel's parameters.
    pub fn launch(
        &mut self,
        kernel: &PtxKernel,
        blocks: u32,
        threads: u32,
        parameters: &[Vec<u32>],
    ) -> Result<(), String> {
        if blocks == 0 || threads > kernel.most_threads || !threads.is_multiple_of(WARP as u32) {
            return Err(format!("{blocks} blocks of {threads} threads cannot be launched"));
        }
        self.launches += 1;
        if self.fault == Some(Fault::DropLaunch(self.launches)) {
            return Ok(());
        }
        self.has_crashed |= self.fault == Some(Fault::Launch(self.launches));
        let mut registers = kernel.registers.clone();
        for (&(first, _), words) in kernel.parameters.iter().zip(parameters) {
            (first..).zip(words).for_each(|(register, &word)| registers[register] = [word; WARP]);
        }
        registers[BLOCK_SIZE] = [threads; WARP];
        // The order of blocks is not promised, so every other launch goes backwards.
        let order =
            |block| if self.launches.is_multiple_of(2) { block } else { blocks - 1 - block };
        for block in (0..if self.has_crashed { blocks / 2 } else { blocks }).map(order) {
            for first in (0..threads).step_by(WARP) {
                registers[BLOCK] = [block; WARP];
                registers[THREAD] = std::array::from_fn(|lane| first + lane as u32);
                let is_faulty = self.fault == Some(Fault::WrongAnswer);
                Warp { registers: &mut registers, memory: &mut self.memory, is_faulty }
                    .run(&kernel.instructions)?;
            }
        }
        Ok(())
    }
}
