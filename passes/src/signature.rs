//! Names for failures that stay the same from run to run on one install.
//!
//! A cause leaves the pass out where the evidence points at one piece of code, so that a bug in
//! a shared utility is one bug. It takes the pass in where the evidence would fit many bugs.

use std::sync::LazyLock;

use itertools::Itertools;
use regex::Regex;

use crate::{Failure, Frame, Kind};

fn pattern(alternatives: &[&str]) -> Regex {
    Regex::new(&alternatives.join("|")).expect("the patterns of this file are valid")
}

/// Functions that do as they are told: the fault lies with a caller.
static PLUMBING: LazyLock<Regex> = LazyLock::new(|| {
    pattern(&[
        r"^(llvm|std|__gnu_cxx|operator|_Z|__)",
        r"^mlir::detail::",
        r"^mlir::(Op|Operation|Operand|Result|Value|Type|Block|Region|Location)\w*::",
        r"^mlir::\w*(Type|Attr|Attribute|Builder|Interface|Range|Iterator|Rewriter|Listener)::",
        r"^mlir::(RewriterBase|NamedAttrList|IRMapping|IROperand|SymbolTable\w*|Diagnostic)::",
        r"^mlir::(Affine(Map|\w*Expr\w*)|IntegerSet|DataLayout|StorageUniquer|Asm\w*)::",
        r"^mlir::(DominanceInfo|PatternApplicator|\w*ConversionPattern|ConvertOpToLLVMPattern)::",
        r"^mlir::(getElementTypeOrSelf|getConstantIntValue|matchPattern|getAffine\w+|emitError)",
        r"^mlir::(apply\w+(Conversion|Greedily)|walkAndApplyPatterns)",
        r"(GreedyPatternRewriteDriver|RegionPatternRewriteDriver|OperationLegalizer)::",
        r"^(mlir::)?(applyConversion$|OperationConverter::|DiagnosticArgument::|mlir[A-Z])",
        r"^mlir::(getConstantAPIntValue|getValueOrCreate\w+)",
        r"(Op|Adaptor|Base)::(build|create|get\w+|inferReturnTypes)$",
        r"(Type|Attr)::(get|getChecked)$",
    ])
});

/// Functions that call into a pass's own code: its patterns, folders and callbacks.
static DISPATCHER: LazyLock<Regex> = LazyLock::new(|| {
    pattern(&[
        r"^(llvm::function_ref|std::_Function_handler|mlir::detail::(walk|OpToOpPassAdaptor))",
        r"^mlir::(Operation::fold|PatternApplicator::|\w*Pattern::)",
    ])
});

/// Functions that free IR on a caller's behalf.
static ERASER: LazyLock<Regex> = LazyLock::new(|| {
    pattern(&[
        r"^mlir::(Operation|Block|Region|RewriterBase)::(~|destroy|erase|clear|replaceOp|merge|inline)",
        r"^mlir::detail::ConversionPatternRewriterImpl::(applyRewrites|undoRewrites|resetState)",
    ])
});

/// Where the pass manager ends and a pass begins.
const PASS_ENTRY: &str = "mlir::detail::OpToOpPassAdaptor::run";
/// Code that runs after a pass, and stumbles over what any number of bugs leave behind.
static AFTERMATH: LazyLock<Regex> = LazyLock::new(|| {
    pattern(&[r"^mlir::verify$", r"OperationVerifier::", r"^mlir::Operation::print$"])
});

/// The parts of a message that vary from case to case.
static PARTICULARS: LazyLock<Regex> =
    LazyLock::new(|| pattern(&[r"'[^']*'", r"`[^`]*`", r#""[^"]*""#, r"@\S+", r"-?\d+"]));
/// Complaints that the verifier makes of any op, which therefore say little about the cause.
static COMMON_COMPLAINT: LazyLock<Regex> = LazyLock::new(|| {
    pattern(&[
        "dominate",
        "terminator",
        "outside the region",
        "null operand",
        "another region",
        WRONG_SPACE,
    ])
});
/// Rules that many ops word in their own ways, and whether the op's dialect tells bugs apart. It
/// does not where the op is a bystander that the pass never meant to change.
static RULES: LazyLock<[(Regex, &str, bool); 6]> = LazyLock::new(|| {
    [
        (&["to have 0 or 1 blocks"][..], "several blocks in a region for one", false),
        (&["cannot be used as a (symbol|dimension)"], "invalid affine dimension or symbol", false),
        (&["out-of-bounds: "], "slice out of bounds", false),
        (&["(?i)(memory|address) space|(shared?|global) memory"], WRONG_SPACE, false),
        (&["(does not|must) reference|reference to undefined"], "missing symbol", true),
        (&[r"^(operand|result) #\d+ must be"], "type not allowed", true),
    ]
    .map(|(wordings, rule, by_dialect)| (pattern(wordings), rule, by_dialect))
});
const WRONG_SPACE: &str = "wrong memory space";

impl Frame {
    /// The function's qualified name without template arguments or parameters.
    pub fn short_name(&self) -> Option<String> {
        let name = self.function.as_ref()?.replace("(anonymous namespace)::", "");
        let mut depth = 0usize;
        let outer = name.chars().filter(|&c| {
            let outside = depth == 0;
            match c {
                '<' | '(' | '{' | '[' => depth += 1,
                '>' | ')' | '}' | ']' => depth = depth.saturating_sub(1),
                _ => return outside,
            }
            false
        });
        let outer: String = outer.collect();
        Some(outer.replace(" const", "").trim().trim_end_matches(':').replace(' ', "_"))
    }

    fn matches(&self, pattern: &Regex) -> bool {
        self.short_name().is_some_and(|name| pattern.is_match(&name))
    }

    fn is_responsible(&self) -> bool {
        let system = ["libc.", "libstdc++", "libLLVM", "libgcc", "libm.", "ld-"];
        !system.iter().any(|name| self.object.starts_with(name)) && !self.matches(&PLUMBING)
    }

    fn label(&self) -> String {
        let start = self.function_start.unwrap_or(self.offset);
        self.short_name().unwrap_or_else(|| format!("{}+{start:#x}", self.object))
    }
}

pub(crate) fn is_pass_entry(frame: &Frame) -> bool {
    frame.function.as_ref().is_some_and(|name| name.starts_with(PASS_ENTRY))
}

/// The frames inside the innermost pass.
fn within_pass(frames: &[Frame]) -> &[Frame] {
    &frames[..frames.iter().position(is_pass_entry).unwrap_or(frames.len())]
}

/// A function without a name is mostly a template's instance, so its caller answers for it,
/// unless that only dispatches.
fn first_responsible(frames: &[Frame]) -> Option<&Frame> {
    let answers = |&(index, frame): &(usize, &Frame)| {
        let caller = frames[index..].iter().find(|caller| caller.function.is_some());
        let is_helper =
            frame.function.is_none() && caller.is_some_and(|it| !it.matches(&DISPATCHER));
        frame.is_responsible() && !is_helper
    };
    frames.iter().enumerate().find(answers).map(|(_, frame)| frame)
}

impl Failure {
    /// The innermost frame of the pass's own code that freed the memory, or else that stopped.
    pub fn responsible_frame(&self) -> Option<&Frame> {
        if !self.freed_by.is_empty() {
            let frames = within_pass(&self.freed_by);
            let erasers = frames.iter().rposition(|frame| frame.matches(&ERASER));
            return first_responsible(&frames[erasers.map_or(0, |last| last + 1)..]);
        }
        let frames = within_pass(&self.stack);
        if self.message.contains("stack overflow") {
            // Any function of the cycle, or a leaf, may be the one that runs out.
            let counts = frames.iter().counts_by(|frame| (&frame.object, frame.function_start));
            let cycle = frames.iter().filter(|f| counts[&(&f.object, f.function_start)] > 2);
            if let Some(frame) = cycle.min_by_key(|f| (!f.is_responsible(), f.function_start)) {
                return Some(frame);
            }
        }
        first_responsible(frames)
    }

    /// What brought the failure about. Equal causes are one bug.
    pub fn cause(&self) -> String {
        let of_pass = |what: &str| format!("{what} in {}", self.pass);
        let after_pass = || within_pass(&self.stack).iter().any(|frame| frame.matches(&AFTERMATH));
        match self.kind {
            Kind::Hang => of_pass("hang"),
            Kind::OutOfMemory => of_pass("out of memory"),
            // The message starts with the name of the shared code that is at fault.
            Kind::WrongResult if self.message.contains(" miscompiled ") => self.message.clone(),
            Kind::WrongResult => of_pass(&self.message),
            Kind::InvalidOutput => match complaint(&self.message) {
                common if COMMON_COMPLAINT.is_match(&common) => of_pass(without_op(&common)),
                particular => particular,
            },
            Kind::Assertion => {
                let condition = self.message.rsplit("Assertion ").next().unwrap_or_default();
                let place = self.responsible_frame().map(Frame::label).unwrap_or_default();
                format!("{place} {condition}")
            }
            // The pass manager itself stumbles, whichever nested pass it was.
            Kind::UseAfterFree if self.stack.first().is_some_and(is_pass_entry) => {
                "a pass erases the op that it runs on".into()
            }
            _ if !self.freed_by.is_empty() => match self.responsible_frame() {
                Some(frame) => format!("freed by {}", frame.label()),
                None => of_pass("freed"),
            },
            _ if self.step.is_some() && after_pass() => of_pass("broken IR"),
            _ => self.responsible_frame().map_or_else(|| of_pass("broken IR"), Frame::label),
        }
    }

    /// Whether the cause names only the pass, and so may stand for several bugs, or part of one.
    pub fn has_vague_cause(&self) -> bool {
        self.kind != Kind::WrongResult && self.cause().ends_with(&format!(" in {}", self.pass))
    }

    /// The name of the op that the verifier rejects, if its complaint gives one.
    pub fn rejected_op(&self) -> Option<&str> {
        op_and_words(&self.message).filter(|_| self.kind == Kind::InvalidOutput).map(|(op, _)| op)
    }

    /// `kind pass cause`, on one line.
    pub fn signature(&self) -> String {
        let pass = if self.pass.is_empty() { "(input)" } else { &self.pass };
        format!("{} {pass} {}", self.kind, self.cause()).split_whitespace().join(" ")
    }

    /// Whether `other`, seen on a changed input, is still this failure.
    ///
    /// Corrupt memory may show as a crash on one input and as a dangling use on the next.
    pub fn is_same(&self, other: &Failure) -> bool {
        let family = |kind| match kind {
            Kind::DanglingUse | Kind::UseAfterFree => Kind::Crash,
            kind => kind,
        };
        family(self.kind) == family(other.kind)
            && self.pass == other.pass
            && (self.kind == Kind::WrongResult || self.cause() == other.cause())
    }
}

/// `dialect: words`. One bug spoils many ops of a dialect, with many types.
fn complaint(message: &str) -> String {
    let (op, words) = op_and_words(message).unwrap_or(("", message));
    let (op, words) = match RULES.iter().find(|(wording, ..)| wording.is_match(words)) {
        Some(&(_, rule, by_dialect)) => (if by_dialect { op } else { "" }, rule),
        None => (op, words),
    };
    let words = PARTICULARS.replace_all(words, "_");
    let words = words.split([',', ':', '(', '<', '[', '\n']).next().unwrap_or_default();
    // ODS goes on to describe the op's own constraint.
    let words = words.split_inclusive("must be").next().unwrap_or_default().trim();
    match op.split_once('.') {
        Some((dialect, _)) => format!("{dialect}: {words}"),
        None => words.into(),
    }
}

fn op_and_words(message: &str) -> Option<(&str, &str)> {
    message.strip_prefix('\'')?.split_once("' op ")
}

fn without_op(complaint: &str) -> &str {
    complaint.split_once(": ").map_or(complaint, |(_, words)| words)
}
