//! Cases for a client. The messages named are those of the tester, which plays the server.

use super::certificates::{PATHS, SERVER_NAMES};
use super::shared::*;
use super::words::*;

#[rustfmt::skip]
pub const HONEST: &[(Flow, &str)] = &[
    (Flow::Full,                  FULL),
    (AES_128,                     "P4"),
    (AES_256,                     "P4"),
    (CHACHA20,                    "P4"),
    (Flow::Group(X25519MLKEM768), KEY_SHARE),
    (Flow::Group(MLKEM512),       KEY_SHARE),
    (Flow::Group(MLKEM768),       KEY_SHARE),
    (Flow::Group(MLKEM1024),      KEY_SHARE),
    (Flow::Group(X25519),         KEY_SHARE),
    (Flow::Retry,                 RETRY),
    (Flow::CookieRetry,           "RFC 9846 4.3.2"),
    (Flow::Requested,             CLIENT_AUTH),
    (Flow::Mutual,                CLIENT_AUTH),
    (Flow::Anonymous,             "P8"),
    (Flow::Pdk,                   PDK),
    (Flow::PdkMutual,             "P9, P10"),
    (Flow::PdkRetry,              "P13"),
    (Flow::Fallback,              "P12"),
    (Flow::EarlyData,             ZERO_RTT),
    (Flow::MutualEarlyData,       "P11"),
];

#[rustfmt::skip]
pub const TABLES: &[Table] = &[
    (Flow::Full, Target::Handshake, FRESHNESS),
    (Flow::Full, Target::ServerHello, ANY_MESSAGE),
    (Flow::Full, Target::ServerHello, HELLO),
    (Flow::Full, Target::ServerHello, &[
        refuse("omitted",                 MESSAGES,        Omit),
        refuse("shares-record-with-next", FRAMING,         Wire(SpanKeyChange(WHOLE))),
        refuse("session-id-not-echoed",   SERVER_HELLO,    Edit(SessionId, FLIP_LAST)),
        refuse("suite-not-offered",       SERVER_HELLO,    Edit(Suites, Set(GREASE))),
        refuse("compression",             SERVER_HELLO,    Edit(Compression, Set(&[1]))),
        // One of these two sections says to abort, and the other to ignore the field.
        either("legacy-version-tls-1.3",  "RFC 9846 4.2.3, 4.3.1",       Edit(Version, Set(&[3, 4]))),
        refuse("version-tls-1.2",         VERSIONS,        With(SupportedVersions, &[3, 3])),
        refuse("version-not-offered",     VERSIONS,        With(SupportedVersions, &[3, 9])),
        refuse("share-for-another-group", KEY_SHARE,       Edit(ShareGroup, FLIP_LAST)),
        refuse("share-corrupted",         SCHEDULE,        Edit(Share, FlipMiddle)),
        refuse("unsolicited-extension",   EXTENSIONS,      With(Unknown, &[])),
        refuse("misplaced-extension",     EXTENSIONS,      With(SupportedGroups, GROUPS)),
        refuse("false-stored-key",        STORED_KEY,      With(StoredAuthKey, &[1])),
        refuse("early-auth-alone",        EARLY_AUTH,      With(EarlyAuth, &[])),
    ]),
    (Flow::Full, Target::EncryptedExtensions, ANY_MESSAGE),
    (Flow::Full, Target::EncryptedExtensions, ENCRYPTED),
    (Flow::Full, Target::EncryptedExtensions, RECORDS),
    (Flow::Full, Target::EncryptedExtensions, &[
        refuse("omitted",               MESSAGES,         Omit),
        refuse("after-next",            MESSAGES,         Defer),
        refuse("under-c-hs",            FULL,             Wire(Under(Traffic(ClientHandshakeTraffic)))),
        refuse("extensions-overstated", SYNTAX,           Edit(Extensions, Overstate)),
        refuse("unsolicited-extension", EXTENSIONS,       With(Unknown, &[])),
        refuse("misplaced-extension",   "RFC 9846 4.4.1", With(SupportedVersions, &[3, 4])),
        refuse("false-early-data",      EARLY_DATA,       With(EarlyData, &[])),
        accept("supported-groups",      "RFC 9846 4.3.7", With(SupportedGroups, GROUPS)),
        accept("coalesced",             FRAMING,          Wire(Coalesce)),
    ]),
    (Flow::Full, Target::Certificate, ANY_MESSAGE),
    (Flow::Full, Target::Certificate, ENCRYPTED),
    (Flow::Full, Target::Certificate, CHAIN),
    (Flow::Full, Target::Certificate, PATHS),
    (Flow::Full, Target::Certificate, SERVER_NAMES),
    (Flow::Full, Target::Certificate, &[
        refuse("empty",                   "RFC 9846 4.5.1.3", Edit(Chain, Empty)),
        either("with-context",            CERTIFICATE,        Edit(Context, Set(&[1]))),
        refuse("after-kem-encapsulation", MESSAGES,           After(Extra::KemEncapsulation)),
        refuse("spans-key-change",        FRAMING,            Wire(SpanKeyChange(1))),
    ]),
    (Flow::Full, Target::Finished, ANY_MESSAGE),
    (Flow::Full, Target::Finished, ENCRYPTED),
    (Flow::Full, Target::Finished, VERIFY_DATA),
    (Flow::Full, Target::Finished, FINISHED_ROWS),
    (Flow::Full, Target::Finished, SERVER_LABELS),
    (Flow::Full, Target::Finished, &[
        refuse("under-s-hs",                  FULL,     Wire(Under(Traffic(ServerHandshakeTraffic)))),
        refuse("under-c-ahs",                 FULL,     Wire(Under(Traffic(ClientAuthenticatedTraffic)))),
        refuse("under-s-ap",                  FULL,     Wire(Under(Traffic(ServerApplicationTraffic)))),
        refuse("after-certificate-request",   MESSAGES, After(Extra::CertificateRequest)),
        refuse("client-finished-not-covered", FINISHED, Derive(FINISHED_SKIPS_FINISHED)),
    ]),
    (Flow::Full, Target::KeyUpdate, UPDATE),
    (Flow::Full, Target::Data, DATA),
    (Flow::Full, Target::Data, &[
        refuse("under-s-ahs",               FULL,             Wire(Under(Traffic(ServerAuthenticatedTraffic)))),
        refuse("under-c-ap",                FULL,             Wire(Under(Traffic(ClientApplicationTraffic)))),
        accept("after-ticket",              "RFC 9846 4.7.1", Wire(Behind(Message(Extra::NewSessionTicket)))),
        either("after-certificate-request", "RFC 9846 4.7.2", Wire(Behind(Message(Extra::CertificateRequest)))),
    ]),
    (AES_256, Target::Finished, VERIFY_DATA),

    (Flow::Group(X25519MLKEM768), Target::ServerHello, SHARE),
    (Flow::Group(X25519MLKEM768), Target::ServerHello, ZERO_SHARE),
    (Flow::Group(MLKEM768), Target::ServerHello, SHARE),
    (Flow::Group(X25519), Target::ServerHello, SHARE),
    (Flow::Group(X25519), Target::ServerHello, ZERO_SHARE),

    (Flow::Retry, Target::Handshake, &[
        accept("with-cookie", "RFC 9846 4.3.2", Choose(Choice::Cookie)),
    ]),
    (Flow::Retry, Target::HelloRetryRequest, &[
        refuse("trailing-byte",         SYNTAX,     Edit(Body, EXTEND)),
        refuse("group-not-offered",     KEY_SHARE,  Edit(BodyOf(KeyShare), Set(GREASE))),
        refuse("changes-nothing",       RETRY,      Without(KeyShare)),
        refuse("suite-not-offered",     RETRY,      Edit(Suites, Set(GREASE))),
        refuse("suite-changed-later",   RETRY,      Choose(Choice::SwitchSuite)),
        refuse("session-id-not-echoed", RETRY,      Edit(SessionId, FLIP_LAST)),
        refuse("unsolicited-extension", EXTENSIONS, With(Unknown, &[])),
        refuse("empty-cookie",          SYNTAX,     With(Cookie, &[0, 0])),
        refuse("repeated",              RETRY,      Wire(Repeat)),
        accept("fragmented",            FRAMING,    Wire(Fragments(10, 10))),
    ]),
    (Flow::Retry, Target::ServerHello, &[
        refuse("second-retry", RETRY, Instead(Extra::HelloRetryRequest)),
    ]),
    (Flow::Retry, Target::Finished, VERIFY_DATA),

    (Flow::Requested, Target::CertificateRequest, ANY_MESSAGE),
    (Flow::Requested, Target::CertificateRequest, &[
        refuse("in-plaintext",                 PROTECTION, Wire(Under(Plaintext))),
        refuse("after-next",                   MESSAGES,   Defer),
        refuse("without-signature-algorithms", REQUEST,    Without(SignatureAlgorithms)),
        refuse("no-extensions",                REQUEST,    Edit(Extensions, Empty)),
        refuse("schemes-empty",                SYNTAX,     Edit(ListOf(SignatureAlgorithms), Empty)),
        either("with-context",                 REQUEST,    Edit(Context, Set(&[1]))),
        either("extension-twice",              EXTENSIONS, Twice(SignatureAlgorithms)),
        accept("unknown-extension",            REQUEST,    With(Unknown, b"ignore me")),
        accept("unknown-scheme",               INVARIANTS, Edit(ListOf(SignatureAlgorithms), Prepend(GREASE))),
        accept("coalesced",                    FRAMING,    Wire(Coalesce)),
    ]),
    (Flow::Requested, Target::EncryptedExtensions, &[
        refuse("after-next", MESSAGES, Defer),
    ]),
    (Flow::Mutual, Target::KemEncapsulation, ANY_MESSAGE),
    (Flow::Mutual, Target::KemEncapsulation, ENCRYPTED),
    (Flow::Mutual, Target::KemEncapsulation, ENCAPSULATION),
    (Flow::Mutual, Target::KemEncapsulation, &[
        refuse("under-s-hs", CLIENT_AUTH, Wire(Under(Traffic(ServerHandshakeTraffic)))),
    ]),
    (Flow::Mutual, Target::Finished, VERIFY_DATA),
    (Flow::Anonymous, Target::Finished, VERIFY_DATA),
    (Flow::Anonymous, Target::Finished, &[
        refuse("after-kem-encapsulation", "P8", After(Extra::KemEncapsulation)),
    ]),

    (Flow::Pdk, Target::Handshake, &[
        accept("another-suite",    "P9",         Choose(Choice::SecondSuite)),
        refuse("without-sss",      PDK_SCHEDULE, Derive(NO_SSS)),
        refuse("plain-kem-secret", "P4",         Derive(Departure::PlainSecret)),
    ]),
    (Flow::Pdk, Target::ServerHello, &[
        refuse("acknowledgement-empty",   "P3",            Edit(BodyOf(StoredAuthKey), Empty)),
        refuse("acknowledgement-wrong",   "P3",            Edit(BodyOf(StoredAuthKey), FlipFirst)),
        refuse("acknowledgement-long",    "P3",            Edit(BodyOf(StoredAuthKey), EXTEND)),
        refuse("acknowledgement-missing", PDK_NEGOTIATION, Without(StoredAuthKey)),
        refuse("false-early-auth",        "P10",           With(EarlyAuth, &[])),
    ]),
    (Flow::Pdk, Target::EncryptedExtensions, &[
        refuse("omitted",              PDK_MESSAGES,      Omit),
        refuse("swapped-with-next",    PDK_MESSAGES,      Wire(Swap)),
        refuse("misplaced-stored-key", "AuthKEM-PSK 4.2", With(StoredAuthKey, &[1])),
        accept("coalesced",            FRAMING,           Wire(Coalesce)),
    ]),
    (Flow::Pdk, Target::Finished, ANY_MESSAGE),
    (Flow::Pdk, Target::Finished, ENCRYPTED),
    (Flow::Pdk, Target::Finished, VERIFY_DATA),
    (Flow::Pdk, Target::Finished, FINISHED_ROWS),
    (Flow::Pdk, Target::Finished, SERVER_LABELS),
    (Flow::Pdk, Target::Finished, &[
        refuse("under-s-ap",                PDK,                 Wire(Under(Traffic(ServerApplicationTraffic)))),
        refuse("after-certificate-request", PDK_MESSAGES,        After(Extra::CertificateRequest)),
        refuse("keyed-as-in-tls-1.3",       "AuthKEM-PSK 4.4.3", Derive(FINISHED_FROM_TRAFFIC)),
    ]),
    (Flow::Pdk, Target::Data, &[
        refuse("under-s-hs", PDK, Wire(Under(Traffic(ServerHandshakeTraffic)))),
    ]),

    (Flow::PdkMutual, Target::Handshake, &[
        refuse("without-ssc",            "P5",  Derive(NO_SSC)),
        refuse("certificate-not-hashed", "P10", Derive(EARLY_CERTIFICATE_NOT_HASHED)),
    ]),
    (Flow::PdkMutual, Target::ServerHello, &[
        refuse("early-auth-not-empty", EARLY_AUTH, Edit(BodyOf(EarlyAuth), EXTEND)),
        refuse("early-auth-missing",   "P10",      Without(EarlyAuth)),
    ]),
    (Flow::PdkMutual, Target::KemEncapsulation, ANY_MESSAGE),
    (Flow::PdkMutual, Target::KemEncapsulation, ENCAPSULATION),
    (Flow::PdkMutual, Target::KemEncapsulation, &[
        refuse("omitted",           PDK_MESSAGES, Omit),
        refuse("swapped-with-next", PDK_MESSAGES, Wire(Swap)),
        refuse("in-plaintext",      PROTECTION,   Wire(Under(Plaintext))),
    ]),
    (Flow::PdkMutual, Target::Finished, VERIFY_DATA),
    (Flow::Fallback, Target::Finished, VERIFY_DATA),
    (Flow::EarlyData, Target::EncryptedExtensions, &[
        refuse("early-data-not-empty", EARLY_DATA, Edit(BodyOf(EarlyData), EXTEND)),
    ]),
    (Flow::EarlyData, Target::ServerHello, &[
        refuse("misplaced-early-data", "P11", With(EarlyData, &[])),
    ]),
    (Flow::EarlyData, Target::Finished, VERIFY_DATA),
];

#[rustfmt::skip]
const SERVER_LABELS: &[Row] = &[
    refuse("label-with-one-prefix", "P7", Derive(Departure::ServerLabel("server finished"))),
    refuse("label-of-the-client",   "P7", Derive(Departure::ServerLabel("tls13 client finished"))),
];

const ZERO_SHARE: &[Row] = &[refuse("share-zero", SMALL_ORDER, SmallOrderPoint)];

/// The body of `supported_groups`, with X25519MLKEM768 alone.
const GROUPS: &[u8] = &[0, 2, 0x11, 0xec];
