//! Prints a program as WGSL, which wgpu translates for Vulkan, Metal and DirectX 12.

use crate::kernel::program::{
    Access, ArrayItem, BLOCK_THREADS, Expression, GpuArray, Less, Operand, Operator, Program,
    Register, Statement,
};

pub fn print(program: &Program) -> String {
    let mut lines: Vec<String> = program.buffers.iter().map(declaration).collect();
    let fields: String = (0..program.arguments).map(|number| format!("a{number}: u32, ")).collect();
    lines.extend([
        format!("struct Arguments {{ {fields}}}"),
        "var<immediate> arguments: Arguments;".to_owned(),
        format!("@compute @workgroup_size({BLOCK_THREADS})"),
        "fn main(@builtin(workgroup_id) group: vec3<u32>, @builtin(num_workgroups) groups: vec3<u32>,"
            .to_owned(),
        "    @builtin(local_invocation_index) thread: u32) {".to_owned(),
        block(&program.body),
        "}\n".to_owned(),
    ]);
    lines.join("\n")
}

fn declaration(&GpuArray { number, words, access }: &GpuArray) -> String {
    let mode = if access == Access::Read { "read" } else { "read_write" };
    let element = match (access, words) {
        (Access::Count, _) => "atomic<u32>".to_owned(),
        (_, 1) => "u32".to_owned(),
        _ => format!("vec{words}<u32>"),
    };
    format!("@group(0) @binding({number}) var<storage, {mode}> buffer{number}: array<{element}>;")
}

fn block(statements: &[Statement]) -> String {
    statements.iter().filter_map(statement).collect::<Vec<_>>().join("\n")
}

fn statement(statement: &Statement) -> Option<String> {
    Some(match *statement {
        Statement::Let(result, ref value) => {
            format!("let {} = {};", register(result), expression(value))
        }
        Statement::Variable(result, value) => {
            format!("var {} = {};", register(result), operand(value))
        }
        Statement::Assign(result, value) => format!("{} = {};", register(result), operand(value)),
        Statement::Load(place, ref into) => {
            let (first, element) = (register(into[0]), element(place));
            if into.len() == 1 {
                return Some(format!("let {first} = {element};"));
            }
            let part = |(&word, part)| format!(" let {} = {first}_unit.{part};", register(word));
            let parts: String = into.iter().zip("xyzw".chars()).map(part).collect();
            format!("let {first}_unit = {element};{parts}")
        }
        Statement::Store(place, ref words) => {
            let value = match &words.iter().copied().map(operand).collect::<Vec<_>>()[..] {
                [word] => word.clone(),
                words => format!("vec{}({})", words.len(), words.join(", ")),
            };
            format!("{} = {value};", element(place))
        }
        Statement::Prefetch(_) => return None,
        Statement::AddToCounter(place, amount) => {
            format!("atomicAdd(&{}, {});", element(place), operand(amount))
        }
        Statement::If(test, ref body) => format!("if {} {{\n{}\n}}", less(test), block(body)),
        Statement::Repeat(ref body, test) => {
            format!("loop {{\n{}\nif !{} {{ break; }}\n}}", block(body), less(test))
        }
    })
}

fn element(ArrayItem { buffer, row, stride, column }: ArrayItem) -> String {
    let [row, stride, column] = [row, stride, column].map(operand);
    format!("buffer{}[{row} * {stride} + {column}]", buffer.number)
}

fn register(register: Register) -> String {
    format!("r{}", register.0)
}

fn operand(operand: Operand) -> String {
    match operand {
        Operand::Register(number) => register(number),
        Operand::Constant(constant) => format!("{constant}u"),
    }
}

fn less(Less(left, right): Less) -> String {
    format!("({} < {})", operand(left), operand(right))
}

fn expression(expression: &Expression) -> String {
    match *expression {
        Expression::Copy(word) => operand(word),
        Expression::Argument(number) => format!("arguments.a{number}"),
        // One dimension of a launch holds only 65,535 blocks.
        Expression::Block => "group.y * groups.x + group.x".to_owned(),
        Expression::Thread => "thread".to_owned(),
        Expression::Binary(operator, left, right) => {
            binary(operator, &operand(left), &operand(right))
        }
        Expression::Gate(table, inputs) => gate(table, &inputs.map(operand)),
        Expression::CountOnes(word) => format!("countOneBits({})", operand(word)),
        Expression::Choose(test, yes, no) => {
            format!("select({}, {}, {})", operand(no), operand(yes), less(test))
        }
        Expression::ShiftUp { .. } | Expression::ShiftDown { .. } | Expression::Shuffle { .. } => {
            unreachable!("wgpu's shapes have no shuffles, since the size of a subgroup varies")
        }
    }
}

fn binary(operator: Operator, left: &str, right: &str) -> String {
    let sign = match operator {
        Operator::Min => return format!("min({left}, {right})"),
        Operator::Max => return format!("max({left}, {right})"),
        Operator::Add => "+",
        Operator::Subtract => "-",
        Operator::Multiply => "*",
        Operator::Divide => "/",
        Operator::Remainder => "%",
        Operator::ShiftLeft => "<<",
        Operator::ShiftRight => ">>",
        Operator::And => "&",
        Operator::Or => "|",
        Operator::Xor => "^",
    };
    format!("{left} {sign} {right}")
}

/// Returns a WGSL expression for the truth table `table` of `inputs`.
///
/// One half of the table is for the first input being 0, and the other for its being 1. Any
/// function of two inputs comes out as one operator, with negations.
fn gate(table: u8, inputs: &[String]) -> String {
    let [first, rest @ ..] = inputs else {
        return operand(Operand::Constant(u32::from(table).wrapping_neg()));
    };
    let half = 1 << rest.len();
    let all = (1 << half) - 1;
    let (if_clear, if_set) = (table & all, table >> half);
    match (if_clear, if_set) {
        _ if if_clear == if_set => gate(if_clear, rest),
        (0, _) if if_set == all => first.clone(),
        (_, 0) if if_clear == all => format!("~{first}"),
        (0, _) => format!("({first} & {})", gate(if_set, rest)),
        (_, 0) => format!("(~{first} & {})", gate(if_clear, rest)),
        _ if if_set == all => format!("({first} | {})", gate(if_clear, rest)),
        _ if if_clear == all => format!("(~{first} | {})", gate(if_set, rest)),
        _ if if_clear ^ if_set == all => format!("({first} ^ {})", gate(if_clear, rest)),
        _ => {
            format!("(({first} & {}) | (~{first} & {}))", gate(if_set, rest), gate(if_clear, rest))
        }
    }
}
