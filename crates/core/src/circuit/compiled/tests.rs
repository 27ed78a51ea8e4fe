//! Tests of the compiler and the interpreter. Machine code that computes the wrong result is
//! silently replaced by the interpreter, so these tests check that this never happens.

use super::plan::{Address, Base, LoopPlan};
use super::registers::{Instruction, Location, allocate};
use super::*;
use crate::circuit::simplify::merge_gates;
use crate::simd::{WordJob, on_every_word};
use crate::testing;
use proptest::prelude::*;
use std::panic::catch_unwind;

/// A test, generic over the SIMD type, that the interpreter and any machine code compute a rule's
/// truth table.
#[derive(Clone)]
struct ProveCompiled(Truth);

impl WordJob for ProveCompiled {
    type Output = ();

    fn run<W: Word>(self) {
        assert!(Blocks::<W>::with_vectors(&self.0, Effort::Quick, None).computes(&self.0));
        if W::VECTORS.is_some() {
            let blocks = Blocks::<W>::new(&self.0, Across::Row, Effort::Quick);
            assert!(matches!(blocks, Blocks::Code(_)));
            assert!(MachineKernel::<W>::new(&self.0, Effort::Quick).is_some());
        }
    }
}

/// Applies the gate with the truth table `table` to each bit of three words.
fn gate(table: u8, [x, y, z]: [u64; 3]) -> u64 {
    let bit = |at: u32| {
        u64::from(table >> (4 * (x >> at & 1) + 2 * (y >> at & 1) + (z >> at & 1)) & 1) << at
    };
    (0..64).map(bit).sum()
}

/// Runs `instructions` on simulated memory that is full of noise, and checks that they write what
/// the plan's gates compute.
fn simulate(plan: &LoopPlan, instructions: &[Instruction]) {
    let address = |(base, index): Address| 1000 * base as usize + index;
    let mut memory: Vec<u64> = (1..=5000).map(crate::cells::soup::mix).collect();
    let inputs: Vec<_> = plan.reads.iter().map(|&place| memory[address(place)]).collect();
    let expected = plan.list.evaluate(&inputs, gate);
    let mut registers = [0; 32];
    for &instruction in instructions {
        let value = |operand| match operand {
            Location::Register(register) => registers[usize::from(register)],
            Location::Memory(place) => memory[address(place)],
        };
        let held = |register| value(Location::Register(register));
        match instruction {
            Instruction::Load(to, from) => registers[usize::from(to)] = value(from),
            Instruction::Store(to, from) => memory[address(to)] = held(from),
            Instruction::Binary { table, to, x, y } => {
                registers[usize::from(to)] = gate(table, [held(x), value(y), 0])
            }
            Instruction::Ternary { table, x, y, z } => {
                registers[usize::from(x)] = gate(table, [held(x), held(y), value(z)])
            }
        }
    }
    let written: Vec<_> = plan.writes.iter().map(|&place| memory[address(place)]).collect();
    assert_eq!(written, expected);
}

/// Checks the interpreter, the machine code and the register allocator on the rule `table`.
fn check(table: Truth) {
    on_every_word(ProveCompiled(table));
    let synthesis = synthesis_of(&table, Effort::Quick);
    // Simulation covers AVX-512's registers and gates on any machine, and the small register counts
    // force many spills.
    for plan in
        plan::for_pairs(&synthesis, [false; 2]).into_iter().chain([plan::for_one_cell(&synthesis)])
    {
        for (list, registers) in [
            (plan.list.clone(), 4),
            (merge_gates(plan.list.clone()), 5),
            (merge_gates(plan.list.clone()), 32),
        ] {
            simulate(&plan, &allocate(&plan, &list, registers));
        }
    }
}

proptest! {
    #![proptest_config(testing::config(60))]

    #[test]
    fn code_and_interpreter_compute_any_rule(rule in testing::rules()) {
        let outcomes = rule.two_state_table().unwrap();
        check(truth_of(|block| outcomes[block]));
    }
}

/// The job that checks that an annealed circuit becomes machine code, if the word has any.
#[derive(Clone)]
struct ProveAnnealed(crate::Rule);

impl WordJob for ProveAnnealed {
    type Output = ();

    fn run<W: Word>(self) {
        let table = truth_of(|block| self.0.outcomes()[block]);
        let circuit = crate::anneal(self.0, W::HAS_TERNARY, 1, 200);
        let plans = sums::for_pairs(&circuit, W::HAS_TERNARY);
        let code = MachineKernel::<W>::of_sums(&table, &circuit);
        assert_eq!(code.is_some(), W::VECTORS.is_some(), "{}", self.0);

        // The main loop's gates are evaluated too, which covers AVX-512's on any machine.
        let cells: [u64; 16] = std::array::from_fn(|cell| crate::cells::soup::mix(cell as u64 + 1));
        let inputs = |carried: &[u64]| [&cells[..], carried, &[u64::MAX]].concat();
        let carried = plans[0].list.evaluate(&inputs(&[0; 8]), gate);
        let outputs = plans[1].list.evaluate(&inputs(&carried), gate);
        for (word, &(base, index)) in outputs.iter().zip(&plans[1].writes) {
            for bit in (0..64).filter(|_| base == Base::First) {
                let state = |at: usize| cells[4 * (index / 2 - 1 + at % 3) + index % 2 + at / 3];
                let block: u64 = (0..9).map(|at| (state(at) >> bit & 1) << at).sum();
                assert_eq!(word >> bit & 1, table[block as usize / 64] >> (block % 64) & 1);
            }
        }
        for plan in &plans {
            simulate(plan, &allocate(plan, &merge_gates(plan.list.clone()), 32));
        }
    }
}

#[test]
fn annealed_circuits_become_code_that_computes_their_rule() {
    for seed in 1..10 {
        let rule = testing::rule_from_bits(crate::cells::soup::mix(seed) as u32, "");
        on_every_word(ProveAnnealed(rule));
    }
}

#[test]
fn code_and_interpreter_compute_rules_that_need_no_gates() {
    for is_inverted in [false, true] {
        check(truth_of(|_| is_inverted));
        (0..9).for_each(|cell| check(truth_of(|cells| (cells >> cell & 1 == 1) != is_inverted)));
    }
}

/// A test that spoils good loop bodies in one way at a time, and checks that their code is not run.
#[derive(Clone)]
struct RefuseMisfits;

impl WordJob for RefuseMisfits {
    type Output = ();

    fn run<W: Word>(self) {
        let Some(vectors) = W::VECTORS else { return };
        let parity = synthesis_of(&truth_of(|cells| cells.count_ones() % 2 == 1), Effort::Quick);
        // Each returns `None` if compiling refuses, and otherwise whether the call went ahead.
        let one_cell = |spoil: fn(&mut LoopPlan), lines: usize| {
            let mut plans = [plan::for_one_cell(&parity)];
            spoil(&mut plans[0]);
            let code = Executable::new(vectors, &plans)?;
            let run = || code.run_one_cell(&vec![[W::splat(0); 3]; lines], &mut [W::splat(0); 2]);
            Some(catch_unwind(run).is_ok())
        };
        let pairs = |spoil: fn(&mut [LoopPlan; 3])| {
            let mut plans = plan::for_pairs(&parity, [false; 2]);
            spoil(&mut plans);
            let code = Executable::new(vectors, &plans)?;
            Some(catch_unwind(|| code.run_pairs(&mut [[W::splat(0); 2]; 14], 7)).is_ok())
        };
        assert_eq!([one_cell(|_| (), 4), pairs(|_| ())], [Some(true); 2]);
        assert_eq!(one_cell(|_| (), 3), Some(false), "a short buffer");
        assert_eq!(one_cell(|plan| plan.strides[1] = 2, 4), Some(false));
        assert_eq!(one_cell(|plan| plan.writes[0].0 = Base::First, 4), Some(false));
        assert_eq!(one_cell(|plan| plan.reads[0] = (Base::Scratch, 9), 4), None);
        assert_eq!(one_cell(|plan| plan.reads[0].1 = 1 << 40, 4), None);
        assert_eq!(pairs(|plans| plans[1].reads[0] = (Base::CarriedIn, 99)), Some(false));
        assert_eq!(pairs(|plans| plans[2].writes[0].1 = 6), Some(false));
    }
}

#[test]
fn a_bad_plan_or_a_short_buffer_is_refused() {
    on_every_word(RefuseMisfits);
}

/// The bytes are those that GNU as gives for the instructions in the comments.
#[test]
fn avx512_is_spelled_as_an_assembler_spells_it() {
    let instructions = [
        // vmovdqu32 zmm17, [r8 + 200 * 64]; vmovdqu32 [rcx + 3 * 64], zmm9
        Instruction::Load(17, Location::Memory((Base::Scratch, 200))),
        Instruction::Store((Base::CarriedOut, 3), 9),
        // vpandnd zmm1, zmm26, zmm31; vpternlogd zmm30, zmm2, [rdi + 64], 0x96
        Instruction::Binary { table: 0x0C, to: 1, x: 26, y: Location::Register(31) },
        Instruction::Ternary { table: 0x96, x: 30, y: 2, z: Location::Memory((Base::First, 1)) },
    ];
    let code = Vectors::Avx512.assemble(&instructions, [0, 0]).unwrap();
    let bytes: String = code.iter().map(|byte| format!("{byte:02x}")).collect();
    assert!(
        bytes.starts_with("62c17e486f880032000062717e487f490362912d40dfcf62636d4825770196"),
        "{bytes}"
    );
}
