//! `kemtls client`.

mod pipe;

use std::io;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use kemtls::pki_types::ServerName;
use kemtls::tokio::Handshake;
use kemtls::x509::{self, LoadError, PemOrDer, Verifier};
use kemtls::{ClientConfig, ClientConnection, StoredKey};
use tokio::net::TcpStream;
use tokio::sync::watch;

use super::listener::{Listener, Service};
use super::options::{self, MAX_EARLY_DATA, Shared};
use super::roster::Seat;
use super::socket::{self, Transport};
use super::summary::Summary;
use super::tunnel::Plain;
use crate::outcome::{Failure, Outcome};

#[derive(clap::Args)]
pub struct Arguments {
    #[arg(value_name = "HOST:PORT")]
    pub address: String,
    /// The CA certificates to trust. With --stored-key they are only for a fallback
    #[arg(long, value_name = "FILE", required_unless_present = "stored_key")]
    ca: Option<PathBuf>,
    /// The name that the server's certificate must have [default: HOST]
    #[arg(long, value_name = "NAME")]
    server_name: Option<String>,
    /// The client's chain, leaf first
    #[arg(long, value_name = "FILE", requires = "key")]
    cert: Option<PathBuf>,
    /// The private key for --cert
    #[arg(long, value_name = "FILE", requires = "cert")]
    key: Option<PathBuf>,
    /// The server's certificate, or its public key as a pin. Selects PDK
    #[arg(long, value_name = "FILE")]
    stored_key: Option<PathBuf>,
    /// Send the start of stdin as 0-RTT data, which is replayable and not forward-secret
    #[arg(long, requires = "stored_key")]
    early_data: bool,
    /// Send declined 0-RTT data again, although the server may then get it twice
    #[arg(long, requires = "early_data")]
    pub resend_early_data: bool,
    /// Keep --cert out of PDK's first flight, which is not forward-secret
    #[arg(long)]
    no_early_auth: bool,
    /// Send nothing but 0-RTT data until the server is explicitly authenticated [default]
    #[arg(long)]
    wait: bool,
    /// Send data with our Finished, a round trip sooner. That data is not forward-secret against an impostor
    #[arg(long, conflicts_with = "wait")]
    pub no_wait: bool,
    /// Accept plain TCP connections on HOST:PORT, and carry each to the server
    #[arg(long, value_name = "ADDR", conflicts_with_all = ["early_data", "no_wait"])]
    listen: Option<String>,
    #[command(flatten)]
    pub shared: Shared,
    /// Say on stderr what was negotiated
    #[arg(long, short)]
    pub verbose: bool,
    /// Print what was negotiated and received as JSON; with --listen, the address
    #[arg(long)]
    pub json: bool,
}

pub fn run(arguments: Arguments) -> Outcome {
    let (host, _) = options::host_and_port(&arguments.address)?;
    let name = arguments.server_name.as_deref().unwrap_or(host);
    let name = ServerName::try_from(name.to_owned())
        .map_err(|_| Failure::input(format!("{name:?} is neither a DNS name nor an IP address")))?;
    let (config, connection) = arguments.configure(&name)?;
    let Some(address) = arguments.listen.clone() else {
        return pipe::run(&arguments, connection);
    };
    let listener = Listener {
        address: &address,
        idle_limit: arguments.shared.idle_limit()?,
        quiet: false,
        json: arguments.json,
    };
    listener.run(Entrance {
        arguments,
        name,
        config: watch::Sender::new(config),
    })
}

impl Arguments {
    /// With a first connection, which shows that the files and the name fit together.
    fn configure(
        &self,
        name: &ServerName<'static>,
    ) -> Result<(Arc<ClientConfig>, ClientConnection), Failure> {
        let provider = self.shared.provider()?;
        let verifier = self
            .ca
            .as_deref()
            .map(|path| self.shared.verifier(path))
            .transpose()?;
        let stored_key = self
            .stored_key
            .as_deref()
            .map(|path| stored_key(path, verifier.as_deref()));
        let stored_key = stored_key.transpose().map_err(Failure::input)?;
        let mut config = match (verifier, &stored_key) {
            (Some(verifier), _) => ClientConfig::new(provider, verifier),
            (None, Some(key)) => ClientConfig::pinned(provider, key.clone()),
            (None, None) => return Err(Failure::input("give --ca, --stored-key or both")),
        };
        config.stored_key = stored_key;
        if let (Some(chain), Some(key)) = (&self.cert, &self.key) {
            let identity = x509::load_client_identity(chain, key).map_err(Failure::input)?;
            config.identity = Some(Arc::new(identity));
        }
        if self.early_data {
            config.max_early_data = MAX_EARLY_DATA;
        }
        config.early_auth = !self.no_early_auth;
        config.alpn_protocols = self.shared.alpn_protocols();
        config.common = self.shared.common()?;
        self.shared.time_limit()?;
        let config = Arc::new(config);
        let connection =
            ClientConnection::new(config.clone(), name.clone()).map_err(Failure::input)?;
        Ok((config, connection))
    }
}

fn stored_key(path: &Path, verifier: Option<&Verifier>) -> Result<Arc<StoredKey>, LoadError> {
    let file = PemOrDer::read(path)?;
    if let Some(verifier) = verifier {
        verifier.check_not_revoked(&file)?;
    }
    x509::stored_key(&file).map(Arc::new)
}

/// The client's end of a tunnel.
struct Entrance {
    arguments: Arguments,
    name: ServerName<'static>,
    config: watch::Sender<Arc<ClientConfig>>,
}

impl Service for Entrance {
    fn sockets(&self) -> u64 {
        2
    }

    fn reload(&self) -> Outcome {
        self.config
            .send_replace(self.arguments.configure(&self.name)?.0);
        Ok(())
    }

    async fn serve(&self, socket: TcpStream, seat: &Seat) -> io::Result<()> {
        let plain = Plain::new(socket)?;
        let time_limit = self
            .arguments
            .shared
            .time_limit()
            .map_err(io::Error::other)?;
        let mut socket = seat
            .unless_dismissed(socket::connect(&self.arguments.address, time_limit))
            .await?;
        let connection = ClientConnection::new(self.config.borrow().clone(), self.name.clone());
        let transport = Transport {
            socket: &mut socket,
            seat: Some(seat),
        };
        let handshake = Handshake::new(connection.map_err(io::Error::other)?, transport);
        let mut server = seat
            .unless_dismissed(handshake.time_limit(time_limit).complete())
            .await?;
        if self.arguments.verbose {
            seat.report(Summary::of(server.connection()));
        }
        plain.relay(&mut server, seat).await
    }
}
