//! The server: from [`State::WaitClientHello`], one [`step`] for each handshake message received.

pub mod answer;
pub mod finish;
pub mod hello;
pub mod identity;
pub mod negotiation;

use crate::alert::Alert;
use crate::base::copy;
use crate::base::list::List;
use crate::connected::{Connection, ServerSecrets, read_key_update};
use crate::crypto::{Crypto, Encapsulation};
use crate::handshake::{Identity, Progress};
use crate::message::{
    CERTIFICATE, CLIENT_HELLO, ClientHello, END_OF_EARLY_DATA, FINISHED, KEY_UPDATE, Message,
};
use crate::output::Output;
use crate::profile::Profile;

#[cfg_attr(not(hax), derive(Clone, Copy, Debug, PartialEq, Eq))]
pub enum ClientAuth {
    Off,
    Optional,
    Required,
}

/// Lists are in order of preference, but the client's order of suites prevails.
#[cfg_attr(not(hax), derive(Clone, Debug, PartialEq, Eq))]
pub struct Config<B> {
    pub profile: Profile,
    pub suites: List<u16>,
    pub groups: List<u16>,
    pub identities: List<Identity<B>>,
    pub client_auth: ClientAuth,
    /// `signature_algorithms`: the KEMs that a client may authenticate with.
    pub schemes: List<u16>,
    /// `signature_algorithms_cert`
    pub ca_schemes: List<u16>,
    pub protocols: List<B>,
    /// 0-RTT is on, and the replay filter does not object to this connection.
    pub early_data: bool,
    /// Whether HelloRetryRequest carries a cookie.
    pub send_cookie: bool,
}

#[cfg_attr(not(hax), derive(Clone, Debug, PartialEq, Eq))]
pub struct Randomness<B> {
    pub random: B,
    pub cookie: B,
    pub key_share_coins: B,
    pub auth_coins: B,
}

/// What the server takes from a ClientHello, but for the group.
#[cfg_attr(not(hax), derive(Clone, Debug, PartialEq, Eq))]
pub struct Choice<B> {
    pub suite: u16,
    /// P9: early records can be read only under the client's first suite.
    pub is_first_suite: bool,
    pub identity: Identity<B>,
    /// The identity whose key the client has stored.
    pub stored_identity: Option<Identity<B>>,
    pub protocol: Option<B>,
}

/// A HelloRetryRequest that was sent.
#[cfg_attr(not(hax), derive(Clone, Debug, PartialEq, Eq))]
pub struct Retry<B> {
    pub first_hello: ClientHello<B>,
    /// Ends with HelloRetryRequest.
    pub transcript: List<B>,
    pub suite: u16,
    pub group: u16,
    pub cookie: Option<B>,
}

/// A ClientHello that is acceptable, and not yet answered.
#[cfg_attr(not(hax), derive(Clone, Debug, PartialEq, Eq))]
pub struct Pending<B> {
    pub hello: ClientHello<B>,
    /// Ends with that ClientHello.
    pub transcript: List<B>,
    pub retried: bool,
    pub choice: Choice<B>,
    pub group: u16,
    /// The server's key share, and SSe.
    pub share: Encapsulation<B>,
}

/// A stored key that the server knows.
#[cfg_attr(not(hax), derive(Clone, Debug, PartialEq, Eq))]
pub struct KnownKey<B> {
    pub identity: Identity<B>,
    pub ss_s: B,
}

#[cfg_attr(not(hax), derive(Clone, Debug, PartialEq, Eq))]
pub enum State<B> {
    WaitClientHello,
    WaitSecondClientHello(Retry<B>),
    WaitEarlyCertificate(Pending<B>, KnownKey<B>),
    WaitKemEncapsulation(Progress<B>, Identity<B>),
    WaitCertificate(Progress<B>),
    WaitEndOfEarlyData(Progress<B>, ServerSecrets<B>),
    /// With `s ap traffic` in PDK, where the server's Finished comes first.
    WaitFinished(Progress<B>, Option<ServerSecrets<B>>),
    Connected(Connection<B>),
    Failed(Alert),
}

pub type Transition<B> = Result<(State<B>, List<Output<B>>), Alert>;

/// `raw` is one whole handshake message, received under the current read key. A step that fails
/// has no other effect.
pub fn step<B: Clone, C: Crypto<B>>(
    c: &C,
    config: &Config<B>,
    randomness: &Randomness<B>,
    state: State<B>,
    raw: &B,
) -> (State<B>, List<Output<B>>) {
    let transition = match c.decode(&config.profile, raw) {
        Some(message) => receive(c, config, randomness, state, message, raw),
        None => Err(refusal(&config.profile, &state, c.message_type(raw))),
    };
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
        (State::WaitClientHello, Message::ClientHello(hello)) => {
            hello::read_hello(c, config, randomness, hello, raw)
        }
        (State::WaitSecondClientHello(retry), Message::ClientHello(hello)) => {
            hello::read_second_hello(c, config, randomness, retry, hello, raw)
        }
        (State::WaitEarlyCertificate(pending, known), Message::Certificate(certificate)) => {
            answer::read_early_certificate(c, config, randomness, pending, known, &certificate, raw)
        }
        (
            State::WaitKemEncapsulation(progress, identity),
            Message::KemEncapsulation(encapsulation),
        ) => finish::decapsulate(c, config, progress, &identity, &encapsulation, raw),
        (State::WaitCertificate(progress), Message::Certificate(certificate)) => {
            finish::read_certificate(c, config, randomness, progress, &certificate, raw)
        }
        (State::WaitEndOfEarlyData(progress, server), Message::EndOfEarlyData) => {
            Ok(finish::end_early_data(progress, server, raw))
        }
        (State::WaitFinished(progress, None), Message::Finished(verify_data)) => {
            finish::confirm_client(c, config, progress, &verify_data, raw)
        }
        (State::WaitFinished(progress, Some(server)), Message::Finished(verify_data)) => {
            finish::confirm_stored_key_client(c, config, progress, server, &verify_data, raw)
        }
        (State::Connected(connection), Message::KeyUpdate(request)) => {
            update_keys(c, config, connection, request)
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
        State::WaitClientHello => message_type == CLIENT_HELLO,
        State::WaitSecondClientHello(_) => message_type == CLIENT_HELLO,
        State::WaitEarlyCertificate(_, _) => message_type == CERTIFICATE,
        State::WaitKemEncapsulation(_, _) => message_type == profile.kem_encapsulation_type,
        State::WaitCertificate(_) => message_type == CERTIFICATE,
        State::WaitEndOfEarlyData(_, _) => message_type == END_OF_EARLY_DATA,
        State::WaitFinished(_, _) => message_type == FINISHED,
        State::Connected(_) => message_type == KEY_UPDATE,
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

pub fn authenticates_clients<B>(config: &Config<B>) -> bool {
    !matches!(config.client_auth, ClientAuth::Off)
}

pub fn requires_client_auth<B>(config: &Config<B>) -> bool {
    matches!(config.client_auth, ClientAuth::Required)
}

/// Whether data that has arrived may go to the application. Anyone can send a client's certificate,
/// so 0-RTT data that came with one waits for that client's Finished, and is dropped without it.
pub fn may_deliver_data<B>(state: &State<B>) -> bool {
    match state {
        State::WaitEndOfEarlyData(progress, _) => !progress.session.client_authenticated,
        State::Connected(_) => true,
        _ => false,
    }
}
