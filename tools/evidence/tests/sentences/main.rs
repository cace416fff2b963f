//! Holds every drawn trace against its claim's sentence.

mod drawn;
mod minimal_sets;
mod phrases;

use kemtls_evidence::chart::{Chart, Event, Row};
use kemtls_evidence::{Project, Prover, Status, Verdict, recorded};
use regex_lite::Regex;

use drawn::Drawn;
use phrases::{CONDITIONS, REMARKS};

fn checkout() -> Project {
    Project::at(concat!(env!("CARGO_MANIFEST_DIR"), "/../..").as_ref()).unwrap()
}

fn statuses(pattern: &str) -> Vec<Status> {
    let project = checkout();
    recorded(
        &project,
        &project.ledger().unwrap().select(pattern).unwrap(),
    )
    .unwrap()
}

/// Each phrase that the chart belies, and whatever is left of the sentence that no phrase reads.
fn objections(sentence: &str, drawn: &Drawn) -> Vec<String> {
    let (mut rest, mut objections) = (sentence.to_owned(), Vec::new());
    for remark in REMARKS {
        rest = Regex::new(remark)
            .unwrap()
            .replace_all(&rest, "~")
            .into_owned();
    }
    for (phrase, holds) in CONDITIONS {
        let phrase = Regex::new(&format!("(?i){phrase}")).unwrap();
        let belied = phrase
            .captures_iter(&rest)
            .filter(|words| !holds(drawn, words));
        objections.extend(belied.map(|words| format!("belies: {}", &words[0])));
        rest = phrase.replace_all(&rest, "~").into_owned();
    }
    let glue = Regex::new(r"(?i)\b(and|with|after|so|though|then|in)\b|[~,.: ]").unwrap();
    if !glue.replace_all(&rest, "").is_empty() {
        objections.push(format!("cannot read: {rest}"));
    }
    objections
}

#[test]
fn every_chart_bears_out_its_sentence_in_69_ascii_columns() {
    let (mut failures, mut attacks) = (Vec::new(), 0);
    for status in statuses("*") {
        if status.expected == Verdict::Attack && Chart::of_claim(&status).is_empty() {
            failures.push(format!("{}: no prover's trace is drawn", status.id));
        }
        for result in &status.results {
            let Some(chart) = Chart::of_result(result) else {
                // Only Tamarin's equivalences have a trace without a run.
                assert!(
                    result.trace.is_none() || result.prover == Prover::Tamarin,
                    "{}",
                    status.id
                );
                continue;
            };
            let text = chart.text();
            assert!(
                text.is_ascii() && text.lines().all(|line| line.len() <= 69),
                "{text}"
            );
            let drawn = Drawn::new(chart, result);
            let breaks = drawn
                .chart
                .rows
                .iter()
                .filter(|row| matches!(row, Row::Note { breaks: true, .. }));
            let is_attack = result.verdict == Verdict::Attack;
            assert_eq!(breaks.count(), usize::from(is_attack), "{}", status.id);
            if is_attack && (!drawn.is_detailed || text.contains("does not say")) {
                failures.push(format!(
                    "{} in {}: no messages, or no break",
                    status.id, result.prover
                ));
            }
            attacks += usize::from(is_attack);
            let found = objections(&status.statement, &drawn).into_iter();
            failures.extend(found.map(|it| format!("{} in {}: {it}", status.id, result.prover)));
        }
    }
    assert!(
        failures.is_empty() && attacks > 0,
        "{}",
        failures.join("\n")
    );
}

#[test]
fn a_misplaced_reveal_another_attack_and_an_unknown_condition_are_noticed() {
    let status = statuses("pdk/client-exposed-by-late-keys").remove(0);
    let other = statuses("all/early-data-replay").remove(0);
    for prover in Prover::SYMBOLIC {
        let result = status.result(prover).unwrap();
        let mut drawn = Drawn::new(Chart::of_result(result).unwrap(), result);
        let objects = |sentence: &str, drawn: &Drawn, cause: &str| {
            let found = objections(sentence, drawn);
            assert!(
                found.iter().any(|it| it.contains(cause)),
                "{cause}: {found:?}"
            );
        };
        objects(&other.statement, &drawn, "belies: nothing revealed");
        objects(&other.statement, &drawn, "belies: two server sessions");
        objects(
            &format!("{} It is a Tuesday.", status.statement),
            &drawn,
            "cannot read",
        );

        let reveal = drawn
            .notes()
            .find(|(_, _, event)| matches!(event, Event::RevealsLongTermKey(_)));
        let row = reveal.unwrap().0;
        drawn.chart.rows[..=row].rotate_right(1);
        objects(&status.statement, &drawn, "belies: revealed only after");
    }
}
