//! Lean on a specification with a planted bug, which hax extracts anew in a copy.
//!
//! A theorem has an attack there if a counterexample to it is proved, and the mutant's named proof
//! breaks. A broken proof alone could be a brittle one.

use std::path::Path;
use std::process::Command;
use std::{fs, io};

use serde::Deserialize;

use super::lean::{self, lake};
use super::{Answer, Finding, Request, Tool, Untrusted};
use crate::Extraction;
use crate::files::{self, regex};
use crate::model::{ATTACK, BROKEN_PROOF, MANIFEST, UNTRANSLATED, lean_imports};

pub fn run(tool: &Tool, request: &Request, answer: &mut Answer) -> Result<(), Untrusted> {
    let copy = request.scratch.join("checkout");
    let folder = copy.join("extraction");
    let file = |name: &str| request.model.files.get(name).map_or("", String::as_str);
    request
        .model
        .write_to(&copy)
        .map_err(|error| error.to_string())?;
    copy_fixed_parts(&tool.folder.join(".."), &copy)
        .and_then(|()| fs::write(copy.join(ATTACK), with_questions(file(ATTACK), request)))
        .map_err(|cause| format!("cannot make a copy for hax and Lean: {cause}"))?;
    answer.command =
        "extract --state-machines; lake build; lean Attack.lean; lean BrokenProof.lean".into();

    let mut extract = Command::new("python3");
    extract.arg(folder.join("extract")).arg("--state-machines");
    answer.execute(&mut extract, request)?;
    let extraction: Extraction =
        files::read_json(&copy.join(MANIFEST)).map_err(|error| error.to_string())?;
    answer.build_note = Some(match extraction.patched.filter(|how| !how.is_empty()) {
        Some(how) => format!("Patched {}: {how}", extraction.hax),
        None => format!("Extracted by {}.", extraction.hax),
    });

    let imports = [ATTACK, BROKEN_PROOF].map(|name| lean_imports(file(name)));
    for targets in [vec!["Generated".to_owned()], imports.concat()] {
        answer.execute(lake(tool, &folder)?.arg("build").args(targets), request)?;
    }
    let check = |name: &str, flags: &[&str]| {
        let mut command = lake(tool, &folder)?;
        command.args(["env", "lean"]).args(flags);
        command.arg(copy.join(name));
        Ok::<_, Untrusted>(command)
    };
    let output = answer.execute(&mut check(ATTACK, &[])?, request)?;
    lean::read(&output, request, answer);
    let refuted = |(name, finding): (String, Finding)| {
        let theorem = name.strip_suffix(".violated")?.to_owned();
        let is_proved = !matches!(finding, Finding::Unknown(_));
        Some((
            theorem,
            if is_proved {
                Finding::TraceFound
            } else {
                finding
            },
        ))
    };
    let findings = std::mem::take(&mut answer.findings);
    answer.findings = findings.into_iter().filter_map(refuted).collect();

    let finished = answer.attempt(&mut check(BROKEN_PROOF, &["--json"])?, request)?;
    match finished.stopped.or(finished.crashed) {
        Some(how) if !how.starts_with("ended with exit status: 1:") => Err(how),
        _ => last_proof_breaks(file(BROKEN_PROOF), &finished.output),
    }
}

fn with_questions(attack: &str, request: &Request) -> String {
    let names = || request.names.iter();
    let types: String = names()
        .map(|name| format!("example : {name}.Violated := {name}.violated\n"))
        .collect();
    let questions = lean::questions(names().map(|name| format!("{name}.violated")));
    format!("import Lean\n{attack}\n{types}{questions}")
}

/// What no mutant changes. With what Lean has built of hax's library, that is not built again.
fn copy_fixed_parts(from: &Path, to: &Path) -> io::Result<()> {
    let parts = [
        UNTRANSLATED,
        ".tools/hax-lean",
        ".tools/lean-build/lib/lean/Hax",
        ".tools/lean-build/ir/Hax",
    ];
    let mut present = parts.iter().filter(|part| from.join(part).is_dir());
    present.try_for_each(|part| copy_folder(&from.join(part), &to.join(part)))
}

fn copy_folder(from: &Path, to: &Path) -> io::Result<()> {
    fs::create_dir_all(to)?;
    for entry in fs::read_dir(from)? {
        let name = entry?.file_name();
        let (from, to) = (from.join(&name), to.join(&name));
        if from.is_dir() {
            copy_folder(&from, &to)?;
        } else {
            fs::copy(from, to)?;
        }
    }
    Ok(())
}

#[derive(Deserialize)]
struct Message {
    severity: String,
    pos: Position,
    data: String,
}

#[derive(Deserialize)]
struct Position {
    line: usize,
}

/// An error counts if it is inside the last theorem of `source`, and is not for lack of resources.
fn last_proof_breaks(source: &str, messages: &str) -> Result<(), Untrusted> {
    let (start, name) = regex!(r"(?m)^theorem (\S+)")
        .captures_iter(source)
        .filter_map(|found| Some((found.get(0)?.start(), found.get(1)?.as_str())))
        .last()
        .ok_or("no proof is named")?;
    let lines_before = source[..start].lines().count();
    let gave_up =
        regex!(r"maximum (number of (heartbeats|steps)|recursion depth)|deep recursion|timeout");
    let breaks = messages
        .lines()
        .filter_map(|line| serde_json::from_str::<Message>(line).ok())
        .any(|it| {
            it.severity == "error" && it.pos.line > lines_before && !gave_up.is_match(&it.data)
        });
    breaks
        .then_some(())
        .ok_or_else(|| format!("Lean finds no fault in the proof of {name}"))
}

#[cfg(test)]
#[test]
fn only_a_real_error_in_the_named_proof_breaks_it() {
    let source = "theorem one : True := trivial\n\ntheorem two : True := by\n  simp";
    for (severity, line, data, breaks) in [
        ("error", 3, "unsolved goals", true),
        ("error", 4, "`simp` made no progress", true),
        ("error", 1, "unsolved goals", false),
        ("warning", 3, "declaration uses `sorry`", false),
        ("error", 4, "(deterministic) timeout at `whnf`", false),
        (
            "error",
            4,
            "maximum recursion depth has been reached",
            false,
        ),
    ] {
        let message =
            serde_json::json!({ "severity": severity, "pos": { "line": line }, "data": data });
        let verdict = last_proof_breaks(source, &message.to_string());
        assert_eq!(verdict.is_ok(), breaks, "{message}");
    }
}
