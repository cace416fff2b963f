//! What outlives the handshake, and the operations that both roles' steps are made of.

use alloc::{boxed::Box, sync::Arc, vec::Vec};

use rustls_pki_types::{CertificateDer, DnsName};

use crate::error::ensure;
use crate::keys::{Context, Exporter, MainSecret, Side, TrafficSecret, Transcript};
use crate::messages::{Message, encode_finished, encode_key_update};
use crate::record::{self, Outbox, Protection};
use crate::{
    Alert, CipherSuite, ClientConfig, CommonConfig, EarlyDataStatus, Error, Event, NamedGroup,
    ServerConfig, Stage, State, Variant,
};

pub(crate) enum Config {
    Client(Arc<ClientConfig>),
    Server(Arc<ServerConfig>),
}

impl Config {
    pub(crate) fn common(&self) -> &CommonConfig {
        match self {
            Self::Client(config) => &config.common,
            Self::Server(config) => &config.common,
        }
    }
}

/// Whose key we encapsulated to.
#[derive(Default)]
pub(crate) enum PeerCredential {
    #[default]
    None,
    StoredKey,
    Chain(Vec<CertificateDer<'static>>),
}

#[derive(Default)]
pub(crate) struct Negotiated {
    pub(crate) suite: Option<CipherSuite>,
    pub(crate) group: Option<NamedGroup>,
    pub(crate) protocol: Option<Box<[u8]>>,
    pub(crate) server_name: Option<DnsName<'static>>,
    pub(crate) variant: Option<Variant>,
    pub(crate) peer: PeerCredential,
    pub(crate) retried: bool,
}

pub(crate) struct Session {
    pub(crate) config: Config,
    pub(crate) state: State,
    pub(crate) negotiated: Negotiated,
    pub(crate) client_random: [u8; 32],
    pub(crate) exporter: Option<Exporter>,
    pub(crate) read_key: Option<Protection>,
    pub(crate) write_key: Option<Protection>,
    pub(crate) outbox: Outbox,
    pub(crate) write_closed: bool,
    /// We have asked for a KeyUpdate, and none has come since.
    pub(crate) awaits_update: bool,
    pub(crate) early_data: EarlyDataStatus,
    /// 0-RTT bytes that the client may still send, or the server still take.
    pub(crate) early_data_left: usize,
    /// While the server is skipping declined early records: how many more bytes it will skip.
    pub(crate) skip_left: Option<usize>,
}

impl Session {
    pub(crate) fn new(config: Config, state: State) -> Self {
        Self {
            config,
            state,
            negotiated: Negotiated::default(),
            client_random: [0; 32],
            exporter: None,
            read_key: None,
            write_key: None,
            outbox: Outbox::default(),
            write_closed: false,
            awaits_update: false,
            early_data: EarlyDataStatus::NotOffered,
            early_data_left: 0,
            skip_left: None,
        }
    }

    pub(crate) fn common(&self) -> &CommonConfig {
        self.config.common()
    }

    pub(crate) fn side(&self) -> Side {
        match self.config {
            Config::Client(_) => Side::Client,
            Config::Server(_) => Side::Server,
        }
    }

    pub(crate) fn keys(&self) -> Context<'_> {
        Context {
            config: self.common(),
            client_random: &self.client_random,
        }
    }

    pub(crate) fn observe<'a>(&self, event: impl FnOnce() -> Event<'a>) {
        if let Some(observer) = &self.common().observer {
            observer.observe(event());
        }
    }

    pub(crate) fn enter(&mut self, state: State) {
        self.state = state;
        self.observe(|| Event::State(state));
    }

    pub(crate) fn read_stage(&self) -> Stage {
        Protection::stage(&self.read_key)
    }

    pub(crate) fn write_stage(&self) -> Stage {
        Protection::stage(&self.write_key)
    }

    pub(crate) fn read_with(&mut self, secret: TrafficSecret) {
        self.read_key = Some(Protection::new(secret));
    }

    pub(crate) fn write_with(&mut self, secret: TrafficSecret) {
        self.write_key = Some(Protection::new(secret));
    }

    pub(crate) fn send_record(&mut self, content_type: u8, content: &[u8]) -> Result<(), Error> {
        if self.write_closed {
            return Ok(());
        }
        let key = self
            .write_key
            .as_mut()
            .filter(|_| content_type != record::CHANGE_CIPHER_SPEC);
        self.outbox
            .push(self.config.common(), key, content_type, content)
    }

    pub(crate) fn send_change_cipher_spec(&mut self) -> Result<(), Error> {
        self.send_record(record::CHANGE_CIPHER_SPEC, &[1])
    }

    /// Sends a handshake message that is in no transcript, or is not yet.
    pub(crate) fn send_unhashed(&mut self, bytes: &[u8]) -> Result<(), Error> {
        if self.write_closed {
            return Ok(());
        }
        self.observe(|| {
            let name = Message::new(bytes, &self.common().profile).name();
            Event::Sent {
                name,
                stage: self.write_stage(),
                bytes,
            }
        });
        self.send_record(record::HANDSHAKE, bytes)
    }

    pub(crate) fn send(
        &mut self,
        transcript: &mut Transcript,
        message: &[u8],
    ) -> Result<(), Error> {
        transcript.add(self.common(), message);
        self.send_unhashed(message)
    }

    /// Sends the last record of the connection.
    pub(crate) fn send_alert(&mut self, alert: Alert) {
        // The server cannot be expected to have the early keys.
        if self.state == State::WaitServerHello {
            self.write_key = None;
        }
        let level = if alert == Alert::CLOSE_NOTIFY { 1 } else { 2 };
        // If even this cannot be encrypted, the peer sees a truncation, which is right.
        _ = self.send_record(record::ALERT, &[level, alert.0]);
        self.write_closed = true;
    }

    /// How much more data the write key may protect.
    pub(crate) fn write_room(&self) -> usize {
        self.write_key
            .as_ref()
            .map_or(0, |key| key.room(self.common()))
    }

    pub(crate) fn can_update_write_key(&self) -> bool {
        self.write_key.as_ref().is_some_and(Protection::can_update)
    }

    pub(crate) fn send_key_update(&mut self, request_update: bool) -> Result<(), Error> {
        ensure(
            self.can_update_write_key(),
            Alert::GENERAL_ERROR,
            "the connection has had all the key updates that it may",
        )?;
        self.send_unhashed(&encode_key_update(request_update && !self.awaits_update))?;
        self.awaits_update |= request_update && !planted!(self.common(), RepeatedUpdateRequest);
        self.write_key.iter_mut().for_each(Protection::update);
        Ok(())
    }

    /// Sends our Finished, and writes with the application key from then on.
    pub(crate) fn send_finished(
        &mut self,
        main: &MainSecret,
        transcript: &mut Transcript,
    ) -> Result<(), Error> {
        let verify_data = main.verify_data(self.keys(), self.side(), &transcript.hash());
        self.send(transcript, &encode_finished(verify_data.as_bytes()))?;
        let secret = self.after_finished(main, self.side(), transcript);
        self.write_with(secret);
        Ok(())
    }

    /// Checks the peer's Finished, and reads with the application key from then on.
    pub(crate) fn receive_finished(
        &mut self,
        main: &MainSecret,
        transcript: &mut Transcript,
        message: Message<'_>,
    ) -> Result<(), Error> {
        let peer = if self.side() == Side::Client {
            Side::Server
        } else {
            Side::Client
        };
        main.check_finished(self.keys(), peer, &transcript.hash(), message.body())?;
        transcript.add(self.common(), message.bytes);
        let secret = self.after_finished(main, peer, transcript);
        self.read_with(secret);
        Ok(())
    }

    fn after_finished(
        &mut self,
        main: &MainSecret,
        sender: Side,
        transcript: &Transcript,
    ) -> TrafficSecret {
        let hash = transcript.hash();
        if sender == Side::Server {
            self.exporter = Some(main.exporter(self.keys(), &hash));
        }
        main.traffic(self.keys(), sender, &hash)
    }
}
