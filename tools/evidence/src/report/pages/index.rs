//! The front page: findings, scope, tools, and the matrix of claims by variant and prover.

use maud::{Markup, html};

use super::{findings, notes};
use crate::report::evidence::distinct;
use crate::report::layout::{Page, badge, badges, prover_name};
use crate::report::sections::slug;
use crate::report::{DRAFTS, TITLE};
use crate::{Prover, VARIANTS, Verdict};

pub fn render(page: &Page) -> String {
    let evidence = page.evidence;
    let topics = distinct(
        evidence
            .ledger
            .claims
            .iter()
            .map(|claim| claim.topic.as_str()),
    );
    let body = html! {
        h1 { (TITLE) }
        p {
            "KEMTLS is TLS 1.3 that authenticates with KEMs in place of signatures. These results are about "
            (DRAFTS) ", with their gaps filled by our " (page.note_link("profile", "profile")) ". "
            "The " (page.note_link("primer", "primer")) " explains the protocol and its terms in two pages."
        }
        @if !evidence.problems.is_empty() {
            h2 #problems { "Problems" }
            details { summary { "The audit found " (evidence.problems.len()) } ul { @for problem in &evidence.problems { li { (problem) } } } }
        }
        (findings::overview(page))
        h2 #scope { "Scope" }
        p {
            "Tamarin and ProVerif work on symbolic models: cryptography is ideal, and no result is a computational bound. "
            "Lean's theorems are about an executable specification. The Rust implementation is tested against that "
            "specification, not proved equal to it. The " (page.note_link("threat-model", "threat model")) " and the "
            (page.note_link("trusted-base", "trusted base")) " list the assumptions."
        }
        (tools(page))
        h2 #variants { "Variants" }
        ul.inline { @for variant in VARIANTS { li { a href={ "variants/" (variant) ".html" } { code { (variant) } } } } }
        h2 #notes { "Notes" }
        ul.inline { @for (name, text) in &evidence.notes { li { (page.note_link(name, notes::title(text))) } } }
        h2 #claims { "Claims" }
        p {
            "T is Tamarin, P ProVerif and L Lean. " (badge(("holds", "holds"))) " is proved for every run, "
            (badge(("runs", "runs"))) " is a run that shows a premise to be reachable, and " (badge(("attack", "attack")))
            " is an expected attack, which marks the limit of a guarantee. " (badge(("open", "open"))) " did not finish, and "
            (badge(("n/a", "absent"))) " is not expressed in that prover."
        }
        ul.inline { @for topic in &topics { li { a href={ "#" (anchor(topic)) } { (topic) } } } }
        @for topic in &topics { (matrix(page, topic)) }
    };
    page.frame(TITLE, &body)
}

fn anchor(topic: &str) -> String {
    format!("topic-{}", slug(topic))
}

fn tools(page: &Page) -> Markup {
    let evidence = page.evidence;
    let results = |prover: Prover| {
        evidence
            .claims()
            .filter_map(move |(claim, status)| Some((claim, status.result(prover)?)))
    };
    html! {
        h2 #tools { "Tools" }
        div.scroll { table {
            tr { th { "prover" } th { "version" } th { "hold or run" } th { "attacks" } th { "open" } th { "CPU time" } }
            @for prover in Prover::ALL.into_iter().filter(|&prover| results(prover).next().is_some()) {
                @let count = |verdict: Verdict| results(prover).filter(|(claim, result)| claim.expected == verdict && result.is(verdict)).count();
                tr {
                    td { (prover_name(prover)) }
                    td { (distinct(results(prover).map(|(_, result)| result.version.as_str())).join(", ")) }
                    td { (count(Verdict::Holds)) }
                    td { (count(Verdict::Attack)) }
                    td { (evidence.claims().filter(|(_, status)| status.open.contains_key(&prover)).count()) }
                    td { (format!("{:.0} s", results(prover).map(|(_, result)| result.cpu_seconds).sum::<f64>())) }
                }
            }
        } }
        ul.small {
            @for prover in Prover::ALL {
                @for note in distinct(results(prover).filter_map(|(_, result)| result.build_note.as_ref())) {
                    li { (prover_name(prover)) ". " (note) }
                }
            }
            @if let Some(extraction) = &evidence.extraction {
                li { "Lean's time leaves out the modules that it had already built." }
                li { (extraction.hax) ". " @if let Some(patch) = &extraction.patched { (patch) } }
            }
        }
    }
}

fn matrix(page: &Page, topic: &str) -> Markup {
    let claims: Vec<_> = page
        .evidence
        .claims()
        .filter(|(claim, _)| claim.topic == topic)
        .collect();
    let variants: Vec<_> = VARIANTS
        .into_iter()
        .filter(|variant| claims.iter().any(|(claim, _)| claim.variant() == *variant))
        .collect();
    html! {
        h3 id=(anchor(topic)) { (topic) }
        table.matrix {
            tr.heading { th { "property" } @for variant in &variants { th { (variant) } } }
            @for property in distinct(claims.iter().map(|(claim, _)| claim.property())) {
                tr {
                    th { (property) }
                    @for variant in &variants {
                        @match claims.iter().find(|(claim, _)| (claim.variant(), claim.property()) == (variant, property)) {
                            Some((claim, status)) => td id=(claim.id) data-variant=(variant) {
                                a href=(page.claim_url(&claim.id)) title=(claim.statement) { (badges(claim, status)) }
                            },
                            None => td {},
                        }
                    }
                }
            }
        }
    }
}
