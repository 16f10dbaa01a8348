//! The layout of a whole module: its functions, and the odder places where ops can stand.

use crate::builder::Builder;
use crate::dialects::{scf_parallel, spirv_module};
use crate::functions::Host;
use crate::table::Family;
use crate::{Target, cfg};

/// Fills the empty module at the builder's site.
pub(crate) fn build(b: &mut Builder) {
    if b.swarm.declarations && b.one_in(2) {
        b.function(Host::Func, None);
    }
    if b.swarm.odd_settings {
        odd_setting(b);
        if b.target == Target::All && !b.one_in(3) {
            return;
        }
    }
    functions(b);
    if b.target == Target::Collapse {
        ensure_parallel_loop(b);
    }
}

/// Some callees, then a main function with the rest of the budget.
fn functions(b: &mut Builder) {
    let calls = b.swarm.mix[Family::Call as usize] > 0 || b.target == Target::DeadValues;
    for _ in 0..if calls { 1 + b.few(3) } else { usize::from(b.one_in(8)) } {
        let callee = b.function(Host::Func, Some(b.budget / 3));
        if !b.one_in(4) {
            b.module[callee].set_attr("sym_visibility", "\"private\"");
        }
    }
    b.budget = b.budget.max(2);
    b.function(Host::Func, Some(b.budget));
}

fn odd_setting(b: &mut Builder) {
    match b.below(10) {
        0 | 1 => loose_ops(b),
        2..5 => {
            for _ in 0..=b.few(3) {
                b.function(Host::Llvm, Some(b.budget / 2 + 1));
            }
        }
        5 => _ = b.function(Host::Spirv, Some(b.budget)),
        6 | 7 => spirv_module::build(b),
        8 => gpu_module(b),
        _ => nested_module(b),
    }
}

/// Ops right in the module, which is a graph region.
fn loose_ops(b: &mut Builder) {
    b.fill(b.budget / 2 + 1);
    if b.swarm.cycles {
        cfg::tie_cycle(b, b.site.block);
    }
}

fn nested_module(b: &mut Builder) {
    let name = b.maybe(2, b.new_symbol("m"));
    let op = b.emit("builtin.module", &[], &[], &[("sym_name", name)]);
    b.region(op, &[], |b, _| match b.below(4) {
        0 => {}
        1 => loose_ops(b),
        _ => functions(b),
    });
}

fn gpu_module(b: &mut Builder) {
    let (root, name) = (b.module.root, b.new_symbol("m"));
    b.module[root].attributes.push(ir::Attr { name: "gpu.container_module", value: "unit" });
    let op = b.emit("gpu.module", &[], &[], &[("sym_name", name)]);
    b.region(op, &[], |b, _| {
        let host = b.pick(&[Host::Gpu, Host::Gpu, Host::Func]);
        let function = b.function(host, Some(b.budget));
        if host == Host::Gpu && !b.one_in(3) {
            b.module[function].attributes.push(ir::Attr { name: "gpu.kernel", value: "unit" });
        }
        if b.version < 20 {
            let end = b.module.create_op("gpu.module_end", &[], &[]);
            b.module.append(b.site.block, end);
        }
    });
}

/// Collapsing has nothing to do without one.
fn ensure_parallel_loop(b: &mut Builder) -> Option<()> {
    let ops = b.module.live_ops();
    if ops.iter().any(|&op| b.module[op].name == "scf.parallel") {
        return None;
    }
    let last_return = ops.into_iter().rfind(|&op| b.module[op].name == "func.return")?;
    b.site = crate::Site::before(b.module, last_return)?;
    b.frame = crate::functions::Frame::around(b.module, &b.site);
    b.budget = 2;
    scf_parallel::parallel(b)
}
