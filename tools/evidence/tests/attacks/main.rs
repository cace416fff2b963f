//! The expected attacks that need no broken primitive, carried out on the real implementation.
//! The attacker's own computations are done by the specification.

mod replay;

use std::sync::Arc;

use kemtls::{ClientConfig, Credential, EarlyDataPolicy, Peer, ReplayCache, ServerConfig, Variant};
use kemtls_issuer::TestPki;
use kemtls_oracle::spec::profile::Kem;
use kemtls_oracle::spec::server::ClientAuth;
use kemtls_oracle::{
    Bytes, Endpoint, Identity, Real, Trust, keys, profile, server_config, server_randomness,
};

use replay::{DATA, Parties, Replay, traces};

const EARLY_DATA_LIMIT: usize = 1024;

fn parties<'a>(client: ClientConfig, server: &'a dyn Fn() -> ServerConfig) -> Parties<'a> {
    Parties {
        client,
        server_name: "localhost",
        server,
    }
}

fn early_data_configs(pki: &TestPki, cache: Arc<ReplayCache>) -> (ClientConfig, ServerConfig) {
    let (mut client, mut server) = pki.configs(Variant::Pdk).unwrap();
    client.max_early_data = EARLY_DATA_LIMIT;
    server.early_data = Some(EarlyDataPolicy::new(EARLY_DATA_LIMIT, cache));
    (client, server)
}

fn new_cache() -> Arc<ReplayCache> {
    Arc::new(ReplayCache::new(16))
}

fn server_chain(pki: &TestPki) -> Vec<Bytes> {
    pki.server
        .chain
        .iter()
        .map(|certificate| Bytes::of(certificate))
        .collect()
}

fn stolen_key(pki: &TestPki) -> Identity {
    keys::identity_from_der(server_chain(pki), pki.server.key.secret_pkcs8_der()).unwrap()
}

/// The server's public chain, with a private key that does not belong to it.
fn copied_certificate(pki: &TestPki) -> Identity {
    keys::identity_from_seed(Kem::MlKem768, &[7; 64], server_chain(pki)).unwrap()
}

/// The attacker's server. Its randomness is fixed, so it can go over a recording again with another key.
fn attacker(identity: Identity, client_auth: ClientAuth) -> Endpoint {
    let mut config = server_config(&profile::standard(), vec![identity]);
    (config.client_auth, config.early_data) = (client_auth, true);
    Endpoint::server(
        Real::new(Trust::roots(Vec::new())),
        config,
        server_randomness(&mut |bytes| bytes.fill(9)),
    )
    .unwrap()
}

fn decrypt(identity: Identity, recording: &[u8]) -> Vec<u8> {
    let mut reader = attacker(identity, ClientAuth::Off);
    reader.receive(recording);
    reader.take_data()
}

/// Answers a ClientHello once, without the server's private key.
fn impostor(pki: &TestPki, client_auth: ClientAuth) -> impl FnMut(&[u8]) -> Vec<u8> {
    let mut server = Some(attacker(copied_certificate(pki), client_auth));
    move |hello| {
        server.take().map_or(Vec::new(), |mut server| {
            server.receive(hello);
            server.take_wire()
        })
    }
}

fn no_server() -> ServerConfig {
    panic!("this attack needs no honest server")
}

#[test]
fn two_servers_accept_one_early_certificate() {
    let pki = TestPki::generate().unwrap();
    let (client, server) = pki.configs(Variant::PdkMutual).unwrap();
    for trace in traces("pdk-mutual/early-certificate-replay") {
        let mut replay = Replay::run(&trace, &parties(client.clone(), &|| server.clone()), None);
        replay.only_client();
        assert_eq!(replay.servers().len(), 2);
        for server in replay.servers() {
            // Implicit: the replay gets a server to name the client, but not to finish.
            assert!(
                matches!(server.connection.peer(), Peer::Implicit(Credential::Chain(chain)) if chain == pki.client.chain)
            );
        }
    }
}

#[test]
fn zero_rtt_data_is_accepted_twice_unless_the_servers_share_a_replay_cache() {
    let pki = TestPki::generate().unwrap();
    for trace in traces("all/early-data-replay") {
        let deliveries = |cache: &dyn Fn() -> Arc<ReplayCache>| {
            let client = early_data_configs(&pki, new_cache()).0;
            let mut replay = Replay::run(
                &trace,
                &parties(client, &|| early_data_configs(&pki, cache()).1),
                None,
            );
            replay.only_client();
            let data = replay
                .servers()
                .into_iter()
                .filter_map(|server| server.connection.take_early_data());
            data.map(|data| data.accept_replay_risk())
                .collect::<Vec<_>>()
        };
        assert_eq!(deliveries(&new_cache), [DATA, DATA]);
        let shared = new_cache();
        assert_eq!(deliveries(&|| shared.clone()), [DATA]);
    }
}

#[test]
fn a_forged_certificate_request_gets_the_clients_certificate() {
    let pki = TestPki::generate().unwrap();
    let client = pki.configs(Variant::KemtlsMutual).unwrap().0;
    for trace in traces("all/forged-certificate-request") {
        let replay = Replay::run(
            &trace,
            &parties(client.clone(), &no_server),
            Some(&mut impostor(&pki, ClientAuth::Required)),
        );
        let client = replay.only_client();
        assert!(client.size_of("received CertificateRequest").is_some());
        assert!(client.size_of("sent Certificate").unwrap() > pki.client.chain[0].len());
    }
}

#[test]
fn a_key_stolen_afterwards_decrypts_recorded_zero_rtt_data() {
    let pki = TestPki::generate().unwrap();
    for trace in traces("all/early-data-not-forward-secret") {
        let client = early_data_configs(&pki, new_cache()).0;
        let replay = Replay::run(
            &trace,
            &parties(client, &|| early_data_configs(&pki, new_cache()).1),
            None,
        );
        assert!(!replay.only_client().connection.is_handshaking());
        let recording = replay.wire_at_reveal.unwrap();
        assert_eq!(decrypt(copied_certificate(&pki), &recording), b"");
        assert_eq!(decrypt(stolen_key(&pki), &recording), DATA);
    }
}

#[test]
fn a_key_stolen_afterwards_decrypts_first_data_sent_to_an_impostor() {
    let pki = TestPki::generate().unwrap();
    let client = pki.configs(Variant::Kemtls).unwrap().0;
    for trace in traces("kemtls/first-data-exposed-by-late-server-key") {
        let replay = Replay::run(
            &trace,
            &parties(client.clone(), &no_server),
            Some(&mut impostor(&pki, ClientAuth::Off)),
        );
        assert!(matches!(
            replay.only_client().connection.peer(),
            Peer::Implicit(_)
        ));
        let recording = replay.wire_at_reveal.unwrap();
        assert_eq!(decrypt(copied_certificate(&pki), &recording), b"");
        assert_eq!(decrypt(stolen_key(&pki), &recording), DATA);
    }
}

#[test]
fn a_client_that_stored_a_copied_key_finishes_with_the_wrong_server_only_by_address() {
    let pki = TestPki::generate().unwrap();
    let (client, server) = pki.configs(Variant::Pdk).unwrap();
    for trace in traces("pdk/unknown-key-share-with-copied-key") {
        let replay = |server_name| {
            let parties = Parties {
                client: client.clone(),
                server_name,
                server: &|| server.clone(),
            };
            Replay::attempt(&trace, &parties, None)
        };
        let by_address = replay("192.0.2.1").unwrap();
        let peer = by_address.only_client().connection.peer();
        assert_eq!(peer, Peer::Explicit(Credential::StoredKey));
        let refusal = replay("attacker.example").err().unwrap();
        assert!(refusal.contains("not valid for the name"), "{refusal}");
    }
}
