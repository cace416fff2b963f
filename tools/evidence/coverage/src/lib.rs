//! The specification, with a probe at each branch of its state machines. `build.rs` makes the copy.

pub mod probe;

include!(concat!(env!("OUT_DIR"), "/specification.rs"));
