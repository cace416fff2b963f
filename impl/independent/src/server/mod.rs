//! The server's state machine.

mod authenticate;
mod hello;
mod negotiate;

use alloc::{boxed::Box, sync::Arc};

use self::authenticate::{Finishing, WaitCertificate, WaitKemEncapsulation};
use self::hello::{StoredKeyHello, on_client_hello};
use self::negotiate::Retry;
use crate::connection::wraps_connection;
use crate::keys::{TrafficSecret, Transcript};
use crate::messages::{Kind, Message};
use crate::receive::Handshake;
use crate::session::{Config, Session};
use crate::{Connection, Error, ServerConfig, State};

/// The server's end of a connection. Its methods are those of [`Connection`].
#[derive(Debug)]
pub struct ServerConnection(Connection);

wraps_connection!(ServerConnection);

impl ServerConnection {
    /// Waits for a ClientHello.
    pub fn new(config: Arc<ServerConfig>) -> Result<Self, Error> {
        config.check()?;
        let session = Session::new(Config::Server(config.clone()), State::WaitClientHello);
        let handshake = ServerHandshake {
            config,
            step: Step::WaitClientHello,
        };
        Ok(Self(Connection::new(session, Box::new(handshake))))
    }
}

struct ServerHandshake {
    config: Arc<ServerConfig>,
    step: Step,
}

/// Each state holds only the secrets that the rest of the handshake needs.
enum Step {
    WaitClientHello,
    WaitSecondClientHello(Retry, Transcript),
    WaitEarlyCertificate(Box<StoredKeyHello>),
    WaitKemEncapsulation(WaitKemEncapsulation),
    WaitCertificate(WaitCertificate),
    /// With `c hs traffic`, which follows the 0-RTT data.
    WaitEndOfEarlyData(Finishing, TrafficSecret),
    WaitFinished(Finishing),
    Connected,
    Failed,
}

impl Step {
    fn state(&self) -> State {
        match self {
            Self::WaitClientHello => State::WaitClientHello,
            Self::WaitSecondClientHello(..) => State::WaitSecondClientHello,
            Self::WaitEarlyCertificate(_) => State::WaitEarlyCertificate,
            Self::WaitKemEncapsulation(_) => State::WaitKemEncapsulation,
            Self::WaitCertificate(_) => State::WaitCertificate,
            Self::WaitEndOfEarlyData(..) => State::WaitEndOfEarlyData,
            Self::WaitFinished(_) => State::WaitFinished,
            Self::Connected => State::Connected,
            Self::Failed => State::Failed,
        }
    }
}

impl Handshake for ServerHandshake {
    fn handle(&mut self, session: &mut Session, message: Message<'_>) -> Result<(), Error> {
        let config = &*self.config;
        self.step = match (
            core::mem::replace(&mut self.step, Step::Failed),
            message.kind,
        ) {
            (Step::WaitClientHello, Kind::ClientHello) => {
                on_client_hello(config, session, None, message)
            }
            (Step::WaitSecondClientHello(retry, transcript), Kind::ClientHello) => {
                on_client_hello(config, session, Some((retry, transcript)), message)
            }
            (Step::WaitEarlyCertificate(step), Kind::Certificate) => {
                step.on_early_certificate(config, session, message)
            }
            (Step::WaitKemEncapsulation(step), Kind::KemEncapsulation) => {
                step.on_encapsulation(config, session, message)
            }
            (Step::WaitCertificate(step), Kind::Certificate) => {
                step.on_certificate(config, session, message)
            }
            (Step::WaitEndOfEarlyData(step, key), Kind::EndOfEarlyData) => {
                step.on_end_of_early_data(session, key, message)
            }
            (Step::WaitFinished(step), Kind::Finished) => step.on_finished(session, message),
            (step, _) if planted!(config.common, IgnoreUnexpectedMessage) => Ok(step),
            _ => Err(message.out_of_order()),
        }?;
        session.enter(self.step.state());
        Ok(())
    }
}
