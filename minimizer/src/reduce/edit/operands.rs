//! Removing operands, while the attributes that group them stay true.

use ir::{Module, OpId, text};

/// Lengths of all operand groups. The second spelling is that of MLIR 16 and older.
pub const SEGMENTS: [&str; 2] = ["operandSegmentSizes", "operand_segment_sizes"];
/// Lengths of the groups that a switch passes to its cases, which are its last operands.
pub const CASE_SEGMENTS: &str = "case_operand_segments";

/// The numbers of `array<i32: 1, 2>`, or of MLIR 15's `dense<[1, 2]> : vector<2xi32>`.
pub fn sizes(module: &Module, op: OpId, name: &str) -> Option<Vec<usize>> {
    let value = module[op].attr(name)?;
    match text::integer_array(value) {
        Some(numbers) => numbers.into_iter().map(|size| usize::try_from(size).ok()).collect(),
        None => super::literal::dense_items(value)?.iter().map(|size| size.parse().ok()).collect(),
    }
}

/// Rewrites an attribute that [`sizes`] reads, in the spelling that it has.
pub fn set_sizes(module: &mut Module, op: OpId, name: &'static str, sizes: &[usize]) {
    let value = match module[op].attr(name) {
        Some(old) if old.starts_with("dense") => super::literal::with_dense_items(old, sizes),
        Some(_) => Some(text::format_array("i32", sizes)),
        None => None,
    };
    if let Some(value) = value.map(|value| module.text(value)) {
        module[op].set_attr(name, value);
    }
}

/// Removes the operands at the places that `is_removed` accepts.
pub fn remove(module: &mut Module, op: OpId, is_removed: impl Fn(usize) -> bool) {
    let count = module[op].operands.len();
    for name in SEGMENTS.into_iter().chain([CASE_SEGMENTS]) {
        let Some(mut groups) = sizes(module, op, name) else { continue };
        let mut end = count;
        for size in groups.iter_mut().rev() {
            let start = end.saturating_sub(*size);
            *size = (start..end).filter(|&place| !is_removed(place)).count();
            end = start;
        }
        set_sizes(module, op, name, &groups);
    }
    let kept = module[op].operands.iter().enumerate().filter(|&(place, _)| !is_removed(place));
    module[op].operands = kept.map(|(_, &value)| value).collect();
}

/// Keeps the items of a `[...]` attribute that `is_removed` does not accept.
pub fn remove_items(
    module: &mut Module,
    op: OpId,
    name: &'static str,
    is_removed: impl Fn(usize) -> bool,
) {
    if let Some(items) = module[op].attr(name).and_then(|list| text::inside(list, "[")) {
        let kept = text::split_list(items).enumerate().filter(|&(place, _)| !is_removed(place));
        let list = module.text(format!("[{}]", itertools::join(kept.map(|(_, item)| item), ", ")));
        module[op].set_attr(name, list);
    }
}
