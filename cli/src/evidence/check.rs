//! The summary of the main job and the differential test.

use kemtls_evidence::{self as evidence, Checked, Prover, Source, Status, VARIANTS, Verdict};
use kemtls_tester::difftest::{Report, Tester};
use serde_json::json;

use super::home::Home;
use super::print::table;
use super::{conclude, progress};
use crate::outcome::{Failure, Outcome, print, print_json};

#[derive(clap::Args)]
pub struct Check {
    /// Run no prover, and report the recorded results
    #[arg(long)]
    recorded: bool,
    /// How many cases the differential test runs
    #[arg(long, value_name = "N", default_value_t = 10_000, value_parser = clap::value_parser!(u64).range(1..))]
    cases: u64,
    /// Print one JSON document
    #[arg(long)]
    json: bool,
}

pub fn run(arguments: &Check) -> Outcome {
    let Home { project, .. } = &Home::find(None, None)?;
    let provers: &[Prover] = if arguments.recorded {
        &[]
    } else {
        &Prover::ALL
    };
    let mut checked = evidence::check(project, provers, &progress)?;
    let outdated = evidence::tie::outdated(project.models()).map_err(Failure::check)?;
    checked.audit.extend(outdated);
    progress(&format!("Differential test, {} cases", arguments.cases));
    let difftest = Tester::builtin().run(arguments.cases, 0);

    let Checked {
        claims,
        missing,
        audit,
        ..
    } = &checked;
    if arguments.json {
        print_json(
            &json!({ "claims": claims, "missing_provers": missing, "audit": audit, "difftest": difftest }),
        )?;
    } else {
        print(summary(claims, missing, audit.len(), &difftest))?;
    }
    let mut problems = checked.problems();
    problems.extend(difftest.disagreements.iter().map(ToString::to_string));
    conclude(&problems)
}

fn summary(
    claims: &[Status],
    missing: &[Prover],
    audit_problems: usize,
    difftest: &Report,
) -> String {
    let row = |title: &str, cell: &dyn Fn(Prover) -> String| {
        [vec![title.to_owned()], Prover::ALL.map(cell).to_vec()].concat()
    };
    let any_result = |prover: Prover| claims.iter().find_map(|claim| claim.result(prover));
    let mut rows = vec![row("", &|prover| {
        format!(
            "{prover} {}",
            any_result(prover).map_or("", |result| &result.version)
        )
    })];
    for variant in VARIANTS {
        let prefix = format!("{variant}/");
        let claims: Vec<_> = claims
            .iter()
            .filter(|claim| claim.id.starts_with(&prefix))
            .collect();
        rows.push(row(variant, &|prover| tally(&claims, prover)));
    }
    rows.push(row(
        "",
        &|prover| match any_result(prover).map(|result| result.source) {
            Some(Source::Run) => "run now".into(),
            Some(Source::Recorded) => "recorded, not re-run".into(),
            None => String::new(),
        },
    ));

    let mut text = format!(
        "\n{} claims; every attack counted here is an expected one.\n\n{}\n",
        claims.len(),
        table(&rows)
    );
    let is_rerun = |claim: &&Status| claim.results.iter().any(|it| it.source == Source::Run);
    text += &format!(
        "Re-run:            {} of {} claims, in at least one prover; no mutant\n",
        claims.iter().filter(is_rerun).count(),
        claims.len()
    );
    text += &match audit_problems {
        0 => {
            "Records:           current; each proof has a witness and a mutant in its own prover\n"
                .into()
        }
        count => format!("Records:           {count} PROBLEMS\n"),
    };
    text += &format!(
        "Differential test: {} cases, {} disagreements\n",
        difftest.cases,
        difftest.disagreements.len()
    );
    for prover in missing {
        text += &format!(
            "\n!! {} IS NOT INSTALLED. Its results above are recorded, not re-run.\n!! Install it with: {}\n",
            prover.to_string().to_uppercase(),
            prover.official_install(),
        );
    }
    text
}

fn tally(claims: &[&Status], prover: Prover) -> String {
    let results = || {
        claims
            .iter()
            .filter_map(|claim| Some((claim.expected, claim.result(prover)?)))
    };
    let good = |verdict: Verdict| {
        results()
            .filter(|(expected, result)| *expected == verdict && result.is(verdict))
            .count()
    };
    let counts = [
        (good(Verdict::Holds), "hold"),
        (good(Verdict::Attack), "attacks"),
        (
            claims
                .iter()
                .filter(|claim| claim.open.contains_key(&prover))
                .count(),
            "OPEN",
        ),
        (
            results()
                .filter(|(expected, result)| !result.is(*expected))
                .count(),
            "FAILED",
        ),
    ];
    let parts: Vec<_> = counts
        .iter()
        .filter(|(count, _)| *count > 0)
        .map(|(count, word)| format!("{count} {word}"))
        .collect();
    if parts.is_empty() {
        "-".into()
    } else {
        parts.join(", ")
    }
}
