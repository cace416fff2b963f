//! The client: [`start`], then one [`step`] for each handshake message received.

pub mod finish;
pub mod hello;
pub mod parameters;

use crate::alert::Alert;
use crate::base::copy;
use crate::base::list::List;
use crate::connected::{Connection, read_key_update};
use crate::crypto::{Crypto, Encapsulation, KeyPair, PublicKey};
use crate::handshake::{Identity, Progress};
use crate::message::{
    CERTIFICATE, CERTIFICATE_REQUEST, ENCRYPTED_EXTENSIONS, FINISHED, KEY_UPDATE, Message,
    NEW_SESSION_TICKET, SERVER_HELLO,
};
use crate::output::{Output, TrafficKey};
use crate::profile::Profile;

/// Lists are in order of preference.
#[cfg_attr(not(hax), derive(Clone, Debug, PartialEq, Eq))]
pub struct Config<B> {
    pub profile: Profile,
    pub suites: List<u16>,
    pub groups: List<u16>,
    /// `signature_algorithms`: the KEMs that the server may authenticate with.
    pub schemes: List<u16>,
    /// `signature_algorithms_cert`
    pub ca_schemes: List<u16>,
    /// The name that the server's certificate must have.
    pub server_name: B,
    /// That name is an IP address, which `server_name` cannot carry.
    pub by_address: bool,
    /// With a stored key it is sent in any case (P14).
    pub send_server_name: bool,
    pub protocols: List<B>,
    pub identity: Option<Identity<B>>,
    /// The server's key, which selects PDK.
    pub stored_key: Option<PublicKey<B>>,
    pub early_auth: bool,
    pub early_data: bool,
    /// RFC 9846, appendix E.4.
    pub compatibility_mode: bool,
}

#[cfg_attr(not(hax), derive(Clone, Debug, PartialEq, Eq))]
pub struct Randomness<B> {
    pub random: B,
    pub session_id: B,
    pub key_share_seed: B,
    pub retry_key_share_seed: B,
    pub auth_coins: B,
    pub stored_key_coins: B,
}

/// What the client has sent before ServerHello.
#[cfg_attr(not(hax), derive(Clone, Debug, PartialEq, Eq))]
pub struct Offer<B> {
    /// Ends with the latest ClientHello.
    pub transcript: List<B>,
    /// The types of that ClientHello's extensions.
    pub extensions: List<u16>,
    pub group: u16,
    pub share: KeyPair<B>,
    /// The encapsulation to the stored key.
    pub stored: Option<Encapsulation<B>>,
    /// P10: it joins the transcript only if the server accepts it.
    pub early_certificate: Option<B>,
    pub early_data: bool,
    /// The suite of a HelloRetryRequest.
    pub retry_suite: Option<u16>,
}

/// What EncryptedExtensions is checked against.
#[cfg_attr(not(hax), derive(Clone, Debug, PartialEq, Eq))]
pub struct Expectation {
    pub extensions: List<u16>,
    pub early_auth_accepted: bool,
    /// The write key is still `c e traffic`.
    pub writing_early_data: bool,
    /// ServerHello has not ruled 0-RTT out (P9, P11).
    pub early_data_possible: bool,
}

#[cfg_attr(not(hax), derive(Clone, Debug, PartialEq, Eq))]
pub enum State<B> {
    WaitServerHello(Offer<B>),
    WaitEncryptedExtensions(Progress<B>, Expectation),
    WaitCertificateOrRequest(Progress<B>),
    /// With the KEMs that CertificateRequest listed.
    WaitCertificate(Progress<B>, List<u16>),
    WaitKemEncapsulation(Progress<B>),
    /// With `c ap traffic` in the full handshake, where the client's Finished comes first.
    WaitFinished(Progress<B>, Option<TrafficKey<B>>),
    Connected(Connection<B>),
    Failed(Alert),
}

pub type Transition<B> = Result<(State<B>, List<Output<B>>), Alert>;

pub fn start<B: Clone, C: Crypto<B>>(
    c: &C,
    config: &Config<B>,
    randomness: &Randomness<B>,
) -> (State<B>, List<Output<B>>) {
    settle(hello::send_hello(c, config, randomness))
}

/// `raw` is one whole handshake message, received under the current read key.
pub fn step<B: Clone, C: Crypto<B>>(
    c: &C,
    config: &Config<B>,
    randomness: &Randomness<B>,
    state: State<B>,
    raw: &B,
) -> (State<B>, List<Output<B>>) {
    settle(match c.decode(&config.profile, raw) {
        Some(message) => receive(c, config, randomness, state, message, raw),
        None => Err(refusal(&config.profile, &state, c.message_type(raw))),
    })
}

/// A step that fails has no other effect.
fn settle<B>(transition: Transition<B>) -> (State<B>, List<Output<B>>) {
    match transition {
        Ok(next) => next,
        Err(alert) => (State::Failed(alert), List::empty()),
    }
}

fn receive<B: Clone, C: Crypto<B>>(
    c: &C,
    config: &Config<B>,
    randomness: &Randomness<B>,
    state: State<B>,
    message: Message<B>,
    raw: &B,
) -> Transition<B> {
    match (state, message) {
        (State::WaitServerHello(offer), Message::ServerHello(hello)) => {
            hello::read_hello(c, config, randomness, offer, &hello, raw)
        }
        (
            State::WaitEncryptedExtensions(progress, expectation),
            Message::EncryptedExtensions(extensions),
        ) => parameters::read_encrypted_extensions(
            c,
            config,
            progress,
            &expectation,
            &extensions,
            raw,
        ),
        (State::WaitCertificateOrRequest(progress), Message::CertificateRequest(request)) => {
            parameters::read_certificate_request(c, config, progress, &request, raw)
        }
        (State::WaitCertificateOrRequest(progress), Message::Certificate(certificate)) => {
            finish::encapsulate_to_server(c, config, randomness, progress, None, &certificate, raw)
        }
        (State::WaitCertificate(progress, schemes), Message::Certificate(certificate)) => {
            finish::encapsulate_to_server(
                c,
                config,
                randomness,
                progress,
                Some(schemes),
                &certificate,
                raw,
            )
        }
        (State::WaitKemEncapsulation(progress), Message::KemEncapsulation(encapsulation)) => {
            finish::read_encapsulation(c, config, progress, &encapsulation, raw)
        }
        (State::WaitFinished(progress, Some(write_key)), Message::Finished(verify_data)) => {
            finish::confirm_server(c, config, progress, write_key, &verify_data, raw)
        }
        (State::WaitFinished(progress, None), Message::Finished(verify_data)) => {
            finish::confirm_stored_key_server(c, config, progress, &verify_data, raw)
        }
        (State::Connected(connection), Message::KeyUpdate(request)) => {
            update_keys(c, config, connection, request)
        }
        (State::Connected(connection), Message::NewSessionTicket(_)) => {
            Ok((State::Connected(connection), List::empty()))
        }
        (State::Failed(alert), _) => Err(alert),
        _ => Err(Alert::UnexpectedMessage),
    }
}

fn update_keys<B: Clone, C: Crypto<B>>(
    c: &C,
    config: &Config<B>,
    connection: Connection<B>,
    request: u8,
) -> Transition<B> {
    let (connection, outputs) = read_key_update(c, &config.profile, connection, request)?;
    Ok((State::Connected(connection), outputs))
}

/// The alert for a message that does not decode.
fn refusal<B>(profile: &Profile, state: &State<B>, message_type: u8) -> Alert {
    let expected = match state {
        State::WaitServerHello(_) => message_type == SERVER_HELLO,
        State::WaitEncryptedExtensions(_, _) => message_type == ENCRYPTED_EXTENSIONS,
        State::WaitCertificateOrRequest(_) => {
            message_type == CERTIFICATE || message_type == CERTIFICATE_REQUEST
        }
        State::WaitCertificate(_, _) => message_type == CERTIFICATE,
        State::WaitKemEncapsulation(_) => message_type == profile.kem_encapsulation_type,
        State::WaitFinished(_, _) => message_type == FINISHED,
        State::Connected(_) => message_type == KEY_UPDATE || message_type == NEW_SESSION_TICKET,
        State::Failed(_) => false,
    };
    match state {
        State::Failed(alert) => copy(alert),
        _ => {
            if expected {
                Alert::DecodeError
            } else {
                Alert::UnexpectedMessage
            }
        }
    }
}
