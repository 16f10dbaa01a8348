//! What the stock program does with a reproducer, with the least help that makes the fault show.
//!
//! A fault counts as shown by a fatal signal, a hang, output that the verifier rejects when it is
//! read back, or valgrind's word that freed memory was touched. A tidy error is none of those.

use anyhow::Result;
use itertools::Itertools;
use passes::tool::{Invocation, Tool, Transcript};
use passes::{Failure, Kind};
use serde::{Deserialize, Serialize};

use super::REPRODUCER_FILE;
use super::explain::{function_text, trimmed};
use crate::pattern::patterns;
use crate::reduce::Failing;

/// Turns off glibc's cache of freed blocks, and has it scribble over them.
const TUNABLES: (&str, &str) =
    ("GLIBC_TUNABLES", "glibc.malloc.tcache_count=0:glibc.malloc.perturb=221");
const VALGRIND: [&str; 3] = ["valgrind", "-q", "--undef-value-errors=no"];
/// With one thread, the heap is laid out the same in every run.
const ONE_THREAD: &str = "--mlir-disable-threading";
const ALLOW_UNREGISTERED: &str = "--allow-unregistered-dialect";

const RUNS_OF_GENERIC_INPUT: usize = 6;
/// A reduced case takes milliseconds.
const SECONDS: u64 = 10;
/// A hang has already outlasted the full cap in its confirming run, so this only repeats it.
const SECONDS_FOR_A_HANG: u64 = 2;
/// Valgrind takes seconds just to load MLIR, and minutes for a build with debug information.
const SECONDS_UNDER_VALGRIND: u64 = 300;
/// Of address space. An install's program is stopped much sooner, by the memory that it fills.
const MEMORY: u64 = 8 << 30;
/// Of each of valgrind's two stacks, enough to get from the allocator to the pass.
const VALGRIND_FRAMES: usize = 10;

patterns! {
    VALGRIND_PREFIX = r"(?m)^==[0-9]+== ?";
    VALGRIND_ADDRESS = r"0x[0-9A-F]+: ";
    VALGRIND_FOLDER = r"\(in /\S*/";
    FREED_ACCESS = r"(Invalid (?:read|write).*\n(?: +(?:at|by) .*\n)*)( Address .* block of size [0-9,]+ free'd\n(?: +(?:at|by) .*\n)*)";
}

/// What is added to the plain command.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Aid {
    /// Nothing.
    None,
    /// glibc scribbles over freed memory.
    MallocTunables,
    /// The run is under valgrind.
    Valgrind,
}

/// One run of the stock program.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Observation {
    /// What it was run with.
    pub aid: Aid,
    /// Whether the run shows a fault.
    pub shows_fault: bool,
    /// What it did, to follow its name in a sentence: "exits with status 0".
    pub ending: String,
    /// What it printed to stderr, without a stack dump.
    pub output: String,
    /// The frames of that dump, innermost first.
    pub stack: Vec<String>,
}

/// The runs of the stock program on a reproducer.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Stock {
    /// Whether it parses and verifies the input.
    pub accepts_input: bool,
    /// Whether its pipelines leave out the outermost module, as in MLIR 15.
    pub has_bare_pipelines: bool,
    /// Each aid that was tried, the least first.
    pub observations: Vec<Observation>,
    /// Whether the fault, or the input's validity, changes with what unused memory holds.
    pub is_unsteady: bool,
}

impl Aid {
    /// What stands before and after the plain command.
    pub(super) fn around_command(self) -> (String, String) {
        match self {
            Aid::None => Default::default(),
            Aid::MallocTunables => {
                (format!("{}={} ", TUNABLES.0, TUNABLES.1), format!(" {ONE_THREAD}"))
            }
            Aid::Valgrind => (VALGRIND.join(" ") + " ", format!(" {ONE_THREAD}")),
        }
    }

    pub(super) fn name(self) -> Option<&'static str> {
        match self {
            Aid::None => None,
            Aid::MallocTunables => Some("glibc's malloc tunables"),
            Aid::Valgrind => Some("valgrind"),
        }
    }
}

impl Stock {
    /// The simplest run that shows the fault.
    pub fn sighting(&self) -> Option<&Observation> {
        self.observations.iter().find(|observation| observation.shows_fault)
    }

    /// Gives nothing if only valgrind is left to try, and there is no time for that.
    pub(super) fn of(tool: &Tool, reduced: &Failing, is_hurried: bool) -> Result<Option<Self>> {
        let Failing { case, failure } = reduced;
        let parser_flags = Vec::from_iter(case.allow_unregistered.then_some(ALLOW_UNREGISTERED));
        let mut parsing = Invocation {
            file_name: REPRODUCER_FILE,
            input: &super::lit_test(case),
            variable: None,
            under: &[],
            flags: &parser_flags,
            cpu_seconds: if failure.kind == Kind::Hang { SECONDS_FOR_A_HANG } else { SECONDS },
            memory: Some(MEMORY),
        };
        let accepts = |run| Ok::<_, anyhow::Error>(tool.run_by_hand(run)?.status == Some(0));
        // A reproducer stays generic when MLIR cannot print it, which often crashes only at times.
        let is_generic = ir::parse(&ir::Bump::new(), &case.program).is_ok();
        let mut always_accepts = true;
        let unthreaded = [parsing.flags, &[ONE_THREAD]].concat();
        let heaps = [&unthreaded, parsing.flags].into_iter().cycle();
        for flags in heaps.take(if is_generic { RUNS_OF_GENERIC_INPUT } else { 1 }) {
            always_accepts = always_accepts
                && accepts(Invocation { variable: Some(TUNABLES), flags, ..parsing })?;
        }
        let mut accepts_input = always_accepts || accepts(parsing)?;
        // A build with a sanitizer cannot start under a cap on its address space.
        if !accepts_input && !matches!(failure.kind, Kind::Hang | Kind::OutOfMemory) {
            parsing.memory = None;
            accepts_input = accepts(parsing)?;
            always_accepts = accepts_input;
        }
        let pipeline = tool.pipeline_flag(&case.pipeline);
        let mut stock = Stock {
            accepts_input,
            has_bare_pipelines: !pipeline.ends_with(&case.pipeline.to_string()),
            ..Stock::default()
        };
        let aids = match failure.kind {
            Kind::WrongResult => &[Aid::None][..],
            Kind::Crash | Kind::DanglingUse | Kind::UseAfterFree => {
                &[Aid::None, Aid::MallocTunables, Aid::Valgrind]
            }
            // Valgrind takes seconds, and could only show another fault.
            _ => &[Aid::None, Aid::MallocTunables],
        };
        let bench = Bench { tool, parsing, pipeline: &pipeline };
        // A plain run's fault must also show on another heap, or it may not for the next person.
        let needs_second_run =
            failure.kind <= Kind::UseAfterFree || failure.kind == Kind::InvalidOutput;
        let mut is_shown_with_aid = false;
        for &aid in aids {
            let is_shown = stock.sighting().is_some();
            if is_shown_with_aid || is_shown && !needs_second_run {
                break;
            } else if aid == Aid::Valgrind && is_hurried {
                return Ok(None);
            }
            let observation = bench.observe(aid)?;
            is_shown_with_aid = aid != Aid::None && observation.iter().any(|it| it.shows_fault);
            stock.observations.extend(observation.filter(|_| !is_shown));
        }
        let needs_aid = needs_second_run && !is_shown_with_aid;
        let is_unsteady = |sighting: &Observation| {
            needs_aid || !always_accepts || is_luck(failure.kind, sighting.aid)
        };
        stock.is_unsteady = accepts_input && stock.sighting().is_some_and(is_unsteady);
        Ok(Some(stock))
    }
}

/// Whether an aid can have shown this kind of fault only through what some memory happened to hold.
fn is_luck(kind: Kind, aid: Aid) -> bool {
    match kind {
        // The oracles saw no freed memory, so this is a wild pointer that landed in some.
        Kind::Crash => aid == Aid::Valgrind,
        Kind::InvalidOutput => aid != Aid::None,
        _ => false,
    }
}

/// A reproducer, set up to be run.
struct Bench<'a> {
    tool: &'a Tool,
    /// The run that only parses and verifies it.
    parsing: Invocation<'a>,
    pipeline: &'a str,
}

impl Bench<'_> {
    fn run(&self, aid: Aid, more_flags: &[&str]) -> Result<Transcript> {
        let one_thread = if aid == Aid::None { &[][..] } else { &[ONE_THREAD] };
        let flags = [&[self.pipeline], self.parsing.flags, one_thread, more_flags].concat();
        let plain = Invocation { flags: &flags, ..self.parsing };
        self.tool.run_by_hand(match aid {
            Aid::None => plain,
            Aid::MallocTunables => Invocation { variable: Some(TUNABLES), ..plain },
            Aid::Valgrind => {
                Invocation { under: &VALGRIND, cpu_seconds: SECONDS_UNDER_VALGRIND, ..plain }
            }
        })
    }

    /// `None` if the aid is not installed.
    fn observe(&self, aid: Aid) -> Result<Option<Observation>> {
        let run = match self.run(aid, &[]) {
            Err(_) if aid == Aid::Valgrind => return Ok(None),
            run => run?,
        };
        let status = run.status.map_or("is stopped".into(), |it| format!("exits with status {it}"));
        let (shows_fault, ending, output) = match (aid, &run.failure) {
            (Aid::Valgrind, _) => match freed_access(&run.said) {
                Some(report) => (true, "is seen to touch freed memory".into(), report),
                None => (false, status, String::new()),
            },
            (_, Some(failure)) => (true, self.ending_of(failure), run.said),
            _ if run.status != Some(0) && self.leaves_invalid_ir(aid)? => {
                (true, format!("{status}, as the verifier rejects the pass's output"), run.said)
            }
            _ if run.status != Some(0) => (false, format!("{status} and does not crash"), run.said),
            _ => (false, format!("{status} and shows no fault"), String::new()),
        };
        let failure = run.failure.filter(|_| aid != Aid::Valgrind);
        let stack = failure.iter().flat_map(|it| trimmed(&it.stack)).map(function_text).collect();
        Ok(Some(Observation { aid, shows_fault, ending, output, stack }))
    }

    /// Whether the passes succeed without the verifier, and what they leave cannot be read back.
    fn leaves_invalid_ir(&self, aid: Aid) -> Result<bool> {
        let unverified = self.run(aid, &["--verify-each=false", "--mlir-print-op-generic"])?;
        Ok(match &unverified.output {
            Some(input) => {
                self.tool.run_by_hand(Invocation { input, ..self.parsing })?.status != Some(0)
            }
            None => unverified.failure.is_some(),
        })
    }

    fn ending_of(&self, failure: &Failure) -> String {
        let Invocation { cpu_seconds, input, .. } = self.parsing;
        let mebibytes = self.tool.resident_cap(input.len()).unwrap_or(MEMORY) >> 20;
        let signal = failure.message.split(':').next().filter(|word| word.starts_with("SIG"));
        match (failure.kind, signal) {
            (Kind::Hang, _) => format!("is still running after {cpu_seconds} s of CPU time"),
            (Kind::OutOfMemory, _) => format!("needs more than {mebibytes} MiB of memory"),
            (Kind::Assertion, _) => "fails an assertion".into(),
            (_, Some(signal)) => format!("crashes with {signal}"),
            (_, None) => "aborts".into(),
        }
    }
}

/// Valgrind's first report of a read or write of freed memory, with both of its stacks.
fn freed_access(stderr: &str) -> Option<String> {
    let stderr = VALGRIND_PREFIX.replace_all(stderr, "") + "\n";
    let (_, stacks) = FREED_ACCESS.captures(&stderr)?.extract::<2>();
    let report = stacks.iter().flat_map(|stack| stack.lines().take(1 + VALGRIND_FRAMES)).join("\n");
    Some(VALGRIND_FOLDER.replace_all(&VALGRIND_ADDRESS.replace_all(&report, ""), "(in ").into())
}
