//! The steps of an HPKE export, under their names in RFC 9180, section 5.1.

use std::cell::RefCell;

use kemtls_spec::kdf::{Hkdf, hpke_context, hpke_export};
use kemtls_spec::profile::{Hash, HpkeSuite, Kem};

use super::tracer::{Source, Tracer};
use crate::Bytes;
use crate::symmetric::RustCrypto;

/// Each call of HKDF, as its labelled input and its result.
#[derive(Default)]
struct Calls(RefCell<Vec<(Bytes, Bytes)>>);

impl Calls {
    fn note(&self, input: &Bytes, result: Bytes) -> Bytes {
        self.0.borrow_mut().push((input.clone(), result.clone()));
        result
    }
}

impl Hkdf<Bytes> for Calls {
    fn hkdf_extract(&self, hash: &Hash, salt: &Bytes, input: &Bytes) -> Bytes {
        self.note(input, RustCrypto.hkdf_extract(hash, salt, input))
    }

    fn hkdf_expand(&self, hash: &Hash, key: &Bytes, info: &Bytes, length: u16) -> Option<Bytes> {
        Some(self.note(info, RustCrypto.hkdf_expand(hash, key, info, length)?))
    }
}

impl Tracer<'_> {
    /// Adds the secret called `name`, after each step that leads to it from the KEM's.
    pub(super) fn export(
        &mut self,
        name: &str,
        (suite, kem): (&HpkeSuite, &Kem),
        shared: Source,
        context: &Bytes,
    ) {
        let calls = Calls::default();
        let schedule = hpke_context(&calls, suite, kem);
        hpke_export(&calls, suite, kem, &schedule, &shared.1, context);
        let [psk, info, secret, exporter, exported] = &calls.0.into_inner()[..] else {
            unreachable!("an export is three extractions and two expansions")
        };
        let mut step = |step: &str, bytes: &[u8], derivation: &str, sources: &[&Source]| {
            let sources = sources.iter().copied().cloned().collect();
            self.add_optional(
                &format!("{name} {step}"),
                &Bytes::of(bytes),
                derivation,
                sources,
            )
        };
        let id = &psk.0[b"HPKE-v1".len()..psk.0.len() - b"psk_id_hash".len()];
        let id = step("suite_id", id, "\"HPKE\" + kem_id + kdf_id + aead_id", &[]);
        let derivation = r#"LabeledExtract("", "psk_id_hash", "")"#;
        let psk = step("psk_id_hash", &psk.1, derivation, &[&id]);
        let derivation = format!(
            r#"LabeledExtract("", "info_hash", "{}")"#,
            suite.info.escape_ascii()
        );
        let info = step("info_hash", &info.1, &derivation, &[&id]);
        let derivation = "the mode 0 + psk_id_hash + info_hash";
        let whole = step(
            "key_schedule_context",
            &schedule,
            derivation,
            &[&psk, &info],
        );
        let derivation = format!(r#"LabeledExtract({}, "secret", "")"#, shared.0);
        let secret = step("HPKE secret", &secret.1, &derivation, &[&id, &shared]);
        let derivation = format!(
            r#"LabeledExpand({}, "exp", {}, {})"#,
            secret.0,
            whole.0,
            exporter.1.len()
        );
        let exporter = step(
            "exporter_secret",
            &exporter.1,
            &derivation,
            &[&id, &secret, &whole],
        );
        let derivation = format!(
            r#"the HPKE export LabeledExpand({}, "sec", "{}", {})"#,
            exporter.0,
            context.escape_ascii(),
            exported.1.len()
        );
        self.add(name, &exported.1, derivation, vec![shared, id, exporter]);
    }
}
