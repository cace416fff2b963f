//! `kemtls server`.

use std::io;
use std::net::SocketAddr;
use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use kemtls::tokio::{Handshake, Stream};
use kemtls::x509::{self, Verifier};
use kemtls::{ClientAuth, EarlyDataPolicy, ReplayCache, ServerConfig, ServerConnection};
use tokio::io::{AsyncBufReadExt, AsyncReadExt, AsyncWriteExt};
use tokio::net::{TcpListener, TcpSocket, TcpStream};

use super::log::Log;
use super::options::{self, MAX_EARLY_DATA, Shared};
use super::summary::Summary;
use crate::outcome::{self, Failure, Outcome};

const BACKLOG: u32 = 4096;
const LINGER: Duration = Duration::from_secs(1);
const LINGER_BYTES: u64 = 1 << 20;

#[derive(clap::Args)]
pub struct Arguments {
    /// HOST:PORT to listen on; port 0 takes any free one
    #[arg(long, value_name = "ADDR")]
    listen: String,
    /// A chain, leaf first, or a bare public key for PDK only. Repeat with --key to choose by SNI
    #[arg(long, value_name = "FILE", required = true)]
    cert: Vec<PathBuf>,
    /// The private key for each --cert, in the same order
    #[arg(long, value_name = "FILE", required = true)]
    key: Vec<PathBuf>,
    /// Authenticate clients against these CA certificates
    #[arg(long, value_name = "FILE")]
    client_ca: Option<PathBuf>,
    /// Whether a client may stay anonymous [default: required]
    #[arg(long, value_name = "MODE", requires = "client_ca")]
    client_auth: Option<ClientAuthMode>,
    /// Accept 0-RTT data, which an attacker can replay after a restart or to another server
    #[arg(long)]
    early_data: bool,
    /// Send back what is received, instead of writing it to stdout
    #[arg(long)]
    echo: bool,
    #[command(flatten)]
    shared: Shared,
    /// Log nothing about single connections
    #[arg(long, short)]
    quiet: bool,
    /// Print the address as JSON; received data then never goes to stdout
    #[arg(long)]
    json: bool,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum ClientAuthMode {
    Optional,
    Required,
}

#[derive(Clone, Copy)]
enum Sink {
    Echo,
    Stdout,
    Nowhere,
}

struct Server {
    config: Arc<ServerConfig>,
    time_limit: Duration,
    sink: Sink,
    log: Log,
    quiet: bool,
}

pub fn run(arguments: Arguments) -> Outcome {
    let server = Server {
        config: Arc::new(configure(&arguments)?),
        time_limit: arguments.shared.time_limit()?,
        sink: match (arguments.echo, arguments.json) {
            (true, _) => Sink::Echo,
            (false, true) => Sink::Nowhere,
            (false, false) => Sink::Stdout,
        },
        log: Log::start(),
        quiet: arguments.quiet,
    };
    // Many systems start a process with room for only 256 or 1,024 sockets.
    let _ = rlimit::increase_nofile_limit(u64::MAX);
    let address = options::host_and_port(&arguments.listen)?;
    let runtime = tokio::runtime::Runtime::new().map_err(Failure::check)?;
    runtime.block_on(async {
        let cannot_listen =
            |error| Failure::input(format!("cannot listen on {}: {error}", arguments.listen));
        let listener = listen(address).await.map_err(cannot_listen)?;
        let address = listener.local_addr().map_err(cannot_listen)?;
        if arguments.json {
            outcome::print_json(&serde_json::json!({ "listening": address }))?;
        }
        server.log.line(format!("listening on {address}"));
        Arc::new(server).accept_forever(listener).await
    })
}

fn configure(arguments: &Arguments) -> Result<ServerConfig, Failure> {
    if arguments.cert.len() != arguments.key.len() {
        return Err(Failure::input("each --cert needs one --key"));
    }
    let pairs = arguments.cert.iter().zip(&arguments.key);
    let identities = pairs.map(|(chain, key)| x509::load_identity(chain, key).map(Arc::new));
    let identities = identities
        .collect::<Result<_, _>>()
        .map_err(Failure::input)?;
    let mut config = ServerConfig::new(arguments.shared.provider()?, identities);
    if let Some(path) = &arguments.client_ca {
        let verifier = Arc::new(Verifier::load(path).map_err(Failure::input)?);
        config.client_auth = match arguments.client_auth {
            Some(ClientAuthMode::Optional) => ClientAuth::Optional(verifier),
            Some(ClientAuthMode::Required) | None => ClientAuth::Required(verifier),
        };
    }
    if arguments.early_data {
        config.early_data = Some(EarlyDataPolicy::new(
            MAX_EARLY_DATA,
            Arc::new(ReplayCache::default()),
        ));
    }
    config.alpn_protocols = arguments.shared.alpn_protocols();
    config.common = arguments.shared.common()?;
    config.check().map_err(Failure::input)?;
    Ok(config)
}

/// `TcpListener::bind` with a longer queue: a burst of clients overflows the default one, and
/// those left out wait a second or more to try again.
async fn listen(address: (&str, u16)) -> io::Result<TcpListener> {
    let bind = |address: SocketAddr| {
        let socket = if address.is_ipv4() {
            TcpSocket::new_v4()
        } else {
            TcpSocket::new_v6()
        }?;
        socket.set_reuseaddr(cfg!(unix))?;
        socket.bind(address)?;
        socket.listen(BACKLOG)
    };
    let mut outcome = Err(io::Error::other("the name has no address"));
    for address in tokio::net::lookup_host(address).await? {
        outcome = outcome.or_else(|_| bind(address));
    }
    outcome
}

impl Server {
    async fn accept_forever(self: Arc<Self>, listener: TcpListener) -> Outcome {
        loop {
            match listener.accept().await {
                Ok((socket, peer)) => drop(tokio::spawn(self.clone().serve(socket, peer))),
                Err(error) => {
                    // Out of file descriptors, most likely. That passes as connections end.
                    self.log
                        .line(format!("cannot accept a connection: {error}"));
                    tokio::time::sleep(Duration::from_millis(100)).await;
                }
            }
        }
    }

    async fn serve(self: Arc<Self>, mut socket: TcpStream, peer: SocketAddr) {
        if let Err(error) = self.converse(&mut socket, peer).await {
            self.report(peer, error);
        }
        // Closing with unread input resets the connection, which can destroy our last alert.
        let _ = socket.shutdown().await;
        let (mut rest, mut nowhere) = (socket.take(LINGER_BYTES), tokio::io::sink());
        let _ = tokio::time::timeout(LINGER, tokio::io::copy(&mut rest, &mut nowhere)).await;
    }

    async fn converse(&self, socket: &mut TcpStream, peer: SocketAddr) -> io::Result<()> {
        socket.set_nodelay(true)?;
        let connection = ServerConnection::new(self.config.clone()).map_err(io::Error::other)?;
        let handshake = Handshake::new(connection, socket).time_limit(self.time_limit);
        let mut stream = handshake.implicit().await?;
        while let Some(data) = stream.read_early_data().await? {
            self.deliver(&mut stream, &data.accept_replay_risk())
                .await?;
        }
        let mut stream = stream.confirm().await?;
        self.report(peer, Summary::of(stream.connection()));
        loop {
            // No buffer outlives a turn, so an idle connection holds none.
            let data = stream.fill_buf().await?.to_vec();
            if data.is_empty() {
                return stream.shutdown().await;
            }
            stream.consume(data.len());
            self.deliver(&mut stream, &data).await?;
        }
    }

    async fn deliver<A>(
        &self,
        stream: &mut Stream<&mut TcpStream, A>,
        data: &[u8],
    ) -> io::Result<()> {
        match self.sink {
            Sink::Echo => stream.write_all(data).await,
            Sink::Stdout => {
                let mut stdout = tokio::io::stdout();
                stdout.write_all(data).await?;
                stdout.flush().await
            }
            Sink::Nowhere => Ok(()),
        }
    }

    fn report(&self, peer: SocketAddr, event: impl std::fmt::Display) {
        if !self.quiet {
            self.log.line(format!("{peer}: {event}"));
        }
    }
}
