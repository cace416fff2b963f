//! One variant's minimal sets of revealed keys.

use maud::{Markup, html};

use crate::report::layout::Page;
use crate::{Property, Reveal};

pub fn table(page: &Page, variant: &str) -> Markup {
    let properties = &page.evidence.compromise[variant];
    let links = |ids: &[String]| html! { @for id in ids { (page.claim_link(id)) " " } };
    let is_established = |property: &Property| {
        let mut claims = page.evidence.claims();
        claims.all(|(claim, status)| {
            property.claims().all(|id| *id != claim.id) || status.is_established()
        })
    };
    html! {
        @if !properties.is_empty() {
            h2 #compromise { "Which compromises break what" }
            p { (Reveal::LEGEND) }
            div.scroll { table {
                tr { th { "property" } th { "minimal sets, and their attacks" } th { "no other set" } }
                @for property in properties {
                    tr {
                        td {
                            (property.name)
                            @if !is_established(property) { br; strong { "Not established by the records." } }
                        }
                        td { @for set in &property.sets { p { strong { (set) } ": " (links(&set.attacks)) } } }
                        td { (links(&property.bound)) }
                    }
                }
            } }
        }
    }
}
