//! Handshake messages that must be refused, each with the alert that the profile gives it.

use kemtls_oracle::Alert::*;
use kemtls_oracle::record::HANDSHAKE;
use kemtls_oracle::spec::base::list::Entry;
use kemtls_oracle::spec::extension::{Body, extension};
use kemtls_oracle::spec::message::{Message, retry_random};
use kemtls_oracle::*;

use crate::pair::{Edit, Outcome, Pair, Setup, VARIANTS};

type Extensions = List<Entry<Body<Bytes>>>;

fn remove(extensions: &mut Extensions, code: u16) {
    extensions.0.retain(|extension| extension.code != code);
}

fn set(extensions: &mut Extensions, code: u16, body: Body<Bytes>) {
    remove(extensions, code);
    extensions.0.push(extension(code, body));
}

fn share(code: u16, length: usize, byte: u8) -> Entry<Bytes> {
    Entry {
        code,
        value: vec![byte; length].into(),
    }
}

/// An edit of the messages that match a pattern.
macro_rules! on {
    ($kind:ident($message:ident) $(if $condition:expr)? => $change:expr) => {
        |message| match message {
            Message::$kind($message) $(if $condition)? => { $change; }
            _ => {}
        }
    };
}

/// The server's alert, or else the client's. Neither side may be left connected.
fn refusal(pair: &Pair) -> Alert {
    assert!(!pair.client.is_connected() && !pair.server.is_connected());
    match (pair.server.failure(), pair.client.failure()) {
        (Some(Failure::Sent(alert)), _) | (_, Some(Failure::Sent(alert))) => alert,
        other => panic!("no alert was sent: {other:?}"),
    }
}

fn assert_refused(setup: fn() -> Setup, cases: &[(Edit, Alert)]) {
    for (number, &(edit, alert)) in cases.iter().enumerate() {
        assert_eq!(
            refusal(&Setup { edit, ..setup() }.run()),
            alert,
            "case {number}"
        );
    }
}

#[test]
fn bad_client_hellos() {
    assert_refused(
        || Setup::new("pdk-mutual"),
        &[
            (
                on!(ClientHello(hello) => hello.extensions.0.clear()),
                ProtocolVersion,
            ),
            (
                on!(ClientHello(hello) => set(&mut hello.extensions, 43, Body::Versions(List::of(0x0303)))),
                ProtocolVersion,
            ),
            (
                on!(ClientHello(hello) => hello.extensions.0.extend_from_within(..1)),
                IllegalParameter,
            ),
            (
                on!(ClientHello(hello) => hello.compression_methods = vec![1, 0].into()),
                IllegalParameter,
            ),
            (
                on!(ClientHello(hello) => remove(&mut hello.extensions, 51)),
                MissingExtension,
            ),
            (
                on!(ClientHello(hello) => remove(&mut hello.extensions, 0xff30)),
                IllegalParameter,
            ),
            (
                on!(ClientHello(hello) => hello.suites = List::of(0x1304)),
                HandshakeFailure,
            ),
            (
                on!(ClientHello(hello) => set(&mut hello.extensions, 13, Body::Codes(List::of(0x0403)))),
                HandshakeFailure,
            ),
            (
                on!(ClientHello(hello) => set(&mut hello.extensions, 13, Body::Codes(List::of(0xfe42)))),
                UnsupportedCertificate,
            ),
            (
                on!(ClientHello(hello) => set(&mut hello.extensions, 51, Body::KeyShares(List::of(share(0x0201, 1184, 0xff))))),
                IllegalParameter,
            ),
            (
                on!(ClientHello(hello) => set(&mut hello.extensions, 51, Body::KeyShares(List::of(share(0x11ec, 1216, 0))))),
                IllegalParameter,
            ),
        ],
    );
}

#[test]
fn bad_retries() {
    assert_refused(
        || Setup::new("pdk").with_retry(),
        &[
            (
                on!(ServerHello(hello) if hello.random == retry_random() => set(&mut hello.extensions, 51, Body::Code(0x11ec))),
                IllegalParameter,
            ),
            (
                on!(ServerHello(hello) if hello.random == retry_random() => hello.extensions.0.truncate(1)),
                IllegalParameter,
            ),
            (
                on!(ServerHello(hello) if hello.random != retry_random() => hello.suite = 0x1303),
                IllegalParameter,
            ),
            (
                on!(ClientHello(hello) => remove(&mut hello.extensions, 44)),
                MissingExtension,
            ),
            (
                on!(ClientHello(hello) => set(&mut hello.extensions, 44, Body::Cookie("x".into()))),
                IllegalParameter,
            ),
            (
                on!(ClientHello(hello) => set(&mut hello.extensions, 42, Body::Empty)),
                IllegalParameter,
            ),
            (
                on!(ClientHello(hello) if hello.extensions.0.iter().any(|e| e.code == 44) => remove(&mut hello.extensions, 0xff30)),
                IllegalParameter,
            ),
        ],
    );
}

#[test]
fn bad_messages_in_the_full_handshake() {
    assert_refused(
        || Setup::new("kemtls-mutual"),
        &[
            (
                on!(ServerHello(hello) => remove(&mut hello.extensions, 43)),
                ProtocolVersion,
            ),
            (
                on!(ServerHello(hello) => hello.session_id = Bytes::empty()),
                IllegalParameter,
            ),
            (
                on!(ServerHello(hello) => set(&mut hello.extensions, 0xff30, Body::StoredKeyAccepted)),
                UnsupportedExtension,
            ),
            (
                on!(ServerHello(hello) => set(&mut hello.extensions, 0, Body::Opaque(Bytes::empty()))),
                IllegalParameter,
            ),
            (
                on!(ServerHello(hello) => remove(&mut hello.extensions, 51)),
                MissingExtension,
            ),
            (
                on!(EncryptedExtensions(extensions) => set(extensions, 42, Body::Empty)),
                UnsupportedExtension,
            ),
            (
                on!(CertificateRequest(request) => request.context = "x".into()),
                IllegalParameter,
            ),
            (
                on!(CertificateRequest(request) => remove(&mut request.extensions, 13)),
                MissingExtension,
            ),
            (
                on!(CertificateRequest(request) => set(&mut request.extensions, 13, Body::Codes(List::of(1)))),
                CertificateRequired,
            ),
            (
                on!(Certificate(message) => message.chain.0.clear()),
                DecodeError,
            ),
            (
                on!(Certificate(message) => message.chain.0 = vec![message.chain.0[0].clone(); 33]),
                BadCertificate,
            ),
            (
                on!(Certificate(message) => set(&mut message.chain.0[0].extensions, 5, Body::Opaque(Bytes::empty()))),
                UnsupportedExtension,
            ),
            (
                on!(Certificate(message) => message.chain.0[0].certificate = "client".into()),
                BadCertificate,
            ),
            (
                on!(KemEncapsulation(message) => message.context = "x".into()),
                IllegalParameter,
            ),
            (
                on!(KemEncapsulation(message) => message.encapsulation = "x".into()),
                IllegalParameter,
            ),
            (
                on!(KemEncapsulation(message) => message.encapsulation = Bytes::zeros(768)),
                BadRecordMac,
            ),
        ],
    );
}

#[test]
fn bad_finished_messages_in_every_variant() {
    for variant in VARIANTS {
        let cases: [(Edit, _); 2] = [
            (on!(Finished(tag) => *tag = Bytes::zeros(32)), DecryptError),
            (on!(Finished(tag) => *tag = Bytes::zeros(31)), DecodeError),
        ];
        for (edit, alert) in cases {
            assert_eq!(
                refusal(
                    &Setup {
                        edit,
                        ..Setup::new(variant)
                    }
                    .run()
                ),
                alert
            );
        }
    }
}

#[test]
fn the_later_finished_is_checked_too() {
    for variant in VARIANTS {
        let mut setup = Setup::new(variant);
        let is_pdk = variant.starts_with("pdk");
        let label = if is_pdk {
            &mut setup.client.profile.client_finished_label
        } else {
            &mut setup.server.profile.server_finished_label
        };
        *label = "finished".into();
        let pair = setup.run();
        assert_eq!(
            if is_pdk { pair.server } else { pair.client }.failure(),
            Some(Failure::Sent(DecryptError))
        );
    }
}

#[test]
fn a_declined_early_certificate_rules_out_early_data() {
    let setup = || {
        let mut setup = Setup::new("pdk-mutual").with_early_data();
        setup.server.client_auth = spec::server::ClientAuth::Off;
        setup
    };
    assert_refused(
        setup,
        &[(
            on!(EncryptedExtensions(extensions) => set(extensions, 42, Body::Empty)),
            IllegalParameter,
        )],
    );
}

#[test]
fn a_rejected_client_certificate_aborts_even_when_optional() {
    let mut setup = Setup::new("kemtls-mutual");
    (setup.server.client_auth, setup.pins[1].verdict) =
        (spec::server::ClientAuth::Optional, Some(CertificateExpired));
    let pair = setup.run();
    assert_eq!(
        (refusal(&pair), pair.client.failure()),
        (CertificateExpired, Some(Failure::Received(45)))
    );
}

#[test]
fn no_message_of_the_server_can_be_left_out() {
    for variant in ["kemtls-mutual", "pdk-mutual"] {
        for omitted in 0..4 {
            let mut pair = Setup::new(variant).start();
            pair.server.receive(&pair.client.take_wire());
            let mut flight = pair.server.take_outgoing();
            flight.retain(|outgoing| outgoing.content_type == HANDSHAKE);
            flight.remove(omitted);
            flight
                .iter()
                .for_each(|outgoing| pair.client.receive(&pair.server.seal(outgoing)));
            let pair = pair.finish();
            assert!(
                !pair.client.is_connected() && !pair.server.is_connected(),
                "{variant} without message {omitted}"
            );
        }
    }
}
