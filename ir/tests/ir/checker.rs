//! Each rule of the checker, with a planted fault.

use mlir_fuzz_ir::check::{View, check};
use mlir_fuzz_ir::{BlockId, Bump, Module, OpId, RegionId, Use, Uses, ValueId, parse};

const BRANCHES: &str = r#"
%outer = "d.outer"() : () -> i1
"func.func"() ({
  %a = "d.a"() : () -> i1
  "d.fork"(%a)[^left, ^join] : (i1) -> ()
^left:
  %b = "d.b"(%a) : (i1) -> i1
  %loop = "scf.while"() ({
    %inner = "d.inner"(%b) : (i1) -> i1
    "d.yield"(%inner, %inner) : (i1, i1) -> ()
  }) : () -> i1
  "d.br"()[^join] : () -> ()
^dead:
  %c = "d.c"(%a) : (i1) -> i1
  "d.dead"()[^join] : () -> ()
^join:
  "d.return"(%a) : (i1) -> ()
}) : () -> ()
"d.graph"() ({
  %early = "d.early"(%late) : (i1) -> i1
  %late = "d.late"(%early) : (i1) -> i1
}) : () -> ()"#;

fn op(module: &Module, name: &str) -> OpId {
    module.live_ops().into_iter().find(|&op| module[op].name == name).unwrap()
}

fn messages<V: View>(view: &V, root: V::Op) -> Vec<String> {
    check(view, root).iter().map(ToString::to_string).collect()
}

fn after(plant: impl FnOnce(&mut Module)) -> Vec<String> {
    let arena = Bump::new();
    let mut module = parse(&arena, BRANCHES).unwrap();
    plant(&mut module);
    messages(&module, module.root)
}

/// Makes the first operand of `user` the result of `definer`.
fn rewired(user: &str, definer: &str) -> Vec<String> {
    after(|module| {
        let (user, definer) = (op(module, user), op(module, definer));
        module[user].operands[0] = module[definer].results[0];
    })
}

#[test]
fn an_erased_definition_leaves_dangling_operands() {
    assert_eq!(after(|_| ()), [""; 0]);
    let dangling =
        |n| format!("operand #{n} of 'd.yield' refers to a value that is no longer in the IR");
    assert_eq!(after(|module| module.detach(op(module, "d.inner"))), [dangling(0), dangling(1)]);
}

#[test]
fn an_erased_block_leaves_a_dangling_successor() {
    let found = after(|module| {
        let region = module[op(module, "func.func")].regions[0];
        module[region].blocks.remove(1);
    });
    assert_eq!(found, ["successor #0 of 'd.fork' refers to a block that is no longer in the IR"]);
}

#[test]
fn a_branch_may_not_leave_its_region() {
    let found = after(|module| {
        let (branch, inner) = (op(module, "d.br"), op(module, "d.yield"));
        module[inner].successors = module[branch].successors.clone();
    });
    assert_eq!(found, ["successor #0 of 'd.yield' is a block of another region"]);
}

#[test]
fn a_definition_must_dominate_its_use() {
    for (user, definer) in [
        ("d.return", "d.b"),
        ("d.return", "d.c"),
        ("d.return", "d.inner"),
        ("d.b", "d.b"),
        ("d.b", "scf.while"),
        ("d.inner", "scf.while"),
        ("d.inner", "d.inner"),
        ("d.early", "d.a"),
    ] {
        let expected = format!("operand #0 of '{user}' is not dominated by its definition");
        assert_eq!(rewired(user, definer), [expected], "{definer}");
    }
}

#[test]
fn unreachable_blocks_and_graph_regions_need_no_dominance() {
    for (user, definer) in
        [("d.c", "d.b"), ("d.c", "d.c"), ("d.c", "d.inner"), ("d.late", "d.late")]
    {
        assert_eq!(rewired(user, definer), [""; 0], "{user} uses {definer}");
    }
}

#[test]
fn an_isolated_region_uses_nothing_from_outside() {
    for user in ["d.inner", "d.c"] {
        let expected = format!("operand #0 of '{user}' is defined outside its isolated region");
        assert_eq!(rewired(user, "d.outer"), [expected]);
    }
    assert_eq!(rewired("d.early", "d.outer"), [""; 0]);
}

/// A module with use lists, as MLIR keeps them, that need not be up to date.
struct WithUseLists<'a>(Module<'a>, Uses);

macro_rules! as_in_the_module {
    ($($method:ident($argument:ty) -> $result:ty;)*) => {
        $(fn $method(&self, it: $argument) -> $result { View::$method(&self.0, it) })*
    };
}

impl View for WithUseLists<'_> {
    type Op = OpId;
    type Region = RegionId;
    type Block = BlockId;
    type Value = ValueId;
    type Use = (OpId, usize);

    as_in_the_module! {
        name(OpId) -> &str;
        operands(OpId) -> impl Iterator<Item = ValueId>;
        results(OpId) -> impl Iterator<Item = ValueId>;
        successors(OpId) -> impl Iterator<Item = BlockId>;
        regions(OpId) -> impl Iterator<Item = RegionId>;
        blocks(RegionId) -> impl Iterator<Item = BlockId>;
        arguments(BlockId) -> impl Iterator<Item = ValueId>;
        ops(BlockId) -> impl Iterator<Item = OpId>;
        is_isolated(OpId) -> bool;
        is_graph(RegionId) -> bool;
    }

    fn operand_use(&self, op: OpId, operand: usize) -> Option<Self::Use> {
        Some((op, operand))
    }

    /// Each list runs in a circle, which the checker must get out of.
    fn uses(&self, value: ValueId) -> impl Iterator<Item = Self::Use> {
        self.1.of(value).iter().map(|&Use { op, operand }| (op, operand)).cycle()
    }
}

#[test]
fn operands_and_use_lists_must_agree() {
    let arena = Bump::new();
    let module = parse(&arena, BRANCHES).unwrap();
    let (root, user, definer, uses) =
        (module.root, op(&module, "d.yield"), op(&module, "d.b"), module.uses());
    let mut view = WithUseLists(module, uses);
    assert_eq!(messages(&view, root), [""; 0]);
    view.0[user].operands[1] = view.0[definer].results[0];
    assert_eq!(
        messages(&view, root),
        ["operand #1 of 'd.yield' disagrees with the use list of its value"]
    );
}
