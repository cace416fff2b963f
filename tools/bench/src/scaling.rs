//! Memory for idle connections, and how cost grows with their number and with the chain.

use std::env;
use std::process::{Command, Stdio};

use anyhow::{Context, Result, ensure};
use serde::{Deserialize, Serialize};

use crate::cpu::Subject;
use crate::exchange::Wire;
use crate::report::{Report, Table, rounded};
use crate::row;
use crate::setup::{Algorithms, Endpoints, Pki, Protocol};

/// Connections to open and keep.
#[derive(Serialize, Deserialize)]
struct Crowd {
    rustls: bool,
    clients: bool,
    count: usize,
}

pub fn connections(report: &mut Report) -> Result<()> {
    let columns = &[
        "library",
        "side",
        "connections",
        "bytes_each",
        "handshake_us",
    ];
    let mut table = Table::new("idle_connections", columns);
    for (clients, side) in [(false, "server"), (true, "client")] {
        for (rustls, library) in [(false, "kemtls"), (true, "rustls")] {
            for count in [1000, 10_000] {
                let (bytes, micros) = in_new_process(&Crowd {
                    rustls,
                    clients,
                    count,
                })?;
                table.push(row![
                    library,
                    side,
                    count,
                    rounded(bytes, 0),
                    rounded(micros, 1)
                ]);
            }
        }
    }
    report.add(&table);
    Ok(())
}

/// Resident memory counts what C code allocates too, but only a fresh heap gives a true reading.
fn in_new_process(crowd: &Crowd) -> Result<(f64, f64)> {
    let output = Command::new(env::current_exe()?)
        .args(["--hold", &serde_json::to_string(crowd)?])
        .stderr(Stdio::inherit())
        .output()?;
    ensure!(output.status.success(), "the memory measurement failed");
    Ok(serde_json::from_slice(&output.stdout)?)
}

/// The other half of [`in_new_process`]: prints the bytes and the µs for each connection.
pub fn hold(crowd: &str) -> Result<()> {
    // The first connections fill the holes that making keys has left in the heap.
    const WARM_UP: usize = 500;
    let crowd: Crowd = serde_json::from_str(crowd)?;
    let protocol = if crowd.rustls {
        Protocol::Tls
    } else {
        Protocol::KEMTLS
    };
    let endpoints = Endpoints::new(protocol, Algorithms::LEVEL_3)?;
    let resident = || {
        memory_stats::memory_stats()
            .map(|stats| stats.physical_mem as f64)
            .context("cannot read the resident size")
    };
    let (mut wire, mut kept) = (Wire::new(), Vec::with_capacity(WARM_UP + crowd.count));
    let mut open = |count| -> Result<f64> {
        let mut total = 0.0;
        for _ in 0..count {
            let done = wire.exchange(&endpoints)?;
            let (peer, micros) = if crowd.clients {
                (done.client, done.client_cpu)
            } else {
                (done.server, done.server_cpu)
            };
            kept.push(peer);
            total += micros;
        }
        Ok(total)
    };
    open(WARM_UP)?;
    let before = resident()?;
    let micros = open(crowd.count)?;
    let each = [resident()? - before, micros].map(|total| total / crowd.count as f64);
    println!("{}", serde_json::to_string(&each)?);
    Ok(())
}

/// A leaf and an intermediate, padded to several times their size.
pub fn chain_size(report: &mut Report, effort: usize) -> Result<()> {
    let base = Algorithms::LEVEL_3.with_intermediate();
    let size = |algorithms: Algorithms| -> Result<usize> {
        let chain = Pki::generate(algorithms, algorithms.kem.into())?
            .server
            .chain;
        Ok(chain.iter().map(|certificate| certificate.len()).sum())
    };
    let mut subjects = Vec::new();
    for factor in [1, 4, 7, 10] {
        let algorithms = Algorithms {
            padding: size(base)? * (factor - 1) / 2,
            ..base
        };
        subjects.push((
            size(algorithms)?,
            Subject::new(Protocol::KEMTLS, algorithms)?,
        ));
    }
    let mut wire = Wire::new();
    for _ in 0..20 * effort {
        subjects
            .iter_mut()
            .try_for_each(|(_, subject)| subject.round(&mut wire))?;
    }
    let mut table = Table::new("chain_size", &["chain_bytes", "server_us", "client_us"]);
    for (bytes, Subject { server, client, .. }) in subjects {
        table.push(row![
            bytes,
            rounded(server.median(), 1),
            rounded(client.median(), 1)
        ]);
    }
    report.add(&table);
    Ok(())
}
