//! Expressions, and the commands that are little more than one: assignments and `ASSERT`.

use bstr::ByteSlice;

use super::Parser;
use crate::diagnostic::Result;
use crate::script::ast::BinaryOp::{self, *};
use crate::script::ast::{Assert, Assignment, Constant, Expr, ExprKind, Location, Name, SectionProperty, UnaryOp};
use crate::script::cursor::Alphabet;

/// Bounds the height of the tree, and so the stack of everything that walks or drops it.
const MAX_DEPTH: usize = 256;

/// C's operators and precedences. Each comes before those that it starts with.
const OPERATORS: &[(&str, BinaryOp, u8)] = &[
    ("<<", ShiftLeft, 8),
    (">>", ShiftRight, 8),
    ("<=", LessOrEqual, 7),
    (">=", GreaterOrEqual, 7),
    ("==", Equal, 6),
    ("!=", NotEqual, 6),
    ("&&", And, 2),
    ("||", Or, 1),
    ("*", Multiply, 10),
    ("/", Divide, 10),
    ("%", Remainder, 10),
    ("+", Add, 9),
    ("-", Subtract, 9),
    ("<", Less, 7),
    (">", Greater, 7),
    ("&", BitAnd, 5),
    ("^", BitXor, 4),
    ("|", BitOr, 3),
];

const ASSIGNMENT_OPERATORS: &[(&str, Option<BinaryOp>)] = &[
    ("=", None),
    ("+=", Some(Add)),
    ("-=", Some(Subtract)),
    ("*=", Some(Multiply)),
    ("/=", Some(Divide)),
    ("<<=", Some(ShiftLeft)),
    (">>=", Some(ShiftRight)),
    ("&=", Some(BitAnd)),
    ("^=", Some(BitXor)),
    ("|=", Some(BitOr)),
];

impl Parser<'_, '_> {
    /// An assignment command, if one is next.
    pub(super) fn assignment(&mut self) -> Result<Option<Assignment>> {
        let wrappers = [("PROVIDE", (true, false)), ("HIDDEN", (false, true)), ("PROVIDE_HIDDEN", (true, true))];
        if let Some((provide, hidden)) = self.call_choice(&wrappers) {
            let assignment = self.bare_assignment()?.ok_or_else(|| self.cursor.expected("an assignment"))?;
            if assignment.is_dot() {
                return Err(assignment.location.error("the location counter cannot be provided or hidden"));
            }
            self.cursor.expect(")")?;
            return Ok(Some(Assignment { provide, hidden, ..assignment }));
        }
        let assignment = self.bare_assignment()?;
        if assignment.is_some() && !self.cursor.eat(",") {
            self.cursor.expect(";")?;
        }
        Ok(assignment)
    }

    /// `name = value`, if that is next.
    pub(super) fn bare_assignment(&mut self) -> Result<Option<Assignment>> {
        let Some((mut name, mut length)) = self.cursor.peek_word(Alphabet::Name) else { return Ok(None) };
        // In `a+=1` the word has swallowed half of the operator.
        if let [stem @ .., b'+' | b'-' | b'*' | b'/' | b'^'] = name
            && length == name.len()
            && self.cursor.rest().get(length) == Some(&b'=')
        {
            (name, length) = (stem, length - 1);
        }
        let following = self.cursor.after(length);
        let operator = ASSIGNMENT_OPERATORS.iter().find(|(text, _)| following.starts_with(text.as_bytes()));
        let Some(&(text, operator)) = operator.filter(|_| !name.is_empty()) else { return Ok(None) };
        let (name, location) = (name.to_vec(), self.cursor.location());
        self.cursor.advance(length);
        self.cursor.expect(text)?;
        let mut value = self.expr()?;
        if let Some(operator) = operator {
            let old = Expr { kind: symbol_or_dot(name.clone()), location: location.clone() };
            value = Expr { kind: binary(old, operator, value), location: location.clone() };
        }
        Ok(Some(Assignment { name, value, provide: false, hidden: false, location }))
    }

    /// `ASSERT(...)`, if that is next.
    pub(super) fn assert(&mut self) -> Result<Option<Assert>> {
        let location = self.cursor.location();
        self.cursor.eat_call("ASSERT").then(|| self.assert_arguments(location)).transpose()
    }

    /// What follows `ASSERT(`.
    pub(super) fn assert_arguments(&mut self, location: Location) -> Result<Assert> {
        let condition = self.expr()?;
        self.cursor.expect(",")?;
        let message = self.closed(|parser| parser.cursor.word(Alphabet::Path, "a message"))?;
        Ok(Assert { condition, message: message.to_str_lossy().into_owned(), location })
    }

    /// `keyword(expression)`, if that is next.
    pub(super) fn attribute(&mut self, keyword: &str) -> Result<Option<Expr>> {
        self.cursor.eat_call(keyword).then(|| self.closed(Self::expr)).transpose()
    }

    pub(super) fn expr(&mut self) -> Result<Expr> {
        self.nested(|parser| {
            let condition = parser.chain(0)?;
            if !parser.cursor.eat("?") {
                return Ok(condition);
            }
            let then = parser.expr()?;
            parser.cursor.expect(":")?;
            let location = condition.location.clone();
            Ok(Expr { kind: ExprKind::Conditional(Box::new([condition, then, parser.expr()?])), location })
        })
    }

    fn nested(&mut self, inner: impl FnOnce(&mut Self) -> Result<Expr>) -> Result<Expr> {
        if self.depth == MAX_DEPTH {
            return Err(self.cursor.location().error(format_args!("expression is nested over {MAX_DEPTH} deep")));
        }
        self.depth += 1;
        let expr = inner(self);
        self.depth -= 1;
        expr
    }

    /// Operands joined by operators that bind tighter than `floor`.
    fn chain(&mut self, floor: u8) -> Result<Expr> {
        let first = self.operand()?;
        let mut steps = Vec::new();
        // A fill value can stand right before the next section's name.
        while !self.cursor.at("/DISCARD/")
            && !self.cursor.at("/*")
            && let Some(&(text, operator, precedence)) = OPERATORS.iter().find(|entry| self.cursor.at(entry.0))
            && precedence > floor
        {
            self.cursor.advance(text.len());
            steps.push((operator, self.nested(|parser| parser.chain(precedence))?));
        }
        if steps.is_empty() {
            return Ok(first);
        }
        Ok(Expr { location: first.location.clone(), kind: ExprKind::Chain(Box::new(first), steps) })
    }

    fn operand(&mut self) -> Result<Expr> {
        if self.cursor.eat("(") {
            return self.closed(Self::expr);
        } else if self.cursor.eat("+") {
            return self.nested(Self::operand);
        }
        let location = self.cursor.location();
        let prefixes = [("-", UnaryOp::Negate), ("!", UnaryOp::Not), ("~", UnaryOp::Complement)];
        let kind = match prefixes.into_iter().find(|(text, _)| self.cursor.eat(text)) {
            Some((_, operator)) => ExprKind::Unary(operator, Box::new(self.nested(Self::operand)?)),
            None if self.cursor.eat_call("ASSERT") => {
                ExprKind::Assert(Box::new(self.assert_arguments(location.clone())?))
            }
            None => match self.function()? {
                Some(call) => call,
                None => self.leaf()?,
            },
        };
        Ok(Expr { kind, location })
    }

    /// A call of a function of expressions, if one is next.
    fn function(&mut self) -> Result<Option<ExprKind>> {
        let location = self.cursor.location();
        let Some(function) = self.call_choice(FUNCTIONS) else { return Ok(None) };
        let mut segment = Name::new();
        if function == Function::SegmentStart {
            segment = self.cursor.word(Alphabet::Name, "a segment")?;
            self.cursor.expect(",")?;
        }
        let first = self.expr()?;
        let second = self.cursor.eat(",").then(|| self.expr()).transpose()?;
        self.cursor.expect(")")?;
        function.call(segment, first, second, location).map(Some)
    }

    /// A number, a symbol, or a function of a name.
    fn leaf(&mut self) -> Result<ExprKind> {
        let location = self.cursor.location();
        let quoted = self.cursor.at("\"");
        let word = self.cursor.word(Alphabet::Symbol, "an expression")?;
        if quoted {
            return Ok(ExprKind::Symbol(word));
        } else if word[0].is_ascii_digit() {
            let malformed = || location.error(format_args!("malformed number: {}", word.as_bstr()));
            return parse_number(&word).map(ExprKind::Number).ok_or_else(malformed);
        } else if word == b"SIZEOF_HEADERS" || word == b"sizeof_headers" {
            return Ok(ExprKind::Constant(Constant::SizeofHeaders));
        } else if !self.cursor.at("(") || self.at_section_kind() {
            return Ok(symbol_or_dot(word));
        }
        Ok(match &word[..] {
            b"ADDR" => ExprKind::Section(SectionProperty::Address, self.argument("a section")?),
            b"LOADADDR" => ExprKind::Section(SectionProperty::LoadAddress, self.argument("a section")?),
            b"SIZEOF" => ExprKind::Section(SectionProperty::Size, self.argument("a section")?),
            b"ALIGNOF" => ExprKind::Section(SectionProperty::Alignment, self.argument("a section")?),
            b"DEFINED" => ExprKind::Defined(self.argument("a symbol")?),
            b"ORIGIN" => ExprKind::Origin(self.argument("a region")?),
            b"LENGTH" => ExprKind::Length(self.argument("a region")?),
            b"CONSTANT" => match &self.argument("a constant")?[..] {
                b"MAXPAGESIZE" => ExprKind::Constant(Constant::MaxPageSize),
                b"COMMONPAGESIZE" => ExprKind::Constant(Constant::CommonPageSize),
                other => return Err(location.error(format_args!("unknown constant: {}", other.as_bstr()))),
            },
            _ => return Err(location.error(format_args!("unknown function: {}", word.as_bstr()))),
        })
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Function {
    Unary(UnaryOp),
    Binary(BinaryOp),
    SegmentStart,
    DataSegmentAlign,
    DataSegmentRelroEnd,
    DataSegmentEnd,
}

const FUNCTIONS: &[(&str, Function)] = &[
    ("ALIGN", Function::Binary(Align)),
    ("BLOCK", Function::Binary(Align)),
    ("NEXT", Function::Binary(Align)),
    ("MIN", Function::Binary(Min)),
    ("MAX", Function::Binary(Max)),
    ("ABSOLUTE", Function::Unary(UnaryOp::Absolute)),
    ("LOG2CEIL", Function::Unary(UnaryOp::Log2Ceil)),
    ("SEGMENT_START", Function::SegmentStart),
    ("DATA_SEGMENT_ALIGN", Function::DataSegmentAlign),
    ("DATA_SEGMENT_RELRO_END", Function::DataSegmentRelroEnd),
    ("DATA_SEGMENT_END", Function::DataSegmentEnd),
];

impl Function {
    fn call(self, segment: Name, first: Expr, second: Option<Expr>, location: Location) -> Result<ExprKind> {
        Ok(match (self, second) {
            (Self::Unary(operator), None) => ExprKind::Unary(operator, Box::new(first)),
            (Self::Binary(Align), None) => binary(Expr { kind: ExprKind::Dot, location }, Align, first),
            (Self::Binary(operator), Some(second)) => binary(first, operator, second),
            (Self::SegmentStart, None) => ExprKind::SegmentStart(segment, Box::new(first)),
            (Self::DataSegmentAlign, Some(_)) => ExprKind::DataSegmentAlign(Box::new(first)),
            (Self::DataSegmentRelroEnd, Some(end)) => ExprKind::DataSegmentRelroEnd(Box::new(end)),
            (Self::DataSegmentEnd, None) => first.kind,
            _ => return Err(location.error("wrong number of arguments")),
        })
    }
}

fn binary(left: Expr, operator: BinaryOp, right: Expr) -> ExprKind {
    ExprKind::Chain(Box::new(left), vec![(operator, right)])
}

fn symbol_or_dot(name: Name) -> ExprKind {
    if name == b"." { ExprKind::Dot } else { ExprKind::Symbol(name) }
}

/// C's notations, or a final `h`, `o`, `b` or `d` for the radix; then `K` or `M` to scale.
pub(super) fn parse_number(word: &[u8]) -> Option<u64> {
    let word = word.to_ascii_lowercase();
    let (word, scale) = match &word[..] {
        [digits @ .., b'k'] => (digits, 1 << 10),
        [digits @ .., b'm'] => (digits, 1 << 20),
        digits => (digits, 1),
    };
    let (digits, radix) = match word {
        [b'0', b'x', digits @ ..] | [digits @ .., b'h'] => (digits, 16),
        [digits @ .., b'o'] => (digits, 8),
        [digits @ .., b'b'] => (digits, 2),
        [digits @ .., b'd'] => (digits, 10),
        [b'0', ..] => (word, 8),
        _ => (word, 10),
    };
    u64::from_str_radix(digits.to_str().ok()?, radix).ok()?.checked_mul(scale)
}
