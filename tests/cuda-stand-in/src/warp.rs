//! Runs one warp. When its threads diverge at a branch, those that are furthest behind run first,
//! so they converge again where their paths join.

use crate::memory::GpuMemory;
use crate::parse::{Lanes, Operation, PtxInstruction, WARP};
use std::array::from_fn;
use std::collections::BTreeMap;

/// A set of a warp's threads, with one bit for each.
type Threads = u32;

fn each(threads: Threads) -> impl Iterator<Item = usize> {
    (0..WARP).filter(move |lane| threads >> lane & 1 == 1)
}

/// The interpreter of one warp, with its registers and the GPU's memory.
pub struct Warp<'a> {
    pub registers: &'a mut [Lanes],
    pub memory: &'a mut GpuMemory,
    /// Whether stores get a wrong bit, to emulate a faulty GPU.
    pub is_faulty: bool,
}

impl Warp<'_> {
    pub fn run(&mut self, instructions: &[PtxInstruction]) -> Result<(), String> {
        let mut waiting = BTreeMap::from([(0, Threads::MAX)]);
        while let Some((mut next, mut threads)) = waiting.pop_first() {
            let meeting = waiting.first_key_value().map_or(usize::MAX, |(&at, _)| at);
            while threads != 0 && next < meeting {
                let instruction = instructions.get(next).ok_or("the kernel has no end")?;
                let chosen = instruction.guard.map_or(threads, |(predicate, wanted)| {
                    let holds = |lane: &usize| self.registers[predicate][*lane] == wanted;
                    each(threads).filter(holds).map(|lane| 1 << lane).sum()
                });
                next += 1;
                match instruction.operation {
                    Operation::Return => threads &= !chosen,
                    Operation::Branch(target) if chosen != 0 => {
                        *waiting.entry(target).or_default() |= chosen;
                        threads &= !chosen;
                        break;
                    }
                    _ if chosen == 0 => {}
                    _ => self.execute(instruction, chosen)?,
                }
            }
            if threads != 0 {
                *waiting.entry(next).or_default() |= threads;
            }
        }
        Ok(())
    }

    fn set(&mut self, register: usize, threads: Threads, values: Lanes) {
        match threads {
            Threads::MAX => self.registers[register] = values,
            _ => each(threads).for_each(|lane| self.registers[register][lane] = values[lane]),
        }
    }

    fn wide(&self, register: usize, lane: usize) -> u64 {
        u64::from(self.registers[register + 1][lane]) << 32
            | u64::from(self.registers[register][lane])
    }

    fn execute(&mut self, instruction: &PtxInstruction, threads: Threads) -> Result<(), String> {
        use Operation::*;
        let PtxInstruction { operation, ref operands, .. } = *instruction;
        let input = |index: usize| &self.registers[operands[index.min(operands.len() - 1)]];
        let (a, b, c) = (input(1), input(2), input(3));
        let funnel = |lane: usize| u64::from(b[lane]) << 32 | u64::from(a[lane]);
        let result: Lanes = match operation {
            Move => *a,
            Add => from_fn(|lane| a[lane].wrapping_add(b[lane])),
            Subtract => from_fn(|lane| a[lane].wrapping_sub(b[lane])),
            Multiply => from_fn(|lane| a[lane].wrapping_mul(b[lane])),
            MultiplyAdd => from_fn(|lane| a[lane].wrapping_mul(b[lane]).wrapping_add(c[lane])),
            Divide | Remainder if each(threads).any(|lane| b[lane] == 0) => {
                return Err("a division by 0".into());
            }
            Divide => from_fn(|lane| a[lane] / b[lane].max(1)),
            Remainder => from_fn(|lane| a[lane] % b[lane].max(1)),
            Min => from_fn(|lane| a[lane].min(b[lane])),
            Max => from_fn(|lane| a[lane].max(b[lane])),
            And => from_fn(|lane| a[lane] & b[lane]),
            Or => from_fn(|lane| a[lane] | b[lane]),
            Xor => from_fn(|lane| a[lane] ^ b[lane]),
            Gate => gate(input(4)[0], a, b, c),
            CountOnes => a.map(u32::count_ones),
            ShiftLeft => from_fn(|lane| a[lane].unbounded_shl(b[lane])),
            ShiftRight => from_fn(|lane| a[lane].unbounded_shr(b[lane])),
            FunnelLeft => from_fn(|lane| (funnel(lane) << (c[lane] % 32) >> 32) as u32),
            FunnelRight => from_fn(|lane| (funnel(lane) >> (c[lane] % 32)) as u32),
            Less => from_fn(|lane| u32::from(a[lane] < b[lane])),
            Select => from_fn(|lane| if c[lane] == 1 { a[lane] } else { b[lane] }),
            ShuffleUp | ShuffleDown | ShuffleFrom if threads != input(4)[0] => {
                return Err(format!("only the threads {threads:#x} came to a shuffle"));
            }
            // A thread whose source is beyond the limit in `c` keeps its own word.
            ShuffleUp => from_fn(|lane| {
                a[lane
                    .checked_sub(b[lane] as usize)
                    .filter(|&from| from >= c[lane] as usize)
                    .unwrap_or(lane)]
            }),
            ShuffleDown | ShuffleFrom => from_fn(|lane| {
                let from = b[lane] as usize % WARP
                    + if matches!(operation, ShuffleDown) { lane } else { 0 };
                a[if from <= c[lane] as usize { from } else { lane }]
            }),
            Move64 | Add64 | MultiplyWide | MultiplyAddWide => {
                let product = |lane: usize| u64::from(a[lane]) * u64::from(b[lane]);
                let wide: [u64; WARP] = from_fn(|lane| match operation {
                    Move64 => self.wide(operands[1], lane),
                    Add64 => {
                        self.wide(operands[1], lane).wrapping_add(self.wide(operands[2], lane))
                    }
                    MultiplyWide => product(lane),
                    _ => product(lane).wrapping_add(self.wide(operands[3], lane)),
                });
                self.set(operands[0] + 1, threads, wide.map(|value| (value >> 32) as u32));
                wide.map(|value| value as u32)
            }
            _ => return each(threads).try_for_each(|lane| self.access_memory(instruction, lane)),
        };
        self.set(operands[0], threads, result);
        Ok(())
    }

    fn access_memory(&mut self, instruction: &PtxInstruction, lane: usize) -> Result<(), String> {
        let (address, registers) = match (instruction.operation, &instruction.operands[..]) {
            (Operation::Load, [registers @ .., address]) | (_, [address, registers @ ..]) => {
                (*address, registers)
            }
            _ => return Err("an access has no address".into()),
        };
        let words = self.memory.vector(self.wide(address, lane), registers.len().max(1))?;
        for (word, &register) in words.iter_mut().zip(registers) {
            let value = &mut self.registers[register][lane];
            match instruction.operation {
                Operation::Load => *value = *word,
                Operation::Store => *word = *value ^ u32::from(self.is_faulty && lane == 7) << 9,
                _ => *word = word.checked_add(*value).ok_or("a counter overflowed")?,
            }
        }
        Ok(())
    }
}

/// Computes a three-input gate. Each bit of the result is bit `4a + 2b + c` of `table`.
fn gate(table: u32, a: &Lanes, b: &Lanes, c: &Lanes) -> Lanes {
    let rows: [u32; 8] = from_fn(|row| (table >> row & 1).wrapping_neg());
    let pick = |by: u32, if_clear: u32, if_set: u32| if_clear ^ (by & (if_clear ^ if_set));
    from_fn(|lane| {
        let by_c = |row: usize| pick(c[lane], rows[row], rows[row + 1]);
        pick(a[lane], pick(b[lane], by_c(0), by_c(2)), pick(b[lane], by_c(4), by_c(6)))
    })
}
