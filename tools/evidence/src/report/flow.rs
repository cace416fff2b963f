//! A variant's messages and stage keys, read off an honest run of the specification.

use kemtls_oracle::pair::{Pair, configs};
use kemtls_oracle::spec::crypto::Crypto;
use kemtls_oracle::spec::key_schedule::{
    Role, derive_secret, early_secret, empty_transcript, next_secret, zero,
};
use kemtls_oracle::spec::profile::{Kem, TLS_AES_128_GCM_SHA256 as SUITE};
use kemtls_oracle::{Bytes, Endpoint, Error, Event, Real, SecretName, Trust, names, profile};

const ROLES: [&str; 2] = ["client", "server"];

pub struct Message {
    /// 0 for the client, 1 for the server.
    pub sender: usize,
    pub name: String,
    /// The secret that protects it.
    pub key: Option<String>,
    bytes: Bytes,
}

pub struct StageKey {
    pub name: String,
    /// The earlier secrets that it is computed from.
    pub inputs: String,
    pub transcript_ends_with: Option<String>,
}

pub struct Flow {
    pub messages: Vec<Message>,
    pub keys: Vec<StageKey>,
}

impl Flow {
    /// `all` has no flow of its own.
    pub fn of_variant(variant: &str) -> Result<Option<Self>, String> {
        if variant == "all" {
            return Ok(None);
        }
        let failed = |cause: Error| format!("the specification does not run {variant}: {cause}");
        Self::run(variant).map(Some).map_err(failed)
    }

    fn run(variant: &str) -> Result<Self, Error> {
        let (client, server, pins) = configs(variant, Kem::MlKem768);
        let mut pair = Pair::fixed(Real::new(Trust::Pinned(pins)), client, server)?;
        let mut messages = Vec::new();
        for flight in pair.handshake() {
            let end = pair.side(flight.sender);
            for (outgoing, _) in flight.records {
                let bytes = Bytes::from(outgoing.payload);
                let Some(decoded) = end.crypto().decode(&profile::standard(), &bytes) else {
                    continue;
                };
                let shown = format!("{decoded:?}");
                let name = shown.split('(').next().unwrap_or_default();
                let key = outgoing
                    .key
                    .and_then(|key| secrets(end).find(|(_, value)| **value == key.secret));
                messages.push(Message {
                    sender: usize::from(flight.sender == Role::Server),
                    name: name.replace("Kem", "KEM"),
                    key: key.map(|(name, _)| names::secret(name)),
                    bytes,
                });
            }
        }
        if !(pair.client.is_connected() && pair.server.is_connected()) {
            return Err(Error::new("an honest handshake does not finish"));
        }
        let mut keys: Vec<_> = secrets(&pair.client)
            .filter_map(|(name, value)| explain(&pair.client, &messages, name, value))
            .collect();
        // A PDK client accepts the Early secret only once the server has; its keys belong below it.
        keys.sort_by_key(|key| key.name != names::secret(SecretName::Early));
        Ok(Self { messages, keys })
    }
}

fn secrets(end: &Endpoint) -> impl Iterator<Item = (SecretName, &Bytes)> {
    end.events().iter().filter_map(|event| match event {
        Event::Secret { name, value } => Some((*name, value)),
        _ => None,
    })
}

/// Finds what a secret comes from by trying every earlier secret and every length of transcript.
fn explain(
    end: &Endpoint,
    messages: &[Message],
    name: SecretName,
    value: &Bytes,
) -> Option<StageKey> {
    let crypto = end.crypto();
    let key = |inputs: String, transcript_ends_with| {
        Some(StageKey {
            name: names::secret(name),
            inputs,
            transcript_ends_with,
        })
    };
    let mut known: Vec<_> = secrets(end)
        .map(|(name, value)| (names::secret(name), value.clone()))
        .collect();
    known.push(("0".into(), zero(crypto, SUITE)));
    for (input_name, input) in &known {
        if let SecretName::Derived(label) = name {
            for (index, last) in messages.iter().enumerate() {
                let absorb = |running, message: &Message| crypto.absorb(running, &message.bytes);
                let start = empty_transcript(crypto, SUITE);
                let transcript = crypto.digest(&messages[..=index].iter().fold(start, absorb));
                if derive_secret(crypto, SUITE, input, &label, &transcript) == *value {
                    return key(
                        input_name.clone(),
                        Some(format!("the {}'s {}", ROLES[last.sender], last.name)),
                    );
                }
            }
        } else if early_secret(crypto, SUITE, input) == *value {
            return key(input_name.clone(), None);
        } else if let Some((stage, _)) = known
            .iter()
            .find(|(_, stage)| next_secret(crypto, SUITE, stage, input) == *value)
        {
            return key(format!("{stage} and {input_name}"), None);
        }
    }
    None
}
