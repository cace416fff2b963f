//! A listener's log. A stderr that nobody reads must not stop it, so lines pass through a bounded
//! queue and are dropped, and counted, when it is full.

use std::fmt::Display;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::mpsc::{self, Sender, SyncSender};
use std::time::Duration;

use crate::outcome::note;

const QUEUE_LENGTH: usize = 4096;
const FLUSH_TIME: Duration = Duration::from_secs(1);

static DROPPED: AtomicUsize = AtomicUsize::new(0);

enum Entry {
    Line(String),
    /// Dropped once all that came before it is written.
    Marker(#[expect(dead_code)] Sender<()>),
}

#[derive(Clone)]
pub struct Log {
    queue: SyncSender<Entry>,
    quiet: bool,
}

impl Log {
    pub fn start(quiet: bool) -> Self {
        let (queue, entries) = mpsc::sync_channel(QUEUE_LENGTH);
        std::thread::spawn(move || {
            for entry in entries {
                if let Entry::Line(line) = entry {
                    note(line);
                }
                if let dropped @ 1.. = DROPPED.swap(0, Ordering::Relaxed) {
                    note(format!("{dropped} log lines were dropped"));
                }
            }
        });
        Self { queue, quiet }
    }

    pub fn line(&self, line: String) {
        if self.queue.try_send(Entry::Line(line)).is_err() {
            DROPPED.fetch_add(1, Ordering::Relaxed);
        }
    }

    /// A line about one connection.
    pub fn detail(&self, line: impl Display) {
        if !self.quiet {
            self.line(line.to_string());
        }
    }

    pub fn flush(&self) {
        let (marker, reached) = mpsc::channel();
        drop(self.queue.try_send(Entry::Marker(marker)));
        _ = reached.recv_timeout(FLUSH_TIME);
    }
}
