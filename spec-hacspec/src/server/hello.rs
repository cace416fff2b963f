//! Reading ClientHello, asking for another, and choosing between PDK and the full handshake.

use super::answer::{S1_answer_hello, offers_early_records, server_hello};
use super::negotiation::{check_hello, choose, first_common};
use super::stored_key::open_stored_key;
use super::{Choice, Config, Pending, Randomness, Retry, State, Transition};
use crate::alert::{
    Alert, Refusal, illegal_parameter, is_present, missing_extension, present, refusal, require,
};
use crate::base::list::{Entry, List, codes, lookup};
use crate::base::{copied, copy};
use crate::crypto::{Crypto, Encapsulation, is_empty, valid};
use crate::extension::{Body, KEY_SHARE, cookie, cookie_extension, extension, stored_key};
use crate::handshake::{encode, retried_transcript};
use crate::key_schedule::empty_transcript;
use crate::message::{ClientHello, retry_random};
use crate::output::{Epoch, Output};
use crate::profile::Profile;

pub fn read_hello<B: Clone, C: Crypto<B>>(
    c: &C,
    config: &Config<B>,
    randomness: &Randomness<B>,
    hello: ClientHello<B>,
    raw: &B,
) -> Transition<B> {
    let offered = check_hello(c, &config.profile, &hello)?;
    let choice = choose(c, config, &hello, offered.schemes)?;
    match first_common(&config.groups, &codes(offered.shares)) {
        Some(group) => {
            let share = encapsulate_to_share(c, randomness, offered.shares, group);
            accept_first_hello(c, config, randomness, hello, choice, share, raw)
        }
        None => {
            let group = first_common(&config.groups, offered.groups);
            S1R_request_retry(c, config, randomness, hello, choice.suite, group, raw)
        }
    }
}

fn wrong_share() -> Refusal {
    illegal_parameter("the second ClientHello does not have just the share that we asked for")
}

/// The group, the server's share and SSe.
fn encapsulate_to_share<B, C: Crypto<B>>(
    c: &C,
    randomness: &Randomness<B>,
    shares: &List<Entry<B>>,
    group: u16,
) -> Result<(u16, Encapsulation<B>), Refusal> {
    let share = present(lookup(shares, group), wrong_share())?;
    let encapsulation = valid(
        c.encapsulate_share(group, share, &randomness.key_share_coins),
        illegal_parameter("the client's key share is invalid"),
    )?;
    Ok((group, encapsulation))
}

fn accept_first_hello<B: Clone, C: Crypto<B>>(
    c: &C,
    config: &Config<B>,
    randomness: &Randomness<B>,
    hello: ClientHello<B>,
    choice: Choice<B>,
    share: Result<(u16, Encapsulation<B>), Refusal>,
    raw: &B,
) -> Transition<B> {
    let (group, share) = share?;
    let pending = Pending {
        hello,
        raw: copy(raw),
        transcript: c.absorb(empty_transcript(c, choice.suite), raw),
        retried: false,
        choice,
        group,
        share,
    };
    choose_handshake(c, config, randomness, pending)
}

/// RFC 9846, section 4.2.4.
fn S1R_request_retry<B: Clone, C: Crypto<B>>(
    c: &C,
    config: &Config<B>,
    randomness: &Randomness<B>,
    hello: ClientHello<B>,
    suite: u16,
    common_group: Option<u16>,
    raw: &B,
) -> Transition<B> {
    let group = present(
        common_group,
        refusal(
            Alert::HandshakeFailure,
            "we have no key-exchange group in common",
        ),
    )?;
    let cookie = own_cookie(config, randomness);
    let extensions =
        List::of(extension(KEY_SHARE, Body::Code(group))).concat(cookie_extension(cookie));
    let request = server_hello(&c.literal(&retry_random()), &hello, suite, extensions);
    let request = encode(c, &config.profile, &request)?;
    let transcript = retried_transcript(c, &config.profile, suite, raw, &request)?;
    let outputs = List::of(Output::Send(Epoch::Plaintext, request))
        .push_if(
            !is_empty(c, &hello.session_id),
            Output::SendChangeCipherSpec,
        )
        .push_if(
            offers_early_records(&config.profile, &hello),
            Output::SkipEarlyRecords,
        );
    let retry = Retry {
        first_hello: hello,
        transcript,
        suite,
        group,
        cookie: copied(cookie),
    };
    Ok((State::WaitSecondClientHello(retry), outputs))
}

fn own_cookie<'a, B>(config: &Config<B>, randomness: &'a Randomness<B>) -> Option<&'a B> {
    if config.send_cookie {
        Some(&randomness.cookie)
    } else {
        None
    }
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
    let choice = choose(c, config, &hello, offered.schemes)?;
    let unchanged = c.equal(&hello.random, &retry.first_hello.random)
        && c.equal(&hello.session_id, &retry.first_hello.session_id)
        && choice.suite == retry.suite
        && same_stored_key(c, &config.profile, &hello, &retry.first_hello);
    require(
        unchanged,
        illegal_parameter("the second ClientHello differs from the first"),
    )?;
    require(
        !offers_early_records(&config.profile, &hello),
        illegal_parameter("the second ClientHello announces early records"),
    )?;
    require(
        offered.shares.len() == 1 && is_present(&lookup(offered.shares, retry.group)),
        wrong_share(),
    )?;
    check_cookie(c, &retry.cookie, cookie(&hello.extensions))?;
    let (group, share) = encapsulate_to_share(c, randomness, offered.shares, retry.group)?;
    let pending = Pending {
        hello,
        raw: copy(raw),
        transcript: c.absorb(retry.transcript, raw),
        retried: true,
        choice,
        group,
        share,
    };
    choose_handshake(c, config, randomness, pending)
}

fn same_stored_key<B, C: Crypto<B>>(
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

fn check_cookie<B, C: Crypto<B>>(
    c: &C,
    sent: &Option<B>,
    echoed: Option<&B>,
) -> Result<(), Refusal> {
    match (sent, echoed) {
        (Some(sent), Some(echoed)) => require(
            c.equal(sent, echoed),
            illegal_parameter("the second ClientHello has the wrong cookie"),
        ),
        (Some(_), None) => Err(missing_extension("the second ClientHello has no cookie")),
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
        copied(stored_key(&pending.hello.extensions, &config.profile)),
    ) {
        (Some(identity), Some(stored)) => {
            open_stored_key(c, config, randomness, pending, identity, &stored.ciphertext)
        }
        _ => {
            let unread = offers_early_records(&config.profile, &pending.hello);
            S1_answer_hello(c, config, randomness, pending, unread)
        }
    }
}
