//! The two directions of a tunnel.

use std::future::poll_fn;
use std::io::{self, ErrorKind};
use std::mem::MaybeUninit;
use std::pin::Pin;
use std::task::{Context, Poll, ready};

use ::tokio::io::{AsyncBufRead, AsyncRead, AsyncWrite, ReadBuf};

use super::WRITE_CHUNK;

/// Copies both ways between a protected stream and a plain one, until both have ended.
///
/// The end of either is passed on as a `shutdown` of the other. Neither is read while the other
/// cannot take more, and an idle relay holds no buffer.
///
/// After an error, or if the future is dropped, the streams are cut short and their readers must not
/// see a clean end: drop `protected` without a `shutdown`, and reset `plain`.
pub async fn relay<S, P>(protected: &mut S, plain: &mut P) -> io::Result<()>
where
    S: AsyncBufRead + AsyncWrite + Unpin,
    P: AsyncRead + AsyncWrite + Unpin,
{
    let (mut inward, mut outward) = (Direction::default(), Direction::default());
    poll_fn(|cx| {
        let inward = inward.poll(cx, plain, |cx, plain, _| decrypt(cx, protected, plain))?;
        let outward = outward.poll(cx, protected, |cx, protected, unsent| {
            encrypt(cx, plain, protected, unsent)
        })?;
        ready!(inward);
        outward.map(Ok)
    })
    .await
}

#[derive(Default)]
struct Direction {
    /// What was read, and the writer has not taken yet.
    unsent: Vec<u8>,
    source_ended: bool,
    is_shut_down: bool,
}

impl Direction {
    /// `step` moves some data, or returns `false` at the source's end.
    fn poll<W: AsyncWrite + Unpin>(
        &mut self,
        cx: &mut Context<'_>,
        writer: &mut W,
        mut step: impl FnMut(&mut Context<'_>, &mut W, &mut Vec<u8>) -> Poll<io::Result<bool>>,
    ) -> Poll<io::Result<()>> {
        while !self.source_ended {
            ready!(Pin::new(&mut *writer).poll_flush(cx))?;
            self.source_ended = !ready!(step(cx, writer, &mut self.unsent))?;
        }
        if !self.is_shut_down {
            match ready!(Pin::new(writer).poll_shutdown(cx)) {
                // The reader has gone already. If it lost anything, the other direction fails.
                Err(error) if error.kind() == ErrorKind::NotConnected => {}
                result => result?,
            }
            self.is_shut_down = true;
        }
        Poll::Ready(Ok(()))
    }
}

fn decrypt(
    cx: &mut Context<'_>,
    protected: &mut (impl AsyncBufRead + Unpin),
    plain: &mut (impl AsyncWrite + Unpin),
) -> Poll<io::Result<bool>> {
    let data = ready!(Pin::new(&mut *protected).poll_fill_buf(cx))?;
    if data.is_empty() {
        return Poll::Ready(Ok(false));
    }
    let count = ready!(write_some(cx, plain, data))?;
    Pin::new(protected).consume(count);
    Poll::Ready(Ok(true))
}

fn encrypt(
    cx: &mut Context<'_>,
    plain: &mut (impl AsyncRead + Unpin),
    protected: &mut (impl AsyncWrite + Unpin),
    unsent: &mut Vec<u8>,
) -> Poll<io::Result<bool>> {
    if !unsent.is_empty() {
        *unsent = unsent.split_off(ready!(write_some(cx, protected, unsent))?);
        return Poll::Ready(Ok(true));
    }
    let mut storage = [MaybeUninit::uninit(); WRITE_CHUNK];
    let mut buffer = ReadBuf::uninit(&mut storage);
    ready!(Pin::new(plain).poll_read(cx, &mut buffer))?;
    let data = buffer.filled();
    if data.is_empty() {
        return Poll::Ready(Ok(false));
    }
    *unsent = match write_some(cx, protected, data)? {
        Poll::Ready(count) => data[count..].to_vec(),
        Poll::Pending => data.to_vec(),
    };
    Poll::Ready(Ok(true))
}

fn write_some(
    cx: &mut Context<'_>,
    writer: &mut (impl AsyncWrite + Unpin),
    data: &[u8],
) -> Poll<io::Result<usize>> {
    Pin::new(writer)
        .poll_write(cx, data)
        .map(|result| match result? {
            0 => Err(ErrorKind::WriteZero.into()),
            count => Ok(count),
        })
}
