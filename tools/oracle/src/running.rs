//! A running hash as bytes. It keeps its hash and all its parts, so that testers can see them.

use kemtls_spec::profile::Hash;

use crate::Bytes;

const HASHES: [Hash; 3] = [Hash::Sha256, Hash::Sha384, Hash::Sha512];

/// One that has absorbed nothing.
pub fn start(hash: Hash) -> Bytes {
    let index = HASHES.iter().position(|known| *known == hash);
    Bytes::of_u8(index.expect("every hash is listed") as u8)
}

/// The same, with one more part.
pub fn absorb(running: Bytes, part: &Bytes) -> Bytes {
    running
        .append(&Bytes::of(&part.len().to_be_bytes()))
        .append(part)
}

/// The hash, and what was absorbed. Panics unless [`start`] and [`absorb`] made `running`.
pub fn parts(running: &Bytes) -> (Hash, Vec<Bytes>) {
    let (index, mut rest) = running.take_u8().expect("a running hash names its hash");
    let mut parts = Vec::new();
    while let Some(&length) = rest.first_chunk() {
        let (_, body) = rest.take(length.len()).expect("the length was just read");
        let part = body.take(usize::from_be_bytes(length));
        let (part, after) = part.expect("a part is as long as it says");
        parts.push(part);
        rest = after;
    }
    (HASHES[usize::from(index)], parts)
}
