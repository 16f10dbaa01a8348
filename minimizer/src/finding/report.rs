//! `report.md`, under the headings of LLVM's template for bugs that a fuzzer found.
//!
//! What only a person can say is left as a FILL-ME line. All text from an input or a tool goes
//! through [`code`] or [`block`], and a tool's also through [`publishable`].

use itertools::Itertools;
use passes::{Frame, Kind};

use super::explain::{deed, frame_text, publishable, shortened, trimmed, without_home};
use super::markdown::{block, code};
use super::{Aid, Finding, Observation, OtherVersion, REPRODUCER_FILE, Verdict, lit_test};
use crate::pattern::patterns;

/// With the pass and the kind, this stays within GitHub's 256 characters for a title.
const MAX_TITLE_DETAIL: usize = 110;
/// Only runaway recursion is deeper once the pass manager's frames are gone.
const MAX_FRAMES: usize = 30;
/// A diagnostic can print a whole function.
const MAX_OUTPUT_LINES: usize = 30;

patterns! {
    ASSERTED_CONDITION = r"Assertion [`'](.*)' failed";
    OUTER_MODULE = r"'builtin\.module\((.*)\)'";
    LEADING_PLACE = r"^(?:\S*[0-9]+:[0-9]+: )?(?:error: )?";
}

/// Paragraphs of Markdown.
type Section = Vec<String>;

impl Finding {
    /// The title of its report.
    pub fn title(&self) -> String {
        let failure = &self.reduced.failure;
        let culprit = match (failure.pass.as_str(), &self.evidence.test_script) {
            ("", Some(_)) => "The reproducer".into(),
            ("", None) => "The parser or verifier".into(),
            (pass, _) => code(&format!("-{pass}")),
        };
        if let Some(script) = &self.evidence.test_script {
            return format!("[MLIR] {culprit} fails the test {}", code(script));
        }
        let detail = |text: &str| code(&shortened(&publishable(text), MAX_TITLE_DETAIL));
        let message = LEADING_PLACE.replace(&failure.message, "");
        let culprit_function = failure.responsible_frame().and_then(Frame::short_name);
        let ending = match (failure.kind, &failure.holder, culprit_function) {
            (Kind::DanglingUse, Some(op), _) => format!(" in {}", detail(op)),
            (Kind::UseAfterFree, _, Some(function)) => format!(", freed by {}", detail(&function)),
            (Kind::Crash, _, Some(function)) => {
                format!(" in {}", detail(&function))
            }
            (Kind::Assertion, ..) => match ASSERTED_CONDITION.captures(&message) {
                Some(condition) => format!(": {}", detail(&condition[1])),
                None => format!(": {}", detail(&message)),
            },
            (Kind::Crash | Kind::InvalidOutput, ..) => format!(": {}", detail(&message)),
            (Kind::WrongResult, ..) if self.proof.is_none() => " (unconfirmed)".into(),
            _ => String::new(),
        };
        format!("[MLIR] {culprit} {}{ending}", deed(failure.kind))
    }

    /// The text of `report.md`.
    pub fn report(&self) -> String {
        let ask = |question: &str| vec![format!("> FILL-ME: {question}")];
        let sections = [
            ("LLVM version and environment", self.environment()),
            ("Reproducer", self.reproduction()),
            ("Expected behaviour", self.expected()),
            ("Actual behaviour", self.actual()),
            (
                "Your commitment regarding this effort",
                ask("Say whether you mean to fix this, and whether more such reports will follow."),
            ),
            (
                "Related issues / fuzzing campaign",
                ask("Search for earlier reports of this bug. Link any that are close, and your \
                     campaign's meta-issue or Discourse thread."),
            ),
            (
                "AI Declaration",
                ask("Say whether you used AI for this report, for what, and what you checked."),
            ),
            ("Analysis and possible fix (optional)", self.analysis()),
        ];
        let sections = sections.iter().map(|(heading, section)| {
            format!("## {heading}\n\n{}\n", section.iter().format("\n\n"))
        });
        format!("# {}\n\n{}", self.title(), sections.format("\n"))
    }

    fn program(&self) -> &str {
        Some(self.evidence.program.as_str()).filter(|name| !name.is_empty()).unwrap_or("mlir-opt")
    }

    /// The shell command that runs `repro.mlir` on the stock program.
    fn command(&self, aid: Aid) -> String {
        let program = shlex::try_quote(self.program()).unwrap_or_default();
        let (before, after) = aid.around_command();
        let mut flags = self.reproducer().quoted_flags();
        if self.evidence.stock.has_bare_pipelines {
            flags = OUTER_MODULE.replace(&flags, "'$1'").into();
        }
        format!("{before}{program} {REPRODUCER_FILE} {flags}{after}")
    }

    fn environment(&self) -> Section {
        let evidence = &self.evidence;
        let build = match evidence.assertions {
            Some(true) => ", built with assertions",
            Some(false) => ", built without assertions",
            None => "",
        };
        let mut section = vec![match evidence.version.as_str() {
            "" => "> FILL-ME: Give the version or commit.".into(),
            version => {
                let (program, version) = (code(self.program()), code(&publishable(version)));
                format!("{program} {version} on {}{build}.", evidence.platform)
            }
        }];
        if !evidence.other_versions.is_empty() {
            section.push("With the same reproducer, mlir-fuzz finds on other versions:".into());
            section.push(evidence.other_versions.iter().map(version_item).join("\n"));
        }
        section
    }

    fn reproduction(&self) -> Section {
        let commands = match &self.proof {
            Some(proof) => without_home(&proof.commands.join("\n"), "$HOME"),
            None => self.command(Aid::None),
        };
        vec![
            format!("{}, reduced by mlir-fuzz:", code(REPRODUCER_FILE)),
            block("mlir", &lit_test(self.reproducer())),
            block("sh", &commands),
            "> FILL-ME: Run this reproducer, and say here that you did.".into(),
        ]
    }

    fn expected(&self) -> Section {
        let failure = &self.reduced.failure;
        match (&self.proof, failure.kind) {
            _ if self.evidence.test_script.is_some() => {
                vec!["> FILL-ME: Say what the test script expects.".into()]
            }
            (Some(proof), _) => vec![
                "The program prints the same with the pass as without it:".into(),
                printed(&proof.expected),
            ],
            (_, Kind::WrongResult) => vec!["The pass keeps what the program computes.".into()],
            _ if failure.step.is_none() && failure.pass.is_empty() => {
                vec!["The input is accepted, or rejected with a diagnostic.".into()]
            }
            _ => vec![
                "The input verifies, so the pass should finish with valid IR, or stop with a \
                 diagnostic and without touching freed memory."
                    .into(),
            ],
        }
    }

    fn actual(&self) -> Section {
        if let Some(proof) = &self.proof {
            return vec!["With the pass, the program prints:".into(), printed(&proof.actual)];
        }
        let (failure, stock) = (&self.reduced.failure, &self.evidence.stock);
        let runs = stock.observations.iter().filter(|it| it.aid == Aid::None || it.shows_fault);
        let mut section = runs.flat_map(|run| self.observation(run)).collect_vec();
        if let Some(script) = &self.evidence.test_script {
            section.push(format!("The test script {} says that it fails.", code(script)));
            section.push("> FILL-ME: Attach the script, and say what it looks for.".into());
            return section;
        }
        let said = self.not_in_plain_run(&format!("{}\n{}", failure.message, failure.details));
        if !said.is_empty() {
            section.extend([self.how_found().into(), output(&said)]);
        }
        section.extend(stack("The stack, as mlir-fuzz saw it:", &failure.stack));
        if stock.sighting().is_none()
            && (!stock.observations.is_empty() || failure.kind == Kind::WrongResult)
        {
            section.push(self.why_unseen());
        }
        section
    }

    /// What one run of the stock program did.
    fn observation(&self, observation: &Observation) -> Section {
        let Observation { aid, ending, output: printed, stack: frames, .. } = observation;
        let program = code(self.program());
        let mut section = match aid {
            Aid::None => vec![format!("With the command above, {program} {ending}.")],
            _ => vec![
                format!("This command shows the fault. With it, {program} {ending}."),
                block("sh", &self.command(*aid)),
            ],
        };
        let printed = if *aid == Aid::None { printed } else { &self.not_in_plain_run(printed) };
        section.extend((!printed.is_empty()).then(|| output(printed)));
        // The oracle's stack, given further down, is the better one if it has names.
        if self.reduced.failure.stack.iter().all(|frame| frame.function.is_none()) {
            section.extend(numbered("Its stack:", frames));
        }
        section
    }

    /// The lines of `text` that the account of the plain run does not give already.
    fn not_in_plain_run(&self, text: &str) -> String {
        let plain = self.evidence.stock.observations.first();
        let is_told = |line: &str| {
            let line = LEADING_PLACE.replace(line.trim(), "");
            plain.is_some_and(|run| run.ending.ends_with(&*line) || run.output.contains(&*line))
        };
        text.lines().filter(|line| !line.trim().is_empty() && !is_told(line)).join("\n")
    }

    fn how_found(&self) -> &'static str {
        let failure = &self.reduced.failure;
        match failure.kind {
            Kind::DanglingUse if failure.pass_failed => {
                "The pass reports failure. Checking the IR that it leaves, mlir-fuzz finds:"
            }
            Kind::DanglingUse => "Checking the IR after the pass, mlir-fuzz finds:",
            Kind::InvalidOutput => "The pass reports success, and then the verifier says:",
            Kind::WrongResult => {
                "Interpreting the program before and after the pass, mlir-fuzz finds:"
            }
            Kind::Assertion if failure.restored_assertion => {
                "mlir-fuzz compiles some templates of MLIR's headers with their assertions on, \
                 and runs the pass with those. This one fires:"
            }
            _ => "Running the pass, mlir-fuzz sees:",
        }
    }

    fn why_unseen(&self) -> String {
        let failure = &self.reduced.failure;
        let aids = self.evidence.stock.observations.iter().filter_map(|it| it.aid.name());
        let tried = match aids.format(" or with ").to_string().as_str() {
            "" => "The stock program does not show this".into(),
            aids => format!("The stock program does not show this, even with {aids}"),
        };
        match failure.kind {
            Kind::WrongResult => "**Unconfirmed.** No run of stock programs has shown the two \
                                  results: only mlir-fuzz's interpreter has."
                .into(),
            _ if failure.restored_assertion => {
                format!("{tried}: it takes a build with assertions.")
            }
            _ if self.evidence.assertions == Some(true) => format!("**Unconfirmed.** {tried}."),
            _ => format!("**Unconfirmed.** {tried}. A build with assertions may."),
        }
    }

    fn analysis(&self) -> Section {
        let failure = &self.reduced.failure;
        if self.evidence.test_script.is_some() {
            return vec!["None.".into()];
        }
        let mut section = vec!["<details>\n<summary>What mlir-fuzz observed</summary>".to_owned()];
        section.extend(
            failure.holder.iter().map(|op| format!("{} holds the dangling use.", code(op))),
        );
        let freed = match failure.kind {
            Kind::DanglingUse => "The definition that it refers to was freed here:",
            _ => "The memory was freed here:",
        };
        section.extend(stack(freed, &failure.freed_by));
        if let Some(root) = &self.evidence.root {
            section.push(format!("The likely root: {}.", code(&publishable(root))));
        }
        if !self.other_passes.is_empty() {
            let passes = self.other_passes.iter().map(|pass| code(&format!("-{pass}"))).join(", ");
            section.push(format!("These passes fail from the same cause: {passes}."));
        }
        section.push(format!("Signature: {}", code(&publishable(&failure.signature()))));
        section.push("</details>".into());
        section
    }
}

fn version_item(other: &OtherVersion) -> String {
    let verdict = match other.verdict {
        Verdict::Fails(kind) => format!("**fails too**: it {}", deed(kind)),
        Verdict::Clean => "no failure".into(),
        Verdict::NothingSeen => "no failure seen, but only its program could be run".into(),
        Verdict::RejectsProgram => "does not accept the program".into(),
        Verdict::RejectsPipeline => "does not accept the pass or its options".into(),
    };
    format!("- {}: {verdict}", code(&publishable(&other.version)))
}

/// What a tool printed, without repeated lines and cut to length.
fn output(text: &str) -> String {
    let text = publishable(text);
    let mut lines = text.lines().filter(|line| !line.trim().is_empty()).dedup();
    let shown = lines.by_ref().take(MAX_OUTPUT_LINES).join("\n");
    block("text", &if lines.next().is_some() { shown + "\n..." } else { shown })
}

/// What a program printed. Where that is only line ends, their number is the result.
fn printed(text: &str) -> String {
    if text.trim().is_empty() { block("text", &format!("{text:?}")) } else { output(text) }
}

/// A stack under its caption, or nothing if it is empty.
fn stack(caption: &str, frames: &[Frame]) -> Section {
    numbered(caption, &trimmed(frames).iter().map(frame_text).collect_vec())
}

fn numbered(caption: &str, frames: &[String]) -> Section {
    if frames.is_empty() {
        return Vec::new();
    }
    let numbered = frames.iter().enumerate().map(|(n, frame)| format!("#{n} {frame}"));
    let more = (frames.len() > MAX_FRAMES).then(|| "...".to_owned());
    let text = numbered.take(MAX_FRAMES).chain(more).join("\n");
    vec![caption.into(), block("text", &publishable(&text))]
}
