//! Register allocation: turns a plan's gates into instructions on registers, and spills the values
//! that do not fit to scratch memory.
//!
//! When a register is needed, the value whose next use is furthest away is evicted (Belady's rule).
//! Start reading at [`allocate`].

use super::plan::{Address, Base, LoopPlan};
use crate::circuit::simplify::{X, Y, Z, apply};
use crate::circuit::{Gate, GateList};

/// How many steps ahead a use counts as near. A value in memory is loaded into a register if it is
/// needed again within this many steps. Otherwise the gate reads it straight from memory.
const NEAR_STEPS: usize = 8;

/// An operand that is either a vector register or a word in memory.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Location {
    Register(u8),
    Memory(Address),
}

/// A vector instruction, before it is encoded. Each `u8` but `table` is a register's number.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Instruction {
    /// Copies a word from memory, or from another register, into a register.
    Load(u8, Location),
    /// Copies a register to memory.
    Store(Address, u8),
    /// Sets `to` to the AND, OR, XOR or AND NOT of `x` and `y`, as the truth table `table` says.
    Binary { table: u8, to: u8, x: u8, y: Location },
    /// Overwrites `x` with the function of `x`, `y` and `z` whose truth table is `table`.
    Ternary { table: u8, x: u8, y: u8, z: Location },
}

/// The state of register allocation for a list of logic gates. A *value* is the number of one of
/// the list's inputs or results.
struct Allocator {
    /// The value in each register, or `None` if the register is free.
    registers: Vec<Option<usize>>,
    /// The address of each value's copy in memory, if it has one.
    addresses: Vec<Option<Address>>,
    /// The positions in the schedule of the gates and stores that have yet to read each value, with
    /// the next one last.
    uses: Vec<Vec<usize>>,
    /// The scratch slots whose values are dead, and that can be used again.
    free_scratch: Vec<usize>,
    /// The number of scratch words used so far, counting the first word, of all ones.
    scratch: usize,
    instructions: Vec<Instruction>,
}

/// One action in the body of a loop.
#[derive(Clone, Copy)]
enum LoopStep {
    /// Computes the gate with this index.
    Gate(usize),
    /// Stores this value at this address.
    Write(usize, Address),
}

/// Returns the instructions that carry out `plan`, a loop body of logic gates, in `register_count`
/// registers. `list` is the plan's own gate list, or a version of it that has been merged into
/// gates of three inputs.
pub(super) fn allocate(
    plan: &LoopPlan,
    list: &GateList,
    register_count: usize,
) -> Vec<Instruction> {
    let steps = schedule(plan, list);
    let values = list.inputs + list.gates.len();
    let mut addresses: Vec<_> = plan.reads.iter().copied().map(Some).collect();
    addresses.resize(values, None);
    let mut uses = vec![Vec::new(); values];
    for (index, step) in steps.iter().enumerate().rev() {
        match *step {
            LoopStep::Gate(gate) => distinct_inputs(&list.gates[gate])
                .into_iter()
                .for_each(|value| uses[value].push(index)),
            LoopStep::Write(value, _) => uses[value].push(index),
        }
    }
    let mut allocator = Allocator {
        registers: vec![None; register_count],
        addresses,
        uses,
        free_scratch: Vec::new(),
        scratch: 1,
        instructions: Vec::new(),
    };
    for (index, step) in steps.into_iter().enumerate() {
        match step {
            LoopStep::Gate(gate) => allocator.gate(index, &list.gates[gate], list.inputs + gate),
            LoopStep::Write(value, address) => allocator.write(value, address),
        }
    }
    allocator.instructions
}

fn distinct_inputs(gate: &Gate) -> Vec<usize> {
    let mut inputs = gate.inputs.to_vec();
    inputs.sort_unstable();
    inputs.dedup();
    inputs
}

/// Orders the logic gates and memory writes of a loop's body. Each write comes as early as it can:
/// once its value is known, and the word that it overwrites has been read for the last time.
fn schedule(plan: &LoopPlan, list: &GateList) -> Vec<LoopStep> {
    let ready = |value: usize| (value + 1).saturating_sub(list.inputs);
    let last_read = |value: usize| {
        list.gates.iter().rposition(|gate| gate.inputs.contains(&value)).map_or(0, |gate| gate + 1)
    };
    let mut steps: Vec<_> =
        (0..list.gates.len()).map(|gate| ((gate, 3), LoopStep::Gate(gate))).collect();
    for (&value, &address) in list.outputs.iter().zip(&plan.writes) {
        let overwritten = plan.reads.iter().position(|&read| read == address);
        // A value that is only passed on is read by its write, so those writes go first.
        let priority =
            if address.0 == Base::CarriedOut { 0 } else { 1 + usize::from(value >= list.inputs) };
        let time = ready(value).max(overwritten.map_or(0, last_read));
        steps.push(((time, priority), LoopStep::Write(value, address)));
    }
    steps.sort_by_key(|(time, _)| *time);
    steps.into_iter().map(|(_, step)| step).collect()
}

impl Allocator {
    fn emit(&mut self, instruction: Instruction) {
        self.instructions.push(instruction);
    }

    fn register_of(&self, value: usize) -> Option<u8> {
        self.registers.iter().position(|&held| held == Some(value)).map(|register| register as u8)
    }

    /// Returns where `value` can be read: in its register if it has one, and otherwise in memory.
    fn operand(&self, value: usize) -> Location {
        if let Some(register) = self.register_of(value) {
            return Location::Register(register);
        }
        Location::Memory(self.addresses[value].expect("a value that is still needed is somewhere"))
    }

    /// Returns an empty register. If there is none, it evicts a value that is not in `kept`, and
    /// spills that value to scratch unless it is in memory already.
    fn free_register(&mut self, kept: &[usize]) -> u8 {
        let eviction_score = |held: Option<usize>| match held {
            None => usize::MAX,
            Some(value) if kept.contains(&value) => 0,
            // Prefer a value that is in memory already, since evicting it needs no store.
            Some(value) => {
                1 + self.uses[value].last().unwrap_or(&0)
                    + if self.addresses[value].is_some() { 2 * NEAR_STEPS } else { 0 }
            }
        };
        let register = (0..self.registers.len())
            .max_by_key(|&register| eviction_score(self.registers[register]))
            .unwrap_or(0);
        if let Some(value) = self.registers[register].take()
            && self.addresses[value].is_none()
        {
            let slot = self.free_scratch.pop().unwrap_or(self.scratch);
            self.scratch = self.scratch.max(slot + 1);
            self.addresses[value] = Some((Base::Scratch, slot));
            self.emit(Instruction::Store((Base::Scratch, slot), register as u8));
        }
        register as u8
    }

    /// Returns the register that holds `value`, loading it first if necessary. No value in `kept`
    /// is evicted.
    fn ensure_loaded(&mut self, value: usize, kept: &[usize]) -> u8 {
        self.register_of(value).unwrap_or_else(|| {
            let register = self.free_register(kept);
            self.emit(Instruction::Load(register, self.operand(value)));
            self.registers[usize::from(register)] = Some(value);
            register
        })
    }

    /// Records one use of each of `values`, and frees the register and scratch slot of any that has
    /// no uses left.
    fn consume(&mut self, values: &[usize]) {
        for &value in values {
            self.uses[value].pop();
            if self.uses[value].is_empty() {
                for held in &mut self.registers {
                    held.take_if(|held| *held == value);
                }
                if let Some((Base::Scratch, slot @ 1..)) = self.addresses[value] {
                    self.free_scratch.push(slot);
                }
            }
        }
    }

    /// Emits the instructions that store `value` at `address`.
    fn write(&mut self, value: usize, address: Address) {
        let register = self.ensure_loaded(value, &[]);
        self.emit(Instruction::Store(address, register));
        self.addresses[value].get_or_insert(address);
        self.consume(&[value]);
    }

    /// Emits the instructions for `gate`, which is step number `step` of the schedule, and leaves
    /// the value `result` in a register.
    fn gate(&mut self, step: usize, gate: &Gate, result: usize) {
        let inputs = distinct_inputs(gate);
        // Only the last operand can be in memory, and with three inputs the first is overwritten.
        let is_last_use = |value: usize| self.uses[value].len() == 1;
        let mut order = inputs.clone();
        order.sort_by_key(|&value| {
            let is_in_memory = self.register_of(value).is_none();
            (is_in_memory, is_last_use(value) == is_in_memory)
        });
        let table_for = |order: &[usize]| {
            let position = |input| order.iter().position(|&it| it == input).unwrap_or(0);
            apply(gate.table, gate.inputs.map(|input| [X, Y, Z][position(input)]))
        };
        if table_for(&order) == X & !Y {
            order.reverse();
        }
        let table = table_for(&order);
        let last = order[order.len() - 1];
        let is_binary = (table == 0 && order.len() == 1)
            || order.len() == 2 && [X & Y, X | Y, X ^ Y, !X & Y].contains(&table);
        // A rule under which all cells die has a gate that XORs a value with itself.
        let table = if table == 0 && order.len() == 1 { X ^ Y } else { table };
        let is_needed_soon =
            self.uses[last].iter().rev().nth(1).is_some_and(|&next| next < step + NEAR_STEPS);
        let in_registers =
            if is_needed_soon || order.len() == 1 { &order[..] } else { &order[..order.len() - 1] };
        let registers: Vec<u8> =
            in_registers.iter().map(|&value| self.ensure_loaded(value, &inputs)).collect();
        let last = self.operand(last);
        let to = if is_binary {
            self.consume(&inputs);
            // A slot that has just been freed is still to be read, so nothing may be stored there
            // yet.
            let freed = std::mem::take(&mut self.free_scratch);
            let (in_use, free): (Vec<_>, Vec<_>) = freed
                .into_iter()
                .partition(|&slot| last == Location::Memory((Base::Scratch, slot)));
            self.free_scratch = free;
            let to = self.free_register(&[]);
            self.free_scratch.extend(in_use);
            self.emit(Instruction::Binary { table, to, x: registers[0], y: last });
            to
        } else {
            let x = if self.uses[order[0]].len() == 1 {
                registers[0]
            } else {
                self.free_register(&inputs)
            };
            if x != registers[0] {
                self.emit(Instruction::Load(x, Location::Register(registers[0])));
            }
            // With fewer than three inputs, the last input takes the place of z.
            let table = if order.len() == 2 { apply(table, [X, Z, Z]) } else { table };
            let y = registers[usize::from(order.len() == 3)];
            self.emit(Instruction::Ternary { table, x, y, z: last });
            self.consume(&inputs);
            x
        };
        self.registers[usize::from(to)] = Some(result);
    }
}
