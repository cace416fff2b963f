//! The findings on the front page, and the way from a claim to its finding and remedy.

use maud::{Markup, html};

use super::notes;
use crate::report::layout::Page;
use crate::report::sections::{FINDINGS, Section};
use crate::{Claim, Verdict};

pub fn overview(page: &Page) -> Markup {
    let evidence = page.evidence;
    // The first section is the page's title.
    let sections = evidence
        .sections
        .iter()
        .filter(|it| it.note == FINDINGS)
        .skip(1);
    let attacks = |finding: &Section| {
        let claims = evidence.ledger.claims.iter();
        let attacks =
            claims.filter(|claim| claim.expected == Verdict::Attack && finding.cites(claim));
        attacks.collect::<Vec<_>>()
    };
    html! {
        h2 #findings { "Findings" }
        ul.findings {
            @for section in sections {
                li {
                    @if section.is_finding() {
                        (link(page, section))
                        @for claim in attacks(section) { p.small { "Attack: " (page.claim_link(&claim.id)) } }
                        @if !section.quotes.is_empty() { details { summary.small { "Remedy" } (remedy(page, section)) } }
                    } @else {
                        strong { (link(page, section)) }
                    }
                }
            }
        }
    }
}

pub fn of_claim(page: &Page, claim: &Claim) -> Markup {
    let citing = page
        .evidence
        .sections
        .iter()
        .filter(|section| section.cites(claim));
    let (findings, others): (Vec<_>, Vec<_>) = citing.partition(|section| section.is_finding());
    html! {
        @if !findings.is_empty() { h2 #finding { "Finding and remedy" } }
        @for finding in &findings { p { (link(page, finding)) } (remedy(page, finding)) }
        @if findings.is_empty() && claim.expected == Verdict::Attack {
            p { "No finding cites this attack, so no remedy is proposed for it." }
        }
        @if !others.is_empty() {
            p { "Discussed in: " @for (index, section) in others.iter().enumerate() { @if index > 0 { " · " } (link(page, section)) } }
        }
    }
}

fn link(page: &Page, section: &Section) -> Markup {
    html! { a href=(page.link(&section.target())) { (section.heading) } }
}

fn remedy(page: &Page, finding: &Section) -> Markup {
    let parts = finding.quotes.iter().chain(&finding.results);
    html! { @for part in parts { (notes::fragment(page, part)) } }
}
