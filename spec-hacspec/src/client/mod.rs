//! The client: [`start`], then one [`step`] for each handshake message received.

pub mod finish;
pub mod hello;
pub mod offer;
pub mod parameters;

use crate::alert::{Refusal, refused_message};
use crate::base::copy;
use crate::base::list::List;
use crate::connected::Connection;
use crate::crypto::{Crypto, Encapsulation, Identity, KeyPair, PublicKey, message_type};
use crate::handshake::Progress;
use crate::message::{
    CERTIFICATE, CERTIFICATE_REQUEST, ENCRYPTED_EXTENSIONS, FINISHED, Message, SERVER_HELLO,
};
use crate::output::Output;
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
    /// The most certificates in the server's chain.
    pub max_chain_length: usize,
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
    /// The latest ClientHello. It cannot be hashed until the server has chosen the hash.
    pub hello: B,
    /// The types of that ClientHello's extensions.
    pub extensions: List<u16>,
    pub group: u16,
    pub share: KeyPair<B>,
    /// The encapsulation to the stored key.
    pub stored: Option<Encapsulation<B>>,
    /// P10: it joins the transcript only if the server accepts it.
    pub early_certificate: Option<B>,
    pub early_data: bool,
    pub retry: Option<Retry<B>>,
}

/// A HelloRetryRequest that was answered.
#[cfg_attr(not(hax), derive(Clone, Debug, PartialEq, Eq))]
pub struct Retry<B> {
    pub suite: u16,
    /// Ends with HelloRetryRequest.
    pub transcript: B,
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
    WaitFinished(Progress<B>),
    Connected(Connection<B>),
    Failed(Refusal),
}

pub type Transition<B> = Result<(State<B>, List<Output<B>>), Refusal>;

pub fn start<B: Clone, C: Crypto<B>>(
    c: &C,
    config: &Config<B>,
    randomness: &Randomness<B>,
) -> (State<B>, List<Output<B>>) {
    settle(offer::C1_send_hello(c, config, randomness))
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
        None => Err(refuse(&config.profile, &state, message_type(c, raw))),
    })
}

/// A step that fails has no other effect.
fn settle<B>(transition: Transition<B>) -> (State<B>, List<Output<B>>) {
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
            finish::C2_encapsulate_to_server(
                c,
                config,
                randomness,
                progress,
                None,
                certificate,
                raw,
            )
        }
        (State::WaitCertificate(progress, schemes), Message::Certificate(certificate)) => {
            let request = Some(schemes);
            finish::C2_encapsulate_to_server(
                c,
                config,
                randomness,
                progress,
                request,
                certificate,
                raw,
            )
        }
        (State::WaitKemEncapsulation(progress), Message::KemEncapsulation(encapsulation)) => {
            finish::read_encapsulation(c, config, progress, &encapsulation, raw)
        }
        (State::WaitFinished(progress), Message::Finished(verify_data)) => {
            if progress.session.stored_key_accepted {
                finish::C2P_confirm_server(c, config, progress, &verify_data, raw)
            } else {
                finish::C4_confirm_server(c, config, progress, &verify_data, raw)
            }
        }
        (State::Failed(refusal), _) => Err(refusal),
        _ => Err(refused_message(message_type(c, raw), false)),
    }
}

/// For a message that does not decode.
fn refuse<B>(profile: &Profile, state: &State<B>, sent: u8) -> Refusal {
    match state {
        State::WaitServerHello(_) => refused_message(sent, sent == SERVER_HELLO),
        State::WaitEncryptedExtensions(_, _) => refused_message(sent, sent == ENCRYPTED_EXTENSIONS),
        State::WaitCertificateOrRequest(_) => {
            refused_message(sent, sent == CERTIFICATE || sent == CERTIFICATE_REQUEST)
        }
        State::WaitCertificate(_, _) => refused_message(sent, sent == CERTIFICATE),
        State::WaitKemEncapsulation(_) => {
            refused_message(sent, sent == profile.kem_encapsulation_type)
        }
        State::WaitFinished(_) => refused_message(sent, sent == FINISHED),
        State::Connected(_) => refused_message(sent, false),
        State::Failed(refusal) => copy(refusal),
    }
}
