//! Terms in the notation of `models/tamarin/lib`. Lemmas cannot use macros, so those are spelt out.

use kemtls_spec::key_schedule::Role;

use crate::tie::case::drawn_by;
use crate::tie::notation::{
    Abstract, Definitions, Text, algorithm, kem_name, no_notation, party_name,
};
use crate::tie::run::{Sent, Side};
use crate::tie::term::{Key, Party, Term};

pub struct Printer {
    pub definitions: Definitions,
    /// In order of first use.
    pub variables: Vec<String>,
    /// The role whose randomness is fresh. The attacker plays the other, and its randomness is public.
    subject: Option<Role>,
}

impl Printer {
    pub fn new(sides: &[Side; 2], subject: Option<Role>) -> Self {
        let mut definitions = Definitions::default();
        definitions.learn(sides);
        Self {
            definitions,
            variables: Vec::new(),
            subject,
        }
    }

    pub fn variable(&mut self, name: &str) -> String {
        if !self.variables.iter().any(|known| known == name) {
            self.variables.push(name.to_owned());
        }
        name.to_owned()
    }

    /// Neighbouring messages under one key share a record.
    pub fn flight(&mut self, flight: &[Sent]) -> Text {
        let mut records = Vec::new();
        for group in flight.chunk_by(|left, right| left.key == right.key) {
            let mut contents = Vec::new();
            for sent in group {
                contents.push(match &sent.message {
                    Some(message) => self.term(message)?,
                    None => format!("<'data', {}>", self.drawn(Role::Client, "data")),
                });
            }
            records.push(match &group[0].key {
                Some(key) => format!("senc({}, {})", tuple(&contents), self.term(&key.secret)?),
                None => tuple(&contents),
            });
        }
        Ok(tuple(&records))
    }

    fn is_fresh(&self, owner: Role) -> bool {
        self.subject.is_none_or(|subject| subject == owner)
    }

    fn drawn(&mut self, owner: Role, name: &str) -> String {
        if self.is_fresh(owner) {
            self.variable(name)
        } else {
            format!("'{name}'")
        }
    }

    fn private_key(&mut self, key: Key) -> String {
        match key {
            Key::LongTerm(owner) => {
                format!("long_term({})", self.variable(&key_variable(owner)))
            }
            Key::Ephemeral(group) => {
                let seed = self.drawn(Role::Client, &format!("{}_share", algorithm(group)));
                if self.is_fresh(Role::Client) {
                    format!("ephemeral({seed})")
                } else {
                    seed
                }
            }
        }
    }

    pub fn term(&mut self, term: &Term) -> Text {
        let written = match term {
            Term::Literal(bytes) if *bytes == [0; 32] => "'zeros'".into(),
            Term::Junk => "'junk'".into(),
            Term::Name(party) => name(*party),
            // In this model a cookie is a public name, like 'none' and 'junk'.
            Term::Random(name @ "retry_cookie") => quoted(name),
            Term::Random(name) => self.drawn(drawn_by(name), name),
            Term::PublicKey(key) => format!("pk({})", self.private_key(*key)),
            Term::Fingerprint(key) => format!("h({})", self.term(&Term::PublicKey(*key))?),
            Term::KemSecret(_, coins) if !self.is_fresh(drawn_by(coins)) => format!("'{coins}'"),
            Term::KemSecret(_, coins) => {
                let kind = match *coins {
                    "to_key_share" => "SSe",
                    "to_client_key" => "SSc",
                    _ => "SSs",
                };
                format!("kem_secret('{kind}', {})", self.variable(coins))
            }
            Term::Ciphertext(key, coins) => format!(
                "encaps({}, {}, 'honest coins')",
                self.term(&Term::PublicKey(*key))?,
                self.term(&Term::KemSecret(*key, coins))?
            ),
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
            // The schedule's inner values, which cover no message, are tuples in this model.
            Term::Extract { salt, input } => match &**salt {
                Term::Expand {
                    secret,
                    label,
                    context,
                } if **context == Term::Digest(Vec::new()) => {
                    format!("<{}, '{label}', {}>", self.term(secret)?, self.term(input)?)
                }
                _ => format!("<{}, {}>", self.term(salt)?, self.term(input)?),
            },
            Term::Expand {
                secret,
                label,
                context,
            } => match &**context {
                Term::Literal(bytes) if bytes.is_empty() => {
                    format!("<{}, '{label}'>", self.term(secret)?)
                }
                _ => format!(
                    "expand_label({}, '{label}', {})",
                    self.term(secret)?,
                    self.term(context)?
                ),
            },
            Term::Export {
                secret,
                info,
                context,
            } => {
                format!("<{}, '{info}', '{context}'>", self.term(secret)?)
            }
            _ => return no_notation(term),
        };
        Ok(self.definitions.name_if_known(term, written))
    }

    fn or_none(&mut self, term: &Option<Term>) -> Text {
        term.as_ref().map_or(Ok(NONE.into()), |it| self.term(it))
    }

    fn message(&mut self, message: &Abstract) -> Text {
        let fields = match message {
            Abstract::ClientHello {
                random,
                suites,
                groups,
                share,
                server_name,
                cookie,
                stored_key,
                early_auth,
                early_data,
            } => {
                let names = |codes: &[u16]| list(codes.iter().map(|code| algorithm(*code)));
                let public = [
                    quoted(algorithm(share.code)),
                    flag(*early_auth),
                    flag(*early_data),
                    self.term(random)?,
                    tuple(&[names(suites)?, names(groups)?]),
                    tuple(&[flag(server_name.is_some()), self.or_none(server_name)?]),
                    self.or_none(cookie)?,
                ];
                let stored = match stored_key {
                    Some((fingerprint, ciphertext)) => {
                        tuple(&[flag(true), self.term(fingerprint)?, self.term(ciphertext)?])
                    }
                    None => tuple(&[flag(false), NONE.into()]),
                };
                vec![
                    format!("public({})", tuple(&public)),
                    self.term(&share.value)?,
                    stored,
                ]
            }
            Abstract::HelloRetryRequest {
                suite,
                group,
                cookie,
            } => vec![
                quoted(algorithm(*suite)),
                quoted(group.map_or("none", algorithm)),
                self.or_none(cookie)?,
            ],
            Abstract::ServerHello {
                random,
                suite,
                share,
                stored_key,
                early_auth,
            } => {
                let public = [
                    self.term(random)?,
                    quoted(algorithm(*suite)),
                    quoted(algorithm(share.code)),
                    flag(*stored_key),
                    flag(*early_auth),
                ];
                vec![
                    format!("public({})", tuple(&public)),
                    self.term(&share.value)?,
                ]
            }
            Abstract::EncryptedExtensions { early_data } => vec![flag(*early_data)],
            Abstract::CertificateRequest(kems) => {
                vec![list(kems.iter().map(|kem| kem_name(*kem)))?]
            }
            Abstract::EndOfEarlyData => vec![],
            Abstract::Certificate(None) => vec![NONE.into()],
            Abstract::Certificate(Some(leaf)) => vec![
                name(leaf.subject),
                quoted(kem_name(leaf.kem)),
                self.term(&Term::PublicKey(Key::LongTerm(leaf.holder)))?,
            ],
            Abstract::KemEncapsulation(field) | Abstract::Finished(field) => {
                vec![self.term(field)?]
            }
            Abstract::MessageHash(digest) => {
                return Ok(format!("<'message_hash', {}>", self.term(digest)?));
            }
        };
        Ok(tuple(&[vec![quoted(message.kind())], fields].concat()))
    }
}

const NONE: &str = "'none'";

pub fn name(party: Party) -> String {
    format!("'the {}'", party_name(party))
}

pub fn key_variable(party: Party) -> String {
    format!("{}_key", party_name(party))
}

pub fn quoted(word: &str) -> String {
    format!("'{word}'")
}

pub fn flag(is_set: bool) -> String {
    quoted(if is_set { "yes" } else { "no" })
}

/// A list has two places, and a single entry fills both.
fn list(entries: impl Iterator<Item = &'static str>) -> Text {
    match *entries.collect::<Vec<_>>() {
        [first, other] | [first @ other] => Ok(format!("<'{first}', '{other}'>")),
        _ => Err("the model's lists have one or two entries".into()),
    }
}

fn tuple(parts: &[String]) -> String {
    match parts {
        [only] => only.clone(),
        _ => format!("<{}>", parts.join(", ")),
    }
}
