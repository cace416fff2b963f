//! `client --listen` in front of `server --forward`, with both plain ends in our hands.

use std::io::{ErrorKind, Read, Write};
use std::net::{Shutdown, TcpListener, TcpStream};
use std::time::Duration;

use ppp::v2::{Header, Type};
use socket2::SockRef;

use crate::{IDENTITY, Server, Site};

struct Tunnel<'a> {
    backend: TcpListener,
    exit: Server<'a>,
    entrance: Server<'a>,
}

impl<'a> Tunnel<'a> {
    fn new(site: &'a Site, server_options: &str, client_options: &str) -> Self {
        let backend = TcpListener::bind("127.0.0.1:0").unwrap();
        let exit = site.serve(&format!(
            "--forward {} {server_options}",
            backend.local_addr().unwrap()
        ));
        let command = format!(
            "client {} --listen 127.0.0.1:0 --ca ca.pem --handshake-timeout 300 {client_options}",
            exit.address
        );
        let entrance = Server::of(site, site.spawn(&command));
        Self {
            backend,
            exit,
            entrance,
        }
    }

    /// The user's socket and the backend's.
    fn open(&self) -> [TcpStream; 2] {
        let user = TcpStream::connect(&self.entrance.address).unwrap();
        let ends = [user, self.backend.accept().unwrap().0];
        ends.iter().for_each(|end| {
            end.set_read_timeout(Some(Duration::from_secs(120)))
                .unwrap()
        });
        ends
    }
}

fn all(mut socket: &TcpStream) -> Result<Vec<u8>, ErrorKind> {
    let mut data = Vec::new();
    socket
        .read_to_end(&mut data)
        .map(|_| data)
        .map_err(|error| error.kind())
}

#[test]
fn either_end_can_close_its_half_and_still_be_answered() {
    let site = Site::new();
    let tunnel = Tunnel::new(&site, "", "");
    let large: Vec<u8> = (0..8_000_000u32).map(|index| (index % 251) as u8).collect();
    for first in 0..2 {
        let ends = tunnel.open();
        for (mut writer, reader) in [
            (&ends[first], &ends[1 - first]),
            (&ends[1 - first], &ends[first]),
        ] {
            std::thread::scope(|scope| {
                scope.spawn(|| {
                    writer
                        .write_all(&large)
                        .and(writer.shutdown(Shutdown::Write))
                        .unwrap()
                });
                assert!(all(reader).unwrap() == large);
            });
        }
    }
}

#[test]
fn a_stream_that_is_cut_short_never_ends_cleanly() {
    let site = Site::new();
    for cut in 0..2 {
        let tunnel = Tunnel::new(&site, "", "");
        let mut ends = Vec::from(tunnel.open());
        SockRef::from(&ends.remove(cut))
            .set_linger(Some(Duration::ZERO))
            .unwrap();
        assert_eq!(all(&ends[0]), Err(ErrorKind::ConnectionReset));
    }
    for (signal, victim) in [("KILL", 0), ("KILL", 1), ("TERM", 0), ("TERM", 1)] {
        let tunnel = Tunnel::new(&site, "", "");
        let mut ends = tunnel.open();
        ends[0].write_all(b"x").unwrap();
        ends[1].read_exact(&mut [0]).unwrap();
        [&tunnel.entrance, &tunnel.exit][victim].signal(signal);
        assert_eq!(
            ends.each_ref().map(all),
            [const { Err(ErrorKind::ConnectionReset) }; 2]
        );
    }
    let Tunnel {
        backend,
        mut exit,
        entrance,
    } = Tunnel::new(&site, "", "");
    drop(backend);
    assert_eq!(
        all(&TcpStream::connect(&entrance.address).unwrap()),
        Err(ErrorKind::ConnectionReset)
    );
    exit.await_log("cannot connect to 127.0.0.1");
}

#[test]
fn a_reader_that_stalls_stops_the_writer() {
    let site = Site::new();
    let tunnel = Tunnel::new(&site, "", "");
    for writer in 0..2 {
        let mut ends = tunnel.open();
        ends[writer]
            .set_write_timeout(Some(Duration::from_secs(1)))
            .unwrap();
        let megabyte = vec![0; 1 << 20];
        assert!((0..512).any(|_| ends[writer].write_all(&megabyte).is_err()));
    }
}

#[test]
fn the_proxy_header_names_only_a_client_that_authenticated() {
    let site = Site::new();
    let options = "--proxy-protocol --client-ca ca.pem --client-auth optional";
    for (identity, flags) in [(IDENTITY, [7, 0, 0, 0, 0]), ("", [1, 0, 0, 0, 1])] {
        let tunnel = Tunnel::new(&site, options, identity);
        let [mut user, backend] = tunnel.open();
        user.write_all(b"data")
            .and(user.shutdown(Shutdown::Write))
            .unwrap();
        let received = all(&backend).unwrap();
        let header = Header::try_from(&received[..]).unwrap();
        assert_eq!(&received[header.len()..], b"data");
        let tls = header
            .tlvs()
            .flatten()
            .find(|tlv| tlv.kind == u8::from(Type::SSL))
            .unwrap()
            .value;
        assert_eq!(tls[..5], flags);
        assert_eq!(
            tls.ends_with(b"\x22\x00\x12kemtls test client"),
            !identity.is_empty()
        );
    }
}
