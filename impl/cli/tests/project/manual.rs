//! Runs the `sh` blocks of each page, in order, in an empty folder.

use std::process::Command;
use std::{env, fs};

use kemtls_evidence::Project;
use tempfile::TempDir;

use crate::{checkout, git, install, skip};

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
    let committed = git::head(&checkout()).is_some_and(|(_, _, modified)| !modified);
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
        if script.contains("kemtls cite") && !committed {
            skip(
                &format!("the commands in {page}"),
                "only committed evidence can be cited",
            );
            continue;
        }
        if script.contains("kemtls prove")
            && ["tamarin-prover", "proverif"]
                .iter()
                .any(|prover| Command::new(prover).arg("-help").output().is_err())
        {
            skip(
                &format!("the commands in {page}"),
                "a prover is not installed",
            );
            continue;
        }
        let folder = TempDir::new().unwrap();
        let log = folder.path().join(".log");
        let guarded = format!(
            "exec >.log 2>&1; set -euxo pipefail; trap 'kill $(jobs -p) 2>/dev/null || true' EXIT\n{script}"
        );
        let status = Command::new("bash")
            .args(["-c", &guarded])
            .env("PATH", &path)
            .current_dir(folder.path())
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
