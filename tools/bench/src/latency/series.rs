//! A series of exchanges over one emulated link.

use std::net::TcpListener;
use std::thread;

use anyhow::Result;

use super::network::Network;
use crate::exchange::{Timeline, request, serve};
use crate::join;
use crate::peer::READ_SIZE;
use crate::setup::Endpoints;

/// Runs `count` exchanges, one after the other.
pub fn measure(
    endpoints: &Endpoints,
    network: &Network,
    count: usize,
    seed: u64,
) -> Result<Vec<Timeline>> {
    let server = &network.server;
    let listener = server.run(|| Ok(TcpListener::bind((server.address, 0))?))?;
    let address = listener.local_addr()?;
    let client = || {
        let (mut scratch, mut random) = (vec![0; READ_SIZE], fastrand::Rng::with_seed(seed));
        let timelines = (0..count).map(|_| {
            // The link empties, and links that run side by side fall out of step.
            thread::sleep(network.link.round_trip.mul_f64(1.0 + random.f64()));
            request(endpoints, address, &mut scratch)
        });
        timelines.collect()
    };
    network.carry(seed, || {
        thread::scope(|scope| {
            let server = scope.spawn(|| serve(endpoints, listener, count));
            let timelines = network.client.run(client);
            join(server).and(timelines)
        })
    })
}

#[cfg(test)]
mod tests {
    use std::fs;
    use std::io::{Write, stderr};
    use std::time::Duration;

    use super::super::link::Link;
    use super::*;
    use crate::Emulator;
    use crate::setup::{Algorithms, Protocol};

    /// Only order and lower bounds are checked, which hold however slow the machine is.
    fn check_round_trips(emulator: Emulator) {
        let namespace = || fs::read_link("/proc/thread-self/ns/net").unwrap();
        let before = namespace();
        let link = Link::new("test", 20_000, 1e6);
        let network = match Network::new(emulator, link, 10) {
            Ok(network) => network,
            Err(error) => {
                let name = emulator.name();
                return writeln!(
                    stderr(),
                    "SKIPPED: handshakes over the {name} link, because {error:#}"
                )
                .unwrap();
            }
        };
        let run = |protocol| {
            let endpoints = Endpoints::new(protocol, Algorithms::LEVEL_1).unwrap();
            measure(&endpoints, &network, 1, 0).unwrap()[0]
        };
        let (full, pdk) = (run(Protocol::KEMTLS), run(Protocol::PDK));
        assert!(full.can_send < full.server_authenticated);
        assert!(pdk.server_authenticated < pdk.has_response);
        let sending_the_keys = Duration::from_micros(5556 * 8);
        assert!(full.has_response > 3 * link.round_trip + sending_the_keys);
        assert_eq!(namespace(), before);
    }

    #[test]
    fn the_user_space_link_delays_and_paces_a_handshake() {
        check_round_trips(Emulator::UserSpace);
    }

    #[test]
    fn netem_delays_and_paces_a_handshake() {
        check_round_trips(Emulator::Netem);
    }
}
