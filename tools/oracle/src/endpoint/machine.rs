//! Either of the specification's two state machines, with its inputs.

use std::mem::replace;

use kemtls_spec::alert::Alert;
use kemtls_spec::base::list::List;
use kemtls_spec::connected::send_key_update;
use kemtls_spec::crypto::Crypto;
use kemtls_spec::handshake::Session;
use kemtls_spec::message::{
    CERTIFICATE, CLIENT_HELLO, END_OF_EARLY_DATA, FINISHED, KEY_UPDATE, SERVER_HELLO,
};
use kemtls_spec::output::Output;
use kemtls_spec::{client, server};

use crate::{Bytes, ClientConfig, ClientRandomness, ServerConfig, ServerRandomness};

type Outputs = List<Output<Bytes>>;

#[derive(Clone)]
pub enum Machine {
    Client(Box<(ClientConfig, ClientRandomness, client::State<Bytes>)>),
    Server(Box<(ServerConfig, ServerRandomness, server::State<Bytes>)>),
}

impl Machine {
    pub fn step(&mut self, crypto: &impl Crypto<Bytes>, message: &Bytes) -> Result<Outputs, Alert> {
        match self {
            Self::Client(parts) => {
                let (config, randomness, state) = &mut **parts;
                let current = replace(state, client::State::Failed(Alert::InternalError));
                match client::step(crypto, config, randomness, current, message) {
                    (client::State::Failed(alert), _) => Err(alert),
                    (next, outputs) => {
                        *state = next;
                        Ok(outputs)
                    }
                }
            }
            Self::Server(parts) => {
                let (config, randomness, state) = &mut **parts;
                let current = replace(state, server::State::Failed(Alert::InternalError));
                match server::step(crypto, config, randomness, current, message) {
                    (server::State::Failed(alert), _) => Err(alert),
                    (next, outputs) => {
                        *state = next;
                        Ok(outputs)
                    }
                }
            }
        }
    }

    /// `None` unless connected.
    pub fn update_keys(
        &mut self,
        crypto: &impl Crypto<Bytes>,
        request_update: bool,
    ) -> Option<Outputs> {
        let (profile, connection) = match self {
            Self::Client(parts) => match &mut **parts {
                (config, _, client::State::Connected(connection)) => (&config.profile, connection),
                _ => return None,
            },
            Self::Server(parts) => match &mut **parts {
                (config, _, server::State::Connected(connection)) => (&config.profile, connection),
                _ => return None,
            },
        };
        let (updated, outputs) =
            send_key_update(crypto, profile, connection.clone(), request_update).ok()?;
        *connection = updated;
        Some(outputs)
    }

    pub fn may_deliver_data(&self) -> bool {
        match self {
            Self::Client(_) => true,
            Self::Server(parts) => server::may_deliver_data(&parts.2),
        }
    }

    pub fn state_name(&self) -> &'static str {
        match self {
            Self::Client(parts) => match parts.2 {
                client::State::WaitServerHello(_) => "WaitServerHello",
                client::State::WaitEncryptedExtensions(..) => "WaitEncryptedExtensions",
                client::State::WaitCertificateOrRequest(_) => "WaitCertificateOrRequest",
                client::State::WaitCertificate(..) => "WaitCertificate",
                client::State::WaitKemEncapsulation(_) => "WaitKemEncapsulation",
                client::State::WaitFinished(..) => "WaitFinished",
                client::State::Connected(_) => "Connected",
                client::State::Failed(_) => "Failed",
            },
            Self::Server(parts) => match parts.2 {
                server::State::WaitClientHello => "WaitClientHello",
                server::State::WaitSecondClientHello(_) => "WaitSecondClientHello",
                server::State::WaitEarlyCertificate(..) => "WaitEarlyCertificate",
                server::State::WaitKemEncapsulation(..) => "WaitKemEncapsulation",
                server::State::WaitCertificate(_) => "WaitCertificate",
                server::State::WaitEndOfEarlyData(..) => "WaitEndOfEarlyData",
                server::State::WaitFinished(..) => "WaitFinished",
                server::State::Connected(_) => "Connected",
                server::State::Failed(_) => "Failed",
            },
        }
    }

    pub fn session(&self) -> Option<&Session<Bytes>> {
        use {client::State as C, server::State as S};
        match self {
            Self::Client(parts) => match &parts.2 {
                C::WaitServerHello(_) | C::Failed(_) => None,
                C::WaitEncryptedExtensions(progress, _)
                | C::WaitCertificateOrRequest(progress)
                | C::WaitCertificate(progress, _)
                | C::WaitKemEncapsulation(progress)
                | C::WaitFinished(progress, _) => Some(&progress.session),
                C::Connected(connection) => Some(&connection.session),
            },
            Self::Server(parts) => match &parts.2 {
                S::WaitClientHello
                | S::WaitSecondClientHello(_)
                | S::WaitEarlyCertificate(..)
                | S::Failed(_) => None,
                S::WaitKemEncapsulation(progress, _)
                | S::WaitCertificate(progress)
                | S::WaitEndOfEarlyData(progress, _)
                | S::WaitFinished(progress, _) => Some(&progress.session),
                S::Connected(connection) => Some(&connection.session),
            },
        }
    }

    /// Whether the peer changes its key after a message of this type (RFC 9846, section 5.1).
    pub fn ends_epoch(&self, message_type: u8) -> bool {
        let by_role = match self {
            Self::Client(_) => message_type == CERTIFICATE,
            Self::Server(parts) => match parts.2 {
                server::State::WaitEarlyCertificate(..) => message_type == CERTIFICATE,
                _ => message_type == parts.0.profile.kem_encapsulation_type,
            },
        };
        by_role
            || [
                CLIENT_HELLO,
                SERVER_HELLO,
                END_OF_EARLY_DATA,
                FINISHED,
                KEY_UPDATE,
            ]
            .contains(&message_type)
    }
}
