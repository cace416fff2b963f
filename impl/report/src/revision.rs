//! The commit that a report or a reference is pinned to.

use std::path::Path;
use std::process::Command;

#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Revision {
    pub commit: String,
    /// The commit's date, as YYYY-MM-DD.
    pub date: Option<String>,
    /// The evidence differs from the commit.
    pub modified: bool,
}

/// What a verdict or its wording depends on.
const EVIDENCE: [&str; 5] = [
    "models",
    "extraction",
    "spec-hacspec",
    "proofs-notes/claims.toml",
    "proofs-notes/results",
];

impl Revision {
    pub fn new(commit: &str, date: Option<&str>, modified: bool) -> Self {
        Self {
            commit: commit.to_owned(),
            date: date.map(String::from),
            modified,
        }
    }

    /// The commit of the checkout at `root`, if it is a git checkout of its own.
    pub fn of_checkout(root: &Path) -> Option<Self> {
        root.join(".git").exists().then_some(())?;
        let git = |arguments: &[&str]| {
            let output = Command::new("git")
                .current_dir(root)
                .args(arguments)
                .output()
                .ok()?;
            output
                .status
                .success()
                .then(|| String::from_utf8_lossy(&output.stdout).trim().to_owned())
        };
        let head = git(&["log", "-1", "--no-show-signature", "--format=%H %cs"])?;
        let (commit, date) = head.split_once(' ')?;
        let changes = git(&[&["status", "--porcelain", "--"], EVIDENCE.as_slice()].concat())?;
        Some(Self::new(commit, Some(date), !changes.is_empty()))
    }
}
