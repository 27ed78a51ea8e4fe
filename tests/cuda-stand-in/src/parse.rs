//! Reads the part of PTX that the kernels use. Anything else is an error.

use std::collections::HashMap;

pub const WARP: usize = 32;
/// One value for each thread of a warp.
pub type Lanes = [u32; WARP];

/// A parsed kernel. Every operand is stored as a register, even a constant. A register of 64 bits
/// is two in a row, and a predicate is 0 or 1.
pub struct PtxKernel {
    pub name: String,
    pub most_threads: u32,
    /// For each parameter, its first register and its number of words.
    pub parameters: Vec<(usize, usize)>,
    /// The values of the registers when a thread starts.
    pub registers: Vec<Lanes>,
    pub instructions: Vec<PtxInstruction>,
}

/// The register that holds `%tid.x`. The next two hold `%ctaid.x` and `%ntid.x`.
pub const THREAD: usize = 0;
pub const BLOCK: usize = 1;
pub const BLOCK_SIZE: usize = 2;

pub struct PtxInstruction {
    /// The predicate register that guards the instruction, and the value that it must have.
    pub guard: Option<(usize, u32)>,
    pub operation: Operation,
    /// The operands' registers in the order of the text, with each word of a vector listed.
    pub operands: Vec<usize>,
}

#[derive(Clone, Copy)]
pub enum Operation {
    Move,
    Move64,
    Add,
    Add64,
    Subtract,
    Multiply,
    MultiplyAdd,
    MultiplyWide,
    MultiplyAddWide,
    Divide,
    Remainder,
    Min,
    Max,
    And,
    Or,
    Xor,
    Gate,
    CountOnes,
    ShiftLeft,
    ShiftRight,
    FunnelLeft,
    FunnelRight,
    Less,
    Select,
    ShuffleUp,
    ShuffleDown,
    ShuffleFrom,
    Load,
    Store,
    AddToMemory,
    Prefetch,
    Branch(usize),
    Return,
}

fn operation(name: &str) -> Option<Operation> {
    use Operation::*;
    let is_memory = |prefix| matches!(name.strip_prefix(prefix), Some("u32" | "v2.u32" | "v4.u32"));
    Some(match name {
        "mov.b32" | "ld.param.u32" => Move,
        "ld.param.u64" => Move64,
        "add.u32" => Add,
        "add.u64" => Add64,
        "sub.u32" => Subtract,
        "mul.lo.u32" => Multiply,
        "mad.lo.u32" => MultiplyAdd,
        "mul.wide.u32" => MultiplyWide,
        "mad.wide.u32" => MultiplyAddWide,
        "div.u32" => Divide,
        "rem.u32" => Remainder,
        "min.u32" => Min,
        "max.u32" => Max,
        "and.b32" | "and.pred" => And,
        "or.b32" => Or,
        "xor.b32" => Xor,
        "lop3.b32" => Gate,
        "popc.b32" => CountOnes,
        "shl.b32" => ShiftLeft,
        "shr.u32" => ShiftRight,
        "shf.l.wrap.b32" => FunnelLeft,
        "shf.r.wrap.b32" => FunnelRight,
        "setp.lt.u32" => Less,
        "selp.b32" => Select,
        "shfl.sync.up.b32" => ShuffleUp,
        "shfl.sync.down.b32" => ShuffleDown,
        "shfl.sync.idx.b32" => ShuffleFrom,
        "red.global.add.u32" => AddToMemory,
        "prefetch.global.L2" => Prefetch,
        "ret" => Return,
        _ if is_memory("ld.global.") || is_memory("ld.global.nc.") => Load,
        _ if is_memory("st.global.") => Store,
        _ => return None,
    })
}

struct Registers {
    by_name: HashMap<String, usize>,
    values: Vec<Lanes>,
}

impl Registers {
    /// Adds a register of `words` words, and returns the index of the first. It starts with a junk
    /// value, so that reading it too early shows.
    fn declare(&mut self, name: &str, words: usize) -> usize {
        let first = self.values.len();
        self.by_name.insert(name.to_owned(), first);
        self.values.extend(std::iter::repeat_n([0xDEAD_BEEF; WARP], words));
        first
    }

    /// Adds the registers of a declaration such as `.b64 %a<9>, %src`.
    fn declare_all(&mut self, text: &str) -> Option<()> {
        let (kind, names) = text.split_once(' ')?;
        let words = if kind == ".b64" { 2 } else { 1 };
        for name in names.split(',').map(str::trim) {
            let Some((stem, count)) = name.split_once('<') else {
                self.declare(name, words);
                continue;
            };
            for number in 0..count.strip_suffix('>')?.parse::<usize>().ok()? {
                self.declare(&format!("{stem}{number}"), words);
            }
        }
        Some(())
    }

    /// Returns the register for a name or a constant, adding one for a new constant.
    fn find(&mut self, text: &str) -> Option<usize> {
        if let Some(&register) = self.by_name.get(text) {
            return Some(register);
        }
        let hexadecimal = |digits| u32::from_str_radix(digits, 16);
        let value = text.strip_prefix("0x").map_or_else(|| text.parse(), hexadecimal).ok()?;
        let register = self.declare(text, 1);
        self.values[register] = [value; WARP];
        Some(register)
    }
}

impl PtxKernel {
    pub fn parse(text: &str) -> Result<Self, String> {
        let mut registers = Registers { by_name: HashMap::new(), values: Vec::new() };
        for special in ["%tid.x", "%ctaid.x", "%ntid.x"] {
            registers.declare(special, 1);
        }
        let header = || {
            let (name, rest) = text.split_once(".entry ")?.1.split_once('(')?;
            let (parameters, rest) = rest.split_once(") .maxntid ")?;
            let (threads, body) = rest.split_once(" {")?;
            Some((name, parameters, threads.parse().ok()?, body.rsplit_once('}')?.0))
        };
        let (name, parameters, most_threads, body) = header().ok_or("there is no entry")?;
        let parameters = (parameters.split(','))
            .map(|parameter| {
                let words = if parameter.contains(".u64") { 2 } else { 1 };
                (registers.declare(parameter.rsplit(' ').next().unwrap_or_default(), words), words)
            })
            .collect();

        let (mut lines, mut labels) = (Vec::new(), HashMap::new());
        for line in body.split([';', '\n']).map(str::trim).filter(|line| !line.is_empty()) {
            if let Some(label) = line.strip_suffix(':') {
                if labels.insert(label, lines.len()).is_some() {
                    return Err(format!("there are two labels {label}"));
                }
            } else if let Some(declaration) = line.strip_prefix(".reg ") {
                registers.declare_all(declaration).ok_or(format!("cannot read {line:?}"))?;
            } else {
                lines.push(line);
            }
        }
        let instructions = (lines.iter())
            .map(|line| {
                instruction(line, &mut registers, &labels).ok_or(format!("cannot read {line:?}"))
            })
            .collect::<Result<_, _>>()?;
        Ok(Self {
            name: name.to_owned(),
            most_threads,
            parameters,
            registers: registers.values,
            instructions,
        })
    }
}

fn instruction(
    line: &str,
    registers: &mut Registers,
    labels: &HashMap<&str, usize>,
) -> Option<PtxInstruction> {
    let mut words =
        line.split([' ', ',', '[', ']', '{', '}']).filter(|word| !word.is_empty()).peekable();
    let guard = match words.next_if(|word| word.starts_with('@')) {
        Some(word) => Some((
            registers.find(word.trim_start_matches(['@', '!']))?,
            u32::from(!word.contains('!')),
        )),
        None => None,
    };
    let operation = match words.next()? {
        "bra" => Operation::Branch(*labels.get(words.next()?)?),
        name => operation(name)?,
    };
    Some(PtxInstruction {
        guard,
        operation,
        operands: words.map(|word| registers.find(word)).collect::<Option<_>>()?,
    })
}
