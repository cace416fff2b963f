//! One variant: its flow, its stage keys and its claims.

use maud::{Markup, html};

use crate::chart::{Chart, Role};
use crate::report::evidence::distinct;
use crate::report::flow::{Flow, Message};
use crate::report::layout::{Page, badges, chart};

pub fn render(page: &Page, variant: &str, flow: Option<&Flow>) -> String {
    let claims: Vec<_> = page
        .evidence
        .claims()
        .filter(|(claim, _)| claim.variant() == variant)
        .collect();
    let body = html! {
        h1 { "Variant " code { (variant) } }
        @match flow {
            Some(flow) => (handshake(variant, flow)),
            None => p { "The four variants running together, on shared keys. Theorems about the whole specification are here too." },
        }
        (super::compromise::table(page, variant))
        @for topic in distinct(claims.iter().map(|(claim, _)| &claim.topic)) {
            h2 { (topic) }
            @for (claim, status) in claims.iter().filter(|(claim, _)| claim.topic == *topic) {
                p { (page.claim_link(&claim.id)) " " (badges(claim, status)) br; (claim.statement) }
            }
        }
    };
    page.frame(variant, &body)
}

fn handshake(variant: &str, flow: &Flow) -> Markup {
    let flights = Chart::of_handshake(flow.messages.iter().map(|message: &Message| {
        let key = message.key.as_deref().unwrap_or_default();
        let drawn = crate::Message {
            name: message.name.clone(),
            key: key.trim_end_matches(" traffic").to_owned(),
            ..Default::default()
        };
        ([Role::Client, Role::Server][message.sender], drawn)
    }));
    html! {
        p { "The diagram and the table come from an honest run of the specification. Brackets name the protecting traffic secret." }
        h2 #flow { "Flow" }
        (chart(&flights, &format!("The handshake messages of {variant}")))
        h2 #keys { "Stage keys" }
        div.scroll { table {
            tr { th { "secret" } th { "from" } th { "transcript ends with" } }
            @for key in &flow.keys {
                tr {
                    td { @if key.transcript_ends_with.is_some() { code { (key.name) } } @else { strong { (key.name) } } }
                    td { (key.inputs) }
                    td { @if let Some(last) = &key.transcript_ends_with { (last) } }
                }
            }
        } }
    }
}
