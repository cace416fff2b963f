//! Cases for a server. The messages named are those of the tester, which plays the client.

use super::certificates::{EARLY_PATHS, PATHS};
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
    (Flow::Full, Target::Handshake, &[
        accept("no-compatibility-mode", "RFC 9846 E.4", Choose(Choice::NoCompatibilityMode)),
        accept("data-before-finished",  FULL,           Choose(Choice::DataAtOnce)),
        refuse("without-sss",           SCHEDULE,       Derive(NO_SSS)),
        refuse("plain-kem-secret",      "P4",           Derive(Departure::PlainSecret)),
        refuse("hpke-contexts-swapped", "AuthKEM 4.3.2", Derive(CONTEXTS_SWAPPED)),
    ]),
    (Flow::Full, Target::ClientHello, ANY_MESSAGE),
    (Flow::Full, Target::ClientHello, HELLO),
    (Flow::Full, Target::ClientHello, &[
        accept("unknown-extension",            INVARIANTS,   With(Unknown, b"ignore me")),
        accept("unknown-suite",                INVARIANTS,   Edit(Suites, Prepend(GREASE))),
        accept("unknown-group",                INVARIANTS,   Edit(ListOf(SupportedGroups), Prepend(GREASE))),
        accept("unknown-scheme",               INVARIANTS,   Edit(ListOf(SignatureAlgorithms), Prepend(GREASE))),
        accept("unknown-version",              VERSIONS,     Edit(ListOf(SupportedVersions), Prepend(GREASE))),
        accept("record-version-tls-1.0",       FRAMING,      Wire(RecordVersion(0x0301))),
        refuse("legacy-version-ssl-3.0",       CLIENT_HELLO, Edit(Version, Set(&[3, 0]))),
        refuse("legacy-version-tls-1.0",       CLIENT_HELLO, Edit(Version, Set(&[3, 1]))),
        refuse("legacy-version-tls-1.1",       CLIENT_HELLO, Edit(Version, Set(&[3, 2]))),
        refuse("legacy-version-tls-1.3",       CLIENT_HELLO, Edit(Version, Set(&[3, 4]))),
        refuse("only-tls-1.2",                 VERSIONS,     Edit(ListOf(SupportedVersions), Set(&[3, 3]))),
        refuse("compression",                  CLIENT_HELLO, Edit(Compression, Set(&[1, 0]))),
        refuse("no-compression-methods",       CLIENT_HELLO, Edit(Compression, Empty)),
        refuse("session-id-long",              CLIENT_HELLO, Edit(SessionId, EXTEND)),
        refuse("no-common-suite",              "RFC 9846 4.2.1", Edit(Suites, Set(GREASE))),
        refuse("suites-empty",                 CLIENT_HELLO, Edit(Suites, Empty)),
        refuse("suites-odd-length",            SYNTAX,       Edit(Suites, EXTEND)),
        refuse("without-signature-algorithms", MANDATORY,    Without(SignatureAlgorithms)),
        refuse("without-supported-groups",     MANDATORY,    Without(SupportedGroups)),
        refuse("no-common-kem",                NEGOTIATION,  Edit(ListOf(SignatureAlgorithms), Set(GREASE))),
        refuse("schemes-odd-length",           SYNTAX,       Edit(ListOf(SignatureAlgorithms), EXTEND)),
        either("share-for-unlisted-group",     KEY_SHARE,    Edit(ListOf(SupportedGroups), Set(GREASE))),
        either("two-shares-for-one-group",     KEY_SHARE,    Edit(ListOf(KeyShare), Duplicate)),
        refuse("after-ccs",                    RECORD_TYPES, Wire(Behind(Plain(20, &[1])))),
        refuse("replaced-by-encapsulation",    MESSAGES,     Instead(Extra::KemEncapsulation)),
    ]),
    (Flow::Full, Target::KemEncapsulation, ANY_MESSAGE),
    (Flow::Full, Target::KemEncapsulation, ENCRYPTED),
    (Flow::Full, Target::KemEncapsulation, ENCAPSULATION),
    (Flow::Full, Target::KemEncapsulation, RECORDS),
    (Flow::Full, Target::KemEncapsulation, &[
        refuse("omitted",                 MESSAGES, Omit),
        refuse("swapped-with-next",       MESSAGES, Wire(Swap)),
        refuse("repeated-under-next-key", MESSAGES, Wire(RepeatUnderNextKey)),
        refuse("under-c-ahs",             FULL,     Wire(Under(Traffic(ClientAuthenticatedTraffic)))),
        refuse("under-s-hs",              FULL,     Wire(Under(Traffic(ServerHandshakeTraffic)))),
        refuse("spans-key-change",        FRAMING,  Wire(SpanKeyChange(1))),
        refuse("shares-record-with-next", FRAMING,  Wire(SpanKeyChange(WHOLE))),
    ]),
    (Flow::Full, Target::Finished, ANY_MESSAGE),
    (Flow::Full, Target::Finished, ENCRYPTED),
    (Flow::Full, Target::Finished, VERIFY_DATA),
    (Flow::Full, Target::Finished, FINISHED_ROWS),
    (Flow::Full, Target::Finished, CLIENT_LABELS),
    (Flow::Full, Target::Finished, &[
        refuse("under-c-hs",  FULL, Wire(Under(Traffic(ClientHandshakeTraffic)))),
        refuse("under-s-ahs", FULL, Wire(Under(Traffic(ServerAuthenticatedTraffic)))),
        refuse("under-c-ap",  FULL, Wire(Under(Traffic(ClientApplicationTraffic)))),
        refuse("keyed-as-in-tls-1.3",         FINISHED, Derive(FINISHED_FROM_TRAFFIC)),
        refuse("encapsulation-not-covered",   FINISHED, Derive(FINISHED_SKIPS_ENCAPSULATION)),
    ]),
    (Flow::Full, Target::KeyUpdate, UPDATE),
    (Flow::Full, Target::Data, DATA),
    (Flow::Full, Target::Data, &[
        refuse("under-c-ahs",  FULL,           Wire(Under(Traffic(ClientAuthenticatedTraffic)))),
        refuse("under-s-ap",   FULL,           Wire(Under(Traffic(ServerApplicationTraffic)))),
        refuse("after-ticket", POST_HANDSHAKE, Wire(Behind(Message(Extra::NewSessionTicket)))),
    ]),
    (AES_256, Target::Finished, VERIFY_DATA),

    (Flow::Group(X25519MLKEM768), Target::ClientHello, SHARE),
    (Flow::Group(X25519MLKEM768), Target::ClientHello, UNREDUCED),
    (Flow::Group(X25519MLKEM768), Target::ClientHello, ZERO_SHARE),
    (Flow::Group(MLKEM512), Target::ClientHello, UNREDUCED),
    (Flow::Group(MLKEM768), Target::ClientHello, SHARE),
    (Flow::Group(MLKEM768), Target::ClientHello, UNREDUCED),
    (Flow::Group(MLKEM1024), Target::ClientHello, UNREDUCED),
    (Flow::Group(X25519), Target::ClientHello, SHARE),
    (Flow::Group(X25519), Target::ClientHello, ZERO_SHARE),

    (Flow::Retry, Target::SecondClientHello, &[
        refuse("trailing-byte",             SYNTAX,       Edit(Body, EXTEND)),
        refuse("legacy-version-tls-1.3",    CLIENT_HELLO, Edit(Version, Set(&[3, 4]))),
        refuse("still-no-share",            RETRY,        Edit(ListOf(KeyShare), Empty)),
        refuse("share-for-another-group",   KEY_SHARE,    Edit(ShareGroup, Set(GREASE))),
        refuse("no-common-suite",           RETRY,        Edit(Suites, Set(GREASE))),
        either("another-random",            CLIENT_HELLO, Edit(Random, FlipFirst)),
        either("another-session-id",        CLIENT_HELLO, Edit(SessionId, FlipFirst)),
        either("with-early-data",           EARLY_DATA,   With(EarlyData, &[])),
        refuse("replaced-by-encapsulation", MESSAGES,     Instead(Extra::KemEncapsulation)),
        accept("fragmented",                FRAMING,      Wire(Fragments(50, 50))),
    ]),
    (Flow::Retry, Target::Finished, VERIFY_DATA),

    (Flow::Mutual, Target::Handshake, &[
        refuse("without-ssc", "P5", Derive(NO_SSC)),
    ]),
    (Flow::Mutual, Target::Certificate, ANY_MESSAGE),
    (Flow::Mutual, Target::Certificate, ENCRYPTED),
    (Flow::Mutual, Target::Certificate, CHAIN),
    (Flow::Mutual, Target::Certificate, PATHS),
    (Flow::Mutual, Target::Certificate, &[
        refuse("wrong-context", CERTIFICATE, Edit(Context, Set(&[1]))),
        refuse("under-c-hs",    CLIENT_AUTH, Wire(Under(Traffic(ClientHandshakeTraffic)))),
    ]),
    (Flow::Mutual, Target::Finished, VERIFY_DATA),
    (Flow::Anonymous, Target::Certificate, &[
        refuse("omitted",           CLIENT_AUTH, Omit),
        refuse("swapped-with-next", MESSAGES,    Wire(Swap)),
        refuse("wrong-context",     CERTIFICATE, Edit(Context, Set(&[1]))),
        accept("coalesced",         FRAMING,     Wire(Coalesce)),
    ]),
    (Flow::Anonymous, Target::Finished, VERIFY_DATA),

    (Flow::Pdk, Target::Handshake, &[
        accept("no-compatibility-mode", "RFC 9846 E.4", Choose(Choice::NoCompatibilityMode)),
        accept("early-records-offered", "P10",          Choose(Choice::OfferEarlyRecords)),
    ]),
    (Flow::Pdk, Target::ClientHello, &[
        refuse("stored-key-empty",         STORED_KEY, Edit(BodyOf(StoredAuthKey), Empty)),
        refuse("stored-key-trailing-byte", STORED_KEY, Edit(BodyOf(StoredAuthKey), EXTEND)),
        refuse("fingerprint-empty",        STORED_KEY, Edit(Fingerprint, Empty)),
        refuse("ciphertext-empty",         STORED_KEY, Edit(StoredCiphertext, Empty)),
        refuse("ciphertext-overstated",    SYNTAX,     Edit(StoredCiphertext, Overstate)),
        either("ciphertext-short",         STORED_KEY, Edit(StoredCiphertext, Shorten)),
        either("ciphertext-long",          STORED_KEY, Edit(StoredCiphertext, EXTEND)),
        either("ciphertext-corrupted",     PDK_SCHEDULE, Edit(StoredCiphertext, FlipMiddle)),
        either("fingerprint-short",        "P2",       Edit(Fingerprint, Shorten)),
        accept("fingerprint-last-bit",     "P2, P12",  Edit(Fingerprint, FLIP_LAST)),
        either("another-server-name",      "P14",      With(ServerName, b"\x00\x0f\x00\x00\x0cname.invalid")),
        refuse("early-auth-alone",         EARLY_AUTH, Exchange(StoredAuthKey, EarlyAuth)),
    ]),
    (Flow::Pdk, Target::Finished, ANY_MESSAGE),
    (Flow::Pdk, Target::Finished, ENCRYPTED),
    (Flow::Pdk, Target::Finished, VERIFY_DATA),
    (Flow::Pdk, Target::Finished, FINISHED_ROWS),
    (Flow::Pdk, Target::Finished, CLIENT_LABELS),
    (Flow::Pdk, Target::Finished, &[
        refuse("under-c-ap",                  PDK, Wire(Under(Traffic(ClientApplicationTraffic)))),
        refuse("server-finished-not-covered", "AuthKEM-PSK 4.4.3", Derive(FINISHED_SKIPS_FINISHED)),
    ]),
    (Flow::Pdk, Target::Data, &[
        refuse("keyed-as-in-tls-1.3", "P6", Derive(TRAFFIC_ENDS_AT_FIRST_FINISHED)),
        refuse("under-c-hs",          PDK,  Wire(Under(Traffic(ClientHandshakeTraffic)))),
    ]),

    (Flow::PdkMutual, Target::ClientHello, &[
        refuse("early-auth-not-empty", EARLY_AUTH, Edit(BodyOf(EarlyAuth), EXTEND)),
    ]),
    (Flow::PdkMutual, Target::Certificate, &[
        refuse("in-plaintext",         "P9",         Wire(Under(Plaintext))),
        refuse("under-unknown-key",    "P10",        Wire(Under(Key::Unknown))),
        refuse("trailing-byte",        SYNTAX,       Edit(Body, EXTEND)),
        refuse("replaced-by-finished", PDK_MESSAGES, Instead(Extra::Finished)),
        either("repeated",             PDK_MESSAGES, Wire(Repeat)),
        either("wrong-context",        CERTIFICATE,  Edit(Context, Set(&[1]))),
        either("bad-signature",        "P12",        Edit(Leaf, FLIP_LAST)),
        either("empty",                "P12",        Edit(Chain, Empty)),
        accept("fragmented",           FRAMING,      Wire(Fragments(300, 300))),
    ]),
    (Flow::PdkMutual, Target::Certificate, EARLY_PATHS),
    (Flow::PdkMutual, Target::Finished, VERIFY_DATA),

    (Flow::PdkRetry, Target::Handshake, &[
        accept("early-records-offered", "P13", Choose(Choice::OfferEarlyRecords)),
    ]),
    (Flow::PdkRetry, Target::SecondClientHello, &[
        either("another-ciphertext", "P13", Edit(StoredCiphertext, FlipMiddle)),
        either("without-stored-key", "P13", Without(StoredAuthKey)),
        either("with-early-auth",    "P13", With(EarlyAuth, &[])),
    ]),
    (Flow::Fallback, Target::Handshake, &[
        accept("early-records-offered", "P10, P12", Choose(Choice::OfferEarlyRecords)),
    ]),
    (Flow::Fallback, Target::Finished, VERIFY_DATA),

    (Flow::EarlyData, Target::Handshake, &[
        either("replayed", "RFC 9846 8", Choose(Choice::Replay)),
    ]),
    (Flow::EarlyData, Target::ZeroRtt, &[
        accept("padded",  PADDING,    Wire(Padding(200))),
        refuse("bad-tag", EARLY_DATA, Wire(Ciphertext(FLIP_LAST))),
        either("past-the-limit", EARLY_DATA, Wire(Behind(Filler(16_384)))),
    ]),
    (Flow::EarlyData, Target::EndOfEarlyData, &[
        refuse("omitted",                 "RFC 9846 4.6", Omit),
        refuse("trailing-byte",           SYNTAX,         Edit(Body, EXTEND)),
        refuse("repeated",                PDK_MESSAGES,   Wire(Repeat)),
        refuse("swapped-with-next",       PDK_MESSAGES,   Wire(Swap)),
        refuse("under-c-hs",              "RFC 9846 4.6", Wire(Under(Traffic(ClientHandshakeTraffic)))),
        refuse("spans-key-change",        FRAMING,        Wire(SpanKeyChange(1))),
        refuse("shares-record-with-next", FRAMING,        Wire(SpanKeyChange(WHOLE))),
    ]),
    (Flow::EarlyData, Target::Finished, VERIFY_DATA),
    (Flow::EarlyData, Target::Finished, &[
        refuse("under-c-e",  PDK, Wire(Under(Traffic(ClientEarlyTraffic)))),
        refuse("after-data", PDK, Wire(Behind(Canary))),
    ]),
    (Flow::MutualEarlyData, Target::Certificate, &[
        refuse("under-c-e",     "P9",     Wire(Under(Traffic(ClientEarlyTraffic)))),
        refuse("after-data",    ZERO_RTT, Wire(Behind(Canary))),
        either("bad-signature", "P11",    Edit(Leaf, FLIP_LAST)),
    ]),
];

#[rustfmt::skip]
const CLIENT_LABELS: &[Row] = &[
    refuse("label-with-one-prefix", "P7", Derive(Departure::ClientLabel("client finished"))),
    refuse("label-of-the-server",   "P7", Derive(Departure::ClientLabel("tls13 server finished"))),
];

const UNREDUCED: &[Row] = &[refuse("share-unreduced", MODULUS, Edit(Share, Fill(0xff)))];
const ZERO_SHARE: &[Row] = &[refuse("share-zero", SMALL_ORDER, Edit(Share, Fill(0)))];
