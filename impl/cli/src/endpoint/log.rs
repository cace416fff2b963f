//! The server's log. A stderr that nobody reads must not stop the server, so lines pass through a
//! bounded queue and are dropped, and counted, when it is full.

use std::io::{self, Write};
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::mpsc::{self, SyncSender};

const QUEUE_LENGTH: usize = 4096;

static DROPPED: AtomicUsize = AtomicUsize::new(0);

#[derive(Clone)]
pub struct Log(SyncSender<String>);

impl Log {
    pub fn start() -> Self {
        let (sender, lines) = mpsc::sync_channel::<String>(QUEUE_LENGTH);
        std::thread::spawn(move || {
            for line in lines {
                let mut text = line.replace(char::is_control, " ") + "\n";
                if let dropped @ 1.. = DROPPED.swap(0, Ordering::Relaxed) {
                    text += &format!("{dropped} log lines were dropped\n");
                }
                let _ = io::stderr().write_all(text.as_bytes());
            }
        });
        Self(sender)
    }

    pub fn line(&self, line: String) {
        if self.0.try_send(line).is_err() {
            DROPPED.fetch_add(1, Ordering::Relaxed);
        }
    }
}
