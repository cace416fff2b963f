//! What a changed protocol, or the way from another commit, does to the claims.

use std::path::PathBuf;

use kemtls_evidence::chart::Chart;
use kemtls_evidence::{self as evidence, Change, Effect, Project, Proposal, Source};
use serde_json::json;

use super::home::Home;
use super::print::table;
use super::{Running, progress};
use crate::outcome::{Failure, Outcome, one_line, print, print_json};

#[derive(clap::Args)]
pub struct WhatIf {
    /// A proposal's name, or the path of a proposal file [default: list the proposals]
    #[arg(value_name = "NAME", conflicts_with = "models")]
    proposal: Option<PathBuf>,
    /// An edited copy of models/, in place of a proposal
    #[arg(long, value_name = "DIR")]
    models: Option<PathBuf>,
    /// An edited copy of proofs-notes/claims.toml
    #[arg(long, value_name = "FILE")]
    ledger: Option<PathBuf>,
    /// Run no prover, and show the recorded results
    #[arg(long, requires = "proposal", conflicts_with_all = ["record", "stale"])]
    recorded: bool,
    #[command(flatten)]
    running: Running,
    #[command(flatten)]
    shown: Shown,
}

#[derive(clap::Args)]
pub struct Compare {
    /// A commit, tag or branch, whose records are the "before"
    #[arg(value_name = "REV")]
    revision: String,
    #[command(flatten)]
    shown: Shown,
}

#[derive(clap::Args)]
struct Shown {
    /// A glob over claim ids, such as 'pdk/*'; repeatable
    #[arg(long, value_name = "PATTERN", default_value = "*")]
    claims: Vec<String>,
    /// Print one JSON document
    #[arg(long)]
    json: bool,
}

pub fn what_if(arguments: &WhatIf) -> Outcome {
    let WhatIf { running, shown, .. } = arguments;
    let home = Home::find(None, arguments.ledger.as_deref())?;
    if running.record {
        home.require_checkout("--record")?;
    }
    let drafts = &home.project;
    let (title, mut what_if) = match (&arguments.proposal, &arguments.models) {
        (Some(name), _) => {
            let proposal = Proposal::find(drafts, name)?;
            let mut title = one_line(format!("{}: {}", proposal.name, proposal.description));
            title.extend(proposal.assumptions().map(|it| format!("\n{it}")));
            (title, evidence::WhatIf::of_proposal(drafts, proposal)?)
        }
        (_, Some(models)) => (
            one_line(format!("The models in {}.", models.display())),
            evidence::WhatIf::of_models(drafts, models)?,
        ),
        _ if running.record => return Err(Failure::input("--record needs a proposal's name")),
        _ => return list(drafts, shown.json),
    };
    if let Some(prover) = running.prover {
        what_if = what_if.only_in(prover)?;
    }
    let ledger = drafts.ledger()?;
    let claims = ledger.select_any(&shown.claims)?;
    let changes = if arguments.recorded {
        what_if.recorded(&claims)?
    } else {
        what_if.run(&claims, &running.options(), &progress)?
    };
    let title = title + "\nThese results are not about the drafts' protocol.";
    shown.conclude(&title, &changes)
}

pub fn compare(Compare { revision, shown }: &Compare) -> Outcome {
    let home = Home::find(None, None)?;
    home.require_checkout("compare")?;
    let other = home
        .at_commit(&format!("{revision}^{{commit}}"))?
        .ok_or_else(|| {
            let root = home.project.root().display();
            Failure::input(format!(
                "'{revision}' is not a commit of a git repository at {root}"
            ))
        })?;
    let changes = evidence::compare(&home.project, &other.project, revision, &shown.claims)?;
    let title = one_line(format!("From the records of {revision} to these."));
    shown.conclude(&title, &changes)
}

fn list(project: &Project, json: bool) -> Outcome {
    let proposals = Proposal::load_all(project)?;
    if json {
        return print_json(&json!({ "proposals": proposals }));
    }
    let row = |it: Proposal| vec![it.name, it.description];
    print(table(&Vec::from_iter(proposals.into_iter().map(row))))
}

impl Shown {
    fn conclude(&self, title: &str, changes: &[Change]) -> Outcome {
        if self.json {
            print_json(&json!({ "changes": changes }))?;
        } else {
            let problems = changes.iter().filter(|change| change.is_problem());
            let problems: String = problems.map(problem).collect();
            let (overview, totals) = (overview(changes), totals(changes));
            print(format_args!("{title}\n\n{overview}{problems}\n{totals}\n"))?;
        }
        let [broken, unknown] = [Effect::Broken, Effect::Unknown].map(|it| count(changes, it));
        match broken + unknown {
            0 => Ok(()),
            _ => Err(Failure::check(format!(
                "{broken} broken and {unknown} unknown"
            ))),
        }
    }
}

fn count(changes: &[Change], effect: Effect) -> usize {
    changes.iter().filter(|it| it.change == effect).count()
}

fn overview(changes: &[Change]) -> String {
    let mut sorted: Vec<_> = changes.iter().collect();
    sorted.sort_by_key(|change| change.change);
    let header = ["change", "claim", "before", "after", "by"].map(String::from);
    let mut rows = vec![header.to_vec()];
    for change in sorted {
        let provers = change.results.iter().map(|result| match result.source {
            Source::Run => result.prover.to_string(),
            Source::Recorded => format!("{} (recorded)", result.prover),
        });
        let note = change.detail.clone().filter(|_| !change.is_problem());
        rows.push(vec![
            change.change.to_string(),
            change.id.clone(),
            change.before.to_string(),
            change.after.to_string(),
            provers.collect::<Vec<_>>().join(", "),
            note.unwrap_or_default(),
        ]);
    }
    table(&rows)
}

fn problem(change: &Change) -> String {
    let mut text = format!("\n{} is {}", change.id, change.change);
    match &change.detail {
        Some(detail) => text += &format!(": {}\n", one_line(detail)),
        None => text += &format!(". It claims: {}\n", change.statement),
    }
    for result in &change.results {
        if let Some(chart) = Chart::of_result(result) {
            text += &format!(
                "\nThe attack that {} found:\n\n{}",
                result.prover,
                chart.text()
            );
        }
    }
    text
}

fn totals(changes: &[Change]) -> String {
    let counts = Effect::ALL.map(|effect| format!("{} {effect}", count(changes, effect)));
    let results = changes.iter().flat_map(|change| &change.results);
    let run = results.filter(|result| result.source == Source::Run);
    let time = match run.map(|result| result.cpu_seconds).reduce(|a, b| a + b) {
        Some(seconds) => format!("{seconds:.0} CPU-seconds"),
        None => "no prover was run".into(),
    };
    format!("{} claims: {}; {time}", changes.len(), counts.join(", "))
}
