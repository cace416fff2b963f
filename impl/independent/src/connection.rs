//! A connection of either role, as a machine that takes and gives bytes.

use alloc::boxed::Box;
use core::{fmt, mem};

use crate::receive::{Handshake, Receiver};
use crate::record::{APPLICATION_DATA, Inbox};
use crate::session::{PeerCredential, Session};
use crate::stage::Staged;
use crate::{
    Alert, CipherSuite, Credential, EarlyDataStatus, Error, NamedGroup, Peer, Replayable, Stage,
    State, Variant,
};

/// A KEMTLS connection that does no I/O.
///
/// Give it what the transport receives with [`read_tls`](Self::read_tls), and send what
/// [`pending_tls`](Self::pending_tls) holds, also after an error: that is the alert.
pub struct Connection {
    session: Session,
    inbox: Inbox,
    receiver: Receiver,
    error: Option<Box<Error>>,
}

impl Connection {
    pub(crate) fn new(session: Session, handshake: Box<dyn Handshake>) -> Self {
        let mut receiver = Receiver::default();
        receiver.handshake = Some(handshake);
        Self {
            session,
            inbox: Inbox::default(),
            receiver,
            error: None,
        }
    }

    /// Processes all of `bytes`, however they are cut. An error is final.
    ///
    /// Data is buffered until it is read: call this only while [`wants_read`](Self::wants_read)
    /// to keep memory bounded.
    pub fn read_tls(&mut self, bytes: &[u8]) -> Result<(), Error> {
        self.check_alive()?;
        let result = self.read_records(bytes);
        self.inbox.release();
        self.settle(result)
    }

    fn read_records(&mut self, mut bytes: &[u8]) -> Result<(), Error> {
        if self.session.state == State::Connected && !self.receiver.closed {
            self.inbox.reserve(bytes.len());
        }
        while !self.receiver.closed {
            let Some((header, body)) = self.inbox.next_record(self.session.common(), &mut bytes)?
            else {
                break;
            };
            let data_len = self.receiver.record(&mut self.session, header, body)?;
            self.inbox.keep(data_len);
        }
        Ok(())
    }

    /// Reports the end of the transport's input: [`Error::Truncated`], unless `close_notify` came.
    pub fn read_eof(&mut self) -> Result<(), Error> {
        self.check_alive()?;
        self.settle(if self.receiver.closed {
            Ok(())
        } else {
            Err(Error::Truncated)
        })
    }

    fn check_alive(&self) -> Result<(), Error> {
        self.error().cloned().map_or(Ok(()), Err)
    }

    /// On an error, sends the alert and forgets every key.
    fn settle(&mut self, result: Result<(), Error>) -> Result<(), Error> {
        result.inspect_err(|error| {
            if let Some(alert) = error.alert() {
                self.session.send_alert(alert);
            }
            if self.session.state != State::Connected {
                if self.client_is_unproven() {
                    self.receiver.early_data.clear();
                }
                self.session.negotiated.peer = PeerCredential::None;
            }
            self.session.write_closed = true;
            (
                self.session.read_key,
                self.session.write_key,
                self.session.exporter,
            ) = (None, None, None);
            self.receiver.handshake = None;
            self.session.enter(State::Failed);
            self.error = Some(Box::new(error.clone()));
        })
    }

    /// The bytes that wait to be sent.
    pub fn pending_tls(&self) -> &[u8] {
        self.session.outbox.pending()
    }

    /// Reports that the first `count` pending bytes were sent.
    pub fn consume_tls(&mut self, count: usize) {
        self.session.outbox.consume(count);
    }

    /// Whether bytes wait to be sent.
    pub fn wants_write(&self) -> bool {
        !self.pending_tls().is_empty()
    }

    /// Whether more input is welcome: the peer may still send, and all its data has been read.
    pub fn wants_read(&self) -> bool {
        self.error.is_none() && !self.receiver.closed && self.plaintext().is_empty()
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
        if self.client_is_unproven() {
            return None;
        }
        Replayable::of(mem::take(&mut self.receiver.early_data))
    }

    fn client_is_unproven(&self) -> bool {
        matches!(self.peer(), Peer::Implicit(Credential::Chain(_)))
    }

    /// Writes to a peer whose Finished has been checked. `None` before that, and after closing.
    pub fn writer(&mut self) -> Option<Writer<'_>> {
        let connected = self.session.state == State::Connected;
        self.implicit_writer().filter(|_| connected)
    }

    /// Writes as soon as our own Finished is sent, when the peer may be only [`Peer::Implicit`].
    ///
    /// This saves a round trip for the client of a full handshake and for a PDK server.
    pub fn implicit_writer(&mut self) -> Option<Writer<'_>> {
        (self.session.write_stage().is_application() && !self.session.write_closed)
            .then_some(Writer(self))
    }

    pub(crate) fn early_data_writer(&mut self) -> Option<EarlyDataWriter<'_>> {
        let open =
            self.session.write_stage() == Stage::ClientEarlyData && !self.session.write_closed;
        open.then_some(EarlyDataWriter(self))
    }

    fn write(&mut self, data: &[u8]) -> Result<(), Error> {
        self.check_alive()?;
        let result = self.send_data(data);
        self.settle(result)
    }

    /// A key wears out only after our Finished: 0-RTT data stops short of that.
    fn send_data(&mut self, mut data: &[u8]) -> Result<(), Error> {
        while !data.is_empty() {
            if self.session.write_room() == 0 {
                self.session.send_key_update(false)?;
            }
            let (now, later) = data.split_at(data.len().min(self.session.write_room()));
            self.session.send_record(APPLICATION_DATA, now)?;
            data = later;
        }
        Ok(())
    }

    /// Ends our output. The peer may go on sending.
    pub fn send_close_notify(&mut self) {
        self.session.send_alert(Alert::CLOSE_NOTIFY);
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
        if self.session.write_closed {
            return Err(Error::Closed);
        }
        let result = self.session.send_key_update(request_update);
        self.settle(result)
    }

    fn check_connected(&self) -> Result<(), Error> {
        self.check_alive()?;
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
        self.check_connected()?;
        let exporter = self
            .session
            .exporter
            .as_ref()
            .ok_or(Error::HandshakeIncomplete)?;
        exporter.export(label, context.unwrap_or_default(), output)
    }

    /// Where the handshake stands.
    pub fn state(&self) -> State {
        self.session.state
    }

    /// Whether the handshake has neither completed nor failed.
    pub fn is_handshaking(&self) -> bool {
        !matches!(self.session.state, State::Connected | State::Failed)
    }

    /// Why the connection failed, if it did.
    pub fn error(&self) -> Option<&Error> {
        self.error.as_deref()
    }

    /// The alert with which the peer ended the connection, unless it was an orderly close.
    pub fn received_alert(&self) -> Option<Alert> {
        self.receiver.alert
    }

    /// Whether the peer's `close_notify` has arrived. Data before it may still be unread.
    pub fn peer_closed(&self) -> bool {
        self.receiver.closed
    }

    /// Who the peer is, and how sure that is.
    pub fn peer(&self) -> Peer<'_> {
        let credential = match &self.session.negotiated.peer {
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
        self.session.negotiated.variant
    }

    /// The cipher suite, once it is chosen.
    pub fn cipher_suite(&self) -> Option<CipherSuite> {
        self.session.negotiated.suite
    }

    /// The key-exchange group, once it is chosen.
    pub fn group(&self) -> Option<NamedGroup> {
        self.session.negotiated.group
    }

    /// The application protocol, if one was agreed.
    pub fn alpn_protocol(&self) -> Option<&[u8]> {
        self.session.negotiated.protocol.as_deref()
    }

    /// The name in the client's `server_name`, if it is a valid DNS name.
    pub fn server_name(&self) -> Option<&str> {
        self.session
            .negotiated
            .server_name
            .as_ref()
            .map(AsRef::as_ref)
    }

    /// Whether there was a HelloRetryRequest.
    pub fn retried(&self) -> bool {
        self.session.negotiated.retried
    }

    /// What became of 0-RTT data.
    pub fn early_data_status(&self) -> EarlyDataStatus {
        self.session.early_data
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
        self.0.write(data)
    }
}

/// Sends 0-RTT data, which is [`Replayable`] and which the server may discard.
#[derive(Debug)]
pub struct EarlyDataWriter<'a>(&'a mut Connection);

impl EarlyDataWriter<'_> {
    /// Encrypts as much of `data` as the limit allows, and returns that count.
    pub fn write_replayable(&mut self, data: &[u8]) -> Result<usize, Error> {
        let count = data.len().min(self.bytes_left());
        self.0.session.early_data_left -= count;
        self.0.write(&data[..count]).map(|()| count)
    }

    /// What remains of [`ClientConfig::max_early_data`](crate::ClientConfig::max_early_data), or
    /// of the key's own limit.
    pub fn bytes_left(&self) -> usize {
        self.0
            .session
            .early_data_left
            .min(self.0.session.write_room())
    }
}

/// Makes a role's connection usable wherever a [`Connection`] is.
macro_rules! wraps_connection {
    ($role:ident) => {
        impl core::ops::Deref for $role {
            type Target = $crate::Connection;

            fn deref(&self) -> &Self::Target {
                &self.0
            }
        }

        impl core::ops::DerefMut for $role {
            fn deref_mut(&mut self) -> &mut Self::Target {
                &mut self.0
            }
        }

        impl From<$role> for $crate::Connection {
            fn from(connection: $role) -> Self {
                connection.0
            }
        }
    };
}
pub(crate) use wraps_connection;
