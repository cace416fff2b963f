//! A theorem counts when Lean builds it and it rests on listed axioms only. `sorry` is an axiom.
//!
//! It counts as a trace if it has no hypothesis and says that something exists.

use std::collections::BTreeSet;
use std::path::Path;
use std::process::Command;
use std::sync::{Mutex, PoisonError};
use std::{env, fs};

use super::{Answer, Finding, Request, Tool, Untrusted, insert_once};
use crate::files::regex;
use crate::{Trace, trace};

pub const FILM: &str = "Proofs/Traces/Film.lean";

/// Modules share one build folder, so each is built, and its time counted, once.
static BUILD: Mutex<()> = Mutex::new(());

pub fn run(tool: &Tool, request: &Request, answer: &mut Answer) -> Result<(), Untrusted> {
    let module = module(&request.model.entry);
    let script = request.scratch.join("Axioms.lean");
    let questions = questions(request.names.iter().cloned());
    fs::write(
        &script,
        format!("import Lean\nimport {module}\n{questions}"),
    )
    .map_err(|cause| cause.to_string())?;
    answer.command = format!("lake build {module}");

    let _exclusive = BUILD.lock().unwrap_or_else(PoisonError::into_inner);
    let lake = || lake(tool, &tool.folder);
    answer.execute(lake()?.args(["build", &module]), request)?;
    let output = answer.execute(lake()?.args(["env", "lean"]).arg(&script), request)?;
    read(&output, request, answer);
    Ok(())
}

pub fn film(
    tool: &Tool,
    films: &BTreeSet<(String, String)>,
    request: &Request,
) -> Result<Vec<(String, String, Trace)>, Untrusted> {
    let modules = [&request.model.entry, FILM].map(module);
    let mut text = format!("import {}\nimport {}\n", modules[0], modules[1]);
    for (theorem, variant) in films {
        text += &format!("#eval Kemtls.Security.Film.film `{theorem} {variant:?}\n");
    }
    let script = request.scratch.join("Films.lean");
    fs::write(&script, text).map_err(|cause| cause.to_string())?;

    let _exclusive = BUILD.lock().unwrap_or_else(PoisonError::into_inner);
    let (lake, mut answer) = (|| lake(tool, &tool.folder), Answer::default());
    answer.execute(lake()?.arg("build").args(modules), request)?;
    let shown = answer.attempt(lake()?.args(["env", "lean"]).arg(&script), request)?;
    let films = trace::from_films(&shown.output).into_iter();
    let owned = films.map(|(theorem, variant, trace)| (theorem.into(), variant.into(), trace));
    Ok(owned.collect())
}

fn module(file: &str) -> String {
    file.trim_end_matches(".lean").replace('/', ".")
}

pub fn lake(tool: &Tool, folder: &Path) -> Result<Command, Untrusted> {
    let inherited = env::var_os("PATH").unwrap_or_default();
    let folders = tool
        .path
        .parent()
        .map(Into::into)
        .into_iter()
        .chain(env::split_paths(&inherited));
    let mut command = Command::new(&tool.path);
    command.current_dir(folder).env(
        "PATH",
        env::join_paths(folders).map_err(|cause| cause.to_string())?,
    );
    Ok(command)
}

/// Lean code that prints the shape and the axioms of each of these that is a theorem.
pub fn questions(names: impl Iterator<Item = String>) -> String {
    let names: Vec<_> = names.map(|name| format!("`{name}")).collect();
    format!(
        r#"
open Lean Meta in
#eval show MetaM Unit from do
  for name in [{}] do
    let some (.thmInfo info) := (← getEnv).find? name | continue
    let isTrace ← forallTelescopeReducing info.type fun binders body => do
      return (← whnf body).isAppOf ``Exists && !(← binders.anyM fun binder => isProof binder)
    IO.println s!"{{if isTrace then "trace" else "proof"}} {{name}} rests on {{(← collectAxioms name).toList}}"
"#,
        names.join(", ")
    )
}

/// Reads the answers to [`questions`].
pub fn read(output: &str, request: &Request, answer: &mut Answer) {
    let allowed = request.model.files.get("extraction/axioms.txt");
    let allowed: BTreeSet<_> = allowed
        .iter()
        .flat_map(|text| text.lines())
        .map(str::trim)
        .filter(|name| *name != "sorryAx")
        .collect();
    for report in regex!(r"(?m)\b(trace|proof) (\S+) rests on \[(.*)\]$").captures_iter(output) {
        let axioms: Vec<_> = report[3].split_terminator(", ").collect();
        let finding = match axioms.iter().find(|axiom| !allowed.contains(*axiom)) {
            Some(axiom) => Finding::Unknown(format!(
                "it depends on {axiom}, which axioms.txt does not allow"
            )),
            None if &report[1] == "trace" => Finding::TraceFound,
            None => Finding::Proved,
        };
        insert_once(&mut answer.findings, &report[2], finding);
        answer.outline.lemmas.insert(report[2].to_owned());
        answer
            .outline
            .assumptions
            .extend(axioms.into_iter().map(String::from));
    }
}
