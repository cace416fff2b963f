//! What git says about a checkout. The build script uses this too.

use std::path::Path;
use std::process::Command;

/// What a verdict or its wording depends on.
const EVIDENCE: [&str; 7] = [
    "models",
    "extraction",
    "spec-hacspec",
    "proofs-notes/assumptions.toml",
    "proofs-notes/claims.toml",
    "proofs-notes/profile.md",
    "proofs-notes/results",
];

/// The commit at `root`, its date, and whether the evidence differs from it.
pub fn head(root: &Path) -> Option<(String, Option<String>, bool)> {
    // A copy inside some other repository must not borrow that one's commit.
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
    let status = ["status", "--porcelain", "--untracked-files=normal", "--"];
    let changes = git(&[status.as_slice(), &EVIDENCE].concat())?;
    Some((
        commit.to_owned(),
        Some(date.to_owned()),
        !changes.is_empty(),
    ))
}
