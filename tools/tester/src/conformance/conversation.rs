//! Plays a script against a peer, and notes what the peer does.

use std::time::{Duration, Instant};

use kemtls_oracle::record::{self, ALERT, APPLICATION_DATA, CHANGE_CIPHER_SPEC, HEADER};
use kemtls_oracle::spec::codec::messages::decode;
use kemtls_oracle::spec::profile::{hash_length, hash_of};
use kemtls_oracle::{Alert, Endpoint, Epoch, Event, Failure, SecretName, TrafficKey};

use crate::conformance::deviant::Deviant;
use crate::conformance::observation::{Ending, Observation, contains};
use crate::conformance::scenario::{CANARY, Config, EARLY_DATA, Script};
use crate::conformance::value::Part;
use crate::conformance::wire::Sealer;
use crate::tls::record_length;

/// How long a peer that may be waiting for us to hang up gets to answer first.
const GRACE: Duration = Duration::from_millis(250);
/// A whole connection may last this many timeouts, however steadily the peer drips bytes.
const TIMEOUTS_PER_CONNECTION: u32 = 3;
const MAX_RECEIVED: usize = 1 << 20;
/// An alert under an old key follows at most this many records.
const MAX_SEQUENCE_TRIED: u64 = 12;

#[derive(Clone)]
pub(crate) enum Input {
    Bytes(Vec<u8>),
    Closed,
    Silent,
}

/// A connection to the peer.
pub(crate) trait Link {
    /// Errors do not matter: what the peer sent before it hung up can still be read.
    fn send(&mut self, segments: &[Vec<u8>]);
    fn receive(&mut self, wait: Duration) -> Input;
    /// Ends a client's standard input.
    fn close_stdin(&mut self) {}
    /// Ends our half of the TCP stream.
    fn shut_down(&mut self) {}
}

#[derive(Clone, Copy)]
pub(crate) struct Pace {
    /// How long the peer may stay silent.
    pub timeout: Duration,
    /// How long it may take to connect, which for a client includes starting up.
    pub connect_timeout: Duration,
    /// A client that has seen the end of its input may send close_notify, and then no alert.
    pub expects_alert: bool,
    /// False for a peer that is known to keep a finished connection open.
    pub hangs_up: bool,
}

struct Conversation<'a> {
    script: &'a Script,
    driver: Endpoint<Deviant<'a>>,
    sealer: Sealer,
    seen: Observation,
    unread: Vec<u8>,
    received: usize,
    sent_canary: bool,
    said_all: bool,
}

pub(crate) fn converse(script: &Script, link: &mut dyn Link, pace: Pace) -> Observation {
    let crypto = Deviant::new(script);
    let fill = &mut script.coins.fill();
    let driver = match script.config.clone() {
        Config::Client(config) => {
            Endpoint::client(crypto, config, kemtls_oracle::client_randomness(fill))
        }
        Config::Server(config) => {
            Endpoint::server(crypto, config, kemtls_oracle::server_randomness(fill))
        }
    };
    let mut driver = match driver {
        Ok(driver) => driver,
        Err(error) => return Observation::unreachable(error),
    };
    driver.write(EARLY_DATA);
    let mut conversation = Conversation {
        script,
        driver,
        sealer: Sealer::new(script),
        seen: Observation::default(),
        unread: Vec::new(),
        received: 0,
        sent_canary: false,
        said_all: false,
    };
    let start = Instant::now();
    conversation.seen.ending = conversation.run(link, pace);
    conversation.seen.duration = start.elapsed();
    conversation.summary()
}

impl Conversation<'_> {
    fn run(&mut self, link: &mut dyn Link, pace: Pace) -> Ending {
        let deadline = Instant::now() + pace.timeout * TIMEOUTS_PER_CONNECTION;
        let mut has_shut_down = false;
        loop {
            self.speak(link);
            let peer_closed = self.driver.peer_closed();
            if self.said_all && (peer_closed || !pace.expects_alert) {
                link.close_stdin();
            }
            let is_brief = self.said_all && (!has_shut_down || !pace.hangs_up);
            let wait = if is_brief { GRACE } else { pace.timeout };
            let left = deadline.saturating_duration_since(Instant::now());
            if left.is_zero() || self.received > MAX_RECEIVED {
                return Ending::Silent;
            }
            match link.receive(wait.min(left)) {
                Input::Closed => return Ending::Closed,
                Input::Silent if peer_closed => return Ending::Closed,
                Input::Silent if self.said_all && !has_shut_down => {
                    link.close_stdin();
                    link.shut_down();
                    has_shut_down = true;
                }
                Input::Silent => return Ending::Silent,
                Input::Bytes(bytes) => {
                    if let Some(ending) = self.listen(&bytes) {
                        self.speak(link);
                        return ending;
                    }
                    if self.said_all && self.driver.peer_closed() && !pace.expects_alert {
                        return Ending::Closed;
                    }
                }
            }
        }
    }

    fn speak(&mut self, link: &mut dyn Link) {
        let is_connected = self.driver.is_connected();
        let epoch = self.driver.write_key().map(|key| key.epoch);
        if is_connected && !self.said_all {
            for &requested in self.script.key_updates {
                self.driver.key_update(requested);
            }
        }
        let may_write = self.script.writes_at_once && epoch == Some(Epoch::Application);
        if (is_connected || may_write) && !self.sent_canary {
            self.sent_canary = self.driver.write(CANARY);
        }
        if is_connected && !self.said_all {
            self.driver.close();
            self.said_all = true;
        }
        link.send(&self.sealer.flush(&mut self.driver));
    }

    /// Gives the driver one record at a time, to know which one it stops at.
    fn listen(&mut self, bytes: &[u8]) -> Option<Ending> {
        if self.received == 0 {
            self.seen.first_bytes = bytes.iter().copied().take(24).collect();
        }
        self.received += bytes.len();
        self.unread.extend(bytes);
        while let Some(&content_type) = self.unread.first() {
            if !(CHANGE_CIPHER_SPEC..=APPLICATION_DATA).contains(&content_type) {
                return Some(Ending::NotTls);
            }
            let length = record_length(&self.unread)?;
            if self.unread.len() < length {
                break;
            }
            let record: Vec<u8> = self.unread.drain(..length).collect();
            if let Some(ending) = self.read_record(&record) {
                return Some(ending);
            }
        }
        None
    }

    fn read_record(&mut self, record: &[u8]) -> Option<Ending> {
        let events = self.driver.events().len();
        let was_closed = self.driver.peer_closed();
        self.driver.receive(record);
        self.seen.connected |= self.driver.is_connected();
        if let Some(session) = self.driver.session() {
            self.seen.session = Some(session.clone());
        }
        let alert = match self.driver.failure() {
            Some(Failure::Received(description)) => return Some(Ending::of_alert(description)),
            Some(Failure::Sent(alert)) => alert,
            None if was_closed => return self.stray_alert(record).map(Ending::of_alert),
            None => {
                self.seen.records_read += 1;
                return None;
            }
        };
        let last_event = self.driver.events()[events..].last();
        Some(if matches!(last_event, Some(Event::Received { .. })) {
            Ending::MessageRefused(alert)
        } else if let Some(description) = self.stray_alert(record) {
            match Ending::of_alert(description) {
                // A close_notify under the wrong key or nonce is no clean end.
                Ending::Closed if self.seen.connected => Ending::Unreadable(record.len() - HEADER),
                ending => ending,
            }
        } else if alert == Alert::BadRecordMac {
            Ending::Unreadable(record.len() - HEADER)
        } else {
            Ending::RecordRefused(alert)
        })
    }

    /// A peer that stopped early sends its alert under a key that the driver has left behind.
    fn stray_alert(&self, record: &[u8]) -> Option<u8> {
        if let [ALERT, _, _, 0, 2, _, description] = *record {
            return Some(description);
        }
        let suite = self.seen.session.as_ref()?.suite;
        self.driver.events().iter().find_map(|event| {
            let Event::Secret {
                name: SecretName::Derived(_),
                value,
            } = event
            else {
                return None;
            };
            // A slip can make a secret too short for HKDF.
            if value.len() < hash_length(&hash_of(suite)).into() {
                return None;
            }
            let key = TrafficKey {
                epoch: Epoch::Handshake,
                suite,
                secret: value.clone(),
            };
            let mut sequence = 0..MAX_SEQUENCE_TRIED;
            match sequence.find_map(|number| record::open(&key, number, record))? {
                (ALERT, content) => content.get(1).copied(),
                _ => None,
            }
        })
    }

    fn summary(mut self) -> Observation {
        for event in self.driver.events() {
            if let Event::Received { message, .. } = event {
                let decoded = decode(&self.script.reading.profile, message);
                self.seen.messages.push((message.clone(), decoded));
            }
        }
        self.seen.echoed = contains(&self.driver.take_data(), CANARY);
        self.seen.close_notify = self.driver.peer_closed();
        let mut schedule = self.driver.crypto().schedule();
        self.seen.trace = std::mem::take(&mut schedule.trace);
        self.seen.transcript = Part::all_in(&schedule.messages);
        drop(schedule);
        self.seen.fired = self.driver.crypto().forger().fired;
        self.seen
    }
}
