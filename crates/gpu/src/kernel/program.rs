//! A kernel as data: a small language of 32-bit words that both PTX and WGSL can express.

/// The number of threads in a block, in every kernel.
pub const BLOCK_THREADS: u32 = 128;

/// The code that each thread of a kernel runs. All arithmetic is unsigned, and wraps.
#[derive(Default)]
pub struct Program {
    pub buffers: Vec<GpuArray>,
    /// The number of 32-bit arguments that a launch passes to the kernel.
    pub arguments: usize,
    pub registers: usize,
    pub body: Vec<Statement>,
}

/// An array on the device, whose elements are `words` words each.
#[derive(Clone, Copy)]
pub struct GpuArray {
    /// The index of this array among the buffers of a launch.
    pub number: usize,
    pub words: usize,
    pub access: Access,
}

/// The element at index `row * stride + column` of a buffer.
#[derive(Clone, Copy)]
pub struct ArrayItem {
    pub buffer: GpuArray,
    pub row: Operand,
    pub stride: Operand,
    pub column: Operand,
}

/// The way in which a kernel uses a buffer.
#[derive(Clone, Copy, PartialEq)]
pub enum Access {
    Read,
    ReadAndWrite,
    /// Many threads add to one element, atomically.
    Count,
}

#[derive(Clone, Copy)]
pub struct Register(pub usize);

#[derive(Clone, Copy)]
pub enum Operand {
    Register(Register),
    Constant(u32),
}

/// The condition that the first operand is less than the second. The language has no other.
#[derive(Clone, Copy)]
pub struct Less(pub Operand, pub Operand);

pub enum Statement {
    /// Gives a new register a value that it keeps.
    Let(Register, Expression),
    /// Gives a new register a value that `Assign` may replace.
    Variable(Register, Operand),
    Assign(Register, Operand),
    Load(ArrayItem, Vec<Register>),
    Store(ArrayItem, Vec<Operand>),
    /// A hint that this element will soon be loaded.
    Prefetch(ArrayItem),
    AddToCounter(ArrayItem, Operand),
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
    /// A gate of a [`GateList`](swarlife_core::GateList), as its truth table and its inputs. It is
    /// applied to each bit separately.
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
    /// The value of `word` in thread `lane` of this warp. All 32 threads must reach this together.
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
