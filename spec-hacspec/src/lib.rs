//! KEMTLS, in the subset of Rust that hax extracts. This is the specification, and it is also the
//! code that the `kemtls` library runs.
//!
//! It follows `draft-celi-wiggers-tls-authkem-08` ("AuthKEM"), `draft-wiggers-tls-authkem-psk-06`
//! ("AuthKEM-PSK") and RFC 9846. P1 to P14 are the choices in `proofs-notes/profile.md`.
//!
//! Start with [`key_schedule`], then [`client`] and [`server`]. An [`endpoint`] puts either behind
//! the [`record`] layer. Every function is pure: randomness is an argument, and cryptography is
//! behind [`crypto::Crypto`]. A secret is a `B`, which nothing here can look into, so the caller's
//! type decides how it is stored, compared and wiped.
//!
//! # Style
//!
//! For the sake of extraction there are no loops, arithmetic or `&mut` outside [`base`], and
//! closures go only to its list functions; `?` stands only at the top level of a function, so a
//! branch that can fail is a function of its own; and derived traits are hidden from hax, so
//! [`base::copy`] stands in for `clone`. hax misprints a long `..base` update of several fields, so
//! assign those one by one.

#![no_std]
#![allow(non_snake_case, reason = "a step has the name that the models give it")]
#![allow(
    clippy::manual_map,
    clippy::manual_range_contains,
    reason = "hax's Lean library lacks them"
)]

extern crate alloc;

pub mod alert;
pub mod authentication;
pub mod base;
pub mod client;
pub mod codec;
pub mod connected;
pub mod crypto;
pub mod endpoint;
pub mod extension;
pub mod handshake;
pub mod kdf;
pub mod key_schedule;
pub mod message;
pub mod output;
pub mod profile;
pub mod record;
pub mod server;
