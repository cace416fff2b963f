//! Which chain a server presents, and for which names it takes a stored key. The differential test
//! has no wildcards or signatures, so here the library must make each choice too.

use std::sync::Arc;

use kemtls::{KemAlgorithm, ServerConnection, crypto};
use kemtls_issuer::SignatureAlgorithm::{EcdsaP256, Ed25519};
use kemtls_issuer::{Authority, KeyPair, Leaf, Request};
use kemtls_oracle::*;

const P256: u16 = 0x0403;
const ED25519: u16 = 0x0807;

fn ders(leaf: &Leaf) -> Vec<Bytes> {
    leaf.chain.iter().map(|der| Bytes::of(der)).collect()
}

/// The client's session with each server, unless it refused the chain.
fn sessions(
    leaves: &[Leaf],
    real: &Real,
    config: &ClientConfig,
) -> [Option<(bool, Vec<Bytes>)>; 2] {
    let fill = &mut |bytes: &mut [u8]| bytes.fill(7);
    let identities = leaves
        .iter()
        .map(|leaf| keys::identity_from_der(ders(leaf), leaf.key.secret_pkcs8_der()).unwrap());
    let ours = server_config(&profile::standard(), identities.collect());
    let mut specification = Endpoint::server(real.clone(), ours, server_randomness(fill)).unwrap();
    let identities = leaves.iter().map(|leaf| leaf.identity().unwrap()).collect();
    let theirs = kemtls::ServerConfig::new(crypto::default_provider(), identities);
    let mut library = ServerConnection::new(Arc::new(theirs)).unwrap();

    let mut client =
        Endpoint::client(real.clone(), config.clone(), client_randomness(fill)).unwrap();
    let hello = client.take_wire();
    specification.receive(&hello);
    library.read_tls(&hello).unwrap();
    [&specification.take_wire()[..], library.pending_tls()].map(|flight| {
        let mut client = client.clone();
        client.receive(flight);
        let session = client.session()?;
        Some((
            session.stored_key_accepted,
            keys::certificates_of(&session.peer_chain),
        ))
    })
}

#[test]
fn the_specification_and_the_library_choose_alike() {
    let root = |algorithm| {
        let request = Request::authority(format!("{algorithm:?}"));
        Authority::self_signed(KeyPair::generate(algorithm).unwrap(), &request).unwrap()
    };
    let roots = [root(EcdsaP256), root(Ed25519)];
    let mut leaves = [
        (0, "a.test"),
        (0, "*.example.test"),
        (1, "*.example.test"),
        (0, "b.example.test"),
    ]
    .map(|(issuer, name)| {
        Leaf::generate(
            &roots[issuer],
            KemAlgorithm::MlKem512,
            &Request::server([name]),
        )
        .unwrap()
    });
    leaves[2].chain.push(roots[1].certificate().clone());
    let real = Real::new(Trust::roots(
        roots
            .iter()
            .map(|root| Bytes::of(root.certificate()))
            .collect(),
    ));

    for (name, ca_schemes, chosen) in [
        ("b.example.test", vec![P256, ED25519], 3),
        ("B.Example.test", vec![], 3),
        ("b.example.test", vec![ED25519], 2),
        ("c.example.test", vec![ED25519, P256], 1),
        ("c.example.test", vec![ED25519], 2),
        ("a.test", vec![ED25519], 0),
    ] {
        let mut config = client_config(&profile::standard(), name);
        config.ca_schemes = List(ca_schemes);
        let expected = Some((false, ders(&leaves[chosen])));
        assert!(
            sessions(&leaves, &real, &config) == [expected.clone(), expected],
            "{name} {chosen}"
        );
    }

    for (name, expected) in [
        ("a.test", Some((true, vec![]))),
        ("192.0.2.1", Some((true, vec![]))),
        ("b.example.test", Some((false, ders(&leaves[3])))),
        ("attacker.test", None),
    ] {
        let mut config = client_config(&profile::standard(), name);
        config.stored_key = keys::public_key_from_certificate(&leaves[0].chain[0]);
        config.send_server_name = false;
        assert!(
            sessions(&leaves, &real, &config) == [expected.clone(), expected],
            "{name}"
        );
    }
}
