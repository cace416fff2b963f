//! Two hosts with real TCP stacks, each alone in a network namespace.
//!
//! The namespaces have no names. They last only while a thread or file of ours is in them, so
//! even a killed run leaves nothing behind.

use std::net::{Ipv4Addr, TcpListener};
use std::process::Command;
use std::sync::atomic::{AtomicBool, Ordering};
use std::{fs, thread};

use anyhow::{Context, Result, ensure};
use nix::sched::{CloneFlags, unshare};
use tun_rs::{DeviceBuilder, SyncDevice};

use super::link::{Link, MTU};
use crate::exchange::{Timeline, request, serve};
use crate::join;
use crate::peer::READ_SIZE;
use crate::setup::Endpoints;

// RFC 5737's addresses for examples. They exist only inside the two namespaces.
const SERVER: Ipv4Addr = Ipv4Addr::new(192, 0, 2, 1);
const CLIENT: Ipv4Addr = Ipv4Addr::new(192, 0, 2, 2);

/// Says why hosts cannot be made here, if they cannot.
pub fn probe() -> Result<()> {
    in_own_thread(|| become_host(SERVER, CLIENT, 10).map(drop))
}

/// Runs `count` exchanges over `link`, one after the other. `window` is in segments.
pub fn measure(
    endpoints: &Endpoints,
    link: Link,
    window: u8,
    count: usize,
    seed: u64,
) -> Result<Vec<Timeline>> {
    let (server_device, listener) = in_own_thread(|| {
        Ok((
            become_host(SERVER, CLIENT, window)?,
            TcpListener::bind((SERVER, 0))?,
        ))
    })?;
    let address = listener.local_addr()?;
    in_own_thread(|| {
        let client_device = become_host(CLIENT, SERVER, window)?;
        let stop = AtomicBool::new(false);
        thread::scope(|scope| {
            let carrier = scope.spawn(|| link.carry([&client_device, &server_device], seed, &stop));
            let server = scope.spawn(|| serve(endpoints, listener, count));
            let (mut scratch, mut random) = (vec![0; READ_SIZE], fastrand::Rng::with_seed(seed));
            let timelines = (0..count).map(|_| {
                // The link empties, and links that run side by side fall out of step.
                thread::sleep(link.round_trip.mul_f64(1.0 + random.f64()));
                request(endpoints, address, &mut scratch)
            });
            let timelines = timelines.collect();
            stop.store(true, Ordering::Relaxed);
            join(carrier).and(join(server)).and(timelines)
        })
    })
}

/// A namespace belongs to a thread, so the caller's stays as it is.
fn in_own_thread<T: Send>(work: impl FnOnce() -> Result<T> + Send) -> Result<T> {
    thread::scope(|scope| join(scope.spawn(work)))
}

/// Moves this thread to a new namespace, whose only route leads into the returned device.
fn become_host(own: Ipv4Addr, other: Ipv4Addr, window: u8) -> Result<SyncDevice> {
    unshare(CloneFlags::CLONE_NEWNET)
        .context("cannot make a network namespace (try `unshare --map-root-user`)")?;
    let device = DeviceBuilder::new()
        .name("link")
        .build_sync()
        .context("cannot make a TUN device")?;
    device.set_nonblocking(true)?;
    // Each connection must start as a stranger's would.
    let no_history = "/proc/sys/net/ipv4/tcp_no_metrics_save";
    fs::write(no_history, "1").with_context(|| format!("cannot write {no_history}"))?;
    ip(&format!("link set dev link mtu {MTU} up"))?;
    ip(&format!("address add {own}/32 dev link"))?;
    ip(&format!(
        "route add {other}/32 dev link initcwnd {window} congctl cubic"
    ))?;
    Ok(device)
}

fn ip(arguments: &str) -> Result<()> {
    let output = Command::new("ip")
        .args(arguments.split(' '))
        .output()
        .context("cannot run iproute2's `ip`")?;
    ensure!(
        output.status.success(),
        "ip {arguments}: {}",
        String::from_utf8_lossy(&output.stderr).trim()
    );
    Ok(())
}

#[cfg(test)]
mod tests {
    use std::io::{Write, stderr};

    use super::*;
    use crate::setup::{Algorithms, Protocol};

    #[test]
    fn a_pdk_client_sends_only_to_an_authenticated_server_and_a_kemtls_client_before() {
        if let Err(error) = probe() {
            return writeln!(
                stderr(),
                "SKIPPED: handshakes between network namespaces, because {error:#}"
            )
            .unwrap();
        }
        let namespace = || fs::read_link("/proc/thread-self/ns/net").unwrap();
        let before = namespace();
        let run = |protocol| {
            let endpoints = Endpoints::new(protocol, Algorithms::LEVEL_1).unwrap();
            measure(&endpoints, Link::new("test", 2000, 1e9), 10, 1, 0).unwrap()[0]
        };
        let (full, pdk) = (run(Protocol::KEMTLS), run(Protocol::PDK));
        assert!(full.can_send < full.server_authenticated);
        assert!(pdk.server_authenticated < pdk.has_response);
        assert_eq!(namespace(), before);
    }
}
