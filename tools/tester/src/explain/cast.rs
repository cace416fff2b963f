//! The specification's client and server, set up to make the choices that the captured ones made.
//!
//! They have stand-ins for the private keys, so their own secrets mean nothing. The logged traffic
//! secrets take the place of theirs, and the peer's verify_data is taken as right.

use std::sync::Arc;

use kemtls_oracle::names::{GROUPS, KEMS, SUITES};
use kemtls_oracle::spec::base::list::{Entry, codes};
use kemtls_oracle::spec::crypto::Crypto;
use kemtls_oracle::spec::extension::{self as ext, Body, Place, has, listed};
use kemtls_oracle::spec::key_schedule::label_text;
use kemtls_oracle::spec::message::{ClientHello, Message, ServerHello, retry_random};
use kemtls_oracle::spec::profile::{Kem, scheme_of};
use kemtls_oracle::spec::server::ClientAuth;
use kemtls_oracle::{
    Bytes, ClientConfig, Endpoint, Hooks, Identity, List, Operation, Pin, Profile, Real,
    ServerConfig, Trust, client_config, client_randomness, kem, keys, server_config,
    server_randomness,
};

use crate::explain::key_log::Secret;
use crate::explain::opening::Exchange;
use crate::role::Role;

type Extensions = List<Entry<Body<Bytes>>>;

/// The first of a kind among some messages.
macro_rules! first {
    ($messages:expr, $pattern:pat $(if $guard:expr)? => $part:expr) => {
        $messages.iter().find_map(|message| match message {
            $pattern $(if $guard)? => Some($part),
            _ => None,
        })
    };
}

/// What the two sides said, as far as it could be read.
pub struct Cast<'a> {
    profile: &'a Profile,
    secrets: &'a [Secret],
    /// The client's and the server's.
    said: [Vec<Message<Bytes>>; 2],
}

impl<'a> Cast<'a> {
    pub fn new(exchange: &'a Exchange, profile: &'a Profile) -> Self {
        Cast {
            profile,
            secrets: &exchange.secrets,
            said: Role::BOTH.map(|side| exchange.messages(side, profile)),
        }
    }

    fn offer(&self) -> Option<&ClientHello<Bytes>> {
        first!(self.said[0], Message::ClientHello(hello) => hello)
    }

    fn answer(&self, is_retry: bool) -> Option<&ServerHello<Bytes>> {
        first!(self.said[1], Message::ServerHello(it) if (it.random == retry_random()) == is_retry => it)
    }

    fn encrypted_extensions(&self) -> Option<&Extensions> {
        first!(self.said[1], Message::EncryptedExtensions(extensions) => extensions)
    }

    fn acknowledges(&self, code: u16) -> bool {
        let in_hello = self.answer(false).map(|hello| &hello.extensions);
        (in_hello.into_iter().chain(self.encrypted_extensions())).any(|it| has(it, code))
    }

    /// The group that the server asked for, or else answered in.
    fn group(&self) -> Option<u16> {
        let asked = self
            .answer(true)
            .and_then(|it| ext::selected(&it.extensions, ext::KEY_SHARE));
        asked.or_else(|| Some(ext::key_share(&self.answer(false)?.extensions)?.code))
    }

    fn suite(&self) -> Option<u16> {
        Some(self.answer(true).or(self.answer(false))?.suite)
    }

    fn offered(&self, code: u16) -> Vec<u16> {
        let list = self
            .offer()
            .and_then(|hello| listed(&hello.extensions, code));
        list.map_or(Vec::new(), |list| list.0.clone())
    }

    /// The KEMs of the profile that ClientHello lists.
    fn kems(&self) -> Vec<Kem> {
        let (schemes, kems) = (self.offered(ext::SIGNATURE_ALGORITHMS), KEMS.map(|it| it.0));
        let is_listed = |kem: &Kem| schemes.contains(&scheme_of(self.profile, kem));
        kems.into_iter().filter(is_listed).collect()
    }

    /// Why the connection is no KEMTLS handshake, if it is none.
    pub fn other_protocol(&self) -> Option<&'static str> {
        let offer = self.offer()?;
        let is_kemtls = !self.kems().is_empty()
            || has(&offer.extensions, self.profile.stored_auth_key)
            || (self.secrets.iter()).any(|(purpose, _)| purpose.logged_as.contains("_AUTH_"));
        (!is_kemtls).then_some("ClientHello offers none of the profile's KEMs")
    }

    /// An algorithm that the two sides agree on, and that the specification does not have.
    pub fn unknown_algorithm(&self) -> Option<String> {
        let is_foreign = |code: &u16, offered: &[u16], known: &[(u16, &str)]| {
            offered.contains(code) && known.iter().all(|it| it.0 != *code)
        };
        let (suites, groups) = (&self.offer()?.suites.0, self.offered(ext::SUPPORTED_GROUPS));
        let suite = self.suite().filter(|it| is_foreign(it, suites, &SUITES));
        let group = self.group().filter(|it| is_foreign(it, &groups, &GROUPS));
        // Further KEMs have private-use values, and keys that the specification cannot read.
        let offers_more = (self.offered(ext::SIGNATURE_ALGORITHMS).into_iter())
            .filter(|scheme| *scheme >= 0xfe00)
            .count()
            > self.kems().len();
        let has_unknown_key = Role::BOTH.into_iter().any(|side| {
            self.chain(side)
                .first()
                .is_some_and(|it| keys::public_key_from_certificate(it).is_none())
        }) || self.acknowledges(self.profile.stored_auth_key)
            && self.stored_kem().is_none();
        (suite.map(|code| format!("the cipher suite {code:#06x}")))
            .or(group.map(|code| format!("the group {code:#06x}")))
            .or((offers_more && has_unknown_key).then(|| "the KEM in use".into()))
    }

    fn chain(&self, side: Role) -> Vec<Bytes> {
        let sent = first!(self.said[side as usize], Message::Certificate(it) => &it.chain);
        sent.map_or(Vec::new(), keys::certificates_of)
    }

    /// The lengths of the KEMs' ciphertexts all differ.
    fn stored_kem(&self) -> Option<Kem> {
        let stored = ext::stored_key(&self.offer()?.extensions, self.profile)?;
        let opens =
            |kem: &Kem| kem::decapsulate(*kem, &stand_in(*kem).private_key, &stored.ciphertext);
        KEMS.map(|it| it.0)
            .into_iter()
            .find(|kem| opens(kem).is_some())
    }

    fn identity(&self, side: Role) -> Identity {
        let leaf = self
            .chain(side)
            .first()
            .and_then(|it| keys::public_key_from_certificate(it));
        let stored = self.stored_kem().filter(|_| side == Role::Server);
        let kem = leaf
            .map(|key| key.kem)
            .or(stored)
            .or(self.kems().first().copied());
        stand_in(kem.unwrap_or(Kem::MlKem768))
    }

    fn server_name(&self) -> Option<Bytes> {
        ext::host_name(&self.offer()?.extensions).cloned()
    }

    /// Every chain with a KEM key is trusted, for the name that was asked for.
    fn real(&self, side: Role) -> Real {
        let names =
            vec![String::from_utf8_lossy(&self.server_name().unwrap_or_default()).into_owned()];
        let own = self.identity(side);
        let mut chains = vec![(
            keys::certificates_of(&own.chain),
            Some(own.public_key.clone()),
        )];
        for message in &self.said[side.peer() as usize] {
            if let Message::Certificate(sent) = message {
                let chain = keys::certificates_of(&sent.chain);
                let key = chain
                    .first()
                    .and_then(|it| keys::public_key_from_certificate(it));
                chains.push((chain, key));
            }
        }
        let pins = chains.into_iter().map(|(chain, key)| Pin {
            chain,
            verdict: key
                .is_none()
                .then_some(kemtls_oracle::Alert::BadCertificate),
            key: key.unwrap_or(own.public_key.clone()),
            names: names.clone(),
        });
        let is_known = |code: &u16| ext::is_permitted(self.profile, &Place::ClientHello, *code);
        let offered = self
            .offer()
            .map_or(Vec::new(), |it| codes(&it.extensions).0);
        let is_pdk =
            self.acknowledges(self.profile.stored_auth_key) || self.answer(false).is_none();
        let is_cookie_only =
            (self.answer(true)).is_some_and(|it| !has(&it.extensions, ext::KEY_SHARE));
        Real::new(Trust::Pinned(pins.collect())).with_hooks(Arc::new(Prompter {
            secrets: self.secrets.to_vec(),
            verify_data: first!(self.said[side.peer() as usize], Message::Finished(it) => it.clone()),
            foreign: offered.into_iter().filter(|it| !is_known(it)).collect(),
            fingerprint: is_pdk.then(|| Real::default().fingerprint(&own.public_key)),
            group_after_cookie: is_cookie_only.then(|| self.group()),
        }))
    }

    /// `None` if ClientHello is such that no client could have meant it.
    pub fn client(&self) -> Option<Endpoint> {
        let (hello, name) = (self.offer()?, self.server_name());
        let extensions = &hello.extensions;
        let shares = ext::key_shares(extensions).map_or(Vec::new(), |it| codes(it).0);
        // The specification's client has one share, for its first group: the one that matters.
        let first = (self.group().filter(|it| shares.contains(it)).into_iter())
            .chain(shares.iter().copied())
            .chain(
                GROUPS
                    .map(|it| it.0)
                    .into_iter()
                    .filter(|it| Some(*it) != self.group()),
            )
            .find(|group| GROUPS.iter().any(|it| it.0 == *group))?;
        let groups = self
            .offered(ext::SUPPORTED_GROUPS)
            .into_iter()
            .filter(|it| *it != first);
        let early_auth = has(extensions, self.profile.early_auth);
        let has_identity = early_auth || !self.chain(Role::Client).is_empty();
        let config = ClientConfig {
            suites: hello.suites.clone(),
            groups: List([first].into_iter().chain(groups).collect()),
            schemes: List(self.offered(ext::SIGNATURE_ALGORITHMS)),
            ca_schemes: List(self.offered(ext::SIGNATURE_ALGORITHMS_CERT)),
            by_address: name.is_none(),
            server_name: String::from_utf8_lossy(&name.unwrap_or_default())
                .as_ref()
                .into(),
            protocols: ext::protocols(extensions).cloned().unwrap_or(List::empty()),
            identity: has_identity.then(|| self.identity(Role::Client)),
            stored_key: ext::stored_key(extensions, self.profile)
                .map(|_| self.identity(Role::Server).public_key),
            early_auth,
            early_data: has(extensions, ext::EARLY_DATA),
            ..client_config(self.profile, "")
        };
        let mut randomness = client_randomness(&mut |bytes| bytes.fill(1));
        randomness.session_id = hello.session_id.clone();
        Endpoint::client(self.real(Role::Client), config, randomness).ok()
    }

    /// Where the capture does not show a choice, it takes whatever it can.
    pub fn server(&self) -> Option<Endpoint> {
        let chosen = |choice: Option<u16>, all: &[(u16, &str)]| {
            let all: Vec<_> = all.iter().map(|it| it.0).collect();
            List(
                choice
                    .filter(|it| all.contains(it))
                    .map_or(all, |it| vec![it]),
            )
        };
        let request = first!(self.said[1], Message::CertificateRequest(it) => &it.extensions);
        let cookie = self.answer(true).and_then(|it| ext::cookie(&it.extensions));
        let is_unanswered = self.answer(false).is_none();
        let asks = request.is_some() || self.acknowledges(self.profile.early_auth);
        let defaults = server_config(self.profile, vec![self.identity(Role::Server)]);
        let config = ServerConfig {
            suites: chosen(self.suite(), &SUITES),
            groups: chosen(self.group(), &GROUPS),
            client_auth: if asks || is_unanswered {
                ClientAuth::Optional
            } else {
                ClientAuth::Off
            },
            schemes: (request.and_then(|it| listed(it, ext::SIGNATURE_ALGORITHMS)))
                .cloned()
                .unwrap_or(defaults.schemes.clone()),
            protocols: List(
                self.encrypted_extensions()
                    .and_then(ext::protocol)
                    .cloned()
                    .into_iter()
                    .collect(),
            ),
            early_data: self.acknowledges(ext::EARLY_DATA),
            send_cookie: cookie.is_some(),
            ..defaults
        };
        let mut randomness = server_randomness(&mut |bytes| bytes.fill(2));
        randomness.cookie = cookie.cloned().unwrap_or_default();
        let mut server = Endpoint::server(self.real(Role::Server), config, randomness).ok()?;
        server.set_max_early_data(usize::MAX);
        Some(server)
    }
}

fn stand_in(kem: Kem) -> Identity {
    keys::identity_from_seed(kem, &[7; 64], vec!["stand-in".into()]).expect("any seed makes a key")
}

/// Tells one of the two what it cannot work out, and hides what is no business of the specification.
struct Prompter {
    secrets: Vec<Secret>,
    verify_data: Option<Bytes>,
    /// Extensions of TLS that the client offered, and that the specification does not know.
    foreign: Vec<u16>,
    /// That of the stand-in, if the server takes the stored key.
    fingerprint: Option<Bytes>,
    /// The specification's server retries only for a share, so a retry for a cookie hides them all.
    group_after_cookie: Option<Option<u16>>,
}

impl Hooks for Prompter {
    fn received(&self, mut message: Message<Bytes>) -> Message<Bytes> {
        let hide_foreign = |it: &mut Extensions| it.0.retain(|it| !self.foreign.contains(&it.code));
        match &mut message {
            Message::EncryptedExtensions(extensions) => hide_foreign(extensions),
            Message::Certificate(it) => {
                (it.chain.0.iter_mut()).for_each(|it| hide_foreign(&mut it.extensions))
            }
            Message::ClientHello(hello) => {
                let has_cookie = has(&hello.extensions, ext::COOKIE);
                for extension in &mut hello.extensions.0 {
                    match (
                        &mut extension.value,
                        &self.fingerprint,
                        self.group_after_cookie,
                    ) {
                        (Body::StoredKey(stored), Some(ours), _) => {
                            stored.fingerprint = ours.clone()
                        }
                        (Body::KeyShares(shares), _, Some(group)) => {
                            shares.0.retain(|it| {
                                has_cookie && group.is_none_or(|group| group == it.code)
                            });
                        }
                        _ => {}
                    }
                }
            }
            _ => {}
        }
        message
    }

    fn result(&self, operation: &Operation, result: Bytes) -> Bytes {
        let prompted = match operation {
            Operation::Hmac { .. } => self.verify_data.as_ref(),
            Operation::ExpandLabel { label, .. } => {
                let mut secrets = self.secrets.iter();
                secrets
                    .find(|it| label_text(&it.0.label) == *label)
                    .map(|it| &it.1)
            }
            _ => None,
        };
        prompted
            .filter(|it| it.len() == result.len())
            .cloned()
            .unwrap_or(result)
    }
}
