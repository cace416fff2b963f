//! What must be so, beside the prover's word, before a claim holds.

use std::collections::BTreeMap;

use crate::assumptions::{self, Assumptions};
use crate::formula::{self, PREMISE, covers};
use crate::job::{Demand, Job};
use crate::tool::{Answer, NO_SUCH_RUN, Purpose, Request};
use crate::{Finding, Kind, Model, Prover, Result};

/// Asks the prover, and turns each finding that could mislead into an unknown one.
pub fn ask(job: &Job, request: &Request, pins: &Assumptions) -> Result<Answer> {
    let prover = job.tool.prover;
    let made = assumptions::made_by(&job.model);
    if let Some(reason) = pins.unpinned(prover, &made) {
        return Ok(Answer::unknown(request.names, &reason));
    }
    let mut answer = job.tool.ask(request)?;
    if prover == Prover::Lean {
        // That something exists is a theorem like any other, if the claim is not about runs.
        for (name, finding) in &mut answer.findings {
            let kind = job.demands.get(name).map(|demand| demand.kind);
            if kind == Some(Kind::Theorem)
                && *finding == Finding::TraceFound
                && job.mutant.is_none()
            {
                *finding = Finding::Proved;
            }
        }
        return Ok(answer);
    }
    // Tamarin's own list would show a restriction that the search of the text missed.
    let is_seen = |name: &&String| made.iter().any(|text| text.contains(*name));
    if prover == Prover::Tamarin
        && let Some(name) = answer.outline.assumptions.iter().find(|it| !is_seen(it))
    {
        let reason = format!("the restriction {name} is not pinned");
        return Ok(Answer::unknown(request.names, &reason));
    }

    let bound = pins.narrowing(prover, &made);
    let mut proved = Vec::new();
    for (name, demand) in &job.demands {
        settle_family(name, demand, &mut answer);
        let is_security = matches!(demand.kind, Kind::Safety | Kind::Equivalence);
        if !is_security || answer.findings.get(name) != Some(&Finding::Proved) {
            continue;
        }
        let attacker = demand.attacker.as_deref().unwrap_or_default();
        // Tamarin has no way to bound sessions but a restriction, and its equivalences name no steps.
        let is_measured =
            !(demand.scripted || demand.is_equivalence() && prover == Prover::Tamarin);
        let lack = || answer.scenario.lacks(pins.powers(prover, attacker));
        match bound.clone().or_else(|| is_measured.then(lack).flatten()) {
            Some(cause) => answer.doubt(name, format!("no attack in a bounded scenario: {cause}")),
            None => proved.push(name.as_str()),
        }
    }
    // A mutant that survives has failed already.
    if request.purpose == Purpose::Claims && !proved.is_empty() {
        require_witnesses(job, request, &proved, &mut answer)?;
    }
    answer.outline.pinned = made;
    Ok(answer)
}

/// A family is the conjunction of its members: one missing run, or one attack, decides it.
fn settle_family(name: &str, demand: &Demand, answer: &mut Answer) {
    let with = |wanted: Finding| {
        let mut members = answer.members.iter();
        let found = members.find(|(lemma, finding)| covers(name, lemma) && **finding == wanted);
        found.map(|(lemma, _)| lemma.clone())
    };
    match (
        demand.kind,
        with(Finding::Proved),
        with(Finding::TraceFound),
    ) {
        (Kind::Witness, Some(lemma), _) => answer.doubt(name, format!("{lemma}: {NO_SUCH_RUN}")),
        (kind, _, Some(lemma)) => {
            if kind != Kind::Witness {
                answer.findings.insert(name.to_owned(), Finding::TraceFound);
            }
            let trace = answer.traces.get(&lemma).cloned();
            answer.traces.extend(trace.map(|it| (name.to_owned(), it)));
        }
        _ => {}
    }
}

/// The claims were proved on the model as it is. Their witnesses are sought in a copy.
fn require_witnesses(
    job: &Job,
    request: &Request,
    proved: &[&str],
    answer: &mut Answer,
) -> Result<()> {
    let is_wanted = |lemma: &str| proved.iter().any(|name| covers(name, lemma));
    let copies: Vec<Model> = match (job.tool.prover, request.equivalence) {
        (Prover::Tamarin, false) => vec![formula::tamarin::with_witnesses(&job.model, is_wanted)],
        (Prover::Tamarin, true) => vec![job.model.clone()],
        (_, false) => vec![formula::proverif::with_witnesses(&job.model, is_wanted)],
        (_, true) => {
            let worlds = |name: &&str| formula::proverif::worlds(&job.model, name);
            proved.iter().filter_map(worlds).flatten().collect()
        }
    };
    let mut runs: BTreeMap<String, Vec<Finding>> = BTreeMap::new();
    for (number, model) in copies.iter().enumerate() {
        let scratch = request.scratch.join(format!("witnesses-{number}"));
        let found = job.tool.ask(&Request {
            model,
            names: &[format!("{PREMISE}*")].into(),
            equivalence: request.equivalence && job.tool.prover == Prover::Tamarin,
            purpose: Purpose::Witnesses,
            scratch: &scratch,
            limits: request.limits,
        })?;
        answer.cpu_seconds += found.cpu_seconds;
        answer.peak_mib = answer.peak_mib.max(found.peak_mib);
        if found.members.is_empty() {
            let reason = found.findings.into_values().next();
            for name in proved {
                runs.entry((*name).into())
                    .or_default()
                    .extend(reason.clone());
            }
        }
        for (witness, finding) in found.members {
            let lemma = witness[PREMISE.len()..].split("__").next();
            let run = runs.entry(lemma.unwrap_or_default().into());
            run.or_default().push(finding);
        }
    }
    for name in proved {
        let members = answer.members.keys().filter(|lemma| covers(name, lemma));
        let lemmas: Vec<_> = members.cloned().collect();
        let fault = |lemma: &String| match runs.get(lemma).or(runs.get(*name)) {
            None => Some("no witness can be made from its premise".to_owned()),
            Some(findings) => findings.iter().find_map(|finding| match finding {
                Finding::TraceFound => None,
                Finding::Proved => Some(UNREACHABLE.into()),
                Finding::Unknown(why) if why == NO_SUCH_RUN => Some(UNREACHABLE.into()),
                Finding::Unknown(why) => Some(format!("its premise was not reached: {why}")),
            }),
        };
        let own = [(*name).to_owned()];
        let lemmas = if lemmas.is_empty() { &own[..] } else { &lemmas };
        match lemmas.iter().find_map(fault) {
            Some(reason) => answer.doubt(name, reason),
            None => drop(answer.witnessed.insert((*name).to_owned())),
        }
    }
    Ok(())
}

const UNREACHABLE: &str = "its premise is unreachable, but for the claim's exceptions";
