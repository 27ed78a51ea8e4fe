//! Builds a [`Program`] from ordinary Rust. For example, `a + b` on two [`Value`]s appends an
//! addition to the program, and returns a [`Value`] that stands for the sum.

use super::program::{
    Access, ArrayItem, Expression, GpuArray, Less, Operand, Operator, Program, Register, Statement,
};
use std::cell::RefCell;
use std::ops;

/// A builder that collects the statements of a program.
#[derive(Default)]
pub struct Emitter(RefCell<Program>);

/// A 32-bit word that each thread will have when the kernel runs.
#[derive(Clone, Copy)]
pub struct Value<'a> {
    code: &'a Emitter,
    operand: Operand,
}

/// A word that can change from one iteration of a loop to the next.
#[derive(Clone, Copy)]
pub struct Variable<'a> {
    code: &'a Emitter,
    register: Register,
}

impl Emitter {
    pub fn finish(self) -> Program {
        self.0.into_inner()
    }

    fn add(&self, statement: Statement) {
        self.0.borrow_mut().body.push(statement);
    }

    fn register(&self) -> Register {
        let mut program = self.0.borrow_mut();
        program.registers += 1;
        Register(program.registers - 1)
    }

    fn word(&self, operand: impl Into<Operand>) -> Value<'_> {
        Value { code: self, operand: operand.into() }
    }

    /// Appends a statement that evaluates `expression`, and returns its result.
    pub fn compute(&self, expression: Expression) -> Value<'_> {
        let register = self.register();
        self.add(Statement::Let(register, expression));
        self.word(Operand::Register(register))
    }

    /// Declares the kernel's next argument, and returns its value.
    pub fn argument(&self) -> Value<'_> {
        let number = self.0.borrow().arguments;
        self.0.borrow_mut().arguments += 1;
        self.compute(Expression::Argument(number))
    }

    /// Declares the kernel's next buffer, whose elements are `words` words each.
    pub fn buffer(&self, access: Access, words: usize) -> GpuArray {
        let buffers = &mut self.0.borrow_mut().buffers;
        buffers.push(GpuArray { number: buffers.len(), words, access });
        buffers[buffers.len() - 1]
    }

    pub fn constant(&self, value: u32) -> Value<'_> {
        self.compute(Expression::Copy(value.into()))
    }

    pub fn variable(&self, value: impl Into<Operand>) -> Variable<'_> {
        let register = self.register();
        self.add(Statement::Variable(register, value.into()));
        Variable { code: self, register }
    }

    pub fn gate<'a>(&'a self, table: u8, inputs: [Value<'a>; 3]) -> Value<'a> {
        self.compute(Expression::Gate(table, inputs.map(Operand::from)))
    }

    pub fn choose(&self, test: Less, yes: impl Into<Operand>, no: impl Into<Operand>) -> Value<'_> {
        self.compute(Expression::Choose(test, yes.into(), no.into()))
    }

    pub fn load(&self, element: ArrayItem) -> Vec<Value<'_>> {
        let into: Vec<Register> = (0..element.buffer.words).map(|_| self.register()).collect();
        let words = into.iter().map(|&register| self.word(Operand::Register(register))).collect();
        self.add(Statement::Load(element, into));
        words
    }

    pub fn store(&self, element: ArrayItem, words: &[Value<'_>]) {
        self.add(Statement::Store(element, words.iter().map(|word| word.operand).collect()));
    }

    pub fn prefetch(&self, element: ArrayItem) {
        self.add(Statement::Prefetch(element));
    }

    pub fn add_to_counter(&self, element: ArrayItem, amount: Value<'_>) {
        self.add(Statement::AddToCounter(element, amount.operand));
    }

    /// Calls `write`, and returns the statements that it adds instead of appending them.
    fn block<R>(&self, write: impl FnOnce() -> R) -> (Vec<Statement>, R) {
        let outer = std::mem::take(&mut self.0.borrow_mut().body);
        let result = write();
        (std::mem::replace(&mut self.0.borrow_mut().body, outer), result)
    }

    pub fn only_if(&self, test: Less, body: impl FnOnce()) {
        let (body, ()) = self.block(body);
        self.add(Statement::If(test, body));
    }

    /// Appends a loop that runs `body` once, and then for as long as the condition that it returns
    /// holds.
    pub fn repeat(&self, body: impl FnOnce() -> Less) {
        let (body, test) = self.block(body);
        self.add(Statement::Repeat(body, test));
    }
}

impl<'a> Variable<'a> {
    /// Returns the variable's value now, which a later [`Variable::set`] does not change.
    pub fn get(self) -> Value<'a> {
        self.code.compute(Expression::Copy(Operand::Register(self.register)))
    }

    pub fn set(self, value: Value<'_>) {
        self.code.add(Statement::Assign(self.register, value.operand));
    }
}

impl GpuArray {
    /// Refers to element `row * stride + column` of this buffer.
    pub fn at(
        self,
        row: impl Into<Operand>,
        stride: impl Into<Operand>,
        column: Value<'_>,
    ) -> ArrayItem {
        ArrayItem { buffer: self, row: row.into(), stride: stride.into(), column: column.operand }
    }
}

pub fn less(left: impl Into<Operand>, right: impl Into<Operand>) -> Less {
    Less(left.into(), right.into())
}

impl Value<'_> {
    fn binary(self, operator: Operator, other: impl Into<Operand>) -> Self {
        self.code.compute(Expression::Binary(operator, self.operand, other.into()))
    }

    pub fn min(self, other: impl Into<Operand>) -> Self {
        self.binary(Operator::Min, other)
    }

    pub fn max(self, other: impl Into<Operand>) -> Self {
        self.binary(Operator::Max, other)
    }

    pub fn saturating_sub(self, other: impl Into<Operand> + Copy) -> Self {
        self.max(other) - other
    }

    pub fn count_ones(self) -> Self {
        self.code.compute(Expression::CountOnes(self.operand))
    }
}

impl From<Value<'_>> for Operand {
    fn from(word: Value<'_>) -> Self {
        word.operand
    }
}

impl From<u32> for Operand {
    fn from(constant: u32) -> Self {
        Self::Constant(constant)
    }
}

macro_rules! operators {
    ($($name:ident $method:ident $operator:ident,)*) => {$(
        impl<T: Into<Operand>> ops::$name<T> for Value<'_> {
            type Output = Self;

            fn $method(self, other: T) -> Self {
                self.binary(Operator::$operator, other)
            }
        }
    )*};
}

operators! {
    Add add Add,
    Sub sub Subtract,
    Mul mul Multiply,
    Div div Divide,
    Rem rem Remainder,
    Shl shl ShiftLeft,
    Shr shr ShiftRight,
    BitAnd bitand And,
    BitOr bitor Or,
    BitXor bitxor Xor,
}

impl ops::Not for Value<'_> {
    type Output = Self;

    fn not(self) -> Self {
        self ^ u32::MAX
    }
}

/// Declares a kernel's arguments once, for both sides: the host fills them with numbers, and the
/// kernel reads them as [`Value`]s, in the same order.
macro_rules! arguments {
    ($(#[$about:meta])* $name:ident { $($(#[$meaning:meta])* $field:ident,)* }) => {
        $(#[$about])*
        #[derive(Clone, Copy, Default)]
        pub struct $name<T> {
            $($(#[$meaning])* pub $field: T,)*
        }

        impl $name<usize> {
            pub fn words(self) -> Vec<u32> {
                vec![$(self.$field as u32),*]
            }
        }

        impl<'a> $name<$crate::kernel::code::Value<'a>> {
            pub(super) fn read(code: &'a $crate::kernel::code::Emitter) -> Self {
                Self { $($field: code.argument(),)* }
            }
        }
    };
}
pub(super) use arguments;
