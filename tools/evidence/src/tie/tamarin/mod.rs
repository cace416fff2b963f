//! Runs as lemmas about the actions of `models/tamarin/lib`.

mod terms;

use std::collections::BTreeSet;

use kemtls_spec::key_schedule::Role;
use kemtls_spec::output::Epoch;
use kemtls_spec::server::ClientAuth;

use self::terms::{Printer, flag, key_variable, name, quoted};
use crate::tie::case::Case;
use crate::tie::notation::{EARLY_LABELS, HEADER, Text, algorithm, kem_name, role_name, wrap};
use crate::tie::run::{Move, Sent, Side};
use crate::tie::term::Party;

pub fn honest_run(case: &Case, sides: &[Side; 2]) -> Text {
    let outcome = sides[1].outcome();
    let authenticated = sides[1].has_ssc();
    let flags = [
        ("KEMTLS", !outcome.stored_key && !outcome.requested),
        ("KEMTLS_MUTUAL", outcome.requested),
        (
            "PDK",
            case.client.stored_key.is_some() && !outcome.early_auth,
        ),
        ("PDK_MUTUAL", case.client.early_auth),
        ("OPTIONAL_CERTIFICATE", outcome.requested && !authenticated),
        ("RETRY", outcome.retried),
        ("EARLY_DATA", outcome.early_data),
    ];
    let defined = flags.iter().filter(|(_, is_set)| *is_set);
    let flags: String = defined
        .map(|(flag, _)| format!("#define {flag}\n"))
        .collect();

    let mut printer = Printer::new(sides, None);
    let mut atoms = vec!["NothingRevealed() & OnlyClient(client) & OnlyServer(server)".into()];
    for side in sides {
        atoms.extend(printer.moves(side, &side.moves, false)?);
        atoms.extend(printer.nothing_else(side)?);
        atoms.push(printer.names(side));
    }
    let lemma = exists("specification_run", &printer.quantified(0, 0, &atoms));
    Ok(theory(
        case.name,
        &format!("{flags}#include \"../lib/protocol.spthy\""),
        &[lemma],
    ))
}

/// `takes_*`: the model can do as the specification does. `only_*`: it cannot do what that withholds.
pub fn branches(runs: &[(Case, [Side; 2])]) -> Text {
    let mut lemmas = Vec::new();
    for (case, sides) in runs {
        let Some(side) = sides.iter().find(|side| case.subject == Some(side.role)) else {
            continue;
        };
        if !case.refused {
            lemmas.push(takes(case, side, Printer::new(sides, case.subject))?);
        }
        lemmas.extend(only(case, side, Printer::new(sides, case.subject))?);
    }
    Ok(theory(
        "branches",
        "#include \"../lib/branches/all.spthy\"",
        &lemmas,
    ))
}

fn theory(name: &str, model: &str, lemmas: &[String]) -> String {
    format!(
        "/* {HEADER} */\n\ntheory tie_{}\nconfiguration: \"--stop-on-trace=SEQDFS\"\nbegin\n\n\
         #define TIE\n{model}\n\n{}\nend\n",
        name.replace('-', "_"),
        lemmas.join("\n")
    )
}

fn exists(lemma: &str, formula: &str) -> String {
    format!("lemma {lemma} [heuristic=s]: exists-trace\n  \"Ex {formula}\"\n")
}

fn takes(case: &Case, side: &Side, mut printer: Printer) -> Text {
    let alone = match side.role {
        Role::Client => "OnlyClient(client) & NoServer()",
        Role::Server => "OnlyServer(server) & NoClient()",
    };
    let mut atoms = vec![printer.start(case, side), alone.into()];
    atoms.extend(printer.moves(side, &side.moves, true)?);
    atoms.extend(printer.registered(0));
    let formula = printer.quantified(0, 0, &atoms);
    Ok(exists(&format!("takes_{}", case.title()), &formula))
}

/// The attacker has the peer's key, so that no input is refused for want of it.
fn only(case: &Case, side: &Side, mut printer: Printer) -> Result<Option<String>, String> {
    let peer = match side.role {
        Role::Client => Party::Server,
        Role::Server => Party::Client,
    };
    let mut premise = vec![
        printer.start(case, side),
        format!("Revealed({})", name(peer)),
    ];
    // Up to a refusal, or else up to the answer in which the specification withholds something.
    let last_answer = side
        .moves
        .iter()
        .rposition(|it| matches!(it, Move::Sends(_)));
    let before = last_answer
        .filter(|_| !case.refused)
        .unwrap_or(side.moves.len());
    premise.extend(printer.moves(side, &side.moves[..before], true)?);
    premise.extend(printer.registered(0));
    let premise = printer.quantified(0, 0, &premise);

    let forbidden = match side.moves.iter().find(|it| matches!(it, Move::Refuses(_))) {
        Some(Move::Refuses(record)) if !case.by_policy => {
            vec![printer.never(|printer| printer.refusal(case, side, record))?]
        }
        Some(_) => Vec::new(),
        None => printer.withheld(case, side)?,
    };
    if forbidden.is_empty() {
        return Ok(None);
    }
    let conclusion = forbidden.join("\n   & ");
    Ok(Some(format!(
        "lemma only_{} [heuristic={{checks}}]:\n  \"All {premise}\n   \
         ==> (Ex name #r. Reveal('certified key', name) @ #r)\n     | {conclusion}\"\n",
        case.title()
    )))
}

impl Printer {
    /// The variables and definitions from these positions on, then the atoms, then the definitions.
    /// Tamarin wants each variable guarded, which they are when read from the actions downwards.
    fn quantified(&self, variables: usize, definitions: usize, atoms: &[String]) -> String {
        let defined = || self.definitions.iter().skip(definitions);
        let names = self.variables[variables..].iter().map(String::as_str);
        let names = wrap(names.chain(defined().map(|(name, _)| name)), "      ");
        let equations = defined()
            .rev()
            .map(|(name, text)| format!("{name} = {text}"));
        let all: Vec<_> = atoms.iter().cloned().chain(equations).collect();
        format!("{names}.\n     {}", all.join("\n   & "))
    }

    /// That these actions do not occur, whatever the variables that only they have.
    fn never(&mut self, actions: impl FnOnce(&mut Self) -> Text) -> Text {
        let (variables, definitions) = (self.variables.len(), self.definitions.iter().len());
        let mut atoms = vec![actions(self)?];
        atoms.extend(self.registered(variables));
        Ok(format!(
            "not (Ex {})",
            self.quantified(variables, definitions, &atoms)
        ))
    }

    fn time(&mut self, role: &str) -> String {
        let number = self
            .variables
            .iter()
            .filter(|it| it.starts_with('#'))
            .count();
        self.variable(&format!("#{role}{number}"))
    }

    fn start(&mut self, case: &Case, side: &Side) -> String {
        let role = self.variable(role_name(side.role));
        let time = self.time(&role);
        let start = format!("Start({role}, '{role}') @ {time}");
        match side.role {
            Role::Client => format!(
                "{start} & Peer(client, {}) @ {time}",
                name(case.client.wants)
            ),
            Role::Server => start,
        }
    }

    /// That each long-term key among the variables from this position on is its party's.
    fn registered(&mut self, from: usize) -> Vec<String> {
        let mut parties = vec![Party::Client, Party::Server, Party::Stranger];
        parties.retain(|party| self.variables[from..].contains(&key_variable(*party)));
        let register = |party: Party| {
            let (key, time) = (key_variable(party), self.time("key"));
            format!("Register({}, pk(long_term({key}))) @ {time}", name(party))
        };
        parties.into_iter().map(register).collect()
    }

    fn action(&mut self, fact: &str, role: &str, messages: &[Sent]) -> Text {
        let flight = self.flight(messages)?;
        Ok(format!("{fact}({role}, {flight}) @ {}", self.time(role)))
    }

    /// What a session sends and, if asked, reads. The model reads an early Certificate only to accept it.
    fn moves(
        &mut self,
        side: &Side,
        moves: &[Move],
        with_reads: bool,
    ) -> Result<Vec<String>, String> {
        let role = self.variable(role_name(side.role));
        let mut atoms = Vec::new();
        for done in moves {
            match done {
                Move::Sends(flight) => {
                    for rule in rules_of(flight) {
                        atoms.push(self.action("Send", &role, rule)?);
                    }
                }
                Move::Reads(record) if with_reads && is_read(side, record) => {
                    atoms.push(self.action("Read", &role, record)?);
                }
                _ => {}
            }
        }
        Ok(atoms)
    }

    /// That the session sends nothing more, and accepts exactly the specification's keys.
    fn nothing_else(&mut self, side: &Side) -> Result<Vec<String>, String> {
        let role = role_name(side.role);
        let is_own = |it: &&String| it.starts_with(&format!("#{role}"));
        let times: Vec<_> = self
            .variables
            .iter()
            .filter(is_own)
            .map(|it| format!("#t = {it}"))
            .collect();
        let mut atoms = vec![format!(
            "(All flight #t. Send({role}, flight) @ #t\n      ==> {})",
            either(&times)
        )];
        let mut labels = BTreeSet::from(EARLY_LABELS);
        for (label, key) in &side.keys {
            let (key, time) = (self.term(key)?, self.time("accept"));
            atoms.push(format!(
                "Accept({role}, '{role}', '{label}', {key}) @ {time}"
            ));
            labels.insert(label);
        }
        let labels: Vec<_> = labels
            .iter()
            .map(|label| format!("label = '{label}'"))
            .collect();
        atoms.push(format!(
            "(All role label key #t. Accept({role}, role, label, key) @ #t\n      ==> {})",
            either(&labels)
        ));
        Ok(atoms)
    }

    /// The actions that the claims start from.
    fn names(&mut self, side: &Side) -> String {
        let role = role_name(side.role);
        let client = if side.has_ssc() {
            name(Party::Client)
        } else {
            "nobody".into()
        };
        let (log, time) = (self.variable(&format!("{role}_log")), self.time("finish"));
        format!(
            "Finish({role}, '{role}', {log}) @ {time} & Parties({role}, {client}, {}) @ {time}",
            name(Party::Server)
        )
    }

    /// A server's first hello is refused only with its suite and group, which the model picks freely.
    fn refusal(&mut self, case: &Case, side: &Side, record: &[Sent]) -> Text {
        let mut atoms = vec![self.action("Read", role_name(side.role), record)?];
        if side.role == Role::Server && matches!(side.moves[0], Move::Refuses(_)) {
            let mut choices = vec![
                ("suite", quoted(algorithm(case.server.suite))),
                ("group", quoted(algorithm(case.server.group))),
            ];
            choices.extend(
                case.client
                    .stored_key
                    .map(|party| ("stored_auth_key", name(party))),
            );
            for (what, value) in choices {
                atoms.push(format!(
                    "Choose(server, '{what}', {value}) @ {}",
                    self.time("choice")
                ));
            }
        }
        Ok(atoms.join(" & "))
    }

    /// What the specification does not grant on this input, although its policy would.
    fn withheld(&mut self, case: &Case, side: &Side) -> Result<Vec<String>, String> {
        let (outcome, role) = (side.outcome(), role_name(side.role));
        let never = |what: &str, value: String| {
            format!("not (Ex #t. Choose({role}, '{what}', {value}) @ #t)")
        };
        let mut withheld = Vec::new();
        if side.role == Role::Client {
            let unsent = case
                .client
                .certificate
                .filter(|leaf| outcome.requested && leaf.kem != case.server.kem);
            withheld
                .extend(unsent.map(|leaf| never("CertificateRequest", quoted(kem_name(leaf.kem)))));
            return Ok(withheld);
        }
        let (server, suite) = (case.server, quoted(algorithm(case.server.suite)));
        if !outcome.stored_key {
            let falls_back =
                server.client_auth == ClientAuth::Required || case.client.stored_key.is_none();
            withheld.extend((!falls_back).then(|| never("stored_auth_key", name(Party::Server))));
            return Ok(withheld);
        }
        let is_declined = |it: &Move| matches!(it, Move::Reads(record) if !is_read(side, record));
        let declined = side.moves.iter().find(|it| is_declined(it));
        match (declined, case.client.certificate) {
            (Some(Move::Reads(record)), Some(leaf)) if leaf.kem == server.kem => {
                withheld.push(self.never(|printer| printer.action("Read", role, record))?);
            }
            (None, _) if !outcome.early_auth && server.client_auth != ClientAuth::Off => {
                withheld.push(never("early_auth", suite.clone()));
            }
            _ => {}
        }
        if server.early_data && !outcome.early_data {
            let accepted = format!("<'yes', {}, {suite}>", flag(outcome.early_auth));
            withheld.push(never("early_data", accepted));
        }
        Ok(withheld)
    }
}

fn is_read(side: &Side, record: &[Sent]) -> bool {
    record[0].epoch() != Epoch::EarlyHandshake || side.outcome().early_auth
}

fn either(alternatives: &[String]) -> String {
    let words = alternatives.iter().enumerate();
    let words = words.map(|(index, it)| {
        if index == 0 {
            it.clone()
        } else {
            format!("| {it}")
        }
    });
    wrap(words, "        ")
}

/// Cuts a flight where the model has a rule of its own: at 0-RTT data and at the client's Finished.
/// Later data is not part of the handshake's rules.
fn rules_of(flight: &[Sent]) -> impl Iterator<Item = &[Sent]> {
    let starts_rule = |sent: &Sent| matches!(sent.kind(), "Finished" | "data");
    let is_server = flight
        .first()
        .is_some_and(|sent| sent.kind() == "ServerHello");
    let rules =
        flight.chunk_by(move |_, next| !starts_rule(next) || (is_server && next.message.is_some()));
    rules.filter(|rule| rule[0].epoch() != Epoch::Application)
}
