//! Rows for chains that are well formed, and that path validation must refuse.

use kemtls_issuer::Flaw::*;

use super::words::*;
use crate::conformance::case::Rule;

const PATH: &str = "RFC 5280 6.1";
const IDENTITY: &str = "RFC 9525 6.3";

/// A peer may pin its leaf or limit the path, so it need not take the two sound chains.
#[rustfmt::skip]
const ROWS: [Row; 17] = [
    either("reissued",                   PATH,                Present(None)),
    either("through-intermediate",       PATH,                Present(NoneWithIntermediate)),
    refuse("expired",                    PATH,                Present(Expired)),
    refuse("not-yet-valid",              PATH,                Present(NotYetValid)),
    refuse("wrong-purpose",              "RFC 5280 4.2.1.12", Present(WrongPurpose)),
    refuse("wrong-key-usage",            "RFC 5280 4.2.1.3",  Present(WrongKeyUsage)),
    refuse("unknown-critical-extension", "RFC 5280 4.2",      Present(UnknownCriticalExtension)),
    refuse("signature-key",              NEGOTIATION,         Present(SignatureKey)),
    refuse("unknown-issuer",             PATH,                Present(UnknownIssuer)),
    refuse("untrusted-root",             PATH,                Present(UntrustedRoot)),
    refuse("forged-issuer",              PATH,                Present(ForgedIssuer)),
    refuse("intermediate-missing",       PATH,                Present(MissingIntermediate)),
    refuse("intermediate-forged",        PATH,                Present(ForgedIntermediate)),
    refuse("intermediate-expired",       PATH,                Present(ExpiredIntermediate)),
    refuse("intermediate-not-a-ca",      PATH,                Present(IntermediateNotCa)),
    refuse("intermediate-cannot-sign",   PATH,                Present(IntermediateCannotSign)),
    refuse("path-too-long",              PATH,                Present(PathTooLong)),
];

pub const PATHS: &[Row] = &ROWS;

/// P12 lets a server go on without an early Certificate. It fails only if it acknowledges one.
pub const EARLY_PATHS: &[Row] = &{
    let (mut rows, mut index) = (ROWS, 0);
    while index < rows.len() {
        rows[index].rule = Rule::Either;
        index += 1;
    }
    rows
};

#[rustfmt::skip]
pub const SERVER_NAMES: &[Row] = &[
    refuse("wrong-name",           IDENTITY,            Present(WrongName)),
    refuse("name-in-subject-only", "RFC 9525 2",        Present(NameInSubjectOnly)),
    refuse("name-as-prefix",       IDENTITY,            Present(NameAsPrefix)),
    refuse("name-as-suffix",       IDENTITY,            Present(NameAsSuffix)),
    refuse("wildcard-below-name",  IDENTITY,            Present(WildcardBelowName)),
    refuse("name-not-permitted",   "RFC 5280 4.2.1.10", Present(NameNotPermitted)),
];
