//! Every finding, claim and section of the notes on one page, which a script filters.

use maud::{Markup, PreEscaped, html};

use super::notes;
use crate::report::layout::{Page, badges};
use crate::report::sections::Section;

const PREVIEW_WORDS: usize = 30;

pub fn render(page: &Page) -> String {
    let evidence = page.evidence;
    let (findings, others): (Vec<_>, Vec<_>) =
        evidence.sections.iter().partition(|it| it.is_finding());
    let body = html! {
        h1 { "Search" }
        p #count role="status" { "Without JavaScript this page lists everything; use your browser's search." }
        ul.findings #entries {
            @for finding in findings { (section(page, finding)) }
            @for (claim, status) in evidence.claims() {
                li data-text=(claim.topic) { (page.claim_link(&claim.id)) " " (badges(claim, status)) p.small { (claim.statement) } }
            }
            @for other in others { (section(page, other)) }
        }
        script { (PreEscaped(include_str!("search.js"))) }
    };
    page.frame("Search", &body)
}

fn section(page: &Page, section: &Section) -> Markup {
    let words: Vec<_> = section.text.split_whitespace().collect();
    let note = notes::title(&page.evidence.notes[&section.note]);
    html! {
        li data-text=(section.text) {
            a href=(page.link(&section.target())) { @if note != section.heading && !section.is_finding() { (note) ": " } (section.heading) }
            p.small { (words[..words.len().min(PREVIEW_WORDS)].join(" ")) @if words.len() > PREVIEW_WORDS { " …" } }
        }
    }
}
