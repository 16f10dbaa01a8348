use mlir_fuzz_ir::{Bump, Mapping, Module, parse, text};
use proptest::collection::vec;
use proptest::prelude::*;

use crate::{random_module, seeded};

#[test]
fn finds_symbols_uses_and_free_values() {
    let source = r#"
        %a, %b = "d.pair"() {sym_name = "pair"} : () -> (i1, i8)
        "d.holder"(%b) ({ ^entry(%c: i1): "d.user"(%a, %c, %a) : (i1, i1, i1) -> () }) : (i8) -> ()
        "builtin.module"() ({ "d.hidden"() : () -> () }) : () -> ()"#;
    let arena = Bump::new();
    let mut module = parse(&arena, source).unwrap();
    let [root, pair, holder, user, _, hidden] = module.live_ops()[..] else { panic!() };
    let [a, b] = module[pair].results[..] else { panic!() };
    assert_eq!(module.ancestors(user).collect::<Vec<_>>(), [holder, root]);
    assert_eq!(module.lookup_symbol(user, "pair"), Some(pair));
    assert_eq!(module.lookup_symbol(hidden, "pair"), None);
    assert_eq!(module.free_values(holder), [b, a]);
    module.replace_uses(|value| (value == a).then_some(b));
    assert_eq!((module.uses().of(a).len(), module.uses().of(b).len()), (0, 3));
}

#[test]
fn aliases_are_replaced_only_where_they_are_aliases() {
    let lookup = |name: &str| (name == "#a").then_some("1");
    let replaced = text::substitute_aliases(r##"[#a, #ab, #a.b, #a<#a>, "#a", !a]"##, lookup);
    assert_eq!(replaced.unwrap(), r##"[1, #ab, #a.b, #a<1>, "#a", !a]"##);
}

#[test]
fn lists_split_outside_brackets_and_strings() {
    let items: Vec<_> = text::split_list(r#"a<b, c>, "d, e", (f) -> g"#).collect();
    assert_eq!(items, ["a<b, c>", r#""d, e""#, "(f) -> g"]);
    for numbers in [vec![], vec![-1, 2]] {
        assert_eq!(text::integer_array(&text::format_array("i32", &numbers)), Some(numbers));
    }
}

proptest! {
    #![proptest_config(seeded(200))]

    #[test]
    fn an_imported_op_equals_its_source(choices in vec(any::<u8>(), 0..400)) {
        let arena = Bump::new();
        let module = random_module::build(&arena, &choices);
        let mut copy = Module::new(&arena);
        copy.root = copy.import(&module, module.root, &mut Mapping::default());
        prop_assert_eq!(copy.to_string(), module.to_string());
        for op in copy.live_ops().into_iter().skip(1) {
            prop_assert!(copy.position(op).is_some() && copy.ancestors(op).last() == Some(copy.root));
        }
    }
}
