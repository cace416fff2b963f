//! The record layer (RFC 9846, section 5). The order of its checks is that of "Records" in
//! `proofs-notes/profile.md`.
//!
//! It decides everything about a record and holds no bulk data: the caller encrypts and decrypts in
//! its own buffer, with the key and sequence number that it is given.

pub mod header;
pub mod protection;
pub mod reader;
pub mod reassembly;
pub mod writer;

pub const CHANGE_CIPHER_SPEC: u8 = 20;
pub const ALERT: u8 = 21;
pub const HANDSHAKE: u8 = 22;
pub const APPLICATION_DATA: u8 = 23;

pub const CLOSE_NOTIFY: u8 = 0;
pub const USER_CANCELED: u8 = 90;

pub const HEADER_LENGTH: usize = 5;
pub const TAG_LENGTH: usize = 16;
/// The most content in one record.
pub const MAX_FRAGMENT: usize = 0x4000;
/// AES-GCM is safe for 2^24.5 records (RFC 9846, section 5.5), which leaves room for those that end
/// a key's use.
pub const MAX_RECORDS_PER_KEY: u64 = 0x100_0000;

#[cfg_attr(not(hax), derive(Clone, Copy, Debug, PartialEq, Eq))]
pub struct Limits {
    /// Bytes in the body of a handshake message that we read.
    pub message_size: usize,
    /// Bytes of declined early records, with their headers, that a server skips.
    pub skipped_early_data: usize,
    /// Consecutive records that carry nothing.
    pub empty_records: usize,
    /// Bytes of 0-RTT data that a client sends, or a server takes.
    pub early_data: usize,
    /// The most content that we put in one record.
    pub max_fragment: usize,
    /// We pad the plaintext of a protected record to a multiple of this, unless it is 0.
    pub padding: usize,
    /// Records of data that we send under one key.
    pub records_per_key: u64,
}
