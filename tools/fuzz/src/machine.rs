//! Feeds one role's state machine, and through it the record layer and every message parser.
//!
//! An input is a byte of options, a byte that says how to cut the rest, and what the peer sends.

use std::sync::{Arc, LazyLock};

use kemtls::{
    ClientAuth, ClientConfig, ClientConnection, Connection, EarlyDataPolicy, Error, Peer,
    ServerConfig, ServerConnection, State,
};

use crate::transparent::{self, Transparent};

const STORED_KEY: u8 = 1;
const CLIENT_IDENTITY: u8 = 1 << 1;
const ASK_CLIENT: u8 = 1 << 2;
const REQUIRE_CLIENT: u8 = 1 << 3;
const EARLY_DATA: u8 = 1 << 4;
const RETRY: u8 = 1 << 5;
const DECLINE_STORED_KEY: u8 = 1 << 6;
const ALPN_AND_COOKIE: u8 = 1 << 7;

#[derive(Clone, Copy, PartialEq)]
pub enum Role {
    Client,
    Server,
}

type Configs = (Arc<ClientConfig>, Arc<ServerConfig>);

static CONFIGS: LazyLock<Vec<Configs>> = LazyLock::new(|| (0..=u8::MAX).map(configs).collect());

fn configs(options: u8) -> Configs {
    let has = |option| options & option != 0;
    let mut client = ClientConfig::new(transparent::provider(), Arc::new(Transparent));
    let mut server = ServerConfig::new(
        transparent::provider(),
        vec![transparent::identity(b"serv")],
    );
    client.stored_key = has(STORED_KEY).then(|| transparent::stored_key(b"serv"));
    client.identity = has(CLIENT_IDENTITY).then(|| transparent::identity(b"clnt"));
    server.accept_stored_key = !has(DECLINE_STORED_KEY);
    if has(REQUIRE_CLIENT) {
        server.client_auth = ClientAuth::Required(Arc::new(Transparent));
    } else if has(ASK_CLIENT) {
        server.client_auth = ClientAuth::Optional(Arc::new(Transparent));
    }
    if has(EARLY_DATA) {
        client.max_early_data = 64;
        server.early_data = Some(EarlyDataPolicy::new(64, Arc::new(Transparent)));
    }
    if has(RETRY) {
        server.provider.groups.remove(0);
    }
    if has(ALPN_AND_COOKIE) {
        client.alpn_protocols = vec![b"h2".into(), b"echo".into()];
        server.alpn_protocols = vec![b"echo".into()];
        server.retry_cookie = true;
    }
    // Low enough for a short input to pass.
    server.common.limits.skipped_early_data = 256;
    (Arc::new(client), Arc::new(server))
}

fn start(role: Role, options: u8) -> Connection {
    let (client, server) = CONFIGS[usize::from(options)].clone();
    if role == Role::Server {
        return ServerConnection::new(server).unwrap().into();
    }
    let mut client = ClientConnection::new(client, "localhost".try_into().unwrap()).unwrap();
    if let Some(mut early) = client.early_data() {
        early.write_replayable(b"early").unwrap();
    }
    client.into()
}

/// For each choice of options, what an honest peer sends to `role`, up to its close_notify.
pub fn seeds(role: Role) -> impl Iterator<Item = Vec<u8>> {
    (0..=u8::MAX).map(move |options| {
        let other = if role == Role::Client {
            Role::Server
        } else {
            Role::Client
        };
        let (mut own, mut peer) = (start(role, options), start(other, options));
        let mut seed = vec![options, 7];
        for _ in 0..6 {
            let _ = peer.read_tls(&take_output(&mut own));
            if let Some(mut writer) = peer.writer() {
                writer.write(b"data").unwrap();
                peer.refresh_traffic_keys().unwrap();
                peer.send_close_notify();
            }
            let flight = take_output(&mut peer);
            let _ = own.read_tls(&flight);
            seed.extend(flight);
        }
        seed
    })
}

fn take_output(connection: &mut Connection) -> Vec<u8> {
    let output = connection.pending_tls().to_vec();
    connection.consume_tls(output.len());
    output
}

/// Panics unless the outcome is the same however the input is cut into reads.
pub fn check(role: Role, input: &[u8]) {
    let [options, cut, stream @ ..] = input else {
        return;
    };
    let whole = run(start(role, *options), [stream]);
    let pieces = run(start(role, *options), stream.chunks(usize::from(*cut) + 1));
    assert_eq!(whole, pieces);
}

#[derive(Debug, PartialEq)]
struct Outcome {
    state: State,
    error: Option<Error>,
    sent: Vec<u8>,
    data: Vec<u8>,
    early_data: Option<kemtls::Replayable>,
    closed: bool,
}

fn run<'a>(mut connection: Connection, reads: impl IntoIterator<Item = &'a [u8]>) -> Outcome {
    let mut data = Vec::new();
    for read in reads {
        let had_failed = connection.error().is_some();
        let result = connection.read_tls(read);
        assert_eq!(result.is_err(), connection.state() == State::Failed);
        assert!(!had_failed || (result.is_err() && connection.plaintext().is_empty()));
        if connection.is_handshaking() {
            assert!(connection.plaintext().is_empty() && connection.writer().is_none());
            assert!(!matches!(connection.peer(), Peer::Explicit(_)));
        }
        data.extend_from_slice(connection.plaintext());
        connection.consume_plaintext(connection.plaintext().len());
    }
    Outcome {
        state: connection.state(),
        error: connection.error().cloned(),
        sent: take_output(&mut connection),
        data,
        early_data: connection.take_early_data(),
        closed: connection.peer_closed(),
    }
}
