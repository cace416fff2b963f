//! A tunnel's CPU time for 1 GB and its memory for idle connections, on KEMTLS and on rustls.
//!
//! Each end is a child process that runs `kemtls::tokio::relay`, as `kemtls server --forward` and
//! `kemtls client --listen` do. Only the protected stream under it differs.

use std::io::{self, BufRead, BufReader, Read, Write};
use std::net::{Ipv4Addr, Shutdown, SocketAddr, TcpListener, TcpStream};
use std::process::{Child, ChildStdout, Command, Stdio};
use std::time::Duration;
use std::{env, thread};

use anyhow::{Context, Result, ensure};
use kemtls::Variant;
use kemtls::tokio::relay;
use kemtls_issuer::TestPki;
use nix::sys::resource::{Resource, getrlimit, setrlimit};
use nix::time::{ClockId, clock_gettime};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use tokio_rustls::{TlsAcceptor, TlsConnector};

use crate::measure::Samples;
use crate::report::{Report, Table, rounded};
use crate::setup::{Algorithms, Endpoints, Pki};
use crate::{join, row};

const GIGABYTE: usize = 1 << 30;
const ROUNDS_PER_GIGABYTE: usize = 16;
const SPARE_DESCRIPTORS: u64 = 32;
const LIBRARIES: [(bool, &str); 2] = [(false, "kemtls"), (true, "rustls")];

/// What one end is told.
#[derive(Serialize, Deserialize)]
struct Orders {
    rustls: bool,
    next_hop: SocketAddr,
    /// The server's root, which makes this end the client.
    root: Option<Vec<u8>>,
}

/// Of one end, so far.
#[derive(Serialize, Deserialize)]
struct Usage {
    cpu_seconds: f64,
    resident_bytes: f64,
}

struct End {
    process: Child,
    answers: BufReader<ChildStdout>,
}

impl End {
    /// With its address and its root.
    fn start(orders: &Orders) -> Result<(Self, (SocketAddr, Vec<u8>))> {
        let mut process = Command::new(env::current_exe()?)
            .args(["--tunnel-end", &serde_json::to_string(orders)?])
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .spawn()?;
        let answers = BufReader::new(process.stdout.take().context("stdout is piped")?);
        let mut end = Self { process, answers };
        end.answer().map(|greeting| (end, greeting))
    }

    fn answer<T: DeserializeOwned>(&mut self) -> Result<T> {
        let mut line = String::new();
        self.answers.read_line(&mut line)?;
        serde_json::from_str(&line).context("an end of the tunnel has stopped")
    }

    fn usage(&mut self) -> Result<Usage> {
        writeln!(self.process.stdin.as_mut().context("stdin is piped")?)?;
        self.answer()
    }
}

impl Drop for End {
    fn drop(&mut self) {
        _ = self.process.kill();
        _ = self.process.wait();
    }
}

struct Tunnel {
    /// The server and the client.
    ends: [End; 2],
    entrance: SocketAddr,
    backend: TcpListener,
}

impl Tunnel {
    fn new(rustls: bool) -> Result<Self> {
        let backend = TcpListener::bind((Ipv4Addr::LOCALHOST, 0))?;
        let orders = |next_hop, root| Orders {
            rustls,
            next_hop,
            root,
        };
        let (server, (exit, root)) = End::start(&orders(backend.local_addr()?, None))?;
        let (client, (entrance, _)) = End::start(&orders(exit, Some(root)))?;
        Ok(Self {
            ends: [server, client],
            entrance,
            backend,
        })
    }

    /// The user's socket and the backend's, after a byte has gone each way.
    fn open(&self) -> Result<[TcpStream; 2]> {
        let ends = [TcpStream::connect(self.entrance)?, self.backend.accept()?.0];
        for [mut from, mut to] in [[&ends[0], &ends[1]], [&ends[1], &ends[0]]] {
            from.write_all(b".")?;
            to.read_exact(&mut [0])?;
        }
        Ok(ends)
    }

    /// How much `work` adds to a figure, at each end.
    fn growth(
        &mut self,
        figure: fn(Usage) -> f64,
        work: impl FnOnce(&Self) -> Result<()>,
    ) -> Result<[f64; 2]> {
        let read = |[server, client]: &mut [End; 2]| {
            anyhow::Ok([figure(server.usage()?), figure(client.usage()?)])
        };
        let before = read(&mut self.ends)?;
        work(self)?;
        let after = read(&mut self.ends)?;
        Ok([after[0] - before[0], after[1] - before[1]])
    }
}

fn download([user, backend]: &[TcpStream; 2], bytes: usize) -> Result<()> {
    let (mut user, mut backend) = (user, backend);
    let (chunk, mut received) = (vec![7; 1 << 18], vec![0; 1 << 18]);
    thread::scope(|scope| {
        let sending = scope.spawn(|| {
            (0..bytes / chunk.len()).try_for_each(|_| backend.write_all(&chunk))?;
            backend.shutdown(Shutdown::Write)
        });
        (0..bytes / chunk.len()).try_for_each(|_| user.read_exact(&mut received))?;
        ensure!(
            received == chunk && user.read(&mut [0])? == 0,
            "the data arrived changed"
        );
        Ok(join(sending)?)
    })
}

pub fn run(report: &mut Report, effort: usize) -> Result<()> {
    let mut tunnels = [Tunnel::new(false)?, Tunnel::new(true)?];
    let mut seconds = [Samples::default(), Samples::default()];
    for _ in 0..ROUNDS_PER_GIGABYTE * effort {
        for (tunnel, seconds) in tunnels.iter_mut().zip(&mut seconds) {
            let sockets = tunnel.open()?;
            let work = |_: &Tunnel| download(&sockets, GIGABYTE / ROUNDS_PER_GIGABYTE);
            let [server, client] = tunnel.growth(|usage| usage.cpu_seconds, work)?;
            seconds
                .0
                .push((server + client) * ROUNDS_PER_GIGABYTE as f64);
        }
    }
    report.ratio("tunnel_time_vs_rustls", &seconds[0].over(&seconds[1]), 1.05);
    let mut table = Table::new("tunnel", &["library", "cpu_s_per_gb"]);
    for ((_, library), seconds) in LIBRARIES.iter().zip(&seconds) {
        table.push(row![library, rounded(seconds.median(), 3)]);
    }
    report.add(&table);
    memory(report)
}

fn memory(report: &mut Report) -> Result<()> {
    // Each of the three processes holds two sockets for a connection. The children inherit the limit.
    let (_, descriptors) = getrlimit(Resource::RLIMIT_NOFILE)?;
    let descriptors = descriptors.min(20_000 + SPARE_DESCRIPTORS);
    setrlimit(Resource::RLIMIT_NOFILE, descriptors, descriptors)?;
    let most = descriptors.saturating_sub(SPARE_DESCRIPTORS) / 2;
    let columns = &[
        "library",
        "connections",
        "server_bytes_each",
        "client_bytes_each",
    ];
    let mut table = Table::new("tunnel_memory", columns);
    for (rustls, library) in LIBRARIES {
        for count in [most.min(1000), most] {
            let (mut tunnel, mut kept) = (Tunnel::new(rustls)?, Vec::new());
            // The first one pages in the code.
            drop(tunnel.open()?);
            let open = |tunnel: &Tunnel| {
                (0..count).try_for_each(|_| tunnel.open().map(|ends| kept.push(ends)))
            };
            let growth = tunnel.growth(|usage| usage.resident_bytes, open)?;
            let [server, client] = growth.map(|bytes| rounded(bytes / count as f64, 0));
            table.push(row![library, count, server, client]);
        }
    }
    report.add(&table);
    Ok(())
}

/// The child process. It answers each line on stdin with its [`Usage`].
pub fn end(orders: &str) -> Result<()> {
    let Orders {
        rustls,
        next_hop,
        root,
    } = serde_json::from_str(orders)?;
    let (algorithms, is_client) = (Algorithms::LEVEL_3, root.is_some());
    let leaf = if rustls {
        algorithms.signature.into()
    } else {
        algorithms.kem.into()
    };
    let mut pki = Pki::generate(algorithms, leaf)?;
    pki.root = root.map_or(pki.root, Into::into);
    let endpoints = match rustls {
        true => Endpoints::tls(&pki, false, algorithms.group)?,
        false => pki
            .kemtls_configs(Variant::Kemtls, algorithms.group)?
            .into(),
    };

    let runtime = tokio::runtime::Builder::new_multi_thread()
        .worker_threads(1)
        .enable_all()
        .build()?;
    let listener = runtime.block_on(tokio::net::TcpListener::bind((Ipv4Addr::LOCALHOST, 0)))?;
    println!(
        "{}",
        serde_json::to_string(&(listener.local_addr()?, &*pki.root))?
    );
    runtime.spawn(async move {
        while let Ok((socket, _)) = listener.accept().await {
            tokio::spawn(carry(endpoints.clone(), is_client, socket, next_hop));
        }
    });
    for _ in io::stdin().lines() {
        let usage = Usage {
            cpu_seconds: Duration::from(clock_gettime(ClockId::CLOCK_PROCESS_CPUTIME_ID)?)
                .as_secs_f64(),
            resident_bytes: memory_stats::memory_stats()
                .context("cannot read the resident size")?
                .physical_mem as f64,
        };
        println!("{}", serde_json::to_string(&usage)?);
    }
    Ok(())
}

/// The futures are boxed so that neither library's task has room for the other's state.
async fn carry(
    endpoints: Endpoints,
    is_client: bool,
    mut near: tokio::net::TcpStream,
    next_hop: SocketAddr,
) -> io::Result<()> {
    let mut far = tokio::net::TcpStream::connect(next_hop).await?;
    near.set_nodelay(true).and(far.set_nodelay(true))?;
    let name = TestPki::server_name();
    match (endpoints, is_client) {
        (Endpoints::Kemtls(config, _), true) => {
            Box::pin(async move {
                relay(
                    &mut kemtls::tokio::connect(config, name, far).await?,
                    &mut near,
                )
                .await
            })
            .await
        }
        (Endpoints::Kemtls(_, config), false) => {
            Box::pin(async move {
                relay(&mut kemtls::tokio::accept(config, near).await?, &mut far).await
            })
            .await
        }
        (Endpoints::Independent(..), _) => unreachable!("only the library has streams"),
        (Endpoints::Tls(config, _), true) => {
            Box::pin(async move {
                relay(
                    &mut TlsConnector::from(config).connect(name, far).await?,
                    &mut near,
                )
                .await
            })
            .await
        }
        (Endpoints::Tls(_, config), false) => {
            Box::pin(async move {
                relay(&mut TlsAcceptor::from(config).accept(near).await?, &mut far).await
            })
            .await
        }
    }
}
