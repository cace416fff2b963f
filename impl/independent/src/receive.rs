//! From whole records to handshake messages, alerts and data.

use alloc::{boxed::Box, vec::Vec};
use core::mem;

use crate::error::ensure;
use crate::keys::Side;
use crate::messages::{self, Kind, Message, parse_new_session_ticket};
use crate::record::{
    ALERT, APPLICATION_DATA, CHANGE_CIPHER_SPEC, HANDSHAKE, HEADER_LEN, Header, MAX_FRAGMENT,
    Protection,
};
use crate::session::Session;
use crate::stage::Staged;
use crate::{Alert, Error, Event, Stage, State};

/// One role's handshake, until it is complete.
pub(crate) trait Handshake: Send + Sync {
    /// Takes a step, and enters the next state. After an error it must not be called again.
    fn handle(&mut self, session: &mut Session, message: Message<'_>) -> Result<(), Error>;
}

#[derive(Default)]
pub(crate) struct Receiver {
    pub(crate) handshake: Option<Box<dyn Handshake>>,
    pub(crate) early_data: Vec<u8>,
    pub(crate) closed: bool,
    pub(crate) alert: Option<Alert>,
    /// The start of a handshake message whose end is in a later record.
    partial: Vec<u8>,
    empty_records: usize,
    /// The peer has shown that it has a handshake key, so its alerts must be protected.
    peer_has_keys: bool,
}

fn expected(condition: bool, reason: &'static str) -> Result<(), Error> {
    ensure(condition, Alert::UNEXPECTED_MESSAGE, reason)
}

impl Receiver {
    /// Returns how many bytes at the start of `body` are now application data.
    pub(crate) fn record(
        &mut self,
        session: &mut Session,
        header: Header,
        body: &mut [u8],
    ) -> Result<usize, Error> {
        let (content_type, content) = match header[0] {
            CHANGE_CIPHER_SPEC => return self.change_cipher_spec(session, body).map(|()| 0),
            ALERT => {
                expected(!self.peer_has_keys, "the peer sent an unprotected alert")?;
                (ALERT, &*body)
            }
            HANDSHAKE => {
                let allowed =
                    session.read_key.is_none() || planted!(session.common(), PlaintextHandshake);
                expected(allowed, "the peer sent an unprotected handshake record")?;
                session.skip_left = None;
                (HANDSHAKE, &*body)
            }
            _ => match self.open(session, &header, body)? {
                Some(inner) => inner,
                None => return Ok(0),
            },
        };
        expected(
            content_type == HANDSHAKE || self.partial.is_empty(),
            "a record interrupts a handshake message",
        )?;
        expected(
            content_type == APPLICATION_DATA || !content.is_empty(),
            "a handshake or alert record is empty",
        )?;
        match content_type {
            HANDSHAKE => self.handshake_fragment(session, content).map(|()| 0),
            ALERT => self.alert(session, content).map(|()| 0),
            _ => self.data(session, content),
        }
    }

    fn change_cipher_spec(&mut self, session: &Session, body: &[u8]) -> Result<(), Error> {
        let in_time = !matches!(session.state, State::WaitClientHello | State::Connected)
            && self.partial.is_empty();
        let valid = (body == [1] && in_time) || planted!(session.common(), AnyChangeCipherSpec);
        expected(valid, "ChangeCipherSpec is malformed or out of place")?;
        self.count_empty_record(session)
    }

    /// Returns the content and its type, or `None` for a declined early record.
    fn open<'a>(
        &mut self,
        session: &mut Session,
        header: &Header,
        body: &'a mut [u8],
    ) -> Result<Option<(u8, &'a [u8])>, Error> {
        let opened = session.read_key.as_mut().map(|key| key.open(header, body));
        let length = match (opened, &mut session.skip_left) {
            (Some(Ok(length)), _) => length,
            (None | Some(Err(Error::DecryptFailed)), Some(left)) => {
                let rest = left.checked_sub(HEADER_LEN + body.len());
                expected(
                    rest.is_some(),
                    "the client sent too many early records that we declined",
                )?;
                session.skip_left = rest;
                return Ok(None);
            }
            (Some(Err(_)), _) if planted!(session.config.common(), IgnoreBadRecord) => {
                return Ok(None);
            }
            (Some(Err(error)), _) => return Err(error),
            (None, None) => {
                return expected(false, "a protected record came before any key").map(|()| None);
            }
        };
        session.skip_left = None;
        self.peer_has_keys |= !session.read_stage().is_early();
        let fits = length <= MAX_FRAGMENT + 1 || planted!(session.common(), OversizedRecord);
        ensure(
            fits,
            Alert::RECORD_OVERFLOW,
            "the plaintext of a record is too long",
        )?;
        let end = body[..length].iter().rposition(|&byte| byte != 0);
        let end = end.filter(|&end| (ALERT..=APPLICATION_DATA).contains(&body[end]));
        expected(
            end.is_some(),
            "a protected record has no valid content type",
        )?;
        Ok(end.map(|end| (body[end], &body[..end])))
    }

    fn count_empty_record(&mut self, session: &Session) -> Result<(), Error> {
        self.empty_records += 1;
        let config = session.common();
        let few = self.empty_records <= config.limits.empty_records
            || planted!(config, UnlimitedEmptyRecords);
        expected(few, "the peer sent too many empty records")
    }

    fn alert(&mut self, session: &Session, content: &[u8]) -> Result<(), Error> {
        ensure(
            content.len() == 2,
            Alert::DECODE_ERROR,
            "an alert is malformed",
        )?;
        let alert = Alert(content[1]);
        let reason = match (alert, session.state) {
            (Alert::USER_CANCELED, _) => return self.count_empty_record(session),
            (Alert::CLOSE_NOTIFY, State::Connected) => {
                self.closed = true;
                return Ok(());
            }
            // Some servers send ServerHello before they look for a signature scheme.
            (Alert::HANDSHAKE_FAILURE, _) if awaits_server_flight(session) => Some(
                "it answered ClientHello with handshake_failure, as an ordinary TLS server does \
                 (so does a KEMTLS server that shares no group or cipher suite with us)",
            ),
            (Alert::PROTOCOL_VERSION, State::WaitServerHello) => {
                Some("it answered ClientHello with protocol_version")
            }
            _ => None,
        };
        self.alert = Some(alert);
        Err(
            reason.map_or(Error::AlertReceived(alert), |reason| Error::PeerNotKemtls {
                alert: None,
                reason,
            }),
        )
    }

    fn data(&mut self, session: &mut Session, content: &[u8]) -> Result<usize, Error> {
        let stage = session.read_stage();
        let allowed = stage.is_application() || stage == Stage::ClientEarlyData;
        expected(
            allowed || planted!(session.common(), DataBeforeFinished),
            "the peer sent data before its Finished",
        )?;
        if content.is_empty() {
            return self.count_empty_record(session).map(|()| 0);
        }
        self.empty_records = 0;
        if stage != Stage::ClientEarlyData {
            return Ok(content.len());
        }
        let fits = content.len() <= session.early_data_left
            || planted!(session.common(), UnlimitedEarlyData);
        expected(fits, "the client sent more 0-RTT data than we take")?;
        session.early_data_left = session.early_data_left.saturating_sub(content.len());
        self.early_data.extend_from_slice(content);
        Ok(0)
    }

    fn handshake_fragment(&mut self, session: &mut Session, fragment: &[u8]) -> Result<(), Error> {
        self.empty_records = 0;
        if self.partial.is_empty() {
            self.partial = self.whole_messages(session, fragment)?.to_vec();
            return Ok(());
        }
        let mut joined = mem::take(&mut self.partial);
        joined.extend_from_slice(fragment);
        let rest = self.whole_messages(session, &joined)?;
        self.partial = if rest.len() == joined.len() {
            joined
        } else {
            rest.to_vec()
        };
        Ok(())
    }

    /// Handles the whole messages in `bytes`, and returns what is left.
    fn whole_messages<'a>(
        &mut self,
        session: &mut Session,
        mut bytes: &'a [u8],
    ) -> Result<&'a [u8], Error> {
        while let Some(&[_, high, middle, low]) = bytes.first_chunk() {
            let config = session.common();
            let length = u32::from_be_bytes([0, high, middle, low]) as usize;
            ensure(
                length <= config.limits.message_size,
                Alert::DECODE_ERROR,
                "a handshake message is over the size limit",
            )?;
            let Some((whole, rest)) = bytes.split_at_checked(messages::HEADER_LEN + length) else {
                break;
            };
            let message = Message::new(whole, &config.profile);
            session.observe(|| Event::Received {
                name: message.name(),
                stage: session.read_stage(),
                bytes: whole,
            });
            let aligned = rest.is_empty()
                || !ends_epoch(session, message.kind)
                || planted!(config, MessageSpansKeyChange);
            expected(aligned, "a handshake record spans a key change")?;
            self.message(session, message)?;
            bytes = rest;
        }
        Ok(bytes)
    }

    fn message(&mut self, session: &mut Session, message: Message<'_>) -> Result<(), Error> {
        let Some(handshake) = &mut self.handshake else {
            return after_handshake(session, message);
        };
        handshake.handle(session, message)?;
        if session.state == State::Connected {
            self.handshake = None;
        }
        Ok(())
    }
}

fn awaits_server_flight(session: &Session) -> bool {
    let waiting = [
        State::WaitServerHello,
        State::WaitEncryptedExtensions,
        State::WaitCertificateOrRequest,
        State::WaitCertificate,
    ];
    session.side() == Side::Client && waiting.contains(&session.state)
}

/// Whether the peer's next record may be under another key.
fn ends_epoch(session: &Session, kind: Kind) -> bool {
    match kind {
        Kind::ClientHello
        | Kind::ServerHello
        | Kind::EndOfEarlyData
        | Kind::Finished
        | Kind::KeyUpdate => true,
        Kind::Certificate => {
            session.side() == Side::Client || session.state == State::WaitEarlyCertificate
        }
        Kind::KemEncapsulation => session.side() == Side::Server,
        _ => false,
    }
}

fn after_handshake(session: &mut Session, message: Message<'_>) -> Result<(), Error> {
    match message.kind {
        Kind::KeyUpdate => {
            let request_update = message.parse(|body| body.u8())?;
            ensure(
                request_update <= 1,
                Alert::ILLEGAL_PARAMETER,
                "KeyUpdate has an unknown request",
            )?;
            session.read_key.iter_mut().for_each(Protection::update);
            session.awaits_update = false;
            if request_update == 1
                && session.can_update_write_key()
                && !planted!(session.common(), UnansweredKeyUpdate)
            {
                session.send_key_update(false)?;
            }
            Ok(())
        }
        Kind::NewSessionTicket if session.side() == Side::Client => {
            message.parse(parse_new_session_ticket)
        }
        _ => Err(message.out_of_order()),
    }
}
