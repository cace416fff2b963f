//! Choices read from bytes, so that a seed and a fuzzer can drive the same generator.

use sha2::{Digest, Sha256};

/// A stream of `length` bytes that depends only on the arguments.
pub fn expand(label: &str, seed: u64, length: usize) -> Vec<u8> {
    let prefix = Sha256::new_with_prefix(label).chain_update(seed.to_be_bytes());
    (0u32..)
        .flat_map(|block| prefix.clone().chain_update(block.to_be_bytes()).finalize())
        .take(length)
        .collect()
}

/// When the bytes run out, every choice is the first and plainest one.
pub struct Dice<'a>(pub &'a [u8]);

impl Dice<'_> {
    pub fn byte(&mut self) -> u8 {
        self.0.split_off_first().copied().unwrap_or(0)
    }

    pub fn word(&mut self) -> u16 {
        u16::from_le_bytes([self.byte(), self.byte()])
    }

    pub fn bytes(&mut self, count: usize) -> Vec<u8> {
        (0..count).map(|_| self.byte()).collect()
    }

    /// `bound` is from 1 to 256.
    pub fn below(&mut self, bound: usize) -> usize {
        usize::from(self.byte()) % bound
    }

    pub fn one_in(&mut self, odds: usize) -> bool {
        self.below(odds) == odds - 1
    }

    pub fn pick<T: Clone>(&mut self, options: &[T]) -> T {
        options[self.below(options.len())].clone()
    }

    /// All the options, starting anywhere; now and then only the first few of those.
    pub fn preferences<T: Clone>(&mut self, options: &[T]) -> Vec<T> {
        let mut list = options.to_vec();
        list.rotate_left(self.below(options.len()));
        if self.one_in(8) {
            list.truncate(1 + self.below(options.len()));
        }
        list
    }
}
