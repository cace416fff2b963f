//! Replay protection for 0-RTT data.

use std::collections::HashSet;
use std::fmt;
use std::sync::Mutex;

use kemtls_core::provider::ReplayGuard;

/// Remembers, in memory, every ClientHello whose 0-RTT data was accepted.
///
/// A PDK hello carries no time, so nothing can ever be forgotten safely. When the cache is full it
/// refuses all 0-RTT data, and handshakes go on without. It knows nothing of other processes or of
/// the time before a restart: servers that share a key need a shared, durable [`ReplayGuard`].
pub struct ReplayCache {
    // Half a hash is enough: a collision only costs one client its 0-RTT.
    seen: Mutex<HashSet<[u8; 16]>>,
    capacity: usize,
}

impl ReplayCache {
    /// The capacity of [`ReplayCache::default`]. Full, it takes about 36 MB.
    pub const DEFAULT_CAPACITY: usize = 1_000_000;

    /// A cache for `capacity` hellos. Memory is taken as it fills.
    pub fn new(capacity: usize) -> Self {
        Self {
            seen: Mutex::default(),
            capacity,
        }
    }
}

impl Default for ReplayCache {
    fn default() -> Self {
        Self::new(Self::DEFAULT_CAPACITY)
    }
}

impl ReplayGuard for ReplayCache {
    fn is_first_use(&self, hello: &[u8; 32]) -> bool {
        let prefix = std::array::from_fn(|index| hello[index]);
        self.seen
            .lock()
            .is_ok_and(|mut seen| seen.len() < self.capacity && seen.insert(prefix))
    }
}

impl fmt::Debug for ReplayCache {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("ReplayCache")
            .field("capacity", &self.capacity)
            .finish_non_exhaustive()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_full_cache_refuses_and_forgets_nothing() {
        let cache = ReplayCache::new(2);
        let verdicts = [1, 1, 2, 3, 1, 2].map(|hello| cache.is_first_use(&[hello; 32]));
        assert_eq!(verdicts, [true, false, true, false, false, false]);
    }
}
