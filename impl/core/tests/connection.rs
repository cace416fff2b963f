//! What the sans-IO API promises. The bytes are the differential test's business.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use kemtls_core::provider::ReplayGuard;
use kemtls_core::{
    Alert, ClientConfig, ClientConnection, Connection, Credential, EarlyDataPolicy,
    EarlyDataStatus, Error, Event, Observer, Peer, ServerConfig, ServerConnection, State, Variant,
};
use kemtls_issuer::TestPki;

fn configs(variant: Variant) -> (ClientConfig, ServerConfig) {
    TestPki::generate().unwrap().configs(variant).unwrap()
}

fn start((client, server): (ClientConfig, ServerConfig)) -> (ClientConnection, ServerConnection) {
    let client = ClientConnection::new(Arc::new(client), TestPki::server_name()).unwrap();
    (client, ServerConnection::new(Arc::new(server)).unwrap())
}

fn flight(from: &mut Connection) -> Vec<u8> {
    let bytes = from.pending_tls().to_vec();
    from.consume_tls(bytes.len());
    bytes
}

fn deliver(from: &mut Connection, to: &mut Connection) -> Result<(), Error> {
    to.read_tls(&flight(from))
}

fn settle(client: &mut Connection, server: &mut Connection) -> Result<(), Error> {
    while client.wants_write() || server.wants_write() {
        deliver(client, server)?;
        deliver(server, client)?;
    }
    Ok(())
}

#[test]
fn the_server_is_implicit_until_its_finished() {
    let (mut client, mut server) = start(configs(Variant::Kemtls));
    assert_eq!(client.peer(), Peer::Unauthenticated);
    assert!(client.implicit_writer().is_none() && client.early_data().is_none());

    deliver(&mut client, &mut server).unwrap();
    deliver(&mut server, &mut client).unwrap();
    assert!(matches!(
        client.peer(),
        Peer::Implicit(Credential::Chain(_))
    ));
    assert!(client.writer().is_none() && server.implicit_writer().is_none());
    assert_eq!(
        client.export_keying_material(&mut [0], b"label", None),
        Err(Error::HandshakeIncomplete)
    );
    client.implicit_writer().unwrap().write(b"request").unwrap();

    settle(&mut client, &mut server).unwrap();
    assert_eq!(server.plaintext(), b"request");
    assert!(matches!(
        client.peer(),
        Peer::Explicit(Credential::Chain(_))
    ));
    assert!(client.writer().is_some());
}

#[test]
fn a_replayed_early_certificate_never_becomes_explicit() {
    let (client_config, server_config) = configs(Variant::PdkMutual);
    let (mut client, mut server) = start((client_config.clone(), server_config.clone()));
    let (_, mut replayed_to) = start((client_config, server_config));
    let hello = flight(&mut client);
    server.read_tls(&hello).unwrap();
    replayed_to.read_tls(&hello).unwrap();
    assert!(matches!(replayed_to.peer(), Peer::Implicit(_)) && replayed_to.writer().is_none());

    deliver(&mut server, &mut client).unwrap();
    assert_eq!(
        deliver(&mut client, &mut replayed_to),
        Err(Error::DecryptFailed)
    );
    assert_eq!(replayed_to.peer(), Peer::Unauthenticated);
}

struct AlwaysNew;

impl ReplayGuard for AlwaysNew {
    fn is_first_use(&self, _hello: &[u8; 32]) -> bool {
        true
    }
}

#[test]
fn early_data_is_bounded_and_kept_apart() {
    let (mut client, mut server) = configs(Variant::Pdk);
    client.max_early_data = 5;
    server.early_data = Some(EarlyDataPolicy::new(5, Arc::new(AlwaysNew)));
    let (mut client, mut server) = start((client, server));
    assert_eq!(
        client.early_data().unwrap().write_replayable(b"early bird"),
        Ok(5)
    );
    settle(&mut client, &mut server).unwrap();
    assert_eq!(
        (client.early_data_status(), server.plaintext()),
        (EarlyDataStatus::Accepted, &[][..])
    );
    assert_eq!(
        server.take_early_data().unwrap().accept_replay_risk(),
        b"early"
    );
    assert!(client.early_data().is_none());
}

#[test]
fn a_server_can_decline_stored_keys() {
    let (client, mut server) = configs(Variant::PdkMutual);
    server.accept_stored_key = false;
    let (mut client, mut server) = start((client, server));
    assert_eq!(client.peer(), Peer::Implicit(Credential::StoredKey));
    settle(&mut client, &mut server).unwrap();
    assert_eq!(client.variant(), Some(Variant::KemtlsMutual));
    assert!(matches!(
        client.peer(),
        Peer::Explicit(Credential::Chain(_))
    ));
}

#[test]
fn data_survives_partial_writes_and_reads() {
    let (mut client, mut server) = start(configs(Variant::Pdk));
    settle(&mut client, &mut server).unwrap();
    let sent: Vec<u8> = (0..300_000u32).map(|count| (count % 251) as u8).collect();
    let (mut received, mut buffer) = (Vec::new(), [0; 5_003]);
    let mut writes = sent.chunks(20_011);
    for _ in 0..100 {
        client
            .writer()
            .unwrap()
            .write(writes.next().unwrap_or_default())
            .unwrap();
        let count = client.pending_tls().len().min(9_001);
        server.read_tls(&client.pending_tls()[..count]).unwrap();
        client.consume_tls(count);
        let count = server.read(&mut buffer);
        received.extend_from_slice(&buffer[..count]);
    }
    assert!(received == sent);
}

#[test]
fn padding_hides_the_length() {
    let (mut client, server) = configs(Variant::Pdk);
    client.common.record_padding = 256;
    let (mut client, mut server) = start((client, server));
    settle(&mut client, &mut server).unwrap();
    let sizes = [1, 255, 256].map(|length| {
        client.writer().unwrap().write(&vec![0; length]).unwrap();
        flight(&mut client).len() - 5 - 16
    });
    assert_eq!(sizes, [256, 256, 512]);
}

#[test]
fn failure_is_final_and_keeps_the_data_before_it() {
    let (mut client, mut server) = start(configs(Variant::Kemtls));
    settle(&mut client, &mut server).unwrap();
    client.writer().unwrap().write(b"good").unwrap();
    client.writer().unwrap().write(b"damaged").unwrap();
    let mut wire = flight(&mut client);
    *wire.last_mut().unwrap() ^= 1;
    assert_eq!(server.read_tls(&wire), Err(Error::DecryptFailed));
    assert_eq!(
        (server.state(), server.plaintext()),
        (State::Failed, &b"good"[..])
    );
    assert_eq!(server.read_tls(&[]), Err(Error::DecryptFailed));
    assert!(server.implicit_writer().is_none());
    assert_eq!(
        deliver(&mut server, &mut client),
        Err(Error::AlertReceived(Alert::BAD_RECORD_MAC))
    );
}

#[test]
fn only_close_notify_is_a_clean_end() {
    let (mut client, mut server) = start(configs(Variant::Kemtls));
    settle(&mut client, &mut server).unwrap();
    client.send_close_notify();
    assert_eq!(client.refresh_traffic_keys(), Err(Error::Closed));
    deliver(&mut client, &mut server).unwrap();
    assert_eq!(
        (server.read_eof(), client.read_eof()),
        (Ok(()), Err(Error::Truncated))
    );
    assert!(server.writer().is_some(), "the other direction stays open");
}

#[test]
fn lowered_limits_hold() {
    let alert = |adjust: fn(&mut ClientConfig)| {
        let (mut client, server) = configs(Variant::Kemtls);
        adjust(&mut client);
        let (mut client, mut server) = start((client, server));
        settle(&mut client, &mut server).unwrap_err().alert()
    };
    assert_eq!(
        alert(|config| config.common.limits.message_size = 2000),
        Some(Alert::DECODE_ERROR)
    );
    assert_eq!(
        alert(|config| config.common.limits.chain_length = 0),
        Some(Alert::BAD_CERTIFICATE)
    );
    assert_eq!(
        alert(|config| config.common.limits.empty_records = 0),
        Some(Alert::UNEXPECTED_MESSAGE)
    );
}

#[test]
fn an_unusable_configuration_is_refused_with_its_cause() {
    let (config, _) = configs(Variant::Pdk);
    let refusal = |adjust: fn(&mut ClientConfig)| {
        let mut config = config.clone();
        adjust(&mut config);
        ClientConnection::new(Arc::new(config), TestPki::server_name())
            .unwrap_err()
            .to_string()
    };
    assert!(refusal(|config| config.provider.groups.clear()).contains("group"));
    assert!(refusal(|config| config.common.max_fragment = 0).contains("max_fragment"));
    assert!(refusal(|config| config.alpn_protocols = vec![vec![]]).contains("ALPN"));
    assert!(
        refusal(|config| config.alpn_protocols = vec![vec![b'a'; 255]; 300])
            .contains("the limit is 65535")
    );
    assert!(refusal(|config| _ = config.provider.auth_kems.remove(0)).contains("stored key"));
}

fn early_data_configs(variant: Variant) -> (ClientConfig, ServerConfig) {
    struct AlwaysNew;
    impl ReplayGuard for AlwaysNew {
        fn is_first_use(&self, _: &[u8; 32]) -> bool {
            true
        }
    }
    let (mut client, mut server) = configs(variant);
    client.max_early_data = 100;
    server.early_data = Some(EarlyDataPolicy::new(100, Arc::new(AlwaysNew)));
    (client, server)
}

#[test]
fn early_data_beside_a_certificate_waits_for_the_clients_finished_or_is_dropped() {
    for finishes in [true, false] {
        let (mut client, mut server) = start(early_data_configs(Variant::PdkMutual));
        client
            .early_data()
            .unwrap()
            .write_replayable(b"early")
            .unwrap();
        deliver(&mut client, &mut server).unwrap();
        assert_eq!(server.take_early_data(), None);
        if finishes {
            settle(&mut client, &mut server).unwrap();
        } else {
            server.read_eof().unwrap_err();
        }
        let data = server
            .take_early_data()
            .map(|data| data.accept_replay_risk());
        assert_eq!(data, finishes.then(|| b"early".to_vec()));
    }
}

#[test]
fn no_key_protects_more_records_of_data_than_its_limit() {
    #[derive(Default)]
    struct Updates(AtomicUsize);
    impl Observer for Updates {
        fn observe(&self, event: Event<'_>) {
            if matches!(
                event,
                Event::Sent {
                    name: "KeyUpdate",
                    ..
                }
            ) {
                self.0.fetch_add(1, Relaxed);
            }
        }
    }
    let (mut client, server) = early_data_configs(Variant::Pdk);
    (client.common.records_per_key, client.common.max_fragment) = (3, 10);
    let mut early = start((client.clone(), server.clone())).0;
    let mut writer = early.early_data().unwrap();
    let counts = [1, 100, 100].map(|length| writer.write_replayable(&vec![0; length]).unwrap());
    assert_eq!(counts, [1, 20, 0]);

    let updates = Arc::new(Updates::default());
    client.stored_key = None;
    client.common.observer = Some(updates.clone());
    let (mut client, mut server) = start((client, server));
    deliver(&mut client, &mut server).unwrap();
    deliver(&mut server, &mut client).unwrap();
    client.implicit_writer().unwrap().write(&[7; 100]).unwrap();
    settle(&mut client, &mut server).unwrap();
    assert_eq!(
        (updates.0.load(Relaxed), server.plaintext()),
        (3, &[7; 100][..])
    );
}
