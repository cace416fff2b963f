//! Handshakes per second over loopback TCP. Each core runs one server and its client.

use std::net::{Ipv4Addr, TcpListener};
use std::thread;
use std::time::Instant;

use anyhow::Result;

use crate::exchange::{request, serve};
use crate::measure::{Samples, cpu_micros};
use crate::peer::READ_SIZE;
use crate::report::{Report, Table, cores, rounded};
use crate::setup::{Algorithms, Endpoints, Protocol};
use crate::{join, row};

const CONNECTIONS_PER_ROUND: usize = 400;

pub fn run(report: &mut Report, effort: usize) -> Result<()> {
    let mut subjects = Vec::new();
    for (protocol, algorithms) in [
        (Protocol::KEMTLS, Algorithms::LEVEL_3),
        (Protocol::PDK, Algorithms::LEVEL_3),
        (Protocol::Tls, Algorithms::LEVEL_3),
        (Protocol::Tls, Algorithms::CLASSICAL),
    ] {
        let samples: [Samples; 3] = Default::default();
        subjects.push((
            protocol,
            algorithms,
            Endpoints::new(protocol, algorithms)?,
            samples,
        ));
    }
    for _ in 0..5 * effort {
        for (_, _, endpoints, [one_core, all_cores, server_alone]) in &mut subjects {
            let (rate, server_rate) = round(endpoints, 1)?;
            one_core.0.push(rate);
            server_alone.0.push(server_rate);
            all_cores.0.push(round(endpoints, cores())?.0);
        }
    }
    let columns = &[
        "handshake",
        "algorithms",
        "per_s_one_core",
        "per_s_all_cores",
        "per_server_cpu_s",
    ];
    let mut table = Table::new("loopback_tcp", columns);
    for (protocol, algorithms, _, samples) in subjects {
        let [one_core, all_cores, server_alone] = samples.map(|rate| rounded(rate.median(), 0));
        table.push(row![
            protocol.name(),
            algorithms.name(),
            one_core,
            all_cores,
            server_alone
        ]);
    }
    report.add(&table);
    Ok(())
}

/// Returns handshakes per second of wall time, and per second of the servers' CPU time.
fn round(endpoints: &Endpoints, cores: usize) -> Result<(f64, f64)> {
    let start = Instant::now();
    let server_micros: f64 = thread::scope(|scope| {
        let pairs: Vec<_> = (0..cores)
            .map(|core| scope.spawn(move || pair(endpoints, core)))
            .collect();
        pairs.into_iter().map(join).sum::<Result<_>>()
    })?;
    let count = (cores * CONNECTIONS_PER_ROUND) as f64;
    Ok((
        count / start.elapsed().as_secs_f64(),
        count / server_micros * 1e6,
    ))
}

/// Returns the server's CPU time in µs.
fn pair(endpoints: &Endpoints, core: usize) -> Result<f64> {
    #[cfg(target_os = "linux")]
    pin_to(core)?;
    #[cfg(not(target_os = "linux"))]
    let _ = core;
    let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, 0))?;
    let address = listener.local_addr()?;
    thread::scope(|scope| {
        let server = scope
            .spawn(|| serve(endpoints, listener, CONNECTIONS_PER_ROUND).map(|()| cpu_micros()));
        let mut scratch = vec![0; READ_SIZE];
        for _ in 0..CONNECTIONS_PER_ROUND {
            request(endpoints, address, &mut scratch)?;
        }
        join(server)
    })
}

/// Keeps this thread, and those that it starts, on one of the cores that it may use.
#[cfg(target_os = "linux")]
fn pin_to(core: usize) -> Result<()> {
    use anyhow::Context;
    use nix::sched::{CpuSet, sched_getaffinity, sched_setaffinity};

    let this_thread = nix::unistd::Pid::from_raw(0);
    let allowed = sched_getaffinity(this_thread)?;
    let mut usable = (0..CpuSet::count()).filter(|&cpu| allowed.is_set(cpu) == Ok(true));
    let mut only = CpuSet::new();
    only.set(usable.nth(core).context("a core has gone")?)?;
    Ok(sched_setaffinity(this_thread, &only)?)
}
