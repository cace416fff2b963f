//! Keys and X.509 certificates for KEMTLS.
