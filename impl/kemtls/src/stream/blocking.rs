//! KEMTLS over a blocking transport such as [`TcpStream`].
//!
//! ```
//! use std::io::{Read, Write};
//! use std::net::{TcpListener, TcpStream};
//! use std::sync::Arc;
//!
//! use kemtls::blocking;
//!
//! # fn main() -> Result<(), Box<dyn std::error::Error>> {
//! # let (client_config, server_config) = kemtls_issuer::TestPki::generate()?.configs(kemtls::Variant::Kemtls)?;
//! let listener = TcpListener::bind("127.0.0.1:0")?;
//! let address = listener.local_addr()?;
//! let server = std::thread::spawn(move || {
//!     let mut stream = blocking::accept(Arc::new(server_config), listener.accept()?.0)?;
//!     stream.write_all(b"hello")?;
//!     stream.close()
//! });
//!
//! let socket = TcpStream::connect(address)?;
//! socket.set_nodelay(true)?;
//! let mut stream = blocking::connect(Arc::new(client_config), "localhost".try_into()?, socket)?;
//! let mut greeting = String::new();
//! stream.read_to_string(&mut greeting)?; // An error, unless close_notify ends it.
//! assert_eq!(greeting, "hello");
//! # Ok(server.join().unwrap()?)
//! # }
//! ```

use std::io::{self, BufRead, ErrorKind, Read, Write};
use std::marker::PhantomData;
use std::net::TcpStream;
use std::sync::Arc;
use std::time::{Duration, Instant};

use kemtls_core::pki_types::ServerName;
use kemtls_core::{
    ClientConfig, ClientConnection, Connection, Replayable, ServerConfig, ServerConnection,
};

use super::{Attempt, DEFAULT_HANDSHAKE_TIME_LIMIT, Explicit, Implicit, READ_CHUNK};

/// Runs a client's handshake until the server is explicitly authenticated.
pub fn connect<T: Transport>(
    config: Arc<ClientConfig>,
    name: ServerName<'static>,
    transport: T,
) -> io::Result<Stream<T>> {
    Handshake::new(
        ClientConnection::new(config, name).map_err(super::to_io)?,
        transport,
    )
    .complete()
}

/// Runs a server's handshake to its end.
pub fn accept<T: Transport>(config: Arc<ServerConfig>, transport: T) -> io::Result<Stream<T>> {
    Handshake::new(
        ServerConnection::new(config).map_err(super::to_io)?,
        transport,
    )
    .complete()
}

/// A blocking byte stream that can bound how long it waits.
///
/// `impl Transport for MyStream {}` is enough for one that cannot. The handshake's time limit is
/// then checked only between calls.
pub trait Transport: Read + Write {
    /// Reads, giving up with `WouldBlock` or `TimedOut` after `limit`.
    fn read_within(&mut self, buffer: &mut [u8], limit: Duration) -> io::Result<usize> {
        let _ = limit;
        self.read(buffer)
    }

    /// Writes, giving up with `WouldBlock` or `TimedOut` after `limit`.
    fn write_within(&mut self, bytes: &[u8], limit: Duration) -> io::Result<usize> {
        let _ = limit;
        self.write(bytes)
    }
}

/// A socket keeps its owner's timeouts, and they still hold where they are shorter.
macro_rules! socket_transport {
    ($socket:ty) => {
        impl Transport for $socket {
            fn read_within(&mut self, buffer: &mut [u8], limit: Duration) -> io::Result<usize> {
                let own = self.read_timeout()?;
                self.set_read_timeout(Some(own.map_or(limit, |own| own.min(limit))))?;
                let result = self.read(buffer);
                // Some systems refuse this on a socket that the peer has closed.
                let _ = self.set_read_timeout(own);
                result
            }

            fn write_within(&mut self, bytes: &[u8], limit: Duration) -> io::Result<usize> {
                let own = self.write_timeout()?;
                self.set_write_timeout(Some(own.map_or(limit, |own| own.min(limit))))?;
                let result = self.write(bytes);
                let _ = self.set_write_timeout(own);
                result
            }
        }
    };
}

socket_transport!(TcpStream);
#[cfg(unix)]
socket_transport!(std::os::unix::net::UnixStream);

impl<T: Transport + ?Sized> Transport for &mut T {
    fn read_within(&mut self, buffer: &mut [u8], limit: Duration) -> io::Result<usize> {
        (**self).read_within(buffer, limit)
    }

    fn write_within(&mut self, bytes: &[u8], limit: Duration) -> io::Result<usize> {
        (**self).write_within(bytes, limit)
    }
}

/// A handshake that has not run yet, for more control than [`connect`] and [`accept`] give.
///
/// A client that sends its request a round trip sooner, in its second flight:
///
/// ```no_run
/// # use std::{io::{Read, Write}, net::TcpStream, sync::Arc};
/// use kemtls::{ClientConnection, blocking::Handshake};
///
/// # fn fetch(config: Arc<kemtls::ClientConfig>, socket: TcpStream) -> Result<(), Box<dyn std::error::Error>> {
/// let connection = ClientConnection::new(config, "localhost".try_into()?)?;
/// let mut stream = Handshake::new(connection, socket).implicit()?;
/// stream.write_all(b"GET /index.html")?;
///
/// let mut stream = stream.confirm()?;
/// stream.write_all(b"something that must wait for the server's Finished")?;
/// # Ok(())
/// # }
/// ```
pub struct Handshake<T>(Link<T>);

impl<T: Transport> Handshake<T> {
    /// Takes a `ClientConnection`, which may hold 0-RTT data, or a `ServerConnection`.
    pub fn new(connection: impl Into<Connection>, transport: T) -> Self {
        Self(Link {
            connection: connection.into(),
            transport,
            time_left: DEFAULT_HANDSHAKE_TIME_LIMIT,
        })
    }

    /// Bounds the total time spent waiting for the peer until the handshake is complete.
    #[must_use]
    pub fn time_limit(mut self, limit: Duration) -> Self {
        self.0.time_left = limit;
        self
    }

    /// Runs the whole handshake.
    pub fn complete(self) -> io::Result<Stream<T, Explicit>> {
        self.0.into_stream(super::try_complete)
    }

    /// Runs the handshake only until data can be sent.
    pub fn implicit(self) -> io::Result<Stream<T, Implicit>> {
        self.0.into_stream(super::try_writable)
    }
}

/// A protected byte stream. `A` is [`Explicit`] or [`Implicit`].
///
/// `read` returns 0 only after the peer's close_notify: a transport that ends without one gives
/// `UnexpectedEof`. Call [`close`](Self::close) when done, or the peer sees just that.
pub struct Stream<T, A = Explicit> {
    link: Link<T>,
    authentication: PhantomData<A>,
}

impl<T: Transport> Stream<T, Implicit> {
    /// Waits for the peer's Finished.
    pub fn confirm(self) -> io::Result<Stream<T, Explicit>> {
        self.link.into_stream(super::try_complete)
    }
}

impl<T: Transport, A> Stream<T, A> {
    /// A server's next piece of 0-RTT data, or `None` when no more can come. `read` never returns it.
    pub fn read_early_data(&mut self) -> io::Result<Option<Replayable>> {
        self.link.receive_until(super::try_early_data)
    }

    /// Sends close_notify. The stream can still be read.
    pub fn close(&mut self) -> io::Result<()> {
        self.link.connection.send_close_notify();
        self.flush()
    }
}

impl<T, A> Stream<T, A> {
    /// What was negotiated, who the peer is, and exporters.
    pub fn connection(&self) -> &Connection {
        &self.link.connection
    }

    /// For `refresh_traffic_keys`. What it queues goes out with the next read, write or flush.
    pub fn connection_mut(&mut self) -> &mut Connection {
        &mut self.link.connection
    }

    /// The transport.
    pub fn get_ref(&self) -> &T {
        &self.link.transport
    }

    /// Gives up the transport and the connection.
    pub fn into_parts(self) -> (T, Connection) {
        (self.link.transport, self.link.connection)
    }
}

impl<T: Transport, A> Read for Stream<T, A> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        if !buffer.is_empty() {
            self.link.receive_until(super::try_readable)?;
        }
        Ok(self.link.connection.read(buffer))
    }
}

impl<T: Transport, A> BufRead for Stream<T, A> {
    fn fill_buf(&mut self) -> io::Result<&[u8]> {
        self.link.receive_until(super::try_readable)?;
        Ok(self.link.connection.plaintext())
    }

    fn consume(&mut self, count: usize) {
        self.link.connection.consume_plaintext(count);
    }
}

impl<T: Transport, A> Write for Stream<T, A> {
    fn write(&mut self, data: &[u8]) -> io::Result<usize> {
        self.link.send(false)?;
        let taken = super::encrypt(&mut self.link.connection, data)?;
        match self.link.send(false) {
            // The bytes are queued, so a caller that tried again would send them twice.
            Err(error) if is_timeout(&error) => Ok(taken),
            sent => sent.map(|()| taken),
        }
    }

    fn flush(&mut self) -> io::Result<()> {
        self.link.send(false)
    }
}

struct Link<T> {
    connection: Connection,
    transport: T,
    time_left: Duration,
}

impl<T: Transport> Link<T> {
    fn into_stream<A>(
        mut self,
        goal: fn(&mut Connection) -> Attempt<()>,
    ) -> io::Result<Stream<T, A>> {
        self.receive_until(goal)?;
        self.send(true)?;
        Ok(Stream {
            link: self,
            authentication: PhantomData,
        })
    }

    fn receive_until<R>(&mut self, attempt: fn(&mut Connection) -> Attempt<R>) -> io::Result<R> {
        loop {
            if let Some(result) = attempt(&mut self.connection) {
                if result.is_err() {
                    // The alert is a courtesy: failing to send it must not hide its cause.
                    let _ = self.send(true);
                }
                return result;
            }
            let is_timed = self.connection.is_handshaking();
            self.send(is_timed)?;
            let mut buffer = [0; READ_CHUNK];
            let count = retry(
                is_timed.then_some(&mut self.time_left),
                |limit| match limit {
                    Some(limit) => self.transport.read_within(&mut buffer, limit),
                    None => self.transport.read(&mut buffer),
                },
            )?;
            super::absorb(&mut self.connection, &buffer[..count])?;
        }
    }

    fn send(&mut self, is_timed: bool) -> io::Result<()> {
        while self.connection.wants_write() {
            let pending = self.connection.pending_tls();
            let count = retry(
                is_timed.then_some(&mut self.time_left),
                |limit| match limit {
                    Some(limit) => self.transport.write_within(pending, limit),
                    None => self.transport.write(pending),
                },
            )?;
            if count == 0 {
                return Err(ErrorKind::WriteZero.into());
            }
            self.connection.consume_tls(count);
        }
        self.transport.flush()
    }
}

/// Repeats an interrupted call, and charges the time that it takes to `time_left`.
fn retry(
    mut time_left: Option<&mut Duration>,
    mut call: impl FnMut(Option<Duration>) -> io::Result<usize>,
) -> io::Result<usize> {
    loop {
        let result = match time_left.as_deref_mut() {
            None => call(None),
            Some(left) if left.is_zero() => Err(super::timed_out()),
            Some(left) => {
                let start = Instant::now();
                let result = call(Some(*left));
                *left = left.saturating_sub(start.elapsed());
                result.map_err(|error| {
                    if is_timeout(&error) {
                        super::timed_out()
                    } else {
                        error
                    }
                })
            }
        };
        if !matches!(&result, Err(error) if error.kind() == ErrorKind::Interrupted) {
            return result;
        }
    }
}

fn is_timeout(error: &io::Error) -> bool {
    matches!(error.kind(), ErrorKind::WouldBlock | ErrorKind::TimedOut)
}
