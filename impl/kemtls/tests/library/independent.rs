//! All that a user sees of the library is as in the independent implementation: bytes, errors,
//! events, logged keys and what each method returns, also when a byte is damaged on the way.

use std::fmt::Debug;
use std::sync::{Arc, Mutex};

use kemtls::provider::{
    Aead, AeadKey, Group, KeyLog, NONCE_LEN, Purpose, Random, ReplayGuard, Suite, TAG_LEN,
};
use kemtls::{
    ClientAuth, Credential, EarlyDataPolicy, Error, Event, KemAlgorithm, NamedGroup, Observer,
    Peer, Variant, crypto,
};
use kemtls_independent as independent;
use kemtls_issuer::{SignatureAlgorithm, TestPki, TestPkiOptions};

use crate::support::{Configs, VARIANTS};

#[derive(Default)]
struct Log(Mutex<Vec<String>>);

impl Log {
    fn note(&self, seen: impl Debug) {
        self.0.lock().unwrap().push(format!("{seen:?}"));
    }
}

impl Observer for Log {
    fn observe(&self, event: Event<'_>) {
        match event {
            Event::Sent { name, stage, bytes } => self.note(("sent", name, stage, bytes.len())),
            Event::Received { name, stage, bytes } => self.note(("read", name, stage, bytes.len())),
            other => self.note(other),
        }
    }
}

impl KeyLog for Log {
    fn log(&self, label: &str, random: &[u8], secret: &[u8]) {
        self.note((label, hex::encode(random), hex::encode(secret)));
    }
}

/// Makes runs repeatable, and lets damage reach the messages inside the records.
struct Predictable;

impl Random for Predictable {
    fn fill(&self, purpose: Purpose, bytes: &mut [u8]) -> Result<(), Error> {
        bytes.fill(purpose as u8 + 1);
        Ok(())
    }
}

impl ReplayGuard for Predictable {
    fn is_first_use(&self, _: &[u8; 32]) -> bool {
        true
    }
}

impl Aead for Predictable {
    fn key(&self, key: &[u8]) -> Result<Box<dyn AeadKey>, Error> {
        Ok(Box::new(Tag(*key.first_chunk().unwrap())))
    }
}

/// It shows the key and the nonce, and does not depend on the content.
struct Tag([u8; TAG_LEN]);

impl AeadKey for Tag {
    fn seal(
        &self,
        nonce: &[u8; NONCE_LEN],
        _: &[u8],
        _: &mut [u8],
    ) -> Result<[u8; TAG_LEN], Error> {
        Ok(std::array::from_fn(|at| self.0[at] ^ nonce[at % NONCE_LEN]))
    }

    fn open(&self, nonce: &[u8; NONCE_LEN], _: &[u8], data: &mut [u8]) -> Result<(), Error> {
        let is_right = data.ends_with(&self.seal(nonce, &[], &mut [])?);
        is_right.then_some(()).ok_or(Error::DecryptFailed)
    }
}

/// A place in all the bytes that are sent, and the bits to flip there.
type Damage = (usize, u8);

/// Each function returns what was seen, and how many bytes were sent.
macro_rules! conversation {
    ($name:ident, $library:ident, $client:expr, $server:expr) => {
        fn $name((mut client, mut server): Configs, (place, bits): Damage) -> (Vec<String>, usize) {
            let [log, events, keys] = [(); 3].map(|()| Arc::new(Log::default()));
            for common in [&mut client.common, &mut server.common] {
                common.observer = Some(events.clone());
                common.key_log = Some(keys.clone());
            }
            let (client, server) = (Arc::new($client(client)), Arc::new($server(server)));
            let mut client =
                $library::ClientConnection::new(client, TestPki::server_name()).unwrap();
            let mut server = $library::ServerConnection::new(server).unwrap();
            log.note(
                client
                    .early_data()
                    .map(|mut it| (it.write_replayable(b"early bird"), it.bytes_left())),
            );
            let (mut from, mut to, mut sent) = (&mut *client, &mut *server, 0);
            for turn in 0..9 {
                log.note(from.implicit_writer().map(|mut it| it.write(b"data")));
                match turn {
                    4 | 5 => log.note(from.refresh_traffic_keys()),
                    7 | 8 => from.send_close_notify(),
                    _ => {}
                }
                let mut flight = from.pending_tls().to_vec();
                from.consume_tls(flight.len());
                log.note(hex::encode(&flight));
                if let Some(byte) = flight.get_mut(place.wrapping_sub(sent)) {
                    *byte ^= bits;
                }
                sent += flight.len();
                for part in flight.chunks(120) {
                    log.note(to.read_tls(part));
                    log.note((
                        to.state(),
                        to.error(),
                        to.received_alert(),
                        to.peer_closed(),
                    ));
                    log.note((to.variant(), to.cipher_suite(), to.group(), to.retried()));
                    log.note((to.server_name(), to.alpn_protocol(), to.early_data_status()));
                    log.note((
                        to.take_early_data().map(|it| it.accept_replay_risk()),
                        to.plaintext(),
                    ));
                    log.note(describe(to.peer()));
                }
                let mut exported = [0; 40];
                log.note((
                    to.export_keying_material(&mut exported, b"label", None),
                    exported,
                ));
                (from, to) = (to, from);
            }
            log.note((from.read_eof(), to.read_eof()));
            keys.0.lock().unwrap().sort();
            (
                [log, events, keys]
                    .map(|log| log.0.lock().unwrap().clone())
                    .concat(),
                sent,
            )
        }
    };
}

fn describe(peer: Peer<'_>) -> (&'static str, Option<usize>) {
    let size = |credential| match credential {
        Credential::Chain(chain) => Some(chain.iter().map(|der| der.len()).sum()),
        _ => None,
    };
    match peer {
        Peer::Implicit(credential) => ("implicit", size(credential)),
        Peer::Explicit(credential) => ("explicit", size(credential)),
        _ => ("unauthenticated", None),
    }
}

conversation!(shipped, kemtls, |config| config, |config| config);
conversation!(
    hand_written,
    independent,
    |config| independent::ClientConfig::new(config, None).unwrap(),
    |config| independent::ServerConfig::new(config, None).unwrap()
);

/// X25519 takes its coins from the provider, and keeps the messages short.
fn predictable(pki: &TestPki, variant: Variant) -> Configs {
    let (mut client, mut server) = pki.configs(variant).unwrap();
    let provider = &mut client.provider;
    provider.random = Arc::new(Predictable);
    provider.suites = vec![
        Suite::aes_128_gcm_sha256(&Predictable),
        Suite::aes_256_gcm_sha384(&Predictable),
    ];
    let x25519 = crypto::group(NamedGroup::X25519).unwrap();
    provider.groups = vec![x25519, Group::new(NamedGroup(0xfe00), x25519.kem())];
    server.provider = provider.clone();
    (client.alpn_protocols, server.alpn_protocols) = (vec![b"h2".into()], vec![b"h2".into()]);
    client.max_early_data = 8;
    server.early_data = Some(EarlyDataPolicy::new(8, Arc::new(Predictable)));
    (client, server)
}

fn compare(stride: usize, adjustments: &[fn(&mut Configs)]) {
    let mut options = TestPkiOptions::default();
    (options.kem, options.signature) = (KemAlgorithm::X25519, SignatureAlgorithm::EcdsaP256);
    let pki = TestPki::with(options).unwrap();
    for (number, adjust) in adjustments.iter().enumerate() {
        for variant in VARIANTS {
            let mut configs = predictable(&pki, variant);
            adjust(&mut configs);
            let (_, length) = shipped(configs.clone(), (0, 0));
            let places = (0..length).step_by(stride);
            let damages = places.zip([1, 2, 0x40, 0x16, 0xff].into_iter().cycle());
            for damage in [(0, 0)].into_iter().chain(damages) {
                let (ours, _) = shipped(configs.clone(), damage);
                let (theirs, _) = hand_written(configs.clone(), damage);
                for (ours, theirs) in ours.iter().zip(&theirs) {
                    assert_eq!(ours, theirs, "{variant}, setting {number}, {damage:?}");
                }
                assert_eq!(ours.len(), theirs.len());
            }
        }
    }
}

#[test]
fn each_variant_looks_the_same_when_a_byte_is_damaged() {
    compare(3, &[|_| ()]);
}

#[test]
fn each_branch_looks_the_same() {
    compare(
        47,
        &[
            |(_, server)| _ = server.provider.groups.remove(0),
            |(_, server)| (_, server.retry_cookie) = (server.provider.groups.remove(0), true),
            |(_, server)| _ = server.provider.suites.remove(0),
            |(_, server)| server.accept_stored_key = false,
            |(_, server)| server.early_data = None,
            |(_, server)| server.client_auth = ClientAuth::None,
            |(_, server)| server.alpn_protocols = vec![b"other".into()],
            |(client, _)| client.identity = None,
            |(client, _)| client.early_auth = false,
            |(client, _)| (client.middlebox_compat, client.send_sni) = (false, false),
            |(client, _)| (client.common.records_per_key, client.common.record_padding) = (1, 16),
            |(client, server)| {
                client.common.profile.hpke = None;
                client.common.profile.early_data_in_server_hello = true;
                server.common.profile = client.common.profile.clone();
            },
        ],
    );
}
