//! What clients send, on the server's stdout.

use std::io::{self, Write};
use std::sync::{Arc, OnceLock};

use tokio::sync::{Mutex, Notify};

use super::roster::Seat;
use crate::outcome::Failure;

#[derive(Default)]
pub struct Output {
    /// Bounds the threads that a stalled stdout can hold to one.
    turn: Arc<Mutex<()>>,
    breakage: Arc<Breakage>,
}

#[derive(Default)]
struct Breakage {
    cause: OnceLock<String>,
    happened: Notify,
}

impl Output {
    /// Writes one whole line, in which no byte of `data` can pass for a separator.
    pub async fn write(&self, seat: &Seat, sender: &str, data: &[u8]) -> io::Result<()> {
        let line = format!(
            "{}\t{}\t{sender}\t{}\n",
            seat.number,
            seat.peer,
            data.escape_ascii()
        );
        let (turn, breakage) = (self.turn.clone().lock_owned().await, self.breakage.clone());
        let write = move || {
            let _turn = turn;
            // What follows half a line would read as part of it.
            if let Some(cause) = breakage.cause.get() {
                return Err(io::Error::other(cause.clone()));
            }
            io::stdout()
                .write_all(line.as_bytes())
                .inspect_err(|error| {
                    breakage
                        .cause
                        .get_or_init(|| format!("cannot write to stdout: {error}"));
                    breakage.happened.notify_waiters();
                })
        };
        tokio::task::spawn_blocking(write).await?
    }

    /// Resolves once a write has failed.
    pub async fn failure(&self) -> Failure {
        loop {
            let happened = self.breakage.happened.notified();
            match self.breakage.cause.get() {
                Some(cause) => return Failure::check(cause),
                None => happened.await,
            }
        }
    }
}
