//! Whatever decodes has exactly one encoding.

use kemtls_oracle::spec::codec::messages::{decode, encode};
use kemtls_oracle::spec::message::{KemEncapsulation, Message};
use kemtls_oracle::*;

use crate::pair::Setup;

#[test]
fn damaged_messages_are_refused_or_encode_back() {
    let (profile, mut decoded) = (profile::standard(), 0);
    let mut setups = [
        Setup::new("pdk-mutual").with_early_data(),
        Setup::new("kemtls-mutual").with_retry(),
    ];
    setups[1].client.protocols = List::of("h2".into());
    setups[1].server.protocols = List::of("h2".into());
    for event in setups
        .into_iter()
        .flat_map(|setup| setup.run().client.events().to_vec())
    {
        let (Event::Sent { message, .. } | Event::Received { message, .. }) = event else {
            continue;
        };
        assert_eq!(decode(&profile, &message.concat(&Bytes::zeros(1))), None);
        for position in 0..message.len().min(220) {
            assert_eq!(decode(&profile, &Bytes::of(&message[..position])), None);
            for change in [1, 0x80, 0xff] {
                let mut damaged = message.to_vec();
                damaged[position] = damaged[position].wrapping_add(change);
                if let Some(reading) = decode(&profile, &Bytes::of(&damaged)) {
                    assert_eq!(encode(&profile, &reading), Some(damaged.into()));
                    decoded += 1;
                }
            }
        }
    }
    assert!(decoded > 1000);
}

#[test]
fn a_field_that_is_too_long_is_not_truncated() {
    let encoded = |length| {
        let message = KemEncapsulation {
            context: Bytes::empty(),
            encapsulation: Bytes::zeros(length),
        };
        encode(&profile::standard(), &Message::KemEncapsulation(message))
    };
    assert_eq!(encoded(0xffff).unwrap()[..7], [30, 1, 0, 2, 0, 0xff, 0xff]);
    assert_eq!(encoded(0x10000), None);
}
