//! Lowers a program and runs its `@main` with MLIR's own runner.
//!
//! No shell is involved, and every process has a time cap. A program that could call anything
//! outside itself is never run.

use std::io::Read;
use std::os::unix::process::ExitStatusExt;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::sync::mpsc;
use std::time::Duration;

use anyhow::{Context, Result};
use interpreter::{Printed, Value};
use ir::Module;
use itertools::Itertools;
use passes::tool::{Invocation, Tool};
use passes::{Install, Subject};

/// The interpreter has already run the program in a fraction of a second, so this is all for
/// compiling it on a busy machine.
const RUNNER_TIME: Duration = Duration::from_secs(120);
const OPT_CPU_SECONDS: u64 = 30;
/// More than the interpreter's budget lets a program print.
const MAX_OUTPUT: u64 = 64 << 20;
const RETURNS_NOTHING: &str = "--entry-point-result=void";
const FREE: &str = "memref.dealloc";
const IDLE: &str = "mlir_fuzz_idle";
/// The functions that lowering `vector.print` and memrefs declares.
const RUNTIME: &str = "printI64 printU64 printF16 printBF16 printF32 printF64 printOpen printClose \
                       printComma printNewline printString malloc free memrefCopy puts abort";

/// Passes in order, each with the start of the names of the ops or types that call for it.
/// Only those that are needed run, which keeps a report's commands short.
const LOWERING: &[(&str, &[&str])] = &[
    ("convert-elementwise-to-linalg", &["tensor"]),
    (
        "one-shot-bufferize=bufferize-function-boundaries allow-return-allocs-from-loops",
        &["tensor"],
    ),
    ("cse", &["tensor"]),
    ("convert-bufferization-to-memref", &["tensor"]),
    ("convert-linalg-to-loops", &["tensor", "linalg"]),
    ("convert-vector-to-scf", &["vector<"]),
    ("expand-realloc", &["memref.realloc"]),
    ("expand-strided-metadata", &["memref", "tensor"]),
    ("affine-expand-index-ops", &["affine.delinearize", "affine.linearize"]),
    ("lower-affine", &["affine", "memref", "tensor"]),
    ("convert-scf-to-cf", &[""]),
    ("memref-expand", &["memref.atomic"]),
    ("arith-expand", &["arith.ceildiv", "arith.floordiv"]),
    ("convert-spirv-to-llvm", &["spirv"]),
    ("convert-vector-to-llvm", &["vector"]),
    ("convert-to-llvm", &[""]),
    ("reconcile-unrealized-casts", &[""]),
];

/// How a program gets to the `llvm` dialect.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Route {
    /// By lowering alone.
    Direct,
    /// By first evaluating what is constant, which avoids a lowering that is itself at fault.
    Folded,
}

/// The programs and the library that run MLIR on this CPU.
pub struct Toolchain {
    opt: Tool,
    runner: PathBuf,
    library: PathBuf,
}

/// What a program did.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Execution {
    /// Its standard output.
    pub printed: String,
    /// The signal that ended it.
    pub signal: Option<i32>,
}

impl Toolchain {
    /// That of the subject's own build, or else of an install with the same major version.
    pub fn find(subject: &Subject) -> Option<Toolchain> {
        let tool = subject.tool();
        let own = tool.path.canonicalize().ok();
        own.and_then(|path| Toolchain::at(path.parent()?.parent()?)).or_else(|| {
            Toolchain::at(&Install::find(Some(&tool.major()?.to_string())).ok()?.prefix)
        })
    }

    fn at(prefix: &Path) -> Option<Toolchain> {
        let existing = |name: &str| Some(prefix.join(name)).filter(|path| path.is_file());
        Some(Toolchain {
            runner: existing("bin/mlir-runner").or_else(|| existing("bin/mlir-cpu-runner"))?,
            library: existing("lib/libmlir_c_runner_utils.so")?,
            opt: Tool::find(&existing("bin/mlir-opt")?).ok()?,
        })
    }

    /// Runs `@main`. `None` if the program is not self-contained, cannot be lowered or takes too long.
    pub fn run(&self, module: &Module, route: Route) -> Result<Option<Execution>> {
        if !is_self_contained(module) {
            return Ok(None);
        }
        let execution = self.lower_and_run(module, route, "main")?;
        // The compiler is part of the runner, and its crashes are not the program's.
        if execution.as_ref().is_some_and(|execution| execution.signal.is_some()) {
            let idle = self.lower_and_run(&with_idle_function(module), route, IDLE)?;
            return Ok(idle.filter(|idle| idle.signal.is_none()).and(execution));
        }
        Ok(execution)
    }

    /// The shell pipeline that does as [`Toolchain::run`] does, to `file` or to standard input.
    pub(super) fn command_line(
        &self,
        module: &Module,
        route: Route,
        file: Option<&str>,
    ) -> Result<String> {
        let (opt, runner) = (self.opt.path.to_string_lossy(), self.runner.to_string_lossy());
        let (flags, library) = (lowering_flags(module, route), self.library_flag());
        let (filter, file) = match frees_in_memory_space(module) {
            true => (shell_words(["grep", "-v", FREE].into_iter().chain(file))? + " | ", None),
            false => (String::new(), file),
        };
        let lower = [&*opt].into_iter().chain(file).chain(flags.iter().map(String::as_str));
        let run = [&*runner, "-e", "main", RETURNS_NOTHING, &*library];
        Ok(format!("{filter}{} | {}", shell_words(lower)?, shell_words(run)?))
    }

    fn library_flag(&self) -> String {
        format!("--shared-libs={}", self.library.display())
    }

    fn lower_and_run(
        &self,
        module: &Module,
        route: Route,
        entry: &str,
    ) -> Result<Option<Execution>> {
        let flags = lowering_flags(module, route);
        let flags: Vec<&str> = flags.iter().map(String::as_str).collect();
        let mut program = module.to_string();
        if frees_in_memory_space(module) {
            program = program.lines().filter(|line| !line.contains(FREE)).join("\n");
        }
        let Some(program) = transform(&self.opt, &program, &flags)? else {
            return Ok(None);
        };
        let scratch = tempfile::TempDir::with_prefix("mlir-fuzz-")?;
        std::fs::write(scratch.path().join("lowered.mlir"), program)?;
        let mut command = Command::new(&self.runner);
        command.arg("lowered.mlir").args(["-e", entry, RETURNS_NOTHING, &self.library_flag()]);
        command.current_dir(&scratch).env("LLVM_DISABLE_SYMBOLIZATION", "1");
        let child =
            command.stdin(Stdio::null()).stdout(Stdio::piped()).stderr(Stdio::null()).spawn();
        let mut child = child.with_context(|| format!("cannot start {}", self.runner.display()))?;
        let mut stdout = child.stdout.take().context("the runner has no output")?.take(MAX_OUTPUT);
        let (sender, receiver) = mpsc::channel();
        std::thread::spawn(move || {
            let mut bytes = Vec::new();
            sender.send(stdout.read_to_end(&mut bytes).map(|_| bytes))
        });
        let Ok(bytes) = receiver.recv_timeout(RUNNER_TIME) else {
            child.kill()?;
            child.wait()?;
            return Ok(None);
        };
        let (printed, status) = (String::from_utf8_lossy(&bytes?).into(), child.wait()?);
        let faults = [libc::SIGSEGV, libc::SIGBUS, libc::SIGFPE, libc::SIGILL, libc::SIGABRT];
        let signal = status.signal().filter(|signal| faults.contains(signal));
        Ok((status.success() || signal.is_some()).then_some(Execution { printed, signal }))
    }
}

/// MLIR cannot lower the freeing of a buffer in a numbered memory space, so such a program leaks.
fn frees_in_memory_space(module: &Module) -> bool {
    let frees = module.live_ops().into_iter().filter(|&op| module[op].name == FREE);
    let mut types = frees.flat_map(|op| module.types_of(&module[op].operands));
    types.any(|ty| {
        let extra = ir::types::Shaped::parse(ty).map_or("", |shaped| shaped.extra);
        ir::text::split_list(extra).any(|part| part.starts_with(|c: char| c.is_ascii_digit()))
    })
}

/// The same program with one more function, which does nothing.
fn with_idle_function<'a>(module: &Module<'a>) -> Module<'a> {
    let mut module = module.clone();
    let [function, exit] = ["func.func", "func.return"].map(|op| module.create_op(op, &[], &[]));
    let name = module.text(format_args!("\"{IDLE}\""));
    module[function].set_attr("sym_name", name);
    module[function].set_attr("function_type", "() -> ()");
    let region = module.add_region(function);
    let block = module.add_block(region, &[]);
    module.append(block, exit);
    module.append(module.body(), function);
    module
}

/// Words for a shell. A flag's name stays outside the quotes, where it is easier to read.
pub(super) fn shell_words<'w>(words: impl IntoIterator<Item = &'w str>) -> Result<String> {
    let quote = |word: &str| {
        Ok(match word.split_once('=').filter(|(flag, _)| flag.starts_with("--")) {
            Some((flag, value)) => format!("{flag}={}", shlex::try_quote(value)?),
            None => shlex::try_quote(word)?.into(),
        })
    };
    Ok(words.into_iter().map(quote).collect::<Result<Vec<_>>>()?.join(" "))
}

/// What a stock program prints for `input`, if it succeeds.
pub(super) fn transform(tool: &Tool, input: &str, flags: &[&str]) -> Result<Option<String>> {
    let invocation = Invocation {
        file_name: minimizer::finding::REPRODUCER_FILE,
        input,
        variable: None,
        under: &[],
        flags,
        cpu_seconds: OPT_CPU_SECONDS,
        memory: None,
    };
    Ok(tool.run_by_hand(invocation)?.output)
}

/// Whether the program has only ops whose dialects we know, and refers to no outside code.
fn is_self_contained(module: &Module) -> bool {
    module.live_ops().into_iter().all(|id| {
        let op = &module[id];
        let is_declaration =
            ir::traits::is_function(op.name) && module.blocks_of(id).next().is_none();
        let is_runtime = op.symbol().is_some_and(|name| RUNTIME.split(' ').any(|own| own == name));
        let escapes = op.name.starts_with("llvm.mlir.global_")
            || op.name == "llvm.inline_asm"
            || (matches!(op.name, "llvm.call" | "llvm.invoke") && op.attr("callee").is_none());
        interpreter::is_modelled(op) && (!is_declaration || is_runtime) && !escapes
    })
}

/// The flags of `mlir-opt` that take the program to the `llvm` dialect.
pub fn lowering_flags(module: &Module, route: Route) -> Vec<String> {
    let ops = module.live_ops();
    let names = ops.iter().flat_map(|&op| {
        let values = module[op].results.iter().chain(&module[op].operands);
        values.map(|&value| module[value].ty).chain([module[op].name])
    });
    let names: rustc_hash::FxHashSet<&str> = names.collect();
    let is_present = |start: &&str| names.iter().any(|name| name.starts_with(start));
    let needed = LOWERING.iter().filter(|(_, starts)| starts.iter().any(is_present));
    let first: &[&str] = if route == Route::Folded { &["inline", "canonicalize"] } else { &[] };
    first.iter().chain(needed.map(|(pass, _)| pass)).map(|pass| format!("--{pass}")).collect()
}

impl Execution {
    /// Whether it ended normally, and printed what the interpreter says that it may.
    pub fn agrees_with(&self, expected: &[Printed]) -> bool {
        let mut rest = &*self.printed;
        let all_match = expected.iter().all(|item| match item {
            Printed::Text(text) => rest.strip_prefix(&**text).map(|after| rest = after).is_some(),
            Printed::Number(value) => {
                let word;
                (word, rest) = rest.split_at(rest.find([' ', ',', '\n']).unwrap_or(rest.len()));
                is_spelling_of(*value, word)
            }
        });
        all_match && rest.is_empty() && self.signal.is_none()
    }
}

fn is_spelling_of(value: Value, word: &str) -> bool {
    /// The runtime library prints six significant digits.
    const TOLERANCE: f64 = 1e-5;
    match value {
        Value::Int(bits) => word.parse::<i128>().is_ok_and(|number| number as u64 == bits),
        Value::Float(expected) => {
            word.parse::<f64>().is_ok_and(|number| match expected.is_finite() {
                true => {
                    (number - expected).abs() <= expected.abs() * TOLERANCE
                        && number.is_sign_negative() == expected.is_sign_negative()
                }
                false => number == expected || (number.is_nan() && expected.is_nan()),
            })
        }
        _ => !word.is_empty(),
    }
}

impl std::fmt::Display for Execution {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str(&self.printed)?;
        self.signal.iter().try_for_each(|signal| writeln!(f, "(ended by signal {signal})"))
    }
}
