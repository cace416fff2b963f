//! The server's answers to ClientHello: HelloRetryRequest and ServerHello.

use super::offer::{
    encode_hello, first_suite, generate_share, hello_extensions, names_the_server, session_id,
};
use super::{Config, Expectation, Offer, Randomness, Retry, State, Transition};
use crate::alert::{
    Alert, Refusal, illegal_parameter, is_present, missing_extension, not_kemtls, present, refusal,
    require, unexpected_message,
};
use crate::base::copy;
use crate::base::list::{Entry, List, all, codes, contains};
use crate::crypto::{Crypto, KeyPair, valid};
use crate::extension::{
    Body, COOKIE, EARLY_DATA, KEY_SHARE, Place, SUPPORTED_VERSIONS, cookie, has, is_permitted,
    key_share, selected,
};
use crate::handshake::{Session, enter_handshake, require_distinct, retried_transcript};
use crate::key_schedule::{empty_transcript, zero};
use crate::message::{ServerHello, retry_random};
use crate::output::{Epoch, Output};
use crate::profile::{Profile, TLS_1_2, TLS_1_3};

pub fn read_hello<B: Clone, C: Crypto<B>>(
    c: &C,
    config: &Config<B>,
    randomness: &Randomness<B>,
    offer: Offer<B>,
    hello: &ServerHello<B>,
    raw: &B,
) -> Transition<B> {
    if c.equal(&hello.random, &c.literal(&retry_random())) {
        C1R_retry_hello(c, config, randomness, offer, hello, raw)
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
) -> Result<(), Refusal> {
    require_distinct(&hello.extensions)?;
    let version = present(
        selected(&hello.extensions, SUPPORTED_VERSIONS),
        not_kemtls(Alert::ProtocolVersion, "it chose a version before TLS 1.3"),
    )?;
    require(
        hello.legacy_version == TLS_1_2,
        refusal(
            Alert::ProtocolVersion,
            "the server's legacy_version is not 0x0303",
        ),
    )?;
    require(
        version == TLS_1_3,
        illegal_parameter("the server chose a version that we did not offer"),
    )?;
    require(
        c.equal(&hello.session_id, &session_id(c, config, randomness)),
        illegal_parameter("the server did not echo our session id"),
    )?;
    require(
        contains(&config.suites, hello.suite),
        illegal_parameter("the server chose a cipher suite that we did not offer"),
    )?;
    require(
        keeps_suite(offer, hello.suite),
        illegal_parameter("the server changed its cipher suite after HelloRetryRequest"),
    )?;
    require(
        hello.compression_method == 0,
        illegal_parameter("the server chose compression"),
    )
}

fn keeps_suite<B>(offer: &Offer<B>, suite: u16) -> bool {
    match &offer.retry {
        Some(retry) => suite == retry.suite,
        None => true,
    }
}

/// RFC 9846, section 4.3: a server only answers what was offered, and each in its place.
pub fn check_answers<B>(
    profile: &Profile,
    place: &Place,
    offered: &List<u16>,
    extensions: &List<Entry<Body<B>>>,
) -> Result<(), Refusal> {
    require(
        all(extensions, |answer| contains(offered, answer.code)),
        refusal(
            Alert::UnsupportedExtension,
            "the server sent an extension that we did not offer",
        ),
    )?;
    require(
        all(extensions, |answer| {
            is_permitted(profile, place, answer.code)
        }),
        illegal_parameter("an extension is in the wrong message"),
    )
}

/// Whether the one ChangeCipherSpec of compatibility mode is still to be sent.
fn owes_change_cipher_spec<B>(config: &Config<B>, offer: &Offer<B>) -> bool {
    let sent = is_present(&offer.early_certificate) || offer.early_data || is_present(&offer.retry);
    config.compatibility_mode && !sent
}

/// The second ClientHello (RFC 9846, section 4.2.4; P13).
fn C1R_retry_hello<B: Clone, C: Crypto<B>>(
    c: &C,
    config: &Config<B>,
    randomness: &Randomness<B>,
    offer: Offer<B>,
    request: &ServerHello<B>,
    raw: &B,
) -> Transition<B> {
    require(
        !is_present(&offer.retry),
        unexpected_message("the server sent a second HelloRetryRequest"),
    )?;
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
        illegal_parameter("HelloRetryRequest asks for no change"),
    )?;
    let (group, share) = retry_share(c, config, randomness, &offer, named_group)?;

    let suite = request.suite;
    let transcript = retried_transcript(c, &config.profile, suite, &offer.hello, raw)?;
    let extensions = hello_extensions(c, config, cookie, group, &share, &offer.stored);
    let offered = codes(&extensions);
    let hello = encode_hello(c, config, randomness, extensions)?;
    let outputs = List::of(Output::DropEarlyKeys)
        .push_if(
            owes_change_cipher_spec(config, &offer),
            Output::SendChangeCipherSpec,
        )
        .push(Output::Send(Epoch::Plaintext, copy(&hello)));
    let offer = Offer {
        hello,
        extensions: offered,
        group,
        share,
        stored: offer.stored,
        early_certificate: None,
        early_data: false,
        retry: Some(Retry { suite, transcript }),
    };
    Ok((State::WaitServerHello(offer), outputs))
}

fn retry_share<B: Clone, C: Crypto<B>>(
    c: &C,
    config: &Config<B>,
    randomness: &Randomness<B>,
    offer: &Offer<B>,
    named_group: Option<u16>,
) -> Result<(u16, KeyPair<B>), Refusal> {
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
) -> Result<(u16, KeyPair<B>), Refusal> {
    require(
        contains(&config.groups, group) && group != offer.group,
        illegal_parameter("HelloRetryRequest names a group that it may not"),
    )?;
    let share = generate_share(c, group, &randomness.retry_key_share_seed)?;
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
    let share = present(
        key_share(&hello.extensions),
        missing_extension("ServerHello has no key share"),
    )?;
    require(
        share.code == offer.group,
        illegal_parameter("the server's key share is for another group"),
    )?;

    let first_suite = first_suite(config)?;
    let stored_key_accepted = has(&hello.extensions, config.profile.stored_auth_key);
    let early_auth_accepted = has(&hello.extensions, config.profile.early_auth);
    let early_keys_fit = stored_key_accepted && hello.suite == first_suite;
    require(
        early_keys_fit || !early_auth_accepted,
        illegal_parameter("the server accepted early_auth without its key"),
    )?;
    let early_input = early_input(c, &offer, hello.suite, stored_key_accepted)?;
    let ss_e = valid(
        c.decapsulate_share(offer.group, &offer.share.private_key, &share.value),
        illegal_parameter("the server's key share is invalid"),
    )?;

    let session = Session {
        suite: hello.suite,
        group: offer.group,
        retried: is_present(&offer.retry),
        stored_key_accepted,
        early_data_offered: offer.early_data,
        // Only under a profile that departs from P11. EncryptedExtensions is where it is checked.
        early_data_accepted: has(&hello.extensions, EARLY_DATA),
        client_authenticated: false,
        server_name: indicated_name(config),
        protocol: None,
        own_key: None,
        peer_chain: List::empty(),
    };
    let before = transcript_before_hello(c, &offer, hello.suite, early_auth_accepted);
    let (progress, read_key, accepted) =
        enter_handshake(c, session, c.absorb(before, raw), &early_input, &ss_e);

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

fn indicated_name<B: Clone>(config: &Config<B>) -> Option<B> {
    if names_the_server(config) {
        Some(copy(&config.server_name))
    } else {
        None
    }
}

/// SSs in PDK. P12: after a fallback, the Early secret is that of the full handshake.
fn early_input<B: Clone, C: Crypto<B>>(
    c: &C,
    offer: &Offer<B>,
    suite: u16,
    stored_key_accepted: bool,
) -> Result<B, Refusal> {
    match (stored_key_accepted, &offer.stored) {
        (true, Some(stored)) => Ok(copy(&stored.secret)),
        (true, None) => Err(refusal(
            Alert::UnsupportedExtension,
            "the server accepted a key that we did not name",
        )),
        (false, _) => Ok(zero(c, suite)),
    }
}

/// P10: an early Certificate is in the transcript only if it was accepted.
fn transcript_before_hello<B: Clone, C: Crypto<B>>(
    c: &C,
    offer: &Offer<B>,
    suite: u16,
    early_auth_accepted: bool,
) -> B {
    let earlier = match &offer.retry {
        Some(retry) => copy(&retry.transcript),
        None => empty_transcript(c, suite),
    };
    let transcript = c.absorb(earlier, &offer.hello);
    match (early_auth_accepted, &offer.early_certificate) {
        (true, Some(certificate)) => c.absorb(transcript, certificate),
        _ => transcript,
    }
}
