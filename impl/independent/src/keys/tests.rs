//! Published values, where KEMTLS derives as TLS 1.3 and HPKE do.

extern crate std;

use std::path::PathBuf;
use std::prelude::rust_2024::*;
use std::{env, format, fs, vec};

use aes_gcm::aead::{Aead as _, KeyInit, Payload};
use serde_json::Value;

use super::hash::{Hash, Secret};
use super::schedule::full_handshake_salt;
use super::*;
use crate::provider::{Aead, AeadKey, SharedSecret, Suite};
use crate::record::{self, Outbox, Protection};
use crate::{CommonConfig, Error, HpkeExport, Stage};

const SUITE: Suite = Suite::aes_128_gcm_sha256(&Aes128Gcm);

struct Aes128Gcm;

impl Aead for Aes128Gcm {
    fn key(&self, key: &[u8]) -> Result<Box<dyn AeadKey>, Error> {
        Ok(Box::new(Key(KeyInit::new_from_slice(key).unwrap())))
    }
}

struct Key(aes_gcm::Aes128Gcm);

impl AeadKey for Key {
    fn seal(&self, nonce: &[u8; 12], aad: &[u8], data: &mut [u8]) -> Result<[u8; 16], Error> {
        let sealed = self
            .0
            .encrypt(nonce.into(), Payload { msg: data, aad })
            .unwrap();
        let (ciphertext, tag) = sealed.split_last_chunk().unwrap();
        data.copy_from_slice(ciphertext);
        Ok(*tag)
    }

    fn open(&self, nonce: &[u8; 12], aad: &[u8], data: &mut [u8]) -> Result<(), Error> {
        let opened = self
            .0
            .decrypt(nonce.into(), Payload { msg: data, aad })
            .map_err(|_| Error::DecryptFailed)?;
        data[..opened.len()].copy_from_slice(&opened);
        Ok(())
    }
}

fn published(name: &str) -> Value {
    let beside = concat!(env!("CARGO_MANIFEST_DIR"), "/../../../shared");
    let folder = PathBuf::from(env::var_os("KEMTLS_TEST_DATA").unwrap_or(beside.into()));
    let path = folder.join(format!("vectors/{name}.json"));
    let text = fs::read(&path)
        .unwrap_or_else(|cause| std::panic!("{}: {cause}; see docs/testing.md", path.display()));
    serde_json::from_slice(&text).unwrap()
}

fn bytes(value: &Value) -> Vec<u8> {
    hex::decode(value.as_str().unwrap()).unwrap()
}

/// The value called `field` in each step of an RFC 8448 trace whose action mentions `action`.
fn values(trace: &Value, action: &str, field: &str) -> Vec<Vec<u8>> {
    let steps = trace["steps"].as_array().unwrap().iter();
    let matching = steps.filter(|step| step["action"].as_str().unwrap().contains(action));
    matching
        .filter_map(|step| step["values"].get(field))
        .map(bytes)
        .collect()
}

fn value(trace: &Value, action: &str, field: &str) -> Vec<u8> {
    values(trace, action, field).swap_remove(0)
}

#[test]
fn the_precomputed_constants_are_what_they_stand_for() {
    for hash in [Hash::Sha256, Hash::Sha384] {
        assert_eq!(hash.of_empty(), hash.digest(&[]).as_bytes());
        let early = hash.hmac(hash.zeros(), hash.zeros());
        assert_eq!(
            full_handshake_salt(hash),
            early
                .expander()
                .derive(b"derived", hash.of_empty())
                .as_bytes()
        );
    }
}

/// Without SSs and SSc, the PDK schedule is that of TLS 1.3 up to the Finished keys.
#[test]
#[ignore = "needs public test data"]
fn public_data_rfc_8448_schedules_with_and_without_a_retry() {
    for name in ["section3-simple-1rtt", "section5-hello-retry-request"] {
        let trace = published(&format!("rfc8448/{name}"));
        let config = CommonConfig::default();
        let cx = Context {
            config: &config,
            client_random: &[0; 32],
        };
        let message = |name| values(&trace, "construct", name);
        let derived = |label| value(&trace, label, "expanded");

        let (mut hellos, mut answers) = (message("ClientHello"), message("ServerHello"));
        let mut transcript = match answers.len() {
            1 => Transcript::new(Hash::Sha256),
            _ => Transcript::after_retry(
                &config,
                Hash::Sha256,
                &hellos.remove(0),
                &answers.remove(0),
            ),
        };
        transcript.add(&config, &hellos[0]);
        transcript.add(&config, &answers[0]);
        let ss_e = SharedSecret::new(&value(&trace, "secret \"handshake\"", "IKM"));
        let handshake = HandshakeSecret::without_stored_key(cx, SUITE, &ss_e);
        let traffic = handshake.traffic(cx, &transcript.hash());
        assert_eq!(traffic.client.secret.as_bytes(), derived("c hs traffic"));
        assert_eq!(traffic.server.secret.as_bytes(), derived("s hs traffic"));

        for name in [
            "EncryptedExtensions",
            "Certificate",
            "CertificateVerify",
            "Finished",
        ] {
            transcript.add(&config, &message(name)[0]);
        }
        let main = handshake.into_main(cx, None);
        for (side, label) in [
            (Side::Client, "c ap traffic"),
            (Side::Server, "s ap traffic"),
        ] {
            assert_eq!(
                main.traffic(cx, side, &transcript.hash()).secret.as_bytes(),
                derived(label)
            );
        }
    }
}

/// SSs stands where the PSK does.
#[test]
#[ignore = "needs public test data"]
fn public_data_rfc_8448_early_traffic_secret() {
    let trace = published("rfc8448/section4-resumed-0rtt");
    let cx = Context {
        config: &CommonConfig::default(),
        client_random: &[0; 32],
    };
    let early = EarlySecret::new(
        cx,
        SUITE,
        &SharedSecret::new(&value(&trace, "secret \"early\"", "IKM")),
    );
    let hello = Hash::Sha256.digest(&value(&trace, "send handshake record", "payload"));
    assert_eq!(
        early.data_traffic(cx, &hello).secret.as_bytes(),
        value(&trace, "c e traffic", "expanded")
    );
}

#[test]
#[ignore = "needs public test data"]
fn public_data_rfc_8448_records() {
    let trace = published("rfc8448/section3-simple-1rtt");
    let protection = || {
        let secret = Box::new(Secret::new(&value(&trace, "c ap traffic", "expanded")));
        Protection::new(TrafficSecret {
            suite: SUITE,
            stage: Stage::ClientApplication,
            secret,
        })
    };
    let (mut writing, mut reading) = (protection(), protection());
    for (action, content_type) in [
        ("send application_data", record::APPLICATION_DATA),
        ("send alert", record::ALERT),
    ] {
        let (payload, mut expected) = (
            value(&trace, action, "payload"),
            value(&trace, action, "complete record"),
        );
        let mut outbox = Outbox::default();
        outbox
            .push(
                &CommonConfig::default(),
                Some(&mut writing),
                content_type,
                &payload,
            )
            .unwrap();
        assert_eq!(outbox.pending(), expected);

        let (header, body) = expected.split_first_chunk_mut().unwrap();
        let length = reading.open(header, body).unwrap();
        assert_eq!(body[..length], [payload, vec![content_type]].concat());
    }
}

#[test]
#[ignore = "needs public test data"]
fn public_data_hpke_exports() {
    for name in ["hpke/rfc9180-x25519-base", "hpke/hpke-pq-base"] {
        let entries = published(name);
        let mut checked = 0;
        for entry in entries.as_array().unwrap() {
            let number = |value: &Value| u16::try_from(value.as_u64().unwrap()).unwrap();
            for export in entry["exports"].as_array().unwrap() {
                let mut suite = HpkeExport::default();
                suite.kdf_id = number(&entry["kdf_id"]);
                suite.aead_id = number(&entry["aead_id"]);
                suite.info = bytes(&entry["info"]).into();
                suite.length = number(&export["L"]).into();
                let (secret, context) = (
                    bytes(&entry["shared_secret"]),
                    bytes(&export["exporter_context"]),
                );
                let exported =
                    hpke::Schedule::new(number(&entry["kem_id"]), suite).export(&secret, &context);
                assert_eq!(exported.secret_bytes(), bytes(&export["exported_value"]));
                checked += 1;
            }
        }
        assert!(checked >= 9);
    }
}
