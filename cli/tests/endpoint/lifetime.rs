//! Idle connections, signals and a broken stdout.

use std::io::{Read, Write};
use std::process::Command;

use crate::{SERVER, Server, Site, assert_fails, success};

#[test]
fn idle_connections_make_room_for_a_client_and_the_log_stays_short() {
    let site = Site::new();
    let mut limited = Command::new("sh");
    let script = format!(r#"ulimit -n 64 && exec "$0" {SERVER} --echo --quiet --idle-timeout 0"#);
    limited.args(["-c", &script, env!("CARGO_BIN_EXE_kemtls")]);
    let mut server = Server::of(&site, site.start(limited));
    let mut idle: Vec<_> = (0..70).map(|_| server.connect()).collect();
    assert_eq!(success(server.client("", b"hello")), b"hello");
    assert_eq!(idle[0].read(&mut [0]).unwrap(), 0);

    server.signal("TERM");
    let mut log = String::new();
    server.log.read_to_string(&mut log).unwrap();
    assert_eq!(log.matches("make room").count(), log.lines().count());
    assert!((1..3).contains(&log.lines().count()), "{log}");
}

#[test]
fn the_idle_limit_and_a_signal_to_stop_end_with_close_notify() {
    let site = Site::new();
    let mut server = site.serve("--echo --idle-timeout 2");
    assert_eq!(server.connect().read(&mut [0]).unwrap(), 0);
    server.await_log("idle for too long");

    for signal in ["TERM", "INT"] {
        let mut server = site.serve("--echo");
        let mut stream = server.connect();
        stream.write_all(b"x").unwrap();
        stream.read_exact(&mut [0]).unwrap();
        server.signal(signal);
        assert_eq!(stream.read(&mut [0]).unwrap(), 0);
        assert!(server.process.wait().unwrap().success());
    }
}

#[test]
fn input_that_comes_after_the_server_has_gone_is_no_success() {
    let site = Site::new();
    let mut server = site.serve("--echo");
    let mut client = site.spawn(&format!("client {} --ca ca.pem", server.address));
    let mut stdin = client.stdin.take().unwrap();
    stdin.write_all(b"x").unwrap();
    client
        .stdout
        .as_mut()
        .unwrap()
        .read_exact(&mut [0])
        .unwrap();
    server.signal("TERM");
    server.process.wait().unwrap();
    stdin.write_all(b"too late").unwrap();
    drop(stdin);
    assert_fails(
        client.wait_with_output().unwrap(),
        1,
        "before it had all our input",
    );
}

#[test]
fn a_server_that_cannot_write_stops_and_its_client_fails() {
    let site = Site::new();
    let mut server = site.serve("");
    drop(server.process.stdout.take());
    assert_eq!(server.client("", b"lost").status.code(), Some(1));
    server.await_log("kemtls: cannot write to stdout");
    assert_eq!(server.process.wait().unwrap().code(), Some(1));
}

#[test]
fn a_hangup_takes_new_files_only_if_all_are_good_and_drops_nobody() {
    let site = Site::new();
    let mut server = site.serve("--echo");
    let mut stream = server.connect();
    let replace =
        |name: &str| std::fs::copy(site.path(&format!("other/{name}")), site.path(name)).unwrap();

    replace("server.pem");
    server.signal("HUP");
    server.await_log("nothing changes: server.key: the private key does not match");
    success(server.client("", b""));

    replace("server.key");
    server.signal("HUP");
    server.await_log("reloaded");
    assert_fails(server.client("", b""), 1, "invalid peer certificate");
    replace("ca.pem");
    success(server.client("", b""));
    stream.write_all(b"x").unwrap();
    stream.read_exact(&mut [0]).unwrap();
}

#[test]
fn a_client_that_is_revoked_later_is_refused_after_a_hangup() {
    let site = Site::new();
    kemtls_issuer::files::write_private_key(&site.path("ca.key"), site.pki.issuer.key()).unwrap();
    let publish = |revoked: &str| {
        success(site.run(
            &format!("cert crl --issuer-cert ca.pem --issuer-key ca.key --out new.crl {revoked}"),
            b"",
        ));
        std::fs::rename(site.path("new.crl"), site.path("ca.crl")).unwrap();
    };
    publish("");
    let mut server = site.serve("--echo --client-ca ca.pem --crl ca.crl");
    success(server.client(&format!("{} --crl ca.crl", crate::IDENTITY), b""));

    publish("--revoke client.pem --revoke server.pem");
    server.signal("HUP");
    server.await_log("reloaded");
    for stored in ["", crate::STORED] {
        assert_fails(
            server.client(&format!("{} {stored}", crate::IDENTITY), b""),
            1,
            "certificate_revoked",
        );
    }
    assert_fails(server.client("--crl ca.crl", b""), 1, "is revoked");
    assert_fails(
        server.client("--crl ca.crl --stored-key server.pem", b""),
        2,
        "is revoked",
    );
}
