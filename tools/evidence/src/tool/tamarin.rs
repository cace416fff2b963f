//! Tamarin exits 0 on a falsified lemma and on an incomplete analysis, so only its summary counts.

use std::collections::{BTreeMap, BTreeSet};

use super::{
    Answer, Finding, NO_SUCH_RUN, Outline, Purpose, Request, Tool, Untrusted, describe, insert_once,
};
use crate::files::regex;
use crate::formula::{PREMISE, covers};
use crate::scenario::Scenario;
use crate::trace::is_guard;
use crate::{Model, trace};

const TRACES: &str = "traces.json";
/// What Tamarin calls the lemma of a `--diff` theory that declares none.
const DEFAULT_EQUIVALENCE: &str = "Observational_equivalence";
/// Theories run side by side, which uses the cores better than Tamarin's own threads. `-F` makes the
/// heap grow more slowly.
const ONE_THREAD: [&str; 5] = ["+RTS", "-N1", "-A128m", "-F1.5", "-RTS"];

pub fn run(tool: &Tool, request: &Request, answer: &mut Answer) -> Result<(), Untrusted> {
    let diff = request.equivalence.then_some("--diff");
    let mut parse = tool.on_copy(&with_end_marks(request.model), request.scratch)?;
    parse
        .args(diff)
        .args(["--parse-only", &request.model.entry])
        .args(ONE_THREAD);
    let theory = answer.execute(&mut parse, request)?;
    if let Some(file) = cut_short(request.model, &theory) {
        return Err(format!(
            "{file} has a syntax error, and Tamarin would ignore the rest of it"
        ));
    }
    answer.outline = outline(&theory);
    answer.scenario = Scenario(answer.outline.steps.clone());
    let helpers = match request.purpose {
        Purpose::Witnesses => BTreeSet::new(),
        _ => answer.outline.helpers.clone(),
    };

    // A missing lemma is reported alone; asking for it would abort the whole run.
    let Outline { lemmas, .. } = &answer.outline;
    let default = request.equivalence.then(|| DEFAULT_EQUIVALENCE.to_owned());
    let declared = lemmas.iter().chain(&answer.outline.helpers).chain(&default);
    let is_asked = |lemma: &&String| request.names.iter().any(|name| covers(name, lemma));
    let wanted: BTreeSet<_> = declared.filter(is_asked).chain(&helpers).cloned().collect();
    answer.outline.lemmas.retain(|it| !it.starts_with(PREMISE));
    if wanted.is_empty() {
        return Ok(());
    }
    let mut prove = tool.on_copy(request.model, request.scratch)?;
    prove.args(diff).arg("--quit-on-warning");
    if wanted.contains(DEFAULT_EQUIVALENCE) {
        // Tamarin takes its name for a misspelt one.
        prove.arg("--prove");
    } else {
        prove.args(wanted.iter().map(|name| format!("--prove={name}")));
    }
    if request.purpose != Purpose::Claims {
        prove.arg("--derivcheck-timeout=0");
    } else {
        // The default of five seconds would turn a busy machine into a warning.
        prove
            .arg("--derivcheck-timeout=600")
            .arg(format!("--output-json={TRACES}"));
    }
    prove.arg(&request.model.entry).args(ONE_THREAD);
    answer.command = describe(tool, &prove);

    let output = answer.execute(&mut prove, request)?;
    answer.findings = findings(&output)?;
    if let Some(helper) = helpers
        .iter()
        .find(|name| answer.findings.get(*name) != Some(&Finding::Proved))
    {
        return Err(format!(
            "the helper lemma {helper} is assumed but not verified"
        ));
    }
    if request.equivalence {
        let distinguisher = trace::from_tamarin_proof(&output);
        answer.traces = request
            .names
            .iter()
            .map(|name| (name.clone(), distinguisher.clone()))
            .collect();
    } else if request.purpose == Purpose::Claims {
        let graphs = request.scratch.join(TRACES);
        answer.traces = trace::from_tamarin_graphs(&graphs, &output, &wanted)?;
    }
    Ok(())
}

/// At a syntax error in an included file, Tamarin drops the rest of that file without a word, and
/// then verifies lemmas about the rules that are left. So the copy that is only parsed gets a formal
/// comment at both ends of each included file: whichever Tamarin enters, it must also leave.
fn with_end_marks(model: &Model) -> Model {
    let mut marked = model.clone();
    for (name, text) in marked
        .files
        .iter_mut()
        .filter(|(name, _)| **name != model.entry)
    {
        *text = format!("{} {text}\n{}\n", mark("start", name), mark("end", name));
    }
    marked
}

fn cut_short<'a>(model: &'a Model, theory: &str) -> Option<&'a String> {
    let count = |end: &str, name: &str| theory.matches(&mark(end, name)).count();
    model
        .files
        .keys()
        .find(|name| count("start", name) != count("end", name))
}

fn mark(end: &str, file: &str) -> String {
    format!("text{{* {end} of {file} *}}")
}

/// Reads a theory as Tamarin prints it, after includes and conditionals.
fn outline(theory: &str) -> Outline {
    let mut outline = Outline::default();
    let items = regex!(
        r"(?m)^(rule|restriction|lemma|diffLemma)\s+(?:\(modulo \w+\)\s+)?(\w+)\s*(\[[^:]*\])?"
    );
    for item in items.captures_iter(theory) {
        let assumed = item.get(3).is_some_and(|list| {
            regex!(r"\b(reuse|diff_reuse|sources|typing)\b").is_match(list.as_str())
        });
        let names = match &item[1] {
            "rule" if is_guard(&item[2]) => continue,
            "rule" => &mut outline.steps,
            "restriction" => &mut outline.assumptions,
            _ if assumed => &mut outline.helpers,
            _ => &mut outline.lemmas,
        };
        names.insert(item[2].to_owned());
    }
    outline
}

fn findings(output: &str) -> Result<BTreeMap<String, Finding>, Untrusted> {
    let (_, summary) = output
        .rsplit_once("\nsummary of summaries:")
        .ok_or("Tamarin printed no summary")?;
    if let Some(warning) = summary.lines().find(|line| line.contains("WARNING")) {
        return Err(warning.trim().to_owned());
    }
    let mut findings = BTreeMap::new();
    let lines = regex!(
        r"(?m)^\s*(?:(LHS|RHS|DiffLemma)\s*:\s+)?(\w+)\s*(?:\((all-traces|exists-trace)\))?\s*:\s+(.*?) \(\d+ steps\)"
    );
    for line in lines.captures_iter(summary) {
        let exists = line
            .get(3)
            .is_some_and(|quantifier| quantifier.as_str() == "exists-trace");
        let finding = match (exists, &line[4]) {
            (false, "verified") => Finding::Proved,
            (false, "falsified - found trace") | (true, "verified") => Finding::TraceFound,
            // The lemma may ask for one particular run, so its absence proves no security.
            (true, "falsified - no trace found") => Finding::Unknown(NO_SUCH_RUN.into()),
            (_, other) => Finding::Unknown(other.to_owned()),
        };
        let sided = line.get(1).is_some_and(|side| side.as_str() != "DiffLemma");
        if !(sided && findings.get(&line[2]) == Some(&finding)) {
            insert_once(&mut findings, &line[2], finding);
        }
    }
    Ok(findings)
}
