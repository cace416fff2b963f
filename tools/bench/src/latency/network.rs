//! Two hosts with real TCP stacks, each alone in a network namespace, and the link between them.
//!
//! The namespaces have no names. They last only while a thread or file of ours is in them, so
//! even a killed run leaves nothing behind.

use std::fs::{self, File};
use std::net::Ipv4Addr;
use std::os::fd::AsRawFd;
use std::process::{self, Command};
use std::sync::atomic::{AtomicBool, Ordering};
use std::thread;

use anyhow::{Context, Result, ensure};
use nix::sched::{CloneFlags, setns, unshare};
use tun_rs::{DeviceBuilder, SyncDevice};

use super::link::{Link, MTU};
use crate::{Emulator, join};

/// The one interface of each host.
const DEVICE: &str = "wire";

pub struct Host {
    pub address: Ipv4Addr,
    namespace: File,
}

impl Host {
    /// RFC 5737's addresses for examples. They exist only inside the two namespaces.
    fn new(number: u8) -> Result<Self> {
        let namespace = in_own_thread(|| {
            unshare(CloneFlags::CLONE_NEWNET)
                .context("cannot make a network namespace (try `unshare --map-root-user`)")?;
            // Each connection must start as a stranger's would.
            let no_history = "/proc/sys/net/ipv4/tcp_no_metrics_save";
            fs::write(no_history, "1").with_context(|| format!("cannot write {no_history}"))?;
            Ok(File::open("/proc/thread-self/ns/net")?)
        })?;
        Ok(Self {
            address: Ipv4Addr::new(192, 0, 2, number),
            namespace,
        })
    }

    /// Runs `work` on this host. The sockets that it makes stay there.
    pub fn run<T: Send>(&self, work: impl FnOnce() -> Result<T> + Send) -> Result<T> {
        in_own_thread(|| {
            setns(&self.namespace, CloneFlags::CLONE_NEWNET)?;
            work()
        })
    }

    /// Runs a command of iproute2.
    fn configure(&self, command: &str) -> Result<()> {
        let (program, arguments) = command
            .split_once(' ')
            .expect("every command has arguments");
        let output = self.run(|| {
            let output = Command::new(program).args(arguments.split(' ')).output();
            output.with_context(|| format!("cannot run iproute2's `{program}`"))
        })?;
        let complaint = String::from_utf8_lossy(&output.stderr);
        ensure!(output.status.success(), "{command}: {}", complaint.trim());
        Ok(())
    }

    fn tun_device(&self) -> Result<SyncDevice> {
        let device = self.run(|| {
            let device = DeviceBuilder::new().name(DEVICE).build_sync();
            device.context("cannot make a TUN device")
        })?;
        device.set_nonblocking(true)?;
        Ok(device)
    }

    fn route_to(&self, other: &Self, window: u8) -> Result<()> {
        self.configure(&format!("ip link set dev {DEVICE} mtu {MTU} up"))?;
        self.configure(&format!("ip address add {}/32 dev {DEVICE}", self.address))?;
        self.configure(&format!(
            "ip route add {}/32 dev {DEVICE} initcwnd {window} congctl cubic",
            other.address
        ))
    }
}

/// A namespace belongs to a thread, so the caller's stays as it is.
fn in_own_thread<T: Send>(work: impl FnOnce() -> Result<T> + Send) -> Result<T> {
    thread::scope(|scope| join(scope.spawn(work)))
}

pub struct Network {
    pub client: Host,
    pub server: Host,
    pub link: Link,
    /// The two ends, if it is we who carry the packets.
    tun_devices: Option<[SyncDevice; 2]>,
}

impl Network {
    /// `window` is the initial congestion window, in segments.
    pub fn new(emulator: Emulator, link: Link, window: u8) -> Result<Self> {
        let (server, client) = (Host::new(1)?, Host::new(2)?);
        let tun_devices = match emulator {
            Emulator::Netem => join_with_netem([&client, &server], link).map(|()| None)?,
            Emulator::UserSpace => Some([client.tun_device()?, server.tun_device()?]),
        };
        client.route_to(&server, window)?;
        server.route_to(&client, window)?;
        Ok(Self {
            client,
            server,
            link,
            tun_devices,
        })
    }

    /// Keeps packets moving while `work` runs. `seed` picks the losses of the user-space link.
    pub fn carry<T>(&self, seed: u64, work: impl FnOnce() -> Result<T>) -> Result<T> {
        let Some(devices) = &self.tun_devices else {
            return work();
        };
        let stop = AtomicBool::new(false);
        thread::scope(|scope| {
            let carrier = scope.spawn(|| self.link.carry(devices.each_ref(), seed, &stop));
            let result = work();
            stop.store(true, Ordering::Relaxed);
            join(carrier).and(result)
        })
    }
}

/// A veth pair that behaves as the user-space link does: it moves single IP packets.
fn join_with_netem(hosts: [&Host; 2], link: Link) -> Result<()> {
    const ETHERNET_HEADER: u8 = 14;
    let far_end = format!(
        "/proc/{}/fd/{}",
        process::id(),
        hosts[1].namespace.as_raw_fd()
    );
    hosts[0].configure(&format!(
        "ip link add name {DEVICE} type veth peer name {DEVICE} netns {far_end}"
    ))?;
    for host in hosts {
        // With one address for both ends no ARP is needed, which would cost a round trip.
        // Without segmentation offload, netem loses packets and not whole flights.
        host.configure(&format!(
            "ip link set dev {DEVICE} address 02:00:00:00:00:01 arp off gso_max_segs 1"
        ))?;
        host.configure(&format!(
            "tc qdisc add dev {DEVICE} root netem delay {}us loss {}% rate {}bit -{ETHERNET_HEADER}",
            link.round_trip.as_micros() / 2,
            link.loss_percent,
            link.bits_per_second,
        ))?;
    }
    Ok(())
}
