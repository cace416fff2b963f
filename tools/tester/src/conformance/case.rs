//! What a case is: a flow, one thing done to one of our messages, and how binding the answer is.

use kemtls_oracle::spec::profile::{
    MLKEM512, MLKEM768, MLKEM1024, TLS_AES_128_GCM_SHA256, TLS_AES_256_GCM_SHA384,
    TLS_CHACHA20_POLY1305_SHA256, X25519, X25519MLKEM768,
};

use crate::conformance::tamper::Tamper;
use crate::role::Role;

/// A branch of the protocol. A flow's cases run only if its honest handshake works.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Flow {
    /// The full handshake. Against a server, with a client certificate if it asks for one.
    Full,
    Suite(u16),
    Group(u16),
    /// The full handshake with a client certificate.
    Mutual,
    /// CertificateRequest, answered with an empty Certificate.
    Anonymous,
    /// CertificateRequest, answered in either way.
    Requested,
    Retry,
    /// HelloRetryRequest with a cookie and no group.
    CookieRetry,
    /// PDK. Against a server, with an early Certificate only if it insists.
    Pdk,
    PdkMutual,
    PdkRetry,
    /// A stored key that the server does not know.
    Fallback,
    /// 0-RTT data that is accepted.
    EarlyData,
    /// An early Certificate and 0-RTT data, both accepted.
    MutualEarlyData,
}

pub(crate) const AES_128: Flow = Flow::Suite(TLS_AES_128_GCM_SHA256);
pub(crate) const AES_256: Flow = Flow::Suite(TLS_AES_256_GCM_SHA384);
pub(crate) const CHACHA20: Flow = Flow::Suite(TLS_CHACHA20_POLY1305_SHA256);

impl Flow {
    pub fn name(self) -> &'static str {
        match self {
            Flow::Full => "full",
            AES_128 => "aes128",
            AES_256 => "aes256",
            Flow::Suite(_) => "chacha20",
            Flow::Group(X25519MLKEM768) => "x25519mlkem768",
            Flow::Group(MLKEM512) => "mlkem512",
            Flow::Group(MLKEM768) => "mlkem768",
            Flow::Group(MLKEM1024) => "mlkem1024",
            Flow::Group(X25519) => "x25519",
            Flow::Group(_) => "other-group",
            Flow::Mutual => "mutual",
            Flow::Anonymous => "anonymous",
            Flow::Requested => "requested",
            Flow::Retry => "retry",
            Flow::CookieRetry => "cookie-retry",
            Flow::Pdk => "pdk",
            Flow::PdkMutual => "pdk-mutual",
            Flow::PdkRetry => "pdk-retry",
            Flow::Fallback => "fallback",
            Flow::EarlyData => "early-data",
            Flow::MutualEarlyData => "mutual-early-data",
        }
    }

    pub fn retries(self) -> bool {
        matches!(self, Flow::Retry | Flow::CookieRetry | Flow::PdkRetry)
    }

    pub fn uses_stored_key(self) -> bool {
        matches!(self, Flow::Pdk | Flow::PdkRetry) || self.has_early_auth() || self.has_early_data()
    }

    pub fn has_early_auth(self) -> bool {
        matches!(self, Flow::PdkMutual | Flow::MutualEarlyData)
    }

    pub fn has_early_data(self) -> bool {
        matches!(self, Flow::EarlyData | Flow::MutualEarlyData)
    }
}

/// Which of the tester's own messages a case tampers with.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Target {
    /// No message in particular.
    Handshake,
    ClientHello,
    SecondClientHello,
    HelloRetryRequest,
    ServerHello,
    EncryptedExtensions,
    CertificateRequest,
    Certificate,
    KemEncapsulation,
    EndOfEarlyData,
    Finished,
    KeyUpdate,
    /// The record of 0-RTT data.
    ZeroRtt,
    /// The first record of application data.
    Data,
}

impl Target {
    fn name(self) -> &'static str {
        match self {
            Target::Handshake => "handshake",
            Target::ClientHello => "client-hello",
            Target::SecondClientHello => "second-client-hello",
            Target::HelloRetryRequest => "hello-retry-request",
            Target::ServerHello => "server-hello",
            Target::EncryptedExtensions => "encrypted-extensions",
            Target::CertificateRequest => "certificate-request",
            Target::Certificate => "certificate",
            Target::KemEncapsulation => "kem-encapsulation",
            Target::EndOfEarlyData => "end-of-early-data",
            Target::Finished => "finished",
            Target::KeyUpdate => "key-update",
            Target::ZeroRtt => "zero-rtt",
            Target::Data => "data",
        }
    }
}

/// What the cited text demands. The alert always comes from running the specification.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Rule {
    Accept,
    Refuse,
    /// The text binds only the sender, or leaves the receiver a choice.
    Either,
}

/// One line of a table.
#[derive(Clone, Copy)]
pub(crate) struct Row {
    pub name: &'static str,
    pub source: &'static str,
    pub rule: Rule,
    pub tamper: Tamper,
}

/// One test of a peer.
#[derive(Clone)]
pub struct Case {
    id: String,
    pub(crate) flow: Flow,
    pub(crate) target: Target,
    pub(crate) row: Row,
}

impl Case {
    pub(crate) fn new(role: Role, flow: Flow, target: Target, row: Row) -> Case {
        Case {
            id: [role.name(), flow.name(), target.name(), row.name].join("/"),
            flow,
            target,
            row,
        }
    }

    /// `role/flow/message/change`, which never changes once published.
    pub fn id(&self) -> &str {
        &self.id
    }

    /// The section or profile choice that the case tests.
    pub fn source(&self) -> &'static str {
        self.row.source
    }

    /// What the peer has to do: `accept`, `refuse` or `either`.
    pub fn demand(&self) -> &'static str {
        match self.row.rule {
            Rule::Accept => "accept",
            Rule::Refuse => "refuse",
            Rule::Either => "either",
        }
    }

    pub(crate) fn is_honest(&self) -> bool {
        matches!(self.row.tamper, Tamper::Honest)
    }
}
