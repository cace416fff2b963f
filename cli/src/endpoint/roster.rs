//! The open connections, how long each has been idle, and which must go.

use std::collections::HashMap;
use std::fmt::Display;
use std::io;
use std::net::SocketAddr;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::sync::{Arc, Mutex, MutexGuard, OnceLock, PoisonError};
use std::time::Duration;

use tokio::sync::Notify;
use tokio::time::{Instant, sleep_until};

use super::log::Log;

/// A connection that has been quiet for less than this keeps its place.
const MIN_IDLE: Duration = Duration::from_secs(1);

pub struct Roster {
    seats: Mutex<HashMap<u64, Arc<Activity>>>,
    admitted: AtomicU64,
    capacity: u64,
    idle_limit: Option<Duration>,
    departure: Notify,
    log: Log,
}

struct Activity {
    start: Instant,
    /// When bytes last moved, in milliseconds from the start.
    latest: AtomicU64,
    dismissal: OnceLock<&'static str>,
    dismissed: Notify,
}

impl Activity {
    fn idle_since(&self) -> Instant {
        self.start + Duration::from_millis(self.latest.load(Relaxed))
    }

    fn dismiss(&self, reason: &'static str) {
        self.dismissal.get_or_init(|| reason);
        self.dismissed.notify_waiters();
    }
}

impl Roster {
    pub fn new(capacity: u64, idle_limit: Option<Duration>, log: Log) -> Arc<Self> {
        Arc::new(Self {
            seats: Mutex::default(),
            admitted: AtomicU64::new(0),
            capacity,
            idle_limit,
            departure: Notify::new(),
            log,
        })
    }

    fn seats(&self) -> MutexGuard<'_, HashMap<u64, Arc<Activity>>> {
        self.seats.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub fn is_full(&self) -> bool {
        self.seats().len() as u64 >= self.capacity
    }

    pub fn admit(self: &Arc<Self>, peer: SocketAddr) -> Seat {
        let number = self.admitted.fetch_add(1, Relaxed) + 1;
        let activity = Arc::new(Activity {
            start: Instant::now(),
            latest: AtomicU64::new(0),
            dismissal: OnceLock::new(),
            dismissed: Notify::new(),
        });
        self.seats().insert(number, activity.clone());
        Seat {
            number,
            peer,
            activity,
            roster: self.clone(),
        }
    }

    /// If any can go, the result resolves once one has gone.
    pub fn dismiss_longest_idle(&self) -> Option<impl Future<Output = ()>> {
        let (seats, departure) = (self.seats(), self.departure.notified());
        let staying = seats.values().filter(|it| it.dismissal.get().is_none());
        let longest = staying.min_by_key(|it| it.idle_since())?;
        (longest.idle_since().elapsed() >= MIN_IDLE).then(|| {
            longest.dismiss("it was idle, and its place was needed");
            departure
        })
    }

    pub fn dismiss_all(&self) {
        self.seats()
            .values()
            .for_each(|it| it.dismiss("we are stopping"));
    }

    pub async fn until_empty(&self) {
        loop {
            let departure = self.departure.notified();
            if self.seats().is_empty() {
                return;
            }
            departure.await;
        }
    }
}

/// One connection's place.
pub struct Seat {
    /// Counted from 1. Unlike an address, it is never used twice.
    pub number: u64,
    pub peer: SocketAddr,
    activity: Arc<Activity>,
    roster: Arc<Roster>,
}

impl Seat {
    pub fn note_activity(&self) {
        let now = self.activity.start.elapsed().as_millis();
        self.activity.latest.store(now as u64, Relaxed);
    }

    /// Resolves, with the reason, once the connection must end.
    pub async fn dismissal(&self) -> io::Error {
        let activity = &self.activity;
        loop {
            let dismissed = activity.dismissed.notified();
            if let Some(reason) = activity.dismissal.get() {
                return io::Error::other(format!("closed, because {reason}"));
            }
            match self
                .roster
                .idle_limit
                .and_then(|limit| activity.idle_since().checked_add(limit))
            {
                Some(deadline) if deadline <= Instant::now() => {
                    activity.dismiss("it was idle for too long")
                }
                Some(deadline) => {
                    tokio::select! { () = dismissed => {} () = sleep_until(deadline) => {} }
                }
                None => dismissed.await,
            }
        }
    }

    /// Does `work`, unless the connection must end first.
    pub async fn unless_dismissed<T>(
        &self,
        work: impl Future<Output = io::Result<T>>,
    ) -> io::Result<T> {
        tokio::select! {
            biased;
            reason = self.dismissal() => Err(reason),
            result = work => result,
        }
    }

    pub fn report(&self, event: impl Display) {
        self.roster.log.detail(format_args!(
            "{}: connection {}: {event}",
            self.peer, self.number
        ));
    }
}

impl Drop for Seat {
    fn drop(&mut self) {
        self.roster.seats().remove(&self.number);
        self.roster.departure.notify_waiters();
    }
}
