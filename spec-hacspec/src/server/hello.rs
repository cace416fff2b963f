//! Reading ClientHello, asking for another, and choosing between PDK and the full handshake.

use super::answer::{answer_hello, answer_without_certificate, server_hello};
use super::negotiation::{check_hello, choose, first_common};
use super::{
    Choice, Config, KnownKey, Pending, Randomness, Retry, State, Transition, authenticates_clients,
};
use crate::alert::{Alert, present, require};
use crate::authentication::open_ciphertext;
use crate::base::copy;
use crate::base::list::{Entry, List, codes, contains, lookup};
use crate::crypto::{Crypto, Encapsulation, is_empty};
use crate::extension::{
    Body, EARLY_DATA, KEY_SHARE, cookie, cookie_extension, extension, has, stored_key,
};
use crate::handshake::{Identity, accept, early_handshake_key, encode, message_hash};
use crate::key_schedule::Role;
use crate::message::{ClientHello, retry_random};
use crate::output::{Epoch, Output, SecretName};
use crate::profile::Profile;

pub fn read_hello<B: Clone, C: Crypto<B>>(
    c: &C,
    config: &Config<B>,
    randomness: &Randomness<B>,
    hello: ClientHello<B>,
    raw: &B,
) -> Transition<B> {
    let offered = check_hello(c, &config.profile, &hello)?;
    let choice = choose(c, config, &hello, &offered.schemes)?;
    match first_common(&config.groups, &codes(&offered.shares)) {
        Some(group) => {
            let share = encapsulate_to_share(c, randomness, &offered.shares, group);
            accept_first_hello(c, config, randomness, hello, choice, share, raw)
        }
        None => request_retry(
            c,
            config,
            randomness,
            hello,
            choice.suite,
            &offered.groups,
            raw,
        ),
    }
}

/// The group, the server's share and SSe.
fn encapsulate_to_share<B: Clone, C: Crypto<B>>(
    c: &C,
    randomness: &Randomness<B>,
    shares: &List<Entry<B>>,
    group: u16,
) -> Option<(u16, Encapsulation<B>)> {
    let share = lookup(shares, group)?;
    let encapsulation = c.encapsulate_share(group, &share, &randomness.key_share_coins)?;
    Some((group, encapsulation))
}

fn accept_first_hello<B: Clone, C: Crypto<B>>(
    c: &C,
    config: &Config<B>,
    randomness: &Randomness<B>,
    hello: ClientHello<B>,
    choice: Choice<B>,
    share: Option<(u16, Encapsulation<B>)>,
    raw: &B,
) -> Transition<B> {
    let (group, share) = present(share, Alert::IllegalParameter)?;
    let pending = Pending {
        hello,
        transcript: List::of(copy(raw)),
        retried: false,
        choice,
        group,
        share,
    };
    choose_handshake(c, config, randomness, pending)
}

pub fn offers_early_records<B: Clone>(profile: &Profile, hello: &ClientHello<B>) -> bool {
    has(&hello.extensions, profile.early_auth) || has(&hello.extensions, EARLY_DATA)
}

/// S1R_request_retry (RFC 9846, section 4.2.4).
fn request_retry<B: Clone, C: Crypto<B>>(
    c: &C,
    config: &Config<B>,
    randomness: &Randomness<B>,
    hello: ClientHello<B>,
    suite: u16,
    groups: &List<u16>,
    raw: &B,
) -> Transition<B> {
    let group = present(
        first_common(&config.groups, groups),
        Alert::HandshakeFailure,
    )?;
    let cookie = if config.send_cookie {
        Some(copy(&randomness.cookie))
    } else {
        None
    };
    let extensions =
        List::of(extension(KEY_SHARE, Body::Code(group))).concat(cookie_extension(&cookie));
    let request = encode(
        c,
        &config.profile,
        &server_hello(&c.literal(&retry_random()), &hello, suite, extensions),
    )?;
    let first_hello = message_hash(c, &config.profile, suite, &List::of(copy(raw)))?;
    let transcript = List::of(first_hello).push(copy(&request));
    let outputs = List::of(Output::Send(Epoch::Plaintext, request))
        .push_if(
            !is_empty(c, &hello.session_id),
            Output::SendChangeCipherSpec,
        )
        .push_if(
            offers_early_records(&config.profile, &hello),
            Output::SkipEarlyRecords,
        );
    Ok((
        State::WaitSecondClientHello(Retry {
            first_hello: hello,
            transcript,
            suite,
            group,
            cookie,
        }),
        outputs,
    ))
}

/// RFC 9846, section 4.2.2; P13.
pub fn read_second_hello<B: Clone, C: Crypto<B>>(
    c: &C,
    config: &Config<B>,
    randomness: &Randomness<B>,
    retry: Retry<B>,
    hello: ClientHello<B>,
    raw: &B,
) -> Transition<B> {
    let offered = check_hello(c, &config.profile, &hello)?;
    let choice = choose(c, config, &hello, &offered.schemes)?;
    let unchanged = c.equal(&hello.random, &retry.first_hello.random)
        && c.equal(&hello.session_id, &retry.first_hello.session_id)
        && choice.suite == retry.suite
        && same_stored_key(c, &config.profile, &hello, &retry.first_hello);
    require(
        unchanged && !offers_early_records(&config.profile, &hello),
        Alert::IllegalParameter,
    )?;
    require(
        offered.shares.len() == 1 && contains(&codes(&offered.shares), retry.group),
        Alert::IllegalParameter,
    )?;
    check_cookie(c, &retry.cookie, &cookie(&hello.extensions))?;
    let (group, share) = present(
        encapsulate_to_share(c, randomness, &offered.shares, retry.group),
        Alert::IllegalParameter,
    )?;
    let pending = Pending {
        hello,
        transcript: retry.transcript.push(copy(raw)),
        retried: true,
        choice,
        group,
        share,
    };
    choose_handshake(c, config, randomness, pending)
}

fn same_stored_key<B: Clone, C: Crypto<B>>(
    c: &C,
    profile: &Profile,
    second: &ClientHello<B>,
    first: &ClientHello<B>,
) -> bool {
    match (
        stored_key(&second.extensions, profile),
        stored_key(&first.extensions, profile),
    ) {
        (Some(second), Some(first)) => {
            c.equal(&second.fingerprint, &first.fingerprint)
                && c.equal(&second.ciphertext, &first.ciphertext)
        }
        (None, None) => true,
        _ => false,
    }
}

fn check_cookie<B, C: Crypto<B>>(c: &C, sent: &Option<B>, echoed: &Option<B>) -> Result<(), Alert> {
    match (sent, echoed) {
        (Some(sent), Some(echoed)) => require(c.equal(sent, echoed), Alert::IllegalParameter),
        (Some(_), None) => Err(Alert::MissingExtension),
        (None, _) => Ok(()),
    }
}

/// P12: a fingerprint that the server does not know leads to the full handshake.
fn choose_handshake<B: Clone, C: Crypto<B>>(
    c: &C,
    config: &Config<B>,
    randomness: &Randomness<B>,
    pending: Pending<B>,
) -> Transition<B> {
    match (
        copy(&pending.choice.stored_identity),
        stored_key(&pending.hello.extensions, &config.profile),
    ) {
        (Some(identity), Some(stored)) => {
            open_stored_key(c, config, randomness, pending, identity, &stored.ciphertext)
        }
        _ => {
            let unread = offers_early_records(&config.profile, &pending.hello);
            answer_hello(c, config, randomness, pending, unread)
        }
    }
}

/// The first part of S1P_answer_stored_key: SSs, and the key of any early Certificate.
fn open_stored_key<B: Clone, C: Crypto<B>>(
    c: &C,
    config: &Config<B>,
    randomness: &Randomness<B>,
    pending: Pending<B>,
    identity: Identity<B>,
    ciphertext: &B,
) -> Transition<B> {
    let ss_s = open_ciphertext(c, &config.profile, &Role::Server, &identity, ciphertext)?;
    let known = KnownKey { identity, ss_s };
    let early_auth = has(&pending.hello.extensions, config.profile.early_auth);
    if early_auth && authenticates_clients(config) && pending.choice.is_first_suite {
        let (key, accepted) =
            early_handshake_key(c, pending.choice.suite, &known.ss_s, &pending.transcript);
        let outputs = accept(SecretName::SSs, &known.ss_s)
            .concat(accepted)
            .push(Output::ReadKey(key));
        Ok((State::WaitEarlyCertificate(pending, known), outputs))
    } else {
        let unread = offers_early_records(&config.profile, &pending.hello);
        answer_without_certificate(c, config, randomness, pending, known, unread)
    }
}
