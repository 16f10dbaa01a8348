//! Values that depend on themselves. Graph regions and dead blocks allow them, and few passes do.

use ir::{Module, OpId};
use rustc_hash::FxHashSet;

/// The program with an opaque value for each operand that closes a cycle, if there is one.
pub fn broken<'a>(module: &Module<'a>) -> Option<Module<'a>> {
    let (mut acyclic, mut passed) = (None, FxHashSet::default());
    for user in module.live_ops() {
        for (index, &value) in module[user].operands.iter().enumerate() {
            let Some(definer) = module.defining_op(value) else { continue };
            // Each cycle has a use that is written before its definition ends.
            let is_early =
                !passed.contains(&definer) || module.ancestors(user).any(|op| op == definer);
            if is_early && depends_on(module, definer, user) {
                let acyclic = acyclic.get_or_insert_with(|| module.clone());
                let (block, position) = acyclic.position(user)?;
                let opaque = acyclic.create_op(
                    "builtin.unrealized_conversion_cast",
                    &[],
                    &[module[value].ty],
                );
                acyclic.insert(block, position, opaque);
                acyclic[user].operands[index] = acyclic[opaque].results[0];
            }
        }
        passed.insert(user);
    }
    acyclic
}

/// Whether `op` needs `other`, through operands and the contents of regions.
fn depends_on(module: &Module, op: OpId, other: OpId) -> bool {
    let (mut pending, mut seen) = (vec![op], FxHashSet::default());
    while let Some(op) = pending.pop() {
        for inner in module.walk(op).into_iter().filter(|&inner| seen.insert(inner)) {
            pending.extend(module[inner].operands.iter().filter_map(|&it| module.defining_op(it)));
        }
    }
    seen.contains(&other)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn has_cycle(program: &str) -> bool {
        let arena = ir::Bump::new();
        let acyclic = broken(&ir::parse(&arena, program).unwrap());
        assert!(acyclic.as_ref().and_then(broken).is_none());
        acyclic.is_some()
    }

    #[test]
    fn a_use_before_its_definition_is_a_cycle_only_if_it_leads_back() {
        assert!(has_cycle(r#"%0 = "a.b"(%0) : (i1) -> i1"#));
        assert!(has_cycle(r#"%0 = "a.b"(%1) : (i1) -> i1 %1 = "a.b"(%0) : (i1) -> i1"#));
        assert!(has_cycle(r#"%0 = "a.b"() ({ "a.c"(%0) : (i1) -> () }) : () -> i1"#));
        assert!(!has_cycle(r#"%0 = "a.b"(%1) : (i1) -> i1 %1 = "a.b"() : () -> i1"#));
    }
}
