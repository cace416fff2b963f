//! The honest runs that are tied: each variant, and each branch of the drafts.

use kemtls_spec::base::list::List;
use kemtls_spec::key_schedule::Role;
use kemtls_spec::profile::{
    MLKEM768, Profile, TLS_AES_128_GCM_SHA256, X25519MLKEM768, all_schemes,
};
use kemtls_spec::server::ClientAuth;
use kemtls_spec::{client, server};

use crate::term::{Term, identity};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Variant {
    Kemtls,
    KemtlsMutual,
    Pdk,
    PdkMutual,
}

impl Variant {
    pub fn name(self) -> &'static str {
        match self {
            Self::Kemtls => "kemtls",
            Self::KemtlsMutual => "kemtls-mutual",
            Self::Pdk => "pdk",
            Self::PdkMutual => "pdk-mutual",
        }
    }

    pub fn is_mutual(self) -> bool {
        matches!(self, Self::KemtlsMutual | Self::PdkMutual)
    }

    pub fn uses_stored_key(self) -> bool {
        matches!(self, Self::Pdk | Self::PdkMutual)
    }
}

#[derive(Clone, Copy, Debug)]
pub struct Scenario {
    /// The name of its generated files.
    pub name: &'static str,
    /// What the client's first flight asks for.
    pub client: Variant,
    /// What the server answers with.
    pub server: Variant,
    pub has_certificate: bool,
    pub early_data: bool,
    pub retry: bool,
}

impl Scenario {
    fn plain(variant: Variant) -> Self {
        Self {
            name: variant.name(),
            client: variant,
            server: variant,
            has_certificate: variant.is_mutual(),
            early_data: false,
            retry: false,
        }
    }

    pub fn all() -> Vec<Self> {
        use Variant::{Kemtls, KemtlsMutual, Pdk, PdkMutual};
        let (full, pdk, pdk_mutual) = (
            Self::plain(KemtlsMutual),
            Self::plain(Pdk),
            Self::plain(PdkMutual),
        );
        vec![
            Self::plain(Kemtls),
            full,
            pdk,
            pdk_mutual,
            Self {
                name: "fallback",
                client: Pdk,
                ..full
            },
            Self {
                name: "declined-certificate",
                server: Pdk,
                ..pdk_mutual
            },
            Self {
                name: "empty-certificate",
                has_certificate: false,
                ..full
            },
            Self {
                name: "retry",
                retry: true,
                ..full
            },
            Self {
                name: "stored-key-retry",
                retry: true,
                server: Pdk,
                ..pdk_mutual
            },
            Self {
                name: "early-data",
                early_data: true,
                ..pdk
            },
            Self {
                name: "mutual-early-data",
                early_data: true,
                ..pdk_mutual
            },
        ]
    }

    pub fn client(&self, profile: &Profile) -> (client::Config<Term>, client::Randomness<Term>) {
        let config = client::Config {
            profile: profile.clone(),
            suites: List::of(TLS_AES_128_GCM_SHA256),
            groups: List(vec![X25519MLKEM768, MLKEM768]),
            schemes: all_schemes(profile),
            ca_schemes: List::empty(),
            server_name: Term::Name(Role::Server),
            // The models have no server_name, ALPN or session id.
            by_address: true,
            send_server_name: false,
            protocols: List::empty(),
            compatibility_mode: false,
            identity: self.has_certificate.then(|| identity(Role::Client)),
            stored_key: self
                .client
                .uses_stored_key()
                .then(|| identity(Role::Server).public_key),
            early_auth: self.client.is_mutual(),
            early_data: self.early_data,
        };
        let randomness = client::Randomness {
            random: Term::Random("client_random"),
            session_id: Term::Random("session_id"),
            key_share_seed: Term::Random("share_key"),
            retry_key_share_seed: Term::Random("retry_key"),
            auth_coins: Term::Random("server_key_coins"),
            stored_key_coins: Term::Random("stored_key_coins"),
        };
        (config, randomness)
    }

    pub fn server(&self, profile: &Profile) -> (server::Config<Term>, server::Randomness<Term>) {
        let config = server::Config {
            profile: profile.clone(),
            suites: List::of(TLS_AES_128_GCM_SHA256),
            groups: List::of(if self.retry { MLKEM768 } else { X25519MLKEM768 }),
            identities: List::of(identity(Role::Server)),
            client_auth: match (self.server.is_mutual(), self.has_certificate) {
                (false, _) => ClientAuth::Off,
                (true, false) => ClientAuth::Optional,
                (true, true) => ClientAuth::Required,
            },
            schemes: all_schemes(profile),
            ca_schemes: List::empty(),
            protocols: List::empty(),
            early_data: self.early_data,
            send_cookie: false,
        };
        let randomness = server::Randomness {
            random: Term::Random("server_random"),
            cookie: Term::Random("cookie"),
            key_share_coins: Term::Random("share_coins"),
            auth_coins: Term::Random("client_key_coins"),
        };
        (config, randomness)
    }
}
