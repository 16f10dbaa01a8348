//! Fuzzes our own parser: it never panics, and what it accepts prints to text that it reads back.
#![no_main]

libfuzzer_sys::fuzz_target!(|source: &str| {
    let arena = ir::Bump::new();
    if let Ok(module) = ir::parse(&arena, source) {
        ir::check::check(&module, module.root);
        let printed = module.to_string();
        let again = ir::parse(&arena, &printed).expect("printed text parses");
        assert_eq!(printed, again.to_string());
    }
});
