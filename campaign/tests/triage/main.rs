//! Triage on the real MLIR, and the folder that it writes to.

mod folder;
mod grouping;
mod roots;

use std::path::Path;
use std::time::Duration;

use ir::Case;
use mlir_fuzz_campaign::folder::{Build, Fate, Folder, Summary};
use mlir_fuzz_campaign::triage::Triage;
use passes::{Effort, Failure, Install, Subject};
use tempfile::TempDir;

/// No test waits for this: each reduction ends long before.
const BUDGET: Duration = Duration::from_secs(600);

fn mlir(version: &str) -> Subject {
    Subject::Install(Install::find(Some(version)).unwrap())
}

fn case(name: &str) -> Case {
    let path =
        Path::new(env!("CARGO_MANIFEST_DIR")).join(format!("tests/triage/cases/{name}.mlir"));
    std::fs::read_to_string(path).unwrap().parse().unwrap()
}

fn under(pipeline: &str, case: Case) -> Case {
    Case { pipeline: pipeline.parse().unwrap(), ..case }
}

/// A campaign in a temporary folder, without a fuzz loop.
struct Campaign {
    folder: Folder,
    subject: Subject,
    triage: Triage,
    _root: TempDir,
}

impl Campaign {
    fn on(version: &str) -> Self {
        let (root, subject) = (TempDir::new().unwrap(), mlir(version));
        let folder = Folder::open_or_create(root.path(), &Build::of(&subject).unwrap()).unwrap();
        let triage = Triage::new(folder.clone(), subject.clone()).unwrap();
        Campaign { folder, subject, triage, _root: root }
    }

    /// Runs a case as the fuzz loop would, and offers its failure.
    fn meet(&mut self, case: &Case) -> Failure {
        let outcome = self.subject.runner().unwrap().run(case, Effort::Quick.into()).unwrap();
        let failure = outcome.into_failure().expect("the case fails");
        self.triage.offer(case, &failure, 0).unwrap();
        failure
    }

    fn judge_all(&mut self) -> Vec<Fate> {
        let waiting = self.folder.waiting().unwrap();
        let taken = waiting.iter().filter_map(|waiting| self.folder.take(waiting).unwrap());
        taken.map(|taken| self.triage.judge(taken, BUDGET, false).unwrap().unwrap().fate).collect()
    }

    fn summary(&self) -> Summary {
        Summary::of(&self.folder).unwrap()
    }
}
