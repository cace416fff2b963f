//! A theorem counts when Lean builds it and it rests on listed axioms only. `sorry` is an axiom.

use std::collections::BTreeSet;
use std::process::Command;
use std::sync::{Mutex, PoisonError};
use std::{env, fs};

use super::{Answer, Finding, Request, Tool, Untrusted, insert_once};
use crate::files::regex;

/// Modules share one build folder.
static BUILD: Mutex<()> = Mutex::new(());

pub fn run(tool: &Tool, request: &Request, answer: &mut Answer) -> Result<(), Untrusted> {
    let module = request
        .model
        .entry
        .trim_end_matches(".lean")
        .replace('/', ".");
    let questions: String = request
        .names
        .iter()
        .map(|name| format!("#print axioms {name}\n"))
        .collect();
    let script = request.scratch.join("Axioms.lean");
    fs::write(&script, format!("import {module}\n{questions}"))
        .map_err(|cause| cause.to_string())?;
    answer.command = format!("lake build {module}");

    let _exclusive = BUILD.lock().unwrap_or_else(PoisonError::into_inner);
    answer.execute(lake(tool)?.args(["build", &module]), request)?;
    let output = answer.execute(lake(tool)?.args(["env", "lean"]).arg(&script), request)?;
    let allowed = request
        .model
        .files
        .get("extraction/axioms.txt")
        .map_or("", String::as_str);
    read(&output, allowed, answer);
    Ok(())
}

fn lake(tool: &Tool) -> Result<Command, Untrusted> {
    let inherited = env::var_os("PATH").unwrap_or_default();
    let folders = tool
        .path
        .parent()
        .map(Into::into)
        .into_iter()
        .chain(env::split_paths(&inherited));
    let mut command = Command::new(&tool.path);
    command.current_dir(&tool.folder).env(
        "PATH",
        env::join_paths(folders).map_err(|cause| cause.to_string())?,
    );
    Ok(command)
}

fn read(output: &str, allowed: &str, answer: &mut Answer) {
    let allowed: BTreeSet<_> = allowed
        .lines()
        .map(str::trim)
        .filter(|name| *name != "sorryAx")
        .collect();
    let reports =
        regex!(r"'(\S+)' (?:does not depend on any axioms|depends on axioms: \[([^\]]*)\])");
    for report in reports.captures_iter(output) {
        let axioms: Vec<_> = report
            .get(2)
            .map(|list| list.as_str().split(',').map(str::trim).collect())
            .unwrap_or_default();
        let finding = match axioms.iter().find(|axiom| !allowed.contains(*axiom)) {
            Some(axiom) => Finding::Unknown(format!(
                "it depends on {axiom}, which axioms.txt does not allow"
            )),
            None => Finding::Proved,
        };
        insert_once(&mut answer.findings, &report[1], finding);
        answer.outline.lemmas.insert(report[1].to_owned());
        answer
            .outline
            .assumptions
            .extend(axioms.into_iter().map(String::from));
    }
}
