//! The client's state machine, with the record layer and the parser of every message it takes.

#![no_main]

use kemtls_fuzz::machine::{self, Role};

libfuzzer_sys::fuzz_target!(
    init: kemtls_fuzz::write_seeds("client", machine::seeds(Role::Client)),
    |input: &[u8]| machine::check(Role::Client, input)
);
