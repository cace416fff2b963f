//! One variant: its flow, its stage keys and its claims.

use maud::{Markup, html};

use crate::report::chart::{Chart, Row};
use crate::report::evidence::distinct;
use crate::report::flow::{Flow, Message};
use crate::report::layout::{Page, badges};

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
    let row = |message: &Message| Row::Message {
        from: message.sender,
        to: 1 - message.sender,
        text: message.key.as_ref().map_or(message.name.clone(), |key| {
            format!("[{}] {}", key.trim_end_matches(" traffic"), message.name)
        }),
    };
    let chart = Chart {
        lanes: vec!["Client".into(), "Server".into()],
        attacker: None,
        rows: flow.messages.iter().map(row).collect(),
    };
    html! {
        p { "The diagram and the table come from an honest run of the specification. Brackets name the protecting traffic secret." }
        h2 #flow { "Flow" }
        (chart.render(&format!("The handshake messages of {variant}")))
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
