//! The client's hellos, and the server's answers to them.

use super::{Config, Expectation, Offer, Randomness, State, Transition};
use crate::alert::{Alert, is_present, present, require};
use crate::authentication::certificate_message;
use crate::base::bytes::Bytes;
use crate::base::copy;
use crate::base::list::{Entry, List, codes, contains, is_subset, split_first};
use crate::crypto::{Crypto, Encapsulation, KeyPair, PublicKey, empty};
use crate::extension::{
    ALPN, Body, COOKIE, EARLY_DATA, KEY_SHARE, Place, SERVER_NAME, SUPPORTED_GROUPS,
    SUPPORTED_VERSIONS, StoredKey, algorithm_extensions, cookie, cookie_extension, extension, has,
    key_share, permitted, selected,
};
use crate::handshake::{
    Identity, Session, accept, early_data_key, early_handshake_key, encode, enter_handshake,
    message_hash, require_distinct,
};
use crate::key_schedule::{Role, encapsulate_to, zero};
use crate::message::{ClientHello, Message, ServerHello, retry_random};
use crate::output::{Epoch, Output, SecretName};
use crate::profile::{Profile, TLS_1_2, TLS_1_3};

/// C1_send_hello: ClientHello; in PDK also the early Certificate and the key for 0-RTT data.
pub fn send_hello<B: Clone, C: Crypto<B>>(
    c: &C,
    config: &Config<B>,
    randomness: &Randomness<B>,
) -> Transition<B> {
    let (suite, _) = present(split_first(&config.suites), Alert::InternalError)?;
    let (group, _) = present(split_first(&config.groups), Alert::InternalError)?;
    let share = present(
        c.generate_share(group, &randomness.key_share_seed),
        Alert::InternalError,
    )?;
    let stored = encapsulate_to_stored_key(c, config, &randomness.stored_key_coins)?;
    let early_auth = is_present(&stored) && config.early_auth && is_present(&config.identity);
    let early_data = is_present(&stored) && config.early_data;

    let extensions = hello_extensions(c, config, &None, group, &share, &stored)
        .push_if(
            early_auth,
            extension(config.profile.early_auth, Body::Empty),
        )
        .push_if(early_data, extension(EARLY_DATA, Body::Empty));
    let hello = encode_hello(c, config, randomness, &extensions)?;
    let transcript = List::of(copy(&hello));
    let (early_certificate, certificate_outputs) =
        offer_early_certificate(c, config, early_auth, suite, &stored, &transcript)?;

    let outputs = accept_stored_secret(&stored)
        .push(Output::Send(Epoch::Plaintext, hello))
        .push_if(
            config.compatibility_mode && (early_auth || early_data),
            Output::SendChangeCipherSpec,
        )
        .concat(certificate_outputs)
        .concat(offer_early_data(c, early_data, suite, &stored, &transcript));
    let offer = Offer {
        transcript,
        extensions: codes(&extensions),
        group,
        share,
        stored,
        early_certificate,
        early_data,
        retry_suite: None,
    };
    Ok((State::WaitServerHello(offer), outputs))
}

fn encapsulate_to_stored_key<B, C: Crypto<B>>(
    c: &C,
    config: &Config<B>,
    coins: &B,
) -> Result<Option<Encapsulation<B>>, Alert> {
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
) -> Result<Option<Encapsulation<B>>, Alert> {
    let stored = present(
        encapsulate_to(c, profile, &Role::Server, key, coins),
        Alert::InternalError,
    )?;
    Ok(Some(stored))
}

fn accept_stored_secret<B: Clone>(stored: &Option<Encapsulation<B>>) -> List<Output<B>> {
    match stored {
        Some(stored) => accept(SecretName::SSs, &stored.secret),
        None => List::empty(),
    }
}

/// P14: nothing else tells the holder of a stored key whom the client meant.
fn names_the_server<B>(config: &Config<B>) -> bool {
    !config.by_address && (config.send_server_name || is_present(&config.stored_key))
}

/// The extensions of both hellos. P13: `stored_auth_key` is the same in each.
fn hello_extensions<B: Clone, C: Crypto<B>>(
    c: &C,
    config: &Config<B>,
    cookie: &Option<B>,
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

fn session_id<B: Clone, C: Crypto<B>>(c: &C, config: &Config<B>, randomness: &Randomness<B>) -> B {
    if config.compatibility_mode {
        copy(&randomness.session_id)
    } else {
        empty(c)
    }
}

fn encode_hello<B: Clone, C: Crypto<B>>(
    c: &C,
    config: &Config<B>,
    randomness: &Randomness<B>,
    extensions: &List<Entry<Body<B>>>,
) -> Result<B, Alert> {
    let hello = ClientHello {
        legacy_version: TLS_1_2,
        random: copy(&randomness.random),
        session_id: session_id(c, config, randomness),
        suites: copy(&config.suites),
        compression_methods: c.literal(&Bytes::of_u8(0)),
        extensions: copy(extensions),
    };
    encode(c, &config.profile, &Message::ClientHello(hello))
}

fn offer_early_certificate<B: Clone, C: Crypto<B>>(
    c: &C,
    config: &Config<B>,
    offered: bool,
    suite: u16,
    stored: &Option<Encapsulation<B>>,
    hello: &List<B>,
) -> Result<(Option<B>, List<Output<B>>), Alert> {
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
    hello: &List<B>,
) -> Result<(Option<B>, List<Output<B>>), Alert> {
    let certificate = encode(c, profile, &certificate_message(c, &identity.chain))?;
    let (key, accepted) = early_handshake_key(c, suite, ss_s, hello);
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
    hello: &List<B>,
) -> List<Output<B>> {
    match (offered, stored) {
        (true, Some(stored)) => {
            let (key, accepted) = early_data_key(c, suite, &stored.secret, hello);
            accepted.push(Output::WriteKey(key))
        }
        _ => List::empty(),
    }
}

pub fn read_hello<B: Clone, C: Crypto<B>>(
    c: &C,
    config: &Config<B>,
    randomness: &Randomness<B>,
    offer: Offer<B>,
    hello: &ServerHello<B>,
    raw: &B,
) -> Transition<B> {
    if c.equal(&hello.random, &c.literal(&retry_random())) {
        retry_hello(c, config, randomness, offer, hello, raw)
    } else {
        read_server_hello(c, config, randomness, offer, hello, raw)
    }
}

/// RFC 9846, section 4.2.3: the checks that ServerHello and HelloRetryRequest share.
fn check_hello<B: Clone, C: Crypto<B>>(
    c: &C,
    config: &Config<B>,
    randomness: &Randomness<B>,
    offer: &Offer<B>,
    hello: &ServerHello<B>,
) -> Result<(), Alert> {
    require_distinct(&hello.extensions)?;
    let version = present(
        selected(&hello.extensions, SUPPORTED_VERSIONS),
        Alert::ProtocolVersion,
    )?;
    require(hello.legacy_version == TLS_1_2, Alert::ProtocolVersion)?;
    require(version == TLS_1_3, Alert::IllegalParameter)?;
    require(
        c.equal(&hello.session_id, &session_id(c, config, randomness)),
        Alert::IllegalParameter,
    )?;
    let suite_is_right = match &offer.retry_suite {
        Some(suite) => hello.suite == *suite,
        None => contains(&config.suites, hello.suite),
    };
    require(suite_is_right, Alert::IllegalParameter)?;
    require(hello.compression_method == 0, Alert::IllegalParameter)
}

/// RFC 9846, section 4.3: a server only answers what was offered, and each in its place.
pub fn check_answers<B>(
    profile: &Profile,
    place: &Place,
    offered: &List<u16>,
    extensions: &List<Entry<Body<B>>>,
) -> Result<(), Alert> {
    require(
        is_subset(&codes(extensions), offered),
        Alert::UnsupportedExtension,
    )?;
    require(
        is_subset(&codes(extensions), &permitted(profile, place)),
        Alert::IllegalParameter,
    )
}

/// Whether the one ChangeCipherSpec of compatibility mode is still to be sent.
fn owes_change_cipher_spec<B>(config: &Config<B>, offer: &Offer<B>) -> bool {
    let sent =
        is_present(&offer.early_certificate) || offer.early_data || is_present(&offer.retry_suite);
    config.compatibility_mode && !sent
}

/// C1R_retry_hello: the second ClientHello (RFC 9846, section 4.2.4; P13).
fn retry_hello<B: Clone, C: Crypto<B>>(
    c: &C,
    config: &Config<B>,
    randomness: &Randomness<B>,
    offer: Offer<B>,
    request: &ServerHello<B>,
    raw: &B,
) -> Transition<B> {
    require(!is_present(&offer.retry_suite), Alert::UnexpectedMessage)?;
    check_hello(c, config, randomness, &offer, request)?;
    check_answers(
        &config.profile,
        &Place::HelloRetryRequest,
        &copy(&offer.extensions).push(COOKIE),
        &request.extensions,
    )?;
    let cookie = cookie(&request.extensions);
    let named_group = selected(&request.extensions, KEY_SHARE);
    require(
        is_present(&cookie) || is_present(&named_group),
        Alert::IllegalParameter,
    )?;
    let (group, share) = retry_share(c, config, randomness, &offer, named_group)?;

    let first_hello = message_hash(c, &config.profile, request.suite, &offer.transcript)?;
    let extensions = hello_extensions(c, config, &cookie, group, &share, &offer.stored);
    let hello = encode_hello(c, config, randomness, &extensions)?;
    let transcript = List::of(first_hello).push(copy(raw)).push(copy(&hello));
    let outputs = List::of(Output::DropEarlyKeys)
        .push_if(
            owes_change_cipher_spec(config, &offer),
            Output::SendChangeCipherSpec,
        )
        .push(Output::Send(Epoch::Plaintext, hello));
    let offer = Offer {
        transcript,
        extensions: codes(&extensions),
        group,
        share,
        stored: offer.stored,
        early_certificate: None,
        early_data: false,
        retry_suite: Some(request.suite),
    };
    Ok((State::WaitServerHello(offer), outputs))
}

fn retry_share<B: Clone, C: Crypto<B>>(
    c: &C,
    config: &Config<B>,
    randomness: &Randomness<B>,
    offer: &Offer<B>,
    named_group: Option<u16>,
) -> Result<(u16, KeyPair<B>), Alert> {
    match named_group {
        Some(group) => new_share(c, config, randomness, offer, group),
        None => Ok((offer.group, copy(&offer.share))),
    }
}

fn new_share<B, C: Crypto<B>>(
    c: &C,
    config: &Config<B>,
    randomness: &Randomness<B>,
    offer: &Offer<B>,
    group: u16,
) -> Result<(u16, KeyPair<B>), Alert> {
    require(
        contains(&config.groups, group) && group != offer.group,
        Alert::IllegalParameter,
    )?;
    let share = present(
        c.generate_share(group, &randomness.retry_key_share_seed),
        Alert::InternalError,
    )?;
    Ok((group, share))
}

/// ServerHello: the first part of C2_encapsulate_to_server and of C2P_confirm_server.
fn read_server_hello<B: Clone, C: Crypto<B>>(
    c: &C,
    config: &Config<B>,
    randomness: &Randomness<B>,
    offer: Offer<B>,
    hello: &ServerHello<B>,
    raw: &B,
) -> Transition<B> {
    check_hello(c, config, randomness, &offer, hello)?;
    check_answers(
        &config.profile,
        &Place::ServerHello,
        &offer.extensions,
        &hello.extensions,
    )?;
    let share = present(key_share(&hello.extensions), Alert::MissingExtension)?;
    require(share.code == offer.group, Alert::IllegalParameter)?;

    let (first_suite, _) = present(split_first(&config.suites), Alert::InternalError)?;
    let stored_key_accepted = has(&hello.extensions, config.profile.stored_auth_key);
    let early_auth_accepted = has(&hello.extensions, config.profile.early_auth);
    let early_keys_fit = stored_key_accepted && hello.suite == first_suite;
    require(
        early_keys_fit || !early_auth_accepted,
        Alert::IllegalParameter,
    )?;
    let early_input = early_input(c, &offer, hello.suite, stored_key_accepted)?;
    let ss_e = present(
        c.decapsulate_share(offer.group, &offer.share.private_key, &share.value),
        Alert::IllegalParameter,
    )?;

    let session = Session {
        suite: hello.suite,
        group: offer.group,
        retried: is_present(&offer.retry_suite),
        stored_key_accepted,
        // Only under a profile that departs from P11. EncryptedExtensions is where it is checked.
        early_data_accepted: has(&hello.extensions, EARLY_DATA),
        client_authenticated: false,
        server_name: if names_the_server(config) {
            Some(copy(&config.server_name))
        } else {
            None
        },
        protocol: None,
        peer_chain: List::empty(),
    };
    let transcript = transcript_before_hello(&offer, early_auth_accepted).push(copy(raw));
    let (progress, read_key, accepted) =
        enter_handshake(c, session, transcript, &early_input, &ss_e);

    let writing_early_data = offer.early_data && stored_key_accepted;
    let early_auth_declined = is_present(&offer.early_certificate) && !early_auth_accepted;
    let early_data_possible = offer.early_data && early_keys_fit && !early_auth_declined;
    let outputs = accepted
        .push(Output::ReadKey(read_key))
        .push_if(
            owes_change_cipher_spec(config, &offer),
            Output::SendChangeCipherSpec,
        )
        .push_if(
            !writing_early_data,
            Output::WriteKey(copy(&progress.client_handshake_key)),
        );
    let expectation = Expectation {
        extensions: offer.extensions,
        early_auth_accepted,
        writing_early_data,
        early_data_possible,
    };
    Ok((
        State::WaitEncryptedExtensions(progress, expectation),
        outputs,
    ))
}

/// SSs in PDK. P12: after a fallback, the Early secret is that of the full handshake.
fn early_input<B: Clone, C: Crypto<B>>(
    c: &C,
    offer: &Offer<B>,
    suite: u16,
    stored_key_accepted: bool,
) -> Result<B, Alert> {
    match (stored_key_accepted, &offer.stored) {
        (true, Some(stored)) => Ok(copy(&stored.secret)),
        (true, None) => Err(Alert::UnsupportedExtension),
        (false, _) => Ok(zero(c, suite)),
    }
}

/// P10: an early Certificate is in the transcript only if it was accepted.
fn transcript_before_hello<B: Clone>(offer: &Offer<B>, early_auth_accepted: bool) -> List<B> {
    match &offer.early_certificate {
        Some(certificate) => {
            copy(&offer.transcript).push_if(early_auth_accepted, copy(certificate))
        }
        None => copy(&offer.transcript),
    }
}
