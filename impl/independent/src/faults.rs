//! Deliberate bugs, with which the testers are tested. One acts only where the settings name it.

macro_rules! planted {
    ($config:expr, $fault:ident) => {
        $config.fault == Some($crate::Fault::$fault)
    };
}

macro_rules! faults {
    ($($fault:ident $name:literal $effect:literal)*) => {
        /// A deliberate bug. Those up to `plaintext-client-certificate` are the models' mutants.
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        #[non_exhaustive]
        pub enum Fault {
            $(#[doc = $effect] $fault,)*
        }

        impl Fault {
            /// Every fault.
            pub const ALL: &[Self] = &[$(Self::$fault),*];

            /// Its name, such as `no-sss`.
            pub fn name(self) -> &'static str {
                match self {
                    $(Self::$fault => $name,)*
                }
            }
        }
    };
}

faults! {
    NoSse "no-sse" "SSe is left out of the key schedule."
    NoSss "no-sss" "SSs is left out of the key schedule."
    NoSsc "no-ssc" "SSc is left out of the key schedule."
    EqualFinishedLabels "equal-finished-labels" "Both Finished keys use the client's label."
    EqualTrafficLabels "equal-traffic-labels" "Both directions use the client's labels."
    SkipServerFinishedCheck "skip-server-finished-check" "The client takes any Finished."
    SkipClientFinishedCheck "skip-client-finished-check" "The server takes any Finished."
    SkipCertificateCheck "skip-certificate-check" "An invalid ML-KEM certificate is used."
    HelloOutOfTranscript "hello-out-of-transcript" "ClientHello is not hashed."
    CertificateOutOfTranscript "certificate-out-of-transcript" "Certificate is not hashed."
    EncapsulationOutOfTranscript "encapsulation-out-of-transcript" "KEMEncapsulation is not hashed."
    RequestOutOfTranscript "request-out-of-transcript" "CertificateRequest is not hashed."
    RetryOutOfTranscript "retry-out-of-transcript" "HelloRetryRequest is not hashed."
    ReusedEphemeral "reused-ephemeral" "Every key share comes from the same randomness."
    FingerprintWithoutKey "fingerprint-without-key" "The client sends a fixed fingerprint, and the server takes any."
    PlaintextClientCertificate "plaintext-client-certificate" "The client's Certificate is not encrypted."
    WrongLabel "wrong-label" "`c ap traffic` is derived with the label `c ap trafic`."
    WrongExporterLabel "wrong-exporter-label" "`exp master` is derived with the label `res master`."
    SingleFinishedPrefix "single-finished-prefix" "The Finished labels have `tls13 ` once."
    SwappedHpkeContexts "swapped-hpke-contexts" "SSs and SSc use each other's export context."
    HalfFinishedCheck "half-finished-check" "Only the first 16 bytes of Finished are compared."
    TrailingBytes "trailing-bytes" "Bytes after the end of KEMEncapsulation are ignored."
    AnyContext "any-context" "The request context of KEMEncapsulation is ignored."
    MessageSpansKeyChange "message-spans-key-change" "Handshake bytes may follow a message that ends an epoch."
    IgnoreUnexpectedMessage "ignore-unexpected-message" "A message out of order is dropped in silence."
    DuplicateExtension "duplicate-extension" "An extension may occur twice."
    UnsolicitedExtension "unsolicited-extension" "The client takes extensions that it did not offer."
    AnySessionId "any-session-id" "The client does not check the echo of its session id."
    AnonymousClient "anonymous-client" "A server that requires a certificate takes an empty chain."
    EarlyAuthAlone "early-auth-alone" "The server takes `early_auth` without `stored_auth_key`."
    ChangedSecondHello "changed-second-hello" "The second ClientHello is not compared with the first."
    UnlimitedEarlyData "unlimited-early-data" "The 0-RTT size limit is not enforced."
    ReusedNonce "reused-nonce" "Every record is sent with sequence number 0."
    IgnoreBadRecord "ignore-bad-record" "A record that does not decrypt is dropped in silence."
    PlaintextHandshake "plaintext-handshake" "Plaintext handshake records are taken after the hellos."
    DataBeforeFinished "data-before-finished" "Data is taken under a handshake key."
    OversizedRecord "oversized-record" "The record size limits are not enforced."
    AnyChangeCipherSpec "any-change-cipher-spec" "ChangeCipherSpec is dropped whatever it holds and whenever it comes."
    UnlimitedEmptyRecords "unlimited-empty-records" "Empty records are not counted."
    UnansweredKeyUpdate "unanswered-key-update" "A requested KeyUpdate is not sent."
    RepeatedUpdateRequest "repeated-update-request" "An update is requested while a request is unanswered."
}
