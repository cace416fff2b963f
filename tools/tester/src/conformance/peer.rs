//! Reaches the implementation under test over TCP.

use std::ffi::OsString;
use std::io::{self, ErrorKind, Read, Write};
use std::net::{Ipv4Addr, Shutdown, SocketAddr, TcpListener, TcpStream};
use std::thread;
use std::time::{Duration, Instant};

use crate::conformance::client::Client;
use crate::conformance::conversation::{Input, Link, Pace, converse};
use crate::conformance::observation::{Ending, Observation};
use crate::conformance::scenario::{Coins, Script};

/// How long a server that has worked gets to listen again, for one that restarts after each client.
const RESTART_WAIT: Duration = Duration::from_secs(2);
const RESTART_POLL_INTERVAL: Duration = Duration::from_millis(20);
const POLL_INTERVAL: Duration = Duration::from_millis(3);
const EXIT_WAIT: Duration = Duration::from_secs(2);

pub(crate) enum Peer {
    Server(Vec<SocketAddr>),
    Client(Vec<OsString>),
}

/// How a peer behaves around a connection, as opposed to in it.
#[derive(Clone, Copy)]
pub(crate) struct Manners {
    pub hangs_up: bool,
    pub exits: bool,
    /// A client that reads all of its standard input before it starts.
    pub needs_end_of_input: bool,
}

impl Manners {
    pub const USUAL: Manners = Manners {
        hangs_up: true,
        exits: true,
        needs_end_of_input: false,
    };
}

/// One connection, with what it takes to play it back.
#[derive(Clone)]
pub(crate) struct Meeting {
    pub seen: Observation,
    /// What the peer sent, or did not.
    pub record: Vec<Input>,
    pub coins: Coins,
}

impl Peer {
    /// One connection. For a client that means one run of its command.
    pub fn meet(&self, script: &Script, pace: Pace, manners: Manners) -> Meeting {
        let coins = script.coins;
        let meeting = |seen, record| Meeting {
            seen,
            record,
            coins,
        };
        let link = match self {
            Peer::Server(addresses) => connect(addresses, pace.connect_timeout),
            Peer::Client(command) => launch(command, pace.connect_timeout, manners),
        };
        let mut link = match link {
            Ok(link) => link,
            Err(failure) => return meeting(*failure, Vec::new()),
        };
        let mut seen = converse(script, &mut link, pace);
        if let Some(process) = link.process {
            let _ = link.stream.shutdown(Shutdown::Write);
            let may_exit = manners.exits && seen.ending == Ending::Closed;
            let wait = EXIT_WAIT.min(pace.connect_timeout) * u32::from(may_exit);
            seen.exit = Some(process.finish(wait));
        }
        meeting(seen, link.record)
    }
}

struct Tcp {
    stream: TcpStream,
    process: Option<Client>,
    record: Vec<Input>,
}

type Attempt = Result<Tcp, Box<Observation>>;

fn failed(what: &str) -> impl Fn(io::Error) -> Box<Observation> {
    move |error| Box::new(Observation::unreachable(format!("cannot {what}: {error}")))
}

fn prepare(stream: TcpStream, timeout: Duration, process: Option<Client>) -> Attempt {
    (stream.set_nonblocking(false))
        .and_then(|()| stream.set_nodelay(true))
        .and_then(|()| stream.set_write_timeout(Some(timeout)))
        .map_err(failed("set up the socket"))?;
    Ok(Tcp {
        stream,
        process,
        record: Vec::new(),
    })
}

fn connect(addresses: &[SocketAddr], timeout: Duration) -> Attempt {
    let deadline = Instant::now() + RESTART_WAIT.min(timeout);
    let mut failure = Box::new(Observation::unreachable("the host has no address"));
    while Instant::now() < deadline {
        for address in addresses {
            match TcpStream::connect_timeout(address, timeout) {
                Ok(stream) => return prepare(stream, timeout, None),
                Err(error) => failure = failed(&format!("connect to {address}"))(error),
            }
        }
        thread::sleep(RESTART_POLL_INTERVAL);
    }
    Err(failure)
}

fn launch(command: &[OsString], timeout: Duration, manners: Manners) -> Attempt {
    let listen = || {
        let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, 0))?;
        listener.set_nonblocking(true)?;
        Ok((listener.local_addr()?.port(), listener))
    };
    let (port, listener) = listen().map_err(failed("listen on loopback"))?;
    let mut process = Client::start(command, port).map_err(failed("run the client"))?;
    if manners.needs_end_of_input {
        process.close_stdin();
    }
    let deadline = Instant::now() + timeout;
    let cause = loop {
        let has_exited = process.has_exited();
        match listener.accept() {
            Ok((stream, _)) => return prepare(stream, timeout, Some(process)),
            Err(_) if has_exited => break "the client exited without connecting".into(),
            Err(_) if Instant::now() < deadline => thread::sleep(POLL_INTERVAL),
            Err(_) => break format!("the client did not connect within {timeout:?}"),
        }
    };
    Err(Box::new(Observation {
        exit: Some(process.finish(Duration::ZERO)),
        ..Observation::unreachable(cause)
    }))
}

impl Link for Tcp {
    fn send(&mut self, segments: &[Vec<u8>]) {
        for (index, segment) in segments.iter().enumerate() {
            if index > 0 {
                thread::sleep(POLL_INTERVAL);
            }
            let _ = self.stream.write_all(segment);
        }
    }

    fn receive(&mut self, wait: Duration) -> Input {
        let mut buffer = vec![0; 1 << 16];
        let read = self.stream.set_read_timeout(Some(wait)).and_then(|()| {
            loop {
                match self.stream.read(&mut buffer) {
                    Err(error) if error.kind() == ErrorKind::Interrupted => {}
                    result => break result,
                }
            }
        });
        let input = match read.map_err(|error| error.kind()) {
            Ok(length @ 1..) => Input::Bytes(buffer[..length].to_vec()),
            Err(ErrorKind::WouldBlock | ErrorKind::TimedOut) => Input::Silent,
            Ok(0) | Err(_) => Input::Closed,
        };
        self.record.push(input.clone());
        input
    }

    fn close_stdin(&mut self) {
        self.process.iter_mut().for_each(Client::close_stdin);
    }

    fn shut_down(&mut self) {
        let _ = self.stream.shutdown(Shutdown::Write);
    }
}

/// Plays the peer's side of a recorded connection back, whatever the tester says this time.
pub(crate) struct Playback<'a> {
    answers: Vec<&'a Input>,
    /// What the tester had sent each time that it listened, since the time before.
    pub flights: Vec<Vec<u8>>,
    unheard: Vec<u8>,
}

impl<'a> Playback<'a> {
    pub fn new(record: &'a [Input]) -> Self {
        Playback {
            answers: record.iter().rev().collect(),
            flights: Vec::new(),
            unheard: Vec::new(),
        }
    }
}

impl Link for Playback<'_> {
    fn send(&mut self, segments: &[Vec<u8>]) {
        self.unheard.extend(segments.concat());
    }

    fn receive(&mut self, _wait: Duration) -> Input {
        if !self.unheard.is_empty() {
            self.flights.push(std::mem::take(&mut self.unheard));
        }
        self.answers.pop().cloned().unwrap_or(Input::Closed)
    }
}
