//! Accepts connections, keeps room for new ones, and obeys signals.

use std::io;
use std::net::SocketAddr;
use std::sync::Arc;
use std::time::Duration;

use tokio::net::{TcpListener, TcpSocket, TcpStream};
use tokio::signal::unix::{SignalKind, signal};
use tokio::time::{Instant, sleep, timeout};

use super::log::Log;
use super::options;
use super::roster::{Roster, Seat};
use crate::outcome::{self, Failure, Outcome};

const BACKLOG: u32 = 4096;
/// For the streams, the runtime, name lookups and files that are read again.
const SPARE_DESCRIPTORS: u64 = 32;
const RETRY: Duration = Duration::from_millis(50);
const COMPLAINT_INTERVAL: Duration = Duration::from_secs(60);
const STOP_TIME: Duration = Duration::from_secs(3);

/// What is done with the connections.
pub trait Service: Send + Sync + 'static {
    /// How many sockets one connection takes.
    fn sockets(&self) -> u64;
    /// Reads its files again, or changes nothing.
    fn reload(&self) -> Outcome;
    fn serve(&self, socket: TcpStream, seat: &Seat) -> impl Future<Output = io::Result<()>> + Send;
    /// Resolves when it cannot go on.
    fn failure(&self) -> impl Future<Output = Failure> {
        std::future::pending()
    }
}

pub struct Listener<'a> {
    pub address: &'a str,
    pub idle_limit: Option<Duration>,
    pub quiet: bool,
    pub json: bool,
}

impl Listener<'_> {
    /// Serves until SIGTERM or SIGINT, or until the service fails.
    pub fn run(&self, service: impl Service) -> Outcome {
        let log = Log::start(self.quiet);
        let runtime = tokio::runtime::Runtime::new().map_err(Failure::check)?;
        let outcome = runtime.block_on(self.serve(Arc::new(service), &log));
        // A write to stdout, or a name lookup, may be stuck.
        runtime.shutdown_background();
        log.flush();
        outcome
    }

    async fn serve(&self, service: Arc<impl Service>, log: &Log) -> Outcome {
        let watch = |kind| signal(kind).map_err(Failure::check);
        let mut terminate = watch(SignalKind::terminate())?;
        let mut interrupt = watch(SignalKind::interrupt())?;
        let mut hangup = watch(SignalKind::hangup())?;
        // Many systems start a process with room for only 256 or 1,024 sockets.
        let descriptors = rlimit::increase_nofile_limit(u64::MAX).unwrap_or(u64::MAX);
        let capacity = descriptors.saturating_sub(SPARE_DESCRIPTORS) / service.sockets();
        let roster = Roster::new(capacity.max(1), self.idle_limit, log.clone());

        let cannot_listen =
            |error| Failure::input(format!("cannot listen on {}: {error}", self.address));
        let listener = listen(options::host_and_port(self.address)?)
            .await
            .map_err(cannot_listen)?;
        let address = listener.local_addr().map_err(cannot_listen)?;
        if self.json {
            outcome::print_json(&serde_json::json!({ "listening": address }))?;
        }
        log.line(format!("listening on {address}"));

        let reloads = async {
            while hangup.recv().await.is_some() {
                log.line(match service.reload() {
                    Ok(()) => "reloaded".into(),
                    Err(failure) => format!("cannot reload, so nothing changes: {failure}"),
                });
            }
        };
        tokio::select! {
            // With no close_notify, so that no client takes its data for delivered.
            failure = service.failure() => return Err(failure),
            () = accept(listener, &roster, &service, log) => {}
            () = reloads => {}
            _ = terminate.recv() => {}
            _ = interrupt.recv() => {}
        }
        roster.dismiss_all();
        tokio::select! {
            biased;
            failure = service.failure() => Err(failure),
            _ = timeout(STOP_TIME, roster.until_empty()) => Ok(()),
        }
    }
}

async fn accept(
    listener: TcpListener,
    roster: &Arc<Roster>,
    service: &Arc<impl Service>,
    log: &Log,
) {
    let mut quiet_until = Instant::now();
    let mut make_room = async |complaint: String| {
        if Instant::now() >= quiet_until {
            quiet_until = Instant::now() + COMPLAINT_INTERVAL;
            log.line(complaint + "; closing the longest idle connections to make room");
        }
        match roster.dismiss_longest_idle() {
            Some(departure) => _ = timeout(RETRY, departure).await,
            None => sleep(RETRY).await,
        }
    };
    loop {
        let (socket, peer) = match listener.accept().await {
            Ok(accepted) => accepted,
            Err(error) if error.kind() == io::ErrorKind::ConnectionAborted => continue,
            Err(error) => {
                make_room(format!("cannot accept a connection: {error}")).await;
                continue;
            }
        };
        while roster.is_full() {
            make_room("the descriptor limit allows no more connections".into()).await;
        }
        let (seat, service) = (roster.admit(peer), service.clone());
        tokio::spawn(async move {
            if let Err(error) = service.serve(socket, &seat).await {
                seat.report(error);
            }
        });
    }
}

/// `TcpListener::bind` with a longer queue: a burst of clients overflows the default one, and
/// those left out wait a second or more to try again.
async fn listen(address: (&str, u16)) -> io::Result<TcpListener> {
    let bind = |address: SocketAddr| {
        let socket = if address.is_ipv4() {
            TcpSocket::new_v4()
        } else {
            TcpSocket::new_v6()
        }?;
        socket.set_reuseaddr(true)?;
        socket.bind(address)?;
        socket.listen(BACKLOG)
    };
    let mut outcome = Err(io::Error::other("the name has no address"));
    for address in tokio::net::lookup_host(address).await? {
        outcome = outcome.or_else(|_| bind(address));
    }
    outcome
}
