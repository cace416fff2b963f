//! Which handshakes have vectors: each variant, with each algorithm, and each branch.

use kemtls_spec::profile::Kem;

use super::format::{Client, ClientAuth, Exporter, Hex, Inputs, Party, Server};
use super::pki::{self, fixed_bytes};
use crate::config::{CLIENT_RANDOMNESS, SERVER_RANDOMNESS};
use crate::names::{GROUPS, KEMS, SUITES};
use crate::{client_config, profile};

const SERVER: &str = "server.example";

pub const VARIANTS: [(&str, &str); 4] = [
    ("kemtls", "Full handshake, server authentication only"),
    ("kemtls-mutual", "Full handshake, mutual authentication"),
    ("pdk", "Pre-distributed key, server authentication only"),
    ("pdk-mutual", "Pre-distributed key, mutual authentication"),
];

type Change = fn(&mut Inputs);

/// The variant that the client sets out to run, the branch, its description and its inputs.
const BRANCHES: [(&str, &str, &str, Change); 16] = [
    (
        "kemtls",
        "retry",
        "HelloRetryRequest names another group",
        retry,
    ),
    (
        "kemtls",
        "retry-cookie",
        "HelloRetryRequest carries a cookie",
        |inputs| {
            retry(inputs);
            inputs.server.send_cookie = true;
        },
    ),
    (
        "kemtls",
        "key-update",
        "the client asks for a key update",
        |inputs| inputs.key_update = true,
    ),
    (
        "kemtls",
        "no-compatibility",
        "no session id and no ChangeCipherSpec",
        |inputs| inputs.client.compatibility_mode = false,
    ),
    ("kemtls", "alpn", "ALPN", |inputs| {
        inputs.client.party.protocols = vec!["http/1.1".into(), "h2".into()];
        inputs.server.party.protocols = vec!["h2".into(), "http/1.1".into()];
    }),
    (
        "kemtls",
        "second-certificate",
        "server_name selects the second certificate",
        |inputs| {
            inputs
                .server
                .identities
                .insert(0, pki::leaf(Kem::MlKem768, "other.example").0);
        },
    ),
    (
        "kemtls-mutual",
        "empty-certificate",
        "the client has no certificate (P8)",
        |inputs| {
            inputs.client.identity = None;
            inputs.server.client_auth = ClientAuth::Optional;
        },
    ),
    ("pdk", "early-data", "0-RTT is accepted", early_data),
    (
        "pdk",
        "early-data-declined",
        "0-RTT is declined and skipped (P10)",
        |inputs| {
            early_data(inputs);
            inputs.server.accept_early_data = false;
        },
    ),
    (
        "pdk",
        "fallback",
        "the stored key is unknown (P12)",
        unknown_key,
    ),
    (
        "pdk-mutual",
        "early-data",
        "the early Certificate and 0-RTT are accepted",
        early_data,
    ),
    (
        "pdk-mutual",
        "early-auth-declined",
        "the early Certificate is declined, and 0-RTT with it (P11)",
        |inputs| {
            early_data(inputs);
            inputs.server.client_auth = ClientAuth::Off;
        },
    ),
    (
        "pdk-mutual",
        "fallback",
        "the stored key is unknown, so the early Certificate is skipped (P12)",
        unknown_key,
    ),
    (
        "pdk-mutual",
        "other-suite",
        "the server selects the second suite, and falls back (P9, P12)",
        |inputs| {
            inputs.server.party.suites.remove(0);
        },
    ),
    (
        "pdk",
        "retry",
        "HelloRetryRequest ends 0-RTT and keeps the stored key (P13)",
        |inputs| {
            early_data(inputs);
            retry(inputs);
        },
    ),
    (
        "pdk-mutual",
        "retry",
        "HelloRetryRequest drops the early Certificate, so the server falls back (P12, P13)",
        retry,
    ),
];

fn retry(inputs: &mut Inputs) {
    inputs.server.party.groups.remove(0);
}

fn early_data(inputs: &mut Inputs) {
    inputs.client.early_data = Some(Hex("early data".into()));
    inputs.server.accept_early_data = true;
}

fn unknown_key(inputs: &mut Inputs) {
    inputs.client.stored_key = Some(pki::leaf(Kem::MlKem768, "retired.example").1);
}

pub struct Case {
    pub id: String,
    pub description: String,
    pub inputs: Inputs,
}

/// The four variants come first.
pub fn all() -> Vec<Case> {
    let mut cases: Vec<_> = VARIANTS
        .iter()
        .map(|(variant, _)| case(variant, None, Kem::MlKem768, |_| ()))
        .collect();
    for (variant, branch, description, change) in BRANCHES {
        cases.push(case(
            variant,
            Some((branch, description)),
            Kem::MlKem768,
            change,
        ));
    }
    for (variant, _) in VARIANTS {
        let mut add = |kind: &str, name: &str, kem, change: &dyn Fn(&mut Party)| {
            let branch = format!("{kind}-{}", name.to_lowercase().replace('_', "-"));
            cases.push(case(
                variant,
                Some((&branch, &format!("{kind} {name}"))),
                kem,
                |inputs| {
                    change(&mut inputs.client.party);
                    change(&mut inputs.server.party);
                },
            ));
        };
        for &(_, name) in &GROUPS[1..] {
            add("group", name, Kem::MlKem768, &|party| {
                party.groups = vec![name.into()]
            });
        }
        for &(_, name) in &SUITES[1..] {
            add("suite", name, Kem::MlKem768, &|party| {
                party.suites = vec![name.into()]
            });
        }
        for &(kem, name) in &KEMS[1..] {
            add("kem", name, kem, &|_| ());
        }
    }
    cases
}

fn case(
    variant: &str,
    branch: Option<(&str, &str)>,
    kem: Kem,
    change: impl FnOnce(&mut Inputs),
) -> Case {
    let summary = VARIANTS
        .iter()
        .find(|(id, _)| *id == variant)
        .map_or("", |&(_, summary)| summary);
    let (id, description) = match branch {
        Some((branch, detail)) => (
            format!("{variant}.{branch}"),
            format!("{summary}: {detail}"),
        ),
        None => (variant.into(), summary.into()),
    };
    let mutual = variant.ends_with("mutual");
    let (server_identity, server_key) = pki::leaf(kem, SERVER);
    let mut inputs = Inputs {
        trust_anchor: pki::trust_anchor(),
        time: pki::TIME,
        client: Client {
            party: party(&id, "client", &CLIENT_RANDOMNESS),
            server_name: SERVER.into(),
            compatibility_mode: true,
            identity: mutual.then(|| pki::leaf(kem, "client.example").0),
            stored_key: variant.starts_with("pdk").then_some(server_key),
            early_auth: true,
            early_data: None,
        },
        server: Server {
            party: party(&id, "server", &SERVER_RANDOMNESS),
            identities: vec![server_identity],
            client_auth: if mutual {
                ClientAuth::Required
            } else {
                ClientAuth::Off
            },
            accept_early_data: false,
            send_cookie: false,
        },
        key_update: false,
        exporter: Exporter {
            label: "EXPERIMENTAL test vector".into(),
            context: Hex("context".into()),
            length: 32,
        },
    };
    change(&mut inputs);
    Case {
        id,
        description,
        inputs,
    }
}

fn party(id: &str, role: &str, fields: &[(&str, usize)]) -> Party {
    let defaults = client_config(&profile::standard(), SERVER);
    let draw = |&(field, length): &(&str, usize)| {
        (
            field.into(),
            Hex(fixed_bytes(&format!("{id} {role} {field}"), length)),
        )
    };
    Party {
        suites: SUITES.iter().map(|&(_, name)| name.into()).collect(),
        groups: GROUPS
            .iter()
            .filter(|(group, _)| defaults.groups.0.contains(group))
            .map(|&(_, name)| name.into())
            .collect(),
        kems: KEMS.iter().map(|&(_, name)| name.into()).collect(),
        ca_signatures: defaults.ca_schemes.0,
        protocols: Vec::new(),
        randomness: fields.iter().map(draw).collect(),
        data: Hex(format!("{role} data").as_str().into()),
    }
}
