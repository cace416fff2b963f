//! The TLS 1.3 record layer (RFC 9846, section 5).

mod inbox;
mod outbox;
mod protection;

pub(crate) use inbox::Inbox;
pub(crate) use outbox::Outbox;
pub(crate) use protection::Protection;

pub(crate) const CHANGE_CIPHER_SPEC: u8 = 20;
pub(crate) const ALERT: u8 = 21;
pub(crate) const HANDSHAKE: u8 = 22;
pub(crate) const APPLICATION_DATA: u8 = 23;

pub(crate) const HEADER_LEN: usize = 5;
pub(crate) const MAX_FRAGMENT: usize = 16_384;
const MAX_CIPHERTEXT: usize = MAX_FRAGMENT + 256;

pub(crate) type Header = [u8; HEADER_LEN];
