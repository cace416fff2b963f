//! The values so far, and how a result of the key schedule joins them.

use std::collections::{BTreeMap, HashMap};

use kemtls_spec::key_schedule::Role;

use crate::vectors::format::Inputs;
use crate::vectors::run::Run;
use crate::{Bytes, Operation, Profile};

pub struct Value {
    pub name: String,
    /// Who computes it first.
    pub actor: Role,
    pub bytes: Bytes,
    pub derivation: String,
    /// The earlier values and the inputs that the derivation uses.
    pub sources: Vec<(String, Bytes)>,
    /// A step that most libraries do not show, and that a complete file may therefore lack.
    pub is_optional: bool,
}

pub struct Trace {
    pub values: Vec<Value>,
    /// How many bytes of each field of randomness were used, by role and field.
    pub randomness_used: BTreeMap<(&'static str, &'static str), usize>,
}

pub fn role_name(role: Role) -> &'static str {
    match role {
        Role::Client => "client",
        Role::Server => "server",
    }
}

pub type Source = (String, Bytes);

pub struct Tracer<'a> {
    pub profile: &'a Profile,
    pub inputs: &'a Inputs,
    pub run: &'a Run,
    pub trace: Trace,
    pub actor: Role,
    /// The secrets that the client ends up with. It derives others only to offer them.
    pub final_secrets: HashMap<String, Bytes>,
    pub sequences: HashMap<String, usize>,
}

impl Tracer<'_> {
    pub fn add(
        &mut self,
        name: &str,
        bytes: &Bytes,
        derivation: impl Into<String>,
        sources: Vec<Source>,
    ) -> Source {
        if !self.has(name) {
            let (name, bytes, derivation) = (name.into(), bytes.clone(), derivation.into());
            self.trace.values.push(Value {
                name,
                actor: self.actor,
                bytes,
                derivation,
                sources,
                is_optional: false,
            });
        }
        (name.into(), bytes.clone())
    }

    pub fn add_optional(
        &mut self,
        name: &str,
        bytes: &Bytes,
        derivation: &str,
        sources: Vec<Source>,
    ) -> Source {
        let (known, added) = (
            self.trace.values.len(),
            self.add(name, bytes, derivation, sources),
        );
        (self.trace.values[known..].iter_mut()).for_each(|value| value.is_optional = true);
        added
    }

    pub fn has(&self, name: &str) -> bool {
        self.trace.values.iter().any(|value| value.name == name)
    }

    /// Those of these values that exist so far.
    pub fn named(&self, names: &[&str]) -> Vec<Source> {
        let values = self
            .trace
            .values
            .iter()
            .filter(|value| names.contains(&value.name.as_str()));
        values
            .map(|value| (value.name.clone(), value.bytes.clone()))
            .collect()
    }

    /// The latest value with these bytes.
    pub fn known(&self, bytes: &[u8]) -> Option<Source> {
        let value = self
            .trace
            .values
            .iter()
            .rfind(|value| value.bytes.as_slice() == bytes)?;
        Some((value.name.clone(), value.bytes.clone()))
    }

    pub fn randomness(&mut self, role: Role, field: &'static str, length: usize) -> Source {
        let party = if role == Role::Client {
            &self.inputs.client.party
        } else {
            &self.inputs.server.party
        };
        let given = party
            .randomness
            .get(field)
            .map(|hex| hex.0.clone())
            .unwrap_or_default();
        self.trace
            .randomness_used
            .insert((role_name(role), field), length);
        let used = given.take(length).map_or(given, |(used, _)| used);
        (
            format!("inputs.{}.randomness.{field}", role_name(role)),
            used,
        )
    }

    /// `name`, or "offered `name`" for a secret that a fallback or another suite replaced.
    pub fn secret_name(&self, name: &str, value: &Bytes) -> String {
        match self.final_secrets.get(name) {
            Some(last) if last != value => format!("offered {name}"),
            _ => name.into(),
        }
    }

    /// Adds a result of the key schedule, after those of its operands that have no name yet.
    pub fn derived(&mut self, name: &str, value: &Bytes) -> Source {
        let (derivation, operands) = match self.run.operations.get(value.as_slice()) {
            Some(Operation::Extract { salt, input }) => {
                let operands = [
                    self.operand(&format!("{name} salt"), salt),
                    self.operand("", input),
                ];
                (
                    format!("HKDF-Extract({}, {})", operands[0].0, operands[1].0),
                    operands.into(),
                )
            }
            Some(Operation::ExpandLabel {
                secret,
                label,
                context,
            }) => {
                // Early is the one secret that is used before it is announced.
                let early = self.secret_name("Early", secret);
                let operands = [self.operand(&early, secret), self.operand("", context)];
                let label = String::from_utf8_lossy(label);
                (
                    format!(
                        "HKDF-Expand-Label({}, {label:?}, {}, {})",
                        operands[0].0,
                        operands[1].0,
                        value.len()
                    ),
                    operands.into(),
                )
            }
            Some(Operation::Hmac { key, data }) => {
                let operands = [self.operand("", key), self.operand("", data)];
                (
                    format!("HMAC({}, {})", operands[0].0, operands[1].0),
                    operands.into(),
                )
            }
            _ => (String::new(), Vec::new()),
        };
        self.add(name, value, derivation, operands)
    }

    /// A constant, a known value, a transcript hash, or else a new value called `name`.
    pub fn operand(&mut self, name: &str, bytes: &Bytes) -> Source {
        if bytes.iter().all(|&byte| byte == 0) {
            return (
                if bytes.is_empty() { "\"\"" } else { "0" }.into(),
                bytes.clone(),
            );
        }
        match (self.known(bytes), self.run.operations.get(bytes.as_slice())) {
            (Some(known), _) => known,
            (None, Some(Operation::Digest { parts })) => self.transcript_hash(parts, bytes),
            (None, _) => self.derived(name, bytes),
        }
    }

    fn transcript_hash(&mut self, parts: &[Bytes], digest: &Bytes) -> Source {
        let mut message = |part: &Bytes| {
            self.known(part).unwrap_or_else(|| {
                self.add(
                    "message_hash",
                    part,
                    "the hash of ClientHello, as a message of type 254",
                    self.named(&["ClientHello"]),
                )
            })
        };
        let messages: Vec<_> = parts.iter().map(&mut message).collect();
        let Some((last, _)) = messages.last() else {
            return ("Hash(\"\")".into(), digest.clone());
        };
        let names: Vec<_> = messages.iter().map(|(name, _)| name.as_str()).collect();
        self.add(
            &format!("hash through {last}"),
            digest,
            format!("Hash({})", names.join(" + ")),
            messages.clone(),
        )
    }
}
