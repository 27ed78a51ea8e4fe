//! Prints a program as PTX, the assembly language that NVIDIA's driver compiles.

use crate::kernel::program::{
    Access, ArrayItem, BLOCK_THREADS, Expression, Less, Operand, Operator, Program, Register,
    Statement,
};

/// The name of the kernel's function in every PTX module.
pub const ENTRY: &std::ffi::CStr = c"swarlife";

/// Returns the text of a PTX module that runs `program`.
pub fn print(program: &Program) -> String {
    let mut printer = Printer::default();
    printer.statements(&program.body);
    let buffers = (0..program.buffers.len()).map(|number| format!(".param .u64 buffer{number}"));
    let arguments = (0..program.arguments).map(|number| format!(".param .u32 argument{number}"));
    let parameters = buffers.chain(arguments).collect::<Vec<_>>().join(", ");
    let bases = (0..program.buffers.len())
        .map(|number| format!("ld.param.u64 %base{number}, [buffer{number}];"));
    // The oldest target that has all of these instructions. The driver compiles for the real one.
    let head = [
        ".version 6.0\n.target sm_50\n.address_size 64".to_owned(),
        format!(
            ".visible .entry {}({parameters}) .maxntid {BLOCK_THREADS} {{",
            ENTRY.to_string_lossy()
        ),
        format!(".reg .b32 %r<{}>;", program.registers),
        format!(".reg .b64 %base<{}>;", program.buffers.len()),
        ".reg .b64 %address;\n.reg .b32 %index;\n.reg .pred %test;".to_owned(),
    ];
    let lines = head.into_iter().chain(bases).chain(printer.lines);
    lines.chain(["ret;\n}\n".to_owned()]).collect::<Vec<_>>().join("\n")
}

#[derive(Default)]
struct Printer {
    lines: Vec<String>,
}

fn register(register: Register) -> String {
    format!("%r{}", register.0)
}

fn operand(operand: Operand) -> String {
    match operand {
        Operand::Register(number) => register(number),
        Operand::Constant(constant) => format!("{constant:#x}"),
    }
}

/// Returns the type suffix of an instruction that moves these words at once, and its operand.
fn vector(words: impl Iterator<Item = String>) -> (String, String) {
    match &words.collect::<Vec<_>>()[..] {
        [word] => ("u32".to_owned(), word.clone()),
        words => (format!("v{}.u32", words.len()), format!("{{{}}}", words.join(", "))),
    }
}

impl Printer {
    fn test(&mut self, Less(left, right): Less) {
        self.lines.push(format!("setp.lt.u32 %test, {}, {};", operand(left), operand(right)));
    }

    /// Prints the instructions that put the address of an element in `%address`.
    ///
    /// The compiler turns them into two multiplications, which run in parallel with the logic
    /// gates. With `mad.wide` for the last two lines, it would use shifts that compete with the
    /// gates.
    fn address(&mut self, ArrayItem { buffer, row, stride, column }: ArrayItem) {
        let [row, stride, column] = [row, stride, column].map(operand);
        self.lines.extend([
            format!("mad.lo.u32 %index, {row}, {stride}, {column};"),
            format!("mul.wide.u32 %address, %index, {};", 4 * buffer.words),
            format!("add.u64 %address, %base{}, %address;", buffer.number),
        ]);
    }

    fn store(&mut self, guard: &str, element: ArrayItem, words: &[Operand]) {
        self.address(element);
        let (kind, words) = vector(words.iter().copied().map(operand));
        self.lines.push(format!("{guard}st.global.{kind} [%address], {words};"));
    }

    fn statements(&mut self, statements: &[Statement]) {
        statements.iter().for_each(|statement| self.statement(statement));
    }

    fn statement(&mut self, statement: &Statement) {
        let label = format!("line{}", self.lines.len());
        match *statement {
            Statement::Let(result, ref expression) => self.compute(result, expression),
            Statement::Variable(result, value) | Statement::Assign(result, value) => {
                self.compute(result, &Expression::Copy(value));
            }
            Statement::Load(element, ref into) => {
                self.address(element);
                let cache = if element.buffer.access == Access::Read { "nc." } else { "" };
                let (kind, words) = vector(into.iter().copied().map(register));
                self.lines.push(format!("ld.global.{cache}{kind} {words}, [%address];"));
            }
            Statement::Store(element, ref words) => self.store("", element, words),
            Statement::Prefetch(element) => {
                self.address(element);
                self.lines.push("prefetch.global.L2 [%address];".to_owned());
            }
            Statement::AddToCounter(element, amount) => {
                self.address(element);
                self.lines.push(format!("red.global.add.u32 [%address], {};", operand(amount)));
            }
            Statement::If(test, ref body) => {
                self.test(test);
                // A branch in the middle of a turn would keep its halves from being interleaved.
                if let [Statement::Store(element, words)] = &body[..] {
                    return self.store("@%test ", *element, words);
                }
                self.lines.push(format!("@!%test bra {label};"));
                self.statements(body);
                self.lines.push(format!("{label}:"));
            }
            Statement::Repeat(ref body, test) => {
                self.lines.push(format!("{label}:"));
                self.statements(body);
                self.test(test);
                self.lines.push(format!("@%test bra {label};"));
            }
        }
    }

    fn compute(&mut self, result: Register, expression: &Expression) {
        let list = |operands: &[Operand]| {
            operands.iter().copied().map(operand).collect::<Vec<_>>().join(", ")
        };
        let (instruction, operands) = match *expression {
            Expression::Copy(word) => ("mov.b32", operand(word)),
            Expression::Argument(number) => ("ld.param.u32", format!("[argument{number}]")),
            Expression::Block => ("mov.b32", "%ctaid.x".to_owned()),
            Expression::Thread => ("mov.b32", "%tid.x".to_owned()),
            Expression::Binary(operator, left, right) => (name(operator), list(&[left, right])),
            Expression::Gate(table, inputs) => {
                ("lop3.b32", format!("{}, {table:#x}", list(&inputs)))
            }
            Expression::CountOnes(word) => ("popc.b32", operand(word)),
            Expression::Choose(test, yes, no) => {
                self.test(test);
                ("selp.b32", format!("{}, %test", list(&[yes, no])))
            }
            Expression::ShiftUp { word, below } => {
                ("shf.l.wrap.b32", list(&[below, word, 1.into()]))
            }
            Expression::ShiftDown { word, above } => {
                ("shf.r.wrap.b32", list(&[word, above, 1.into()]))
            }
            // The last two operands say that the whole warp is one group, and that all of it takes part.
            Expression::Shuffle { word, lane } => {
                ("shfl.sync.idx.b32", list(&[word, lane, 31.into(), u32::MAX.into()]))
            }
        };
        self.lines.push(format!("{instruction} {}, {operands};", register(result)));
    }
}

fn name(operator: Operator) -> &'static str {
    match operator {
        Operator::Add => "add.u32",
        Operator::Subtract => "sub.u32",
        Operator::Multiply => "mul.lo.u32",
        Operator::Divide => "div.u32",
        Operator::Remainder => "rem.u32",
        Operator::ShiftLeft => "shl.b32",
        Operator::ShiftRight => "shr.u32",
        Operator::And => "and.b32",
        Operator::Or => "or.b32",
        Operator::Xor => "xor.b32",
        Operator::Min => "min.u32",
        Operator::Max => "max.u32",
    }
}
