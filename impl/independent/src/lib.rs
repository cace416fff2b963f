//! A second, hand-written KEMTLS, which shares no protocol code with the specification.
//!
//! The differential test runs it on liboqs against the specification, and the benchmarks measure the
//! library against it. It takes the library's settings, and its connections have the same methods.
//!
//! **Do not deploy it**: it has a switch for each [`Fault`] that the testers must catch.

#![no_std]
#![warn(missing_docs)]

extern crate alloc;

#[macro_use]
mod faults;

mod client;
mod common;
mod config;
mod connection;
mod error;
mod keys;
mod messages;
mod peer_chain;
mod receive;
mod record;
mod server;
mod session;
mod stage;

pub use client::ClientConnection;
use common::CommonConfig;
use config::Identity;
pub use config::{ClientConfig, ServerConfig};
pub use connection::{Connection, EarlyDataWriter, Writer};
pub use faults::Fault;
use kemtls_api::{
    Alert, CipherSuite, Credential, EarlyDataStatus, Error, Event, HpkeExport, NamedGroup, Peer,
    Profile, Replayable, Stage, State, Variant, provider, verify,
};
pub use server::ServerConnection;
