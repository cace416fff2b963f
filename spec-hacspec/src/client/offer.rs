//! What the client offers: ClientHello, and in PDK the early records.

use super::{Config, Offer, Randomness, State, Transition};
use crate::alert::{Refusal, internal_error, is_present, present};
use crate::authentication::certificate_message;
use crate::base::bytes::Bytes;
use crate::base::copy;
use crate::base::list::{Entry, List, codes, first};
use crate::crypto::{Crypto, Encapsulation, Identity, KeyPair, PublicKey, empty, valid};
use crate::extension::{
    ALPN, Body, EARLY_DATA, KEY_SHARE, SERVER_NAME, SUPPORTED_GROUPS, SUPPORTED_VERSIONS,
    StoredKey, algorithm_extensions, cookie_extension, extension,
};
use crate::handshake::{accept, early_data_key, early_handshake_key, encode};
use crate::key_schedule::{Role, encapsulate_to, hash};
use crate::message::{ClientHello, Message};
use crate::output::{Epoch, Output, SecretName};
use crate::profile::{Profile, TLS_1_2, TLS_1_3};

/// ClientHello; in PDK also the early Certificate and the key for 0-RTT data.
pub fn C1_send_hello<B: Clone, C: Crypto<B>>(
    c: &C,
    config: &Config<B>,
    randomness: &Randomness<B>,
) -> Transition<B> {
    let suite = first_suite(config)?;
    let group = *present(first(&config.groups), internal_error("no group is enabled"))?;
    let share = generate_share(c, group, &randomness.key_share_seed)?;
    let stored = encapsulate_to_stored_key(c, config, &randomness.stored_key_coins)?;
    let early_auth = is_present(&stored) && config.early_auth && is_present(&config.identity);
    let early_data = is_present(&stored) && config.early_data;

    let extensions = hello_extensions(c, config, None, group, &share, &stored)
        .push_if(
            early_auth,
            extension(config.profile.early_auth, Body::Empty),
        )
        .push_if(early_data, extension(EARLY_DATA, Body::Empty));
    let offered = codes(&extensions);
    let hello = encode_hello(c, config, randomness, extensions)?;
    let (early_certificate, certificate_outputs) =
        offer_early_certificate(c, config, early_auth, suite, &stored, &hello)?;

    let outputs = accept_stored_secret(&stored)
        .push(Output::Send(Epoch::Plaintext, copy(&hello)))
        .push_if(
            config.compatibility_mode && (early_auth || early_data),
            Output::SendChangeCipherSpec,
        )
        .concat(certificate_outputs)
        .concat(offer_early_data(c, early_data, suite, &stored, &hello));
    let offer = Offer {
        hello,
        extensions: offered,
        group,
        share,
        stored,
        early_certificate,
        early_data,
        retry: None,
    };
    Ok((State::WaitServerHello(offer), outputs))
}

/// P9: early records go under it.
pub fn first_suite<B>(config: &Config<B>) -> Result<u16, Refusal> {
    let suite = present(
        first(&config.suites),
        internal_error("no cipher suite is enabled"),
    )?;
    Ok(*suite)
}

pub fn generate_share<B, C: Crypto<B>>(c: &C, group: u16, seed: &B) -> Result<KeyPair<B>, Refusal> {
    present(
        c.generate_share(group, seed),
        internal_error("no key share can be made"),
    )
}

fn encapsulate_to_stored_key<B, C: Crypto<B>>(
    c: &C,
    config: &Config<B>,
    coins: &B,
) -> Result<Option<Encapsulation<B>>, Refusal> {
    match &config.stored_key {
        Some(key) => encapsulate_to_key(c, &config.profile, key, coins),
        None => Ok(None),
    }
}

fn encapsulate_to_key<B, C: Crypto<B>>(
    c: &C,
    profile: &Profile,
    key: &PublicKey<B>,
    coins: &B,
) -> Result<Option<Encapsulation<B>>, Refusal> {
    let stored = valid(
        encapsulate_to(c, profile, &Role::Server, key, coins),
        internal_error("the stored key is invalid"),
    )?;
    Ok(Some(stored))
}

fn accept_stored_secret<B: Clone>(stored: &Option<Encapsulation<B>>) -> List<Output<B>> {
    match stored {
        Some(stored) => List::of(accept(SecretName::SSs, &stored.secret)),
        None => List::empty(),
    }
}

/// P14: nothing else tells the holder of a stored key whom the client meant.
pub fn names_the_server<B>(config: &Config<B>) -> bool {
    !config.by_address && (config.send_server_name || is_present(&config.stored_key))
}

/// The extensions of both hellos. P13: `stored_auth_key` is the same in each.
pub fn hello_extensions<B: Clone, C: Crypto<B>>(
    c: &C,
    config: &Config<B>,
    cookie: Option<&B>,
    group: u16,
    share: &KeyPair<B>,
    stored: &Option<Encapsulation<B>>,
) -> List<Entry<Body<B>>> {
    let shares = List::of(Entry {
        code: group,
        value: copy(&share.public_key),
    });
    let stored_auth_key = match (&config.stored_key, stored) {
        (Some(key), Some(stored)) => {
            let body = StoredKey {
                fingerprint: c.fingerprint(key),
                ciphertext: copy(&stored.ciphertext),
            };
            List::of(extension(
                config.profile.stored_auth_key,
                Body::StoredKey(body),
            ))
        }
        _ => List::empty(),
    };
    List::empty()
        .push_if(
            names_the_server(config),
            extension(SERVER_NAME, Body::HostName(copy(&config.server_name))),
        )
        .push(extension(
            SUPPORTED_GROUPS,
            Body::Codes(copy(&config.groups)),
        ))
        .concat(algorithm_extensions(&config.schemes, &config.ca_schemes))
        .push_if(
            !config.protocols.is_empty(),
            extension(ALPN, Body::Protocols(copy(&config.protocols))),
        )
        .push(extension(
            SUPPORTED_VERSIONS,
            Body::Versions(List::of(TLS_1_3)),
        ))
        .concat(cookie_extension(cookie))
        .push(extension(KEY_SHARE, Body::KeyShares(shares)))
        .concat(stored_auth_key)
}

pub fn session_id<B: Clone, C: Crypto<B>>(
    c: &C,
    config: &Config<B>,
    randomness: &Randomness<B>,
) -> B {
    if config.compatibility_mode {
        copy(&randomness.session_id)
    } else {
        empty(c)
    }
}

pub fn encode_hello<B: Clone, C: Crypto<B>>(
    c: &C,
    config: &Config<B>,
    randomness: &Randomness<B>,
    extensions: List<Entry<Body<B>>>,
) -> Result<B, Refusal> {
    let hello = ClientHello {
        legacy_version: TLS_1_2,
        random: copy(&randomness.random),
        session_id: session_id(c, config, randomness),
        suites: copy(&config.suites),
        compression_methods: c.literal(&Bytes::of_u8(0)),
        extensions,
    };
    encode(c, &config.profile, &Message::ClientHello(hello))
}

fn offer_early_certificate<B: Clone, C: Crypto<B>>(
    c: &C,
    config: &Config<B>,
    offered: bool,
    suite: u16,
    stored: &Option<Encapsulation<B>>,
    hello: &B,
) -> Result<(Option<B>, List<Output<B>>), Refusal> {
    match (offered, stored, &config.identity) {
        (true, Some(stored), Some(identity)) => {
            send_early_certificate(c, &config.profile, identity, suite, &stored.secret, hello)
        }
        _ => Ok((None, List::empty())),
    }
}

/// P9: under `c e hs traffic`, with the first suite.
fn send_early_certificate<B: Clone, C: Crypto<B>>(
    c: &C,
    profile: &Profile,
    identity: &Identity<B>,
    suite: u16,
    ss_s: &B,
    hello: &B,
) -> Result<(Option<B>, List<Output<B>>), Refusal> {
    let certificate = encode(c, profile, &certificate_message(c, &identity.chain))?;
    let (key, accepted) = early_handshake_key(c, suite, ss_s, &hash(c, suite, hello));
    let outputs = accepted
        .push(Output::WriteKey(key))
        .push(Output::Send(Epoch::EarlyHandshake, copy(&certificate)));
    Ok((Some(certificate), outputs))
}

fn offer_early_data<B: Clone, C: Crypto<B>>(
    c: &C,
    offered: bool,
    suite: u16,
    stored: &Option<Encapsulation<B>>,
    hello: &B,
) -> List<Output<B>> {
    match (offered, stored) {
        (true, Some(stored)) => {
            let (key, accepted) = early_data_key(c, suite, &stored.secret, &hash(c, suite, hello));
            accepted.push(Output::WriteKey(key))
        }
        _ => List::empty(),
    }
}
