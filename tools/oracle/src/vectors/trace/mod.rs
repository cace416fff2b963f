//! Names every value of a run, and orders them so that each follows what it is derived from.

mod hpke;
mod messages;
mod tracer;

use std::collections::{BTreeMap, HashMap};

use kemtls_spec::key_schedule::{Role, traffic_keys};

use self::tracer::{Source, Tracer};
pub use self::tracer::{Trace, Value, role_name};
use super::format::Inputs;
use super::run::Run;
use crate::record::{ALERT, APPLICATION_DATA, CHANGE_CIPHER_SPEC, MAX_CONTENT};
use crate::{
    Bytes, Epoch, Event, Operation, Outgoing, Profile, Real, SecretName, TrafficKey, names,
};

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
