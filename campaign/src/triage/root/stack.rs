//! Shared code that a stack shows at work, whichever pass called it and however it ended.

use std::sync::LazyLock;

use heck::ToSnakeCase;
use ir::Module;
use passes::{Failure, Frame};
use regex::Regex;

/// A cause passes over these as plumbing, but they have faults of their own: the default data
/// layout, and a type converter's callback.
static UTILITY: LazyLock<Regex> = LazyLock::new(|| {
    let names =
        [r"^mlir::detail::getDefault", r"^std::_Function_handler<mlir::Value ?\(mlir::OpBuilder&"];
    Regex::new(&names.join("|")).expect("the patterns are valid")
});
/// Such a utility is at fault only if the process stopped in it, or in what it calls directly.
const INNERMOST_FRAMES: usize = 6;

/// The op whose folder was running.
pub fn folded_op(failure: &Failure, module: &Module) -> Option<String> {
    failure.stack.iter().find_map(|frame| {
        let name = frame.short_name()?;
        let (dialect, class) =
            name.strip_prefix("mlir::")?.strip_suffix("Op::fold")?.split_once("::")?;
        // An op that the pass has made is not in the program, so its name is a guess.
        let guess = || format!("{dialect}.{}", class.to_snake_case());
        Some(op_of_method(frame, "fold", module).map_or_else(guess, Into::into))
    })
}

/// The utility in which the process stopped, or which gave up with a fatal error, as a phrase.
pub fn utility(failure: &Failure) -> Option<String> {
    let responsible = failure.responsible_frame();
    let inner = failure.stack.iter().take_while(|&frame| Some(frame) != responsible);
    let is_utility =
        |frame: &&Frame| frame.function.as_ref().is_some_and(|it| UTILITY.is_match(it));
    let reporter =
        inner.clone().skip_while(|it| !is_fatal_error(it)).find(|it| !is_fatal_error(it));
    let is_mlirs = |frame: &&Frame| frame.short_name().is_some_and(|it| !it.starts_with("llvm::"));
    let frame = reporter.filter(is_mlirs).or(inner.take(INNERMOST_FRAMES).find(is_utility))?;
    Some(format!("{} at {:#x}", frame.short_name()?, frame.function_start?))
}

fn is_fatal_error(frame: &Frame) -> bool {
    frame.short_name().is_some_and(|name| name == "llvm::report_fatal_error")
}

/// `affine.for` for a frame of `mlir::affine::AffineForOp::METHOD`.
pub fn op_of_method<'a>(frame: &Frame, method: &str, module: &Module<'a>) -> Option<&'a str> {
    let letters = |text: &str| text.to_lowercase().replace(['_', '.'], "");
    let class = letters(frame.short_name()?.strip_suffix(method)?.strip_suffix("Op::")?);
    let names = module.live_ops().into_iter().map(|op| module[op].name);
    let is_named = |name: &&str| {
        name.split_once('.').is_some_and(|(dialect, rest)| {
            class.contains(&letters(dialect)) && class.ends_with(&letters(rest))
        })
    };
    names.filter(is_named).max_by_key(|name| name.len())
}
