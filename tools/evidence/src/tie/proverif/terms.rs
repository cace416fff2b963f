//! Terms in the notation of `models/proverif/lib`.

use std::collections::BTreeMap;

use kemtls_spec::key_schedule::Role;
use kemtls_spec::output::{Epoch, SecretName, TrafficKey};

use crate::tie::case::{GROUP, KEM, SPARE_KEM, SUITE};
use crate::tie::notation::{
    Abstract, Definitions, Text, algorithm, kem_name, no_notation, party_name,
};
use crate::tie::run::{Sent, Side};
use crate::tie::term::{Key, Leaf, Party, Term};

pub const ABSENT: &str = "absent";

/// The places in a flight. The messages in one inner list share a record, and a message that is not
/// sent is `absent`.
pub type Layout = &'static [&'static [&'static str]];

#[derive(Default)]
pub struct Printer {
    pub definitions: Definitions,
    /// Each variable's type. Without variables, randomness is that of `lib/network/scripted.pvl`.
    pub variables: Option<BTreeMap<String, &'static str>>,
}

/// What the event `Accept` says beside the key.
pub struct Accepted {
    pub stage: &'static str,
    /// The role, the session's own name and its peer's.
    pub names: String,
    pub log: String,
    pub key: String,
}

impl Printer {
    pub fn variable(&mut self, name: &str, kind: &'static str) -> String {
        let variables = self.variables.get_or_insert_default();
        variables.insert(name.to_owned(), kind);
        name.to_owned()
    }

    fn drawn(&mut self, function: &str, purpose: &str, kind: &'static str) -> String {
        match self.variables {
            Some(_) => self.variable(&format!("the_{purpose}"), kind),
            None => format!("fixed_{function}({purpose})"),
        }
    }

    pub fn accepted(&mut self, side: &Side, key: &Term) -> Result<Accepted, String> {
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
            // The specification reports the Early secret only with ServerHello.
            _ if messages.len() == 1 => "early",
            _ => return no_notation(key),
        };
        Ok(Accepted {
            stage,
            names: names(side.role, stage == "main" && side.has_ssc()),
            log: self.transcript(messages)?,
            key: self.term(key)?,
        })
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
    pub fn flight(
        &mut self,
        layout: Layout,
        unsent: &mut &[Sent],
    ) -> Result<Option<String>, String> {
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
            let key = key.filter(|_| contents.iter().any(|content| content != ABSENT));
            records.push(self.sealed(&key, tuple(&contents))?);
        }
        Ok((unsent.len() < before).then(|| tuple(&records)))
    }

    /// A record with one message.
    pub fn alone(&mut self, sent: &Sent) -> Text {
        let content = self.content(sent)?;
        self.sealed(&sent.key, content)
    }

    fn sealed(&mut self, key: &Option<TrafficKey<Term>>, content: String) -> Text {
        let Some(key) = key else { return Ok(content) };
        let secret = self.term(&key.secret)?;
        Ok(format!(
            "aead(expand_label({secret}, traffic_key_label, empty), {content})"
        ))
    }

    fn content(&mut self, sent: &Sent) -> Text {
        let (None, Some(key)) = (&sent.message, &sent.key) else {
            return self.or_absent("", &sent.message);
        };
        let is_early = key.epoch == Epoch::EarlyData;
        let purpose = if is_early {
            "early_content"
        } else {
            "first_content"
        };
        Ok(format!(
            "application_data(own_data({}, {}, {}))",
            self.drawn("random", purpose, "bitstring"),
            algorithm(key.suite),
            self.term(&key.secret)?
        ))
    }

    fn or_absent(&mut self, wrapper: &str, term: &Option<Term>) -> Text {
        match (wrapper, term) {
            (_, None) => Ok(ABSENT.into()),
            ("", Some(term)) => self.term(term),
            (_, Some(term)) => Ok(format!("{wrapper}({})", self.term(term)?)),
        }
    }

    fn ciphertext(&mut self, term: &Term) -> Text {
        match term {
            Term::Junk => Ok("junk_ciphertext".into()),
            _ => self.term(term),
        }
    }

    pub fn term(&mut self, term: &Term) -> Text {
        let written = match term {
            Term::Literal(bytes) if bytes.is_empty() => "empty".into(),
            Term::Literal(bytes) if *bytes == [0; 32] => "zeros".into(),
            Term::Junk => "junk".into(),
            Term::Name(owner) => party(*owner),
            Term::Random(name) => self.drawn("random", name, "bitstring"),
            Term::PublicKey(Key::LongTerm(owner)) => {
                format!("pk(long_term_key({}))", party(*owner))
            }
            Term::PublicKey(Key::Ephemeral(group)) => {
                format!(
                    "pk({})",
                    self.drawn("key_share", algorithm(*group), "private_key")
                )
            }
            Term::Fingerprint(key) => format!(
                "hash(subject_public_key_info({}))",
                self.term(&Term::PublicKey(*key))?
            ),
            Term::KemSecret(key, coins) => format!(
                "kem_secret({}, {})",
                self.term(&Term::PublicKey(*key))?,
                self.drawn("coins", coins, "coins")
            ),
            Term::Ciphertext(_, coins) => {
                format!("kem_ciphertext({})", self.drawn("coins", coins, "coins"))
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
            } => format!(
                "expand_label({}, {}, {})",
                self.term(secret)?,
                constant(label),
                self.term(context)?
            ),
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
                suites,
                groups,
                share,
                server_name,
                cookie,
                stored_key,
                early_auth,
                early_data,
            } => {
                let stored_key = match stored_key {
                    Some((fingerprint, ciphertext)) => format!(
                        "stored_auth_key({}, {})",
                        self.term(fingerprint)?,
                        self.ciphertext(ciphertext)?
                    ),
                    None => ABSENT.into(),
                };
                format!(
                    "client_hello({}, {}, key_share({}, {}), {}, {}, {stored_key}, {early_auth}, {early_data})",
                    self.term(random)?,
                    offer(suites, groups)?,
                    algorithm(share.code),
                    self.term(&share.value)?,
                    self.or_absent("host_name", server_name)?,
                    self.or_absent("cookie", cookie)?,
                )
            }
            Abstract::HelloRetryRequest {
                suite,
                group,
                cookie,
            } => format!(
                "hello_retry_request({}, {}, {})",
                algorithm(*suite),
                group.map_or(ABSENT.into(), |it| format!(
                    "named_group({})",
                    algorithm(it)
                )),
                self.or_absent("cookie", cookie)?
            ),
            Abstract::ServerHello {
                random,
                suite,
                share,
                stored_key,
                early_auth,
            } => format!(
                "server_hello({}, {}, {}, {}, {stored_key}, {early_auth})",
                self.term(random)?,
                algorithm(*suite),
                algorithm(share.code),
                self.ciphertext(&share.value)?
            ),
            Abstract::EncryptedExtensions { early_data } => {
                format!("encrypted_extensions({early_data})")
            }
            Abstract::CertificateRequest(kems) => format!(
                "certificate_request(kems_of({}, {}))",
                kems.contains(&KEM),
                kems.contains(&SPARE_KEM)
            ),
            Abstract::Certificate(leaf) => leaf.map_or("empty_certificate".into(), certificate),
            Abstract::KemEncapsulation(ciphertext) => {
                format!("kem_encapsulation({})", self.ciphertext(ciphertext)?)
            }
            Abstract::EndOfEarlyData => "end_of_early_data".into(),
            Abstract::Finished(verify_data) => format!("finished({})", self.term(verify_data)?),
            Abstract::MessageHash(digest) => format!("message_hash({})", self.term(digest)?),
        })
    }
}

pub fn party(party: Party) -> String {
    format!("honest({}_id)", party_name(party))
}

/// The role, a session's own name and its peer's.
pub fn names(role: Role, is_authenticated: bool) -> String {
    let client = if is_authenticated {
        party(Party::Client)
    } else {
        "nobody".into()
    };
    match role {
        Role::Client => format!("client, {client}, {}", party(Party::Server)),
        Role::Server => format!("server, {}, {client}", party(Party::Server)),
    }
}

/// The signature is always the one that the CA made for the key's holder.
pub fn certificate(leaf: Leaf) -> String {
    let (subject, holder, kem) = (party(leaf.subject), party(leaf.holder), kem_name(leaf.kem));
    let key = format!("pk(long_term_key({holder}))");
    format!("certificate({subject}, {kem}, {key}, ca_signature({holder}, {kem}, {key}))")
}

pub fn offer(suites: &[u16], groups: &[u16]) -> Text {
    match (suites, groups) {
        ([suite @ SUITE] | [SUITE, suite], [group @ GROUP] | [GROUP, group]) => Ok(format!(
            "offer_of(strong, {}, {})",
            algorithm(*suite),
            algorithm(*group)
        )),
        _ => Err("the model has no notation for this offer".into()),
    }
}

/// The model's constant for a label. ProVerif rejects the file if the model has no such label.
pub fn constant(label: &str) -> String {
    label.replace([' ', '-'], "_")
}

fn tuple(parts: &[String]) -> String {
    match parts {
        [only] => only.clone(),
        _ => format!("({})", parts.join(", ")),
    }
}
