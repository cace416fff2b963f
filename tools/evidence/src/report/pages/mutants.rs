//! The kill matrix, one mutant at a time.

use maud::{Markup, html};

use crate::report::evidence::distinct;
use crate::report::layout::{Page, badge, prover_name, verdict};
use crate::{Kind, Prover, Verdict};

pub fn render(page: &Page) -> String {
    let names = distinct(
        page.evidence
            .mutants
            .iter()
            .map(|(_, mutant)| mutant.name.as_str()),
    );
    let body = html! {
        h1 { "Mutants" }
        p {
            "A claim could hold only because the model is wrong. So each one is also run on broken models, or against a "
            "stronger attacker, where the prover must find an attack. A blank cell was not run. "
            "Lean's mutants are bugs in the Rust specification. Each breaks a proof, and has a checked counterexample to the claim's "
            "theorem, which covers all variants at once."
        }
        ul.inline { @for name in &names { li { a href={ "#" (name) } { code { (name) } } } } }
        @for name in names { (mutant(page, name)) }
    };
    page.frame("Mutants", &body)
}

fn mutant(page: &Page, name: &str) -> Markup {
    let versions: Vec<_> = page
        .evidence
        .mutants
        .iter()
        .filter(|(_, mutant)| mutant.name == name)
        .collect();
    let kills: Vec<_> = page
        .evidence
        .kills
        .iter()
        .filter(|kill| kill.mutant == name)
        .collect();
    html! {
        h2 id=(name) { code { (name) } }
        @for description in distinct(versions.iter().map(|(_, mutant)| &mutant.description)) { p { (description) } }
        div.scroll { table {
            tr { th { "claim" } @for prover in Prover::ALL { th { (prover_name(prover)) } } }
            @for claim in distinct(kills.iter().map(|kill| &kill.claim)) {
                tr {
                    td { (page.claim_link(claim)) }
                    @for prover in Prover::ALL {
                        @let kill = kills.iter().find(|kill| (&kill.claim, kill.outcome.prover) == (claim, prover));
                        td { @if let Some(kill) = kill { (badge(verdict(&kill.outcome, Verdict::Attack, Kind::Safety))) } }
                    }
                }
            }
        } }
        details {
            summary { "The edits" }
            @for (prover, mutant) in versions {
                @for edit in &mutant.edits {
                    figure {
                        figcaption { @if *prover != Prover::Lean { "models/" (prover) "/" } (edit.file) }
                        pre { del { (edit.find) } "\n" ins { (edit.replace) } }
                    }
                }
            }
        }
    }
}
