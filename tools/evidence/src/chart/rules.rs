//! The messages of a trace that records only its steps' names, as Tamarin's do.

use crate::{Message, Origin, Step, Trace};

/// What each rule of the Tamarin model reads and sends, as `key:name:detail`.
#[rustfmt::skip]
const RULES: &[(&str, &[&str], &[&str])] = &[
    ("C1_send_hello", &[], &[":ClientHello"]),
    ("C1_send_hello_stored_key", &[], &[":ClientHello:stored_auth_key"]),
    ("C1_send_hello_stored_key_mutual", &[], &[":ClientHello:stored_auth_key, early_auth", "c e hs:Certificate"]),
    ("C1_send_early_data", &[], &["c e:0-RTT data"]),
    ("C1R_retry_hello", &[":HelloRetryRequest"], &[":ClientHello"]),
    ("C1R_retry_hello_same_share", &[":HelloRetryRequest"], &[":ClientHello"]),
    ("C2_read_server_hello", &[":ServerHello"], &[]),
    ("C2_encapsulate_to_server", &[EXTENSIONS, "s hs:Certificate"], &[TO_SERVER]),
    ("C2_encapsulate_to_server_empty", &[EXTENSIONS, REQUEST, "s hs:Certificate"], &[TO_SERVER, "c ahs:Certificate:empty"]),
    ("C2_encapsulate_to_server_mutual", &[EXTENSIONS, REQUEST, "s hs:Certificate"], &[TO_SERVER, "c ahs:Certificate"]),
    ("C3_send_finished", &[], &["c ahs:Finished"]),
    ("C3_send_finished_mutual", &["s ahs:KEMEncapsulation"], &["c ahs:Finished"]),
    ("C3_send_data", &[], &["c ap:Application Data"]),
    ("C4_confirm_server", &["s ahs:Finished"], &[]),
    ("C2P_read_server_hello", &[":ServerHello:stored_auth_key"], &[]),
    ("C2P_read_server_hello_mutual", &[":ServerHello:stored_auth_key, early_auth"], &[]),
    ("C2P_confirm_server", &[EXTENSIONS, "s hs:Finished"], &[]),
    ("C2P_confirm_server_mutual", &[EXTENSIONS, "s hs:KEMEncapsulation", "s hs:Finished"], &[]),
    ("C2P_end_early_data", &[], &["c e:EndOfEarlyData"]),
    ("C2P_send_finished", &[], &["c hs:Finished"]),
    ("S1_read_hello", &[":ClientHello"], &[]),
    ("S1R_request_retry", &[], &[":HelloRetryRequest"]),
    ("S1R_read_second_hello", &[":ClientHello"], &[]),
    ("S1_answer_hello", &[], &[":ServerHello", EXTENSIONS, "s hs:Certificate"]),
    ("S1_answer_hello_mutual", &[], &[":ServerHello", EXTENSIONS, REQUEST, "s hs:Certificate"]),
    ("S2_decapsulate", &[TO_SERVER], &[]),
    ("S2_decapsulate_mutual", &[TO_SERVER], &[]),
    ("S3_encapsulate_to_client", &["c ahs:Certificate"], &["s ahs:KEMEncapsulation"]),
    ("S3_read_empty_certificate", &["c ahs:Certificate:empty"], &[]),
    ("S4_confirm_client", &["c ahs:Finished"], &["s ahs:Finished"]),
    ("S1P_answer_stored_key", &[], &[":ServerHello:stored_auth_key", EXTENSIONS, "s hs:Finished"]),
    ("S1P_answer_stored_key_mutual", &["c e hs:Certificate"], &[":ServerHello:stored_auth_key, early_auth", EXTENSIONS, "s hs:KEMEncapsulation", "s hs:Finished"]),
    ("S1P_read_early_data", &["c e:0-RTT data"], &[]),
    ("S2P_read_end_of_early_data", &["c e:EndOfEarlyData"], &[]),
    ("S2P_confirm_client", &["c hs:Finished"], &[]),
];
const EXTENSIONS: &str = "s hs:EncryptedExtensions";
const REQUEST: &str = "s hs:CertificateRequest";
const TO_SERVER: &str = "c hs:KEMEncapsulation";

/// The trace with `received` and `sent` filled in. The flight of any other step is named after it.
pub fn with_messages(trace: &Trace) -> Trace {
    let mut steps: Vec<Step> = Vec::new();
    for step in &trace.steps {
        let mut step = step.clone();
        if step.is_protocol() {
            // ProVerif's events have some of these names too, but stand for every variant at once.
            let is_rule = step.subject.starts_with('~');
            let rule = RULES.iter().find(|rule| is_rule && rule.0 == step.name);
            if let Some((_, reads, sends)) = rule {
                step.received = reads
                    .iter()
                    .map(|it| read(it, &step.inputs, &steps))
                    .collect();
                step.sent = sends.iter().map(|it| message(it)).collect();
            } else {
                step.received = step
                    .inputs
                    .iter()
                    .flat_map(|it| flight(it, &steps))
                    .collect();
                step.sent.extend(
                    step.sends
                        .then(|| message(&format!(":flight of {}", step.name))),
                );
            }
        }
        steps.push(step);
    }
    Trace { steps }
}

fn message(text: &str) -> Message {
    let mut parts = text.split(':').map(str::to_owned);
    let [key, name, detail] = [(); 3].map(|()| parts.next().unwrap_or_default());
    Message {
        key,
        name,
        detail,
        ..Message::default()
    }
}

/// The messages of the step that an input comes from.
fn sent_by(origin: &Origin, earlier: &[Step]) -> Vec<Message> {
    let Origin::Step(step) = *origin else {
        return Vec::new();
    };
    let sent = earlier.get(step).into_iter().flat_map(|step| &step.sent);
    let copy = |(place, sent): (usize, &Message)| Message {
        from: Some((step, place)),
        ..sent.clone()
    };
    sent.enumerate().map(copy).collect()
}

fn read(text: &str, inputs: &[Origin], earlier: &[Step]) -> Message {
    let wanted = message(text);
    let mut offered = inputs.iter().flat_map(|origin| sent_by(origin, earlier));
    offered
        .find(|sent| sent.name == wanted.name)
        .unwrap_or(wanted)
}

fn flight(origin: &Origin, earlier: &[Step]) -> Vec<Message> {
    let sent = sent_by(origin, earlier);
    if sent.is_empty() {
        vec![message(":a message")]
    } else {
        sent
    }
}
