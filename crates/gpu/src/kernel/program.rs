//! A kernel as data: a small language of 32-bit words that both PTX and WGSL can express.

/// The threads of a block, in every kernel.
pub const BLOCK_THREADS: u32 = 128;

/// What one thread does. All arithmetic is unsigned, and wraps.
#[derive(Default)]
pub struct Program {
    pub buffers: Vec<Buffer>,
    /// The number of words that a launch passes.
    pub arguments: usize,
    pub registers: usize,
    pub body: Vec<Statement>,
}

/// An array on the device, whose elements are `words` words each.
#[derive(Clone, Copy)]
pub struct Buffer {
    /// Its place among the buffers of a launch.
    pub number: usize,
    pub words: usize,
    pub access: Access,
}

/// Element `row * stride + column` of a buffer.
#[derive(Clone, Copy)]
pub struct Element {
    pub buffer: Buffer,
    pub row: Operand,
    pub stride: Operand,
    pub column: Operand,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Access {
    Read,
    ReadAndWrite,
    /// Many threads add to one element.
    Count,
}

#[derive(Clone, Copy)]
pub struct Register(pub usize);

#[derive(Clone, Copy)]
pub enum Operand {
    Register(Register),
    Constant(u32),
}

/// The only condition that there is: the first is less than the second.
#[derive(Clone, Copy)]
pub struct Less(pub Operand, pub Operand);

pub enum Statement {
    /// Gives a new register a value that it keeps.
    Let(Register, Expression),
    /// Gives a new register a value that `Assign` may replace.
    Variable(Register, Operand),
    Assign(Register, Operand),
    Load(Element, Vec<Register>),
    Store(Element, Vec<Operand>),
    /// A hint that this element will soon be loaded.
    Prefetch(Element),
    AddToCounter(Element, Operand),
    If(Less, Vec<Statement>),
    /// Runs the statements, and again for as long as the condition holds after them.
    Repeat(Vec<Statement>, Less),
}

pub enum Expression {
    Copy(Operand),
    Argument(usize),
    /// The number of this thread's block in the launch.
    Block,
    /// The number of this thread in its block.
    Thread,
    Binary(Operator, Operand, Operand),
    /// Bit by bit, the gate of a [`GateList`](swarlife_core::GateList).
    Gate(u8, [Operand; 3]),
    CountOnes(Operand),
    /// The first operand if the condition holds, and else the second.
    Choose(Less, Operand, Operand),
    /// `word << 1`, with the highest bit of `below` shifted in.
    ShiftUp {
        word: Operand,
        below: Operand,
    },
    /// `word >> 1`, with the lowest bit of `above` shifted in.
    ShiftDown {
        word: Operand,
        above: Operand,
    },
    /// The `word` of another thread of this warp. All 32 must come here together.
    Shuffle {
        word: Operand,
        lane: Operand,
    },
}

#[derive(Clone, Copy)]
pub enum Operator {
    Add,
    Subtract,
    Multiply,
    Divide,
    Remainder,
    ShiftLeft,
    ShiftRight,
    And,
    Or,
    Xor,
    Min,
    Max,
}
