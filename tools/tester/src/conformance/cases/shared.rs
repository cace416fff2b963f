//! Rows for messages that both roles send.

use super::words::*;

/// Two connections, in which the peer must not repeat itself.
pub const FRESHNESS: &[Row] = &[accept(
    "twice",
    "RFC 9846 4.3.8, C.1",
    Choose(Choice::Replay),
)];

/// Any message with a body.
#[rustfmt::skip]
pub const ANY_MESSAGE: &[Row] = &[
    refuse("trailing-byte",     SYNTAX,   Edit(Body, EXTEND)),
    refuse("last-byte-missing", SYNTAX,   Edit(Body, Shorten)),
    refuse("empty-body",        SYNTAX,   Edit(Body, Empty)),
    refuse("unknown-type",      MESSAGES, Retype(99)),
    refuse("repeated",          MESSAGES, Wire(Repeat)),
    accept("header-split",      FRAMING,  Wire(Fragments(2, WHOLE))),
];

/// Any encrypted message.
#[rustfmt::skip]
pub const ENCRYPTED: &[Row] = &[
    refuse("in-plaintext",      PROTECTION, Wire(Under(Plaintext))),
    refuse("under-unknown-key", PROTECTION, Wire(Under(Key::Unknown))),
    refuse("after-data",        FULL,       Wire(Behind(Canary))),
];

/// The record layer during the handshake, tried at one message.
#[rustfmt::skip]
pub const RECORDS: &[Row] = &[
    accept("padded",                    PADDING,      Wire(Padding(200))),
    accept("after-ccs",                 RECORD_TYPES, Wire(Behind(Plain(20, &[1])))),
    refuse("after-wrong-ccs",           RECORD_TYPES, Wire(Behind(Plain(20, &[2])))),
    refuse("after-encrypted-ccs",       RECORD_TYPES, Wire(Behind(Protected(20, &[1])))),
    refuse("after-unknown-record-type", RECORD_TYPES, Wire(Behind(Plain(99, &[0])))),
    refuse("after-empty-record",        PADDING,      Wire(Behind(Protected(22, &[])))),
    refuse("after-fatal-alert",         ALERTS,       Wire(Behind(Protected(21, &[2, 40])))),
    refuse("after-close-notify",        CLOSURE,      Wire(Behind(Protected(21, &[1, 0])))),
    refuse("after-noise",               PROTECTION,   Wire(Behind(Noise(40)))),
    refuse("around-data",               FRAMING,      Wire(Around(Canary))),
    either("around-ccs",                FRAMING,      Wire(Around(Plain(20, &[1])))),
    refuse("bad-tag",                   PROTECTION,   Wire(Ciphertext(FLIP_LAST))),
    refuse("sequence-number-skipped",   NONCE,        Wire(SkipSequenceNumber)),
];

#[rustfmt::skip]
pub const HELLO: &[Row] = &[
    refuse("extensions-overstated",      SYNTAX,     Edit(Extensions, Overstate)),
    refuse("no-extensions",              VERSIONS,   Edit(Extensions, Empty)),
    refuse("without-supported-versions", VERSIONS,   Without(SupportedVersions)),
    refuse("without-key-share",          MANDATORY,  Without(KeyShare)),
    either("extension-twice",            EXTENSIONS, Twice(SupportedVersions)),
    refuse("key-share-trailing-byte",    SYNTAX,     Edit(BodyOf(KeyShare), EXTEND)),
    refuse("share-empty",                KEY_SHARE,  Edit(Share, Empty)),
    refuse("spans-key-change",           FRAMING,    Wire(SpanKeyChange(1))),
    accept("fragmented",                 FRAMING,    Wire(Fragments(50, 50))),
    accept("in-small-segments",          FRAMING,    Wire(Dribble)),
    refuse("after-data",                 FULL,       Wire(Behind(Canary))),
    refuse("after-finished",             MESSAGES,   After(Extra::Finished)),
];

/// A key share, in each group.
#[rustfmt::skip]
pub const SHARE: &[Row] = &[
    refuse("share-short", KEY_SHARE, Edit(Share, Shorten)),
    refuse("share-long",  KEY_SHARE, Edit(Share, EXTEND)),
];

/// A Certificate whose chain the peer has to validate.
#[rustfmt::skip]
pub const CHAIN: &[Row] = &[
    refuse("bad-signature",         CERTIFICATE, Edit(Leaf, FLIP_LAST)),
    refuse("leaf-altered",          CERTIFICATE, Edit(Leaf, FlipMiddle)),
    refuse("leaf-not-der",          CERTIFICATE, Edit(Leaf, Set(b"not a certificate"))),
    refuse("leaf-empty",            CERTIFICATE, Edit(Leaf, Empty)),
    refuse("chain-overstated",      SYNTAX,      Edit(Chain, Overstate)),
    refuse("unsolicited-extension", EXTENSIONS,  Edit(Extensions, Set(&[0x7a, 0x7a, 0, 0]))),
    refuse("replaced-by-finished",  MESSAGES,    Instead(Extra::Finished)),
    accept("fragmented",            FRAMING,     Wire(Fragments(300, 300))),
];

#[rustfmt::skip]
pub const ENCAPSULATION: &[Row] = &[
    refuse("wrong-context",            MESSAGES, Edit(Context, Set(&[1]))),
    refuse("corrupted",                SCHEDULE, Edit(Encapsulation, FlipMiddle)),
    refuse("encapsulation-short",      MESSAGES, Edit(Encapsulation, Shorten)),
    refuse("encapsulation-long",       MESSAGES, Edit(Encapsulation, EXTEND)),
    refuse("encapsulation-empty",      MESSAGES, Edit(Encapsulation, Empty)),
    refuse("encapsulation-overstated", SYNTAX,   Edit(Encapsulation, Overstate)),
    refuse("small-order-point",        "RFC 9180 7.1.4", SmallOrderPoint),
    refuse("typed-48",                 MESSAGES, Retype(48)),
    refuse("typed-certificate-verify", MESSAGES, Retype(15)),
    refuse("replaced-by-finished",     MESSAGES, Instead(Extra::Finished)),
    refuse("after-certificate",        MESSAGES, After(Extra::EmptyCertificate)),
    refuse("after-key-update",         KEY_UPDATE, After(Extra::KeyUpdate)),
    accept("fragmented",               FRAMING,  Wire(Fragments(20, 20))),
];

/// Finished in any variant.
#[rustfmt::skip]
pub const VERIFY_DATA: &[Row] = &[
    refuse("first-bit-flipped", FINISHED, Edit(Body, FlipFirst)),
    refuse("last-bit-flipped",  FINISHED, Edit(Body, FLIP_LAST)),
    refuse("omitted",           MESSAGES, Omit),
];

/// Finished in the full handshake and in PDK.
#[rustfmt::skip]
pub const FINISHED_ROWS: &[Row] = &[
    refuse("all-zero",                 FINISHED,   Edit(Body, Fill(0))),
    refuse("after-certificate-verify", MESSAGES,   After(Extra::CertificateVerify)),
    refuse("after-certificate",        MESSAGES,   After(Extra::EmptyCertificate)),
    refuse("after-kem-encapsulation",  MESSAGES,   After(Extra::KemEncapsulation)),
    refuse("after-end-of-early-data",  "RFC 9846 4.6", After(Extra::EndOfEarlyData)),
    refuse("after-key-update",         KEY_UPDATE, After(Extra::KeyUpdate)),
    refuse("after-ticket",             POST_HANDSHAKE, After(Extra::NewSessionTicket)),
    refuse("after-unknown-message",    MESSAGES,   After(Extra::UnknownType)),
    refuse("spans-key-change",         FRAMING,    Wire(SpanKeyChange(1))),
    refuse("shares-record-with-next",  FRAMING,    Wire(SpanKeyChange(WHOLE))),
    accept("one-byte-records",         FRAMING,    Wire(Fragments(1, 1))),
];

#[rustfmt::skip]
pub const UPDATE: &[Row] = &[
    accept("not-requested",    KEY_UPDATE, Choose(Choice::Update)),
    accept("requested",        KEY_UPDATE, Choose(Choice::RequestUpdate)),
    accept("one-byte-records", FRAMING,    Wire(Fragments(1, 1))),
    refuse("invalid-request",  KEY_UPDATE, Edit(Body, Set(&[2]))),
    refuse("trailing-byte",    SYNTAX,     Edit(Body, EXTEND)),
    refuse("empty-body",       SYNTAX,     Edit(Body, Empty)),
    refuse("omitted",          KEY_UPDATE, Omit),
    refuse("spans-key-change", FRAMING,    Wire(SpanKeyChange(1))),
    refuse("around-data",      FRAMING,    Wire(Around(Canary))),
];

/// The connection after the handshake.
#[rustfmt::skip]
pub const DATA: &[Row] = &[
    accept("padded",                  PADDING,        Wire(Padding(200))),
    accept("padded-to-the-limit",     PADDING,        Wire(PadTo(16_385))),
    refuse("padded-past-the-limit",   PADDING,        Wire(PadTo(16_386))),
    accept("after-empty-data",        FRAMING,        Wire(Behind(Filler(0)))),
    either("after-many-empty",        FRAMING,        Wire(BehindEmptyRecords)),
    accept("after-largest-record",    FRAMING,        Wire(Behind(Filler(16_384)))),
    refuse("after-oversized-data",    PROTECTION,     Wire(Behind(Filler(16_385)))),
    refuse("after-oversized-record",  PROTECTION,     Wire(Behind(Noise(16_641)))),
    refuse("after-record-below-tag",  PROTECTION,     Wire(Behind(Noise(5)))),
    refuse("after-noise",             PROTECTION,     Wire(Behind(Noise(40)))),
    refuse("bad-tag",                 PROTECTION,     Wire(Ciphertext(FLIP_LAST))),
    refuse("bad-ciphertext",          PROTECTION,     Wire(Ciphertext(FlipFirst))),
    refuse("in-plaintext",            PROTECTION,     Wire(Under(Plaintext))),
    refuse("replayed",                NONCE,          Wire(ReplayRecord)),
    refuse("sequence-number-skipped", NONCE,          Wire(SkipSequenceNumber)),
    refuse("after-only-padding",      PADDING,        Wire(Behind(Protected(0, &[0, 0])))),
    refuse("after-unknown-type",      RECORD_TYPES,   Wire(Behind(Protected(99, &[1])))),
    refuse("after-ccs",               RECORD_TYPES,   Wire(Behind(Plain(20, &[1])))),
    refuse("after-empty-alert",       PADDING,        Wire(Behind(Protected(21, &[])))),
    refuse("after-fatal-alert",       ALERTS,         Wire(Behind(Protected(21, &[2, 40])))),
    refuse("after-general-error",     ALERTS,         Wire(Behind(Protected(21, &[2, 117])))),
    either("after-error-as-warning",  SYNTAX,         Wire(Behind(Protected(21, &[1, 40])))),
    either("after-user-canceled",     CLOSURE,        Wire(Behind(Protected(21, &[1, 90])))),
    either("after-close-notify",      CLOSURE,        Wire(Behind(Protected(21, &[1, 0])))),
    either("after-plaintext-close",   CLOSURE,        Wire(Behind(Plain(21, &[1, 0])))),
    refuse("after-client-hello",      CLIENT_HELLO,   Wire(Behind(Message(Extra::ClientHello)))),
    refuse("after-finished",          POST_HANDSHAKE, Wire(Behind(Message(Extra::Finished)))),
    refuse("after-kem-encapsulation", MESSAGES,       Wire(Behind(Message(Extra::KemEncapsulation)))),
    refuse("after-certificate",       POST_HANDSHAKE, Wire(Behind(Message(Extra::EmptyCertificate)))),
];
