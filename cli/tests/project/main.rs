//! The project as a whole: its evidence commands, its notes, its manual and its layout.

mod changes;
mod circles;
mod citing;
mod compromise;
mod evidence;
mod layout;
mod manual;
mod notes;
mod publishing;
mod robustness;
mod verifying;

use std::fs;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::Command;

use tempfile::TempDir;

fn checkout() -> PathBuf {
    PathBuf::from(env!("CARGO_MANIFEST_DIR"))
}

fn read(path: &str) -> String {
    fs::read_to_string(checkout().join(path)).unwrap()
}

#[track_caller]
fn assert_printable(text: &str) {
    let is_unsafe = |character: &char| {
        (character.is_control() && !"\n\t".contains(*character))
            || "\u{202e}\u{ffff}".contains(*character)
    };
    assert_eq!(text.chars().find(is_unsafe), None);
}

/// A folder outside the checkout with only `kemtls` in it, as after `cargo install`.
fn install() -> TempDir {
    let folder = TempDir::new().unwrap();
    // Another process does the copying: a file that a forked test still held open could not be run.
    assert!(
        Command::new("cp")
            .arg(env!("CARGO_BIN_EXE_kemtls"))
            .arg(folder.path())
            .status()
            .unwrap()
            .success()
    );
    folder
}

struct Output {
    status: i32,
    stdout: String,
    stderr: String,
}

impl Output {
    fn of(command: &mut Command) -> Self {
        let output = command.output().unwrap();
        let text = |bytes| String::from_utf8(bytes).unwrap();
        Self {
            status: output.status.code().unwrap(),
            stdout: text(output.stdout),
            stderr: text(output.stderr),
        }
    }

    fn json(&self) -> serde_json::Value {
        serde_json::from_str(&self.stdout)
            .unwrap_or_else(|_| panic!("no JSON; stderr: {}", self.stderr))
    }

    #[track_caller]
    fn assert_fails(&self, status: i32, cause: &str) {
        assert_eq!(self.status, status, "{}", self.stderr);
        assert!(
            self.stderr.contains(cause),
            "{cause:?} is not in {:?}",
            self.stderr
        );
    }
}

/// Runs the installed program with no prover on PATH.
fn kemtls(folder: &Path, arguments: &[&str]) -> Output {
    let installed = install();
    let mut command = Command::new(installed.path().join("kemtls"));
    Output::of(
        command
            .args(arguments)
            .current_dir(folder)
            .env("PATH", installed.path()),
    )
}

/// With git on PATH, unlike `kemtls`.
fn cite(copy: &Exported, arguments: &[&str]) -> Output {
    Output::of(
        Command::new(env!("CARGO_BIN_EXE_kemtls"))
            .arg("cite")
            .args(arguments)
            .current_dir(copy.root()),
    )
}

/// An editable copy of the built-in evidence, in `copy/`.
struct Exported(TempDir);

impl Exported {
    fn new() -> Self {
        let folder = TempDir::new().unwrap();
        assert_eq!(kemtls(folder.path(), &["export", "copy"]).status, 0);
        Self(folder)
    }

    fn root(&self) -> PathBuf {
        self.0.path().join("copy")
    }

    fn git(&self, arguments: &str) -> String {
        let settings = "-c user.name=Test -c user.email=test@example.org -c commit.gpgsign=false";
        let mut command = Command::new("git");
        command.args(settings.split(' ').chain(arguments.split(' ')));
        let output = Output::of(command.current_dir(self.root()));
        assert_eq!(output.status, 0, "{}", output.stderr);
        output.stdout.trim().to_owned()
    }

    /// Returns the commit's id.
    fn commit(&self) -> String {
        for arguments in ["init", "add .", "commit --message=Evidence"] {
            self.git(arguments);
        }
        self.git("rev-parse HEAD")
    }

    fn append(&self, file: &str, text: &str) {
        fs::OpenOptions::new()
            .append(true)
            .open(self.root().join(file))
            .unwrap()
            .write_all(text.as_bytes())
            .unwrap();
    }
}
