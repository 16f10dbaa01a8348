//! Mutations of one attribute or op name.

use super::current;
use crate::builder::Builder;
use crate::functions::Host;

/// Ops that can stand for each other.
const SIBLINGS: &[&[&str]] = &[
    &["arith.addi", "arith.subi", "arith.muli", "arith.shli"],
    &[
        "arith.andi",
        "arith.ori",
        "arith.xori",
        "arith.maxsi",
        "arith.minsi",
        "arith.maxui",
        "arith.minui",
    ],
    &["arith.divsi", "arith.divui", "arith.shrsi", "arith.shrui"],
    &["arith.remsi", "arith.remui", "arith.ceildivsi", "arith.ceildivui", "arith.floordivsi"],
    &["arith.addf", "arith.subf", "arith.mulf", "arith.divf", "arith.remf", "arith.maximumf"],
    &["arith.extsi", "arith.extui"],
    &["arith.index_cast", "arith.index_castui"],
    &["affine.min", "affine.max"],
];

/// Changes a constant, a predicate, a flag or which op it is, in the first op from the site on that
/// has any of these.
pub(super) fn attribute(b: &mut Builder) -> Option<()> {
    let ops = b.module[b.site.block].ops[b.site.index..].to_vec();
    ops.into_iter().find_map(|op| {
        let before = b.module[op].clone();
        let (key, value) = match before.name {
            "arith.constant" | "index.constant" | "spirv.Constant" | "llvm.mlir.constant" => {
                ("value", b.literal(b.ty(*before.results.first()?))?)
            }
            "arith.cmpi" | "llvm.icmp" => ("predicate", text!(b, "{} : i64", b.below(10))),
            "arith.cmpf" | "llvm.fcmp" => ("predicate", text!(b, "{} : i64", b.below(16))),
            "affine.for" => ("step", text!(b, "{} : index", 1 + b.below(5))),
            name => match SIBLINGS.iter().find(|names| names.contains(&name)) {
                Some(names) => {
                    b.module[op].name =
                        b.choose(names.iter().copied().filter(|&other| other != name))?;
                    return Some(());
                }
                None => {
                    let flags =
                        before.properties.iter().filter(|x| matches!(x.value, "true" | "false"));
                    let flag = b.choose(flags)?;
                    (flag.name, if flag.value == "true" { "false" } else { "true" })
                }
            },
        };
        b.module[op].set_attr(key, value);
        (before.attr(key) != Some(value)).then_some(())
    })
}

/// Makes the function around the site private or public, or turns it into a declaration.
pub(super) fn function(b: &mut Builder) -> Option<()> {
    current(b).filter(|_| b.frame.host == Host::Func)?;
    let function = b.site.owners(b.module).find(|&op| b.module[op].name == "func.func")?;
    let is_private = b.module[function].attr("sym_visibility") == Some("\"private\"");
    if b.one_in(4) {
        let body = *b.module[function].regions.first()?;
        b.module[body].blocks.clear();
    } else if is_private {
        b.module[function].remove_attr("sym_visibility");
        return Some(());
    }
    b.module[function].set_attr("sym_visibility", "\"private\"");
    Some(())
}
