//! A run in the notation of `models/proverif/lib`.

use std::collections::{BTreeMap, BTreeSet};

use kemtls_spec::key_schedule::Role;
use kemtls_spec::output::SecretName;

use crate::notation::{
    Abstract, Definitions, EARLY_LABELS, HEADER, Text, no_notation, role_name, wrap,
};
use crate::run::{Sent, Side};
use crate::scenario::Scenario;
use crate::term::{Key, Term};

const LIBRARIES: [&str; 11] = [
    "crypto",
    "messages",
    "kem/standard",
    "design/drafts",
    "key_schedule",
    "pki",
    "attacker/key_compromise",
    "session",
    "finish",
    "client",
    "server",
];

/// The event of each step that sends, with the places in its flight. The messages in one inner list
/// share a record, and a message that is not sent is `absent`.
type Layout = &'static [&'static [&'static str]];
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

pub fn file(scenario: &Scenario, sides: &[Side; 2]) -> Text {
    let mut printer = Printer {
        definitions: Definitions::new(sides),
        variables: BTreeMap::new(),
    };
    let (mut run, mut more) = (Vec::new(), Vec::new());
    for side in sides {
        printer.side(scenario, side, &mut run, &mut more)?;
    }
    let libraries: String = LIBRARIES
        .iter()
        .map(|library| format!("-lib lib/{library}.pvl "))
        .collect();
    let variables = printer
        .variables
        .iter()
        .map(|(name, kind)| format!("{name}: {kind}"))
        .collect::<Vec<_>>()
        .join(",\0");
    let definitions: String = printer
        .definitions
        .iter()
        .map(|(name, text)| format!("  let {name} = {text} in\n"))
        .collect();
    let Scenario {
        name,
        has_certificate,
        early_data,
        retry,
        ..
    } = scenario;
    let [client, server] =
        [scenario.client, scenario.server].map(|variant| variant.name().replace('-', "_"));
    let branches =
        scenario.client != scenario.server || scenario.server.is_mutual() != *has_certificate;
    Ok(format!(
        "(* proverif {libraries}tie/{name}.pv *)\n\n(* {HEADER} *)\n\n\
         const client_id, server_id: bitstring.\n\n\
         (* False means that a run has every event before the arrow, and none after it. *)\n\
         query {};\n{definitions}\n  {}\n  ==> {}.\n\n\
         process\n  let (C: name, S: name) = (honest(client_id), honest(server_id)) in\n  \
         ( ConfiguredClient(C, long_term_key(C), S, certificate_of(S), {client}, {has_certificate}, {early_data}, {branches}, {retry}, strong_only, strong)\n  \
         | ConfiguredServer(S, long_term_key(S), {server}, {}, {early_data}, {retry}, strong, strong) )\n",
        wrap(variables.split('\0'), "      "),
        run.join(" &&\n  "),
        more.join("\n   || "),
        !has_certificate,
    ))
}

struct Printer {
    definitions: Definitions,
    /// Each variable's type.
    variables: BTreeMap<String, &'static str>,
}

impl Printer {
    /// Adds to `run` the events that must occur, and to `more` those that must not.
    fn side(
        &mut self,
        scenario: &Scenario,
        side: &Side,
        run: &mut Vec<String>,
        more: &mut Vec<String>,
    ) -> Result<(), String> {
        let role = role_name(side.role);
        let (session, steps) = match side.role {
            Role::Client => ("claim_specification_run", CLIENT_STEPS),
            Role::Server => ("server_session", SERVER_STEPS),
        };
        let session = self.variable(session, "session");
        // A step's code says which kind of handshake it belongs to.
        let applies = |step: &str| match step.split('_').next().unwrap_or_default() {
            "C1" => true,
            "C1R" | "S1R" => scenario.retry,
            code => code.ends_with('P') == scenario.server.uses_stored_key(),
        };
        let messages = side.flights.concat();
        let mut unsent = messages.as_slice();
        for (step, layout) in steps {
            match applies(step)
                .then(|| self.flight(layout, &mut unsent))
                .transpose()?
                .flatten()
            {
                Some(flight) => run.push(format!("event({step}({session}, {flight}))")),
                None => more.push(format!(
                    "event({step}({session}, {}))",
                    self.variable("any_flight", "bitstring")
                )),
            }
        }
        if let Some(sent) = unsent.first() {
            return Err(format!(
                "the model's {role} has no step that sends {} there",
                sent.kind()
            ));
        }

        let mut labels = BTreeSet::from(EARLY_LABELS);
        for (label, key) in &side.keys {
            run.push(self.accept(&session, side, label, key)?);
            labels.insert(label);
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
            any.map(|(field, kind)| self.variable(&format!("any_{field}"), kind));
        let others = wrap(
            labels
                .iter()
                .map(|known| format!("&& {label} <> {}", constant(known))),
            "       ",
        );
        more.push(format!("(event(Accept(view({session}, {role}, {own}, {peer}, {parameters}), {stage}, {label}, {log}, {key}))\n       {others})"));
        Ok(())
    }

    /// The event also tells the key's stage and transcript, and whom the session has named by then.
    fn accept(&mut self, session: &str, side: &Side, label: &str, key: &Term) -> Text {
        let Term::Expand {
            secret, context, ..
        } = key
        else {
            return no_notation(key);
        };
        let Term::Digest(messages) = &**context else {
            return no_notation(key);
        };
        let stage = match side.secrets.iter().find(|(_, known)| known == &**secret) {
            Some((SecretName::Early, _)) => "early",
            Some((SecretName::Handshake, _)) => "handshake",
            Some((SecretName::AuthenticatedHandshake, _)) => "authenticated",
            Some((SecretName::Main, _)) => "main",
            _ => return no_notation(key),
        };
        let has_ssc = stage == "main"
            && side
                .secrets
                .iter()
                .any(|(name, _)| *name == SecretName::SSc);
        let client = if has_ssc {
            party(Role::Client)
        } else {
            "nobody".into()
        };
        let names = match side.role {
            Role::Client => format!("client, {client}, {}", party(Role::Server)),
            Role::Server => format!("server, {}, {client}", party(Role::Server)),
        };
        let parameters = match stage {
            "early" => self.variable(
                &format!("{}_early_parameters", role_name(side.role)),
                "parameters",
            ),
            _ => self.variable("agreed", "parameters"),
        };
        let (log, key) = (self.transcript(messages)?, self.term(key)?);
        Ok(format!(
            "event(Accept(view({session}, {names}, {parameters}), {stage}_stage, {}, {log}, {key}))",
            constant(label)
        ))
    }

    fn transcript(&mut self, messages: &[Term]) -> Text {
        let mut log = "empty".to_owned();
        for message in messages {
            let longer = format!("append({log}, {})", self.term(message)?);
            log = self.definitions.name("log", longer);
        }
        Ok(log)
    }

    /// Takes from the front of `unsent` what fits the layout, in order.
    fn flight(&mut self, layout: Layout, unsent: &mut &[Sent]) -> Result<Option<String>, String> {
        let before = unsent.len();
        let mut records = Vec::new();
        for places in layout {
            let key = unsent.first().and_then(|sent| sent.key.clone());
            let mut contents = Vec::new();
            for place in *places {
                let fits = unsent
                    .split_first()
                    .filter(|(sent, _)| sent.kind() == *place && sent.key == key);
                contents.push(match fits {
                    Some((sent, rest)) => {
                        *unsent = rest;
                        self.content(sent)?
                    }
                    None => ABSENT.into(),
                });
            }
            records.push(match key {
                Some(key) if contents.iter().any(|content| content != ABSENT) => {
                    format!(
                        "aead(expand_label({}, traffic_key_label, empty), {})",
                        self.term(&key.secret)?,
                        tuple(&contents)
                    )
                }
                _ => tuple(&contents),
            });
        }
        Ok((unsent.len() < before).then(|| tuple(&records)))
    }

    fn content(&mut self, sent: &Sent) -> Text {
        match &sent.message {
            Some(message) => self.term(message),
            None => {
                let number = self
                    .variables
                    .keys()
                    .filter(|name| name.starts_with("data"))
                    .count()
                    + 1;
                Ok(format!(
                    "application_data({})",
                    self.variable(&format!("data{number}"), "bitstring")
                ))
            }
        }
    }

    fn variable(&mut self, name: &str, kind: &'static str) -> String {
        self.variables.insert(name.to_owned(), kind);
        name.to_owned()
    }

    fn term(&mut self, term: &Term) -> Text {
        let written = match term {
            Term::Literal(bytes) if bytes.is_empty() => "empty".into(),
            Term::Literal(bytes) if *bytes == [0; 32] => "zeros".into(),
            Term::Random(name) => self.variable(name, "bitstring"),
            Term::PublicKey(Key::LongTerm(owner)) => {
                format!("pk(long_term_key({}))", party(*owner))
            }
            Term::PublicKey(Key::Ephemeral(seed)) => {
                format!("pk({})", self.variable(seed, "private_key"))
            }
            Term::Fingerprint(key) => format!(
                "hash(subject_public_key_info({}))",
                self.term(&Term::PublicKey(*key))?
            ),
            Term::KemSecret(key, coins) => format!(
                "kem_secret({}, {})",
                self.term(&Term::PublicKey(*key))?,
                self.variable(coins, "coins")
            ),
            Term::Ciphertext(_, coins) => {
                format!("kem_ciphertext({})", self.variable(coins, "coins"))
            }
            Term::Message(message) => {
                self.message(&Abstract::of(message).map_or_else(|| no_notation(term), Ok)?)?
            }
            Term::Digest(messages) => format!("hash({})", self.transcript(messages)?),
            Term::Hmac { key, data } => format!("hmac({}, {})", self.term(key)?, self.term(data)?),
            Term::Extract { salt, input } => {
                format!("extract({}, {})", self.term(salt)?, self.term(input)?)
            }
            Term::Expand {
                secret,
                label,
                context,
            } => {
                format!(
                    "expand_label({}, {}, {})",
                    self.term(secret)?,
                    constant(label),
                    self.term(context)?
                )
            }
            Term::Export {
                secret,
                info,
                context,
            } => format!(
                "hpke_export({}, {}, {})",
                self.term(secret)?,
                constant(info),
                constant(context)
            ),
            _ => return no_notation(term),
        };
        Ok(self.definitions.name_if_known(term, written))
    }

    fn message(&mut self, message: &Abstract) -> Text {
        Ok(match message {
            Abstract::ClientHello {
                random,
                share,
                stored_key,
                early_auth,
                early_data,
            } => {
                let stored_key = match stored_key {
                    Some((fingerprint, ciphertext)) => format!(
                        "stored_auth_key({}, {})",
                        self.term(fingerprint)?,
                        self.term(ciphertext)?
                    ),
                    None => ABSENT.into(),
                };
                let (random, share) = (self.term(random)?, self.term(&share.value)?);
                format!(
                    "client_hello({random}, strong_only, key_share(strong, {share}), {stored_key}, {early_auth}, {early_data})"
                )
            }
            Abstract::HelloRetryRequest => "hello_retry_request(strong, strong)".into(),
            Abstract::ServerHello {
                random,
                share,
                stored_key,
                early_auth,
            } => {
                format!(
                    "server_hello({}, strong, strong, {}, {stored_key}, {early_auth})",
                    self.term(random)?,
                    self.term(&share.value)?
                )
            }
            Abstract::EncryptedExtensions { early_data } => {
                format!("encrypted_extensions({early_data})")
            }
            Abstract::CertificateRequest => "certificate_request".into(),
            Abstract::Certificate(None) => "empty_certificate".into(),
            Abstract::Certificate(Some(owner)) => {
                let (name, key) = (
                    party(*owner),
                    self.term(&Term::PublicKey(Key::LongTerm(*owner)))?,
                );
                format!("certificate({name}, {key}, ca_signature({name}, {key}))")
            }
            Abstract::KemEncapsulation(ciphertext) => {
                format!("kem_encapsulation({})", self.term(ciphertext)?)
            }
            Abstract::EndOfEarlyData => "end_of_early_data".into(),
            Abstract::Finished(verify_data) => format!("finished({})", self.term(verify_data)?),
            Abstract::MessageHash(digest) => format!("message_hash({})", self.term(digest)?),
        })
    }
}

const ABSENT: &str = "absent";

fn party(role: Role) -> String {
    format!("honest({}_id)", role_name(role))
}

/// The model's constant for a label. ProVerif rejects the file if the model has no such label.
fn constant(label: &str) -> String {
    label.replace([' ', '-'], "_")
}

fn tuple(parts: &[String]) -> String {
    match parts {
        [only] => only.clone(),
        _ => format!("({})", parts.join(", ")),
    }
}
