//! The server: from [`State::WaitClientHello`], one [`step`] for each handshake message received.

pub mod answer;
pub mod finish;
pub mod hello;
pub mod identity;
pub mod negotiation;
pub mod stored_key;

use crate::alert::{Refusal, refused_message};
use crate::base::copy;
use crate::base::list::List;
use crate::connected::Connection;
use crate::crypto::{Crypto, Encapsulation, Identity, message_type};
use crate::handshake::Progress;
use crate::message::{
    CERTIFICATE, CLIENT_HELLO, ClientHello, END_OF_EARLY_DATA, FINISHED, Message,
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
    /// The most certificates in a client's chain.
    pub max_chain_length: usize,
    /// A client that lists none of these KEMs does not speak KEMTLS. They choose only an alert.
    pub known_schemes: List<u16>,
    pub protocols: List<B>,
    /// Whether a client that has stored one of our keys gets PDK.
    pub accept_stored_key: bool,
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
    /// For a full handshake.
    pub identity: Option<Identity<B>>,
    /// The identity whose key the client has stored.
    pub stored_identity: Option<Identity<B>>,
    pub protocol: Option<B>,
}

/// A HelloRetryRequest that was sent.
#[cfg_attr(not(hax), derive(Clone, Debug, PartialEq, Eq))]
pub struct Retry<B> {
    pub first_hello: ClientHello<B>,
    /// Ends with HelloRetryRequest.
    pub transcript: B,
    pub suite: u16,
    pub group: u16,
    pub cookie: Option<B>,
}

/// A ClientHello that is acceptable, and not yet answered.
#[cfg_attr(not(hax), derive(Clone, Debug, PartialEq, Eq))]
pub struct Pending<B> {
    pub hello: ClientHello<B>,
    /// Its bytes, for the replay filter.
    pub raw: B,
    /// Ends with that ClientHello.
    pub transcript: B,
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
    /// With `exp master`.
    WaitEndOfEarlyData(Progress<B>, B),
    /// With `exp master` in PDK, where the server's Finished comes first.
    WaitFinished(Progress<B>, Option<B>),
    Connected(Connection<B>),
    Failed(Refusal),
}

pub type Transition<B> = Result<(State<B>, List<Output<B>>), Refusal>;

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
        None => Err(refuse(&config.profile, &state, message_type(c, raw))),
    };
    match transition {
        Ok(next) => next,
        Err(refusal) => (State::Failed(refusal), List::empty()),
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
            stored_key::read_early_certificate(
                c,
                config,
                randomness,
                pending,
                known,
                certificate,
                raw,
            )
        }
        (
            State::WaitKemEncapsulation(progress, identity),
            Message::KemEncapsulation(encapsulation),
        ) => finish::S2_decapsulate(c, config, progress, &identity, &encapsulation, raw),
        (State::WaitCertificate(progress), Message::Certificate(certificate)) => {
            finish::read_certificate(c, config, randomness, progress, certificate, raw)
        }
        (State::WaitEndOfEarlyData(progress, exporter), Message::EndOfEarlyData) => {
            Ok(finish::end_early_data(c, progress, exporter, raw))
        }
        (State::WaitFinished(progress, None), Message::Finished(verify_data)) => {
            finish::S4_confirm_client(c, config, progress, &verify_data, raw)
        }
        (State::WaitFinished(progress, Some(exporter)), Message::Finished(verify_data)) => {
            finish::S2P_confirm_client(c, config, progress, exporter, &verify_data, raw)
        }
        (State::Failed(refusal), _) => Err(refusal),
        _ => Err(refused_message(message_type(c, raw), false)),
    }
}

/// For a message that does not decode.
fn refuse<B>(profile: &Profile, state: &State<B>, sent: u8) -> Refusal {
    match state {
        State::WaitClientHello => refused_message(sent, sent == CLIENT_HELLO),
        State::WaitSecondClientHello(_) => refused_message(sent, sent == CLIENT_HELLO),
        State::WaitEarlyCertificate(_, _) => refused_message(sent, sent == CERTIFICATE),
        State::WaitKemEncapsulation(_, _) => {
            refused_message(sent, sent == profile.kem_encapsulation_type)
        }
        State::WaitCertificate(_) => refused_message(sent, sent == CERTIFICATE),
        State::WaitEndOfEarlyData(_, _) => refused_message(sent, sent == END_OF_EARLY_DATA),
        State::WaitFinished(_, _) => refused_message(sent, sent == FINISHED),
        State::Connected(_) => refused_message(sent, false),
        State::Failed(refusal) => copy(refusal),
    }
}

pub fn authenticates_clients<B>(config: &Config<B>) -> bool {
    !matches!(config.client_auth, ClientAuth::Off)
}

pub fn requires_client_auth<B>(config: &Config<B>) -> bool {
    matches!(config.client_auth, ClientAuth::Required)
}

/// Whether 0-RTT data is arriving, and came with no certificate.
pub fn has_anonymous_early_data<B>(state: &State<B>) -> bool {
    match state {
        State::WaitEndOfEarlyData(progress, _) => !progress.session.client_authenticated,
        _ => false,
    }
}
