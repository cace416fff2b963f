//! Holds KEMTLS implementations to the specification, in three ways.
//!
//! | module | needs of the implementation | compares |
//! |---|---|---|
//! | [`difftest`] | an adapter | every byte, secret, state and alert |
//! | [`conformance`] | a TCP port or a command | what it accepts and refuses |
//! | [`explain`] | a capture and a key log | each record that it sent |

#![warn(missing_docs)]

pub mod conformance;
pub mod difftest;
pub mod explain;
mod implementation;
mod mutator;
mod role;
mod tls;

pub use implementation::{Connection, Implementation};
pub use role::Role;
