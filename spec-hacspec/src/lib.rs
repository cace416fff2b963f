//! An executable specification of KEMTLS, in the subset of Rust that hax extracts.
//!
//! It follows `draft-celi-wiggers-tls-authkem-05` ("AuthKEM"), `draft-wiggers-tls-authkem-psk-03`
//! ("AuthKEM-PSK") and RFC 9846. P1 to P14 are the choices in `proofs-notes/profile.md`.
//!
//! Start with [`key_schedule`], then [`client`] and [`server`]. Every function is pure: randomness
//! is an argument, and cryptography is behind [`crypto::Crypto`]. The record layer is not here; a
//! step tells it what to do with a list of [`output::Output`].
//!
//! This is code to read, prove things about and test against. It neither wipes secrets nor runs in
//! constant time, so do not deploy it.
//!
//! # Style
//!
//! For the sake of extraction there are no closures, loops, arithmetic or `&mut` outside
//! [`base`]; `?` stands only at the top level of a function, so a branch that can fail is a function
//! of its own; and derived traits are hidden from hax, so [`base::copy`] stands in for `clone`.
//! hax misprints a long `..base` update of several fields, so assign those one by one.

#![no_std]

extern crate alloc;

pub mod alert;
pub mod authentication;
pub mod base;
pub mod client;
pub mod codec;
pub mod connected;
pub mod crypto;
pub mod extension;
pub mod handshake;
pub mod kdf;
pub mod key_schedule;
pub mod message;
pub mod output;
pub mod profile;
pub mod server;
