//! The specification's HPKE export, bent by slips.

use std::cell::RefCell;

use kemtls_oracle::Bytes;
use kemtls_oracle::spec::kdf::{self, Hkdf};
use kemtls_oracle::spec::profile::{Hash, HpkeSuite, Kem};
use kemtls_oracle::symmetric::RustCrypto;

use crate::conformance::slip::{Change, Hpke};

const VERSION: &[u8] = b"HPKE-v1";
const SUITE_ID_LENGTH: usize = 10;
/// The steps that extract `secret`, and that expand `exporter_secret`.
const SECRET: usize = 2;
const EXPORTER: usize = 3;

pub(crate) fn export(
    changes: &[Change],
    suite: &HpkeSuite,
    kem: &Kem,
    secret: &Bytes,
    context: &Bytes,
) -> Bytes {
    let slip = changes.iter().find_map(|change| match change {
        Change::Hpke(slip) => Some(*slip),
        _ => None,
    });
    let (mut suite, mut context) = (suite.clone(), context.clone());
    match slip {
        Some(Hpke::OtherRolesContext) if context.starts_with(b"server") => {
            context = "client authentication".into()
        }
        Some(Hpke::OtherRolesContext) => context = "server authentication".into(),
        Some(Hpke::EmptyContext) => context = Bytes::empty(),
        Some(Hpke::ContextInInfo) => {
            suite.info = suite
                .info
                .concat(&" ".into())
                .concat(&std::mem::take(&mut context))
        }
        _ => {}
    }
    let steps = Steps {
        slip,
        results: RefCell::default(),
    };
    let schedule = kdf::hpke_context(&steps, &suite, kem);
    let exported = kdf::hpke_export(&steps, &suite, kem, &schedule, secret, &context);
    match slip {
        Some(Hpke::EndsAtStep(step)) => steps.results.borrow()[step].clone(),
        _ => exported.expect("the export length is checked with the profile"),
    }
}

struct Steps {
    slip: Option<Hpke>,
    results: RefCell<Vec<Bytes>>,
}

impl Steps {
    /// `start` is where the version stands in a labelled input.
    fn bend(&self, labelled: &[u8], start: usize) -> Bytes {
        let (mut bytes, step) = (labelled.to_vec(), self.results.borrow().len());
        let (id, label) = (
            start + VERSION.len(),
            start + VERSION.len() + SUITE_ID_LENGTH,
        );
        match self.slip {
            Some(Hpke::Id(at, code)) => {
                bytes[id + b"HPKE".len() + 2 * at..][..2].copy_from_slice(&code.to_be_bytes());
            }
            Some(Hpke::NoOutputLength) => drop(bytes.drain(..start)),
            Some(Hpke::ContextParts(order)) if step == EXPORTER => {
                let results = self.results.borrow();
                let parts: [&[u8]; 3] = [&[0], &results[0], &results[1]];
                bytes.truncate(label + b"exp".len());
                bytes.extend(order.iter().flat_map(|&at| parts[at]));
            }
            Some(Hpke::NoSuiteId) => drop(bytes.drain(id..label)),
            Some(Hpke::Mode(mode)) if step == EXPORTER => bytes[label + b"exp".len()] = mode,
            Some(Hpke::Text(ours, theirs)) => {
                // An extraction's label is not replaced: "sec" also starts "secret".
                let places = [Some(start), Some(label).filter(|_| step >= EXPORTER)];
                if let Some(at) = places
                    .into_iter()
                    .flatten()
                    .find(|&at| bytes[at..].starts_with(ours.as_bytes()))
                {
                    bytes.splice(at..at + ours.len(), theirs.bytes());
                }
            }
            _ => {}
        }
        bytes.into()
    }

    fn note(&self, result: Bytes) -> Bytes {
        self.results.borrow_mut().push(result.clone());
        result
    }
}

impl Hkdf<Bytes> for Steps {
    fn hkdf_extract(&self, hash: &Hash, salt: &Bytes, input: &Bytes) -> Bytes {
        let input = self.bend(input, 0);
        let is_swapped = self.slip == Some(Hpke::SecretArgumentsSwapped)
            && self.results.borrow().len() == SECRET;
        self.note(match is_swapped {
            true => RustCrypto.hkdf_extract(hash, &Bytes::empty(), &input.concat(salt)),
            false => RustCrypto.hkdf_extract(hash, salt, &input),
        })
    }

    fn hkdf_expand(&self, hash: &Hash, key: &Bytes, info: &Bytes, length: u16) -> Option<Bytes> {
        Some(self.note(RustCrypto.hkdf_expand(hash, key, &self.bend(info, 2), length)?))
    }
}
