//! rustls as the peer: each side must end with a clean alert, and ours with a plain explanation.

use std::sync::Arc;

use kemtls::Variant;
use kemtls::pki_types::PrivatePkcs8KeyDer;
use kemtls_issuer::{Leaf, Request, SignatureAlgorithm, TestPki};
use rustls::crypto::aws_lc_rs::default_provider;

use crate::support::{VARIANTS, assert_refused, configs, echo, over_tcp, request};

fn assert_got_alert(outcome: std::io::Result<(usize, usize)>) {
    let error = outcome.unwrap_err().downcast::<rustls::Error>().unwrap();
    assert_eq!(
        error,
        rustls::Error::AlertReceived(rustls::AlertDescription::HandshakeFailure)
    );
}

#[test]
fn an_ordinary_client_gets_an_alert() {
    let config = rustls::ClientConfig::builder_with_provider(Arc::new(default_provider()))
        .with_safe_default_protocol_versions()
        .unwrap()
        .with_root_certificates(rustls::RootCertStore::empty())
        .with_no_client_auth();
    let mut client =
        rustls::ClientConnection::new(Arc::new(config), TestPki::server_name()).unwrap();
    let (theirs, ours) = over_tcp(
        |mut socket| client.complete_io(&mut socket),
        |socket| echo(configs(Variant::Kemtls).1, socket),
    );
    assert_got_alert(theirs);
    assert_refused(ours, "does not speak KEMTLS");
}

#[test]
fn an_ordinary_server_is_named_as_such() {
    let pki = TestPki::generate().unwrap();
    let leaf = Leaf::generate(
        &pki.issuer,
        SignatureAlgorithm::EcdsaP256,
        &Request::server(["localhost"]),
    )
    .unwrap();
    let key = PrivatePkcs8KeyDer::from(leaf.key.secret_pkcs8_der().to_vec());
    let config = rustls::ServerConfig::builder_with_provider(Arc::new(default_provider()))
        .with_safe_default_protocol_versions()
        .unwrap()
        .with_no_client_auth()
        .with_single_cert(leaf.chain, key.into());
    let config = Arc::new(config.unwrap());
    for variant in VARIANTS {
        let mut server = rustls::ServerConnection::new(config.clone()).unwrap();
        let (ours, (theirs, _socket)) = over_tcp(
            |socket| request(pki.configs(variant).unwrap().0, socket),
            |mut socket| (server.complete_io(&mut socket), socket),
        );
        assert!(theirs.is_err());
        assert_refused(ours, "does not speak KEMTLS");
    }
}
