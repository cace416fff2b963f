//! What the specification did in a case, so that a report shows what was reached.

use kemtls_oracle::names::{GROUPS, SUITES};

use crate::difftest::case::Case;
use crate::difftest::conversation::Logs;
use crate::difftest::protocol::{ClientAuth, Session};
use crate::role::Role;
use crate::tls::named;

pub fn reached(case: &Case, logs: &Logs) -> Vec<String> {
    let mut tags: Vec<String> = logs
        .applied
        .iter()
        .map(|kind| format!("flight {kind}"))
        .collect();
    tags.extend(
        case.forgery
            .iter()
            .map(|_| "flight forged by its sender".into()),
    );
    if tags.is_empty() {
        tags.push("flight honest".into());
    }
    for role in Role::BOTH {
        let mut states: Vec<_> = logs
            .replies(role)
            .filter_map(|reply| reply.state.as_ref())
            .collect();
        states.dedup();
        tags.extend(
            states
                .iter()
                .map(|state| format!("state {} {state}", role.name())),
        );
        let alert = logs
            .replies(role)
            .next_back()
            .and_then(|reply| reply.alert_sent);
        tags.extend(alert.map(|alert| format!("alert {}", kemtls::Alert(alert))));
    }
    let session = |role| logs.replies(role).find_map(|reply| reply.session.as_ref());
    if let (Some(client), Some(_)) = (session(Role::Client), session(Role::Server)) {
        tags.extend(completed(case, client));
    }
    tags.sort();
    tags.dedup();
    tags
}

/// `session` is the client's.
fn completed(case: &Case, session: &Session) -> Vec<String> {
    let (client, pdk) = (&case.client, session.variant.starts_with("pdk"));
    let mutual = session.variant.ends_with("mutual");
    let presented = case
        .credentials(Role::Server)
        .into_iter()
        .find(|credential| {
            credential
                .material(Role::Server)
                .identity
                .certified
                .chain
                .first()
                == session.peer_certificate.as_ref()
        });
    let mut tags = vec![
        format!("variant {}", session.variant),
        format!("suite {}", named(&SUITES, session.suite)),
        format!("group {}", named(&GROUPS, session.group)),
    ];
    tags.extend(
        presented
            .or(client.stored_key)
            .map(|key| format!("server key {}", key.kem.name())),
    );
    tags.extend(
        client
            .credential
            .filter(|_| mutual)
            .map(|key| format!("client key {}", key.kem.name())),
    );

    let stored = client.stored_key.is_some();
    let early_certificate = stored && client.early_auth && client.credential.is_some();
    let branches = [
        (session.retried, "retry"),
        (
            session.retried && case.server.send_cookie,
            "retry with a cookie",
        ),
        (session.retried && pdk, "retry with a stored key"),
        (stored && !pdk, "fallback"),
        (session.early_data_accepted, "0-RTT accepted"),
        (
            stored && client.early_data && !session.early_data_accepted,
            "0-RTT declined",
        ),
        (
            early_certificate && pdk && !mutual,
            "early Certificate declined",
        ),
        (
            case.server.client_auth == ClientAuth::Optional && !pdk && !mutual,
            "empty Certificate",
        ),
        (session.protocol.is_some(), "ALPN"),
        (
            presented.is_some_and(|chosen| chosen != case.server.credential),
            "second certificate",
        ),
    ];
    tags.extend(
        branches
            .iter()
            .filter(|(taken, _)| *taken)
            .map(|(_, branch)| format!("branch {branch}")),
    );
    tags
}
