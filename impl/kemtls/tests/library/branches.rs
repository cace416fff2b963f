//! Every variant, algorithm and branch, over TCP with real cryptography.

use std::io::{self, Read, Write};
use std::net::TcpStream;
use std::sync::Arc;
use std::time::Duration;

use kemtls::blocking::{Handshake, Transport};
use kemtls::{
    Alert, ClientAuth, ClientConnection, Connection, Credential, EarlyDataPolicy, Error,
    KemAlgorithm, NamedGroup, Peer, ReplayCache, ServerConnection, Variant, crypto,
};
use kemtls_issuer::{KeyPair, Leaf, Request, SignatureAlgorithm, TestPki, TestPkiOptions};

use crate::support::{VARIANTS, attempt, configs, exchange, over_tcp, protocol_error};

#[test]
fn every_variant_runs_with_every_standard_authentication_kem() {
    use KemAlgorithm::*;
    for kem in [MlKem512, MlKem768, MlKem1024, MlKem768X25519, X25519] {
        let mut options = TestPkiOptions::default();
        options.kem = kem;
        let pki = TestPki::with(options).unwrap();
        for variant in VARIANTS {
            let (client, server) = exchange(pki.configs(variant).unwrap());
            assert_eq!(
                (client.variant(), server.variant()),
                (Some(variant), Some(variant))
            );
            assert!(matches!(client.peer(), Peer::Explicit(_)));
            let expected = match variant {
                Variant::Kemtls | Variant::Pdk => Peer::Unauthenticated,
                _ => Peer::Explicit(Credential::Chain(&pki.client.chain)),
            };
            assert_eq!(server.peer(), expected);
            assert_eq!(exported(&client), exported(&server));
        }
    }
}

fn exported(connection: &Connection) -> [u8; 32] {
    let mut output = [0; 32];
    connection
        .export_keying_material(&mut output, b"test", Some(b"context"))
        .unwrap();
    assert_ne!(output, [0; 32]);
    output
}

#[test]
fn every_group_runs_with_every_suite() {
    let groups = crypto::default_provider()
        .groups
        .into_iter()
        .chain(crypto::group(NamedGroup::X25519));
    for (group, suite) in
        groups.flat_map(|group| crypto::ALL_SUITES.iter().map(move |suite| (group, *suite)))
    {
        let (mut client, mut server) = configs(Variant::Kemtls);
        (client.provider.groups, client.provider.suites) = (vec![group], vec![suite]);
        server.provider.groups = vec![group];
        let (client, _) = exchange((client, server));
        assert_eq!(
            (client.group(), client.cipher_suite()),
            (Some(group.name()), Some(suite.name()))
        );
    }
}

#[test]
fn a_retry_keeps_the_variant_but_for_the_early_certificate() {
    let outcomes = [
        Variant::Kemtls,
        Variant::KemtlsMutual,
        Variant::Pdk,
        Variant::KemtlsMutual,
    ];
    for (variant, outcome) in VARIANTS.into_iter().zip(outcomes) {
        let (client, mut server) = configs(variant);
        server.provider.groups = vec![crypto::group(NamedGroup::MLKEM1024).unwrap()];
        let (client, _) = exchange((client, server));
        assert!(client.retried());
        assert_eq!(client.variant(), Some(outcome));
    }
}

#[test]
fn a_stale_stored_key_falls_back_to_the_full_handshake() {
    for (variant, outcome) in [
        (Variant::Pdk, Variant::Kemtls),
        (Variant::PdkMutual, Variant::KemtlsMutual),
    ] {
        let (mut client, server) = configs(variant);
        client.stored_key = Some(TestPki::generate().unwrap().server.stored_key().unwrap());
        assert_eq!(exchange((client, server)).0.variant(), Some(outcome));
    }
}

#[test]
fn an_anonymous_client_passes_only_where_authentication_is_optional() {
    let pki = TestPki::generate().unwrap();
    let (client, mut server) = pki.configs(Variant::Kemtls).unwrap();
    server.client_auth = ClientAuth::Optional(pki.verifier().unwrap());
    assert_eq!(
        exchange((client.clone(), server.clone())).1.peer(),
        Peer::Unauthenticated
    );
    server.client_auth = ClientAuth::Required(pki.verifier().unwrap());
    assert_eq!(
        protocol_error(attempt((client, server)).0),
        Error::AlertReceived(Alert::CERTIFICATE_REQUIRED)
    );
}

#[test]
fn a_refused_chain_reaches_the_peer_as_an_alert() {
    let stranger = TestPki::generate().unwrap();
    let (mut client, server) = configs(Variant::KemtlsMutual);
    client.identity = Some(stranger.client.identity().unwrap());
    let (client, server) = attempt((client, server));
    assert!(matches!(
        protocol_error(server),
        Error::InvalidCertificate { .. }
    ));
    assert_eq!(
        protocol_error(client),
        Error::AlertReceived(Alert::BAD_CERTIFICATE)
    );
}

#[test]
fn the_server_name_picks_the_certificate() {
    let pki = TestPki::generate().unwrap();
    let other = Leaf::generate(
        &pki.issuer,
        KemAlgorithm::MlKem512,
        &Request::server(["other.example"]),
    )
    .unwrap();
    let (client, mut server) = pki.configs(Variant::Kemtls).unwrap();
    server.identities.insert(0, other.identity().unwrap());
    assert_eq!(
        exchange((client, server)).0.peer(),
        Peer::Explicit(Credential::Chain(&pki.server.chain))
    );
}

#[test]
fn replayed_early_data_is_not_delivered_twice() {
    let (mut client, mut server) = configs(Variant::Pdk);
    client.max_early_data = 100;
    server.early_data = Some(EarlyDataPolicy::new(100, Arc::new(ReplayCache::default())));
    let mut client = ClientConnection::new(Arc::new(client), TestPki::server_name()).unwrap();
    client
        .early_data()
        .unwrap()
        .write_replayable(b"pay 10")
        .unwrap();
    let server = Arc::new(server);
    let deliveries = [(); 2].map(|()| {
        let mut server = ServerConnection::new(server.clone()).unwrap();
        server.read_tls(client.pending_tls()).unwrap();
        server
            .take_early_data()
            .map(|data| data.accept_replay_risk())
    });
    assert_eq!(deliveries, [Some(b"pay 10".to_vec()), None]);
}

struct OneByteReads(io::BufReader<TcpStream>);

impl Read for OneByteReads {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.0.read(&mut buffer[..1])
    }
}

impl Write for OneByteReads {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.0.get_mut().write(&bytes[..bytes.len().min(1000)])
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

impl Transport for OneByteReads {}

#[test]
fn chains_over_64_kb_arrive_a_byte_at_a_time() {
    let mut options = TestPkiOptions::default();
    (options.signature, options.intermediates) = (SignatureAlgorithm::MlDsa87, 5);
    let mut pki = TestPki::with(options).unwrap();
    let padding = Request::authority("padded")
        .with_extension("1.3.6.1.4.1.32473.1", false, &[0; 30_000])
        .unwrap();
    let issuer = pki
        .issuer
        .subordinate(KeyPair::generate(options.signature).unwrap(), &padding)
        .unwrap();
    pki.server = Leaf::generate(&issuer, options.kem, &Request::server(["localhost"])).unwrap();
    pki.client = Leaf::generate(&issuer, options.kem, &Request::client("client")).unwrap();
    assert!(pki.server.chain.iter().map(|der| der.len()).sum::<usize>() > 1 << 16);

    let run = |connection: Connection, socket| {
        let handshake = Handshake::new(connection, OneByteReads(io::BufReader::new(socket)));
        handshake
            .time_limit(Duration::MAX)
            .complete()
            .unwrap()
            .connection()
            .variant()
    };
    for variant in VARIANTS {
        let (client, server) = pki.configs(variant).unwrap();
        let client = ClientConnection::new(Arc::new(client), TestPki::server_name()).unwrap();
        let server = ServerConnection::new(Arc::new(server)).unwrap();
        let outcomes = over_tcp(
            |socket| run(client.into(), socket),
            |socket| run(server.into(), socket),
        );
        assert_eq!(outcomes, (Some(variant), Some(variant)));
    }
}

#[test]
fn one_byte_records_and_padding_change_nothing() {
    for variant in VARIANTS {
        let (mut client, mut server) = configs(variant);
        (client.common.max_fragment, server.common.max_fragment) = (1, 1);
        server.common.record_padding = 16;
        assert_eq!(exchange((client, server)).0.variant(), Some(variant));
    }
}
