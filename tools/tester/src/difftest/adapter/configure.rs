//! From the adapter protocol's `start` to the library's configuration.

use std::collections::{BTreeMap, HashMap};
use std::sync::Arc;

use kemtls::pki_types::{CertificateDer, ServerName};
use kemtls::provider::{AuthKem, CryptoProvider, Purpose, Random, ReplayGuard};
use kemtls::verify::{ClientCertVerifier, PeerKey, ServerCertVerifier};
use kemtls::{
    Alert, CipherSuite, ClientAuth, ClientConfig, CommonConfig, EarlyDataPolicy, Error, HpkeExport,
    Identity, KemAlgorithm, NamedGroup, Profile, ServerConfig, StoredKey, crypto,
};

use crate::difftest::protocol::{
    self, Certified, ClientSetup, Hex, ProfileData, ServerSetup, Setup,
};

/// Key generation would otherwise cost as much as the handshake.
#[derive(Default)]
pub struct Identities(HashMap<(Vec<u8>, u16), Made>);

/// What was asked for, and what was made of it.
type Made = (Arc<protocol::Identity>, Arc<Identity>);

impl Identities {
    fn get(&mut self, wanted: &Arc<protocol::Identity>) -> Result<Arc<Identity>, Error> {
        let Certified {
            chain,
            public_key,
            names,
            ..
        } = &*wanted.certified;
        let kem = auth_kem(&public_key.kem)?;
        let slot = (wanted.seed.to_vec(), kem.scheme().0);
        if let Some((_, made)) = self
            .0
            .get(&slot)
            .filter(|(source, _)| source.certified.chain == *chain)
        {
            return Ok(made.clone());
        }
        let chain = chain.iter().map(|der| der.to_vec().into()).collect();
        let identity = Identity::new(
            chain,
            &public_key.spki,
            kem,
            kem.kem().generate(&wanted.seed)?,
        )?;
        let identity = Arc::new(identity.with_names(names.clone()));
        self.0.insert(slot, (wanted.clone(), identity.clone()));
        Ok(identity)
    }

    fn all(&mut self, setup: &Setup) -> Result<Vec<Arc<Identity>>, Error> {
        setup
            .identities
            .iter()
            .map(|wanted| self.get(wanted))
            .collect()
    }
}

pub fn client(
    setup: &Setup,
    own: &ClientSetup,
    identities: &mut Identities,
    common: CommonConfig,
) -> Result<ClientConfig, Error> {
    let mut config = ClientConfig::new(provider(setup)?, Table::of(setup));
    config.identity = identities.all(setup)?.pop();
    if let Some(key) = &own.stored_key {
        config.stored_key = Some(Arc::new(StoredKey::new(
            &key.spki,
            auth_kem(&key.kem)?,
            key.key.to_vec(),
        )?));
    }
    config.early_auth = own.early_auth;
    config.max_early_data = setup.max_early_data;
    config.alpn_protocols = setup.protocols.iter().map(|name| name.to_vec()).collect();
    config.send_sni = own.send_server_name;
    config.middlebox_compat = own.compatibility_mode;
    config.common = common;
    Ok(config)
}

pub fn server(
    setup: &Setup,
    own: &ServerSetup,
    identities: &mut Identities,
    common: CommonConfig,
) -> Result<ServerConfig, Error> {
    let mut config = ServerConfig::new(provider(setup)?, identities.all(setup)?);
    config.client_auth = match own.client_auth {
        protocol::ClientAuth::Off => ClientAuth::None,
        protocol::ClientAuth::Optional => ClientAuth::Optional(Table::of(setup)),
        protocol::ClientAuth::Required => ClientAuth::Required(Table::of(setup)),
    };
    let guard = Arc::new(Verdict {
        first_use: !own.replayed,
    });
    config.early_data =
        (setup.max_early_data > 0).then(|| EarlyDataPolicy::new(setup.max_early_data, guard));
    config.alpn_protocols = setup.protocols.iter().map(|name| name.to_vec()).collect();
    config.retry_cookie = own.send_cookie;
    config.common = common;
    Ok(config)
}

pub fn profile(data: &ProfileData) -> Profile {
    let mut profile = Profile::default();
    profile.kem_encapsulation_type = data.kem_encapsulation;
    profile.stored_auth_key_extension = data.stored_auth_key;
    profile.early_auth_extension = data.early_auth;
    let renumbered = |(name, code): (&String, &u16)| Some((auth_kem(name).ok()?.scheme(), *code));
    profile.renumbered_schemes = data.schemes.iter().filter_map(renumbered).collect();
    profile.stored_key_acknowledgement = data.stored_key_acknowledgement.to_vec().into();
    profile.early_data_in_server_hello = data.early_data_in_server_hello;
    profile.client_finished_label = data.client_finished_label.to_vec().into();
    profile.server_finished_label = data.server_finished_label.to_vec().into();
    profile.hpke = data.hpke.as_ref().map(|suite| {
        let mut hpke = HpkeExport::default();
        (hpke.kdf_id, hpke.aead_id, hpke.length) =
            (suite.kdf, suite.aead, suite.export_length.into());
        hpke.info = suite.info.to_vec().into();
        hpke
    });
    profile
}

fn known<T>(found: Option<T>, what: &str) -> Result<T, Error> {
    found.ok_or_else(|| Error::Config(format!("unknown {what}")))
}

fn auth_kem(name: &str) -> Result<AuthKem, Error> {
    let mut all = KemAlgorithm::ALL
        .iter()
        .map(|algorithm| algorithm.auth_kem());
    known(all.find(|kem| kem.scheme().name() == Some(name)), "KEM")
}

fn provider(setup: &Setup) -> Result<CryptoProvider, Error> {
    let kem = |code: &u16| {
        let (name, _) = known(
            setup
                .profile
                .schemes
                .iter()
                .find(|(_, scheme)| *scheme == code),
            "scheme",
        )?;
        auth_kem(name)
    };
    let mut provider = crypto::default_provider();
    provider.suites = known(
        setup
            .suites
            .iter()
            .map(|&code| crypto::suite(CipherSuite(code)))
            .collect(),
        "suite",
    )?;
    provider.groups = known(
        setup
            .groups
            .iter()
            .map(|&code| crypto::group(NamedGroup(code)))
            .collect(),
        "group",
    )?;
    provider.auth_kems = setup.schemes.iter().map(kem).collect::<Result<_, _>>()?;
    if let Some(fields) = &setup.randomness {
        provider.random = Arc::new(FixedRandom(fields.clone()));
        crypto::seed_encapsulation(&mut provider);
    }
    Ok(provider)
}

struct FixedRandom(BTreeMap<String, Hex>);

impl Random for FixedRandom {
    fn fill(&self, purpose: Purpose, bytes: &mut [u8]) -> Result<(), Error> {
        let names: &[&str] = match purpose {
            Purpose::HelloRandom => &["random"],
            Purpose::SessionId => &["session_id"],
            Purpose::Cookie => &["cookie"],
            Purpose::KeyShare => &["key_share_seed", "key_share_coins"],
            Purpose::RetryKeyShare => &["retry_key_share_seed"],
            Purpose::StoredKeyEncapsulation => &["stored_key_coins"],
            Purpose::CertificateEncapsulation => &["auth_coins"],
            _ => &[],
        };
        let given = names
            .iter()
            .find_map(|name| self.0.get(*name)?.get(..bytes.len()));
        bytes.copy_from_slice(given.ok_or(Error::Provider("the case has no such randomness"))?);
        Ok(())
    }
}

struct Verdict {
    first_use: bool,
}

impl ReplayGuard for Verdict {
    fn is_first_use(&self, _hello: &[u8; 32]) -> bool {
        self.first_use
    }
}

/// Validation by looking the chain up.
struct Table {
    trusted: Vec<Arc<Certified>>,
    ca_schemes: Vec<u16>,
}

impl Table {
    fn of(setup: &Setup) -> Arc<Self> {
        Arc::new(Self {
            trusted: setup.trusted.clone(),
            ca_schemes: setup.ca_schemes.clone(),
        })
    }

    fn look_up(
        &self,
        leaf: &[u8],
        intermediates: &[CertificateDer<'_>],
        name: Option<&str>,
    ) -> Result<PeerKey, Error> {
        let refuse = |alert| Error::InvalidCertificate {
            alert,
            reason: "the case's table says so".into(),
        };
        let presented = || {
            [leaf]
                .into_iter()
                .chain(intermediates.iter().map(|der| &der[..]))
        };
        let entry = self
            .trusted
            .iter()
            .find(|entry| entry.chain.iter().map(|der| &der[..]).eq(presented()));
        let entry = entry.ok_or_else(|| refuse(Alert::UNKNOWN_CA))?;
        if let Some(alert) = entry.refusal {
            return Err(refuse(Alert(alert)));
        }
        if name.is_some_and(|name| !entry.names.iter().any(|own| own == name)) {
            return Err(refuse(Alert::BAD_CERTIFICATE));
        }
        let scheme = auth_kem(&entry.public_key.kem)?.scheme();
        Ok(PeerKey::new(scheme, entry.public_key.key.to_vec()))
    }
}

impl ServerCertVerifier for Table {
    fn verify_server_cert(
        &self,
        leaf: &CertificateDer<'_>,
        intermediates: &[CertificateDer<'_>],
        name: &ServerName<'_>,
    ) -> Result<PeerKey, Error> {
        self.look_up(leaf, intermediates, Some(&name.to_str()))
    }

    fn signature_schemes(&self) -> &[u16] {
        &self.ca_schemes
    }
}

impl ClientCertVerifier for Table {
    fn verify_client_cert(
        &self,
        leaf: &CertificateDer<'_>,
        intermediates: &[CertificateDer<'_>],
    ) -> Result<PeerKey, Error> {
        self.look_up(leaf, intermediates, None)
    }

    fn signature_schemes(&self) -> &[u16] {
        &self.ca_schemes
    }
}
