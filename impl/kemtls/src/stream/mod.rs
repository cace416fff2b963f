//! What the blocking stream and the tokio stream share.

pub mod blocking;
#[cfg(feature = "tokio")]
mod relay;
#[cfg(feature = "tokio")]
pub mod tokio;

use std::io::{self, ErrorKind};
use std::time::Duration;

use kemtls_core::{Connection, Error, Replayable};

/// How long a stream waits for the peer's part of a handshake, unless told otherwise.
pub const DEFAULT_HANDSHAKE_TIME_LIMIT: Duration = Duration::from_secs(10);

/// Marks a stream whose handshake is complete.
///
/// The peer's Finished has been checked: it is live, agrees on the whole handshake, and holds the
/// private key of the credential in [`Connection::peer`], if it has one.
#[derive(Debug)]
pub enum Explicit {}

/// Marks a stream that can write before the peer's Finished has been checked.
///
/// Only the holder of the peer's private key can read what is written, but nothing shows yet that
/// it is there. If that key leaks later, an attacker who posed as the peer can read these bytes.
/// Whatever `read` returns came after the peer's Finished.
#[derive(Debug)]
pub enum Implicit {}

/// The most plaintext that one write takes, which bounds what is queued.
const WRITE_CHUNK: usize = 64 * 1024;
/// The most that one read of the transport takes. The buffer is on the stack, so that an idle
/// connection holds none.
const READ_CHUNK: usize = 32 * 1024;

/// Each `try_` function gives `None` while it needs more bytes from the peer.
type Attempt<T> = Option<io::Result<T>>;

fn try_complete(connection: &mut Connection) -> Attempt<()> {
    let is_done = !connection.is_handshaking();
    failure(connection).map(Err).or(is_done.then_some(Ok(())))
}

fn try_writable(connection: &mut Connection) -> Attempt<()> {
    let is_writable = connection.implicit_writer().is_some();
    try_complete(connection).or(is_writable.then_some(Ok(())))
}

fn try_readable(connection: &mut Connection) -> Attempt<()> {
    if !connection.plaintext().is_empty() {
        return Some(Ok(()));
    }
    failure(connection)
        .map(Err)
        .or(connection.peer_closed().then_some(Ok(())))
}

fn try_early_data(connection: &mut Connection) -> Attempt<Option<Replayable>> {
    match connection.take_early_data() {
        Some(data) => Some(Ok(Some(data))),
        None => try_complete(connection).map(|done| done.map(|()| None)),
    }
}

/// Hands the connection what the transport gave; no bytes is its end. A protocol error stays in
/// the connection, for a `try_` function to report once the alert is out and earlier data is read.
fn absorb(connection: &mut Connection, bytes: &[u8]) -> io::Result<()> {
    if !bytes.is_empty() {
        let _ = connection.read_tls(bytes);
        return Ok(());
    }
    let was_handshaking = connection.is_handshaking();
    connection.read_eof().map_err(|error| match error {
        Error::Truncated if was_handshaking => io::Error::new(
            ErrorKind::UnexpectedEof,
            "the peer closed the connection during the handshake",
        ),
        error => to_io(error),
    })
}

/// Queues a prefix of `data` and returns its length.
fn encrypt(connection: &mut Connection, data: &[u8]) -> io::Result<usize> {
    let chunk = &data[..data.len().min(WRITE_CHUNK)];
    match connection.implicit_writer() {
        Some(mut writer) => writer.write(chunk).map(|()| chunk.len()).map_err(to_io),
        None => Err(failure(connection).unwrap_or_else(|| to_io(Error::Closed))),
    }
}

fn failure(connection: &Connection) -> Option<io::Error> {
    connection.error().cloned().map(to_io)
}

/// The [`Error`] stays inside, for `io::Error::downcast`.
fn to_io(error: Error) -> io::Error {
    let kind = match error {
        Error::Truncated => ErrorKind::UnexpectedEof,
        Error::Closed => ErrorKind::BrokenPipe,
        Error::Config(_) | Error::TooLarge { .. } => ErrorKind::InvalidInput,
        _ => ErrorKind::InvalidData,
    };
    io::Error::new(kind, error)
}

fn timed_out() -> io::Error {
    io::Error::new(
        ErrorKind::TimedOut,
        "the handshake did not finish within its time limit",
    )
}
