use std::io::{BufRead, ErrorKind, Read, Write};
use std::sync::Arc;
use std::time::Duration;

use kemtls::blocking::{self, Handshake};
use kemtls::{
    ClientConnection, EarlyDataPolicy, EarlyDataStatus, KeyLogFile, Peer, ReplayCache,
    ServerConnection, Variant,
};
use kemtls_issuer::TestPki;

use crate::support::{configs, echo, exchange, over_tcp, socket_pair};

#[test]
fn a_client_sends_before_the_servers_finished_and_across_a_key_update() {
    let (client, server) = configs(Variant::Kemtls);
    let connection = ClientConnection::new(Arc::new(client), TestPki::server_name()).unwrap();
    let bulk = vec![b'x'; 300_000];
    let client = |socket| {
        let mut stream = Handshake::new(connection, socket).implicit().unwrap();
        stream.write_all(b"first\n").unwrap();
        assert!(matches!(stream.connection().peer(), Peer::Implicit(_)));
        let mut stream = stream.confirm().unwrap();
        assert!(matches!(stream.connection().peer(), Peer::Explicit(_)));
        stream.connection_mut().refresh_traffic_keys().unwrap();
        stream.write_all(&bulk).unwrap();
        stream.close().unwrap();
        assert_eq!(
            stream.write(b"late").unwrap_err().kind(),
            ErrorKind::BrokenPipe
        );
        stream.lines().map(Result::unwrap).collect::<Vec<_>>()
    };
    let (lines, _) = over_tcp(client, |socket| echo(server, socket).unwrap());
    assert!(lines[0] == "first" && lines[1].as_bytes() == bulk);
}

#[test]
fn early_data_comes_only_through_its_own_call() {
    let (mut client, mut server) = configs(Variant::PdkMutual);
    client.max_early_data = 100;
    server.early_data = Some(EarlyDataPolicy::new(100, Arc::new(ReplayCache::default())));
    let mut connection = ClientConnection::new(Arc::new(client), TestPki::server_name()).unwrap();
    connection
        .early_data()
        .unwrap()
        .write_replayable(b"early")
        .unwrap();
    let client = |socket| {
        let mut stream = Handshake::new(connection, socket).complete().unwrap();
        stream
            .write_all(b"late")
            .and_then(|()| stream.close())
            .unwrap();
        stream.connection().early_data_status()
    };
    let server = |socket| {
        let (mut stream, mut late) = (
            blocking::accept(Arc::new(server), socket).unwrap(),
            Vec::new(),
        );
        stream.read_to_end(&mut late).unwrap();
        let early = stream
            .read_early_data()
            .unwrap()
            .unwrap()
            .accept_replay_risk();
        assert_eq!(stream.read_early_data().unwrap(), None);
        (early, late)
    };
    assert_eq!(
        over_tcp(client, server),
        (EarlyDataStatus::Accepted, (b"early".into(), b"late".into()))
    );
}

#[test]
fn an_end_without_close_notify_is_an_error_after_the_data() {
    let (client, server) = configs(Variant::Kemtls);
    let client = |socket| {
        let mut stream =
            blocking::connect(Arc::new(client), TestPki::server_name(), socket).unwrap();
        let mut data = Vec::new();
        (stream.read_to_end(&mut data).unwrap_err().kind(), data)
    };
    let server = |socket| {
        blocking::accept(Arc::new(server), socket)
            .unwrap()
            .write_all(b"half")
            .unwrap()
    };
    assert_eq!(
        over_tcp(client, server).0,
        (ErrorKind::UnexpectedEof, b"half".into())
    );
}

#[test]
fn a_silent_peer_runs_into_the_time_limit_and_the_socket_keeps_its_timeout() {
    let (mut socket, _silent) = socket_pair();
    let own = socket.read_timeout().unwrap();
    let connection = ServerConnection::new(Arc::new(configs(Variant::Kemtls).1)).unwrap();
    let outcome = Handshake::new(connection, &mut socket)
        .time_limit(Duration::from_millis(20))
        .complete();
    assert_eq!(outcome.err().unwrap().kind(), ErrorKind::TimedOut);
    assert_eq!(socket.read_timeout().unwrap(), own);
}

#[test]
fn a_trickling_peer_cannot_renew_the_time_limit() {
    let (client, server) = configs(Variant::Kemtls);
    let hello = ClientConnection::new(Arc::new(client), TestPki::server_name()).unwrap();
    let trickle = |mut socket: std::net::TcpStream| {
        let sent = hello.pending_tls().iter().take_while(|&&byte| {
            std::thread::sleep(Duration::from_millis(10));
            socket.write_all(&[byte]).is_ok()
        });
        sent.count()
    };
    let server = |socket| {
        let handshake = Handshake::new(ServerConnection::new(Arc::new(server)).unwrap(), socket);
        handshake
            .time_limit(Duration::from_millis(100))
            .complete()
            .err()
            .unwrap()
            .kind()
    };
    let (sent, error) = over_tcp(trickle, server);
    assert_eq!(error, ErrorKind::TimedOut);
    assert!(sent < hello.pending_tls().len());
}

#[test]
fn both_sides_log_the_same_secrets() {
    let directory = tempfile::tempdir().unwrap();
    let paths = ["client", "server"].map(|name| directory.path().join(name));
    let (mut client, mut server) = configs(Variant::Kemtls);
    client.common.key_log = Some(Arc::new(KeyLogFile::open(&paths[0]).unwrap()));
    server.common.key_log = Some(Arc::new(KeyLogFile::open(&paths[1]).unwrap()));
    exchange((client, server));
    let [client, server] = paths.map(|path| {
        let text = std::fs::read_to_string(path).unwrap();
        text.lines()
            .map(String::from)
            .collect::<std::collections::BTreeSet<_>>()
    });
    assert_eq!(client, server);
    let line = client
        .iter()
        .find(|line| line.starts_with("CLIENT_AUTH_HANDSHAKE_TRAFFIC_SECRET "))
        .unwrap();
    assert_eq!(
        line.split(' ')
            .skip(1)
            .map(|field| hex::decode(field).unwrap().len())
            .collect::<Vec<_>>(),
        [32, 32]
    );
}
