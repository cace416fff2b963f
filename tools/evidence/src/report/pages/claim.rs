//! One claim: what it says, against whom, and all the evidence for it.

use maud::{Markup, html};

use super::findings;
use crate::chart::Chart;
use crate::report::evidence::distinct;
use crate::report::excerpt;
use crate::report::layout::{Page, badge, badges, chart, prover_name, standing, verdict};
use crate::{Check, Claim, Kind, Outcome, Prover, Status, Verdict};

pub fn render(page: &Page, claim: &Claim, status: &Status) -> String {
    let ledger = &page.evidence.ledger;
    let body = html! {
        p.small { (claim.topic) " · " a href=(page.link(&format!("variants/{}.html", claim.variant()))) { (claim.variant()) } }
        h1 id=(claim.id) { code { (claim.id) } }
        p { (badges(claim, status)) }
        blockquote #statement { (claim.statement) }
        dl {
            dt { "Expected" } dd { (claim.expected) }
            @if let Some(name) = &claim.attacker {
                dt #attacker { "Attacker" } dd { strong { (name) ". " } (ledger.attackers[name]) }
            }
            @if claim.kind != Kind::Theorem {
                dt { "Terms" } dd { "The " (page.note_link("threat-model", "threat model")) " defines them, and lists what is idealised." }
            }
            @if let Some(source) = &claim.source { dt { "Source" } dd { (source) } }
            @if let Some(witness) = &claim.witness { dt { "Witness" } dd { (page.claim_link(witness)) " shows a run of this kind." } }
            dt { "Re-run" } dd { code { "kemtls prove " (claim.id) } }
            dt { "Cite" } dd { code { "kemtls cite " (claim.id) } }
        }
        (traces(page, claim, status))
        (findings::of_claim(page, claim))
        @for prover in Prover::ALL {
            @if let Some(standing) = standing(claim, status, prover) {
                h2 id=(prover) { (prover_name(prover)) " " (badge(standing)) }
                @if let Some(reason) = status.open.get(&prover).or(status.absent.get(&prover)) { p { (reason) } }
                @if let Some(check) = claim.check(prover) { (source(page, check)) }
                @if let Some(result) = status.result(prover) { (outcome(result)) }
            }
        }
        (mutants(page, claim))
        (specification(page, claim, status))
    };
    page.frame(&claim.id, &body)
}

fn traces(page: &Page, claim: &Claim, status: &Status) -> Markup {
    let mut charts = Chart::of_claim(status)
        .into_iter()
        .map(|(result, drawn)| (result.prover, drawn));
    let title = |prover| format!("{}'s trace", prover_name(prover));
    let figure = |prover, drawn| chart(&drawn, &format!("{} for {}", title(prover), claim.id));
    html! {
        @if let Some((prover, first)) = charts.next() {
            h2 #trace { (title(prover)) }
            (figure(prover, first))
            p.small {
                "Time runs downwards, and the attacker carries every message. Brackets name the traffic secret that protects one. "
                "“A / B” is A in one world and B in the other. The " (page.note_link("primer", "primer")) " explains the rest."
            }
            @for (prover, other) in charts { details { summary { (title(prover)) } (figure(prover, other)) } }
        }
    }
}

fn source(page: &Page, check: &Check) -> Markup {
    let files = || page.evidence.model(check.prover, &check.model);
    let mut excerpts = excerpt::statement(&mut files(), check);
    // An equivalence has no formula: the whole file is its statement.
    if excerpts.is_empty() {
        let entry = files().find(|(path, _)| path.ends_with(&format!("/{}", check.model)));
        excerpts.extend(entry.map(|(path, text)| excerpt::Excerpt {
            path,
            first_line: 1,
            text: text.trim_end(),
        }));
    }
    html! {
        @for excerpt in &excerpts { (page.excerpt(excerpt)) }
        details {
            summary { "The files that the hash covers" }
            ul.small { @for (path, _) in files() { li { a href=(page.source_url(path)) { (path) } } } }
        }
    }
}

fn outcome(result: &Outcome) -> Markup {
    html! {
        dl.small {
            dt { "Verdict" } dd { (result.describe()) ", on " code { (result.name) } " in " code { (result.model) } }
            @if result.premise_reached { dt { "Premise" } dd { "The prover also reached it, with no exception in use." } }
            dt { "Version" } dd { (result.version) @if let Some(note) = &result.build_note { ". " (note) } }
            dt { "SHA-256" } dd { code { (result.model_hash) } }
            dt { "CPU time" } dd { (format!("{:.1} s", result.cpu_seconds)) ", an equal share of the run on that model" }
        }
    }
}

fn mutants(page: &Page, claim: &Claim) -> Markup {
    let kills: Vec<_> = page
        .evidence
        .kills
        .iter()
        .filter(|kill| kill.claim == claim.id)
        .collect();
    html! {
        @if !kills.is_empty() {
            h2 #mutants { "Mutants that it catches" }
            ul {
                @for kill in kills {
                    li {
                        a href={ (page.link("mutants.html")) "#" (kill.mutant) } { code { (kill.mutant) } }
                        " in " (prover_name(kill.outcome.prover)) " " (badge(verdict(&kill.outcome, Verdict::Attack, Kind::Safety)))
                        " " (kill.description)
                    }
                }
            }
        }
    }
}

/// The steps that the ledger names, or else those that the claim's trace or its witness's takes.
fn specification(page: &Page, claim: &Claim, status: &Status) -> Markup {
    let evidence = page.evidence;
    let witness = evidence
        .claims()
        .find(|(other, _)| Some(&other.id) == claim.witness.as_ref());
    let results = &witness.map_or(status, |(_, status)| status).results;
    let traced = results
        .iter()
        .flat_map(|result| &result.trace)
        .flat_map(|trace| &trace.steps)
        .filter(|step| step.is_protocol());
    let steps: Vec<&String> = if claim.steps.is_empty() {
        traced.map(|step| &step.name).collect()
    } else {
        claim.steps.iter().collect()
    };
    // A branch adds a suffix to its step's name, so the code before the first underscore finds it.
    let codes = distinct(
        steps
            .iter()
            .filter_map(|step| step.split_inclusive('_').next())
            .filter(|code| code.contains(|c: char| c.is_ascii_digit())),
    );
    let excerpts: Vec<_> = codes
        .iter()
        .flat_map(|code| excerpt::step(&mut evidence.specification(), code))
        .collect();
    let places = distinct(
        excerpts
            .iter()
            .map(|excerpt| (excerpt.path, excerpt.first_line)),
    );
    html! {
        @if !places.is_empty() {
            h2 #specification { "In the specification" }
            @for excerpt in places.iter().filter_map(|place| excerpts.iter().find(|excerpt| (excerpt.path, excerpt.first_line) == *place)) {
                details {
                    summary { (excerpt.text.lines().next().unwrap_or_default().trim_start_matches("/// ")) }
                    (page.excerpt(excerpt))
                }
            }
        }
    }
}
