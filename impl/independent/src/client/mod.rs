//! The client's state machine.

mod authenticate;
mod hello;

use alloc::{boxed::Box, sync::Arc};

use rustls_pki_types::ServerName;

use self::authenticate::{Encrypted, Finishing, MutualFull, MutualPdk, WaitCertificate};
use self::hello::WaitServerHello;
use crate::connection::wraps_connection;
use crate::messages::{Kind, Message};
use crate::receive::Handshake;
use crate::session::{Config, Session};
use crate::{ClientConfig, Connection, EarlyDataWriter, Error, State};

/// The client's end of a connection. Most of its methods are those of [`Connection`].
#[derive(Debug)]
pub struct ClientConnection(Connection);

wraps_connection!(ClientConnection);

impl ClientConnection {
    /// Starts a handshake with the server called `name`. The first flight is then pending.
    pub fn new(config: Arc<ClientConfig>, name: ServerName<'static>) -> Result<Self, Error> {
        config.check()?;
        if let Some(key) = &config.stored_key {
            key.check_for(&name)?;
        }
        let mut session = Session::new(Config::Client(config.clone()), State::WaitServerHello);
        let step = WaitServerHello::send_hello(&config, &mut session, &name)?;
        session.enter(State::WaitServerHello);
        let handshake = ClientHandshake {
            config,
            name,
            step: Step::WaitServerHello(step),
        };
        Ok(Self(Connection::new(session, Box::new(handshake))))
    }

    /// Writes 0-RTT data, from the start until the server's answer ends the early epoch. `None`
    /// without a stored key and [`ClientConfig::max_early_data`].
    pub fn early_data(&mut self) -> Option<EarlyDataWriter<'_>> {
        self.0.early_data_writer()
    }
}

struct ClientHandshake {
    config: Arc<ClientConfig>,
    name: ServerName<'static>,
    step: Step,
}

/// Each state holds only the secrets that the rest of the handshake needs.
enum Step {
    WaitServerHello(WaitServerHello),
    WaitEncryptedExtensions(Encrypted),
    WaitCertificateOrRequest(WaitCertificate),
    WaitCertificate(WaitCertificate),
    WaitKemEncapsulation(MutualFull),
    WaitKemEncapsulationPdk(MutualPdk),
    WaitFinished(Finishing),
    Connected,
    Failed,
}

impl Step {
    fn state(&self) -> State {
        match self {
            Self::WaitServerHello(_) => State::WaitServerHello,
            Self::WaitEncryptedExtensions(_) => State::WaitEncryptedExtensions,
            Self::WaitCertificateOrRequest(_) => State::WaitCertificateOrRequest,
            Self::WaitCertificate(_) => State::WaitCertificate,
            Self::WaitKemEncapsulation(_) | Self::WaitKemEncapsulationPdk(_) => {
                State::WaitKemEncapsulation
            }
            Self::WaitFinished(_) => State::WaitFinished,
            Self::Connected => State::Connected,
            Self::Failed => State::Failed,
        }
    }
}

impl Handshake for ClientHandshake {
    fn handle(&mut self, session: &mut Session, message: Message<'_>) -> Result<(), Error> {
        let config = &*self.config;
        self.step = match (
            core::mem::replace(&mut self.step, Step::Failed),
            message.kind,
        ) {
            (Step::WaitServerHello(step), Kind::ServerHello) => {
                step.on_server_hello(config, session, message)
            }
            (Step::WaitEncryptedExtensions(step), Kind::EncryptedExtensions) => {
                step.on_extensions(config, session, message)
            }
            (Step::WaitCertificateOrRequest(step), Kind::CertificateRequest) => {
                step.on_request(config, message)
            }
            (
                Step::WaitCertificateOrRequest(step) | Step::WaitCertificate(step),
                Kind::Certificate,
            ) => step.on_certificate(config, session, &self.name, message),
            (Step::WaitKemEncapsulation(step), Kind::KemEncapsulation) => {
                step.on_encapsulation(session, message)
            }
            (Step::WaitKemEncapsulationPdk(step), Kind::KemEncapsulation) => {
                step.on_encapsulation(session, message)
            }
            (Step::WaitFinished(step), Kind::Finished) => step.on_finished(session, message),
            (step, _) if planted!(config.common, IgnoreUnexpectedMessage) => Ok(step),
            _ => Err(message.out_of_order()),
        }?;
        session.enter(self.step.state());
        Ok(())
    }
}
