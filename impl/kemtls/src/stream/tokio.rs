//! KEMTLS over a tokio transport. Needs the feature `tokio`, and a runtime with timers enabled.
//!
//! ```
//! use std::sync::Arc;
//!
//! use tokio::io::{AsyncReadExt, AsyncWriteExt};
//! use tokio::net::{TcpListener, TcpStream};
//!
//! # #[tokio::main(flavor = "current_thread")]
//! # async fn main() -> Result<(), Box<dyn std::error::Error>> {
//! # let (client_config, server_config) = kemtls_issuer::TestPki::generate()?.configs(kemtls::Variant::Kemtls)?;
//! let listener = TcpListener::bind("127.0.0.1:0").await?;
//! let address = listener.local_addr()?;
//! tokio::spawn(async move {
//!     let (socket, _) = listener.accept().await?;
//!     let mut stream = kemtls::tokio::accept(Arc::new(server_config), socket).await?;
//!     stream.write_all(b"hello").await?;
//!     stream.shutdown().await // Sends close_notify.
//! });
//!
//! let socket = TcpStream::connect(address).await?;
//! socket.set_nodelay(true)?;
//! let name = "localhost".try_into()?;
//! let mut stream = kemtls::tokio::connect(Arc::new(client_config), name, socket).await?;
//! let mut greeting = String::new();
//! stream.read_to_string(&mut greeting).await?;
//! assert_eq!(greeting, "hello");
//! # Ok(())
//! # }
//! ```

use std::future::poll_fn;
use std::io::{self, ErrorKind};
use std::marker::PhantomData;
use std::mem::MaybeUninit;
use std::pin::Pin;
use std::sync::Arc;
use std::task::{Context, Poll, ready};
use std::time::Duration;

use ::tokio::io::{AsyncBufRead, AsyncRead, AsyncWrite, ReadBuf};
use ::tokio::time::Sleep;
use kemtls_core::pki_types::ServerName;
use kemtls_core::{
    ClientConfig, ClientConnection, Connection, Replayable, ServerConfig, ServerConnection,
};

pub use super::relay::relay;
use super::{Attempt, DEFAULT_HANDSHAKE_TIME_LIMIT, Explicit, Implicit, READ_CHUNK};

/// Reading fails while this much is unsent, or a peer that asks for KeyUpdates and never reads the
/// answers could use up our memory. Writes alone never queue as much.
const MAX_BACKLOG: usize = super::WRITE_CHUNK * 16;

/// Runs a client's handshake until the server is explicitly authenticated.
pub async fn connect<T>(
    config: Arc<ClientConfig>,
    name: ServerName<'static>,
    transport: T,
) -> io::Result<Stream<T>>
where
    T: AsyncRead + AsyncWrite + Unpin,
{
    let connection = ClientConnection::new(config, name).map_err(super::to_io)?;
    Handshake::new(connection, transport).complete().await
}

/// Runs a server's handshake to its end.
pub async fn accept<T>(config: Arc<ServerConfig>, transport: T) -> io::Result<Stream<T>>
where
    T: AsyncRead + AsyncWrite + Unpin,
{
    let connection = ServerConnection::new(config).map_err(super::to_io)?;
    Handshake::new(connection, transport).complete().await
}

/// A handshake that has not run yet, for more control than [`connect`] and [`accept`] give.
/// It works like [`blocking::Handshake`](crate::blocking::Handshake).
pub struct Handshake<T> {
    link: Link<T>,
    time_limit: Duration,
}

impl<T: AsyncRead + AsyncWrite + Unpin> Handshake<T> {
    /// Takes a `ClientConnection`, which may hold 0-RTT data, or a `ServerConnection`.
    pub fn new(connection: impl Into<Connection>, transport: T) -> Self {
        let link = Link {
            connection: Box::new(connection.into()),
            transport,
            deadline: None,
            needs_flush: false,
            writer_is_waiting: false,
        };
        Self {
            link,
            time_limit: DEFAULT_HANDSHAKE_TIME_LIMIT,
        }
    }

    /// Bounds the time from the start of the handshake until the peer's Finished arrives.
    #[must_use]
    pub fn time_limit(self, time_limit: Duration) -> Self {
        Self { time_limit, ..self }
    }

    /// Runs the whole handshake.
    pub async fn complete(self) -> io::Result<Stream<T, Explicit>> {
        self.start().run(super::try_complete).await
    }

    /// Runs the handshake only until data can be sent.
    pub async fn implicit(self) -> io::Result<Stream<T, Implicit>> {
        self.start().run(super::try_writable).await
    }

    fn start(self) -> Link<T> {
        let deadline = Some(Box::pin(::tokio::time::sleep(self.time_limit)));
        Link {
            deadline,
            ..self.link
        }
    }
}

/// A protected byte stream. `A` is [`Explicit`] or [`Implicit`].
///
/// A read gives no bytes only after the peer's close_notify: a transport that ends without one
/// gives `UnexpectedEof`. `shutdown` sends close_notify. As with any buffered writer, `flush` before
/// waiting for something other than this stream. After `tokio::io::split`, the halves can be used
/// from different tasks.
pub struct Stream<T, A = Explicit> {
    link: Link<T>,
    authentication: PhantomData<fn() -> A>,
}

impl<T: AsyncRead + AsyncWrite + Unpin> Stream<T, Implicit> {
    /// Waits for the peer's Finished.
    pub async fn confirm(mut self) -> io::Result<Stream<T, Explicit>> {
        // No writer is left: this call owns the stream.
        self.link.writer_is_waiting = false;
        poll_fn(|cx| self.link.poll_until(cx, super::try_complete)).await?;
        Ok(self.link.into_stream())
    }
}

impl<T: AsyncRead + AsyncWrite + Unpin, A> Stream<T, A> {
    /// A server's next piece of 0-RTT data, or `None` when no more can come. Reads never return it.
    pub async fn read_early_data(&mut self) -> io::Result<Option<Replayable>> {
        poll_fn(|cx| self.link.poll_until(cx, super::try_early_data)).await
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
        (self.link.transport, *self.link.connection)
    }
}

impl<T: AsyncRead + AsyncWrite + Unpin, A> AsyncRead for Stream<T, A> {
    fn poll_read(
        mut self: Pin<&mut Self>,
        cx: &mut Context<'_>,
        buffer: &mut ReadBuf<'_>,
    ) -> Poll<io::Result<()>> {
        if buffer.remaining() > 0 {
            let plaintext = ready!(self.as_mut().poll_fill_buf(cx))?;
            let count = plaintext.len().min(buffer.remaining());
            buffer.put_slice(&plaintext[..count]);
            self.consume(count);
        }
        Poll::Ready(Ok(()))
    }
}

impl<T: AsyncRead + AsyncWrite + Unpin, A> AsyncBufRead for Stream<T, A> {
    fn poll_fill_buf(self: Pin<&mut Self>, cx: &mut Context<'_>) -> Poll<io::Result<&[u8]>> {
        let link = &mut self.get_mut().link;
        ready!(link.poll_until(cx, super::try_readable))?;
        Poll::Ready(Ok(link.connection.plaintext()))
    }

    fn consume(mut self: Pin<&mut Self>, count: usize) {
        self.link.connection.consume_plaintext(count);
    }
}

impl<T: AsyncRead + AsyncWrite + Unpin, A> AsyncWrite for Stream<T, A> {
    fn poll_write(
        mut self: Pin<&mut Self>,
        cx: &mut Context<'_>,
        data: &[u8],
    ) -> Poll<io::Result<usize>> {
        ready!(self.as_mut().poll_flush(cx))?;
        let taken = super::encrypt(&mut self.link.connection, data)?;
        // What the transport cannot take now stays queued.
        let _ = self.link.poll_send(cx)?;
        Poll::Ready(Ok(taken))
    }

    fn poll_flush(mut self: Pin<&mut Self>, cx: &mut Context<'_>) -> Poll<io::Result<()>> {
        let sent = self.link.poll_send(cx);
        self.link.writer_is_waiting = sent.is_pending();
        sent
    }

    fn poll_shutdown(mut self: Pin<&mut Self>, cx: &mut Context<'_>) -> Poll<io::Result<()>> {
        self.link.connection.send_close_notify();
        ready!(self.as_mut().poll_flush(cx))?;
        match ready!(Pin::new(&mut self.link.transport).poll_shutdown(cx)) {
            // The peer may close as soon as it has our close_notify.
            Err(error) if error.kind() == ErrorKind::NotConnected => Poll::Ready(Ok(())),
            result => Poll::Ready(result),
        }
    }
}

struct Link<T> {
    // Boxed, since each future that a stream passes through reserves room for a copy.
    connection: Box<Connection>,
    transport: T,
    deadline: Option<Pin<Box<Sleep>>>,
    needs_flush: bool,
    /// A transport remembers one waker for writing, so a reading task must not replace that of a
    /// writing task which is waiting. That task then sends whatever reading queues.
    writer_is_waiting: bool,
}

impl<T: AsyncRead + AsyncWrite + Unpin> Link<T> {
    async fn run<A>(
        mut self,
        goal: fn(&mut Connection) -> Attempt<()>,
    ) -> io::Result<Stream<T, A>> {
        poll_fn(|cx| self.poll_until(cx, goal)).await?;
        poll_fn(|cx| match self.poll_send(cx) {
            Poll::Pending => self.poll_deadline(cx).map(Err),
            sent => sent,
        })
        .await?;
        Ok(self.into_stream())
    }

    fn into_stream<A>(mut self) -> Stream<T, A> {
        if !self.connection.is_handshaking() {
            self.deadline = None;
        }
        Stream {
            link: self,
            authentication: PhantomData,
        }
    }

    fn poll_until<R>(
        &mut self,
        cx: &mut Context<'_>,
        attempt: fn(&mut Connection) -> Attempt<R>,
    ) -> Poll<io::Result<R>> {
        loop {
            if !self.writer_is_waiting {
                // A failure is left for a writer to meet: the peer's alert may be there to read.
                let _ = self.poll_send(cx);
            }
            if let Some(result) = attempt(&mut self.connection) {
                return Poll::Ready(result);
            }
            if !self.connection.is_handshaking() {
                self.deadline = None;
                if self.connection.pending_tls().len() > MAX_BACKLOG {
                    return Poll::Ready(Err(io::Error::other(
                        "the peer asks for more answers than it reads",
                    )));
                }
            }
            let mut storage = [MaybeUninit::uninit(); READ_CHUNK];
            let mut buffer = ReadBuf::uninit(&mut storage);
            if Pin::new(&mut self.transport)
                .poll_read(cx, &mut buffer)?
                .is_pending()
            {
                return self.poll_deadline(cx).map(Err);
            }
            super::absorb(&mut self.connection, buffer.filled())?;
        }
    }

    fn poll_send(&mut self, cx: &mut Context<'_>) -> Poll<io::Result<()>> {
        while self.connection.wants_write() {
            let pending = self.connection.pending_tls();
            match ready!(Pin::new(&mut self.transport).poll_write(cx, pending))? {
                0 => return Poll::Ready(Err(ErrorKind::WriteZero.into())),
                count => self.connection.consume_tls(count),
            }
            self.needs_flush = true;
        }
        if self.needs_flush {
            ready!(Pin::new(&mut self.transport).poll_flush(cx))?;
            self.needs_flush = false;
        }
        Poll::Ready(Ok(()))
    }

    fn poll_deadline(&mut self, cx: &mut Context<'_>) -> Poll<io::Error> {
        match &mut self.deadline {
            Some(deadline) => deadline.as_mut().poll(cx).map(|()| super::timed_out()),
            None => Poll::Pending,
        }
    }
}
