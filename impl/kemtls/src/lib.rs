//! KEMTLS: post-quantum TLS 1.3 that authenticates with KEMs.
