//! TCP sockets as the server and the client use them.

use std::io::{self, ErrorKind};
use std::pin::Pin;
use std::task::{Context, Poll};
use std::time::Duration;

use socket2::{SockRef, TcpKeepalive};
use tokio::io::{AsyncRead, AsyncWrite, ReadBuf};
use tokio::net::TcpStream;
use tokio::time::timeout;

use super::roster::Seat;

/// A peer that has vanished is noticed about two minutes after its last byte.
const KEEPALIVE: TcpKeepalive = TcpKeepalive::new()
    .with_time(Duration::from_secs(30))
    .with_interval(Duration::from_secs(10));

pub fn tune(socket: &TcpStream) -> io::Result<()> {
    socket.set_nodelay(true)?;
    SockRef::from(socket).set_tcp_keepalive(&KEEPALIVE)
}

pub async fn connect(address: &str, time_limit: Duration) -> io::Result<TcpStream> {
    let connected = timeout(time_limit, TcpStream::connect(address)).await;
    let socket = connected.unwrap_or_else(|_| Err(ErrorKind::TimedOut.into()));
    let socket = socket
        .map_err(|error| io::Error::other(format!("cannot connect to {address}: {error}")))?;
    tune(&socket).map(|()| socket)
}

/// What a KEMTLS stream runs on. It sends no TCP FIN after close_notify: some servers and proxies
/// drop their answer on one.
pub struct Transport<'a> {
    pub socket: &'a mut TcpStream,
    /// Hears of every byte that moves.
    pub seat: Option<&'a Seat>,
}

impl Transport<'_> {
    fn noted<T>(&self, progress: Poll<T>) -> Poll<T> {
        if let (Some(seat), Poll::Ready(_)) = (self.seat, &progress) {
            seat.note_activity();
        }
        progress
    }
}

impl AsyncRead for Transport<'_> {
    fn poll_read(
        mut self: Pin<&mut Self>,
        cx: &mut Context<'_>,
        buffer: &mut ReadBuf<'_>,
    ) -> Poll<io::Result<()>> {
        let progress = Pin::new(&mut *self.socket).poll_read(cx, buffer);
        self.noted(progress)
    }
}

impl AsyncWrite for Transport<'_> {
    fn poll_write(
        mut self: Pin<&mut Self>,
        cx: &mut Context<'_>,
        bytes: &[u8],
    ) -> Poll<io::Result<usize>> {
        let progress = Pin::new(&mut *self.socket).poll_write(cx, bytes);
        self.noted(progress)
    }

    fn poll_flush(self: Pin<&mut Self>, _: &mut Context<'_>) -> Poll<io::Result<()>> {
        Poll::Ready(Ok(()))
    }

    fn poll_shutdown(self: Pin<&mut Self>, _: &mut Context<'_>) -> Poll<io::Result<()>> {
        Poll::Ready(Ok(()))
    }
}
