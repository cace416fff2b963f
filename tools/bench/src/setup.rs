//! Matching configurations of KEMTLS and of rustls's TLS 1.3.
//!
//! Both get one group, TLS_AES_128_GCM_SHA256, a chain of the same shape from the same issuer
//! code, full path validation in every handshake, and no resumption.

use std::slice;
use std::sync::Arc;

use anyhow::{Context, Result};
use kemtls::pki_types::{CertificateDer, PrivateKeyDer, PrivatePkcs8KeyDer};
use kemtls::x509::Verifier;
use kemtls::{CipherSuite, ClientAuth, KemAlgorithm, NamedGroup, Variant, crypto};
use kemtls_independent as independent;
use kemtls_issuer::{Authority, KeyAlgorithm, KeyPair, Leaf, Request, SignatureAlgorithm, TestPki};
use rustls::crypto::aws_lc_rs;
use rustls::server::{NoServerSessionStorage, WebPkiClientVerifier};

use crate::peer::{Peer, Rustls};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Protocol {
    Kemtls(Variant),
    /// The `kemtls` variant, in the hand-written implementation.
    Independent,
    Tls,
    TlsMutual,
}

impl Protocol {
    pub const KEMTLS: Self = Self::Kemtls(Variant::Kemtls);
    pub const PDK: Self = Self::Kemtls(Variant::Pdk);
    pub const ALL: [Self; 6] = [
        Self::KEMTLS,
        Self::PDK,
        Self::Tls,
        Self::Kemtls(Variant::KemtlsMutual),
        Self::Kemtls(Variant::PdkMutual),
        Self::TlsMutual,
    ];

    pub fn is_mutual(self) -> bool {
        matches!(
            self,
            Self::TlsMutual | Self::Kemtls(Variant::KemtlsMutual | Variant::PdkMutual)
        )
    }

    pub fn name(self) -> String {
        match self {
            Self::Kemtls(variant) => variant.to_string(),
            Self::Independent => "kemtls, independent".into(),
            Self::Tls => "TLS 1.3".into(),
            Self::TlsMutual => "TLS 1.3 mutual".into(),
        }
    }
}

/// Everything about a handshake but its protocol.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Algorithms {
    pub group: NamedGroup,
    /// The key in a KEMTLS leaf.
    pub kem: KemAlgorithm,
    /// The key of every CA, and the key in a TLS leaf.
    pub signature: SignatureAlgorithm,
    pub intermediates: usize,
    /// Bytes of an ignored extension in each certificate.
    pub padding: usize,
}

impl Algorithms {
    pub const LEVEL_1: Self = Self::new(
        NamedGroup::MLKEM512,
        KemAlgorithm::MlKem512,
        SignatureAlgorithm::MlDsa44,
    );
    pub const LEVEL_3: Self = Self::new(
        NamedGroup::MLKEM768,
        KemAlgorithm::MlKem768,
        SignatureAlgorithm::MlDsa65,
    );
    pub const LEVEL_5: Self = Self::new(
        NamedGroup::MLKEM1024,
        KemAlgorithm::MlKem1024,
        SignatureAlgorithm::MlDsa87,
    );
    pub const DEFAULT: Self = Self {
        group: NamedGroup::X25519MLKEM768,
        ..Self::LEVEL_3
    };
    pub const CLASSICAL: Self = Self::new(
        NamedGroup::X25519,
        KemAlgorithm::X25519,
        SignatureAlgorithm::EcdsaP256,
    );

    pub const fn new(group: NamedGroup, kem: KemAlgorithm, signature: SignatureAlgorithm) -> Self {
        Self {
            group,
            kem,
            signature,
            intermediates: 0,
            padding: 0,
        }
    }

    pub const fn with_intermediate(self) -> Self {
        Self {
            intermediates: 1,
            ..self
        }
    }

    /// Such as `MLKEM768, ML-DSA-65`.
    pub fn name(self) -> String {
        let chain = if self.intermediates > 0 {
            ", intermediate CA"
        } else {
            ""
        };
        format!("{}, {}{chain}", self.group, self.signature.name())
    }

    /// Whether rustls has the group and can sign with the algorithm.
    pub fn suit_rustls(self) -> bool {
        rustls_group(self.group).is_some() && !self.signature.name().starts_with("Falcon")
    }
}

pub struct Pki {
    pub root: CertificateDer<'static>,
    pub server: Leaf,
    pub client: Leaf,
}

impl Pki {
    pub fn generate(algorithms: Algorithms, leaf: KeyAlgorithm) -> Result<Self> {
        let padded = |request: Request| match algorithms.padding {
            0 => Ok(request),
            // RFC 5612 reserves this enterprise number for examples.
            size => request.with_extension("1.3.6.1.4.1.32473.1", false, &vec![0; size]),
        };
        let ca_key = || KeyPair::generate(algorithms.signature);
        let mut issuer = Authority::self_signed(ca_key()?, &Request::authority("root"))?;
        let root = issuer.certificate().clone();
        for number in 1..=algorithms.intermediates {
            issuer = issuer.subordinate(
                ca_key()?,
                &padded(Request::authority(format!("CA {number}")))?,
            )?;
        }
        Ok(Self {
            root,
            server: Leaf::generate(&issuer, leaf, &padded(Request::server(["localhost"]))?)?,
            client: Leaf::generate(&issuer, leaf, &padded(Request::client("client"))?)?,
        })
    }

    pub fn kemtls_configs(
        &self,
        variant: Variant,
        group: NamedGroup,
    ) -> Result<(kemtls::ClientConfig, kemtls::ServerConfig)> {
        let mut provider = crypto::default_provider();
        provider.groups = vec![crypto::group(group).context("this build lacks the group")?];
        provider
            .suites
            .retain(|suite| suite.name() == CipherSuite::AES_128_GCM_SHA256);
        let verifier = Arc::new(Verifier::new(slice::from_ref(&self.root))?);
        let mut client = kemtls::ClientConfig::new(provider.clone(), verifier.clone());
        let mut server = kemtls::ServerConfig::new(provider, vec![self.server.identity()?]);
        if Protocol::Kemtls(variant).is_mutual() {
            client.identity = Some(self.client.identity()?);
            server.client_auth = ClientAuth::Required(verifier);
        }
        if matches!(variant, Variant::Pdk | Variant::PdkMutual) {
            client.stored_key = Some(self.server.stored_key()?);
        }
        Ok((client, server))
    }

    fn rustls_configs(
        &self,
        mutual: bool,
        group: NamedGroup,
    ) -> Result<(rustls::ClientConfig, rustls::ServerConfig)> {
        let provider = Arc::new(rustls::crypto::CryptoProvider {
            cipher_suites: vec![aws_lc_rs::cipher_suite::TLS13_AES_128_GCM_SHA256],
            kx_groups: vec![rustls_group(group).with_context(|| format!("rustls lacks {group}"))?],
            ..aws_lc_rs::default_provider()
        });
        let mut roots = rustls::RootCertStore::empty();
        roots.add(self.root.clone())?;
        let roots = Arc::new(roots);
        let key = |leaf: &Leaf| {
            PrivateKeyDer::from(PrivatePkcs8KeyDer::from(
                leaf.key.secret_pkcs8_der().to_vec(),
            ))
        };

        let client = rustls::ClientConfig::builder_with_provider(provider.clone())
            .with_protocol_versions(&[&rustls::version::TLS13])?
            .with_root_certificates(roots.clone());
        let server = rustls::ServerConfig::builder_with_provider(provider.clone())
            .with_protocol_versions(&[&rustls::version::TLS13])?;
        let (mut client, server) = if mutual {
            let verifier = WebPkiClientVerifier::builder_with_provider(roots, provider).build()?;
            (
                client.with_client_auth_cert(self.client.chain.clone(), key(&self.client))?,
                server.with_client_cert_verifier(verifier),
            )
        } else {
            (client.with_no_client_auth(), server.with_no_client_auth())
        };
        let mut server = server.with_single_cert(self.server.chain.clone(), key(&self.server))?;
        client.resumption = rustls::client::Resumption::disabled();
        server.session_storage = Arc::new(NoServerSessionStorage {});
        server.send_tls13_tickets = 0;
        Ok((client, server))
    }
}

fn rustls_group(name: NamedGroup) -> Option<&'static dyn rustls::crypto::SupportedKxGroup> {
    aws_lc_rs::ALL_KX_GROUPS
        .iter()
        .copied()
        .find(|group| u16::from(group.name()) == name.0)
}

/// A client and a server that complete handshakes with each other.
#[derive(Clone)]
pub enum Endpoints {
    Kemtls(Arc<kemtls::ClientConfig>, Arc<kemtls::ServerConfig>),
    Independent(
        Arc<independent::ClientConfig>,
        Arc<independent::ServerConfig>,
    ),
    Tls(Arc<rustls::ClientConfig>, Arc<rustls::ServerConfig>),
}

impl Endpoints {
    pub fn new(protocol: Protocol, algorithms: Algorithms) -> Result<Self> {
        match protocol {
            Protocol::Kemtls(variant) => {
                let pki = Pki::generate(algorithms, algorithms.kem.into())?;
                Ok(pki.kemtls_configs(variant, algorithms.group)?.into())
            }
            Protocol::Independent => {
                let pki = Pki::generate(algorithms, algorithms.kem.into())?;
                let (client, server) = pki.kemtls_configs(Variant::Kemtls, algorithms.group)?;
                Ok(Self::Independent(
                    Arc::new(independent::ClientConfig::new(client, None)?),
                    Arc::new(independent::ServerConfig::new(server, None)?),
                ))
            }
            _ => Self::tls(
                &Pki::generate(algorithms, algorithms.signature.into())?,
                protocol.is_mutual(),
                algorithms.group,
            ),
        }
    }

    pub fn tls(pki: &Pki, mutual: bool, group: NamedGroup) -> Result<Self> {
        let (client, server) = pki.rustls_configs(mutual, group)?;
        Ok(Self::Tls(Arc::new(client), Arc::new(server)))
    }

    pub fn client(&self) -> Result<Box<dyn Peer>> {
        let name = TestPki::server_name();
        Ok(match self {
            Self::Kemtls(config, _) => Box::new(kemtls::Connection::from(
                kemtls::ClientConnection::new(config.clone(), name)?,
            )),
            Self::Independent(config, _) => Box::new(independent::Connection::from(
                independent::ClientConnection::new(config.clone(), name)?,
            )),
            Self::Tls(config, _) => {
                let mut connection = rustls::ClientConnection::new(config.clone(), name)?;
                connection.set_buffer_limit(None);
                Box::new(Rustls(connection))
            }
        })
    }

    pub fn server(&self) -> Result<Box<dyn Peer>> {
        Ok(match self {
            Self::Kemtls(_, config) => Box::new(kemtls::Connection::from(
                kemtls::ServerConnection::new(config.clone())?,
            )),
            Self::Independent(_, config) => Box::new(independent::Connection::from(
                independent::ServerConnection::new(config.clone())?,
            )),
            Self::Tls(_, config) => {
                let mut connection = rustls::ServerConnection::new(config.clone())?;
                connection.set_buffer_limit(None);
                Box::new(Rustls(connection))
            }
        })
    }
}

impl From<(kemtls::ClientConfig, kemtls::ServerConfig)> for Endpoints {
    fn from((client, server): (kemtls::ClientConfig, kemtls::ServerConfig)) -> Self {
        Self::Kemtls(Arc::new(client), Arc::new(server))
    }
}
