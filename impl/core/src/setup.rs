//! From the user's settings to the specification's.

use alloc::{boxed::Box, sync::Arc, vec::Vec};

use kemtls_api::pki_types::ServerName;
use kemtls_api::provider::{AuthKem, CryptoProvider, Purpose};
use kemtls_api::{
    AuthScheme, ClientAuth, ClientConfig, CommonConfig, EarlyDataPolicy, Error, Identity, Profile,
    ServerConfig,
};
use kemtls_spec::base::bytes::Bytes;
use kemtls_spec::base::list::List;
use kemtls_spec::crypto::{self, PublicKey};
use kemtls_spec::endpoint::{ClientInputs, ServerInputs, Settings};
use kemtls_spec::key_schedule::Role;
use kemtls_spec::message::CertificateEntry;
use kemtls_spec::profile::{self, AuthSecret, Hash, HpkeSuite, Kem};
use kemtls_spec::record::Limits;
use kemtls_spec::{client, server};

use crate::value::Value;

pub(crate) enum Config {
    /// With the name that the server must have.
    Client(Arc<ClientConfig>, ServerName<'static>),
    Server(Arc<ServerConfig>),
}

impl Config {
    pub(crate) fn common(&self) -> &CommonConfig {
        match self {
            Self::Client(config, _) => &config.common,
            Self::Server(config) => &config.common,
        }
    }

    pub(crate) fn provider(&self) -> &CryptoProvider {
        match self {
            Self::Client(config, _) => &config.provider,
            Self::Server(config) => &config.provider,
        }
    }

    pub(crate) fn settings(&self) -> Settings {
        let (role, early_data) = match self {
            Self::Client(config, _) => (Role::Client, config.max_early_data),
            Self::Server(config) => (
                Role::Server,
                config
                    .early_data
                    .as_ref()
                    .map_or(0, EarlyDataPolicy::max_bytes),
            ),
        };
        let common = self.common();
        let limits = Limits {
            message_size: common.limits.message_size,
            skipped_early_data: common.limits.skipped_early_data,
            empty_records: common.limits.empty_records,
            early_data,
            max_fragment: common.max_fragment,
            padding: common.record_padding,
            records_per_key: common.records_per_key,
        };
        let profile = profile(&common.profile);
        Settings {
            role,
            profile,
            limits,
        }
    }
}

fn profile(given: &Profile) -> profile::Profile {
    let auth_secret = given.hpke.as_ref().map_or(AuthSecret::Plain, |hpke| {
        AuthSecret::Hpke(HpkeSuite {
            kdf: match hpke.kdf_id {
                1 => Hash::Sha256,
                2 => Hash::Sha384,
                _ => Hash::Sha512,
            },
            aead: hpke.aead_id,
            info: Bytes::of(&hpke.info),
            export_length: hpke.length as u16,
        })
    });
    profile::Profile {
        kem_encapsulation_type: given.kem_encapsulation_type,
        stored_auth_key: given.stored_auth_key_extension,
        early_auth: given.early_auth_extension,
        dhkem_x25519: given.code_point(AuthScheme::DHKEM_X25519),
        mlkem512: given.code_point(AuthScheme::MLKEM512),
        mlkem768: given.code_point(AuthScheme::MLKEM768),
        mlkem1024: given.code_point(AuthScheme::MLKEM1024),
        mlkem768_x25519: given.code_point(AuthScheme::MLKEM768_X25519),
        stored_key_acknowledgement: Bytes::of(&given.stored_key_acknowledgement),
        auth_secret,
        client_finished_label: Bytes::of(&given.client_finished_label),
        server_finished_label: Bytes::of(&given.server_finished_label),
        early_data_in_server_hello: given.early_data_in_server_hello,
    }
}

/// A provider may bring any KEM, so each goes by its code points.
pub(crate) fn public_key(profile: &Profile, kem: AuthKem, key: Value) -> PublicKey<Value> {
    let kem = Kem::Other(profile.code_point(kem.scheme()), kem.hpke_id());
    PublicKey { kem, key }
}

fn identity(profile: &Profile, given: &Arc<Identity>) -> crypto::Identity<Value> {
    let entry = |place| CertificateEntry {
        certificate: Value::OwnCertificate(given.clone(), place),
        extensions: List::empty(),
    };
    crypto::Identity {
        chain: List((0..given.chain().len()).map(entry).collect()),
        public_key: public_key(profile, given.kem(), Value::OwnKey(given.clone())),
        private_key: Value::OwnKey(given.clone()),
    }
}

fn list<T, U>(items: &[T], convert: impl Fn(&T) -> U) -> List<U> {
    List(items.iter().map(convert).collect())
}

fn protocols(names: &[Vec<u8>]) -> List<Value> {
    list(names, |name| Value::of(name))
}

fn draw(provider: &CryptoProvider, purpose: Purpose, is_needed: bool) -> Result<Value, Error> {
    match is_needed {
        true => provider
            .public_random(purpose)
            .map(|bytes| Value::of(&bytes)),
        false => Ok(Value::of(&[])),
    }
}

pub(crate) fn client(
    settings: &Settings,
    given: &ClientConfig,
    name: &ServerName<'_>,
) -> Result<Box<ClientInputs<Value>>, Error> {
    let (provider, profile) = (&given.provider, &given.common.profile);
    let stored_key = given.stored_key.as_ref().map(|key| {
        let kem = provider.auth_kem(key.scheme()).unwrap_or(key.kem());
        public_key(profile, kem, Value::StoredKey(key.clone()))
    });
    let config = client::Config {
        profile: settings.profile.clone(),
        suites: list(&provider.suites, |suite| suite.name().0),
        groups: list(&provider.groups, |group| group.name().0),
        schemes: list(&provider.auth_kems, |kem| profile.code_point(kem.scheme())),
        ca_schemes: List(given.verifier.signature_schemes().to_vec()),
        max_chain_length: given.common.limits.chain_length,
        server_name: Value::of(match name {
            // `server_name` carries no trailing dot (RFC 6066, section 3).
            ServerName::DnsName(name) => name.as_ref().trim_end_matches('.').as_bytes(),
            _ => &[],
        }),
        by_address: !matches!(name, ServerName::DnsName(_)),
        send_server_name: given.send_sni,
        protocols: protocols(&given.alpn_protocols),
        identity: given.identity.as_ref().map(|own| identity(profile, own)),
        stored_key,
        early_auth: given.early_auth,
        early_data: given.max_early_data > 0,
        compatibility_mode: given.middlebox_compat,
    };
    let randomness = client::Randomness {
        random: draw(provider, Purpose::HelloRandom, true)?,
        session_id: draw(provider, Purpose::SessionId, given.middlebox_compat)?,
        key_share_seed: Value::Coins(Purpose::KeyShare),
        retry_key_share_seed: Value::Coins(Purpose::RetryKeyShare),
        auth_coins: Value::Coins(Purpose::CertificateEncapsulation),
        stored_key_coins: Value::Coins(Purpose::StoredKeyEncapsulation),
    };
    Ok(Box::new(ClientInputs { config, randomness }))
}

pub(crate) fn identities(given: &ServerConfig) -> List<crypto::Identity<Value>> {
    list(&given.identities, |own| {
        identity(&given.common.profile, own)
    })
}

/// Without the [`identities`].
pub(crate) fn server(
    settings: &Settings,
    given: &ServerConfig,
) -> Result<Box<ServerInputs<Value>>, Error> {
    let (provider, profile) = (&given.provider, &given.common.profile);
    let ca_schemes = given
        .client_auth
        .verifier()
        .map(|verifier| verifier.signature_schemes().to_vec());
    let config = server::Config {
        profile: settings.profile.clone(),
        suites: list(&provider.suites, |suite| suite.name().0),
        groups: list(&provider.groups, |group| group.name().0),
        identities: List::empty(),
        client_auth: match given.client_auth {
            ClientAuth::None => server::ClientAuth::Off,
            ClientAuth::Optional(_) => server::ClientAuth::Optional,
            ClientAuth::Required(_) => server::ClientAuth::Required,
        },
        schemes: list(&provider.auth_kems, |kem| profile.code_point(kem.scheme())),
        ca_schemes: List(ca_schemes.unwrap_or_default()),
        max_chain_length: given.common.limits.chain_length,
        known_schemes: list(&profile.known_schemes, |scheme| profile.code_point(*scheme)),
        protocols: protocols(&given.alpn_protocols),
        accept_stored_key: given.accept_stored_key,
        early_data: given.early_data.is_some(),
        send_cookie: given.retry_cookie,
    };
    let randomness = server::Randomness {
        random: draw(provider, Purpose::HelloRandom, true)?,
        cookie: draw(provider, Purpose::Cookie, given.retry_cookie)?,
        key_share_coins: Value::Coins(Purpose::KeyShare),
        auth_coins: Value::Coins(Purpose::CertificateEncapsulation),
    };
    Ok(Box::new(ServerInputs { config, randomness }))
}
