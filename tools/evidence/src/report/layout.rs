//! The frame of every page, and the pieces that pages share. `maud` escapes all text.

use maud::{DOCTYPE, Markup, PreEscaped, html};

use crate::chart::Chart;
use crate::report::evidence::Evidence;
use crate::report::excerpt::Excerpt;
use crate::report::{DRAFTS, TITLE};
use crate::{Claim, Kind, Outcome, Prover, Status, Verdict};

/// One file of the site. Links are relative, so that it opens from a file.
pub struct Page<'a> {
    pub evidence: &'a Evidence,
    pub path: String,
}

impl Page<'_> {
    pub fn link(&self, target: &str) -> String {
        "../".repeat(self.path.matches('/').count()) + target
    }

    pub fn claim_url(&self, id: &str) -> String {
        self.link(&format!("claims/{id}.html"))
    }

    pub fn claim_link(&self, id: &str) -> Markup {
        html! { a href=(self.claim_url(id)) { code { (id) } } }
    }

    pub fn source_url(&self, path: &str) -> String {
        self.link(&format!("source/{path}.html"))
    }

    /// A link to a page of proofs-notes/, or its plain title if this project has none.
    pub fn note_link(&self, note: &str, title: &str) -> Markup {
        html! {
            @if self.evidence.notes.contains_key(note) { a href=(self.link(&format!("notes/{note}.html"))) { (title) } }
            @else { (title) }
        }
    }

    pub fn excerpt(&self, excerpt: &Excerpt) -> Markup {
        let Excerpt {
            path,
            first_line,
            text,
        } = excerpt;
        let last_line = first_line + text.matches('\n').count();
        html! {
            figure {
                figcaption { a href={ (self.source_url(path)) "#L" (first_line) } { (path) ", lines " (first_line) "–" (last_line) } }
                pre { (text) }
            }
        }
    }

    pub fn frame(&self, title: &str, body: &Markup) -> String {
        let problems = &self.evidence.problems;
        html! {
            (DOCTYPE)
            html lang="en" {
                head {
                    meta charset="utf-8";
                    meta name="viewport" content="width=device-width, initial-scale=1";
                    title { @if title != TITLE { (title) " · " } (TITLE) }
                    link rel="stylesheet" href=(self.link("style.css"));
                }
                body {
                    nav {
                        a href=(self.link("index.html")) { strong { "kemtls" } }
                        a href=(self.link("index.html#findings")) { "Findings" }
                        (self.note_link("primer", "Primer"))
                        a href=(self.link("index.html#claims")) { "Claims" }
                        a href=(self.link("index.html#variants")) { "Variants" }
                        a href=(self.link("mutants.html")) { "Mutants" }
                        a href=(self.link("index.html#notes")) { "Notes" }
                        form action=(self.link("search.html")) role="search" {
                            input #query type="search" name="q" placeholder="Search" aria-label="Search the report";
                        }
                    }
                    main {
                        @if !problems.is_empty() {
                            p.alarm { "Do not cite this report: " a href=(self.link("index.html#problems")) { "its audit fails" } "." }
                        }
                        (body)
                    }
                    footer {
                        "About " (DRAFTS) ". "
                        @match &self.evidence.revision {
                            Some(revision) => { "Commit " code { (revision.commit) } @if revision.modified { ", with uncommitted changes" } "." }
                            None => "Commit unknown.",
                        }
                    }
                }
            }
        }
        .into_string()
    }
}

pub fn prover_name(prover: Prover) -> &'static str {
    match prover {
        Prover::Tamarin => "Tamarin",
        Prover::ProVerif => "ProVerif",
        Prover::Lean => "Lean",
    }
}

/// A word and a style for a verdict. Colour is never the only sign.
pub fn verdict(result: &Outcome, expected: Verdict, kind: Kind) -> (&'static str, &'static str) {
    let word = match (result.verdict, kind) {
        _ if result.stale => "stale",
        (Verdict::Holds, Kind::Witness) => "runs",
        (Verdict::Holds, _) => "holds",
        (Verdict::Attack, _) => "attack",
        (Verdict::Unknown, _) => "unknown",
    };
    (word, if result.is(expected) { word } else { "wrong" })
}

/// What one prover says about a claim, if the ledger mentions that prover.
pub fn standing(
    claim: &Claim,
    status: &Status,
    prover: Prover,
) -> Option<(&'static str, &'static str)> {
    match status.result(prover) {
        Some(result) => Some(verdict(result, claim.expected, claim.kind)),
        None if status.open.contains_key(&prover) => Some(("open", "open")),
        None => status
            .absent
            .contains_key(&prover)
            .then_some(("n/a", "absent")),
    }
}

/// A chart in both its forms.
pub fn chart(chart: &Chart, title: &str) -> Markup {
    html! {
        (PreEscaped(chart.svg(title)))
        details { summary { "As ASCII art, for a draft" } pre { (chart.text()) } }
    }
}

pub fn badge((word, style): (&str, &str)) -> Markup {
    html! { span class={ "badge " (style) } { (word) } }
}

/// Each prover's initial with its verdict.
pub fn badges(claim: &Claim, status: &Status) -> Markup {
    html! {
        @for prover in Prover::ALL {
            @if let Some((word, style)) = standing(claim, status, prover) {
                span class={ "badge " (style) } title={ (prover_name(prover)) ": " (word) } { b { (prover_name(prover)[..1]) } " " (word) } " "
            }
        }
    }
}
