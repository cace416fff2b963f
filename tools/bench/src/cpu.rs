//! CPU time for each handshake, in memory.

use std::hint::black_box;

use anyhow::Result;
use kemtls_oqs::{Kem, Secret};

use crate::exchange::Wire;
use crate::measure::{Meter, Samples};
use crate::report::{Report, Table, rounded};
use crate::setup::{Algorithms, Endpoints, Protocol};
use crate::{plot, row};

/// A round takes the mean, since ML-DSA signing takes a random number of attempts.
const HANDSHAKES_PER_ROUND: u32 = 50;

/// A handshake under measurement, with its mean CPU time in µs for each round so far.
pub struct Subject {
    protocol: Protocol,
    algorithms: Algorithms,
    endpoints: Endpoints,
    pub client: Samples,
    pub server: Samples,
}

impl Subject {
    pub fn new(protocol: Protocol, algorithms: Algorithms) -> Result<Self> {
        let endpoints = Endpoints::new(protocol, algorithms)?;
        Ok(Self {
            protocol,
            algorithms,
            endpoints,
            client: Samples::default(),
            server: Samples::default(),
        })
    }

    /// Counts everything from making a connection to dropping it.
    pub fn round(&mut self, wire: &mut Wire) -> Result<()> {
        wire.exchange(&self.endpoints)?;
        let (mut client, mut server) = (0.0, 0.0);
        for _ in 0..HANDSHAKES_PER_ROUND {
            let done = wire.exchange(&self.endpoints)?;
            client += done.client_cpu + wire.meter.time(|| drop(done.client)).1;
            server += done.server_cpu + wire.meter.time(|| drop(done.server)).1;
        }
        self.client.0.push(client / f64::from(HANDSHAKES_PER_ROUND));
        self.server.0.push(server / f64::from(HANDSHAKES_PER_ROUND));
        Ok(())
    }
}

/// The two liboqs calls of a `kemtls` server: one encapsulation and one decapsulation.
struct Floor {
    public_key: Vec<u8>,
    secret_key: Secret,
    rounds: Samples,
}

impl Floor {
    fn new() -> Result<Self> {
        let (public_key, secret_key) = Kem::MlKem768.key_pair_from_seed(&[1; 64])?;
        Ok(Self {
            public_key,
            secret_key,
            rounds: Samples::default(),
        })
    }

    fn calls(&self) -> Result<()> {
        let (ciphertext, _) = Kem::MlKem768.encapsulate(&self.public_key)?;
        black_box(Kem::MlKem768.decapsulate(self.secret_key.expose(), &ciphertext)?);
        Ok(())
    }

    fn round(&mut self, meter: Meter) -> Result<()> {
        self.calls()?;
        let (result, micros) =
            meter.time(|| (0..HANDSHAKES_PER_ROUND).try_for_each(|_| self.calls()));
        self.rounds.0.push(micros / f64::from(HANDSHAKES_PER_ROUND));
        result
    }
}

/// The handshake ratios, from short rounds that take turns.
pub fn ratios(report: &mut Report, effort: usize) -> Result<()> {
    let mut ours = Subject::new(Protocol::KEMTLS, Algorithms::LEVEL_3)?;
    let mut independent = Subject::new(Protocol::Independent, Algorithms::LEVEL_3)?;
    let mut mldsa = Subject::new(Protocol::Tls, Algorithms::LEVEL_3)?;
    let mut ecdsa = Subject::new(Protocol::Tls, Algorithms::CLASSICAL)?;
    let mut floor = Floor::new()?;
    let mut wire = Wire::new();
    for round in 0..200 * effort {
        floor.round(wire.meter)?;
        // Whichever runs second finds liboqs in the caches.
        let mut subjects = [&mut ours, &mut independent, &mut ecdsa, &mut mldsa];
        subjects.swap(0, round % 2);
        for subject in subjects {
            subject.round(&mut wire)?;
        }
    }
    let server = ours.server.over(&independent.server);
    report.ratio("server_vs_independent", &server, 1.05);
    let client = ours.client.over(&independent.client);
    report.ratio("client_vs_independent", &client, 1.05);
    report.ratio("server_vs_mldsa", &ours.server.over(&mldsa.server), 0.3);
    report.ratio("server_vs_ecdsa", &ours.server.over(&ecdsa.server), 0.8);
    report.ratio("client_vs_mldsa", &ours.client.over(&mldsa.client), 0.8);
    report.ratio("server_vs_floor", &ours.server.over(&floor.rounds), 1.5);

    let mut table = tabulate("ratio_terms", &[ours, independent, mldsa, ecdsa]);
    let calls = rounded(floor.rounds.median(), 1);
    table.push(row!["liboqs alone", "ML-KEM-768", calls, ()]);
    report.add(&table);
    Ok(())
}

/// Every variant beside TLS 1.3, with and without the default group.
pub fn variants(report: &mut Report, effort: usize) -> Result<()> {
    let mut subjects = Vec::new();
    for algorithms in [Algorithms::LEVEL_3, Algorithms::DEFAULT] {
        for protocol in Protocol::ALL {
            subjects.push(Subject::new(protocol, algorithms)?);
        }
    }
    for protocol in [Protocol::KEMTLS, Protocol::Tls] {
        subjects.push(Subject::new(
            protocol,
            Algorithms::LEVEL_3.with_intermediate(),
        )?);
    }
    subjects.push(Subject::new(Protocol::Tls, Algorithms::CLASSICAL)?);
    let mut wire = Wire::new();
    for _ in 0..20 * effort {
        subjects
            .iter_mut()
            .try_for_each(|subject| subject.round(&mut wire))?;
    }
    report.add(&tabulate("handshake_cpu", &subjects));

    let bars: Vec<_> = subjects
        .iter()
        .filter_map(|subject| {
            let label = match subject.algorithms {
                Algorithms::LEVEL_3 => subject.protocol.name(),
                Algorithms::CLASSICAL => "classical TLS 1.3".into(),
                _ => return None,
            };
            Some((label, [subject.server.median(), subject.client.median()]))
        })
        .collect();
    plot::bars(
        &report.path("cpu.svg"),
        "CPU time for a handshake (µs)",
        ["server", "client"],
        &bars,
    )
}

fn tabulate(name: &'static str, subjects: &[Subject]) -> Table {
    let mut table = Table::new(name, &["handshake", "algorithms", "server_us", "client_us"]);
    for Subject {
        protocol,
        algorithms,
        client,
        server,
        ..
    } in subjects
    {
        table.push(row![
            protocol.name(),
            algorithms.name(),
            rounded(server.median(), 1),
            rounded(client.median(), 1)
        ]);
    }
    table
}
