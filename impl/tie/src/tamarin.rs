//! A run in the notation of `models/tamarin/lib`. Lemmas cannot use macros, so those are spelt out.

use std::collections::BTreeSet;

use kemtls_spec::output::Epoch;

use crate::notation::{
    Abstract, Definitions, EARLY_LABELS, HEADER, Text, no_notation, role_name, wrap,
};
use crate::run::{Sent, Side};
use crate::scenario::Scenario;
use crate::term::{Key, Term};

pub fn theory(scenario: &Scenario, sides: &[Side; 2]) -> Text {
    let mut printer = Printer {
        definitions: Definitions::new(sides),
        variables: BTreeSet::new(),
    };
    let mut actions = Vec::new();
    for side in sides {
        actions.push(printer.actions(side)?);
    }
    let mut flags = BTreeSet::from(
        [scenario.client, scenario.server]
            .map(|variant| variant.name().to_uppercase().replace('-', "_")),
    );
    if scenario.server.is_mutual() && !scenario.has_certificate {
        flags.extend(["KEMTLS".into(), "EMPTY_CERTIFICATE".into()]);
    }
    flags.extend(scenario.retry.then(|| "RETRY".into()));
    flags.extend(scenario.early_data.then(|| "EARLY_DATA".into()));

    let flags: String = flags
        .iter()
        .map(|flag| format!("#define {flag}\n"))
        .collect();
    let names = printer
        .variables
        .iter()
        .map(String::as_str)
        .chain(printer.definitions.iter().map(|(name, _)| name));
    let names = wrap(["client", "server"].into_iter().chain(names), "      ");
    // Tamarin wants each variable guarded, which these are when read from the actions downwards.
    let equations: String = printer
        .definitions
        .iter()
        .rev()
        .map(|(name, text)| format!("\n   & {name} = {text}"))
        .collect();
    Ok(format!(
        "/* {HEADER} */\n\ntheory tie_{}\nconfiguration: \"--stop-on-trace=SEQDFS\"\nbegin\n\n{flags}#include \"../lib/protocol.spthy\"\n\n\
         lemma specification_run [heuristic=s, hide_lemma=one_hello]: exists-trace\n  \"Ex {names}.\n     NothingRevealed() & OnlyClient(client) & OnlyServer(server)\n\n\
         {}\n{equations}\"\n\nend\n",
        scenario.name.replace('-', "_"),
        actions.join("\n\n"),
    ))
}

struct Printer {
    definitions: Definitions,
    variables: BTreeSet<String>,
}

impl Printer {
    /// What a session sends, in order, and accepts; and that it does nothing else.
    fn actions(&mut self, side: &Side) -> Text {
        let role = role_name(side.role);
        let (mut lines, mut times) = (Vec::new(), Vec::<String>::new());
        for flight in side.flights.iter().flat_map(|flight| rules_of(flight)) {
            let time = self.variable(format!("#{role}{}", times.len() + 1));
            let order = times
                .last()
                .map(|last| format!(" & {last} < {time}"))
                .unwrap_or_default();
            lines.push(format!(
                "Send({role}, {}) @ {time}{order}",
                self.flight(flight)?
            ));
            times.push(time);
        }
        let times: Vec<_> = times.iter().map(|time| format!("#t = {time}")).collect();
        lines.push(format!(
            "(All flight #t. Send({role}, flight) @ #t ==> {})",
            times.join(" | ")
        ));

        let mut labels = BTreeSet::from(EARLY_LABELS);
        for (label, key) in &side.keys {
            let time = self.variable(format!("#{role}_{}", label.replace(' ', "_")));
            lines.push(format!(
                "Accept({role}, '{role}', '{label}', {}) @ {time}",
                self.term(key)?
            ));
            labels.insert(label);
        }
        let labels = labels.iter().enumerate().map(|(index, label)| {
            format!("{}label = '{label}'", if index == 0 { "" } else { "| " })
        });
        lines.push(format!(
            "(All role label key #t. Accept({role}, role, label, key) @ #t\n      ==> {})",
            wrap(labels, "        ")
        ));
        Ok(lines
            .iter()
            .map(|line| format!("   & {line}"))
            .collect::<Vec<_>>()
            .join("\n"))
    }

    /// Neighbouring messages under one key share a record.
    fn flight(&mut self, flight: &[Sent]) -> Text {
        let mut records = Vec::new();
        for group in flight.chunk_by(|left, right| left.key == right.key) {
            let mut contents = Vec::new();
            for sent in group {
                contents.push(match &sent.message {
                    Some(message) => self.term(message)?,
                    None => format!("<'data', {}>", self.variable("data".into())),
                });
            }
            records.push(match &group[0].key {
                Some(key) => format!("senc({}, {})", tuple(&contents), self.term(&key.secret)?),
                None => tuple(&contents),
            });
        }
        Ok(tuple(&records))
    }

    fn variable(&mut self, name: String) -> String {
        self.variables.insert(name.clone());
        name
    }

    fn private_key(&mut self, key: Key) -> String {
        match key {
            Key::LongTerm(owner) => format!(
                "long_term({})",
                self.variable(format!("{}_key", role_name(owner)))
            ),
            Key::Ephemeral(seed) => format!("ephemeral({})", self.variable(seed.into())),
        }
    }

    fn term(&mut self, term: &Term) -> Text {
        let written = match term {
            Term::Literal(bytes) if bytes.is_empty() => "'empty'".into(),
            Term::Literal(bytes) if *bytes == [0; 32] => "'zeros'".into(),
            Term::Random(name) => self.variable((*name).into()),
            Term::PublicKey(key) => format!("pk({})", self.private_key(*key)),
            Term::Fingerprint(key) => format!("h({})", self.term(&Term::PublicKey(*key))?),
            Term::KemSecret(key, coins) => {
                let kind = match key {
                    Key::Ephemeral(_) => "SSe",
                    Key::LongTerm(owner) => &format!("SS{}", &role_name(*owner)[..1]),
                };
                format!("kem_secret('{kind}', {})", self.variable((*coins).into()))
            }
            Term::Ciphertext(key, coins) => {
                format!(
                    "encaps({}, {}, 'honest coins')",
                    self.term(&Term::PublicKey(*key))?,
                    self.term(&Term::KemSecret(*key, coins))?
                )
            }
            Term::Message(message) => {
                self.message(&Abstract::of(message).map_or_else(|| no_notation(term), Ok)?)?
            }
            Term::Digest(messages) => {
                let mut log = "'empty'".to_owned();
                for message in messages {
                    let longer = format!("<{log}, {}>", self.term(message)?);
                    log = self.definitions.name("log", longer);
                }
                format!("h({log})")
            }
            Term::Hmac { key, data } => format!("hmac({}, {})", self.term(key)?, self.term(data)?),
            Term::Extract { salt, input } => {
                format!("<'extract', {}, {}>", self.term(salt)?, self.term(input)?)
            }
            Term::Expand {
                secret,
                label,
                context,
            } => {
                let arguments =
                    format!("{}, '{label}', {}", self.term(secret)?, self.term(context)?);
                // The schedule's inner values, which cover no message, are tuples in this model.
                match &**context {
                    Term::Digest(messages) if !messages.is_empty() => {
                        format!("expand_label({arguments})")
                    }
                    _ => format!("<{arguments}>"),
                }
            }
            Term::Export {
                secret,
                info,
                context,
            } => format!("<{}, '{info}', '{context}'>", self.term(secret)?),
            _ => return no_notation(term),
        };
        Ok(self.definitions.name_if_known(term, written))
    }

    fn message(&mut self, message: &Abstract) -> Text {
        let flag = |present: bool, name: &str| format!("'{}'", if present { name } else { "none" });
        let fields = match message {
            Abstract::ClientHello {
                random,
                share,
                stored_key,
                early_auth,
                early_data,
            } => vec![
                self.term(random)?,
                "<'suite', 'offer'>".into(),
                format!("<'group {}', {}>", share.code, self.term(&share.value)?),
                match stored_key {
                    Some((fingerprint, ciphertext)) => format!(
                        "<'stored_auth_key', {}, {}>",
                        self.term(fingerprint)?,
                        self.term(ciphertext)?
                    ),
                    None => "'none'".into(),
                },
                flag(*early_auth, "early_auth"),
                flag(*early_data, "early_data"),
            ],
            Abstract::HelloRetryRequest => {
                vec!["'suite'".into(), self.variable("retry_group".into())]
            }
            Abstract::ServerHello {
                random,
                share,
                stored_key,
                early_auth,
            } => vec![
                self.term(random)?,
                "'suite'".into(),
                format!("<'group {}', {}>", share.code, self.term(&share.value)?),
                flag(*stored_key, "accepted"),
                flag(*early_auth, "early_auth"),
            ],
            Abstract::EncryptedExtensions { early_data } => vec![flag(*early_data, "early_data")],
            Abstract::CertificateRequest | Abstract::EndOfEarlyData => vec![],
            Abstract::Certificate(None) => vec!["'none'".into()],
            Abstract::Certificate(Some(owner)) => vec![
                format!("'the {}'", role_name(*owner)),
                self.term(&Term::PublicKey(Key::LongTerm(*owner)))?,
            ],
            Abstract::KemEncapsulation(field) | Abstract::Finished(field) => {
                vec![self.term(field)?]
            }
            Abstract::MessageHash(digest) => {
                return Ok(format!("<'message_hash', {}>", self.term(digest)?));
            }
        };
        Ok(tuple(
            &[vec![format!("'{}'", message.kind())], fields].concat(),
        ))
    }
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

fn tuple(parts: &[String]) -> String {
    match parts {
        [only] => only.clone(),
        _ => format!("<{}>", parts.join(", ")),
    }
}
