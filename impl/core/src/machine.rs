//! Gives each input to the specification's `step`, and carries out what it answers.

use alloc::{boxed::Box, sync::Arc, vec::Vec};
use core::mem;

use kemtls_api::pki_types::ServerName;
use kemtls_api::{Alert, ClientConfig, Error, Event, ServerConfig, State};
use kemtls_spec::alert::refusal;
use kemtls_spec::authentication::certificate_message;
use kemtls_spec::base::bytes::Bytes;
use kemtls_spec::base::list::List;
use kemtls_spec::crypto::Crypto;
use kemtls_spec::endpoint::{self, Action, Endpoint, Failure, Input, Phase, Settings};
use kemtls_spec::key_schedule::{Role, exported_key};
use kemtls_spec::message::CLIENT_HELLO;
use kemtls_spec::output::Epoch;
use kemtls_spec::profile::{hash_length, hash_of};
use kemtls_spec::record::header::{Header, read_header};
use kemtls_spec::record::protection::epoch_of;
use kemtls_spec::record::reader::Record;
use kemtls_spec::record::reassembly::first_message;
use kemtls_spec::record::writer::{Batch, early_data_left, may_write_data, records_left};
use kemtls_spec::record::{APPLICATION_DATA, HANDSHAKE, HEADER_LENGTH, TAG_LENGTH};

use crate::outbox::{Outbox, size_of_batch};
use crate::platform::Platform;
use crate::report;
use crate::setup::{self, Config};
use crate::status::Status;
use crate::value::Value;

/// It bounds the list of frames that one step makes.
const MOST_RECORDS_PER_STEP: usize = 1024;
const LONGEST_LABEL: usize = 249;

pub(crate) struct Machine {
    config: Config,
    settings: Settings,
    endpoint: Endpoint<Value>,
    /// For the key log.
    client_random: [u8; 32],
    pub(crate) outbox: Outbox,
    pub(crate) early_data: Vec<u8>,
    pub(crate) status: Status,
    pub(crate) error: Option<Box<Error>>,
}

impl Machine {
    pub(crate) fn client(
        given: Arc<ClientConfig>,
        name: ServerName<'static>,
    ) -> Result<Self, Error> {
        let config = Config::Client(given.clone(), name.clone());
        let settings = config.settings();
        let inputs = setup::client(&settings, &given, &name)?;
        let client_random = inputs
            .randomness
            .random
            .expose()
            .try_into()
            .unwrap_or_default();
        let platform = Platform::new(&config);
        // Encoding takes four times the chain's size. Now, a small heap still has that room.
        if let Some(identity) = &inputs.config.identity {
            platform.encode(
                &settings.profile,
                &certificate_message(&platform, &identity.chain),
            );
        }
        let (endpoint, actions) =
            endpoint::start_client(&platform, &settings, inputs).map_err(|refusal| {
                let problem = platform.problem.take();
                problem.unwrap_or_else(|| report::refused(&settings.profile, refusal))
            })?;
        let mut machine = Self::new(config, settings, endpoint);
        machine.client_random = client_random;
        machine.carry_out(actions.0, &[])?;
        machine.follow();
        Ok(machine)
    }

    pub(crate) fn server(given: Arc<ServerConfig>) -> Result<Self, Error> {
        let config = Config::Server(given.clone());
        let settings = config.settings();
        let endpoint = endpoint::start_server(setup::server(&settings, &given)?);
        Ok(Self::new(config, settings, endpoint))
    }

    fn new(config: Config, settings: Settings, endpoint: Endpoint<Value>) -> Self {
        Self {
            config,
            settings,
            endpoint,
            client_random: [0; 32],
            outbox: Outbox::default(),
            early_data: Vec::new(),
            status: Status::new(),
            error: None,
        }
    }

    pub(crate) fn check_alive(&self) -> Result<(), Error> {
        self.error.as_deref().cloned().map_or(Ok(()), Err)
    }

    pub(crate) fn give(&mut self, input: Input<'_>) -> Result<(), Error> {
        self.step(input, &[]).map(drop)
    }

    /// Returns how many bytes of data were sent from `data`, or delivered from the record.
    fn step(&mut self, input: Input<'_>, data: &[u8]) -> Result<usize, Error> {
        self.check_alive()?;
        let (actions, problem) = self.advance(input);
        let outcome = self.carry_out(actions, data);
        if let Phase::Failed(failure) = self.endpoint.phase {
            let Settings { profile, role, .. } = &self.settings;
            return Err(self.fail(report::error(
                profile,
                *role,
                self.status.state,
                failure,
                problem,
            )));
        }
        outcome.map_err(|error| self.abort(error))
    }

    fn advance(&mut self, input: Input<'_>) -> (Vec<Action<Value>>, Option<Error>) {
        let platform = Platform::new(&self.config);
        // Should the user's verifier or provider panic, the connection stays failed.
        let before = mem::replace(&mut self.endpoint, endpoint::fail(Failure::Truncated));
        let (after, actions) = endpoint::step(&platform, &self.settings, before, input);
        self.endpoint = after;
        (actions.0, platform.problem.into_inner())
    }

    /// For an AEAD that fails.
    fn abort(&mut self, error: Error) -> Error {
        let refusal = refusal(report::alert_for(&error), "the provider failed");
        let (actions, _) = self.advance(Input::Abort(refusal));
        // If even the alert cannot be encrypted, the peer sees a truncation, which is right.
        _ = self.carry_out(actions, &[]);
        self.fail(error)
    }

    fn fail(&mut self, error: Error) -> Error {
        self.follow();
        self.error = Some(Box::new(error.clone()));
        error
    }

    fn follow(&mut self) {
        self.status.follow(&self.endpoint.phase);
        self.observe(|| Event::State(self.status.state));
    }

    fn observe<'a>(&self, event: impl FnOnce() -> Event<'a>) {
        if let Some(observer) = &self.config.common().observer {
            observer.observe(event());
        }
    }

    fn carry_out(&mut self, actions: Vec<Action<Value>>, data: &[u8]) -> Result<usize, Error> {
        let size = |action: &Action<Value>| match action {
            Action::Send(batch) => size_of_batch(batch),
            _ => 0,
        };
        self.outbox.reserve(actions.iter().map(size).sum());
        let mut count = 0;
        for action in &actions {
            match action {
                Action::Send(batch) => count += self.send(batch, data)?,
                Action::Deliver(length) => count += length,
                Action::DeliverEarly(parts) => self
                    .early_data
                    .extend(parts.0.iter().flat_map(|part| part.iter())),
                Action::Secret(name, value) => report::secret(
                    self.config.common(),
                    &self.client_random,
                    *name,
                    value.expose(),
                ),
            }
        }
        Ok(count)
    }

    fn send(&mut self, batch: &Batch<Value>, data: &[u8]) -> Result<usize, Error> {
        let content = batch.content.as_deref().unwrap_or(data);
        if batch.content_type == HANDSHAKE {
            let epoch = batch.key.as_ref().map_or(Epoch::Plaintext, |key| key.epoch);
            self.observe(|| Event::Sent {
                name: report::message_name(&self.settings.profile, content),
                stage: report::stage(self.settings.role == Role::Client, epoch),
                bytes: content,
            });
        }
        let platform = Platform::new(&self.config);
        let keys = batch
            .key
            .as_ref()
            .map(|key| platform.record_keys(key))
            .transpose()?;
        let mut sent = 0;
        for frame in &batch.frames.0 {
            self.outbox.push(frame, batch.content_type, content, keys)?;
            sent += frame.piece.length;
        }
        Ok(if batch.content.is_none() { sent } else { 0 })
    }

    pub(crate) fn read_header(&mut self, raw: &[u8; HEADER_LENGTH]) -> Result<Header, Error> {
        read_header(&Bytes::of(raw)).map_err(|refusal| {
            let failed = self.give(Input::Abort(refusal)).err();
            failed.unwrap_or_else(|| report::refused(&self.settings.profile, refusal))
        })
    }

    /// Returns how many bytes at the start of `body` are now data.
    pub(crate) fn read_record(
        &mut self,
        header: Header,
        raw: &[u8],
        body: &mut [u8],
    ) -> Result<usize, Error> {
        let record = match header.outer_type {
            APPLICATION_DATA => match self.decrypt(raw, body) {
                Ok(length) => Record::Decrypted(&body[..length]),
                Err(Error::DecryptFailed) => Record::Undecryptable(body.len()),
                Err(error) => return Err(self.abort(error)),
            },
            outer_type => Record::Plaintext(outer_type, body),
        };
        let data = self.step(Input::Record(record), &[])?;
        self.status.peer_closed = self.endpoint.reader.closed;
        Ok(data)
    }

    /// Takes the handshake messages that the last record completed.
    pub(crate) fn read_messages(&mut self) -> Result<(), Error> {
        // Not `next_message`: an observer also sees a message that is refused for what follows it.
        while !self.endpoint.reader.fragments.is_empty()
            && let Some(next) =
                first_message(&self.settings.limits, &self.endpoint.reader.fragments)
        {
            if let Ok(message) = next {
                self.note_received(message.message_type, &message.raw);
            }
            self.lend_identities();
            self.give(Input::Message)?;
            if let Phase::Server(inputs, _) = &mut self.endpoint.phase {
                inputs.config.identities = List::empty();
            }
            if self.status.state != State::Connected {
                self.follow();
            }
        }
        Ok(())
    }

    /// Only a ClientHello's step looks at them. Otherwise each waiting client would cost a copy of all.
    fn lend_identities(&mut self) {
        if let (Phase::Server(inputs, _), Config::Server(given)) =
            (&mut self.endpoint.phase, &self.config)
            && matches!(
                self.status.state,
                State::WaitClientHello | State::WaitSecondClientHello
            )
        {
            inputs.config.identities = setup::identities(given);
        }
    }

    fn decrypt(&self, header: &[u8], body: &mut [u8]) -> Result<usize, Error> {
        let protection = self.endpoint.reader.protection.as_ref();
        let (protection, length) = protection
            .zip(body.len().checked_sub(TAG_LENGTH))
            .ok_or(Error::DecryptFailed)?;
        let keys = Platform::new(&self.config).record_keys(&protection.key)?;
        keys.aead
            .open(&keys.nonce(protection.sequence), header, body)?;
        Ok(length)
    }

    fn note_received(&mut self, message_type: u8, bytes: &[u8]) {
        let from_client = self.settings.role == Role::Server;
        if from_client && message_type == CLIENT_HELLO {
            self.client_random = report::hello_random(bytes).copied().unwrap_or_default();
        }
        self.observe(|| Event::Received {
            name: report::message_name(&self.settings.profile, bytes),
            stage: report::stage(from_client, epoch_of(&self.endpoint.reader.protection)),
            bytes,
        });
    }

    pub(crate) fn may_write(&self, epoch: Epoch) -> bool {
        let writer = &self.endpoint.writer;
        may_write_data(writer) && epoch_of(&writer.protection) == epoch
    }

    /// Returns how much was taken, which is all of it but for 0-RTT data.
    pub(crate) fn write(&mut self, data: &[u8]) -> Result<usize, Error> {
        self.check_alive()?;
        let most = MOST_RECORDS_PER_STEP * self.settings.limits.max_fragment;
        let mut rest = data;
        while !rest.is_empty() && (!self.may_write(Epoch::EarlyData) || self.early_data_left() > 0)
        {
            let count = self.step(Input::Write(rest.len().min(most)), rest)?;
            rest = &rest[count..];
        }
        Ok(data.len() - rest.len())
    }

    pub(crate) fn early_data_left(&self) -> usize {
        let (limits, writer) = (&self.settings.limits, &self.endpoint.writer);
        let under_this_key = records_left(limits, writer) * limits.max_fragment as u64;
        early_data_left(limits, writer).min(under_this_key.try_into().unwrap_or(usize::MAX))
    }

    pub(crate) fn received_alert(&self) -> Option<Alert> {
        match self.endpoint.phase {
            Phase::Failed(Failure::Received(code)) => Some(Alert(code)),
            _ => None,
        }
    }

    /// RFC 9846, section 7.5.
    pub(crate) fn export(
        &self,
        label: &[u8],
        context: &[u8],
        output: &mut [u8],
    ) -> Result<(), Error> {
        let Phase::Connected(connection) = &self.endpoint.phase else {
            return Err(Error::HandshakeIncomplete);
        };
        let suite = connection.session.suite;
        let longest = 255 * usize::from(hash_length(&hash_of(suite)));
        Error::unless_within("the exporter label", label.len(), LONGEST_LABEL)?;
        Error::unless_within("the exported key", output.len(), longest)?;
        let (label, context) = (Bytes::of(label), Value::of(context));
        let platform = Platform::new(&self.config);
        let key = exported_key(
            &platform,
            suite,
            &connection.exporter,
            &label,
            &context,
            output.len() as u16,
        );
        output.copy_from_slice(key.expose());
        Ok(())
    }
}
