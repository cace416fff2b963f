//! One side of a connection, with nothing hidden.

mod machine;
mod reader;

use std::collections::HashMap;
use std::mem::take;

use kemtls_spec::alert::{Alert, description};
use kemtls_spec::base::list::List;
use kemtls_spec::crypto::Crypto;
use kemtls_spec::handshake::Session;
use kemtls_spec::key_schedule::{Label, exported_key};
use kemtls_spec::output::{Epoch, Output, SecretName};
use kemtls_spec::profile::{hash_length, hash_of};
use kemtls_spec::{client, server};

use self::machine::Machine;
use self::reader::Reader;
pub use self::reader::{MAX_EMPTY_RECORDS, MAX_MESSAGE, MAX_SKIPPED};
use crate::record::{
    self, ALERT, APPLICATION_DATA, CHANGE_CIPHER_SPEC, HANDSHAKE, MAX_CONTENT, Protection,
};
use crate::{
    Bytes, ClientConfig, ClientRandomness, Error, Real, ServerConfig, ServerRandomness, TrafficKey,
    profile,
};

const CLOSE_NOTIFY: u8 = 0;

/// Something to send, before it is split into records and encrypted.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Outgoing {
    /// One of the constants in [`record`].
    pub content_type: u8,
    /// `None` for plaintext.
    pub key: Option<TrafficKey>,
    /// One whole handshake message, alert or write of data.
    pub payload: Vec<u8>,
}

/// What an endpoint has done.
#[derive(Clone, Debug, PartialEq, Eq)]
#[allow(missing_docs)]
pub enum Event {
    /// It queued a handshake message.
    Sent { epoch: Epoch, message: Bytes },
    /// It gave a handshake message to the state machine, which may have refused it.
    Received { epoch: Epoch, message: Bytes },
    /// It accepted a secret.
    Secret { name: SecretName, value: Bytes },
    /// It gave the application a record of data.
    Data { epoch: Epoch, data: Bytes },
}

/// Why a connection failed.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Failure {
    /// We refused something, with this alert.
    Sent(Alert),
    /// The peer sent an alert with this description.
    Received(u8),
}

/// The specification's client or server behind a record layer. It does no I/O.
#[derive(Clone)]
pub struct Endpoint<C = Real> {
    crypto: C,
    machine: Machine,
    reader: Reader,
    write_key: Option<TrafficKey>,
    /// The next sequence number under each traffic secret.
    sequences: HashMap<Vec<u8>, u64>,
    outgoing: Vec<Outgoing>,
    events: Vec<Event>,
    data: Vec<u8>,
    max_early_data: usize,
    failure: Option<Failure>,
    closed: bool,
    peer_closed: bool,
}

impl<C: Crypto<Bytes> + Protection> Endpoint<C> {
    /// A client, with its first flight queued.
    pub fn client(
        crypto: C,
        config: ClientConfig,
        randomness: ClientRandomness,
    ) -> Result<Self, Error> {
        profile::validate(&config.profile)?;
        let (state, outputs) = client::start(&crypto, &config, &randomness);
        if matches!(state, client::State::Failed(_)) {
            return Err(Error::new(
                "no ClientHello can be made: a list is empty or too long, or the first group or the stored key is invalid",
            ));
        }
        let mut endpoint = Self::new(
            crypto,
            Machine::Client(Box::new((config, randomness, state))),
        );
        endpoint.apply(outputs);
        Ok(endpoint)
    }

    /// A server, waiting for ClientHello.
    pub fn server(
        crypto: C,
        config: ServerConfig,
        randomness: ServerRandomness,
    ) -> Result<Self, Error> {
        profile::validate(&config.profile)?;
        Ok(Self::new(
            crypto,
            Machine::Server(Box::new((
                config,
                randomness,
                server::State::WaitClientHello,
            ))),
        ))
    }

    fn new(crypto: C, machine: Machine) -> Self {
        Self {
            crypto,
            machine,
            reader: Reader::default(),
            write_key: None,
            sequences: HashMap::new(),
            outgoing: Vec::new(),
            events: Vec::new(),
            data: Vec::new(),
            max_early_data: MAX_CONTENT,
            failure: None,
            closed: false,
            peer_closed: false,
        }
    }

    /// How much accepted 0-RTT data a server takes. The default is 16,384 bytes.
    pub fn set_max_early_data(&mut self, bytes: usize) {
        self.max_early_data = bytes;
    }

    /// The cryptography in use.
    pub fn crypto(&self) -> &C {
        &self.crypto
    }

    /// Replaces the cryptography for later steps. With `clone`, that tries out other readings.
    pub fn set_crypto(&mut self, crypto: C) {
        self.crypto = crypto;
    }

    /// Queues application data, if the write key is one for data.
    pub fn write(&mut self, data: &[u8]) -> bool {
        let has_key = self
            .write_key
            .as_ref()
            .is_some_and(|key| matches!(key.epoch, Epoch::EarlyData | Epoch::Application));
        let allowed = has_key && self.is_open();
        if allowed && !data.is_empty() {
            self.queue(APPLICATION_DATA, self.write_key.clone(), data);
        }
        allowed
    }

    /// Queues a KeyUpdate, if connected.
    pub fn key_update(&mut self, request_update: bool) -> bool {
        self.is_open()
            && self
                .machine
                .update_keys(&self.crypto, request_update)
                .map(|outputs| self.apply(outputs))
                .is_some()
    }

    /// Queues close_notify. Nothing is sent after it.
    pub fn close(&mut self) {
        self.queue_alert([1, CLOSE_NOTIFY]);
        self.closed = true;
    }

    /// TLS-Exporter, once `exp master` is known, and if HKDF allows the label and the length.
    pub fn export(&self, label: &[u8], context: &[u8], length: u16) -> Option<Bytes> {
        let secret = self.secret(SecretName::Derived(Label::ExporterMain))?;
        let suite = self.session()?.suite;
        let fits = (1..=249).contains(&label.len()) && length <= 255 * hash_length(&hash_of(suite));
        fits.then(|| {
            exported_key(
                &self.crypto,
                suite,
                secret,
                &Bytes::of(label),
                &Bytes::of(context),
                length,
            )
        })
    }

    /// What is queued, for a tester to change and pass to [`Endpoint::seal`].
    pub fn take_outgoing(&mut self) -> Vec<Outgoing> {
        take(&mut self.outgoing)
    }

    /// What is queued, as records.
    pub fn take_wire(&mut self) -> Vec<u8> {
        self.take_outgoing()
            .iter()
            .flat_map(|outgoing| self.seal(outgoing))
            .collect()
    }

    /// As few records as hold the payload, and at least one.
    pub fn seal(&mut self, outgoing: &Outgoing) -> Vec<u8> {
        if outgoing.payload.is_empty() {
            return self.seal_padded(outgoing, 0);
        }
        outgoing
            .payload
            .chunks(MAX_CONTENT)
            .flat_map(|part| self.seal_part(outgoing, part, 0))
            .collect()
    }

    /// One record, even above the limit, as long as its length fits in 16 bits. Plaintext has no padding.
    pub fn seal_padded(&mut self, outgoing: &Outgoing, padding: usize) -> Vec<u8> {
        self.seal_part(outgoing, &outgoing.payload, padding)
    }

    fn seal_part(&mut self, outgoing: &Outgoing, part: &[u8], padding: usize) -> Vec<u8> {
        let Some(key) = &outgoing.key else {
            return record::plaintext(outgoing.content_type, part);
        };
        let next = self.sequences.entry(key.secret.to_vec()).or_default();
        *next += 1;
        self.crypto.seal(
            key,
            *next - 1,
            &record::pad(outgoing.content_type, part, padding),
        )
    }

    /// The application data received since the last call.
    pub fn take_data(&mut self) -> Vec<u8> {
        take(&mut self.data)
    }

    /// The name of the state, as the models have it.
    pub fn state_name(&self) -> &'static str {
        if self.failure.is_some() {
            "Failed"
        } else {
            self.machine.state_name()
        }
    }

    /// Whether both Finished messages are done and nothing has failed.
    pub fn is_connected(&self) -> bool {
        self.state_name() == "Connected"
    }

    /// Why the connection failed, if it did.
    pub fn failure(&self) -> Option<Failure> {
        self.failure
    }

    /// Whether the peer sent close_notify after the handshake.
    pub fn peer_closed(&self) -> bool {
        self.peer_closed
    }

    /// What was negotiated, from ServerHello until a failure.
    pub fn session(&self) -> Option<&Session<Bytes>> {
        self.machine.session().filter(|_| self.failure.is_none())
    }

    /// The key that the next protected record goes under.
    pub fn write_key(&self) -> Option<&TrafficKey> {
        self.write_key.as_ref()
    }

    /// The key that the peer's next protected record must be under.
    pub fn read_key(&self) -> Option<&TrafficKey> {
        self.reader.key()
    }

    /// The latest secret accepted under a name. Key updates do not change it.
    pub fn secret(&self, wanted: SecretName) -> Option<&Bytes> {
        self.events.iter().rev().find_map(|event| match event {
            Event::Secret { name, value } if *name == wanted => Some(value),
            _ => None,
        })
    }

    /// Everything so far, in order.
    pub fn events(&self) -> &[Event] {
        &self.events
    }

    fn is_open(&self) -> bool {
        self.failure.is_none() && !self.closed
    }

    fn queue(&mut self, content_type: u8, key: Option<TrafficKey>, payload: &[u8]) {
        if self.is_open() {
            self.outgoing.push(Outgoing {
                content_type,
                key,
                payload: payload.to_vec(),
            });
        }
    }

    fn queue_alert(&mut self, alert: [u8; 2]) {
        // Before ServerHello, a client cannot know that the server has its early keys.
        let is_early =
            |key: &TrafficKey| matches!(key.epoch, Epoch::EarlyHandshake | Epoch::EarlyData);
        let key = self
            .write_key
            .clone()
            .filter(|key| !is_early(key) || self.read_key().is_some());
        self.queue(ALERT, key, &alert);
    }

    fn fail(&mut self, alert: Alert) {
        self.queue_alert([2, description(&alert)]);
        self.failure = Some(Failure::Sent(alert));
    }

    fn apply(&mut self, outputs: List<Output<Bytes>>) {
        for output in outputs.0 {
            match output {
                Output::Send(epoch, message) => {
                    let key_epoch = self
                        .write_key
                        .as_ref()
                        .map_or(Epoch::Plaintext, |key| key.epoch);
                    assert_eq!(
                        epoch, key_epoch,
                        "the specification sends under its write key"
                    );
                    self.queue(HANDSHAKE, self.write_key.clone(), &message);
                    if self.is_open() {
                        self.events.push(Event::Sent { epoch, message });
                    }
                }
                Output::SendChangeCipherSpec => self.queue(CHANGE_CIPHER_SPEC, None, &[1]),
                Output::Secret(name, value) => self.events.push(Event::Secret { name, value }),
                Output::WriteKey(key) => self.write_key = Some(key),
                Output::ReadKey(key) => self.reader.set_key(key),
                Output::DropEarlyKeys => self.write_key = None,
                Output::SkipEarlyRecords => self.reader.skipped = Some(0),
            }
        }
    }
}
