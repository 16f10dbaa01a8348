//! Shrinking constants: tensors to splats, and numbers to small ones.

use std::ops::Range;
use std::sync::LazyLock;

use ir::{Attr, Module, OpId, text};
use regex::Regex;

use super::attributes::editable;
use crate::reduce::edit::literal;
use crate::reduce::plan::{Plan, Source};

/// A constant of more bytes than this costs as much to parse as several ops.
const LARGE: usize = 256;
/// What a number is tried as, in this order. Halving would take a round of all steps for each bit.
const SMALL_NUMBERS: [u32; 9] = [0, 1, 2, 3, 4, 8, 32, 256, 65536];

/// A tensor constant that is no splat: where it is, and its type.
#[derive(Clone, Copy)]
enum Tensor<'a> {
    Attribute(OpId, &'a str, &'a str),
    Alias(usize, &'a str),
}

fn tensor_type(value: &str, min_length: usize) -> Option<&str> {
    let is_listed = ["dense<[", "dense<\"", "sparse<"].iter().any(|start| value.starts_with(start));
    let is_large = value.starts_with("dense_resource<") || (is_listed && value.len() >= min_length);
    is_large.then(|| text::split_once(value, b':')).flatten().map(|(_, ty)| ty)
}

fn tensors<'a>(module: &Module<'a>, min_length: usize) -> Vec<Tensor<'a>> {
    let aliases = module.aliases.iter().enumerate().filter_map(|(place, alias)| {
        Some(Tensor::Alias(place, tensor_type(alias.value, min_length)?))
    });
    let attributes = editable(module).into_iter().filter_map(|(op, attr)| {
        Some(Tensor::Attribute(op, attr.name, tensor_type(attr.value, min_length)?))
    });
    aliases.chain(attributes).collect()
}

fn make_splats<'a>(module: &mut Module<'a>, tensors: &[Tensor<'a>], number: u8) {
    for &tensor in tensors {
        let (Tensor::Attribute(_, _, ty) | Tensor::Alias(_, ty)) = tensor;
        let Some(splat) = literal::splat(ty, number).map(|s| module.text(s)) else { continue };
        match tensor {
            Tensor::Attribute(op, name, _) => module[op].set_attr(name, splat),
            Tensor::Alias(place, _) => module.aliases[place].value = splat,
        }
    }
}

pub fn shrink_all_large(module: &mut Module) {
    make_splats(module, &tensors(module, LARGE), 1);
}

/// Makes large constants and resources `number` throughout.
pub fn large(source: Source, number: u8) -> Plan {
    let sites = tensors(source.module, LARGE);
    source.chunks(sites, move |module, tensors| make_splats(module, tensors, number))
}

/// Makes small constants splats too, whose shape can then shrink.
pub fn splats(source: Source) -> Plan {
    source.chunks(tensors(source.module, 0), |module, tensors| make_splats(module, tensors, 1))
}

/// A number in the text of an attribute.
#[derive(Clone)]
pub struct Number<'a> {
    pub op: OpId,
    pub attr: Attr<'a>,
    pub span: Range<usize>,
}

impl<'a> Number<'a> {
    pub fn text(&self) -> &'a str {
        &self.attr.value[self.span.clone()]
    }

    fn is_above(&self, small: u32) -> bool {
        self.text().parse::<f64>().is_ok_and(|value| value.abs() > small.into() || value < 0.0)
    }

    fn spell(&self, small: u32) -> String {
        if self.text().contains('.') { format!("{small}.0") } else { small.to_string() }
    }
}

/// The decimal numbers in attributes, but not those in strings, names and shapes.
pub fn numbers_in<'a>(module: &Module<'a>) -> Vec<Number<'a>> {
    static TOKEN: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r#""[^"]*"|\[\d+\]x\w+|-?\d+\.\d*(?:[eE][-+]?\d+)?|-?[\w.]+"#)
            .expect("the pattern is valid")
    });
    /// Stands for a dynamic size or offset, which has an operand to match.
    const DYNAMIC: &str = "-9223372036854775808";
    let mut numbers = Vec::new();
    for (op, attr) in editable(module) {
        let tokens = TOKEN.find_iter(attr.value).filter(|token| {
            let text = token.as_str();
            text.ends_with(|c: char| c.is_ascii_digit() || c == '.')
                && text.parse::<f64>().is_ok()
                && text != DYNAMIC
        });
        numbers.extend(tokens.map(|token| Number { op, attr, span: token.range() }));
    }
    numbers
}

/// Replaces numbers, which come in the order of [`numbers_in`].
pub fn respell<'a>(
    module: &mut Module<'a>,
    numbers: &[Number<'a>],
    spell: impl Fn(&Number) -> String,
) {
    for run in numbers.chunk_by(|a, b| (a.op, a.attr) == (b.op, b.attr)) {
        let Number { op, attr, .. } = run[0];
        let edits = run.iter().map(|number| (number.span.clone(), spell(number)));
        let value = module.text(super::text::splice(attr.value, edits));
        module[op].set_attr(attr.name, value);
    }
}

pub fn zeros(source: Source) -> Plan {
    let mut sites = numbers_in(source.module);
    // A zero there is a corner case of its own, which would mislead whoever reads the report.
    let is_measure = |name: &str| {
        ["step", "stride", "size"].iter().any(|word| name.to_lowercase().contains(word))
    };
    sites.retain(|number| number.is_above(0) && !is_measure(number.attr.name));
    source.chunks(sites, |module, numbers| respell(module, numbers, |number| number.spell(0)))
}

/// Tries each number that cannot be zero as a small one.
pub fn numbers(source: Source) -> Plan {
    let mut sites = Vec::new();
    for number in numbers_in(source.module) {
        // Sites are tried from the last to the first.
        let smaller = SMALL_NUMBERS[1..].iter().rev().filter(|&&small| number.is_above(small));
        sites.extend(smaller.map(|&small| (number.clone(), small)));
    }
    source.each(sites, |module, (number, small)| {
        respell(module, std::slice::from_ref(number), |number| number.spell(*small));
    })
}
