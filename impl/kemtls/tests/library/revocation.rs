use std::time::{Duration, SystemTime};

use kemtls::pki_types::CertificateDer;
use kemtls::verify::ClientCertVerifier;
use kemtls::x509::{LoadError, PemOrDer, Verifier};
use kemtls::{Alert, KemAlgorithm};
use kemtls_issuer::{Authority, KeyPair, Leaf, Request, SignatureAlgorithm, TestPki};

use crate::support::assert_refused;

const DAY: Duration = Duration::from_secs(86_400);

fn list(issuer: &Authority, revoked: &[CertificateDer<'_>]) -> Vec<u8> {
    issuer
        .revocation_list(revoked, SystemTime::now() + DAY)
        .unwrap()
}

fn verifier(pki: &TestPki, lists: &[Vec<u8>]) -> Result<Verifier, LoadError> {
    let file = PemOrDer::parse(&lists.concat())?;
    Verifier::new(std::slice::from_ref(&pki.root))?.with_revocation_lists(&file)
}

#[test]
fn a_chain_passes_only_on_current_lists_that_name_none_of_it() {
    let (pki, namesake) = (TestPki::generate().unwrap(), TestPki::generate().unwrap());
    let (root, key) = (&pki.issuer, || {
        KeyPair::generate(SignatureAlgorithm::Ed25519).unwrap()
    });
    let middle = root
        .subordinate(key(), &Request::authority("middle"))
        .unwrap();
    let stranger = Authority::self_signed(key(), &Request::authority("stranger")).unwrap();
    let chain = Leaf::generate(&middle, KemAlgorithm::MlKem512, &Request::client("alice"))
        .unwrap()
        .chain;
    let verify = |lists: &[Vec<u8>]| {
        verifier(&pki, lists)
            .unwrap()
            .verify_client_cert(&chain[0], &chain[1..])
    };

    verify(&[list(&middle, &[])]).unwrap();
    verify(&[list(root, &pki.client.chain), list(&middle, &[])]).unwrap();
    let expired = middle
        .revocation_list(&[], SystemTime::now() - DAY)
        .unwrap();
    for (lists, alert, cause) in [
        (
            vec![list(root, &[]), list(&middle, &chain[..1])],
            Alert::CERTIFICATE_REVOKED,
            "revoked",
        ),
        (
            vec![list(root, &chain[1..])],
            Alert::CERTIFICATE_REVOKED,
            "revoked",
        ),
        (vec![expired], Alert::CERTIFICATE_UNKNOWN, "list expired at"),
        (
            vec![list(&stranger, &[])],
            Alert::CERTIFICATE_UNKNOWN,
            "no revocation list",
        ),
        (
            vec![list(&namesake.issuer, &[])],
            Alert::BAD_CERTIFICATE,
            "signature on its revocation list",
        ),
    ] {
        assert_eq!(verify(&lists).unwrap_err().alert(), Some(alert), "{cause}");
        assert_refused(verify(&lists), cause);
    }
}

#[test]
fn an_older_list_cannot_hide_a_newer_one_and_a_stored_certificate_can_be_revoked() {
    let pki = TestPki::generate().unwrap();
    let lists = [list(&pki.issuer, &[]), list(&pki.issuer, &pki.server.chain)];
    assert_refused(verifier(&pki, &lists), "give only the newest");
    assert_refused(
        verifier(&pki, &[pki.root.to_vec()]),
        "no certificate revocation list, but a certificate",
    );

    let stored = PemOrDer::parse(&pki.server.chain[0]).unwrap();
    verifier(&pki, &lists[..1])
        .unwrap()
        .check_not_revoked(&stored)
        .unwrap();
    assert_refused(
        verifier(&pki, &lists[1..])
            .unwrap()
            .check_not_revoked(&stored),
        "revoked",
    );
}
