//! Every variant, algorithm and branch completes, with the outcome that the profile gives it.

use kemtls_oracle::names::{GROUPS, KEMS, SUITES};
use kemtls_oracle::spec::extension::{Body, extension};
use kemtls_oracle::spec::message::Message;
use kemtls_oracle::spec::profile::Kem;
use kemtls_oracle::spec::server::ClientAuth;
use kemtls_oracle::*;

use crate::pair::{Outcome, Pair, Setup, VARIANTS, identity};

#[test]
fn every_variant_completes_with_every_algorithm() {
    for variant in VARIANTS {
        for (index, ((kem, _), (group, _))) in KEMS.into_iter().zip(GROUPS).enumerate() {
            let (mut setup, suite) = (Setup::with_kem(variant, kem), SUITES[index % 3].0);
            (setup.client.groups, setup.server.groups) = (List::of(group), List::of(group));
            setup.client.suites = List::of(suite);
            let mut pair = setup.run();
            assert_eq!(
                pair.agreed(),
                (
                    variant.starts_with("pdk"),
                    variant.ends_with("mutual"),
                    false
                )
            );
            assert_eq!(
                pair.client
                    .session()
                    .map(|session| (session.group, session.suite)),
                Some((group, suite))
            );
        }
    }
}

#[test]
fn each_branch_of_pdk_ends_as_the_profile_says() {
    type Branch = (fn(&mut Setup), (bool, bool, bool));
    let branches: [Branch; 9] = [
        (|_| (), (true, true, true)),
        (|setup| setup.server.early_data = false, (true, true, false)),
        (
            |setup| setup.server.client_auth = ClientAuth::Off,
            (true, false, false),
        ),
        (
            |setup| setup.client.early_auth = false,
            (false, true, false),
        ),
        (
            |setup| setup.client.stored_key = Some(identity(Kem::MlKem768, "old").1.key),
            (false, true, false),
        ),
        (
            |setup| setup.server.suites = List::of(0x1302),
            (false, true, false),
        ),
        (
            |setup| setup.server.groups = List::of(0x0201),
            (false, true, false),
        ),
        (
            |setup| {
                (setup.server.client_auth, setup.client.identity) = (ClientAuth::Optional, None)
            },
            (true, false, true),
        ),
        (
            |setup| {
                (setup.server.client_auth, setup.pins[1].verdict) =
                    (ClientAuth::Optional, Some(Alert::UnknownCa))
            },
            (true, false, false),
        ),
    ];
    for (number, (change, expected)) in branches.into_iter().enumerate() {
        let mut setup = Setup::new("pdk-mutual").with_early_data();
        change(&mut setup);
        let mut pair = setup.start();
        assert!(pair.client.write(b"early"));
        let mut pair = pair.finish();
        assert_eq!(
            pair.server.take_data() == b"early",
            expected.2,
            "branch {number}"
        );
        assert_eq!(pair.agreed(), expected, "branch {number}");
    }
}

#[test]
fn a_retry_keeps_the_stored_key() {
    let mut pair = Setup::new("pdk").with_early_data().with_retry().run();
    assert_eq!(pair.agreed(), (true, false, false));
    assert!(pair.client.session().unwrap().retried);
}

#[test]
fn a_client_whose_kem_is_not_requested_stays_anonymous() {
    let mut setup = Setup::new("kemtls-mutual");
    (setup.server.client_auth, setup.server.schemes) = (ClientAuth::Optional, List::of(0xfe41));
    assert_eq!(setup.run().agreed(), (false, false, false));
}

#[test]
fn the_client_writes_in_its_second_flight_and_no_earlier() {
    let mut pair = Setup::new("kemtls").start();
    assert!(!pair.client.write(b"too soon"));
    pair.round_trip();
    assert!(pair.client.write(b"request") && !pair.server.write(b"too soon"));
    assert_eq!(pair.client.state_name(), "WaitFinished");
    assert_eq!(pair.finish().server.take_data(), b"request");
}

#[test]
fn the_name_selects_the_certificate_and_the_server_the_protocol() {
    let (mut setup, (other, pin)) = (Setup::new("kemtls"), identity(Kem::MlKem768, "other"));
    setup.server.identities.0.insert(0, other);
    setup.pins.push(pin);
    setup.client.protocols = List(vec!["a".into(), "b".into()]);
    setup.server.protocols = List(vec!["c".into(), "b".into(), "a".into()]);
    let mut pair = setup.run();
    pair.agreed();
    assert_eq!(pair.client.session().unwrap().protocol, Some("b".into()));
}

#[test]
fn grease_and_unknown_extensions_are_ignored() {
    let mut setup = Setup::new("kemtls-mutual");
    setup.edit = |message| match message {
        Message::ClientHello(hello) => {
            hello.suites.0.insert(0, 0x0a0a);
            hello
                .extensions
                .0
                .insert(0, extension(0x1a1a, Body::Opaque("x".into())));
        }
        Message::CertificateRequest(request) => request
            .extensions
            .0
            .push(extension(0x2a2a, Body::Opaque("".into()))),
        _ => {}
    };
    assert_eq!(setup.run().agreed(), (false, true, false));
}

#[test]
fn a_requested_key_update_changes_both_directions() {
    let mut pair = Setup::new("pdk").run();
    let before = pair.server.write_key().cloned();
    assert!(pair.client.key_update(true));
    pair.round_trip();
    assert_ne!(pair.server.write_key().cloned(), before);
    pair.agreed();
}

#[test]
fn a_profile_with_every_choice_changed_completes() {
    let text = "version = 1\n\
                code_points = { kem_encapsulation = 48, stored_auth_key = 0x1234, early_auth = 0x1235 }\n\
                finished_labels = { client = 'a', server = 'b' }\n\
                encapsulation.secret = 'plain'\n\
                acknowledgement = { stored_auth_key = '', early_data = 'ServerHello' }";
    let (mut setup, profile) = (
        Setup::new("pdk-mutual").with_early_data(),
        profile::parse(text).unwrap(),
    );
    (setup.client.profile, setup.server.profile) = (profile.clone(), profile);
    assert_eq!(setup.run().agreed(), (true, true, true));
}

#[test]
fn a_replayed_hello_connects_without_its_early_data() {
    let setup = Setup::new("pdk").with_early_data();
    let real = Real::new(Trust::Pinned(setup.pins)).with_replayed(true);
    let mut pair = Pair::fixed(real, setup.client, setup.server).unwrap();
    assert!(pair.client.write(b"early"));
    let mut pair = pair.finish();
    assert!(pair.server.take_data().is_empty());
    assert_eq!(pair.agreed(), (true, false, false));
}
