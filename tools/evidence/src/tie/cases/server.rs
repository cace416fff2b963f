//! What the server does with each flight that a client, honest or not, can send.

use kemtls_spec::base::list::List;
use kemtls_spec::extension::{Body, COOKIE, EARLY_DATA, SUPPORTED_GROUPS, StoredKey, key_shares};
use kemtls_spec::message::{ClientHello, Message};
use kemtls_spec::profile::standard;
use kemtls_spec::server::ClientAuth::{Off, Optional, Required};

use super::{
    KEMTLS, SPARE_KEY, finished_for_ciphertext, forged, junk_ciphertext, junk_finished,
    kemtls_mutual, pdk, pdk_mutual, remove, set, wrong_finished,
};
use crate::tie::case::{Case, GROUP, SPARE_GROUP, SPARE_SUITE, SUITE};
use crate::tie::term::{Party, Term};

pub fn cases() -> Vec<Case> {
    [decisions(), hellos(), retries(), authentication()].concat()
}

fn decisions() -> Vec<Case> {
    let early = pdk_mutual().early_data().auth(Optional);
    let showing = |case: Case, leaf| case.with(|it| it.client.certificate = Some(leaf));
    let forgery = forged(Party::Client);
    vec![
        KEMTLS
            .with(|it| it.client.wants = Party::Stranger)
            .takes(1, "another_name"),
        early
            .with(|it| it.client.stored_key = Some(Party::Stranger))
            .takes(1, "unknown_key"),
        pdk()
            .with(|it| it.client.wants = Party::Stranger)
            .takes(1, "stored_key_for_another_name"),
        pdk()
            .with(|it| it.client.by_address = true)
            .takes(1, "stored_key_by_address"),
        early
            .with(|it| it.client.early_data = false)
            .takes(1, "no_early_data"),
        early
            .with(|it| it.client.early_auth = false)
            .takes(1, "no_early_certificate"),
        early
            .with(|it| it.server.early_data = false)
            .takes(1, "early_data_off"),
        early.auth(Off).takes(1, "early_auth_off"),
        early.second_suite().takes(1, "second_suite"),
        pdk()
            .early_data()
            .second_suite()
            .takes(1, "early_data_with_second_suite"),
        showing(early, forgery).takes(1, "forged_early_certificate"),
        showing(early, SPARE_KEY).takes(1, "early_kem_not_listed"),
        showing(early.auth(Required), forgery).takes(1, "fallback_for_a_certificate"),
    ]
}

fn hellos() -> Vec<Case> {
    vec![
        KEMTLS
            .with(|it| it.server.suite = SPARE_SUITE)
            .refuses(1, "no_common_suite"),
        KEMTLS
            .with(|it| it.server.group = SPARE_GROUP)
            .refuses(1, "no_common_group"),
        KEMTLS
            .peer_writes(|it| hello(it, GROUP, |it| relabel_share(it, SPARE_GROUP)))
            .refuses(1, "share_of_a_group_not_offered"),
        KEMTLS
            .peer_writes(|it| hello(it, GROUP, offer_early_auth))
            .refuses(1, "early_auth_without_stored_key"),
        pdk()
            .peer_writes(|it| stored_key(it, |it| it.ciphertext = Term::Junk))
            .refuses(1, "junk_for_the_stored_key"),
    ]
}

fn retries() -> Vec<Case> {
    let (retry, stored) = (KEMTLS.retry(), pdk().retry());
    vec![
        pdk_mutual()
            .early_data()
            .cookie()
            .auth(Optional)
            .takes(2, "retry_with_cookie"),
        retry
            .peer_writes(|it| second(it, junk_cookie))
            .takes(2, "cookie_not_asked_for"),
        retry
            .peer_writes(|it| second(it, |it| it.suites = List(vec![SUITE, SPARE_SUITE])))
            .takes(2, "another_offer_after_retry"),
        KEMTLS
            .cookie()
            .peer_writes(|it| second(it, junk_cookie))
            .refuses(2, "another_cookie"),
        KEMTLS
            .cookie()
            .peer_writes(|it| second(it, |it| remove(&mut it.extensions, COOKIE)))
            .refuses(2, "no_cookie"),
        retry
            .peer_writes(|it| second(it, |it| it.random = Term::Junk))
            .refuses(2, "another_random"),
        retry
            .peer_writes(|it| second(it, |it| relabel_share(it, GROUP)))
            .refuses(2, "the_same_group_again"),
        retry
            .peer_writes(|message| {
                let groups = Body::Codes(List::of(GROUP));
                second(message, |it| {
                    set(&mut it.extensions, SUPPORTED_GROUPS, groups)
                });
            })
            .refuses(2, "group_withdrawn"),
        retry
            .second_suite()
            .peer_writes(|it| second(it, |it| it.suites = List::of(SUITE)))
            .refuses(2, "suite_withdrawn"),
        stored
            .peer_writes(|it| {
                second(it, |it| {
                    remove(&mut it.extensions, standard().stored_auth_key)
                })
            })
            .refuses(2, "stored_key_withdrawn"),
        stored
            .peer_writes(|it| {
                second(it, |it| {
                    change_stored_key(it, |it| it.fingerprint = Term::Junk)
                })
            })
            .refuses(2, "another_fingerprint"),
        stored
            .peer_writes(|it| {
                hello(it, GROUP, |it| {
                    change_stored_key(it, |it| it.ciphertext = Term::Junk)
                })
            })
            .refuses(2, "another_ciphertext"),
        stored
            .peer_writes(|it| second(it, offer_early_auth))
            .refuses(2, "early_auth_after_retry"),
        stored
            .peer_writes(|it| second(it, |it| set(&mut it.extensions, EARLY_DATA, Body::Empty)))
            .refuses(2, "early_data_after_retry"),
    ]
}

fn authentication() -> Vec<Case> {
    vec![
        KEMTLS
            .peer_writes(junk_ciphertext)
            .refuses(2, "junk_encapsulation"),
        kemtls_mutual()
            .peer_writes(junk_ciphertext)
            .refuses(2, "mutual_junk_encapsulation"),
        KEMTLS
            .peer_writes(finished_for_ciphertext)
            .refuses(2, "finished_out_of_turn"),
        KEMTLS
            .auth(Required)
            .refuses(2, "certificate_required")
            .with(|it| it.by_policy = true),
        kemtls_mutual()
            .auth(Optional)
            .with(|it| it.client.certificate = Some(forged(Party::Client)))
            .refuses(2, "forged_certificate"),
        kemtls_mutual()
            .auth(Optional)
            .peer_writes(|message| {
                if let Message::Certificate(certificate) = message {
                    certificate.chain = SPARE_KEY.chain();
                }
            })
            .refuses(2, "kem_not_listed"),
        KEMTLS
            .peer_writes(wrong_finished)
            .refuses(2, "wrong_finished"),
        pdk()
            .peer_writes(wrong_finished)
            .refuses(2, "stored_key_wrong_finished"),
        pdk().peer_writes(junk_finished).refuses(2, "junk_finished"),
        pdk()
            .early_data()
            .peer_writes(|message| {
                if let Message::EndOfEarlyData = message {
                    *message = Message::Finished(Term::Junk);
                }
            })
            .refuses(2, "no_end_of_early_data"),
    ]
}

/// Changes the ClientHello that has a share for this group.
fn hello(message: &mut Message<Term>, group: u16, change: impl FnOnce(&mut ClientHello<Term>)) {
    if let Message::ClientHello(hello) = message
        && key_shares(&hello.extensions).is_some_and(|shares| shares.0[0].code == group)
    {
        change(hello);
    }
}

fn second(message: &mut Message<Term>, change: impl FnOnce(&mut ClientHello<Term>)) {
    hello(message, SPARE_GROUP, change);
}

pub fn relabel_share(hello: &mut ClientHello<Term>, group: u16) {
    for entry in &mut hello.extensions.0 {
        if let Body::KeyShares(shares) = &mut entry.value {
            shares.0[0].code = group;
        }
    }
}

pub fn stored_key(message: &mut Message<Term>, change: fn(&mut StoredKey<Term>)) {
    hello(message, GROUP, |it| change_stored_key(it, change));
}

fn change_stored_key(hello: &mut ClientHello<Term>, change: fn(&mut StoredKey<Term>)) {
    for entry in &mut hello.extensions.0 {
        if let Body::StoredKey(stored) = &mut entry.value {
            change(stored);
        }
    }
}

fn offer_early_auth(hello: &mut ClientHello<Term>) {
    set(&mut hello.extensions, standard().early_auth, Body::Empty);
}

fn junk_cookie(hello: &mut ClientHello<Term>) {
    set(&mut hello.extensions, COOKIE, Body::Cookie(Term::Junk));
}
