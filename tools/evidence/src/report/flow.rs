//! A variant's messages and stage keys, read off an honest run of the specification.

use kemtls_oracle::spec::crypto::Crypto;
use kemtls_oracle::spec::key_schedule::{
    derive_secret, early_secret, empty_transcript, next_secret, zero,
};
use kemtls_oracle::spec::profile::{Kem, TLS_AES_128_GCM_SHA256 as SUITE};
use kemtls_oracle::spec::server::ClientAuth;
use kemtls_oracle::{
    Bytes, Endpoint, Epoch, Error, Event, Pin, Real, SecretName, Trust, client_config,
    client_randomness, keys, names, profile, server_config, server_randomness,
};

const CLIENT: usize = 0;
const SERVER: usize = 1;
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
        Self::run(variant.starts_with("pdk"), variant.ends_with("-mutual"))
            .map(Some)
            .map_err(failed)
    }

    fn run(stored_key: bool, mutual: bool) -> Result<Self, Error> {
        let mut ends = endpoints(stored_key, mutual)?;
        let mut messages = Vec::new();
        for sender in [CLIENT, SERVER].repeat(3) {
            for outgoing in ends[sender].take_outgoing() {
                let bytes = Bytes::of(&outgoing.payload);
                if let Some(decoded) = ends[sender].crypto().decode(&profile::standard(), &bytes) {
                    let name = format!("{decoded:?}")
                        .split('(')
                        .next()
                        .unwrap_or_default()
                        .replace("Kem", "KEM");
                    let key = outgoing
                        .key
                        .as_ref()
                        .filter(|key| key.epoch != Epoch::Plaintext);
                    let key = key.and_then(|key| {
                        secrets(&ends[sender]).find(|(_, value)| **value == key.secret)
                    });
                    messages.push(Message {
                        sender,
                        name,
                        key: key.map(|(name, _)| names::secret(name)),
                        bytes,
                    });
                }
                let record = ends[sender].seal(&outgoing);
                ends[1 - sender].receive(&record);
            }
        }
        if !ends.iter().all(Endpoint::is_connected) {
            return Err(Error::new("an honest handshake does not finish"));
        }
        let mut keys: Vec<_> = secrets(&ends[CLIENT])
            .filter_map(|(name, value)| explain(&ends[CLIENT], &messages, name, value))
            .collect();
        // A PDK client accepts the Early secret only once the server has; its keys belong below it.
        keys.sort_by_key(|key| key.name != names::secret(SecretName::Early));
        Ok(Self { messages, keys })
    }
}

fn endpoints(stored_key: bool, mutual: bool) -> Result<[Endpoint; 2], Error> {
    let [client, server] = [CLIENT, SERVER].map(|role| {
        keys::identity_from_seed(Kem::MlKem768, &[role as u8; 64], vec![ROLES[role].into()])
    });
    let (client, server) = (client?, server?);
    let pin = |role: usize, key| Pin {
        chain: vec![ROLES[role].into()],
        key,
        names: vec![ROLES[role].into()],
        verdict: None,
    };
    let crypto = Real::new(Trust::Pinned(vec![
        pin(CLIENT, client.public_key.clone()),
        pin(SERVER, server.public_key.clone()),
    ]));

    let profile = profile::standard();
    let mut for_client = client_config(&profile, ROLES[SERVER]);
    for_client.stored_key = stored_key.then(|| server.public_key.clone());
    for_client.identity = mutual.then_some(client);
    let mut for_server = server_config(&profile, vec![server]);
    if mutual {
        for_server.client_auth = ClientAuth::Required;
    }
    // Distinct fields give distinct secrets, so that each can be told by its value.
    let mut field = 1;
    let fill = &mut |bytes: &mut [u8]| {
        field += 1;
        bytes.fill(field);
    };
    Ok([
        Endpoint::client(crypto.clone(), for_client, client_randomness(fill))?,
        Endpoint::server(crypto, for_server, server_randomness(fill))?,
    ])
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
