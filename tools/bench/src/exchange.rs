//! The unit of every handshake benchmark: a handshake, a short request and its response.
//!
//! The data is there so that work which an implementation puts off until first use still counts.

use std::net::{SocketAddr, TcpListener, TcpStream};
use std::time::{Duration, Instant};

use anyhow::{Result, bail, ensure};
use nix::sys::socket::{setsockopt, sockopt};
use nix::sys::time::TimeVal;

use crate::measure::Meter;
use crate::peer::{Peer, READ_SIZE};
use crate::setup::Endpoints;

pub const REQUEST: &[u8] = b"GET / HTTP/1.1\r\n\r\n";
pub const RESPONSE: &[u8] = b"HTTP/1.1 204 No Content\r\n\r\n";

/// The longest wait on a socket, in seconds.
const PATIENCE: u8 = 120;

/// One side of an exchange.
pub struct Party {
    pub peer: Box<dyn Peer>,
    is_client: bool,
    sent: bool,
    received: bool,
}

impl Party {
    fn new(peer: Box<dyn Peer>, is_client: bool) -> Self {
        Self {
            peer,
            is_client,
            sent: false,
            received: false,
        }
    }

    /// Reads and writes whatever the handshake allows by now.
    fn talk(&mut self) -> Result<()> {
        let (own, expected) = if self.is_client {
            (REQUEST, RESPONSE)
        } else {
            (RESPONSE, REQUEST)
        };
        let mut buffer = [0; 64];
        let count = self.peer.read(&mut buffer)?;
        if count > 0 {
            ensure!(&buffer[..count] == expected, "the data arrived changed");
            self.received = true;
        }
        if !self.sent && (self.is_client || self.received) {
            self.sent = self.peer.send(own)?;
        }
        Ok(())
    }

    fn is_done(&self) -> bool {
        self.sent && self.received && self.peer.is_connected()
    }
}

/// A finished exchange, with each side's CPU time in µs.
pub struct Exchanged {
    pub client: Box<dyn Peer>,
    pub server: Box<dyn Peer>,
    pub client_cpu: f64,
    pub server_cpu: f64,
}

/// A transport without a kernel. It keeps the flights of the latest exchange.
pub struct Wire {
    /// The client's are at even places.
    flights: [Vec<u8>; 8],
    scratch: Vec<u8>,
    pub meter: Meter,
}

impl Wire {
    pub fn new() -> Self {
        Self {
            flights: Default::default(),
            scratch: vec![0; READ_SIZE],
            meter: Meter::calibrated(),
        }
    }

    pub fn flights(&self) -> impl Iterator<Item = &[u8]> {
        self.flights
            .iter()
            .map(Vec::as_slice)
            .take_while(|flight| !flight.is_empty())
    }

    pub fn exchange(&mut self, endpoints: &Endpoints) -> Result<Exchanged> {
        self.flights.iter_mut().for_each(Vec::clear);
        let mut parties = [None, None];
        let mut cpu = [0.0; 2];
        for turn in 0..self.flights.len() {
            let (past, future) = self.flights.split_at_mut(turn);
            let mut input = past.last().map_or(&[][..], Vec::as_slice);
            let (done, micros) = self.meter.time(|| -> Result<bool> {
                let party = match &mut parties[turn % 2] {
                    Some(party) => party,
                    empty if turn == 0 => empty.insert(Party::new(endpoints.client()?, true)),
                    empty => empty.insert(Party::new(endpoints.server()?, false)),
                };
                while !input.is_empty() {
                    party.peer.receive(&mut input, &mut self.scratch)?;
                }
                party.talk()?;
                party.peer.transmit(&mut future[0])?;
                Ok(party.is_client && party.is_done())
            });
            cpu[turn % 2] += micros;
            if done? && let [Some(client), Some(server)] = parties {
                return Ok(Exchanged {
                    client: client.peer,
                    server: server.peer,
                    client_cpu: cpu[0],
                    server_cpu: cpu[1],
                });
            }
        }
        bail!("the handshake does not end")
    }
}

/// When things happened to a client, counted from before its TCP SYN.
#[derive(Clone, Copy, Debug, Default)]
pub struct Timeline {
    pub tcp_connected: Duration,
    pub can_send: Duration,
    pub has_response: Duration,
    pub server_authenticated: Duration,
}

/// Runs the client's side over a new TCP connection.
pub fn request(endpoints: &Endpoints, address: SocketAddr, scratch: &mut [u8]) -> Result<Timeline> {
    let start = Instant::now();
    let socket = TcpStream::connect_timeout(&address, Duration::from_secs(PATIENCE.into()))?;
    let mut timeline = Timeline {
        tcp_connected: start.elapsed(),
        ..Timeline::default()
    };
    converse(
        Party::new(endpoints.client()?, true),
        socket,
        scratch,
        |party| {
            for (happened, time) in [
                (party.sent, &mut timeline.can_send),
                (party.received, &mut timeline.has_response),
                (
                    party.peer.is_connected(),
                    &mut timeline.server_authenticated,
                ),
            ] {
                if happened && time.is_zero() {
                    *time = start.elapsed();
                }
            }
        },
    )?;
    Ok(timeline)
}

/// Answers `count` connections, one after the other.
pub fn serve(endpoints: &Endpoints, listener: TcpListener, count: usize) -> Result<()> {
    // On Linux this bounds `accept`, in case the client has given up.
    setsockopt(
        &listener,
        sockopt::ReceiveTimeout,
        &TimeVal::new(PATIENCE.into(), 0),
    )?;
    let mut scratch = vec![0; READ_SIZE];
    (0..count).try_for_each(|_| {
        let (socket, _) = listener.accept()?;
        converse(
            Party::new(endpoints.server()?, false),
            socket,
            &mut scratch,
            |_| {},
        )
    })
}

fn converse(
    mut party: Party,
    mut socket: TcpStream,
    scratch: &mut [u8],
    mut watch: impl FnMut(&Party),
) -> Result<()> {
    socket.set_nodelay(true)?;
    socket.set_read_timeout(Some(Duration::from_secs(PATIENCE.into())))?;
    loop {
        party.talk()?;
        watch(&party);
        party.peer.transmit(&mut socket)?;
        if party.is_done() {
            return Ok(());
        }
        party.peer.receive(&mut socket, scratch)?;
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::setup::{Algorithms, Protocol};

    #[test]
    fn only_full_mutual_kemtls_needs_a_third_round_trip() {
        let mut wire = Wire::new();
        let flights = Protocol::ALL.map(|protocol| {
            let done = wire
                .exchange(&Endpoints::new(protocol, Algorithms::LEVEL_3).unwrap())
                .unwrap();
            assert!(done.client.is_connected() && done.server.is_connected());
            wire.flights().count()
        });
        assert_eq!(flights, [4, 4, 4, 6, 4, 4]);
    }

    #[test]
    fn both_protocols_validate_the_chain() {
        for protocol in [Protocol::KEMTLS, Protocol::Tls] {
            let fresh = || Endpoints::new(protocol, Algorithms::LEVEL_3).unwrap();
            let strangers = match (fresh(), fresh()) {
                (Endpoints::Kemtls(client, _), Endpoints::Kemtls(_, server)) => {
                    Endpoints::Kemtls(client, server)
                }
                (Endpoints::Tls(client, _), Endpoints::Tls(_, server)) => {
                    Endpoints::Tls(client, server)
                }
                _ => unreachable!(),
            };
            let error = Wire::new().exchange(&strangers).err().unwrap().to_string();
            assert!(error.to_lowercase().contains("signature"), "{error}");
        }
    }
}
