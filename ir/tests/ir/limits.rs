use mlir_fuzz_ir::{Bump, MAX_FILE_SIZE, MAX_NESTING, Mapping, Module, check, check_limits, parse};

/// `levels` regions inside each other, the outermost module's among them.
fn nested_regions(levels: usize) -> String {
    let innermost = "\"d.op\"() {a = [1]} : () -> ()\n";
    ["\"builtin.module\"() ({\n".repeat(levels), innermost.into(), "}) : () -> ()\n".repeat(levels)]
        .concat()
}

fn nested_brackets(levels: usize) -> String {
    format!("\"d.op\"() {{a = {}{}}} : () -> ()", "[".repeat(levels), "]".repeat(levels))
}

#[test]
fn the_deepest_input_fits_on_a_default_thread() {
    let work = || {
        for source in [nested_regions(MAX_NESTING), nested_brackets(MAX_NESTING)] {
            let arena = Bump::new();
            check_limits(&source).unwrap();
            let module = parse(&arena, &source).unwrap();
            assert_eq!(check::check(&module, module.root), []);
            let mut copy = Module::new(&arena);
            copy.root = copy.import(&module, module.root, &mut Mapping::default());
            let printed = copy.to_string();
            assert_eq!(parse(&arena, &printed).unwrap().to_string(), module.to_string());
        }
    };
    std::thread::Builder::new().stack_size(2 << 20).spawn(work).unwrap().join().unwrap();
}

#[test]
fn deeper_input_is_refused() {
    for nested in [nested_regions, nested_brackets] {
        let message = "nested more than 1000 levels deep";
        assert_eq!(parse(&Bump::new(), &nested(MAX_NESTING + 1)).err().unwrap().message, message);
        assert_eq!(check_limits(&nested(100 * MAX_NESTING)).unwrap_err().message, message);
    }
}

#[test]
fn brackets_in_strings_and_comments_do_not_count() {
    let brackets = "(".repeat(2 * MAX_NESTING);
    assert_eq!(check_limits(&format!("// {brackets}\n\"{brackets}\"")), Ok(()));
}

#[test]
fn a_larger_file_is_refused() {
    let source = " ".repeat(MAX_FILE_SIZE + 1);
    let error = "1:1: the input is larger than 256 MiB";
    assert_eq!(parse(&Bump::new(), &source).err().unwrap().to_string(), error);
    assert_eq!(check_limits(&source).unwrap_err().to_string(), error);
}

#[test]
fn aliases_that_double_at_each_step_stay_small() {
    let chain = (1..100).map(|n| format!("#a{n} = [#a{0}, #a{0}]\n", n - 1));
    let source =
        format!("#a0 = 1\n{}\"d.op\"() {{a = #a99, b = #a1}} : () -> ()", String::from_iter(chain));
    let arena = Bump::new();
    let mut module = parse(&arena, &source).unwrap();
    module.inline_aliases(100);
    let printed = module.to_string();
    assert!(printed.len() < 4 * source.len() && printed.contains("b = [1, 1]"));
}
