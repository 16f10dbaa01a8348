//! Shrinking types and shapes. A type changes everywhere at once, since ops tie types together.

use std::borrow::Cow;
use std::sync::LazyLock;

use ir::types::{Container, Dim, Shaped, Type};
use ir::{Module, ValueId, text};
use itertools::Itertools;
use regex::{Captures, Regex};

use super::constants::{numbers_in, respell};
use crate::reduce::edit::function::Signature;
use crate::reduce::edit::operands;
use crate::reduce::plan::{Plan, Source};

/// Attributes whose types follow those of values. Others, such as a predicate's, are fixed.
const TYPED_ATTRIBUTES: [&str; 6] =
    ["function_type", "value", "values", "type", "initial_value", "global_type"];

fn all_values(module: &Module) -> Vec<ValueId> {
    let of_op = |op| {
        let arguments = module.blocks_of(op).flat_map(|block| &module[block].arguments);
        arguments.chain(&module[op].results).copied()
    };
    module.live_ops().into_iter().flat_map(of_op).collect()
}

/// The types of values, declared functions and globals, each once.
fn all_types<'a>(module: &Module<'a>) -> Vec<&'a str> {
    let mut types = module.types_of(&all_values(module)).to_vec();
    for op in module.live_ops() {
        types.extend(module[op].attr("type"));
        if let Some(signature) = Signature::of(module, op) {
            types.extend(signature.inputs.into_iter().chain(signature.results));
        }
    }
    types.into_iter().unique().collect()
}

fn rewrite<'a>(module: &mut Module<'a>, change: impl Fn(&'a str) -> Cow<'a, str>) {
    let arena = module.arena();
    let change = |text| match change(text) {
        Cow::Borrowed(same) => same,
        Cow::Owned(new) => arena.alloc_str(&new),
    };
    for value in all_values(module) {
        module[value].ty = change(module[value].ty);
    }
    for op in module.live_ops() {
        let op = &mut module[op];
        for attr in op.properties.iter_mut().chain(&mut op.attributes) {
            if TYPED_ATTRIBUTES.contains(&attr.name) {
                attr.value = change(attr.value);
            }
        }
    }
}

/// Makes every extent, stride and offset of one size smaller, with or without the equal numbers in attributes.
pub fn extents(source: Source) -> Plan {
    static SIZES: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r"(?:tensor|memref|vector)<(?:[0-9?\[\]]+x)+|strided<[^>]*")
            .expect("the pattern is valid")
    });
    let shapes = all_types(source.module).into_iter().filter_map(|ty| Shaped::parse(ty)?.shape);
    let sizes = shapes.flatten().filter_map(|dim| match dim {
        Dim::Fixed(size) => Some(size),
        _ => None,
    });
    // Sites are tried from the last to the first.
    let sites = itertools::iproduct!(sizes.sorted().dedup(), [4, 2, 1], [true, false]);
    let sites = sites.filter(|(size, smaller, _)| smaller < size).collect();
    source.each(sites, |module, &(size, smaller, in_attributes)| {
        let (size, smaller) = (size.to_string(), smaller.to_string());
        if in_attributes {
            let mut numbers = numbers_in(module);
            numbers.retain(|number| number.text() == size);
            respell(module, &numbers, |_| smaller.clone());
        }
        let shrink = |sizes: &Captures| {
            let runs =
                sizes[0].as_bytes().chunk_by(|a, b| a.is_ascii_digit() == b.is_ascii_digit());
            let runs =
                runs.map(|run| if run == size.as_bytes() { smaller.as_bytes() } else { run });
            String::from_utf8_lossy(&runs.collect_vec().concat()).into_owned()
        };
        rewrite(module, |text| SIZES.replace_all(text, shrink));
    })
}

/// Simpler types for `ty`, the simplest last.
fn simpler_types(ty: &str) -> Vec<String> {
    match Type::parse(ty) {
        Type::Shaped(shaped) => {
            let mut types = vec![Shaped { extra: "", ..shaped.clone() }.to_string()];
            let dims = shaped.shape.as_deref().unwrap_or_default();
            for place in 0..dims.len() {
                let shape = Some([&dims[..place], &dims[place + 1..]].concat());
                types.push(Shaped { shape, ..shaped.clone() }.to_string());
            }
            types.extend((shaped.container != Container::MemRef).then(|| shaped.element.into()));
            types
        }
        Type::Float(_) => vec!["f32".into()],
        // Loops, subscripts and conditions need these.
        Type::Index | Type::Integer { width: 1, .. } => Vec::new(),
        _ => vec!["i32".into()],
    }
}

/// Replaces one type by a simpler: a lower rank, its element, no layout, or a common scalar.
pub fn replace(source: Source) -> Plan {
    let types = all_types(source.module);
    let elements = types.iter().filter_map(|ty| Some(Shaped::parse(ty)?.element));
    let types = elements.chain(types.iter().copied()).unique();
    let sites = types.flat_map(|ty| simpler_types(ty).into_iter().map(move |new| (ty, new)));
    source.each(sites.filter(|(old, new)| old != new).collect(), |module, (old, new)| {
        drop_subscripts(module, old, new);
        rewrite(module, |text| replace_type(text, old, new));
    })
}

fn replace_type<'t>(source: &'t str, old: &str, new: &str) -> Cow<'t, str> {
    // A splat becomes a scalar along with its type.
    if source.starts_with("dense<")
        && Shaped::parse(new).is_none()
        && let Some((splat, ty)) = text::split_once(source, b':')
        && let Some(element) = text::inside(splat, "dense<").filter(|_| ty == old)
    {
        return if new == "i1" { element.into() } else { format!("{element} : {new}").into() };
    }
    let bytes = source.as_bytes();
    let is_whole = |span: &std::ops::Range<usize>| {
        let before = bytes[..span.start].last();
        before.is_none_or(|&byte| byte == b'x' || !text::is_identifier_byte(byte))
            && bytes.get(span.end).is_none_or(|&byte| !text::is_identifier_byte(byte))
    };
    let spans = source.match_indices(old).map(|(at, _)| at..at + old.len()).filter(is_whole);
    match spans.collect_vec() {
        spans if spans.is_empty() => source.into(),
        spans => super::text::splice(source, spans.into_iter().map(|span| (span, new))).into(),
    }
}

/// Where the rank of a type falls by one, takes the last subscript from its loads and stores.
fn drop_subscripts(module: &mut Module, old: &str, new: &str) {
    const ACCESSES: [&str; 6] = [
        "memref.load",
        "memref.store",
        "tensor.extract",
        "tensor.insert",
        "vector.load",
        "vector.store",
    ];
    let rank = |ty| Some(Shaped::parse(ty)?.shape?.len());
    if rank(old) != rank(new).map(|lower| lower + 1) {
        return;
    }
    for op in module.live_ops() {
        let types = module.types_of(&module[op].operands);
        if ACCESSES.contains(&module[op].name) && types.contains(&old) {
            operands::remove(module, op, |place| place + 1 == types.len());
        }
    }
}
