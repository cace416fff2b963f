//! The runner and the audit, on a toy protocol whose records came from the real provers.

mod changes;
mod lean;
mod ledger;
mod provers;
mod records;
mod vetting;

use std::fs;
use std::path::{Path, PathBuf};

use kemtls_evidence::{Project, Prover, Tool};
use tempfile::TempDir;

/// A private copy of the toy project.
struct Toy(TempDir);

impl Toy {
    fn new() -> Self {
        let copy = TempDir::new().unwrap();
        copy_folder(
            &Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/evidence/toy"),
            copy.path(),
        );
        Self(copy)
    }

    fn path(&self, file: &str) -> PathBuf {
        self.0.path().join(file)
    }

    fn edit(self, file: &str, find: &str, replace: &str) -> Self {
        let text = fs::read_to_string(self.path(file)).unwrap();
        assert!(text.contains(find), "{file} does not contain {find}");
        fs::write(self.path(file), text.replace(find, replace)).unwrap();
        self
    }

    fn project(&self) -> Project {
        Project::at(self.0.path()).unwrap()
    }

    fn audit(&self) -> String {
        let project = self.project();
        kemtls_evidence::audit(&project, &project.ledger().unwrap())
            .unwrap()
            .join("\n")
    }
}

const LEDGER: &str = "proofs-notes/claims.toml";

fn copy_folder(from: &Path, to: &Path) {
    fs::create_dir_all(to).unwrap();
    for entry in fs::read_dir(from).unwrap().map(Result::unwrap) {
        let target = to.join(entry.file_name());
        if entry.path().is_dir() {
            copy_folder(&entry.path(), &target);
        } else {
            fs::copy(entry.path(), target).unwrap();
        }
    }
}

fn checkout() -> Project {
    Project::at(&Path::new(env!("CARGO_MANIFEST_DIR")).join("../..")).unwrap()
}

fn installed(prover: Prover) -> Tool {
    Tool::find(&checkout(), prover).unwrap_or_else(|error| panic!("{error}"))
}

#[track_caller]
fn assert_mentions(text: &str, expected: &str) {
    assert!(text.contains(expected), "{expected:?} is not in {text:?}");
}

#[test]
fn the_committed_records_are_current_and_pass_the_audit() {
    let project = checkout();
    let problems = kemtls_evidence::audit(&project, &project.ledger().unwrap()).unwrap();
    assert!(problems.is_empty(), "{}", problems.join("\n"));
}
