//! `kemtls server`.

use std::io;
use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use kemtls::pki_types::DnsName;
use kemtls::tokio::{Handshake, Stream};
use kemtls::{
    ClientAuth, EarlyDataPolicy, Identity, Implicit, ReplayCache, ServerConfig, ServerConnection,
    x509,
};
use tokio::io::{AsyncBufReadExt, AsyncReadExt, AsyncWriteExt};
use tokio::net::TcpStream;
use tokio::sync::watch;
use tokio::time::{sleep, timeout};

use super::listener::{Listener, Service};
use super::options::{self, MAX_EARLY_DATA, Shared};
use super::output::Output;
use super::roster::Seat;
use super::socket::{self, Transport};
use super::summary::{ClientName, Summary};
use super::tunnel::Plain;
use crate::outcome::{Failure, Outcome};

/// How long a connection that is ending may take over its last bytes.
const GRACE: Duration = Duration::from_secs(1);
const LINGER_BYTES: u64 = 1 << 20;
/// The sender of 0-RTT data, which a copy of someone's certificate must never name.
const EARLY_SENDER: &str = "0-RTT";
const ANONYMOUS: &str = "anonymous";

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
    /// The DNS names under which a bare public key is served [default: localhost]
    #[arg(long, value_name = "LIST", value_delimiter = ',')]
    server_name: Vec<String>,
    /// Authenticate clients against these CA certificates
    #[arg(id = "ca", long = "client-ca", value_name = "FILE")]
    client_ca: Option<PathBuf>,
    /// Whether a client may stay anonymous [default: required]
    #[arg(long, value_name = "MODE", requires = "ca")]
    client_auth: Option<ClientAuthMode>,
    /// Accept 0-RTT data, which an attacker can replay after a restart or to another server
    #[arg(long)]
    early_data: bool,
    /// Send back what is received, instead of writing it to stdout
    #[arg(long)]
    echo: bool,
    /// Carry each connection to this plain TCP service
    #[arg(long, value_name = "HOST:PORT", conflicts_with_all = ["echo", "early_data"])]
    forward: Option<String>,
    /// Tell that service who the client is, in a PROXY protocol header (version 2)
    #[arg(long, requires = "forward")]
    proxy_protocol: bool,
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

struct Server {
    arguments: Arc<Arguments>,
    config: watch::Sender<Arc<ServerConfig>>,
    /// It outlives a reload, which would otherwise let every 0-RTT flight in again.
    replay_cache: Arc<ReplayCache>,
    output: Output,
}

type Client<'a> = Stream<Transport<'a>, Implicit>;

pub fn run(arguments: Arguments) -> Outcome {
    let (arguments, replay_cache) = (Arc::new(arguments), Arc::default());
    if let Some(address) = &arguments.forward {
        options::host_and_port(address)?;
    }
    let server = Server {
        config: watch::Sender::new(arguments.configure(&replay_cache)?),
        arguments: arguments.clone(),
        replay_cache,
        output: Output::default(),
    };
    let listener = Listener {
        address: &arguments.listen,
        idle_limit: arguments.shared.idle_limit()?,
        quiet: arguments.quiet,
        json: arguments.json,
    };
    listener.run(server)
}

impl Arguments {
    fn configure(&self, replay_cache: &Arc<ReplayCache>) -> Result<Arc<ServerConfig>, Failure> {
        let mut config = ServerConfig::new(self.shared.provider()?, self.identities()?);
        if let Some(path) = &self.client_ca {
            let verifier = self.shared.verifier(path)?;
            config.client_auth = match self.client_auth {
                Some(ClientAuthMode::Optional) => ClientAuth::Optional(verifier),
                Some(ClientAuthMode::Required) | None => ClientAuth::Required(verifier),
            };
        }
        if self.early_data {
            config.early_data = Some(EarlyDataPolicy::new(MAX_EARLY_DATA, replay_cache.clone()));
        }
        config.alpn_protocols = self.shared.alpn_protocols();
        config.common = self.shared.common()?;
        self.shared.time_limit()?;
        config.check().map_err(Failure::input)?;
        Ok(Arc::new(config))
    }

    fn identities(&self) -> Result<Vec<Arc<Identity>>, Failure> {
        if self.cert.len() != self.key.len() {
            return Err(Failure::input("each --cert needs one --key"));
        }
        let is_invalid = |name: &&String| {
            DnsName::try_from(name.strip_prefix("*.").unwrap_or(name)).is_err()
                || name.ends_with('.')
        };
        if let Some(name) = self.server_name.iter().find(is_invalid) {
            return Err(Failure::input(format!(
                "--server-name {name:?} is not a DNS name"
            )));
        }
        let mut identities = Vec::new();
        for (chain, key) in self.cert.iter().zip(&self.key) {
            let mut identity = x509::load_server_identity(chain, key).map_err(Failure::input)?;
            if identity.chain().is_empty() && !self.server_name.is_empty() {
                identity = identity.with_names(self.server_name.clone());
            }
            identities.push(Arc::new(identity));
        }
        if !self.server_name.is_empty() && identities.iter().all(|it| !it.chain().is_empty()) {
            return Err(Failure::input(
                "--server-name is for a bare public key; a certificate has its own names",
            ));
        }
        Ok(identities)
    }
}

impl Service for Server {
    fn sockets(&self) -> u64 {
        1 + u64::from(self.arguments.forward.is_some())
    }

    fn reload(&self) -> Outcome {
        self.config
            .send_replace(self.arguments.configure(&self.replay_cache)?);
        Ok(())
    }

    async fn serve(&self, mut socket: TcpStream, seat: &Seat) -> io::Result<()> {
        if let Err(error) = self.converse(&mut socket, seat).await {
            seat.report(error);
        }
        // Closing with unread input resets the connection, which can destroy our last alert.
        _ = socket.shutdown().await;
        let (mut rest, mut nowhere) = (socket.take(LINGER_BYTES), tokio::io::sink());
        _ = timeout(
            GRACE,
            seat.unless_dismissed(tokio::io::copy(&mut rest, &mut nowhere)),
        )
        .await;
        Ok(())
    }

    async fn failure(&self) -> Failure {
        self.output.failure().await
    }
}

impl Server {
    async fn converse(&self, socket: &mut TcpStream, seat: &Seat) -> io::Result<()> {
        socket::tune(socket)?;
        let time_limit = self
            .arguments
            .shared
            .time_limit()
            .map_err(io::Error::other)?;
        let connection = ServerConnection::new(self.config.borrow().clone());
        let transport = Transport {
            socket,
            seat: Some(seat),
        };
        let handshake = Handshake::new(connection.map_err(io::Error::other)?, transport);
        let mut client = seat
            .unless_dismissed(handshake.time_limit(time_limit).implicit())
            .await?;
        // It ends with the client's Finished.
        while let Some(data) = seat.unless_dismissed(client.read_early_data()).await? {
            self.deliver(&mut client, seat, EARLY_SENDER, &data.accept_replay_risk())
                .await?;
        }
        let name = ClientName::of(client.connection());
        let sender = name.map_or(ANONYMOUS.into(), |name| name.to_string());
        seat.report(format_args!(
            "{}, client {sender}",
            Summary::of(client.connection())
        ));

        let Some(address) = &self.arguments.forward else {
            return self.receive(&mut client, seat, &sender).await;
        };
        let mut backend = Plain::new(
            seat.unless_dismissed(socket::connect(address, time_limit))
                .await?,
        )?;
        if self.arguments.proxy_protocol {
            seat.unless_dismissed(backend.introduce(&client, seat.peer))
                .await?;
        }
        backend.relay(&mut client, seat).await
    }

    /// All that was read has been delivered by the time of close_notify.
    async fn receive(&self, client: &mut Client<'_>, seat: &Seat, sender: &str) -> io::Result<()> {
        let ending = loop {
            // No buffer outlives a turn, so an idle connection holds none.
            let data = tokio::select! {
                biased;
                reason = seat.dismissal() => break Err(reason),
                data = client.fill_buf() => data?.to_vec(),
            };
            if data.is_empty() {
                break Ok(());
            }
            client.consume(data.len());
            self.deliver(client, seat, sender, &data).await?;
        };
        with_grace(seat, client.shutdown()).await.and(ending)
    }

    async fn deliver(
        &self,
        client: &mut Client<'_>,
        seat: &Seat,
        sender: &str,
        data: &[u8],
    ) -> io::Result<()> {
        match (self.arguments.echo, self.arguments.json) {
            (true, _) => with_grace(seat, client.write_all(data)).await,
            (false, false) => with_grace(seat, self.output.write(seat, sender, data)).await,
            (false, true) => Ok(()),
        }
    }
}

/// Does `work`, unless the connection should have ended a while ago.
async fn with_grace(seat: &Seat, work: impl Future<Output = io::Result<()>>) -> io::Result<()> {
    let overdue = async {
        let reason = seat.dismissal().await;
        sleep(GRACE).await;
        reason
    };
    tokio::select! {
        biased;
        result = work => result,
        reason = overdue => Err(reason),
    }
}
