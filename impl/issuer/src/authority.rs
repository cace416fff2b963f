//! A certificate authority.

use der::asn1::BitString;
use der::referenced::OwnedToRef;
use der::{Decode, Document, Encode};
use kemtls::pki_types::CertificateDer;
use kemtls::x509::{self, MAX_CERTIFICATE_SIZE, PublicKey};
use x509_cert::builder::profile::BuilderProfile;
use x509_cert::builder::{self, Builder, CertificateBuilder};
use x509_cert::ext::Extension;
use x509_cert::ext::pkix::{
    AuthorityKeyIdentifier, BasicConstraints, KeyUsage, SubjectKeyIdentifier,
};
use x509_cert::name::Name;
use x509_cert::serial_number::SerialNumber;
use x509_cert::spki::{
    self, AlgorithmIdentifierOwned, DynSignatureAlgorithmIdentifier, EncodePublicKey,
    SubjectPublicKeyInfoOwned, SubjectPublicKeyInfoRef,
};
use x509_cert::time::Validity;
use x509_cert::{Certificate, TbsCertificate};

use crate::key_pair::kem_with_oid;
use crate::request::extension;
use crate::{Error, KeyPair, Request, Role, SignatureAlgorithm};

pub(crate) type Chain = Vec<CertificateDer<'static>>;

/// A signature key with its CA certificate.
#[derive(Debug)]
pub struct Authority {
    key: KeyPair,
    /// Its own certificate first.
    pub(crate) chain: Chain,
    pub(crate) issuer: Issuer,
    path_length: Option<u8>,
}

/// How a CA is named in what it issues.
#[derive(Debug)]
pub(crate) struct Issuer {
    pub(crate) name: Name,
    key_identifier: SubjectKeyIdentifier,
}

impl Issuer {
    pub(crate) fn extension(&self) -> Result<Extension, Error> {
        let identifier = AuthorityKeyIdentifier {
            key_identifier: Some(self.key_identifier.0.clone()),
            ..AuthorityKeyIdentifier::default()
        };
        extension((false, &identifier))
    }
}

impl Authority {
    /// Makes a root CA.
    pub fn self_signed(key: KeyPair, request: &Request) -> Result<Self, Error> {
        let spki = SubjectPublicKeyInfoRef::from_der(key.public_key_der()).map_err(Error::new)?;
        let issuer = Issuer {
            name: request.subject()?,
            key_identifier: SubjectKeyIdentifier::try_from(spki).map_err(Error::new)?,
        };
        let certificate = sign(&key, &issuer, key.public_key_der(), request)?;
        Self::new(key, vec![certificate])
    }

    /// Takes an existing CA: its key, and its certificate followed by those of its issuers.
    pub fn new(key: KeyPair, chain: Chain) -> Result<Self, Error> {
        key.signer()?;
        let own = parse(
            chain
                .first()
                .ok_or_else(|| Error::new("a CA needs a certificate"))?,
        )?;
        let own = own.tbs_certificate();
        let spki = own.subject_public_key_info();
        if spki.to_der().map_err(Error::new)? != key.public_key_der() {
            return Err(Error::new(
                "the CA's private key does not match its certificate",
            ));
        }
        let usage = own.get_extension::<KeyUsage>().map_err(Error::new)?;
        let constraints = own
            .get_extension::<BasicConstraints>()
            .map_err(Error::new)?;
        let (_, constraints) = constraints
            .filter(|(_, constraints)| {
                constraints.ca && usage.is_none_or(|(_, usage)| usage.key_cert_sign())
            })
            .ok_or_else(|| Error::new("the certificate is not that of a CA"))?;
        let key_identifier = match own.get_extension().map_err(Error::new)? {
            Some((_, stated)) => stated,
            None => SubjectKeyIdentifier::try_from(spki.owned_to_ref()).map_err(Error::new)?,
        };
        let issuer = Issuer {
            name: own.subject().clone(),
            key_identifier,
        };
        Ok(Self {
            key,
            chain,
            issuer,
            path_length: constraints.path_len_constraint,
        })
    }

    /// The CA's own certificate.
    pub fn certificate(&self) -> &CertificateDer<'static> {
        &self.chain[0]
    }

    /// The CA's key.
    pub fn key(&self) -> &KeyPair {
        &self.key
    }

    /// [`certify`](Self::certify) for tests, which need chains that a peer must refuse.
    pub fn issue(&self, public_key: &[u8], request: &Request) -> Result<Chain, Error> {
        if matches!(request.role, Role::Authority { .. }) && self.path_length == Some(0) {
            return Err(Error::new(
                "the issuer's path length of 0 allows no CA below it",
            ));
        }
        let mut chain = vec![sign(&self.key, &self.issuer, public_key, request)?];
        let intermediates = self.chain.iter().filter(|der| !x509::is_self_signed(der));
        chain.extend(intermediates.cloned());
        Ok(chain)
    }

    /// Makes an intermediate CA below this one.
    pub fn subordinate(&self, key: KeyPair, request: &Request) -> Result<Self, Error> {
        let chain = self.issue(key.public_key_der(), request)?;
        Self::new(key, chain)
    }
}

pub(crate) fn parse(der: &[u8]) -> Result<Certificate, Error> {
    Certificate::from_der(der)
        .map_err(|error| Error::new(format!("malformed certificate: {error}")))
}

fn sign(
    key: &KeyPair,
    issuer: &Issuer,
    public_key: &[u8],
    request: &Request,
) -> Result<CertificateDer<'static>, Error> {
    let spki = SubjectPublicKeyInfoOwned::from_der(public_key)
        .map_err(|error| Error::new(format!("malformed public key: {error}")))?;
    let kem = kem_with_oid(spki.algorithm.oid);
    if kem.is_some() {
        PublicKey::from_spki_der(public_key)?;
    }
    let subject_identifier =
        SubjectKeyIdentifier::try_from(spki.owned_to_ref()).map_err(Error::new)?;
    let identifiers = vec![
        extension((false, &subject_identifier))?,
        issuer.extension()?,
    ];
    let contents = Contents {
        issuer: issuer.name.clone(),
        extensions: request.extensions(kem, identifiers)?,
        subject: request.subject()?,
    };
    contents.sign(key, request.validity()?, spki)
}

impl Contents {
    pub(crate) fn sign(
        self,
        key: &KeyPair,
        validity: Validity,
        spki: SubjectPublicKeyInfoOwned,
    ) -> Result<CertificateDer<'static>, Error> {
        let (algorithm, signer) = key.signer()?;
        let signing_key = SigningKey {
            algorithm,
            public_key: key.public_key_der(),
        };
        let mut builder =
            CertificateBuilder::new(self, serial_number()?, validity, spki).map_err(Error::new)?;
        let signature = signer.sign(&builder.finalize(&signing_key).map_err(Error::new)?)?;
        let signature = BitString::from_bytes(&signature).map_err(Error::new)?;
        let certificate = builder
            .assemble(signature, &signing_key)
            .map_err(Error::new)?;
        let der = certificate.to_der().map_err(Error::new)?;
        if der.len() > MAX_CERTIFICATE_SIZE {
            return Err(Error::new(format!(
                "the certificate would have {} bytes, and the limit is {MAX_CERTIFICATE_SIZE}; \
             a key that large works only as a stored key",
                der.len()
            )));
        }
        Ok(der.into())
    }
}

fn serial_number() -> Result<SerialNumber, Error> {
    let mut bytes = [0; 16];
    aws_lc_rs::rand::fill(&mut bytes).map_err(|_| Error::new("no randomness is available"))?;
    // Positive and of fixed length, so that certificates of one shape have one size.
    bytes[0] = bytes[0] & 0x3F | 0x40;
    SerialNumber::new(&bytes).map_err(Error::new)
}

#[derive(Clone)]
pub(crate) struct Contents {
    pub(crate) issuer: Name,
    pub(crate) subject: Name,
    pub(crate) extensions: Vec<Extension>,
}

impl BuilderProfile for Contents {
    fn get_issuer(&self, _: &Name) -> Name {
        self.issuer.clone()
    }

    fn get_subject(&self) -> Name {
        self.subject.clone()
    }

    fn build_extensions(
        &self,
        _: SubjectPublicKeyInfoRef<'_>,
        _: SubjectPublicKeyInfoRef<'_>,
        _: &TbsCertificate,
    ) -> builder::Result<Vec<Extension>> {
        Ok(self.extensions.clone())
    }
}

/// What x509-cert's builder wants to know about a signer.
#[derive(Clone)]
struct SigningKey<'a> {
    algorithm: SignatureAlgorithm,
    public_key: &'a [u8],
}

impl signature::Keypair for SigningKey<'_> {
    type VerifyingKey = Self;

    fn verifying_key(&self) -> Self {
        self.clone()
    }
}

impl EncodePublicKey for SigningKey<'_> {
    fn to_public_key_der(&self) -> spki::Result<Document> {
        Ok(Document::from_der(self.public_key)?)
    }
}

impl DynSignatureAlgorithmIdentifier for SigningKey<'_> {
    fn signature_algorithm_identifier(&self) -> spki::Result<AlgorithmIdentifierOwned> {
        Ok(self.algorithm.identifier())
    }
}
