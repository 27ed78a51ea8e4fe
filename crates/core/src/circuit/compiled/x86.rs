//! Assembles a loop into x86-64 machine code. Only the few vector instructions that circuits need
//! are supported, in the VEX and EVEX encodings.
//!
//! A loop is a function in the System V calling convention. Its arguments are five pointers, and a
//! number of rounds that must be at least 1.

use super::plan::{Base, LoopPlan};
use super::registers::{Instruction, Location, allocate};
use crate::circuit::simplify::{X, Y, merge_gates};
use crate::simd::Vectors;

/// An opcode byte, its opcode map and its mandatory prefix, the last two as VEX and EVEX number
/// them.
type Opcode = (u8, u8, u8);

const VMOVDQU_LOAD: Opcode = (0x6F, 1, 2);
const VMOVDQU_STORE: Opcode = (0x7F, 1, 2);
const VPTERNLOG: Opcode = (0x25, 3, 1);

impl Vectors {
    /// Returns the width of one register in bytes.
    pub(super) fn bytes(self) -> usize {
        if self == Self::Avx2 { 32 } else { 64 }
    }

    /// Allocates this set's registers for `plan`, a loop body of logic gates. For AVX-512, gates
    /// are first merged into gates of three inputs.
    pub(super) fn allocate(self, plan: &LoopPlan) -> Vec<Instruction> {
        match self {
            Self::Avx2 => allocate(plan, &plan.list, 16),
            Self::Avx512 => allocate(plan, &merge_gates(plan.list.clone()), 32),
        }
    }

    /// Returns the machine code of a loop whose body is `instructions`, and whose first two
    /// pointers advance by `strides` words in each iteration. Returns `None` if this register set
    /// lacks one of the instructions.
    pub(super) fn assemble(
        self,
        instructions: &[Instruction],
        strides: [usize; 2],
    ) -> Option<Vec<u8>> {
        let mut code = Vec::new();
        for &instruction in instructions {
            match instruction {
                Instruction::Load(to, from) => self.encode(&mut code, VMOVDQU_LOAD, to, 0, from),
                Instruction::Store(to, from) => {
                    self.encode(&mut code, VMOVDQU_STORE, from, 0, Location::Memory(to))
                }
                Instruction::Binary { table, to, x, y } => {
                    // vpand, vpor, vpxor and vpandn.
                    let opcodes = [(X & Y, 0xDB), (X | Y, 0xEB), (X ^ Y, 0xEF), (!X & Y, 0xDF)];
                    let &(_, opcode) = opcodes.iter().find(|it| it.0 == table)?;
                    self.encode(&mut code, (opcode, 1, 1), to, x, y);
                }
                Instruction::Ternary { .. } if self == Self::Avx2 => return None,
                Instruction::Ternary { table, x, y, z } => {
                    self.encode(&mut code, VPTERNLOG, x, y, z);
                    code.push(table);
                }
            }
        }
        // add rdi, ...; add rsi, ...
        for (register, stride) in [0xC7, 0xC6].into_iter().zip(strides) {
            code.extend([0x48, 0x81, register]);
            code.extend(((stride * self.bytes()) as u32).to_le_bytes());
        }
        // xchg rdx, rcx; dec r9; jnz to the start; ret
        code.extend([0x48, 0x87, 0xCA, 0x49, 0xFF, 0xC9, 0x0F, 0x85]);
        code.extend((-(code.len() as i32 + 4)).to_le_bytes());
        code.push(0xC3);
        Some(code)
    }

    /// Appends one vector instruction to `code`. The operand `first` goes in the `reg` field,
    /// `second` in `vvvv`, and `last` in `r/m`.
    fn encode(
        self,
        code: &mut Vec<u8>,
        (opcode, map, prefix): Opcode,
        first: u8,
        second: u8,
        last: Location,
    ) {
        let (last, offset) = match last {
            Location::Register(register) => (register, None),
            // rdi, rsi, rdx, rcx and r8 hold the arguments.
            Location::Memory((base, index)) => {
                let register = match base {
                    Base::First => 7,
                    Base::Second => 6,
                    Base::CarriedIn => 2,
                    Base::CarriedOut => 1,
                    Base::Scratch => 8,
                };
                (register, Some(index))
            }
        };
        // The high bits of a register's number are stored inverted.
        let not = |register: u8, bit: u8| !register >> bit & 1;
        let sources = (!second & 15) << 3 | 1 << 2 | prefix;
        match self {
            Self::Avx2 if last < 8 => code.extend([0xC5, not(first, 3) << 7 | sources]),
            Self::Avx2 => code.extend([0xC4, not(first, 3) << 7 | 1 << 6 | map, sources]),
            Self::Avx512 => {
                let high_bits =
                    not(first, 3) << 7 | not(last, 4) << 6 | not(last, 3) << 5 | not(first, 4) << 4;
                code.extend([0x62, high_bits | map, sources, 0x40 | not(second, 4) << 3]);
            }
        }
        let registers = (first & 7) << 3 | last & 7;
        // EVEX counts a short offset in words, and VEX in bytes.
        let short =
            |index: usize| i8::try_from(if self == Self::Avx2 { 32 * index } else { index }).ok();
        match offset.map(|index| (index, short(index))) {
            None => code.extend([opcode, 0xC0 | registers]),
            Some((_, Some(short))) => code.extend([opcode, 0x40 | registers, short as u8]),
            Some((index, None)) => {
                code.extend([opcode, 0x80 | registers]);
                code.extend(((index * self.bytes()) as u32).to_le_bytes());
            }
        }
    }
}
