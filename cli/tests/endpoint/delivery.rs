//! Whose data goes where, when, and how often.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::{TcpListener, TcpStream};
use std::sync::Arc;

use kemtls::{ClientConnection, ServerConnection, Variant};
use kemtls_issuer::TestPki;

use crate::{IDENTITY, STORED, Server, Site, assert_fails, success};

/// Stops the server. Each line's number, sender and data.
fn printed(mut server: Server<'_>) -> Vec<[String; 3]> {
    server.signal("TERM");
    let lines = BufReader::new(server.process.stdout.take().unwrap()).lines();
    let fields = |line: String| {
        let [number, _address, sender, data] = line.split('\t').collect::<Vec<_>>()[..] else {
            panic!("{line}");
        };
        [number, sender, data].map(String::from)
    };
    lines.map(Result::unwrap).map(fields).collect()
}

#[test]
fn each_line_of_output_names_its_sender_and_data_cannot_forge_one() {
    let site = Site::new();
    let mut server = site.serve("--client-ca ca.pem --client-auth optional --early-data");
    success(server.client(IDENTITY, b"alice: pay "));
    server.await_log(r#"client "CN=kemtls test client""#);
    success(server.client("", b"9999\n1\t\x1b\\"));
    success(server.client(&format!("{IDENTITY} {STORED} --early-data"), b"early"));
    assert_eq!(
        printed(server),
        [
            ["1", r#""CN=kemtls test client""#, "alice: pay "],
            ["2", "anonymous", r"9999\n1\t\x1b\\"],
            ["3", "0-RTT", "early"],
        ]
    );
}

#[test]
fn a_copied_certificate_gets_no_early_data_delivered() {
    let site = Site::new();
    let mut server = site.serve("--client-ca ca.pem --early-data");
    let mut config = site.pki.configs(Variant::PdkMutual).unwrap().0;
    config.max_early_data = 100;
    let mut client = ClientConnection::new(Arc::new(config), TestPki::server_name()).unwrap();
    client
        .early_data()
        .unwrap()
        .write_replayable(b"forged")
        .unwrap();
    // The first flight takes no private key.
    let mut socket = TcpStream::connect(&server.address).unwrap();
    socket.write_all(client.pending_tls()).unwrap();
    socket.read_exact(&mut [0]).unwrap();
    socket.shutdown(std::net::Shutdown::Write).unwrap();
    server.await_log("during the handshake");
    assert!(printed(server).is_empty());
}

#[test]
fn declined_early_data_is_sent_again_only_on_request() {
    let site = Site::new();
    let input: Vec<u8> = (0..40_000u32).map(|index| (index % 251) as u8).collect();
    let options = format!("{STORED} --early-data");
    let report = site
        .serve("--echo --early-data")
        .negotiate(&options, &input);
    assert_eq!(report["early_data"], "accepted");
    for declining in ["", "--early-data --groups MLKEM512"] {
        let server = site.serve(declining);
        for wait in ["", "--no-wait"] {
            assert_fails(
                server.client(&format!("{options} {wait}"), b"PAY 100"),
                1,
                "may have arrived",
            );
        }
        assert!(printed(server).is_empty());
        let server = site.serve(&format!("--echo {declining}"));
        let report = server.negotiate(&format!("{options} --resend-early-data"), &input);
        assert_eq!(report["early_data"], "rejected");
    }
}

#[test]
fn the_client_sends_nothing_before_the_servers_finished_unless_asked() {
    let site = Site::new();
    let config = Arc::new(site.pki.configs(Variant::Kemtls).unwrap().1);
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let fallback = "--stored-key other/server.pub";
    for (options, expected) in [("", ""), (fallback, ""), ("--no-wait", "secret")] {
        let command = format!(
            "client {} --ca ca.pem --handshake-timeout 300 {options}",
            listener.local_addr().unwrap()
        );
        let mut client = site.spawn(&command);
        client.stdin.take().unwrap().write_all(b"secret").unwrap();
        let (mut socket, mut buffer) = (listener.accept().unwrap().0, vec![0; 1 << 16]);
        let mut server = ServerConnection::new(config.clone()).unwrap();
        while let count @ 1.. = socket.read(&mut buffer).unwrap() {
            server.read_tls(&buffer[..count]).unwrap();
            if server.is_handshaking() {
                socket.write_all(server.pending_tls()).unwrap();
                server.consume_tls(usize::MAX);
            } else if server.plaintext().len() >= expected.len() {
                // The server's Finished never comes.
                _ = socket.shutdown(std::net::Shutdown::Write);
            }
        }
        assert_eq!(client.wait().unwrap().code(), Some(1));
        assert_eq!(server.plaintext(), expected.as_bytes(), "{options}");
    }
}

#[test]
fn a_stored_key_needs_no_ca_and_serves_only_its_own_names() {
    let site = Site::new();
    let bare = "server --listen 127.0.0.1:0 --cert server.pub --key server.key --echo";
    let named = Server::of(
        &site,
        site.spawn(&format!("{bare} --server-name a.example")),
    );
    let (plain, certified) = (Server::of(&site, site.spawn(bare)), site.serve("--echo"));
    let connect = |server: &Server, options: &str| {
        site.run(&format!("client {} {options}", server.address), b"x")
    };
    for (server, own) in [
        (&named, "a.example"),
        (&plain, "localhost"),
        (&certified, "localhost"),
    ] {
        assert_eq!(success(connect(server, STORED)), b"x");
        assert_eq!(
            success(connect(server, &format!("{STORED} --server-name {own}"))),
            b"x"
        );
    }
    let foreign = format!("{STORED} --server-name attacker.example");
    assert_fails(connect(&named, &foreign), 1, "unrecognized_name");
    assert_fails(connect(&certified, &foreign), 1, "no fallback");
    let misnamed = "--stored-key server.pem --server-name attacker.example";
    assert_fails(
        connect(&certified, misnamed),
        2,
        "server.pem: it is not valid for the name",
    );
}
