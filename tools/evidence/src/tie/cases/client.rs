//! What the client does with each answer that a server, honest or not, can give.

use kemtls_spec::extension::{Body, COOKIE, EARLY_DATA, KEY_SHARE};
use kemtls_spec::message::{Message, ServerHello, retry_random};
use kemtls_spec::profile::standard;
use kemtls_spec::server::ClientAuth::{Off, Optional};

use super::{
    KEMTLS, SPARE_KEY, finished_for_ciphertext, forged, junk_ciphertext, junk_finished,
    kemtls_mutual, pdk, pdk_mutual, remove, set, wrong_finished,
};
use crate::tie::case::{Case, GROUP, SPARE_GROUP, SPARE_KEM, SPARE_SUITE, SUITE, THIRD_GROUP};
use crate::tie::term::{Leaf, Party, Term};

pub fn cases() -> Vec<Case> {
    [decisions(), retries(), hellos(), authentication()].concat()
}

fn decisions() -> Vec<Case> {
    let spare_key = kemtls_mutual().with(|it| it.client.certificate = Some(SPARE_KEY));
    vec![
        kemtls_mutual().auth(Off).takes(1, "no_request"),
        spare_key.auth(Optional).takes(1, "kem_not_listed"),
        spare_key
            .with(|it| it.server.kem = SPARE_KEM)
            .takes(1, "spare_kem_listed"),
        KEMTLS
            .with(|it| it.client.by_address = true)
            .second_suite()
            .takes(1, "second_suite"),
        pdk()
            .with(|it| it.client.by_address = true)
            .takes(1, "stored_key_by_address"),
        pdk()
            .with(|it| it.client.early_auth = true)
            .takes(0, "no_early_certificate"),
        pdk_mutual()
            .early_data()
            .peer_reads(without_stored_key)
            .takes(1, "fallback_from_early_records"),
        pdk()
            .with(|it| it.client.early_data = true)
            .takes(1, "early_data_declined"),
        pdk_mutual()
            .early_data()
            .auth(Optional)
            .second_suite()
            .takes(1, "early_records_declined"),
    ]
}

fn retries() -> Vec<Case> {
    let retry = KEMTLS.retry();
    vec![
        pdk_mutual()
            .early_data()
            .cookie()
            .takes(1, "retry_with_cookie"),
        KEMTLS
            .cookie()
            .peer_writes(|message| {
                retry_request(message, |it| remove(&mut it.extensions, KEY_SHARE));
                server_hello(message, |it| relabel_share(it, GROUP));
            })
            .peer_reads(|message| {
                if let Message::ClientHello(hello) = message
                    && hello.extensions.0.iter().any(|it| it.code == COOKIE)
                {
                    super::server::relabel_share(hello, SPARE_GROUP);
                }
            })
            .takes(2, "cookie_only_retry"),
        retry
            .peer_writes(|it| retry_request(it, |it| remove(&mut it.extensions, KEY_SHARE)))
            .refuses(1, "retry_for_nothing"),
        retry
            .peer_writes(|it| retry_request(it, |it| ask_for(it, GROUP)))
            .refuses(1, "retry_for_the_same_group"),
        retry
            .peer_writes(|it| retry_request(it, |it| ask_for(it, THIRD_GROUP)))
            .refuses(1, "retry_for_a_group_not_offered"),
        retry
            .peer_writes(|it| retry_request(it, |it| it.suite = SPARE_SUITE))
            .refuses(1, "retry_with_a_suite_not_offered"),
        retry
            .second_suite()
            .peer_writes(|it| server_hello(it, |it| it.suite = SUITE))
            .refuses(2, "another_suite_after_retry"),
        retry
            .peer_writes(|message| {
                server_hello(message, |it| {
                    it.random = Term::Literal(retry_random().as_slice().to_vec());
                    remove(&mut it.extensions, KEY_SHARE);
                    set(&mut it.extensions, COOKIE, Body::Cookie(Term::Junk));
                });
            })
            .refuses(2, "second_retry"),
        pdk_mutual()
            .auth(Optional)
            .retry()
            .peer_writes(accept_early_auth)
            .refuses(2, "early_auth_after_retry"),
        pdk()
            .early_data()
            .retry()
            .peer_writes(accept_early_data)
            .refuses(2, "early_data_after_retry"),
    ]
}

fn hellos() -> Vec<Case> {
    vec![
        KEMTLS
            .peer_writes(|it| server_hello(it, |it| it.suite = SPARE_SUITE))
            .refuses(1, "suite_not_offered"),
        pdk()
            .peer_writes(|it| server_hello(it, |it| it.suite = SPARE_SUITE))
            .refuses(1, "stored_key_with_a_suite_not_offered"),
        KEMTLS
            .with(|it| it.client.groups = &[GROUP, SPARE_GROUP])
            .peer_writes(|it| server_hello(it, |it| relabel_share(it, SPARE_GROUP)))
            .refuses(1, "share_of_another_group"),
        KEMTLS
            .peer_writes(|message| {
                server_hello(message, |it| {
                    let share = kemtls_spec::base::list::Entry {
                        code: GROUP,
                        value: Term::Junk,
                    };
                    set(&mut it.extensions, KEY_SHARE, Body::KeyShare(share));
                });
            })
            .refuses(1, "share_that_does_not_decapsulate"),
        KEMTLS
            .peer_writes(|message| {
                let code = standard().stored_auth_key;
                server_hello(message, |it| {
                    set(&mut it.extensions, code, Body::StoredKeyAccepted)
                });
            })
            .refuses(1, "stored_key_not_offered"),
        pdk()
            .with(|it| it.client.certificate = Some(Leaf::of(Party::Client)))
            .peer_writes(accept_early_auth)
            .refuses(1, "early_auth_not_offered"),
        pdk_mutual()
            .peer_reads(without_stored_key)
            .peer_writes(accept_early_auth)
            .refuses(1, "early_auth_without_stored_key"),
        pdk_mutual()
            .auth(Optional)
            .second_suite()
            .peer_writes(accept_early_auth)
            .refuses(1, "early_auth_with_second_suite"),
        pdk()
            .peer_writes(accept_early_data)
            .refuses(1, "early_data_not_offered"),
        pdk_mutual()
            .peer_writes(accept_early_data)
            .refuses(1, "mutual_early_data_not_offered"),
        pdk()
            .early_data()
            .second_suite()
            .peer_writes(accept_early_data)
            .refuses(1, "early_data_with_second_suite"),
        pdk_mutual()
            .early_data()
            .auth(Off)
            .peer_writes(accept_early_data)
            .refuses(1, "early_data_without_early_auth"),
        pdk()
            .early_data()
            .peer_reads(without_stored_key)
            .peer_writes(accept_early_data)
            .refuses(1, "early_data_after_fallback"),
    ]
}

fn authentication() -> Vec<Case> {
    let showing = |case: Case, leaf| case.with(|it| it.server.certificate = leaf);
    let (stranger, forgery) = (Leaf::of(Party::Stranger), forged(Party::Server));
    let asked = KEMTLS.auth(Optional);
    vec![
        showing(KEMTLS, stranger).refuses(1, "another_name"),
        showing(asked, stranger).refuses(1, "request_and_another_name"),
        showing(kemtls_mutual(), stranger).refuses(1, "mutual_and_another_name"),
        showing(KEMTLS, forgery).refuses(1, "forged_certificate"),
        showing(asked, forgery).refuses(1, "request_and_forged_certificate"),
        showing(kemtls_mutual(), forgery).refuses(1, "mutual_and_forged_certificate"),
        KEMTLS
            .peer_writes(|message| {
                if let Message::Certificate(certificate) = message {
                    certificate.chain.0.clear();
                }
            })
            .refuses(1, "empty_server_certificate"),
        kemtls_mutual()
            .peer_writes(junk_ciphertext)
            .refuses(2, "junk_encapsulation"),
        pdk_mutual()
            .peer_writes(junk_ciphertext)
            .refuses(1, "stored_key_junk_encapsulation"),
        kemtls_mutual()
            .peer_writes(finished_for_ciphertext)
            .refuses(2, "finished_out_of_turn"),
        KEMTLS
            .peer_writes(wrong_finished)
            .refuses(2, "wrong_finished"),
        KEMTLS
            .peer_writes(junk_finished)
            .refuses(2, "junk_finished"),
        pdk()
            .peer_writes(wrong_finished)
            .refuses(1, "stored_key_wrong_finished"),
        pdk_mutual()
            .peer_writes(wrong_finished)
            .refuses(1, "early_auth_wrong_finished"),
    ]
}

fn hello(message: &mut Message<Term>, is_retry: bool, change: impl FnOnce(&mut ServerHello<Term>)) {
    if let Message::ServerHello(hello) = message
        && matches!(hello.random, Term::Literal(_)) == is_retry
    {
        change(hello);
    }
}

fn server_hello(message: &mut Message<Term>, change: impl FnOnce(&mut ServerHello<Term>)) {
    hello(message, false, change);
}

fn retry_request(message: &mut Message<Term>, change: impl FnOnce(&mut ServerHello<Term>)) {
    hello(message, true, change);
}

fn ask_for(request: &mut ServerHello<Term>, group: u16) {
    set(&mut request.extensions, KEY_SHARE, Body::Code(group));
}

fn relabel_share(hello: &mut ServerHello<Term>, group: u16) {
    for entry in &mut hello.extensions.0 {
        if let Body::KeyShare(share) = &mut entry.value {
            share.code = group;
        }
    }
}

fn accept_early_auth(message: &mut Message<Term>) {
    let code = standard().early_auth;
    server_hello(message, |it| set(&mut it.extensions, code, Body::Empty));
}

fn accept_early_data(message: &mut Message<Term>) {
    if let Message::EncryptedExtensions(extensions) = message {
        set(extensions, EARLY_DATA, Body::Empty);
    }
}

/// Makes a server fall back, and still skip the early records.
fn without_stored_key(message: &mut Message<Term>) {
    super::server::stored_key(message, |stored| stored.fingerprint = Term::Junk);
}
