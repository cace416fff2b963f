//! `kemtls client`.

use std::io::{self, ErrorKind, IsTerminal, Read};
use std::path::PathBuf;
use std::pin::{Pin, pin};
use std::sync::Arc;
use std::task::{Context, Poll};
use std::time::Duration;

use kemtls::pki_types::ServerName;
use kemtls::tokio::{Handshake, Stream};
use kemtls::x509::{self, Verifier};
use kemtls::{ClientConfig, ClientConnection, EarlyDataStatus};
use tokio::io::{AsyncRead, AsyncReadExt, AsyncWrite, AsyncWriteExt, Join};
use tokio::net::TcpStream;
use tokio::net::tcp::{OwnedReadHalf, OwnedWriteHalf};
use tokio::sync::mpsc;
use tokio::time::timeout;

use super::options::{self, MAX_EARLY_DATA, Shared};
use super::summary::Summary;
use crate::outcome::{self, Failure, Outcome};

const CHUNK: usize = 64 * 1024;
/// How long `--early-data` waits for input before it connects without any.
const EARLY_INPUT_WAIT: Duration = Duration::from_secs(1);
const MAX_JSON_DATA: usize = 16 << 20;

#[derive(clap::Args)]
pub struct Arguments {
    #[arg(value_name = "HOST:PORT")]
    address: String,
    /// The CA certificates to trust
    #[arg(long, value_name = "FILE")]
    ca: PathBuf,
    /// The name that the server's certificate must have [default: HOST]
    #[arg(long, value_name = "NAME")]
    server_name: Option<String>,
    /// The client's chain, leaf first
    #[arg(long, value_name = "FILE", requires = "key")]
    cert: Option<PathBuf>,
    /// The private key for --cert
    #[arg(long, value_name = "FILE", requires = "cert")]
    key: Option<PathBuf>,
    /// The server's certificate or public key, trusted as given. Selects PDK
    #[arg(long, value_name = "FILE")]
    stored_key: Option<PathBuf>,
    /// Send the start of stdin as 0-RTT data, which is replayable and not forward-secret
    #[arg(long, requires = "stored_key")]
    early_data: bool,
    /// Keep --cert out of PDK's first flight, which is not forward-secret
    #[arg(long)]
    no_early_auth: bool,
    /// Send nothing until the server is explicitly authenticated
    #[arg(long, conflicts_with = "early_data")]
    wait: bool,
    #[command(flatten)]
    shared: Shared,
    /// Say on stderr what was negotiated
    #[arg(long, short)]
    verbose: bool,
    /// Print what was negotiated and received as JSON
    #[arg(long)]
    json: bool,
}

type Input = mpsc::Receiver<io::Result<Vec<u8>>>;
type Socket = Join<OwnedReadHalf, KeepOpen>;

pub fn run(arguments: Arguments) -> Outcome {
    let (host, port) = options::host_and_port(&arguments.address)?;
    let name = arguments.server_name.as_deref().unwrap_or(host);
    let name = ServerName::try_from(name.to_owned())
        .map_err(|_| Failure::input(format!("{name:?} is neither a DNS name nor an IP address")))?;
    let connection =
        ClientConnection::new(Arc::new(configure(&arguments)?), name).map_err(Failure::input)?;
    let runtime = tokio::runtime::Builder::new_current_thread()
        .enable_all()
        .build()
        .map_err(Failure::check)?;
    let outcome = runtime.block_on(arguments.converse(connection, (host, port)));
    // A name lookup that timed out may still be running.
    runtime.shutdown_background();
    outcome
}

fn configure(arguments: &Arguments) -> Result<ClientConfig, Failure> {
    let verifier = Verifier::load(&arguments.ca).map_err(Failure::input)?;
    let mut config = ClientConfig::new(arguments.shared.provider()?, Arc::new(verifier));
    if let (Some(chain), Some(key)) = (&arguments.cert, &arguments.key) {
        let identity = x509::load_identity(chain, key).map_err(Failure::input)?;
        if identity.chain().is_empty() {
            return Err(Failure::input(format!(
                "{}: holds no certificate",
                chain.display()
            )));
        }
        config.identity = Some(Arc::new(identity));
    }
    if let Some(path) = &arguments.stored_key {
        config.stored_key = Some(Arc::new(
            x509::load_stored_key(path).map_err(Failure::input)?,
        ));
    }
    if arguments.early_data {
        config.max_early_data = MAX_EARLY_DATA;
    }
    config.early_auth = !arguments.no_early_auth;
    config.alpn_protocols = arguments.shared.alpn_protocols();
    config.common = arguments.shared.common()?;
    Ok(config)
}

impl Arguments {
    async fn converse(&self, mut connection: ClientConnection, address: (&str, u16)) -> Outcome {
        let time_limit = self.shared.time_limit()?;
        let mut input = read_stdin();
        let (mut first, mut sent_early) = (Vec::new(), 0);
        if let Some(mut early) = connection.early_data()
            && let Ok(Some(chunk)) = timeout(EARLY_INPUT_WAIT, input.recv()).await
        {
            first = chunk.map_err(unreadable_stdin)?;
            sent_early = early.write_replayable(&first).map_err(Failure::check)?;
        }

        let socket = connect(address, time_limit).await.map_err(|error| {
            Failure::check(format!("cannot connect to {}: {error}", self.address))
        })?;
        let handshake = Handshake::new(connection, socket).time_limit(time_limit);
        if self.wait {
            let stream = handshake
                .complete()
                .await
                .map_err(|error| self.failure(error))?;
            return self.exchange(stream, first, input).await;
        }
        let stream = handshake
            .implicit()
            .await
            .map_err(|error| self.failure(error))?;
        if stream.connection().early_data_status() == EarlyDataStatus::Accepted {
            first.drain(..sent_early);
        }
        self.exchange(stream, first, input).await
    }

    /// Sends and receives at once, since an echo of a large input fills both directions.
    async fn exchange<A>(
        &self,
        stream: Stream<Socket, A>,
        first: Vec<u8>,
        mut input: Input,
    ) -> Outcome {
        let (mut reader, mut writer) = tokio::io::split(stream);
        let received = {
            let mut receiving = pin!(self.receive(&mut reader));
            let mut sending = pin!(send(&mut writer, first, &mut input));
            let (received, sent) = tokio::select! {
                // The server's alert explains more than the failed write that follows from it.
                sent = &mut sending => { let sent = sent?; (receiving.await?, sent) }
                received = &mut receiving => {
                    let received = received?;
                    // The server closed only its half, but a person should not have to type on.
                    (received, if io::stdin().is_terminal() { Ok(()) } else { sending.await? })
                }
            };
            sent.map_err(|error| self.failure(error))?;
            received
        };
        let _ = writer.shutdown().await;

        let summary = Summary::of(reader.unsplit(writer).connection());
        if self.verbose {
            eprintln!("{}: {summary}", self.address);
        }
        if self.json {
            outcome::print_json(&Report {
                summary,
                received_hex: hex::encode(received),
            })?;
        }
        Ok(())
    }

    /// Reads up to the server's close_notify. Returns the data if it is for the JSON document.
    async fn receive(&self, reader: &mut (impl AsyncRead + Unpin)) -> Result<Vec<u8>, Failure> {
        let (mut buffer, mut kept) = (vec![0; CHUNK], Vec::new());
        let mut stdout = tokio::io::stdout();
        loop {
            let count = reader
                .read(&mut buffer)
                .await
                .map_err(|error| self.failure(error))?;
            if count == 0 {
                return Ok(kept);
            } else if !self.json {
                let written = stdout
                    .write_all(&buffer[..count])
                    .await
                    .and(stdout.flush().await);
                written
                    .map_err(|error| Failure::check(format!("cannot write to stdout: {error}")))?;
            } else if kept.len() + count <= MAX_JSON_DATA {
                kept.extend_from_slice(&buffer[..count]);
            } else {
                return Err(Failure::input(format!(
                    "--json holds at most {MAX_JSON_DATA} received bytes"
                )));
            }
        }
    }

    fn failure(&self, error: io::Error) -> Failure {
        Failure::check(format!("{}: {error}", self.address))
    }
}

#[derive(serde::Serialize)]
struct Report {
    #[serde(flatten)]
    summary: Summary,
    received_hex: String,
}

async fn connect(address: (&str, u16), time_limit: Duration) -> io::Result<Socket> {
    let socket = timeout(time_limit, TcpStream::connect(address))
        .await
        .map_err(|_| ErrorKind::TimedOut)??;
    socket.set_nodelay(true)?;
    let (reader, writer) = socket.into_split();
    Ok(tokio::io::join(reader, KeepOpen(writer)))
}

/// Sends all the input and close_notify. The outer error is stdin's, the inner the connection's.
async fn send(
    writer: &mut (impl AsyncWrite + Unpin),
    mut chunk: Vec<u8>,
    input: &mut Input,
) -> Result<io::Result<()>, Failure> {
    loop {
        if let Err(error) = writer.write_all(&chunk).await.and(writer.flush().await) {
            return Ok(Err(error));
        }
        match input.recv().await {
            Some(next) => chunk = next.map_err(unreadable_stdin)?,
            None => break,
        }
    }
    // A server that has sent its own close_notify need not wait for ours.
    let _ = writer.shutdown().await;
    Ok(Ok(()))
}

/// A thread of its own, since a read of stdin cannot be cancelled.
fn read_stdin() -> Input {
    let (sender, input) = mpsc::channel(4);
    std::thread::spawn(move || {
        let mut buffer = vec![0; CHUNK];
        loop {
            let chunk = match io::stdin().read(&mut buffer) {
                Ok(0) => return,
                Err(error) if error.kind() == ErrorKind::Interrupted => continue,
                result => result.map(|count| buffer[..count].to_vec()),
            };
            if sender.blocking_send(chunk).is_err() {
                return;
            }
        }
    });
    input
}

fn unreadable_stdin(error: io::Error) -> Failure {
    Failure::input(format!("cannot read stdin: {error}"))
}

/// Sends no TCP FIN after close_notify: some servers and proxies drop their answer on one.
struct KeepOpen(OwnedWriteHalf);

impl AsyncWrite for KeepOpen {
    fn poll_write(
        mut self: Pin<&mut Self>,
        cx: &mut Context<'_>,
        bytes: &[u8],
    ) -> Poll<io::Result<usize>> {
        Pin::new(&mut self.0).poll_write(cx, bytes)
    }

    fn poll_flush(mut self: Pin<&mut Self>, cx: &mut Context<'_>) -> Poll<io::Result<()>> {
        Pin::new(&mut self.0).poll_flush(cx)
    }

    fn poll_shutdown(self: Pin<&mut Self>, cx: &mut Context<'_>) -> Poll<io::Result<()>> {
        self.poll_flush(cx)
    }
}
