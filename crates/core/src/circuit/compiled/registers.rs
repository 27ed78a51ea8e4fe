//! Gives each value of a plan a register, and sends to memory those that do not fit.
//!
//! When a register is needed, the value whose next use is furthest off gives up its own (Belady's rule).

use super::plan::{Base, Place, Plan};
use crate::circuit::simplify::{X, Y, Z, apply};
use crate::circuit::{Gate, GateList};

/// A value in memory is loaded if it is needed again within this many gates. Otherwise a gate reads it where it is.
const SOON: usize = 8;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Operand {
    Register(u8),
    Memory(Place),
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Instruction {
    Load(u8, Operand),
    Store(Place, u8),
    /// `to` becomes AND, OR, XOR or AND NOT of x and y, as `table` says.
    Binary {
        table: u8,
        to: u8,
        x: u8,
        y: Operand,
    },
    /// `x` becomes any function of itself, y and z.
    Ternary {
        table: u8,
        x: u8,
        y: u8,
        z: Operand,
    },
}

pub(super) struct Allocation {
    pub instructions: Vec<Instruction>,
    /// The words of scratch memory that it uses.
    pub scratch: usize,
}

struct Allocator {
    /// The value in each register.
    holders: Vec<Option<usize>>,
    /// For each value: a copy of it in memory, and the steps that will read it, from the last.
    homes: Vec<Option<Place>>,
    uses: Vec<Vec<usize>>,
    free_scratch: Vec<usize>,
    allocation: Allocation,
}

#[derive(Clone, Copy)]
enum Step {
    Gate(usize),
    Write(usize, Place),
}

/// `list` is the plan's, perhaps with its gates merged into ones of three inputs.
pub(super) fn allocate(plan: &Plan, list: &GateList, registers: usize) -> Allocation {
    let steps = schedule(plan, list);
    let values = list.inputs + list.gates.len();
    let mut homes: Vec<_> = plan.reads.iter().copied().map(Some).collect();
    homes.resize(values, None);
    let mut uses = vec![Vec::new(); values];
    for (index, step) in steps.iter().enumerate().rev() {
        match *step {
            Step::Gate(gate) => {
                distinct(&list.gates[gate]).into_iter().for_each(|value| uses[value].push(index))
            }
            Step::Write(value, _) => uses[value].push(index),
        }
    }
    let allocation = Allocation { instructions: Vec::new(), scratch: 1 };
    let mut allocator = Allocator {
        holders: vec![None; registers],
        homes,
        uses,
        free_scratch: Vec::new(),
        allocation,
    };
    for (index, step) in steps.into_iter().enumerate() {
        match step {
            Step::Gate(gate) => allocator.gate(index, &list.gates[gate], list.inputs + gate),
            Step::Write(value, place) => allocator.write(value, place),
        }
    }
    allocator.allocation
}

fn distinct(gate: &Gate) -> Vec<usize> {
    let mut inputs = gate.inputs.to_vec();
    inputs.sort_unstable();
    inputs.dedup();
    inputs
}

/// Each write comes as early as it can: once its value is known, and what it overwrites has been read for the last time.
fn schedule(plan: &Plan, list: &GateList) -> Vec<Step> {
    let ready = |value: usize| (value + 1).saturating_sub(list.inputs);
    let last_read = |value: usize| {
        list.gates.iter().rposition(|gate| gate.inputs.contains(&value)).map_or(0, |gate| gate + 1)
    };
    let mut steps: Vec<_> =
        (0..list.gates.len()).map(|gate| ((gate, 3), Step::Gate(gate))).collect();
    for (&value, &place) in list.outputs.iter().zip(&plan.writes) {
        let overwritten = plan.reads.iter().position(|&read| read == place);
        // What is only passed on is read by a write, so those writes go first.
        let rank =
            if place.0 == Base::CarriedOut { 0 } else { 1 + usize::from(value >= list.inputs) };
        steps.push((
            (ready(value).max(overwritten.map_or(0, last_read)), rank),
            Step::Write(value, place),
        ));
    }
    steps.sort_by_key(|(time, _)| *time);
    steps.into_iter().map(|(_, step)| step).collect()
}

impl Allocator {
    fn emit(&mut self, instruction: Instruction) {
        self.allocation.instructions.push(instruction);
    }

    fn register_of(&self, value: usize) -> Option<u8> {
        self.holders.iter().position(|&holder| holder == Some(value)).map(|register| register as u8)
    }

    fn operand(&self, value: usize) -> Operand {
        let in_memory = || {
            Operand::Memory(self.homes[value].expect("a value that is still needed is somewhere"))
        };
        self.register_of(value).map_or_else(in_memory, Operand::Register)
    }

    /// Frees a register that holds none of `kept`.
    fn free_register(&mut self, kept: &[usize]) -> u8 {
        let distance = |holder: Option<usize>| match holder {
            None => usize::MAX,
            Some(value) if kept.contains(&value) => 0,
            // One that is in memory already costs no store.
            Some(value) => {
                1 + self.uses[value].last().unwrap_or(&0)
                    + if self.homes[value].is_some() { 2 * SOON } else { 0 }
            }
        };
        let register = (0..self.holders.len())
            .max_by_key(|&register| distance(self.holders[register]))
            .unwrap_or(0);
        if let Some(value) =
            self.holders[register].take().filter(|&value| self.homes[value].is_none())
        {
            let slot = self.free_scratch.pop().unwrap_or(self.allocation.scratch);
            self.allocation.scratch = self.allocation.scratch.max(slot + 1);
            self.homes[value] = Some((Base::Scratch, slot));
            self.emit(Instruction::Store((Base::Scratch, slot), register as u8));
        }
        register as u8
    }

    fn loaded(&mut self, value: usize, kept: &[usize]) -> u8 {
        self.register_of(value).unwrap_or_else(|| {
            let register = self.free_register(kept);
            self.emit(Instruction::Load(register, self.operand(value)));
            self.holders[usize::from(register)] = Some(value);
            register
        })
    }

    /// Notes a use of each value, and lets go of those that have no more.
    fn used(&mut self, values: &[usize]) {
        for &value in values {
            self.uses[value].pop();
            if self.uses[value].is_empty() {
                self.holders
                    .iter_mut()
                    .filter(|holder| **holder == Some(value))
                    .for_each(|holder| *holder = None);
                if let Some((Base::Scratch, slot @ 1..)) = self.homes[value] {
                    self.free_scratch.push(slot);
                }
            }
        }
    }

    fn write(&mut self, value: usize, place: Place) {
        let register = self.loaded(value, &[]);
        self.emit(Instruction::Store(place, register));
        self.homes[value].get_or_insert(place);
        self.used(&[value]);
    }

    fn gate(&mut self, step: usize, gate: &Gate, result: usize) {
        let inputs = distinct(gate);
        // Only the last operand can be in memory, and with three inputs the first is overwritten.
        let is_last_use = |value: usize| self.uses[value].len() == 1;
        let mut order = inputs.clone();
        order.sort_by_key(|&value| {
            (
                self.register_of(value).is_none(),
                is_last_use(value) == self.register_of(value).is_none(),
            )
        });
        let table_for = |order: &[usize]| {
            apply(
                gate.table,
                gate.inputs
                    .map(|input| [X, Y, Z][order.iter().position(|&it| it == input).unwrap_or(0)]),
            )
        };
        if table_for(&order) == X & !Y {
            order.reverse();
        }
        let (table, last) = (table_for(&order), order[order.len() - 1]);
        let is_binary = (table == 0 && order.len() == 1)
            || order.len() == 2 && [X & Y, X | Y, X ^ Y, !X & Y].contains(&table);
        // A rule under which all cells die has a gate that XORs a value with itself.
        let table = if table == 0 && order.len() == 1 { X ^ Y } else { table };
        let is_needed_soon =
            self.uses[last].iter().rev().nth(1).is_some_and(|&next| next < step + SOON);
        let in_registers =
            if is_needed_soon || order.len() == 1 { &order[..] } else { &order[..order.len() - 1] };
        let registers: Vec<u8> =
            in_registers.iter().map(|&value| self.loaded(value, &inputs)).collect();
        let last = self.operand(last);
        let to = if is_binary {
            self.used(&inputs);
            // A slot that has just been freed is still to be read, so nothing may be stored there yet.
            let freed = std::mem::take(&mut self.free_scratch);
            let (in_use, free): (Vec<_>, Vec<_>) =
                freed.into_iter().partition(|&slot| last == Operand::Memory((Base::Scratch, slot)));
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
                self.emit(Instruction::Load(x, Operand::Register(registers[0])));
            }
            // With fewer than three inputs, the last one takes the place of z.
            let table = if order.len() == 2 { apply(table, [X, Z, Z]) } else { table };
            self.emit(Instruction::Ternary {
                table,
                x,
                y: registers[usize::from(order.len() == 3)],
                z: last,
            });
            self.used(&inputs);
            x
        };
        self.holders[usize::from(to)] = Some(result);
    }
}
