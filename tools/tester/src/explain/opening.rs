//! Cuts a connection into records, and opens each with whichever logged secret fits.
//!
//! It expects no order, so that a record under the wrong key is still shown, with that key's name.

use std::net::SocketAddr;

use kemtls_oracle::names::SUITES;
use kemtls_oracle::record::{
    self, APPLICATION_DATA, CHANGE_CIPHER_SPEC, HANDSHAKE, HEADER, Protection,
};
use kemtls_oracle::spec::codec::messages::decode;
use kemtls_oracle::spec::key_schedule::updated_traffic_secret;
use kemtls_oracle::spec::message::{CLIENT_HELLO, KEY_UPDATE, Message};
use kemtls_oracle::spec::profile::{hash_length, hash_of};
use kemtls_oracle::{Bytes, MAX_MESSAGE, Profile, Real, TrafficKey};

use crate::explain::key_log::{KeyLog, Purpose, Secret};
use crate::explain::tcp::Stream;
use crate::role::Role;
use crate::tls::record_length;

/// A record that does not open is tried with this many other sequence numbers.
const SEQUENCES_TRIED: u64 = 16;
/// And only so many such records are, so that a wrong key log costs little.
const SEARCHES: usize = 16;

pub struct Record {
    pub from: Role,
    pub packet: usize,
    /// With its header. The last of a stream that is not TLS is only a header.
    pub wire: Vec<u8>,
    /// The content type and the content, unless no secret opens it.
    pub content: Option<(u8, Vec<u8>)>,
    pub protection: Option<Protected>,
    /// The handshake messages that end in this record.
    pub messages: Vec<Bytes>,
}

#[derive(Clone)]
pub struct Protected {
    pub purpose: &'static Purpose,
    /// How many key updates came before.
    pub generation: usize,
    pub suite: u16,
    pub sequence: u64,
    /// What the sequence number should be under this key.
    pub due_sequence: u64,
}

impl Protected {
    pub fn key_name(&self) -> String {
        match self.generation {
            0 => self.purpose.name(),
            generation => format!("{} {generation}", self.purpose.name()),
        }
    }
}

/// One TLS connection.
pub struct Exchange {
    pub client: SocketAddr,
    pub server: SocketAddr,
    /// In the order of their arrival.
    pub records: Vec<Record>,
    /// All that the key log has for it. Of two values for one purpose, one that opened a record is first.
    pub secrets: Vec<Secret>,
    /// A side of which the capture lacks some bytes.
    pub cut: Option<Role>,
}

impl Exchange {
    /// `None` unless one of the streams starts with a ClientHello.
    pub fn open(mut streams: [Stream; 2], log: &KeyLog, profile: &Profile) -> Option<Exchange> {
        let starts =
            |it: &Stream| matches!(it.bytes[..], [HANDSHAKE, 3, _, _, _, CLIENT_HELLO, ..]);
        let client = streams.iter().position(starts)?;
        streams.swap(0, client);
        let (mut records, mut cut) = (Vec::new(), None);
        for (from, stream) in Role::BOTH.into_iter().zip(&streams) {
            let is_whole = split(from, stream, &mut records);
            cut = cut.or(Some(from).filter(|_| !is_whole));
        }
        records.sort_by_key(|record| record.packet);

        let mut opener = Opener::default();
        for record in &mut records {
            opener.open(record);
            for message in &record.messages {
                opener.learn(message, log, profile);
            }
        }
        let mut secrets = opener.secrets;
        secrets.sort_by_key(|(_, value)| !opener.used.contains(value));
        Some(Exchange {
            client: streams[0].sender,
            server: streams[1].sender,
            records,
            secrets,
            cut,
        })
    }

    /// One side's handshake messages that decode.
    pub fn messages(&self, from: Role, profile: &Profile) -> Vec<Message<Bytes>> {
        let records = self.records.iter().filter(|record| record.from == from);
        let messages = records.flat_map(|record| &record.messages);
        messages.filter_map(|it| decode(profile, it)).collect()
    }
}

/// Whether the stream ends with a record, and lacks nothing.
fn split(from: Role, stream: &Stream, records: &mut Vec<Record>) -> bool {
    let mut start = 0;
    while let Some(length) = record_length(&stream.bytes[start..]) {
        let is_tls = (CHANGE_CIPHER_SPEC..=APPLICATION_DATA).contains(&stream.bytes[start]);
        let end = start + if is_tls { length } else { HEADER };
        let Some(wire) = stream.bytes.get(start..end) else {
            break;
        };
        records.push(Record {
            from,
            packet: stream.packet_at(end),
            wire: wire.to_vec(),
            content: None,
            protection: None,
            messages: Vec::new(),
        });
        if !is_tls {
            return true;
        }
        start = end;
    }
    start == stream.bytes.len() && !stream.has_gap
}

struct Key {
    traffic: TrafficKey,
    state: Protected,
}

#[derive(Default)]
struct Opener {
    secrets: Vec<Secret>,
    used: Vec<Bytes>,
    /// The one that opened the latest record is last.
    keys: Vec<Key>,
    has_hello: bool,
    /// Of each side, a handshake message that is not whole yet.
    fragments: [Vec<u8>; 2],
    searches: usize,
}

impl Opener {
    fn learn(&mut self, message: &Bytes, log: &KeyLog, profile: &Profile) {
        if let (false, Some(Message::ClientHello(hello))) =
            (self.has_hello, decode(profile, message))
        {
            (self.has_hello, self.secrets) = (true, log.secrets(&hello.random).to_vec());
            for ((purpose, secret), (suite, _)) in self
                .secrets
                .iter()
                .flat_map(|it| SUITES.map(|suite| (it, suite)))
            {
                if secret.len() == usize::from(hash_length(&hash_of(suite))) {
                    self.keys.push(Key::new(purpose, 0, suite, secret.clone()));
                }
            }
        }
    }

    fn open(&mut self, record: &mut Record) {
        record.content = match record.wire[0] {
            APPLICATION_DATA => self.decrypt(record),
            content_type => Some((content_type, record.wire[HEADER..].to_vec())),
        };
        let Some((HANDSHAKE, content)) = &record.content else {
            return;
        };
        let fragments = &mut self.fragments[record.from as usize];
        fragments.extend_from_slice(content);
        while let Some(&[_, high, middle, low]) = fragments.first_chunk() {
            // One that is too long is shown by its header, which is where the specification stops.
            let length = u32::from_be_bytes([0, high, middle, low]) as usize;
            let end = if length > MAX_MESSAGE {
                fragments.len()
            } else {
                4 + length
            };
            if end > fragments.len() {
                break;
            }
            record
                .messages
                .push(Bytes::of(fragments.drain(..end).as_slice()));
        }
        if record.protection.is_some() && record.messages.iter().any(|it| it[0] == KEY_UPDATE) {
            self.add_updated_key();
        }
    }

    fn decrypt(&mut self, record: &mut Record) -> Option<(u8, Vec<u8>)> {
        let real = Real::default();
        let attempt = |index: usize, sequence| {
            let inner = real.decrypt(&self.keys[index].traffic, sequence, &record.wire)?;
            Some((index, sequence, inner))
        };
        let indices = || (0..self.keys.len()).rev();
        let (index, sequence, inner) = indices()
            .find_map(|index| attempt(index, self.keys[index].state.due_sequence))
            .or_else(|| {
                self.searches += 1;
                let mut sequences = (0..SEQUENCES_TRIED).filter(|_| self.searches <= SEARCHES);
                sequences.find_map(|number| indices().find_map(|it| attempt(it, number)))
            })?;
        let mut key = self.keys.remove(index);
        record.protection = Some(Protected {
            sequence,
            ..key.state.clone()
        });
        if key.state.due_sequence == 0 && key.state.generation == 0 {
            self.used.push(key.traffic.secret.clone());
        }
        // A newer key has taken over.
        self.keys.retain(|it| {
            it.state.purpose != key.state.purpose || it.state.generation >= key.state.generation
        });
        key.state.due_sequence = sequence + 1;
        self.keys.push(key);
        let (content_type, content) = record::unpad(&inner).unwrap_or((0, &[]));
        Some((content_type, content.to_vec()))
    }

    /// The successor of the key that opened the latest record.
    fn add_updated_key(&mut self) {
        let Some(Key { traffic, state }) = self.keys.last() else {
            return;
        };
        let secret = updated_traffic_secret(&Real::default(), traffic.suite, &traffic.secret);
        if self.keys.iter().all(|it| it.traffic.secret != secret) {
            self.keys.push(Key::new(
                state.purpose,
                state.generation + 1,
                traffic.suite,
                secret,
            ));
        }
    }
}

impl Key {
    fn new(purpose: &'static Purpose, generation: usize, suite: u16, secret: Bytes) -> Key {
        Key {
            traffic: TrafficKey {
                epoch: purpose.epoch,
                suite,
                secret,
            },
            state: Protected {
                purpose,
                generation,
                suite,
                sequence: 0,
                due_sequence: 0,
            },
        }
    }
}
