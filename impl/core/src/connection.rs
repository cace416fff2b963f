//! A connection of either role, as a machine that takes and gives bytes.

use alloc::sync::Arc;
use core::{fmt, mem};

use kemtls_api::pki_types::ServerName;
use kemtls_api::{
    Alert, CipherSuite, ClientConfig, Credential, EarlyDataStatus, Error, NamedGroup, Peer,
    Replayable, ServerConfig, State, Variant,
};
use kemtls_spec::endpoint::Input;
use kemtls_spec::output::Epoch;

use crate::inbox::Inbox;
use crate::machine::Machine;
use crate::status::PeerCredential;

const LONG_RECORD: usize = 2048;

/// A KEMTLS connection that does no I/O.
///
/// Give it what the transport receives with [`read_tls`](Self::read_tls), and send what
/// [`pending_tls`](Self::pending_tls) holds, also after an error: that is the alert.
pub struct Connection {
    machine: Machine,
    inbox: Inbox,
}

impl Connection {
    fn new(machine: Machine) -> Self {
        let inbox = Inbox::default();
        Self { machine, inbox }
    }

    /// Processes all of `bytes`, however they are cut. An error is final.
    ///
    /// Data is buffered until it is read: call this only while [`wants_read`](Self::wants_read)
    /// to keep memory bounded.
    pub fn read_tls(&mut self, bytes: &[u8]) -> Result<(), Error> {
        self.machine.check_alive()?;
        let result = self.read_records(bytes);
        self.inbox.release();
        result
    }

    fn read_records(&mut self, mut bytes: &[u8]) -> Result<(), Error> {
        if self.state() == State::Connected && !self.peer_closed() {
            self.inbox.reserve(bytes.len());
        }
        while !self.peer_closed()
            && let Some(raw) = self.inbox.header(&mut bytes)
        {
            let header = self.machine.read_header(&raw)?;
            let Some(body) = self.inbox.body(header.length, &mut bytes) else {
                break;
            };
            let data = self.machine.read_record(header, &raw, body)?;
            self.inbox.keep(data);
            // A long message has been copied out, and a small heap needs the room to answer it.
            // On glibc the same would leave a hole for each connection.
            if cfg!(target_os = "none") && header.length > LONG_RECORD {
                self.inbox.release();
            }
            self.machine.read_messages()?;
        }
        Ok(())
    }

    /// Reports the end of the transport's input: [`Error::Truncated`], unless `close_notify` came.
    pub fn read_eof(&mut self) -> Result<(), Error> {
        self.machine.give(Input::EndOfStream)
    }

    /// The bytes that wait to be sent.
    pub fn pending_tls(&self) -> &[u8] {
        self.machine.outbox.pending()
    }

    /// Reports that the first `count` pending bytes were sent.
    pub fn consume_tls(&mut self, count: usize) {
        self.machine.outbox.consume(count);
    }

    /// Whether bytes wait to be sent.
    pub fn wants_write(&self) -> bool {
        !self.pending_tls().is_empty()
    }

    /// Whether more input is welcome: the peer may still send, and all its data has been read.
    pub fn wants_read(&self) -> bool {
        self.error().is_none() && !self.peer_closed() && self.plaintext().is_empty()
    }

    /// The unread data. All of it came after the peer's Finished, so it cannot be a replay.
    pub fn plaintext(&self) -> &[u8] {
        self.inbox.data()
    }

    /// Reports that the first `count` bytes of [`plaintext`](Self::plaintext) were read.
    pub fn consume_plaintext(&mut self, count: usize) {
        self.inbox.consume(count);
    }

    /// Moves unread data to `buffer`. A count of 0 is the end only if
    /// [`peer_closed`](Self::peer_closed).
    pub fn read(&mut self, buffer: &mut [u8]) -> usize {
        let count = buffer.len().min(self.plaintext().len());
        buffer[..count].copy_from_slice(&self.plaintext()[..count]);
        self.consume_plaintext(count);
        count
    }

    /// Takes the 0-RTT data that a server has received so far. It never comes out of
    /// [`read`](Self::read).
    ///
    /// Data that came with a client's certificate is held until that client's Finished, and is
    /// dropped if the handshake fails: anyone can send a certificate.
    pub fn take_early_data(&mut self) -> Option<Replayable> {
        Replayable::of(mem::take(&mut self.machine.early_data))
    }

    /// Writes to a peer whose Finished has been checked. `None` before that, and after closing.
    pub fn writer(&mut self) -> Option<Writer<'_>> {
        let connected = self.state() == State::Connected;
        self.implicit_writer().filter(|_| connected)
    }

    /// Writes as soon as our own Finished is sent, when the peer may be only [`Peer::Implicit`].
    ///
    /// This saves a round trip for the client of a full handshake and for a PDK server.
    pub fn implicit_writer(&mut self) -> Option<Writer<'_>> {
        self.machine
            .may_write(Epoch::Application)
            .then_some(Writer(self))
    }

    /// Ends our output. The peer may go on sending.
    pub fn send_close_notify(&mut self) {
        // After a failure there is nothing to close.
        _ = self.machine.give(Input::Close);
    }

    /// Moves to the next write key, and asks the peer to do the same, unless an earlier request is
    /// still unanswered.
    pub fn refresh_traffic_keys(&mut self) -> Result<(), Error> {
        self.send_key_update(true)
    }

    /// Moves to the next write key, and leaves the peer's as it is.
    pub fn refresh_write_key(&mut self) -> Result<(), Error> {
        self.send_key_update(false)
    }

    fn send_key_update(&mut self, request_update: bool) -> Result<(), Error> {
        self.check_connected()?;
        if !self.machine.may_write(Epoch::Application) {
            return Err(Error::Closed);
        }
        self.machine.give(Input::KeyUpdate(request_update))
    }

    fn check_connected(&self) -> Result<(), Error> {
        self.machine.check_alive()?;
        if self.is_handshaking() {
            Err(Error::HandshakeIncomplete)
        } else {
            Ok(())
        }
    }

    /// Fills `output` with keying material (RFC 9846, section 7.5), once the handshake is complete.
    pub fn export_keying_material(
        &self,
        output: &mut [u8],
        label: &[u8],
        context: Option<&[u8]>,
    ) -> Result<(), Error> {
        self.machine.check_alive()?;
        self.machine
            .export(label, context.unwrap_or_default(), output)
    }

    /// Where the handshake stands.
    pub fn state(&self) -> State {
        self.machine.status.state
    }

    /// Whether the handshake has neither completed nor failed.
    pub fn is_handshaking(&self) -> bool {
        !matches!(self.machine.status.state, State::Connected | State::Failed)
    }

    /// Why the connection failed, if it did.
    pub fn error(&self) -> Option<&Error> {
        self.machine.error.as_deref()
    }

    /// The alert with which the peer ended the connection, unless it was an orderly close.
    pub fn received_alert(&self) -> Option<Alert> {
        self.machine.received_alert()
    }

    /// Whether the peer's `close_notify` has arrived. Data before it may still be unread.
    pub fn peer_closed(&self) -> bool {
        self.machine.status.peer_closed
    }

    /// Who the peer is, and how sure that is.
    pub fn peer(&self) -> Peer<'_> {
        let credential = match &self.machine.status.peer {
            PeerCredential::None => return Peer::Unauthenticated,
            PeerCredential::StoredKey => Credential::StoredKey,
            PeerCredential::Chain(chain) => Credential::Chain(chain),
        };
        // A failed handshake forgets the credential, so past the handshake it was confirmed.
        if self.is_handshaking() {
            Peer::Implicit(credential)
        } else {
            Peer::Explicit(credential)
        }
    }

    /// The handshake that ran, known by the time of our own Finished.
    pub fn variant(&self) -> Option<Variant> {
        self.machine.status.variant
    }

    /// The cipher suite, once it is chosen.
    pub fn cipher_suite(&self) -> Option<CipherSuite> {
        self.machine.status.suite
    }

    /// The key-exchange group, once it is chosen.
    pub fn group(&self) -> Option<NamedGroup> {
        self.machine.status.group
    }

    /// The application protocol, if one was agreed.
    pub fn alpn_protocol(&self) -> Option<&[u8]> {
        self.machine.status.protocol.as_deref()
    }

    /// The name in the client's `server_name`, if it is a valid DNS name.
    pub fn server_name(&self) -> Option<&str> {
        self.machine.status.server_name()
    }

    /// Whether there was a HelloRetryRequest.
    pub fn retried(&self) -> bool {
        self.machine.status.retried
    }

    /// What became of 0-RTT data.
    pub fn early_data_status(&self) -> EarlyDataStatus {
        self.machine.status.early_data
    }
}

impl fmt::Debug for Connection {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Connection")
            .field("state", &self.state())
            .field("variant", &self.variant())
            .finish_non_exhaustive()
    }
}

/// Sends data under the application key. It cannot be replayed.
#[derive(Debug)]
pub struct Writer<'a>(&'a mut Connection);

impl Writer<'_> {
    /// Encrypts all of `data` into [`Connection::pending_tls`].
    pub fn write(&mut self, data: &[u8]) -> Result<(), Error> {
        self.0.machine.write(data).map(drop)
    }
}

/// Sends 0-RTT data, which is [`Replayable`] and which the server may discard.
#[derive(Debug)]
pub struct EarlyDataWriter<'a>(&'a mut Connection);

impl EarlyDataWriter<'_> {
    /// Encrypts as much of `data` as the limit allows, and returns that count.
    pub fn write_replayable(&mut self, data: &[u8]) -> Result<usize, Error> {
        self.0.machine.write(data)
    }

    /// What remains of [`ClientConfig::max_early_data`], or
    /// of the key's own limit.
    pub fn bytes_left(&self) -> usize {
        self.0.machine.early_data_left()
    }
}

/// The client's end of a connection. Most of its methods are those of [`Connection`].
#[derive(Debug)]
pub struct ClientConnection(Connection);

impl ClientConnection {
    /// Starts a handshake with the server called `name`. The first flight is then pending.
    pub fn new(config: Arc<ClientConfig>, name: ServerName<'static>) -> Result<Self, Error> {
        config.check()?;
        if let Some(key) = &config.stored_key {
            key.check_for(&name)?;
        }
        Machine::client(config, name).map(Connection::new).map(Self)
    }

    /// Writes 0-RTT data, from the start until the server's answer ends the early epoch. `None`
    /// without a stored key and [`ClientConfig::max_early_data`].
    pub fn early_data(&mut self) -> Option<EarlyDataWriter<'_>> {
        let is_open = self.0.machine.may_write(Epoch::EarlyData);
        is_open.then_some(EarlyDataWriter(&mut self.0))
    }
}

/// The server's end of a connection. Its methods are those of [`Connection`].
#[derive(Debug)]
pub struct ServerConnection(Connection);

impl ServerConnection {
    /// Waits for a ClientHello.
    pub fn new(config: Arc<ServerConfig>) -> Result<Self, Error> {
        config.check()?;
        Machine::server(config).map(Connection::new).map(Self)
    }
}

/// Makes a role's connection usable wherever a [`Connection`] is.
macro_rules! wraps_connection {
    ($role:ident) => {
        impl core::ops::Deref for $role {
            type Target = Connection;

            fn deref(&self) -> &Self::Target {
                &self.0
            }
        }

        impl core::ops::DerefMut for $role {
            fn deref_mut(&mut self) -> &mut Self::Target {
                &mut self.0
            }
        }

        impl From<$role> for Connection {
            fn from(connection: $role) -> Self {
                connection.0
            }
        }
    };
}

wraps_connection!(ClientConnection);
wraps_connection!(ServerConnection);
