//! The server's state machine, with the record layer and the parser of every message it takes.

#![no_main]

use kemtls_fuzz::machine::{self, Role};

libfuzzer_sys::fuzz_target!(
    init: kemtls_fuzz::write_seeds("server", machine::seeds(Role::Server)),
    |input: &[u8]| machine::check(Role::Server, input)
);
