//! Computes expressions.
//!
//! Besides its number, a value has a [`Base`]. A symbol that is assigned a value inside a section moves with the
//! program when that is loaded elsewhere; any other stays as it is. Arithmetic wraps, and works on whole addresses.

use bstr::ByteSlice;

use super::ast::{Assert, BinaryOp, Constant, Expr, ExprKind, Location, SectionProperty, UnaryOp};
use crate::diagnostic::{Error, Result, symbol_name};

/// How often a script is run for its forward references to settle.
pub const MOST_PASSES: usize = 64;

/// What the layout knows so far. A `None` means that there is no such thing, and becomes an error.
pub trait Environment {
    /// Identifies an output section.
    type Section: Copy;

    /// `None` outside `SECTIONS`.
    fn dot(&self) -> Option<Value<Self::Section>>;
    fn symbol(&mut self, name: &[u8]) -> Option<Value<Self::Section>>;
    /// Whether an input, or an assignment before this point, defines the symbol.
    fn is_defined(&self, name: &[u8]) -> bool;
    fn section(&self, name: &[u8]) -> Option<SectionFacts<Self::Section>>;
    /// The origin and the length.
    fn region(&self, name: &[u8]) -> Option<(u64, u64)>;
    fn constant(&self, constant: Constant) -> u64;

    /// The address of the output section that the expression is in.
    fn section_start(&self) -> Option<u64> {
        None
    }

    /// The address that `-Ttext-segment`, `-Ttext` and so on give to `text-segment`, `text`...
    fn segment_start(&self, _name: &[u8]) -> Option<u64> {
        None
    }

    /// Decides about an error. A pass whose addresses are provisional returns `Ok`, and the value counts as zero.
    fn fail(&mut self, error: Error) -> Result<()> {
        Err(error)
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Value<S> {
    /// For an address, the whole address and not an offset.
    pub number: u64,
    pub base: Base<S>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Base<S> {
    /// Not an address. Inside an output section, GNU ld takes `. = number` as an offset from the section's start.
    Number,
    Absolute,
    Section(S),
}

#[derive(Debug, Clone, Copy)]
pub struct SectionFacts<S> {
    pub id: S,
    pub address: u64,
    pub load_address: u64,
    pub size: u64,
    pub alignment: u64,
}

impl<S> Value<S> {
    pub fn number(number: u64) -> Self {
        Self { number, base: Base::Number }
    }

    pub fn absolute(address: u64) -> Self {
        Self { number: address, base: Base::Absolute }
    }

    pub fn in_section(section: S, address: u64) -> Self {
        Self { number: address, base: Base::Section(section) }
    }
}

pub fn evaluate<E: Environment>(expr: &Expr, environment: &mut E) -> Result<Value<E::Section>> {
    let location = &expr.location;
    match &expr.kind {
        ExprKind::Unary(operator, operand) => Ok(unary(*operator, evaluate(operand, environment)?)),
        ExprKind::Chain(first, steps) => {
            let mut start = environment.section_start().filter(|_| matches!(first.kind, ExprKind::Dot));
            let first = evaluate(first, environment)?;
            steps
                .iter()
                .try_fold(first, |left, (operator, operand)| step(left, *operator, operand, start.take(), environment))
        }
        ExprKind::Conditional(parts) => {
            let [condition, then, otherwise] = &**parts;
            evaluate(if evaluate(condition, environment)?.number != 0 { then } else { otherwise }, environment)
        }
        ExprKind::SegmentStart(segment, default) => match environment.segment_start(segment) {
            Some(address) => Ok(Value::absolute(address)),
            None => evaluate(default, environment),
        },
        ExprKind::DataSegmentAlign(page_size) => {
            step(dot(location, environment)?, BinaryOp::Align, page_size, None, environment)
        }
        ExprKind::DataSegmentRelroEnd(end) => {
            let end = evaluate(end, environment)?;
            Ok(Value { number: align(end.number, environment.constant(Constant::MaxPageSize)), ..end })
        }
        // The kernel writes `. = ASSERT(...)`, which must not move the location counter.
        ExprKind::Assert(assert) => check(assert, environment).map(|()| environment.dot().unwrap_or(Value::number(0))),
        ExprKind::Number(number) => Ok(Value::number(*number)),
        ExprKind::Dot => dot(location, environment),
        ExprKind::Defined(name) => Ok(Value::number(environment.is_defined(name).into())),
        ExprKind::Constant(constant) => Ok(Value::number(environment.constant(*constant))),
        ExprKind::Symbol(name) => {
            let value = environment.symbol(name);
            or_fail(value, location, environment, || format!("symbol not found: {}", symbol_name(name)))
        }
        ExprKind::Section(property, name) => {
            let value = section_property(*property, environment.section(name));
            or_fail(value, location, environment, || format!("undefined section {}", name.as_bstr()))
        }
        ExprKind::Origin(name) | ExprKind::Length(name) => {
            let value = environment.region(name).map(|(origin, length)| match expr.kind {
                ExprKind::Origin(_) => Value::absolute(origin),
                _ => Value::number(length),
            });
            or_fail(value, location, environment, || format!("memory region not defined: {}", name.as_bstr()))
        }
    }
}

/// Fails, through [`Environment::fail`], unless the condition holds.
pub fn check(assert: &Assert, environment: &mut impl Environment) -> Result<()> {
    match evaluate(&assert.condition, environment)?.number {
        0 => environment.fail(assert.location.error(&assert.message)),
        _ => Ok(()),
    }
}

fn or_fail<E: Environment>(
    value: Option<Value<E::Section>>,
    location: &Location,
    environment: &mut E,
    message: impl FnOnce() -> String,
) -> Result<Value<E::Section>> {
    value.map_or_else(|| environment.fail(location.error(message())).map(|()| Value::number(0)), Ok)
}

fn dot<E: Environment>(location: &Location, environment: &mut E) -> Result<Value<E::Section>> {
    or_fail(environment.dot(), location, environment, || "the location counter has no value here".into())
}

fn section_property<S>(property: SectionProperty, section: Option<SectionFacts<S>>) -> Option<Value<S>> {
    match property {
        SectionProperty::Address => section.map(|section| Value::in_section(section.id, section.address)),
        SectionProperty::LoadAddress => section.map(|section| Value::absolute(section.load_address)),
        SectionProperty::Alignment => section.map(|section| Value::number(section.alignment)),
        // Scripts ask for the size of a section to learn whether there is one.
        SectionProperty::Size => Some(Value::number(section.map_or(0, |section| section.size))),
    }
}

fn unary<S>(operator: UnaryOp, Value { number, base }: Value<S>) -> Value<S> {
    let fixed = if matches!(base, Base::Number) { Value::number } else { Value::absolute };
    match operator {
        UnaryOp::Negate => fixed(number.wrapping_neg()),
        UnaryOp::Complement => fixed(!number),
        UnaryOp::Not => Value::number((number == 0).into()),
        UnaryOp::Absolute => Value::absolute(number),
        UnaryOp::Log2Ceil => Value::number((u64::BITS - number.saturating_sub(1).leading_zeros()).into()),
    }
}

/// `section_start` is given if `left` is the location counter inside a section.
fn step<E: Environment>(
    left: Value<E::Section>,
    operator: BinaryOp,
    operand: &Expr,
    section_start: Option<u64>,
    environment: &mut E,
) -> Result<Value<E::Section>> {
    // `DEFINED(a) && a` must not look for `a`.
    if matches!((operator, left.number), (BinaryOp::And, 0) | (BinaryOp::Or, 1..)) {
        return Ok(Value::number((left.number != 0).into()));
    }
    let right = match (evaluate(operand, environment)?, section_start) {
        // `MAX(., 0x40)` and `. < 0x40` can only mean an offset.
        (Value { number, base: Base::Number }, Some(start)) if number < start && operator.compares() => {
            Value { number: start.wrapping_add(number), ..left }
        }
        (right, _) => right,
    };
    or_fail(binary(left, operator, right), &operand.location, environment, || "division by zero".into())
}

fn binary<S: Copy>(left: Value<S>, operator: BinaryOp, right: Value<S>) -> Option<Value<S>> {
    use Base::{Absolute, Number, Section};
    let (a, b) = (left.number, right.number);
    // Numbers have a sign, and addresses have none.
    let widen = |value: Value<S>| {
        if matches!(value.base, Number) { i128::from(value.number as i64) } else { value.number.into() }
    };
    let fixed = if matches!((left.base, right.base), (Number, Number)) { Number } else { Absolute };
    // An address stays in its section when something that is not in one adjusts it.
    let adjusted = match (left.base, right.base) {
        (Section(section), Number | Absolute) | (Number | Absolute, Section(section)) => Section(section),
        _ => fixed,
    };
    let (number, base) = match operator {
        BinaryOp::Add => (a.wrapping_add(b), adjusted),
        BinaryOp::Subtract => match (left.base, right.base) {
            (Section(_), Section(_)) => (a.wrapping_sub(b), Number),
            (_, Section(_)) => (a.wrapping_sub(b), Absolute),
            _ => (a.wrapping_sub(b), adjusted),
        },
        BinaryOp::BitAnd => (a & b, adjusted),
        BinaryOp::BitXor => (a ^ b, adjusted),
        BinaryOp::BitOr => (a | b, adjusted),
        BinaryOp::Multiply => (a.wrapping_mul(b), fixed),
        BinaryOp::Divide => (widen(left).checked_div(widen(right))? as u64, fixed),
        BinaryOp::Remainder => (widen(left).checked_rem(widen(right))? as u64, fixed),
        BinaryOp::ShiftLeft => (a << (b % 64), fixed),
        BinaryOp::ShiftRight => (a >> (b % 64), fixed),
        BinaryOp::Less => ((a < b).into(), Number),
        BinaryOp::LessOrEqual => ((a <= b).into(), Number),
        BinaryOp::Greater => ((a > b).into(), Number),
        BinaryOp::GreaterOrEqual => ((a >= b).into(), Number),
        BinaryOp::Equal => ((a == b).into(), Number),
        BinaryOp::NotEqual => ((a != b).into(), Number),
        BinaryOp::And => ((a != 0 && b != 0).into(), Number),
        BinaryOp::Or => ((a != 0 || b != 0).into(), Number),
        BinaryOp::Align => (align(a, b), left.base),
        BinaryOp::Min | BinaryOp::Max => {
            let chosen = if (a <= b) == (operator == BinaryOp::Min) { left } else { right };
            (chosen.number, if matches!(chosen.base, Number) { fixed } else { chosen.base })
        }
    };
    Some(Value { number, base })
}

fn align(value: u64, alignment: u64) -> u64 {
    let alignment = alignment.max(1);
    value.div_ceil(alignment).wrapping_mul(alignment)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::script::parse_defsym;

    /// `.text` is at 0x1000, holds `start` and the location counter, and is loaded at 0x8000 in `rom`.
    struct Sample;

    impl Environment for Sample {
        type Section = ();

        fn dot(&self) -> Option<Value<()>> {
            Some(Value::in_section((), 0x1011))
        }
        fn symbol(&mut self, name: &[u8]) -> Option<Value<()>> {
            self.is_defined(name).then_some(Value::in_section((), 0x1000))
        }
        fn is_defined(&self, name: &[u8]) -> bool {
            name == b"start"
        }
        fn section(&self, name: &[u8]) -> Option<SectionFacts<()>> {
            let text = SectionFacts { id: (), address: 0x1000, load_address: 0x8000, size: 0x20, alignment: 16 };
            (name == b".text").then_some(text)
        }
        fn region(&self, name: &[u8]) -> Option<(u64, u64)> {
            (name == b"rom").then_some((0x8000, 0x400))
        }
        fn constant(&self, _: Constant) -> u64 {
            0x1000
        }
    }

    fn value(text: &str) -> Result<Value<()>> {
        evaluate(&parse_defsym(format!("x={text}").as_bytes())?.value, &mut Sample)
    }

    #[test]
    fn arithmetic_follows_c() {
        for (text, expected) in [
            ("1+2*3-4", 3),
            ("(1+2)*3", 9),
            ("100-10-1", 89),
            ("2*3+4<<1|1", 21),
            ("1|2^3&6", 1),
            ("1<2==1", 1),
            ("0?1:0?2:3", 3),
            ("-1", u64::MAX),
            ("~0>>60", 15),
            ("!5+!0", 1),
            ("17%5/2", 1),
            ("-(-8/2)", 4),
            ("4K+1M+010+10h+11b+0x1k", 4096 + (1 << 20) + 8 + 16 + 3 + 1024),
            ("MAX(1,2)+MIN(4,8)+ALIGN(5,3)+ALIGN(5,0)", 17),
            ("LOG2CEIL(0)+LOG2CEIL(1)+LOG2CEIL(4)+LOG2CEIL(5)", 5),
            ("DEFINED(missing) && missing || DEFINED(start)", 1),
            ("SIZEOF(.text)+SIZEOF(.missing)+ALIGNOF(.text)+LENGTH(rom)", 0x430),
            (".-start", 0x11),
            ("SEGMENT_START(\"text-segment\", 7)", 7),
        ] {
            assert_eq!(value(text), Ok(Value::number(expected)), "{text}");
        }
    }

    #[test]
    fn addresses_keep_their_section_only_while_they_are_adjusted() {
        for (text, expected) in [
            ("4+start", Value::in_section((), 0x1004)),
            ("ALIGN(16)", Value::in_section((), 0x1020)),
            ("(.+7)&~7", Value::in_section((), 0x1018)),
            ("ADDR(.text)-1", Value::in_section((), 0xfff)),
            ("MAX(.,start)", Value::in_section((), 0x1011)),
            ("ASSERT(1,\"no\")", Value::in_section((), 0x1011)),
            ("DATA_SEGMENT_ALIGN(CONSTANT(MAXPAGESIZE),1)", Value::in_section((), 0x2000)),
            ("ABSOLUTE(start)+1", Value::absolute(0x1001)),
            ("start*2", Value::absolute(0x2000)),
            ("ORIGIN(rom)+LENGTH(rom)", Value::absolute(0x8400)),
            ("LOADADDR(.text)", Value::absolute(0x8000)),
        ] {
            assert_eq!(value(text), Ok(expected), "{text}");
        }
    }

    #[test]
    fn errors_name_their_cause() {
        for (text, expected) in [
            ("1/0", "division by zero"),
            ("missing", "symbol not found: missing"),
            ("ADDR(.x)", "undefined section .x"),
            ("ORIGIN(ram)", "memory region not defined: ram"),
            ("ASSERT(0,\"too big\")", "too big"),
        ] {
            assert!(value(text).unwrap_err().to_string().contains(expected), "{text}");
        }
    }

    #[test]
    fn long_chains_work_and_deep_nesting_is_refused() {
        assert_eq!(value(&format!("0{}", "+1".repeat(100_000))), Ok(Value::number(100_000)));
        for (open, close) in [("(", ")"), ("-", ""), ("1?", ":0"), ("0?0:", ""), ("MAX(0,", ")"), ("ASSERT(", ",x)")] {
            let nest = |depth: usize| value(&format!("{}1{}", open.repeat(depth), close.repeat(depth)));
            assert!(nest(255).is_ok(), "{open}");
            assert!(nest(100_000).unwrap_err().to_string().contains("nested over 256 deep"), "{open}");
        }
    }
}
