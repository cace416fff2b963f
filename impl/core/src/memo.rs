//! Results of the specification's pure functions that every handshake would compute again.
//!
//! Each is kept under all of its inputs, which are public, so none can go stale.

use alloc::{borrow::Cow, boxed::Box, sync::Arc};

use kemtls_api::Identity;
use kemtls_spec::base::bytes::Bytes;
use kemtls_spec::kdf::hkdf_label;
use kemtls_spec::message::{Certificate, CertificateEntry, Message};
use once_cell::race::OnceBox;

use crate::value::Value;

/// It keeps the first few results for ever, and computes any others each time.
pub(crate) struct Memo<K, V, const SLOTS: usize = 8>([OnceBox<(K, V)>; SLOTS]);

impl<K, V: Clone, const SLOTS: usize> Memo<K, V, SLOTS> {
    pub(crate) const fn new() -> Self {
        Self([const { OnceBox::new() }; SLOTS])
    }

    /// The search starts at `hint`, which is the same for the same inputs.
    pub(crate) fn get(
        &self,
        hint: usize,
        is_for: impl Fn(&K) -> bool,
        compute: impl Fn() -> (K, V),
    ) -> Cow<'_, V> {
        // A microcontroller would miss the room more than the time.
        if cfg!(target_os = "none") {
            return Cow::Owned(compute().1);
        }
        let slots = (hint..hint + 8).map(|at| &self.0[at % SLOTS]);
        slots
            .map(|slot| slot.get_or_init(|| Box::new(compute())))
            .find(|(inputs, _)| is_for(inputs))
            .map_or_else(
                || Cow::Owned(compute().1),
                |(_, result)| Cow::Borrowed(result),
            )
    }
}

/// HkdfLabel up to its last field, the context, of which only the length counts so far.
pub(crate) fn label_head(
    label: &Bytes,
    context: usize,
    length: u16,
) -> Cow<'static, Option<Bytes>> {
    static HEADS: Memo<(Bytes, usize, u16), Option<Bytes>, 64> = Memo::new();
    let ends = [label.first(), label.get(2)].map(|byte| usize::from(*byte.unwrap_or(&0)));
    let hint = ends[0] + 7 * ends[1] + 3 * label.len() + usize::from(length);
    let is_for = |key: &(Bytes, usize, u16)| (&key.0, key.1, key.2) == (label, context, length);
    HEADS.get(hint, is_for, || {
        let whole = hkdf_label(label, &Bytes::zeros(context), length);
        let head = whole.map(|whole| Bytes::of(&whole[..whole.len() - context]));
        ((label.clone(), context, length), head)
    })
}

/// A Certificate with nothing in it but an identity's chain is encoded once, and kept with that.
pub(crate) fn encoding(
    message: &Message<Value>,
    encode: impl FnOnce() -> Option<Bytes>,
) -> Option<Bytes> {
    let Some(identity) = sole_content(message) else {
        return encode();
    };
    let kept = identity.encoded_chain().get_or_try_init(|| {
        let encoded = Bytes::of(&encode().ok_or(())?);
        Ok::<_, ()>(Box::new(Box::new(encoded)))
    });
    kept.ok()?.downcast_ref().cloned()
}

fn sole_content(message: &Message<Value>) -> Option<&Identity> {
    let Message::Certificate(Certificate { context, chain }) = message else {
        return None;
    };
    let Value::OwnCertificate(identity, _) = &chain.0.first()?.certificate else {
        return None;
    };
    let is_plain = |(at, entry): (usize, &CertificateEntry<Value>)| {
        entry.extensions.is_empty()
            && matches!(&entry.certificate, Value::OwnCertificate(owner, place)
                if *place == at && Arc::ptr_eq(owner, identity))
    };
    let is_whole =
        chain.len() == identity.chain().len() && chain.0.iter().enumerate().all(is_plain);
    (is_whole && context.public()?.is_empty()).then_some(identity)
}

#[cfg(test)]
mod tests {
    use super::*;

    /// There are more labels here than slots.
    #[test]
    fn a_head_and_its_context_are_the_label_of_the_specification() {
        for size in (0..=250).chain(0..=250) {
            for (context, length) in [(0, 12), (0, 32), (32, 32), (48, 32), (256, 32)] {
                let label = Bytes::of(&[b'a'; 250][..size]);
                let context = Bytes::of(&[7; 256][..context]);
                let head = label_head(&label, context.len(), length).into_owned();
                let whole = head.map(|head| head.concat(&context));
                assert_eq!(whole, hkdf_label(&label, &context, length));
            }
        }
    }
}
