//! Op traits that the generic form does not show. Unknown ops get the most lenient answer.

/// Whether the op's regions may not use values from outside.
pub fn is_isolated(name: &str) -> bool {
    is_function(name) || matches!(name, "builtin.module" | "spirv.module" | "gpu.module")
}

/// Whether the op is a function: a symbol with a `function_type` and one region.
pub fn is_function(name: &str) -> bool {
    matches!(
        name,
        "func.func"
            | "llvm.func"
            | "spirv.func"
            | "gpu.func"
            | "emitc.func"
            | "async.func"
            | "shape.func"
            | "ml_program.func"
    )
}

/// Whether symbols are looked up among the op's children.
pub fn is_symbol_table(name: &str) -> bool {
    matches!(name, "builtin.module" | "spirv.module" | "gpu.module")
}

/// Whether a use may come before its definition in the op's single-block regions.
pub fn may_have_graph_regions(name: &str) -> bool {
    const ORDERED_DIALECTS: [&str; 12] = [
        "affine", "async", "emitc", "func", "linalg", "llvm", "memref", "scf", "spirv", "tensor",
        "tosa", "vector",
    ];
    let dialect = name.split('.').next().unwrap_or(name);
    matches!(name, "scf.forall.in_parallel" | "emitc.file")
        || !(is_function(name) || ORDERED_DIALECTS.contains(&dialect))
}
