//! Runs as queries about the processes of `models/proverif/lib`.

mod branches;
mod terms;

use std::collections::{BTreeMap, BTreeSet};

use kemtls_spec::key_schedule::Role;
use kemtls_spec::server::ClientAuth;

pub use self::branches::branches;
use self::terms::{ABSENT, Layout, Printer, certificate, constant, names, offer, party};
use crate::tie::case::{Case, KEM, SPARE_KEM};
use crate::tie::notation::{EARLY_LABELS, HEADER, Text, algorithm, role_name, wrap};
use crate::tie::run::{Sent, Side};
use crate::tie::term::{Leaf, Party};

/// The event of each step that sends, with the places in its flight.
const CLIENT_STEPS: [(&str, Layout); 5] = [
    (
        "C1_send_hello",
        &[&["ClientHello"], &["Certificate"], &["data"]],
    ),
    ("C1R_retry_hello", &[&["ClientHello"]]),
    (
        "C2_encapsulate_to_server",
        &[&["KEMEncapsulation"], &["Certificate"]],
    ),
    ("C3_send_finished", &[&["Finished"], &["data"]]),
    (
        "C2P_confirm_server",
        &[&["EndOfEarlyData"], &["Finished"], &["data"]],
    ),
];
const SERVER_STEPS: [(&str, Layout); 5] = [
    ("S1R_request_retry", &[&["HelloRetryRequest"]]),
    (
        "S1_answer_hello",
        &[
            &["ServerHello"],
            &["EncryptedExtensions", "CertificateRequest", "Certificate"],
        ],
    ),
    ("S3_encapsulate_to_client", &[&["KEMEncapsulation"]]),
    ("S4_confirm_client", &[&["Finished"]]),
    (
        "S1P_answer_stored_key",
        &[
            &["ServerHello"],
            &["EncryptedExtensions", "KEMEncapsulation", "Finished"],
        ],
    ),
];

fn header(name: &str, network: &str) -> String {
    let libraries = format!(
        "crypto network/{network} records/sealed messages kem/standard design/drafts key_schedule pki \
         attacker/key_compromise session finish client server"
    );
    let flags = libraries.split(' ').map(|it| format!("-lib lib/{it} "));
    let flags: Vec<_> = flags.collect();
    let lines = flags
        .chunks(3)
        .map(|it| format!("     {}\\\n", it.concat()));
    let lines: String = lines.collect();
    format!("(* proverif \\\n{lines}     tie/{name}.pv\n*)\n\n(* {HEADER} *)\n")
}

/// A side's steps that are still to come, in order.
struct Steps(std::vec::IntoIter<(&'static str, Layout)>);

impl Steps {
    /// A step's code says which kind of handshake it belongs to.
    fn of(side: &Side) -> Self {
        let outcome = side.outcome();
        let mut steps = all_steps(side.role).to_vec();
        steps.retain(
            |(step, _)| match step.split('_').next().unwrap_or_default() {
                "C1" => true,
                "C1R" | "S1R" => outcome.retried,
                code => code.ends_with('P') == outcome.stored_key,
            },
        );
        Self(steps.into_iter())
    }

    /// The steps that send these messages, each with its flight.
    fn sending(
        &mut self,
        printer: &mut Printer,
        mut unsent: &[Sent],
    ) -> Result<Vec<(&'static str, String)>, String> {
        let mut flights = Vec::new();
        while let Some(sent) = unsent.first() {
            let lacking = || format!("the model has no step that sends {} there", sent.kind());
            let (step, layout) = self.0.next().ok_or_else(lacking)?;
            flights.extend(printer.flight(layout, &mut unsent)?.map(|it| (step, it)));
        }
        Ok(flights)
    }
}

fn all_steps(role: Role) -> [(&'static str, Layout); 5] {
    match role {
        Role::Client => CLIENT_STEPS,
        Role::Server => SERVER_STEPS,
    }
}

/// The arguments of the model's party with this case's configuration, taking every branch. Retry is on
/// only where the hellos call for it, since it multiplies ProVerif's clauses.
fn arguments(case: &Case, role: Role, id: &str) -> Text {
    let (client, server) = (case.client, case.server);
    let retry = server.group != client.groups[0]
        || case.refused && role == Role::Server && case.flights == 1;
    Ok(match role {
        Role::Client => {
            let is_mutual = client.early_auth && client.certificate.is_some();
            let server_name = match client.by_address {
                true => ABSENT.into(),
                false => format!("host_name({})", party(client.wants)),
            };
            format!(
                "({id}, C, long_term_key(C), {}, {}, {}, {}, {}, {}, true, {retry}, {}, strong)",
                client.certificate.map_or(ABSENT.into(), certificate),
                party(client.wants),
                client
                    .stored_key
                    .map_or(ABSENT.into(), |it| certificate(Leaf::of(it))),
                variant(client.stored_key.is_some(), is_mutual),
                server_name,
                client.early_data,
                offer(client.suites, client.groups)?,
            )
        }
        Role::Server => format!(
            "({id}, S, long_term_key(S), {}, {}, kems_of({}, {}), {}, true, {retry}, {}, {}, {})",
            variant(true, server.client_auth != ClientAuth::Off),
            server.client_auth == ClientAuth::Optional,
            server.kem == KEM,
            server.kem == SPARE_KEM,
            server.early_data,
            server.send_cookie,
            algorithm(server.suite),
            algorithm(server.group),
        ),
    })
}

fn variant(uses_stored_key: bool, is_mutual: bool) -> String {
    let kind = if uses_stored_key { "pdk" } else { "kemtls" };
    format!("{kind}{}", if is_mutual { "_mutual" } else { "" })
}

fn parties() -> String {
    let [client, server] = [Party::Client, Party::Server].map(party);
    format!("  let C = {client} in\n  let S = {server} in\n")
}

fn definitions(printer: &Printer) -> String {
    let define = |(name, text)| format!("  let {name} = {text} in\n");
    printer.definitions.iter().map(define).collect()
}

pub fn honest_run(case: &Case, sides: &[Side; 2]) -> Text {
    let mut printer = Printer {
        variables: Some(BTreeMap::new()),
        ..Printer::default()
    };
    printer.definitions.learn(sides);
    let (mut run, mut more) = (Vec::new(), Vec::new());
    for side in sides {
        events(&mut printer, side, &mut run, &mut more)?;
    }
    let variables = printer.variables.iter().flatten();
    let variables: Vec<_> = variables
        .map(|(name, kind)| format!("{name}: {kind}"))
        .collect();
    // The four variants run as the scenarios of their claims start them.
    let name = variant(
        case.client.stored_key.is_some(),
        case.client.certificate.is_some(),
    );
    let processes = if name == case.name.replace('-', "_") {
        format!(
            "Client(C, long_term_key(C), S, certificate_of(S), {name})\n  \
             | Server(S, long_term_key(S), {name})"
        )
    } else {
        format!(
            "(new c[]: session; ConfiguredClient{})\n  | (new s[]: session; ConfiguredServer{})",
            arguments(case, Role::Client, "c")?,
            arguments(case, Role::Server, "s")?
        )
    };
    Ok(format!(
        "{}\nset preciseActions = true.\n\nconst client_id, server_id: bitstring.\n\n\
         (* False means that a run has every event before the arrow, and none after it. *)\n\
         query {};\n{}\n  {}\n  ==> {}.\n\nprocess\n{}  ( {processes} )\n",
        header(case.name, "open"),
        wrap(variables.join(",\0").split('\0'), "      "),
        definitions(&printer),
        run.join(" &&\n  "),
        more.join("\n   || "),
        parties(),
    ))
}

/// Adds to `run` the events that must occur, and to `more` those that must not.
fn events(
    printer: &mut Printer,
    side: &Side,
    run: &mut Vec<String>,
    more: &mut Vec<String>,
) -> Result<(), String> {
    let role = role_name(side.role);
    let session = match side.role {
        Role::Client => printer.variable("claim_specification_run", "session"),
        Role::Server => printer.variable("server_session", "session"),
    };
    let messages: Vec<_> = side.sent().flatten().cloned().collect();
    let flights = Steps::of(side).sending(printer, &messages)?;
    for (step, _) in all_steps(side.role) {
        match flights.iter().find(|(taken, _)| *taken == step) {
            Some((_, flight)) => run.push(format!("event({step}({session}, {flight}))")),
            None => {
                let any = printer.variable("any_flight", "bitstring");
                more.push(format!("event({step}({session}, {any}))"));
            }
        }
    }

    let agreed = printer.variable("agreed", "parameters");
    let mut labels = BTreeSet::from(EARLY_LABELS);
    for (label, key) in &side.keys {
        let terms::Accepted {
            stage,
            names,
            log,
            key,
        } = printer.accepted(side, key)?;
        let parameters = match stage {
            "early" => printer.variable(&format!("{role}_early_parameters"), "parameters"),
            _ => agreed.clone(),
        };
        run.push(format!(
            "event(Accept(view({session}, {names}, {parameters}), {stage}_stage, {}, {log}, {key}))",
            constant(label)
        ));
        labels.insert(label);
    }
    // The events that the claims start from.
    for event in ["VerifiedFinished", "SentFinished"] {
        let [log, keys] = ["log", "keys"]
            .map(|it| printer.variable(&format!("{role}_{event}_{it}"), "bitstring"));
        let names = names(side.role, side.has_ssc());
        run.push(format!(
            "event({event}(view({session}, {names}, {agreed}), {log}, {keys}))"
        ));
    }

    let any = [
        ("own", "name"),
        ("peer", "name"),
        ("parameters", "parameters"),
        ("stage", "stage"),
        ("label", "label"),
        ("log", "bitstring"),
        ("key", "symkey"),
    ];
    let [own, peer, parameters, stage, label, log, key] =
        any.map(|(field, kind)| printer.variable(&format!("any_{field}"), kind));
    let others = labels
        .iter()
        .map(|known| format!("&& {label} <> {}", constant(known)));
    more.push(format!(
        "(event(Accept(view({session}, {role}, {own}, {peer}, {parameters}), {stage}, {label}, {log}, {key}))\n       {})",
        wrap(others, "       ")
    ));
    Ok(())
}
