//! Affine maps and integer sets, parsed once into postfix code.

use ir::text;
use smallvec::SmallVec;

use crate::Value;
use crate::machine::{Run, Stop, Values};

/// The affine dialect assumes that nothing overflows, in whichever form it rewrites an
/// expression. Results near the ends of `i64` are therefore unknown.
const MAX_MAGNITUDE: u64 = 1 << 60;
/// Bounds the parser's recursion; real expressions nest a few levels.
const MAX_DEPTH: usize = 100;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Code {
    Constant(i64),
    Input(usize),
    Add,
    Sub,
    Mul,
    FloorDiv,
    CeilDiv,
    Mod,
}

/// Expressions over dimensions and then symbols.
#[derive(Clone, Debug)]
pub struct AffineMap {
    /// How many dimensions and symbols it takes.
    pub inputs: usize,
    /// Leaves the results on the stack, in order.
    code: Vec<Code>,
    /// For each result, the input that it is, if it is nothing else.
    pub plain_results: SmallVec<[Option<usize>; 4]>,
}

/// `number`, if affine arithmetic can be trusted with it.
pub fn in_range(number: Option<i64>) -> Option<i64> {
    number.filter(|number| number.unsigned_abs() <= MAX_MAGNITUDE)
}

impl AffineMap {
    /// Reads `affine_map<(d0)[s0] -> (...)>`.
    pub fn parse(attribute: &str) -> Option<AffineMap> {
        let (inputs, results) = text::inside(attribute, "affine_map<")?.split_once("->")?;
        let mut parser = Parser::new(inputs);
        for result in parenthesized(results)? {
            parser.result(result)?;
        }
        Some(parser.map)
    }

    /// The one-to-one map of `rank` dimensions.
    pub fn identity(rank: usize) -> AffineMap {
        let code = (0..rank).map(Code::Input).collect();
        AffineMap { inputs: rank, code, plain_results: (0..rank).map(Some).collect() }
    }

    pub fn evaluate(&self, inputs: &[Value]) -> Run<Values> {
        let mut stack = Values::new();
        for &code in &self.code {
            let value = match code {
                Code::Constant(number) => Value::index(number),
                Code::Input(input) => *inputs.get(input).ok_or(Stop::Unmodelled)?,
                _ => {
                    let (right, left) = stack.pop().zip(stack.pop()).ok_or(Stop::Unmodelled)?;
                    code.combine(left, right)?
                }
            };
            stack.push(value);
        }
        Ok(stack)
    }
}

impl Code {
    fn combine(self, left: Value, right: Value) -> Run<Value> {
        let divides = matches!(self, Code::FloorDiv | Code::CeilDiv | Code::Mod);
        if divides && !matches!(right, Value::Int(divisor) if divisor as i64 > 0) {
            return Err(Stop::Unclear("an affine divisor is not positive"));
        }
        let (Value::Int(a), Value::Int(b)) = (left, right) else {
            return Ok(Value::indefinite(&[left, right]));
        };
        let operands = in_range(Some(a as i64)).zip(in_range(Some(b as i64)));
        let result = operands.and_then(|(a, b)| match self {
            Code::Add => Some(a + b),
            Code::Sub => Some(a - b),
            Code::FloorDiv => Some(a.div_euclid(b)),
            Code::CeilDiv => Some(-(-a).div_euclid(b)),
            Code::Mod => Some(a.rem_euclid(b)),
            _ => a.checked_mul(b),
        });
        Ok(in_range(result).map_or(Value::Unknown, Value::index))
    }
}

/// Constraints, each of which says that an expression is zero or is not negative.
pub struct IntegerSet {
    expressions: AffineMap,
    is_equality: Vec<bool>,
}

impl IntegerSet {
    /// Reads `affine_set<(d0)[s0] : (...)>`.
    pub fn parse(attribute: &str) -> Option<IntegerSet> {
        let (inputs, constraints) = text::inside(attribute, "affine_set<")?.split_once(':')?;
        let (mut parser, mut is_equality) = (Parser::new(inputs), Vec::new());
        for constraint in parenthesized(constraints)? {
            let (left, right) = constraint.split_at(constraint.find(['<', '>', '='])?);
            let (relation, right) = right.split_at_checked(2)?;
            let (greater, less) = if relation == "<=" { (right, left) } else { (left, right) };
            parser.result(greater)?;
            parser.result(less)?;
            parser.map.code.push(Code::Sub);
            is_equality.push(relation == "==");
        }
        Some(IntegerSet { expressions: parser.map, is_equality })
    }

    pub fn contains(&self, point: &[Value]) -> Run<bool> {
        let mut holds = true;
        for (value, &equality) in self.expressions.evaluate(point)?.iter().zip(&self.is_equality) {
            let value = value.as_index()?;
            holds &= if equality { value == 0 } else { value >= 0 };
        }
        Ok(holds)
    }
}

fn parenthesized(list: &str) -> Option<impl Iterator<Item = &str>> {
    Some(text::inside(list.trim(), "(")?.split(',').filter(|item| !item.trim().is_empty()))
}

struct Parser<'t> {
    names: SmallVec<[&'t str; 8]>,
    rest: &'t str,
    map: AffineMap,
}

impl<'t> Parser<'t> {
    fn new(inputs: &'t str) -> Self {
        let words = inputs.split(['(', ')', '[', ']', ',', ' ']);
        let names: SmallVec<_> = words.filter(|name| !name.is_empty()).collect();
        let map = AffineMap { inputs: names.len(), ..AffineMap::identity(0) };
        Parser { names, rest: "", map }
    }

    fn result(&mut self, source: &'t str) -> Option<()> {
        let start = self.map.code.len();
        self.rest = source;
        self.sum(0)?;
        self.map.plain_results.push(match self.map.code[start..] {
            [Code::Input(input)] => Some(input),
            _ => None,
        });
        self.rest.trim().is_empty().then_some(())
    }

    fn eat(&mut self, token: &str) -> bool {
        self.rest.trim_start().strip_prefix(token).map(|rest| self.rest = rest).is_some()
    }

    fn operator(&mut self, operators: &[(&str, Code)]) -> Option<Code> {
        operators.iter().find(|(token, _)| self.eat(token)).map(|&(_, code)| code)
    }

    fn sum(&mut self, depth: usize) -> Option<()> {
        self.product(depth)?;
        while let Some(code) = self.operator(&[("+", Code::Add), ("-", Code::Sub)]) {
            self.product(depth)?;
            self.map.code.push(code);
        }
        Some(())
    }

    fn product(&mut self, depth: usize) -> Option<()> {
        const OPERATORS: [(&str, Code); 4] = [
            ("*", Code::Mul),
            ("floordiv", Code::FloorDiv),
            ("ceildiv", Code::CeilDiv),
            ("mod", Code::Mod),
        ];
        self.operand(depth)?;
        while let Some(code) = self.operator(&OPERATORS) {
            self.operand(depth)?;
            self.map.code.push(code);
        }
        Some(())
    }

    fn operand(&mut self, depth: usize) -> Option<()> {
        if depth > MAX_DEPTH {
            return None;
        } else if self.eat("(") {
            self.sum(depth + 1)?;
            return self.eat(")").then_some(());
        } else if self.eat("-") {
            self.operand(depth + 1)?;
            self.map.code.extend([Code::Constant(-1), Code::Mul]);
            return Some(());
        }
        let rest = self.rest.trim_start();
        let word;
        (word, self.rest) =
            rest.split_at(rest.bytes().take_while(|&b| text::is_identifier_byte(b)).count());
        let input = self.names.iter().position(|&name| name == word).map(Code::Input);
        self.map.code.push(input.or_else(|| word.parse().ok().map(Code::Constant))?);
        Some(())
    }
}
