//! Runs the `sh` blocks of each page, in order, in a folder of its own.

use std::process::Command;
use std::{env, fs};

use kemtls_evidence::Project;
use tempfile::TempDir;

use crate::{Exported, checkout, install};

fn pages() -> Vec<(String, String)> {
    let project = Project::at(&checkout()).unwrap();
    let folders = ["docs", "proofs-notes", "vectors"]
        .map(|folder| project.read_folder(folder, "md").unwrap());
    let others = [
        "README.md",
        "CONTRIBUTING.md",
        "SECURITY.md",
        "extraction/README.md",
    ]
    .map(|page| (page.to_owned(), crate::read(page)));
    folders.into_iter().flatten().chain(others).collect()
}

#[test]
fn the_commands_in_the_manual_work() {
    let installed = install();
    let path = env::join_paths(
        [installed.path().into()]
            .into_iter()
            .chain(env::split_paths(&env::var_os("PATH").unwrap())),
    )
    .unwrap();
    let mut pages_run = 0;
    for (page, text) in pages() {
        let script: String = text
            .split("\n```sh\n")
            .skip(1)
            .map(|block| block.split("```").next().unwrap())
            .collect();
        if script.is_empty() {
            continue;
        }
        let empty = TempDir::new().unwrap();
        // Only committed evidence can be cited, and this checkout may be in the middle of a change.
        let copy = script.contains("kemtls cite").then(Exported::new);
        let folder = copy.as_ref().map_or(empty.path().to_owned(), |copy| {
            copy.commit();
            copy.root()
        });
        let log = folder.join(".log");
        let guarded = format!(
            "exec >.log 2>&1; set -euxo pipefail; trap 'kill $(jobs -p) 2>/dev/null || true' EXIT\n{script}"
        );
        let status = Command::new("bash")
            .args(["-c", &guarded])
            .env("PATH", &path)
            .current_dir(&folder)
            .status()
            .unwrap();
        assert!(
            status.success(),
            "{page}:\n{}",
            fs::read_to_string(log).unwrap()
        );
        pages_run += 1;
    }
    assert!(pages_run >= 3);
}

#[test]
fn links_between_files_lead_somewhere() {
    for (page, text) in pages() {
        let targets = text
            .split("](")
            .skip(1)
            .filter_map(|rest| rest.split([')', '#']).next());
        for target in targets.filter(|target| !target.is_empty() && !target.contains("://")) {
            assert!(
                checkout()
                    .join(&page)
                    .parent()
                    .unwrap()
                    .join(target)
                    .exists(),
                "{page} links to {target}"
            );
        }
    }
}
