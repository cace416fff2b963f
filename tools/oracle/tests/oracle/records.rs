//! The record layer's rules and limits.

use kemtls_oracle::Alert::*;
use kemtls_oracle::record::{ALERT, APPLICATION_DATA, HANDSHAKE, MAX_CONTENT};
use kemtls_oracle::*;

use crate::pair::{Outcome, Setup};

#[test]
fn a_chain_over_64_kb_arrives_one_byte_at_a_time() {
    let mut setup = Setup::new("kemtls");
    let certificate = Bytes::zeros(70_000);
    setup.server.identities.0[0].chain.0[0].certificate = certificate.clone();
    setup.pins[0].chain = vec![certificate];
    let mut pair = setup.start();
    pair.server.receive(&pair.client.take_wire());
    pair.server
        .take_wire()
        .iter()
        .for_each(|&byte| pair.client.receive(&[byte]));
    assert_eq!(pair.finish().agreed(), (false, false, false));
}

#[test]
fn protected_records_after_the_handshake() {
    let ticket = [4, 0, 0, 14, 0, 0, 0, 1, 0, 0, 0, 1, 0, 0, 1, 7, 0, 0];
    let cases: [(u8, &[u8], usize, Option<Alert>); 11] = [
        (APPLICATION_DATA, b"x", MAX_CONTENT - 1, None),
        (APPLICATION_DATA, b"x", MAX_CONTENT, Some(RecordOverflow)),
        (0, b"", 5, Some(UnexpectedMessage)),
        (20, &[1], 0, Some(UnexpectedMessage)),
        (ALERT, &[2], 0, Some(DecodeError)),
        (HANDSHAKE, b"", 0, Some(UnexpectedMessage)),
        (HANDSHAKE, &ticket, 0, None),
        (HANDSHAKE, &[4, 0, 0, 0], 0, Some(DecodeError)),
        (HANDSHAKE, &[4, 2, 0, 1], 0, Some(DecodeError)),
        (HANDSHAKE, &[24, 0, 0, 1, 2], 0, Some(IllegalParameter)),
        (HANDSHAKE, &[24, 0, 0, 1, 0, 4], 0, Some(UnexpectedMessage)),
    ];
    let pair = Setup::new("pdk").run();
    for (content_type, payload, padding, alert) in cases {
        let mut client = pair.client.clone();
        client.receive(&record::seal(
            pair.server.write_key().unwrap(),
            0,
            content_type,
            payload,
            padding,
        ));
        assert_eq!(
            client.failure(),
            alert.map(Failure::Sent),
            "{content_type} {payload:?}"
        );
    }
}

#[test]
fn plaintext_cannot_close_or_disturb_a_connection() {
    let pair = Setup::new("pdk").run();
    for (content_type, payload) in [
        (20, &[1][..]),
        (ALERT, &[1, 0]),
        (HANDSHAKE, &[24, 0, 0, 1, 0]),
        (24, &[]),
    ] {
        let mut server = pair.server.clone();
        server.receive(&record::plaintext(content_type, payload));
        assert_eq!(
            (server.failure(), server.peer_closed()),
            (Some(Failure::Sent(UnexpectedMessage)), false)
        );
    }
}

#[test]
fn empty_records_are_limited() {
    let mut pair = Setup::new("pdk").run();
    let empty = Outgoing {
        content_type: APPLICATION_DATA,
        key: pair.client.write_key().cloned(),
        payload: Vec::new(),
    };
    for _ in 0..=MAX_EMPTY_RECORDS {
        assert!(pair.server.is_connected());
        pair.server.receive(&pair.client.seal(&empty));
    }
    assert_eq!(
        pair.server.failure(),
        Some(Failure::Sent(UnexpectedMessage))
    );
}

#[test]
fn early_data_is_limited_whether_read_or_skipped() {
    let most_skipped = MAX_SKIPPED - 12 * 22;
    for (accepted, length, fits) in [
        (true, 16_384, true),
        (true, 16_385, false),
        (false, most_skipped, true),
        (false, most_skipped + 1, false),
    ] {
        let mut setup = Setup::new("pdk").with_early_data();
        setup.server.early_data = accepted;
        let mut pair = setup.start();
        pair.client.write(&vec![0; length]);
        assert_eq!(
            pair.finish().server.failure(),
            (!fits).then_some(Failure::Sent(UnexpectedMessage)),
            "{length}"
        );
    }
}

#[test]
fn a_damaged_early_certificate_is_not_skipped() {
    let mut pair = Setup::new("pdk-mutual").start();
    let mut wire = pair.client.take_wire();
    *wire.last_mut().unwrap() ^= 1;
    pair.server.receive(&wire);
    assert_eq!(pair.finish().client.failure(), Some(Failure::Received(20)));
}

#[test]
fn close_notify_ends_one_direction() {
    let mut pair = Setup::new("kemtls").run();
    pair.client.close();
    assert!(!pair.client.write(b"late") && pair.server.write(b"answer"));
    pair.round_trip();
    assert!(pair.server.peer_closed() && pair.client.take_data() == b"answer");
}

#[test]
fn early_data_beside_a_certificate_waits_for_the_clients_finished() {
    for (variant, is_held) in [("pdk", false), ("pdk-mutual", true)] {
        let mut pair = Setup::new(variant).with_early_data().start();
        assert!(pair.client.write(b"early"));
        pair.round_trip();
        assert_eq!(pair.server.clone().take_data().is_empty(), is_held);
        assert_eq!(pair.finish().server.take_data(), b"early");
    }
}

#[test]
fn an_update_is_not_requested_again_until_one_has_come() {
    let mut pair = Setup::new("kemtls").run();
    let request = |client: &mut Endpoint| {
        assert!(client.key_update(true));
        match client.events().last() {
            Some(Event::Sent { message, .. }) => message[4],
            other => panic!("{other:?}"),
        }
    };
    assert_eq!(
        [request(&mut pair.client), request(&mut pair.client)],
        [1, 0]
    );
    pair.round_trip();
    assert_eq!(request(&mut pair.client), 1);
    pair.agreed();
}
