//! Each case as a script that talks to one party of the model, over wires of their own.

use kemtls_spec::key_schedule::Role;
use kemtls_spec::output::Epoch;

use super::terms::{ABSENT, Layout, Printer, party};
use super::{Steps, arguments, header};
use crate::tie::case::Case;
use crate::tie::notation::{Text, wrap};
use crate::tie::run::{Move, Sent, Side};
use crate::tie::term::Party;

const DECLARATIONS: &str = "
const client_id, server_id, stranger_id, junk: bitstring.
const junk_ciphertext: ciphertext.

event Took(session, session).
event Sent(session, bitstring).
event MaySend(session, bitstring).
event MayAccept(session, role, name, name, symkey).
event MayReadEarlyData(session).

let Listen(id: session) = ! in(outbox(id), flight: bitstring); event Sent(id, flight).

(* A session is named by its party's configuration and its case. Its script starts it. *)
fun run(nat, bitstring): session [data].
free start: channel [private].
not attacker(start).

(* In no case does a party do more than the specification. It may derive all three early keys. *)
query claim_only_flights, claim_only_keys, claim_only_early_data: session, r: role, me, peer: name,
      p: parameters, st: stage, use: label, flight, log, data: bitstring, k: symkey;

  event(Sent(claim_only_flights, flight)) ==> event(MaySend(claim_only_flights, flight));

  event(Accept(view(claim_only_keys, r, me, peer, p), st, use, log, k))
  ==> st = early_stage || event(MayAccept(claim_only_keys, r, me, peer, k));

  event(ReadEarlyData(view(claim_only_early_data, r, me, peer, p), data))
  ==> event(MayReadEarlyData(claim_only_early_data)).
";

pub fn branches(runs: &[(Case, [Side; 2])]) -> Text {
    let mut printer = Printer::default();
    let (mut ids, mut claims, mut queries, mut scripts) = (vec![], vec![], vec![], vec![]);
    let mut launched = Vec::new();
    for (case, sides) in runs {
        let Some(side) = sides.iter().find(|side| case.subject == Some(side.role)) else {
            continue;
        };
        printer.definitions.learn(sides);
        // Cases with one configuration share a process, since ProVerif expands the model for each.
        let process = match side.role {
            Role::Client => "ConfiguredClient",
            Role::Server => "ConfiguredServer",
        };
        let party = format!("{process}{}", arguments(case, side.role, "id")?);
        let number = launched
            .iter()
            .position(|it| *it == party)
            .unwrap_or_else(|| {
                launched.push(party);
                launched.len() - 1
            });
        let (id, claim) = (
            format!("run({number}, {})", case.title()),
            format!("claim_takes_{}", case.title()),
        );
        let finished =
            format!(" &&\n  event(Finished(view({id}, r, me, peer, p), log, c_ap, s_ap))");
        let finished = side.connected.as_ref().map_or("", |_| &finished);
        // A server that refuses the first hello has taken nothing.
        if !matches!(side.moves[0], Move::Refuses(_)) {
            queries.push(format!("  event(Took({id}, {claim})){finished}"));
            claims.push(claim + ",");
        }
        scripts.push(format!(
            "{}\n    out(start, {id});\n    {}",
            permissions(&mut printer, side, &id)?.join("\n    "),
            script(&mut printer, side, &id)?.join(";\n    "),
        ));
        ids.push(case.title());
    }
    let launch = |(number, party)| {
        format!(
            "! in(start, run(={number}, case)); let id = run({number}, case) in (Listen(id) |\n    {party})"
        )
    };
    let parties_and_scripts = launched.iter().enumerate().map(launch).chain(scripts);
    Ok(format!(
        "{}{DECLARATIONS}\nconst {}: bitstring.\n\n\
         (* False means that the party sends what the specification does, and is given every input. *)\n\
         query {}\n      unused: session, r: role, me, peer: name, p: parameters, log: bitstring, c_ap, s_ap: symkey;\n\n\
         {}.\n\n{}\nprocess\n  (\n    {}\n  )\n",
        header("branches", "scripted"),
        wrap(ids.join(",\0").split('\0'), "      "),
        wrap(claims, "      "),
        queries.join(";\n"),
        macros(&printer),
        parties_and_scripts
            .collect::<Vec<_>>()
            .join("\n  ) | (\n    "),
    ))
}

/// As `let`s, these would make ProVerif copy the whole process once for each, in every trace.
fn macros(printer: &Printer) -> String {
    let [client, server] = [Party::Client, Party::Server].map(party);
    let define = |(name, text)| format!("letfun {name} = {text}.\n");
    let terms: String = printer.definitions.iter().map(define).collect();
    format!("letfun C = {client}.\nletfun S = {server}.\n{terms}")
}

/// What the specification does in this case, and so the model may.
fn permissions(printer: &mut Printer, side: &Side, id: &str) -> Result<Vec<String>, String> {
    let mut events = Vec::new();
    let mut steps = Steps::of(side);
    for flight in side.sent() {
        for (_, flight) in steps.sending(printer, flight)? {
            let flight = printer.definitions.name("flight", flight);
            events.push(format!("event MaySend({id}, {flight});"));
        }
    }
    for (_, key) in &side.keys {
        let accepted = printer.accepted(side, key)?;
        if accepted.stage != "early" {
            events.push(format!(
                "event MayAccept({id}, {}, {});",
                accepted.names, accepted.key
            ));
        }
    }
    if side.role == Role::Server && side.outcome().early_data {
        events.push(format!("event MayReadEarlyData({id});"));
    }
    Ok(events)
}

/// Gives each input, and waits for each answer. After a refused record comes the rest of its flight,
/// which a model that lacks the check would go on to answer.
fn script(printer: &mut Printer, side: &Side, id: &str) -> Result<Vec<String>, String> {
    let (mut lines, mut rest, mut steps) = (Vec::new(), Vec::new(), Steps::of(side));
    for (index, done) in side.moves.iter().enumerate() {
        let (record, lines) = match done {
            Move::Sends(flight) => {
                for (_, flight) in steps.sending(printer, flight)? {
                    let flight = printer.definitions.name("flight", flight);
                    lines.push(format!("in(outbox({id}), ={flight})"));
                }
                continue;
            }
            Move::Reads(record) | Move::Refuses(record) => (record, &mut lines),
            Move::Leaves(record) => (record, &mut rest),
            Move::Skips(_) => continue,
        };
        let mut input = match record[0].epoch() {
            Epoch::EarlyHandshake => continue,
            _ => written(printer, record)?,
        };
        if side.role == Role::Server && index == 0 {
            input = format!("({input}, {})", early_certificate(printer, side)?);
        }
        let input = printer.definitions.name("input", input);
        let is_second_reply = side.role == Role::Client && side.outcome().retried && index == 3;
        lines.push(match is_second_reply {
            true => format!("out(inbox(after_retry({id})), {input})"),
            false => format!("out(inbox({id}), {input})"),
        });
    }
    lines.push(format!("event Took({id}, {id})"));
    Ok([lines, rest].concat())
}

/// The model's server is given it together with the first hello, whether or not it will read it.
fn early_certificate(printer: &mut Printer, side: &Side) -> Text {
    let records = side.moves.iter().filter_map(|done| match done {
        Move::Reads(it) | Move::Skips(it) | Move::Refuses(it) | Move::Leaves(it) => Some(it),
        Move::Sends(_) => None,
    });
    let mut early = records.filter(|record| record[0].epoch() == Epoch::EarlyHandshake);
    early
        .next()
        .map_or(Ok(ABSENT.into()), |it| written(printer, it))
}

/// The server's first record has three places. Any other has one.
fn written(printer: &mut Printer, record: &[Sent]) -> Text {
    let layout: Layout = match (record[0].kind(), record[record.len() - 1].kind()) {
        ("EncryptedExtensions", "Certificate") => {
            &[&["EncryptedExtensions", "CertificateRequest", "Certificate"]]
        }
        ("EncryptedExtensions", _) => &[&["EncryptedExtensions", "KEMEncapsulation", "Finished"]],
        _ => return printer.alone(&record[0]),
    };
    let mut unsent = record;
    let written = printer.flight(layout, &mut unsent)?;
    written
        .filter(|_| unsent.is_empty())
        .ok_or("the model has no such record".into())
}
