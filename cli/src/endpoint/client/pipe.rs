//! One connection between the client's stdin and stdout.

use std::cell::Cell;
use std::fmt::Display;
use std::io::{self, ErrorKind, IsTerminal, Read};
use std::pin::pin;
use std::time::{Duration, Instant};

use kemtls::tokio::{Handshake, Stream};
use kemtls::{ClientConnection, EarlyDataStatus};
use tokio::io::{AsyncRead, AsyncReadExt, AsyncWrite, AsyncWriteExt, Interest};
use tokio::sync::mpsc;
use tokio::time::timeout;

use super::Arguments;
use crate::endpoint::socket::{self, Transport};
use crate::endpoint::summary::Summary;
use crate::outcome::{self, Failure, Outcome};

const CHUNK: usize = 64 * 1024;
/// How long `--early-data` waits for input before it connects without any.
const EARLY_INPUT_WAIT: Duration = Duration::from_secs(1);
/// How long a reset may take, beyond two round trips.
const RESET_WAIT: Duration = Duration::from_millis(200);
const MAX_JSON_DATA: usize = 16 << 20;

type Input = mpsc::Receiver<io::Result<Vec<u8>>>;

#[derive(serde::Serialize)]
struct Report {
    #[serde(flatten)]
    summary: Summary,
    received_hex: String,
}

pub fn run(arguments: &Arguments, connection: ClientConnection) -> Outcome {
    let runtime = tokio::runtime::Builder::new_current_thread()
        .enable_all()
        .build()
        .map_err(Failure::check)?;
    let outcome = runtime.block_on(arguments.converse(connection));
    // A name lookup that timed out may still be running.
    runtime.shutdown_background();
    outcome
}

impl Arguments {
    async fn converse(&self, mut connection: ClientConnection) -> Outcome {
        let time_limit = self.shared.time_limit()?;
        let mut input = read_stdin();
        let (mut first, mut sent_early) = (Vec::new(), 0);
        if let Some(mut early) = connection.early_data()
            && let Ok(Some(chunk)) = timeout(EARLY_INPUT_WAIT, input.recv()).await
        {
            first = chunk.map_err(unreadable_stdin)?;
            sent_early = early.write_replayable(&first).map_err(Failure::check)?;
        }

        let started = Instant::now();
        let mut socket = socket::connect(&self.address, time_limit)
            .await
            .map_err(Failure::check)?;
        let reset_wait = 2 * started.elapsed() + RESET_WAIT;
        let transport = Transport {
            socket: &mut socket,
            seat: None,
        };
        let handshake = Handshake::new(connection, transport).time_limit(time_limit);
        let failed = |error| match sent_early {
            0 => self.failure(error),
            _ => self.failure(format!("{error}; the 0-RTT data may have arrived")),
        };
        if self.no_wait {
            let stream = handshake.implicit().await.map_err(failed)?;
            first.drain(..self.delivered(&stream, sent_early)?);
            self.exchange(stream, first, input, reset_wait).await
        } else {
            let stream = handshake.complete().await.map_err(failed)?;
            first.drain(..self.delivered(&stream, sent_early)?);
            self.exchange(stream, first, input, reset_wait).await
        }
    }

    /// How much of the 0-RTT data must not be sent again.
    fn delivered<A>(
        &self,
        stream: &Stream<Transport<'_>, A>,
        sent_early: usize,
    ) -> Result<usize, Failure> {
        match stream.connection().early_data_status() {
            EarlyDataStatus::Accepted => Ok(sent_early),
            _ if sent_early == 0 || self.resend_early_data => Ok(0),
            _ => Err(self.failure(
                "the server declined the 0-RTT data, but it may have arrived on a copy of this \
                 connection; it was not sent again, as --resend-early-data would do",
            )),
        }
    }

    /// Sends and receives at once, since an echo of a large input fills both directions.
    async fn exchange<A>(
        &self,
        stream: Stream<Transport<'_>, A>,
        first: Vec<u8>,
        mut input: Input,
        reset_wait: Duration,
    ) -> Outcome {
        let (mut reader, mut writer) = tokio::io::split(stream);
        let server_closed = Cell::new(false);
        let (received, sent) = {
            let mut receiving = pin!(self.receive(&mut reader));
            let mut sending = pin!(send(&mut writer, first, &mut input, &server_closed));
            tokio::select! {
                // The server's alert explains more than the failed write that follows from it.
                sent = &mut sending => { let sent = sent?; (receiving.await?, sent) }
                received = &mut receiving => {
                    let received = received?;
                    server_closed.set(true);
                    // The server closed only its half, but a person should not have to type on.
                    (received, if io::stdin().is_terminal() { Ok(Sent::InTime) } else { sending.await? })
                }
            }
        };
        let mut stream = reader.unsplit(writer);
        if sent.map_err(|error| self.failure(error))? == Sent::AfterClose {
            let reset = stream.get_ref().socket.ready(Interest::ERROR);
            if timeout(reset_wait, reset).await.is_ok() {
                return Err(
                    self.failure("the server closed the connection before it had all our input")
                );
            }
        }
        _ = stream.shutdown().await;

        let summary = Summary::of(stream.connection());
        if self.verbose {
            outcome::note(format_args!("{}: {summary}", self.address));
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

    fn failure(&self, error: impl Display) -> Failure {
        Failure::check(format!("{}: {error}", self.address))
    }
}

#[derive(PartialEq)]
enum Sent {
    InTime,
    /// Some input went after the server's close_notify. Only a reset shows that nobody read it, and
    /// our own close_notify could cause one, so that is still to be sent.
    AfterClose,
}

/// Sends all the input and close_notify. The outer error is stdin's, the inner the connection's.
async fn send(
    writer: &mut (impl AsyncWrite + Unpin),
    mut chunk: Vec<u8>,
    input: &mut Input,
    server_closed: &Cell<bool>,
) -> Result<io::Result<Sent>, Failure> {
    let mut sent = Sent::InTime;
    loop {
        if let Err(error) = writer.write_all(&chunk).await.and(writer.flush().await) {
            return Ok(Err(error));
        }
        if server_closed.get() && !chunk.is_empty() {
            sent = Sent::AfterClose;
        }
        match input.recv().await {
            Some(next) => chunk = next.map_err(unreadable_stdin)?,
            None => break,
        }
    }
    if sent == Sent::InTime {
        // A server that has sent its own close_notify need not wait for ours.
        _ = writer.shutdown().await;
    }
    Ok(Ok(sent))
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
