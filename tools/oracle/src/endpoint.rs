//! One side of a connection, with nothing hidden.

use std::collections::HashMap;
use std::mem::{replace, take};

use kemtls_spec::alert::Alert;
use kemtls_spec::crypto::Crypto;
use kemtls_spec::endpoint::messages::next_message;
use kemtls_spec::endpoint::{
    self as spec, Action, ClientInputs, Input, Phase, ServerInputs, Settings,
};
use kemtls_spec::handshake::Session;
use kemtls_spec::key_schedule::{Label, Role, exported_key};
use kemtls_spec::output::{Epoch, SecretName};
use kemtls_spec::profile::{Profile, hash_length, hash_of};
use kemtls_spec::record::Limits;
use kemtls_spec::record::header::read_header;
use kemtls_spec::record::protection::{epoch_of, key_of};
use kemtls_spec::record::reader::Record;
use kemtls_spec::record::writer::may_write_data;
use kemtls_spec::{client, server};

use crate::real::Real;
use crate::record::{self, APPLICATION_DATA, HANDSHAKE, HEADER, MAX_CONTENT, Protection};
use crate::{
    Bytes, ClientConfig, ClientRandomness, Error, ServerConfig, ServerRandomness, TrafficKey,
    names, profile,
};

/// The largest body of a handshake message.
pub const MAX_MESSAGE: usize = 1 << 17;
/// How many bytes of unread early records a server skips, headers included.
pub const MAX_SKIPPED: usize = 3 << 16;
/// How many records in a row may carry nothing.
pub const MAX_EMPTY_RECORDS: usize = 32;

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

/// The specification's client or server, with its record layer. It does no I/O.
#[derive(Clone)]
pub struct Endpoint<C = Real> {
    crypto: C,
    settings: Settings,
    state: spec::Endpoint<Bytes>,
    /// The specification forgets its keys when it fails, and a tester still needs them.
    write_key: Option<TrafficKey>,
    read_key: Option<TrafficKey>,
    /// The next sequence number under each traffic secret. Records are numbered only as they are
    /// sealed, since a tester may add, drop or split them.
    sequences: HashMap<Vec<u8>, u64>,
    /// An incomplete record.
    wire: Vec<u8>,
    outgoing: Vec<Outgoing>,
    events: Vec<Event>,
    data: Vec<u8>,
}

/// A client keeps to no limit on 0-RTT data, so that it can test a server's.
fn settings(role: Role, profile: &Profile) -> Result<Settings, Error> {
    profile::validate(profile)?;
    let limits = Limits {
        message_size: MAX_MESSAGE,
        skipped_early_data: MAX_SKIPPED,
        empty_records: MAX_EMPTY_RECORDS,
        early_data: match role {
            Role::Client => usize::MAX,
            Role::Server => MAX_CONTENT,
        },
        max_fragment: MAX_CONTENT,
        padding: 0,
        records_per_key: u64::MAX,
    };
    let profile = profile.clone();
    Ok(Settings {
        role,
        profile,
        limits,
    })
}

impl<C: Crypto<Bytes> + Protection> Endpoint<C> {
    /// A client, with its first flight queued.
    pub fn client(
        crypto: C,
        config: ClientConfig,
        randomness: ClientRandomness,
    ) -> Result<Self, Error> {
        let settings = settings(Role::Client, &config.profile)?;
        let inputs = Box::new(ClientInputs { config, randomness });
        let (state, actions) = spec::start_client(&crypto, &settings, inputs).map_err(|_| {
            Error::new(
                "no ClientHello can be made: a list is empty or too long, or the first group or the stored key is invalid",
            )
        })?;
        let mut endpoint = Self::new(crypto, settings, state);
        endpoint.carry_out(actions.0, &[]);
        Ok(endpoint)
    }

    /// A server, waiting for ClientHello.
    pub fn server(
        crypto: C,
        config: ServerConfig,
        randomness: ServerRandomness,
    ) -> Result<Self, Error> {
        let settings = settings(Role::Server, &config.profile)?;
        let state = spec::start_server(Box::new(ServerInputs { config, randomness }));
        Ok(Self::new(crypto, settings, state))
    }

    fn new(crypto: C, settings: Settings, state: spec::Endpoint<Bytes>) -> Self {
        Self {
            crypto,
            settings,
            state,
            write_key: None,
            read_key: None,
            sequences: HashMap::new(),
            wire: Vec::new(),
            outgoing: Vec::new(),
            events: Vec::new(),
            data: Vec::new(),
        }
    }

    /// How much accepted 0-RTT data a server takes. The default is 16,384 bytes.
    pub fn set_max_early_data(&mut self, bytes: usize) {
        if self.settings.role == Role::Server {
            self.settings.limits.early_data = bytes;
        }
    }

    /// The cryptography in use.
    pub fn crypto(&self) -> &C {
        &self.crypto
    }

    /// Takes bytes from the peer, split anywhere. After a failure or close_notify they are ignored.
    pub fn receive(&mut self, bytes: &[u8]) {
        let mut wire = take(&mut self.wire);
        wire.extend_from_slice(bytes);
        let mut unread = wire.as_slice();
        while self.failure().is_none() && !self.peer_closed() {
            match unread.get(..HEADER).map(|raw| read_header(&Bytes::of(raw))) {
                Some(Err(refusal)) => self.give(Input::Abort(refusal), &[]),
                Some(Ok(header)) if HEADER + header.length <= unread.len() => {
                    let record;
                    (record, unread) = unread.split_at(HEADER + header.length);
                    self.read_record(header.outer_type, record);
                }
                _ => return self.wire = unread.to_vec(),
            }
        }
    }

    fn read_record(&mut self, outer_type: u8, record: &[u8]) {
        let (body, protection) = (&record[HEADER..], self.state.reader.protection.as_ref());
        if outer_type != APPLICATION_DATA {
            self.give(Input::Record(Record::Plaintext(outer_type, body)), &[]);
        } else if let Some(inner) =
            protection.and_then(|it| self.crypto.decrypt(&it.key, it.sequence, record))
        {
            self.give(Input::Record(Record::Decrypted(&inner)), &inner);
        } else {
            self.give(Input::Record(Record::Undecryptable(body.len())), &[]);
        }
        while let Some(next) = next_message(&self.settings, &self.state) {
            let epoch = epoch_of(&self.state.reader.protection);
            let message = next.ok().map(|whole| whole.raw);
            self.events
                .extend(message.map(|message| Event::Received { epoch, message }));
            self.give(Input::Message, &[]);
        }
    }

    /// Queues application data, if the write key is one for data.
    pub fn write(&mut self, data: &[u8]) -> bool {
        let allowed = may_write_data(&self.state.writer);
        if allowed && !data.is_empty() {
            self.give(Input::Write(data.len()), data);
        }
        allowed
    }

    /// Queues a KeyUpdate, if connected.
    pub fn key_update(&mut self, request_update: bool) -> bool {
        let allowed = self.is_connected() && !self.state.writer.closed;
        if allowed {
            self.give(Input::KeyUpdate(request_update), &[]);
        }
        allowed
    }

    /// Queues close_notify. Nothing is sent after it.
    pub fn close(&mut self) {
        self.give(Input::Close, &[]);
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
        match &self.state.phase {
            Phase::Client(_, state) => names::client_state(state),
            Phase::Server(_, state) => names::server_state(state),
            Phase::Connected(_) => "Connected",
            Phase::Failed(_) => "Failed",
        }
    }

    /// Whether both Finished messages are done and nothing has failed.
    pub fn is_connected(&self) -> bool {
        spec::is_connected(&self.state.phase)
    }

    /// Why the connection failed, if it did.
    pub fn failure(&self) -> Option<Failure> {
        match self.state.phase {
            Phase::Failed(spec::Failure::Refused(refusal)) => Some(Failure::Sent(refusal.alert)),
            Phase::Failed(spec::Failure::Received(code)) => Some(Failure::Received(code)),
            // Truncation is for the transport to report.
            _ => None,
        }
    }

    /// Whether the peer sent close_notify after the handshake.
    pub fn peer_closed(&self) -> bool {
        self.state.reader.closed
    }

    /// What was negotiated, from ServerHello until a failure.
    pub fn session(&self) -> Option<&Session<Bytes>> {
        use {client::State as C, server::State as S};
        match &self.state.phase {
            Phase::Client(_, state) => match &**state {
                C::WaitEncryptedExtensions(progress, _)
                | C::WaitCertificateOrRequest(progress)
                | C::WaitCertificate(progress, _)
                | C::WaitKemEncapsulation(progress)
                | C::WaitFinished(progress) => Some(&progress.session),
                _ => None,
            },
            Phase::Server(_, state) => match &**state {
                S::WaitKemEncapsulation(progress, _)
                | S::WaitCertificate(progress)
                | S::WaitEndOfEarlyData(progress, _)
                | S::WaitFinished(progress, _) => Some(&progress.session),
                _ => None,
            },
            Phase::Connected(connection) => Some(&connection.session),
            Phase::Failed(_) => None,
        }
    }

    /// The key that the next protected record goes under.
    pub fn write_key(&self) -> Option<&TrafficKey> {
        self.write_key.as_ref()
    }

    /// The key that the peer's next protected record must be under.
    pub fn read_key(&self) -> Option<&TrafficKey> {
        self.read_key.as_ref()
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

    /// `buffer` is the data to write, or the decrypted record.
    fn give(&mut self, input: Input, buffer: &[u8]) {
        let before = replace(&mut self.state, spec::fail(spec::Failure::Truncated));
        let (after, actions) = spec::step(&self.crypto, &self.settings, before, input);
        self.state = after;
        self.carry_out(actions.0, buffer);
    }

    fn carry_out(&mut self, actions: Vec<Action<Bytes>>, buffer: &[u8]) {
        if self.failure().is_none() {
            self.write_key = key_of(&self.state.writer.protection);
            self.read_key = key_of(&self.state.reader.protection);
        }
        for action in actions {
            match action {
                Action::Send(batch) => {
                    let payload = batch.content.as_deref().unwrap_or(buffer).to_vec();
                    if batch.content_type == HANDSHAKE {
                        let epoch = batch.key.as_ref().map_or(Epoch::Plaintext, |key| key.epoch);
                        let message = Bytes::of(&payload);
                        self.events.push(Event::Sent { epoch, message });
                    }
                    self.outgoing.push(Outgoing {
                        content_type: batch.content_type,
                        key: batch.key,
                        payload,
                    });
                }
                Action::Deliver(length) => {
                    self.deliver(Epoch::Application, Bytes::of(&buffer[..length]));
                }
                Action::DeliverEarly(records) => {
                    for data in records.0 {
                        self.deliver(Epoch::EarlyData, data);
                    }
                }
                Action::Secret(name, value) => self.events.push(Event::Secret { name, value }),
            }
        }
    }

    fn deliver(&mut self, epoch: Epoch, data: Bytes) {
        self.data.extend_from_slice(&data);
        self.events.push(Event::Data { epoch, data });
    }
}
