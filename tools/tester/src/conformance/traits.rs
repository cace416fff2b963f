//! What a peer supports, learnt from honest handshakes, and so which flows can run.

use kemtls_oracle::spec::crypto::Crypto;
use kemtls_oracle::spec::extension::{
    Body, EARLY_DATA, SIGNATURE_ALGORITHMS, SUPPORTED_GROUPS, has, key_shares, listed, stored_key,
};
use kemtls_oracle::spec::message::{ClientHello, Message};
use kemtls_oracle::spec::profile::{Kem, scheme_of};
use kemtls_oracle::spec::server::ClientAuth;
use kemtls_oracle::{Alert, Bytes, Real, keys};

use crate::conformance::case::Flow;
use crate::conformance::credentials::{Credentials, all_groups, all_suites, bare_fingerprint};
use crate::conformance::observation::{Ending, Observation, alert_name, contains};
use crate::role::Role;

const HANDSHAKE_FAILURE: u8 = 40;

#[derive(Clone)]
pub(crate) struct Traits {
    /// The group of the first handshake.
    pub group: Option<u16>,
    /// The suites that a client offers, or the one that a server chose.
    pub suites: Vec<u16>,
    /// The KEM of the peer's own key.
    pub kem: Kem,
    pub client_auth: ClientAuth,

    /// The rest is of a client. Only groups that the specification knows are listed.
    pub groups: Vec<u16>,
    pub shares: Vec<u16>,
    pub has_certificate: bool,
    pub offers_stored_key: bool,
    /// The key that it offers is ours, though perhaps not in the way of the profile.
    pub stores_our_key: bool,
    pub early_auth: bool,
    pub early_data: bool,
}

impl Traits {
    pub fn unknown(ours: &Credentials) -> Traits {
        Traits {
            group: None,
            suites: Vec::new(),
            kem: ours.stored_key.as_ref().map_or(Kem::MlKem768, |it| it.kem),
            client_auth: ClientAuth::Off,
            groups: all_groups(),
            shares: Vec::new(),
            has_certificate: false,
            offers_stored_key: false,
            stores_our_key: false,
            early_auth: false,
            early_data: false,
        }
    }

    /// From a full handshake, however far it got.
    pub fn learn(&mut self, ours: &Credentials, seen: &Observation) {
        if let Some(session) = &seen.session {
            self.group = Some(session.group);
            self.suites = vec![session.suite];
        }
        if let Some(hello) = seen.client_hello() {
            self.learn_offer(ours, hello);
        }
        if seen.sent(|message| matches!(message, Message::CertificateRequest(_))) {
            self.client_auth = ClientAuth::Required;
        }
        self.learn_certificate(seen);
    }

    pub fn learn_certificate(&mut self, seen: &Observation) {
        let leaf = seen.decoded().find_map(|message| match message {
            Message::Certificate(certificate) => certificate.chain.0.first(),
            _ => None,
        });
        self.has_certificate |= leaf.is_some();
        let key = leaf.and_then(|leaf| keys::public_key_from_certificate(&leaf.certificate));
        self.kem = key.map_or(self.kem, |key| key.kem);
    }

    fn learn_offer(&mut self, ours: &Credentials, hello: &ClientHello<Bytes>) {
        let extensions = &hello.extensions;
        let known = |offered: Vec<u16>, all: Vec<u16>| -> Vec<u16> {
            offered.into_iter().filter(|it| all.contains(it)).collect()
        };
        let groups = listed(extensions, SUPPORTED_GROUPS).map_or(Vec::new(), |list| list.0.clone());
        let shares = key_shares(extensions).map_or(Vec::new(), |list| list.0.clone());
        self.suites = known(hello.suites.0.clone(), all_suites());
        self.groups = known(groups, all_groups());
        self.shares = known(shares.iter().map(|it| it.code).collect(), all_groups());

        let stored = stored_key(extensions, &ours.profile);
        self.offers_stored_key = stored.is_some();
        self.stores_our_key = stored_key_type(ours, hello).is_some()
            || stored.is_some_and(|stored| fingerprints(ours).contains(&stored.fingerprint));
        self.early_auth = has(extensions, ours.profile.early_auth);
        self.early_data = has(extensions, EARLY_DATA);
        self.has_certificate = self.early_auth;
    }

    /// A group that a client supports but sends no share for.
    pub fn retry_group(&self) -> Option<u16> {
        let mut groups = self.groups.iter().copied();
        groups.rfind(|group| !self.shares.contains(group))
    }

    /// Why a flow cannot be tried at all.
    pub fn obstacle(&self, ours: &Credentials, flow: Flow) -> Option<&'static str> {
        let needs_key = flow.uses_stored_key() || flow == Flow::Fallback;
        let needs_certificate = flow == Flow::Mutual || flow.has_early_auth();
        let obstacles: &[(bool, &str)] = match ours.role {
            Role::Server => &[
                (
                    needs_key && ours.stored_key.is_none(),
                    "no --stored-key was given",
                ),
                (
                    matches!(flow, Flow::Mutual | Flow::Anonymous)
                        && self.client_auth == ClientAuth::Off,
                    "the server does not ask for a certificate",
                ),
                (
                    needs_certificate && ours.identity.is_none(),
                    "no --cert and --key were given",
                ),
                (
                    flow == Flow::PdkRetry && self.client_auth == ClientAuth::Required,
                    "a server that requires a certificate has no PDK after a retry (P12, P13)",
                ),
            ],
            Role::Client => &[
                (
                    matches!(flow, Flow::Suite(suite) if !self.suites.contains(&suite)),
                    "the client does not offer this cipher suite",
                ),
                (
                    matches!(flow, Flow::Group(group) if !self.groups.contains(&group)),
                    "the client does not offer this group",
                ),
                (
                    flow == Flow::Retry && self.retry_group().is_none(),
                    "the client sends a share for each group that we have in common",
                ),
                (
                    flow == Flow::CookieRetry && self.shares.is_empty(),
                    "the client sends no share for a group that we have in common",
                ),
                (
                    needs_key && !self.offers_stored_key && !self.stores_our_key,
                    "the client offers no stored key",
                ),
                (
                    flow.uses_stored_key() && !self.stores_our_key,
                    "the client's stored key is not that of --cert",
                ),
                (
                    flow.has_early_auth() && !self.early_auth,
                    "the client offers no early Certificate",
                ),
                (
                    flow.has_early_data() && !self.early_data,
                    "the client offers no 0-RTT data",
                ),
                (
                    needs_certificate && ours.trust.is_none(),
                    "no --client-ca was given",
                ),
            ],
        };
        let first = obstacles.iter().find(|(applies, _)| *applies);
        first.map(|(_, reason)| *reason)
    }
}

/// The flows that have to work before this one is tried.
pub(crate) fn prerequisites(role: Role, flow: Flow) -> &'static [Flow] {
    match flow {
        Flow::Full | Flow::Pdk => &[],
        Flow::Fallback if role == Role::Server => &[Flow::Full, Flow::Pdk],
        Flow::MutualEarlyData => &[Flow::PdkMutual, Flow::EarlyData],
        Flow::Mutual | Flow::Anonymous if role == Role::Client => &[Flow::Requested],
        _ if flow.uses_stored_key() => &[Flow::Pdk],
        _ => &[Flow::Full],
    }
}

/// Why an honest handshake shows that the peer lacks the flow, which is no fault.
pub(crate) fn declined(ours: &Credentials, flow: Flow, seen: &Observation) -> Option<String> {
    let sent_chain =
        seen.sent(|it| matches!(it, Message::Certificate(sent) if !sent.chain.is_empty()));
    let granted = seen.acknowledged(&ours.profile);
    let lacks = |name| seen.server_hello().is_some() && !granted.contains(&name);
    let sent_extensions = seen.sent(|it| matches!(it, Message::EncryptedExtensions(_)));
    let refused_hello =
        seen.messages.is_empty() && matches!(seen.ending, Ending::Alert(_) | Ending::Closed);
    let reason = match (ours.role, flow) {
        (Role::Client, Flow::Mutual) if seen.completed() && !sent_chain => {
            "the client has no certificate"
        }
        (Role::Client, _) => return None,
        (_, Flow::Suite(_)) if refused_hello => "the server does not support this cipher suite",
        (_, Flow::Group(_)) if refused_hello => "the server does not support this group",
        // RFC 9846, section 4.2.1, lets a server give up where it could ask for another share.
        (_, Flow::Retry | Flow::PdkRetry)
            if refused_hello && seen.ending == Ending::Alert(HANDSHAKE_FAILURE) =>
        {
            "the server does not send HelloRetryRequest"
        }
        (_, Flow::Mutual) if seen.completed() && !took(flow, seen) => {
            "the server does not ask for the KEM of --cert"
        }
        _ if flow.uses_stored_key() && lacks("stored_auth_key") => {
            let code = ours.profile.stored_auth_key;
            return Some(format!(
                "the server does not acknowledge the stored key in extension {code:#06x}"
            ));
        }
        _ if flow.has_early_auth() && lacks("early_auth") => {
            "the server does not accept an early Certificate"
        }
        _ if flow.has_early_data() && sent_extensions && lacks("early_data") => {
            "the server does not accept 0-RTT data"
        }
        _ => return None,
    };
    Some(reason.into())
}

/// Whether a handshake went down the branch that the flow is about.
pub(crate) fn took(flow: Flow, seen: &Observation) -> bool {
    let is_mutual = flow == Flow::Mutual || flow.has_early_auth();
    seen.session.as_ref().is_some_and(|session| {
        session.stored_key_accepted == flow.uses_stored_key()
            && (session.client_authenticated || !is_mutual)
            && (session.early_data_accepted || !flow.has_early_data())
            && (session.retried || !flow.retries())
    })
}

/// What the user can do about a failed handshake, where it is the set-up that is at fault.
pub(crate) fn hint(ours: &Credentials, seen: &Observation) -> Option<String> {
    use Alert::{BadCertificate, CertificateExpired, UnknownCa};
    let requested = seen.sent(|message| matches!(message, Message::CertificateRequest(_)));
    let schemes = (seen.client_hello()).and_then(|it| listed(&it.extensions, SIGNATURE_ALGORITHMS));
    let our_scheme =
        (ours.identity.as_ref()).map(|own| scheme_of(&ours.profile, &own.public_key.kem));
    if let Some((schemes, scheme)) = schemes.zip(our_scheme)
        && !schemes.0.contains(&scheme)
    {
        return Some(format!(
            "its signature_algorithms {:04x?} lack {scheme:04x}, the KEM of --cert: give another \
             certificate, or the client's code point in --profile",
            schemes.0
        ));
    }
    let alert = match seen.ending {
        Ending::Alert(code) => alert_name(code),
        _ => String::new(),
    };
    let refused_chain = matches!(
        seen.ending,
        Ending::MessageRefused(UnknownCa | BadCertificate | CertificateExpired)
    );
    let hint = match (ours.role, alert.as_str()) {
        (Role::Server, _) if refused_chain => "check --ca and --server-name",
        (Role::Client, _) if refused_chain => "check --client-ca",
        (Role::Server, "handshake_failure" | "certificate_required")
            if requested && ours.identity.is_none() =>
        {
            "the server asks for a certificate: give --cert and --key"
        }
        (Role::Server, "handshake_failure" | "unsupported_certificate")
            if seen.messages.is_empty() =>
        {
            "it may have another code point for its KEM: see --profile"
        }
        (_, "bad_certificate" | "certificate_expired" | "certificate_unknown" | "unknown_ca") => {
            "the peer does not trust --cert"
        }
        (_, "no_application_protocol") => "see --alpn",
        _ => return None,
    };
    Some(hint.into())
}

/// Our key's fingerprint under P2, and under the likeliest other reading.
fn fingerprints(ours: &Credentials) -> Vec<Bytes> {
    let keys = ours.identity.iter().map(|identity| &identity.public_key);
    keys.flat_map(|key| [Real::default().fingerprint(key), bare_fingerprint(key)])
        .collect()
}

/// The type of an extension that we do not know, but that holds our key's fingerprint.
pub(crate) fn stored_key_type(ours: &Credentials, hello: &ClientHello<Bytes>) -> Option<u16> {
    let is_ours = |body: &Bytes| fingerprints(ours).iter().any(|it| contains(body, it));
    let mut extensions = hello.extensions.0.iter();
    let found = extensions.find(|it| matches!(&it.value, Body::Opaque(body) if is_ours(body)))?;
    Some(found.code)
}
