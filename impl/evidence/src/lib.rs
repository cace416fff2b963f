//! The KEMTLS claims ledger, prover runner and recorded results.
