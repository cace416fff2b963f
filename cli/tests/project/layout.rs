use std::collections::BTreeSet;
use std::fs;
use std::path::Path;
use std::process::Command;
use std::sync::LazyLock;

use cargo_metadata::{CargoOpt, DependencyKind, Metadata, MetadataCommand};

use crate::{Output, checkout, read};

pub static METADATA: LazyLock<Metadata> = LazyLock::new(|| {
    let mut command = MetadataCommand::new();
    command.current_dir(checkout());
    command.features(CargoOpt::AllFeatures);
    command.other_options(["--locked".into()]).exec().unwrap()
});

/// The names of a package and of all that it needs to build, with any feature.
fn closure(package: &str) -> BTreeSet<&'static str> {
    let resolve = METADATA.resolve.as_ref().unwrap();
    let start = METADATA.packages.iter().find(|it| it.name == package);
    let (mut pending, mut seen) = (vec![&start.unwrap().id], BTreeSet::new());
    while let Some(id) = pending.pop() {
        if seen.insert(id) {
            let needed = resolve[id].deps.iter().filter(|dependency| {
                let mut kinds = dependency.dep_kinds.iter();
                kinds.any(|it| it.kind != DependencyKind::Development)
            });
            pending.extend(needed.map(|dependency| &dependency.pkg));
        }
    }
    seen.iter().map(|id| METADATA[id].name.as_str()).collect()
}

fn ours(package: &str) -> Vec<&'static str> {
    let names = closure(package).into_iter();
    names.filter(|name| name.starts_with("kemtls")).collect()
}

fn git(arguments: &[&str]) -> String {
    let output = Output::of(Command::new("git").args(arguments).current_dir(checkout()));
    assert_eq!(output.status, 0, "{}", output.stderr);
    output.stdout
}

#[test]
fn the_library_runs_the_specification_and_holds_nothing_else_of_ours() {
    let parts = [
        "kemtls",
        "kemtls-api",
        "kemtls-core",
        "kemtls-oqs",
        "kemtls-spec",
    ];
    assert_eq!(ours("kemtls"), parts);
    assert_eq!(closure("kemtls-spec").len(), 1);
}

#[test]
fn the_independent_handshake_does_without_the_specification() {
    assert!(!closure("kemtls-independent").contains("kemtls-spec"));
}

#[test]
fn the_oracle_shares_only_the_specification_with_the_library_and_no_kem() {
    assert_eq!(ours("kemtls-oracle"), ["kemtls-oracle", "kemtls-spec"]);
    let oracle = closure("kemtls-oracle");
    for implementation in ["kemtls", "kemtls-independent"].map(closure) {
        for kem in ["ml-kem", "x25519-dalek"] {
            assert!(
                oracle.contains(kem) && !implementation.contains(kem),
                "{kem}"
            );
        }
    }
    assert!(closure("kemtls").contains("oqs-sys") && !oracle.contains("oqs-sys"));
}

#[test]
fn no_implementation_needs_a_tool() {
    let below = |folder: &str| {
        let folder = METADATA.workspace_root.join(folder);
        let packages = METADATA.packages.iter();
        let inside = packages.filter(|it| it.manifest_path.starts_with(&folder));
        inside.map(|it| it.name.as_str()).collect::<BTreeSet<_>>()
    };
    let (implementations, tools) = (below("impl"), below("tools"));
    assert!(!implementations.is_empty() && !tools.is_empty());
    for name in implementations {
        assert_eq!(&closure(name) & &tools, BTreeSet::new(), "{name}");
    }
    // It is outside the workspace, and its lock file names all that it needs.
    let embedded = read("impl/embedded/Cargo.lock");
    for tool in tools {
        assert!(!embedded.contains(&format!("\"{tool}\"")), "{tool}");
    }
}

#[test]
fn faults_are_planted_only_in_the_independent_handshake() {
    // The brackets keep this line from matching.
    let files = git(&["grep", "--files-with-matches", "planted[!]", "--", "*.rs"]);
    let is_stray = |file: &&str| !file.starts_with("impl/independent/");
    assert_eq!(files.lines().find(is_stray), None);
}

/// A clone without symlinks would hold a line of text in the place of each.
#[test]
fn git_holds_no_symlink() {
    let files = git(&["ls-files", "--stage"]);
    assert_eq!(files.lines().find(|line| line.starts_with("120000")), None);
}

#[test]
fn both_copies_of_the_workflow_are_the_same() {
    assert_eq!(read("CI.yml"), read(".github/workflows/CI.yml"));
}

/// Lines that are not blank, comments or unit tests. A `base` folder is counted apart.
fn code_lines(path: &Path) -> usize {
    if path.is_dir() {
        let entries = fs::read_dir(path).unwrap().map(|it| it.unwrap().path());
        let counted = entries.filter(|it| !it.ends_with("base") && !it.ends_with("tests.rs"));
        return counted.map(|it| code_lines(&it)).sum();
    }
    let text = fs::read_to_string(path).unwrap();
    let code = text.split("#[cfg(test)]\nmod tests {").next().unwrap();
    let lines = code.lines().map(str::trim);
    lines
        .filter(|line| !line.is_empty() && !line.starts_with("//"))
        .count()
}

#[test]
fn the_readme_counts_the_proved_and_the_trusted_lines() {
    let readme = read("README.md");
    let rounded = |folder| (code_lines(&checkout().join(folder)) + 50) / 100;
    let shown = |hundreds: usize| match hundreds / 10 {
        0 => format!("{hundreds}00"),
        thousands => format!("{thousands},{}00", hundreds % 10),
    };
    let proved = "spec-hacspec/src";
    let trusted = [
        "spec-hacspec/src/base",
        "impl/core/src",
        "impl/api/src",
        "impl/kemtls/src",
        "impl/oqs/src",
    ];
    let rows = trusted.into_iter().chain([proved]);
    let total = format!(
        "{} lines are proved and {} are trusted",
        shown(rounded(proved)),
        shown(trusted.map(rounded).iter().sum())
    );
    for text in rows
        .map(|folder| format!("| `{folder}` | {} |", shown(rounded(folder))))
        .chain([total])
    {
        assert!(readme.contains(&text), "README.md should have: {text}");
    }
}
