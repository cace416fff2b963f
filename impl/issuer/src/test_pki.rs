//! A throwaway PKI for tests, examples and demonstrations.

use std::path::Path;
use std::slice;
use std::sync::Arc;

use kemtls::pki_types::{CertificateDer, ServerName};
use kemtls::x509::{PrivateKey, PublicKey, Verifier};
use kemtls::{
    ClientAuth, ClientConfig, Identity, KemAlgorithm, ServerConfig, StoredKey, Variant, crypto,
};

use crate::{Authority, Error, KeyAlgorithm, KeyPair, Request, SignatureAlgorithm, files};

/// The shape of a [`TestPki`].
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct TestPkiOptions {
    /// The algorithm of both leaves. ML-KEM-768 by default.
    pub kem: KemAlgorithm,
    /// The algorithm of every CA. ML-DSA-65 by default.
    pub signature: SignatureAlgorithm,
    /// How many CAs stand between the root and the leaves. None by default.
    pub intermediates: usize,
}

impl Default for TestPkiOptions {
    fn default() -> Self {
        Self {
            kem: KemAlgorithm::MlKem768,
            signature: SignatureAlgorithm::MlDsa65,
            intermediates: 0,
        }
    }
}

/// A fresh root, a server for `localhost`, `127.0.0.1` and `::1`, and a client.
#[derive(Debug)]
#[non_exhaustive]
pub struct TestPki {
    /// The trust anchor.
    pub root: CertificateDer<'static>,
    /// The CA that signed the leaves: the root, or the last intermediate.
    pub issuer: Authority,
    /// The server's key and chain.
    pub server: Leaf,
    /// The client's key and chain.
    pub client: Leaf,
}

/// A key and its chain.
#[derive(Debug)]
#[non_exhaustive]
pub struct Leaf {
    /// The leaf's key.
    pub key: KeyPair,
    /// The leaf, then the intermediates.
    pub chain: Vec<CertificateDer<'static>>,
}

impl TestPki {
    /// ML-KEM-768 leaves directly under an ML-DSA-65 root.
    pub fn generate() -> Result<Self, Error> {
        Self::with(TestPkiOptions::default())
    }

    /// A PKI of another shape.
    pub fn with(options: TestPkiOptions) -> Result<Self, Error> {
        let ca_key = || KeyPair::generate(options.signature);
        let mut issuer =
            Authority::self_signed(ca_key()?, &Request::authority("kemtls test root"))?;
        let root = issuer.certificate().clone();
        for number in 1..=options.intermediates {
            issuer = issuer.subordinate(
                ca_key()?,
                &Request::authority(format!("kemtls test CA {number}")),
            )?;
        }
        let server = Leaf::generate(
            &issuer,
            options.kem,
            &Request::server(["localhost", "127.0.0.1", "::1"]),
        )?;
        let client = Leaf::generate(&issuer, options.kem, &Request::client("kemtls test client"))?;
        Ok(Self {
            root,
            issuer,
            server,
            client,
        })
    }

    /// `localhost`.
    pub fn server_name() -> ServerName<'static> {
        ServerName::try_from("localhost").expect("a valid DNS name")
    }

    /// A verifier that trusts the root.
    pub fn verifier(&self) -> Result<Arc<Verifier>, Error> {
        Ok(Arc::new(Verifier::new(slice::from_ref(&self.root))?))
    }

    /// Default configurations that complete a handshake of this variant with each other.
    pub fn configs(&self, variant: Variant) -> Result<(ClientConfig, ServerConfig), Error> {
        let mut client = ClientConfig::new(crypto::default_provider(), self.verifier()?);
        let mut server =
            ServerConfig::new(crypto::default_provider(), vec![self.server.identity()?]);
        if matches!(variant, Variant::KemtlsMutual | Variant::PdkMutual) {
            client.identity = Some(self.client.identity()?);
            server.client_auth = ClientAuth::Required(self.verifier()?);
        }
        if matches!(variant, Variant::Pdk | Variant::PdkMutual) {
            client.stored_key = Some(self.server.stored_key()?);
        }
        Ok((client, server))
    }

    /// Writes `ca.pem`, `server.pem`, `server.key`, `server.pub`, `client.pem` and `client.key`
    /// into an existing directory.
    pub fn write_to(&self, directory: &Path) -> Result<(), Error> {
        files::write_certificates(&directory.join("ca.pem"), slice::from_ref(&self.root))?;
        files::write_public_key(&directory.join("server.pub"), &self.server.key)?;
        for (name, leaf) in [("server", &self.server), ("client", &self.client)] {
            files::write_certificates(&directory.join(format!("{name}.pem")), &leaf.chain)?;
            files::write_private_key(&directory.join(format!("{name}.key")), &leaf.key)?;
        }
        Ok(())
    }
}

impl Leaf {
    /// Makes a key and has `issuer` certify it.
    pub fn generate(
        issuer: &Authority,
        algorithm: impl Into<KeyAlgorithm>,
        request: &Request,
    ) -> Result<Self, Error> {
        let key = KeyPair::generate(algorithm)?;
        let chain = issuer.issue(key.public_key_der(), request)?;
        Ok(Self { key, chain })
    }

    /// The key and chain, for a configuration.
    pub fn identity(&self) -> Result<Arc<Identity>, Error> {
        let key = PrivateKey::from_pkcs8_der(self.key.secret_pkcs8_der())?;
        Ok(Arc::new(key.into_identity(self.chain.clone())?))
    }

    /// The public key, for a PDK client's configuration.
    pub fn stored_key(&self) -> Result<Arc<StoredKey>, Error> {
        let key = PublicKey::from_spki_der(self.key.public_key_der())?;
        Ok(Arc::new(key.to_stored_key()?))
    }
}
