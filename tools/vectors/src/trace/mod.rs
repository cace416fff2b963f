//! Names every value of a run, and orders them so that each follows what it is derived from.

mod hpke;
mod messages;

use std::collections::{BTreeMap, HashMap};

use kemtls_oracle::record::{ALERT, APPLICATION_DATA, CHANGE_CIPHER_SPEC, MAX_CONTENT};
use kemtls_oracle::spec::key_schedule::{Role, traffic_keys};
use kemtls_oracle::{
    Bytes, Epoch, Event, Operation, Outgoing, Profile, Real, SecretName, TrafficKey, names,
};

use crate::format::Inputs;
use crate::run::Run;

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

type Source = (String, Bytes);

struct Tracer<'a> {
    profile: &'a Profile,
    inputs: &'a Inputs,
    run: &'a Run,
    trace: Trace,
    actor: Role,
    /// The secrets that the client ends up with. It derives others only to offer them.
    final_secrets: HashMap<String, Bytes>,
    sequences: HashMap<String, usize>,
}

pub fn trace(profile: &Profile, inputs: &Inputs, run: &Run) -> Trace {
    let client_flights = run
        .flights
        .iter()
        .filter(|flight| flight.sender == Role::Client);
    let final_secrets = client_flights
        .flat_map(|flight| &flight.events)
        .filter_map(|event| match event {
            Event::Secret { name, value } => Some((names::secret(*name), value.clone())),
            _ => None,
        });
    let mut tracer = Tracer {
        profile,
        inputs,
        run,
        trace: Trace {
            values: Vec::new(),
            randomness_used: BTreeMap::new(),
        },
        actor: Role::Client,
        final_secrets: final_secrets.collect(),
        sequences: HashMap::new(),
    };
    for flight in &run.flights {
        tracer.actor = flight.sender;
        for event in &flight.events {
            match event {
                Event::Sent { epoch, message } => tracer.message(*epoch, message),
                Event::Secret { name, value } => tracer.secret(*name, value),
                _ => {}
            }
        }
        flight
            .records
            .iter()
            .for_each(|(outgoing, wire)| tracer.record(outgoing, wire));
    }
    if let Some(exported) = &run.exported {
        let (exporter, mut sources) = (&inputs.exporter, tracer.named(&["exp master"]));
        sources.push(("inputs.exporter.context".into(), exporter.context.0.clone()));
        let derivation = format!(
            "TLS-Exporter({:?}, context, {})",
            exporter.label, exporter.length
        );
        tracer.add("exported key", exported, derivation, sources);
    }
    tracer.trace
}

impl Tracer<'_> {
    fn add(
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

    fn add_optional(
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

    fn has(&self, name: &str) -> bool {
        self.trace.values.iter().any(|value| value.name == name)
    }

    /// Those of these values that exist so far.
    fn named(&self, names: &[&str]) -> Vec<Source> {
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
    fn known(&self, bytes: &[u8]) -> Option<Source> {
        let value = self
            .trace
            .values
            .iter()
            .rfind(|value| value.bytes.as_slice() == bytes)?;
        Some((value.name.clone(), value.bytes.clone()))
    }

    fn randomness(&mut self, role: Role, field: &'static str, length: usize) -> Source {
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
    fn secret_name(&self, name: &str, value: &Bytes) -> String {
        match self.final_secrets.get(name) {
            Some(last) if last != value => format!("offered {name}"),
            _ => name.into(),
        }
    }

    fn secret(&mut self, name: SecretName, value: &Bytes) {
        let text = self.secret_name(&names::secret(name), value);
        if self.has(&text) {
            return;
        }
        match name {
            SecretName::SSe => {
                let sources = self.named(&[
                    "client key share",
                    "second client key share",
                    "server key share",
                ]);
                self.add(
                    &text,
                    value,
                    "the shared secret of the last two key shares",
                    sources,
                );
            }
            SecretName::SSs | SecretName::SSc => self.auth_secret(&text, name, value),
            _ => {
                self.derived(&text, value);
            }
        }
    }

    fn auth_secret(&mut self, text: &str, name: SecretName, value: &Bytes) {
        let ciphertext = match name {
            SecretName::SSc => "SSc ciphertext",
            _ if self.has("SSs ciphertext") => "SSs ciphertext",
            _ => self.stored_key_ciphertext(),
        };
        let (sources, derivation) = (
            self.named(&[ciphertext]),
            format!("the KEM's shared secret for {ciphertext}"),
        );
        if let Some(Operation::HpkeExport {
            suite,
            kem,
            secret,
            context,
        }) = self.run.operations.get(value.as_slice())
        {
            let shared = self.add(&format!("{text} KEM secret"), secret, derivation, sources);
            self.export(text, (suite, kem), shared, context);
        } else {
            self.add(text, value, derivation, sources);
        }
    }

    /// Adds a result of the key schedule, after those of its operands that have no name yet.
    fn derived(&mut self, name: &str, value: &Bytes) -> Source {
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
    fn operand(&mut self, name: &str, bytes: &Bytes) -> Source {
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

    fn record(&mut self, outgoing: &Outgoing, wire: &Bytes) {
        let (role, payload) = (role_name(self.actor), Bytes::of(&outgoing.payload));
        let is_early = outgoing
            .key
            .as_ref()
            .is_some_and(|key| key.epoch == Epoch::EarlyData);
        let content = match outgoing.content_type {
            CHANGE_CIPHER_SPEC => format!("{role} ChangeCipherSpec"),
            ALERT if payload[1] == 0 => format!("{role} close_notify"),
            ALERT => format!("{role} alert"),
            APPLICATION_DATA if is_early => "early data".into(),
            APPLICATION_DATA => format!("{role} data"),
            _ => self
                .known(&payload)
                .map(|(name, _)| name)
                .unwrap_or_default(),
        };
        let mut sources = vec![(content.clone(), payload)];
        let protection = match &outgoing.key {
            None => "in plaintext".into(),
            Some(key) => {
                let secret = self.traffic_keys(key, &mut sources);
                let next = self.sequences.entry(secret.clone()).or_default();
                let protection = format!("under {secret}, with sequence number {next}");
                *next += outgoing.payload.len().div_ceil(MAX_CONTENT);
                protection
            }
        };
        let derivation = format!(
            "{content} as content type {}, {protection}",
            outgoing.content_type
        );
        self.add(&format!("{content} record"), wire, derivation, sources);
    }

    /// Adds the key and the IV to `sources`, and returns the name of their secret.
    fn traffic_keys(&mut self, key: &TrafficKey, sources: &mut Vec<Source>) -> String {
        let updated = if self.actor == Role::Client {
            "c ap traffic 1"
        } else {
            "s ap traffic 1"
        };
        let secret = self.operand(updated, &key.secret);
        let (aead_key, iv) = traffic_keys(&Real::default(), key.suite, &key.secret);
        for (label, bytes) in [("key", aead_key), ("iv", iv)] {
            let derivation = format!(
                "HKDF-Expand-Label({}, {label:?}, \"\", {})",
                secret.0,
                bytes.len()
            );
            sources.push(self.add(
                &format!("{} {label}", secret.0),
                &bytes,
                derivation,
                vec![secret.clone()],
            ));
        }
        secret.0
    }
}
