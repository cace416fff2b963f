//! Black-box conformance tester for KEMTLS implementations.
