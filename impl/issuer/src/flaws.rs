//! A chain issued again with one flaw, to test that a peer refuses it.

use std::time::SystemTime;

use der::Decode;
use der::asn1::{Ia5String, ObjectIdentifier, OctetString};
use der::oid::AssociatedOid;
use der::oid::db::rfc5280::{ID_KP_CLIENT_AUTH, ID_KP_SERVER_AUTH};
use der::referenced::OwnedToRef;
use kemtls::pki_types::{CertificateDer, UnixTime};
use kemtls::x509::{self, Purpose};
use x509_cert::Certificate;
use x509_cert::ext::Extension;
use x509_cert::ext::pkix::constraints::name::GeneralSubtree;
use x509_cert::ext::pkix::name::GeneralName;
use x509_cert::ext::pkix::{
    AuthorityKeyIdentifier, BasicConstraints, ExtendedKeyUsage, KeyUsage, KeyUsages,
    NameConstraints, SubjectAltName, SubjectKeyIdentifier,
};
use x509_cert::name::Name;
use x509_cert::spki::SubjectPublicKeyInfoOwned;
use x509_cert::time::Validity;

use crate::authority::{Chain, Contents, parse};
use crate::request::{HOUR, extension, time};
use crate::{Error, KeyPair, Request, SignatureAlgorithm};

const WRONG_NAME: &str = "wrong.invalid";
/// 192.0.2.0/24, which is for documentation (RFC 5737).
const WRONG_NETWORK: [u8; 8] = [192, 0, 2, 0, 255, 255, 255, 0];
/// Under the enterprise number for examples (RFC 5612).
const UNKNOWN_EXTENSION: ObjectIdentifier = ObjectIdentifier::new_unwrap("1.3.6.1.4.1.32473.99");
const DER_NULL: [u8; 2] = [5, 0];

/// What is wrong with a chain.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Flaw {
    /// Nothing: the leaf is only signed again.
    None,
    /// Nothing: a new intermediate CA signs the leaf.
    NoneWithIntermediate,
    /// The leaf expired yesterday.
    Expired,
    /// The leaf is valid from tomorrow.
    NotYetValid,
    /// The leaf is for an unrelated name.
    WrongName,
    /// The right name is in the subject, and an unrelated one in subjectAltName.
    NameInSubjectOnly,
    /// Each name is followed by further labels.
    NameAsPrefix,
    /// Each name has a letter before it.
    NameAsSuffix,
    /// Each name has `*.` before it, which does not match the name itself.
    WildcardBelowName,
    /// extendedKeyUsage allows only the other role.
    WrongPurpose,
    /// keyUsage allows only signing.
    WrongKeyUsage,
    /// The leaf has a critical extension that nobody knows.
    UnknownCriticalExtension,
    /// The leaf certifies a signature key.
    SignatureKey,
    /// A stranger signs the leaf.
    UnknownIssuer,
    /// A stranger signs the leaf, and its root is in the chain.
    UntrustedRoot,
    /// A stranger signs the leaf, under the real CA's name and key identifier.
    ForgedIssuer,
    /// The intermediate CA is not sent.
    MissingIntermediate,
    /// A stranger signs the intermediate CA, under the real CA's name.
    ForgedIntermediate,
    /// The intermediate CA expired yesterday.
    ExpiredIntermediate,
    /// The intermediate's basicConstraints say that it is no CA.
    IntermediateNotCa,
    /// The intermediate's keyUsage lacks keyCertSign.
    IntermediateCannotSign,
    /// An intermediate with a path length of 0 has another below it.
    PathTooLong,
    /// The intermediate's nameConstraints permit only unrelated names.
    NameNotPermitted,
}

impl Flaw {
    /// Whether a verifier should accept the chain.
    pub fn is_sound(self) -> bool {
        matches!(self, Self::None | Self::NoneWithIntermediate)
    }

    /// The sound chain that is made in the same way. A peer that refuses both shows nothing.
    pub fn control(self) -> Option<Self> {
        match self {
            _ if self.is_sound() || !self.needs_ca_key() => None,
            Self::MissingIntermediate
            | Self::ExpiredIntermediate
            | Self::IntermediateNotCa
            | Self::IntermediateCannotSign
            | Self::PathTooLong
            | Self::NameNotPermitted => Some(Self::NoneWithIntermediate),
            _ => Some(Self::None),
        }
    }

    fn needs_ca_key(self) -> bool {
        use Flaw::*;
        !matches!(
            self,
            UnknownIssuer | UntrustedRoot | ForgedIssuer | ForgedIntermediate
        )
    }
}

/// Makes flawed chains from a sound one. They differ from it in nothing else.
pub struct Reissuer {
    leaf: Certificate,
    above: Chain,
    purpose: Purpose,
    ca_key: Option<KeyPair>,
    /// For every CA that is made up. It has the real CA's algorithm, which the peer can verify.
    spare_key: KeyPair,
}

impl Reissuer {
    /// `ca_key` is that of the leaf's issuer. Without it, only strangers' chains can be made.
    pub fn new(
        chain: &[CertificateDer<'static>],
        purpose: Purpose,
        ca_key: Option<KeyPair>,
    ) -> Result<Self, Error> {
        let (first, above) = chain
            .split_first()
            .ok_or(Error::new("the chain is empty"))?;
        let leaf = parse(first)?;
        let algorithm = (SignatureAlgorithm::ALL.iter().copied())
            .find(|it| it.identifier().oid == leaf.signature_algorithm().oid);
        let reissuer = Self {
            spare_key: KeyPair::generate(algorithm.unwrap_or(SignatureAlgorithm::Ed25519))?,
            above: above.to_vec(),
            leaf,
            purpose,
            ca_key,
        };
        if let Some(key) = &reissuer.ca_key {
            let name = reissuer.leaf.tbs_certificate().issuer();
            let root = Draft::of_ca(name.clone(), key)?.under(name).sign(key)?;
            x509::check_chain(&chain[..1], &[root], purpose, UnixTime::now()).map_err(|cause| {
                Error::new(format!("the certificate is not valid under it: {cause}"))
            })?;
        }
        Ok(reissuer)
    }

    /// The chain with this flaw, unless that takes the CA's key and there is none.
    pub fn chain(&self, flaw: Flaw) -> Result<Option<Chain>, Error> {
        let signer = match flaw.needs_ca_key() {
            true => self.ca_key.as_ref(),
            false => Some(&self.spare_key),
        };
        signer.map(|key| self.signed_by(key, flaw)).transpose()
    }

    fn signed_by(&self, key: &KeyPair, flaw: Flaw) -> Result<Chain, Error> {
        let leaf = self.leaf_with(flaw)?;
        let mut chain = match self.issuers_with(flaw)? {
            issuers if issuers.is_empty() => vec![leaf.sign(key)?],
            issuers => self.through(leaf, &issuers, key)?,
        };
        match flaw {
            Flaw::UnknownIssuer => chain.truncate(1),
            Flaw::UntrustedRoot => {}
            Flaw::MissingIntermediate => chain = [&chain[..1], &self.above].concat(),
            _ => chain.extend_from_slice(&self.above),
        }
        Ok(chain)
    }

    /// `issuers` go upwards from the leaf, and `key` signs the last.
    fn through(&self, leaf: Draft, issuers: &[Draft], key: &KeyPair) -> Result<Chain, Error> {
        let (mut chain, mut below) = (Vec::new(), leaf);
        for issuer in issuers {
            let mut draft = below.under(&issuer.contents.subject);
            draft.set(extension((
                false,
                &AuthorityKeyIdentifier {
                    key_identifier: Some(issuer.key_identifier()?.0),
                    ..AuthorityKeyIdentifier::default()
                },
            ))?);
            chain.push(draft.sign(&self.spare_key)?);
            below = issuer.clone();
        }
        chain.push(below.sign(key)?);
        Ok(chain)
    }

    fn leaf_with(&self, flaw: Flaw) -> Result<Draft, Error> {
        let mut leaf = Draft::of(&self.leaf);
        let renamed = |rename: &dyn Fn(&str) -> String| {
            let names = self.names().into_iter().map(|name| dns(&rename(&name)));
            extension((false, &SubjectAltName(names.collect::<Result<_, _>>()?)))
        };
        let new_names = match flaw {
            Flaw::WrongName | Flaw::NameInSubjectOnly => Some(renamed(&|_| WRONG_NAME.into())?),
            Flaw::NameAsPrefix => Some(renamed(&|name| format!("{name}.{WRONG_NAME}"))?),
            Flaw::NameAsSuffix => Some(renamed(&|name| format!("x{name}"))?),
            Flaw::WildcardBelowName => Some(renamed(&|name| format!("*.{name}"))?),
            _ => None,
        };
        if let Some(names) = new_names {
            leaf.set(names);
            leaf.contents.subject = match flaw {
                Flaw::NameInSubjectOnly => Request::server(self.names()).subject()?,
                _ => common_name(WRONG_NAME)?,
            };
        }
        match flaw {
            Flaw::Expired => leaf.validity = days_from_now(-30, -1)?,
            Flaw::NotYetValid => leaf.validity = days_from_now(1, 30)?,
            Flaw::WrongPurpose => {
                let other = match self.purpose {
                    Purpose::Server => ID_KP_CLIENT_AUTH,
                    Purpose::Client => ID_KP_SERVER_AUTH,
                };
                leaf.set(extension((false, &ExtendedKeyUsage(vec![other])))?);
            }
            Flaw::WrongKeyUsage => leaf.set(only_for_signatures()?),
            Flaw::UnknownCriticalExtension => leaf.set(Extension {
                extn_id: UNKNOWN_EXTENSION,
                critical: true,
                extn_value: OctetString::new(DER_NULL).map_err(Error::new)?,
            }),
            Flaw::SignatureKey => {
                leaf.key = public_key(&self.spare_key)?;
                leaf.set(only_for_signatures()?);
            }
            _ => {}
        }
        Ok(leaf)
    }

    /// The made-up CAs above the leaf. The last names the real CA as its issuer, or itself.
    fn issuers_with(&self, flaw: Flaw) -> Result<Vec<Draft>, Error> {
        let real = Draft::of(&self.leaf).contents;
        let made_up = |name| Draft::of_ca(common_name(name)?, &self.spare_key);
        let mut ca = made_up("kemtls conform CA")?;
        if matches!(flaw, Flaw::UnknownIssuer | Flaw::UntrustedRoot) {
            return Ok(vec![ca]);
        }
        ca.contents.issuer = real.issuer;
        let names_issuer = |it: &Extension| it.extn_id == AuthorityKeyIdentifier::OID;
        (ca.contents.extensions).extend(real.extensions.into_iter().filter(names_issuer));
        let constraints = |ca, path_len_constraint| {
            let value = BasicConstraints {
                ca,
                path_len_constraint,
            };
            extension((true, &value))
        };
        match flaw {
            Flaw::NoneWithIntermediate | Flaw::MissingIntermediate | Flaw::ForgedIntermediate => {}
            Flaw::ExpiredIntermediate => ca.validity = days_from_now(-30, -1)?,
            Flaw::IntermediateNotCa => ca.set(constraints(false, None)?),
            Flaw::IntermediateCannotSign => ca.set(only_for_signatures()?),
            Flaw::NameNotPermitted => ca.set(only_for_wrong_names()?),
            Flaw::PathTooLong => {
                ca.set(constraints(true, Some(0))?);
                return Ok(vec![made_up("kemtls conform lower CA")?, ca]);
            }
            _ => return Ok(Vec::new()),
        }
        Ok(vec![ca])
    }

    /// The leaf's DNS names, with a label in place of a wildcard. There is at least one.
    fn names(&self) -> Vec<String> {
        let stated = self.leaf.tbs_certificate().get_extension();
        let stated = stated.ok().flatten().map(|(_, SubjectAltName(all))| all);
        let names = stated.into_iter().flatten().filter_map(|name| match name {
            GeneralName::DnsName(name) => Some(name.as_str().replace('*', "wildcard")),
            _ => None,
        });
        Some(names.collect::<Vec<_>>())
            .filter(|names| !names.is_empty())
            .unwrap_or_else(|| vec![WRONG_NAME.into()])
    }
}

/// A certificate before it is signed.
#[derive(Clone)]
struct Draft {
    contents: Contents,
    validity: Validity,
    key: SubjectPublicKeyInfoOwned,
}

impl Draft {
    fn of(certificate: &Certificate) -> Self {
        let signed = certificate.tbs_certificate();
        Self {
            contents: Contents {
                issuer: signed.issuer().clone(),
                subject: signed.subject().clone(),
                extensions: signed.extensions().cloned().unwrap_or_default(),
            },
            validity: *signed.validity(),
            key: signed.subject_public_key_info().clone(),
        }
    }

    fn of_ca(name: Name, key: &KeyPair) -> Result<Self, Error> {
        let request = Request::authority("unused");
        let mut draft = Self {
            contents: Contents {
                issuer: name.clone(),
                subject: name,
                extensions: request.extensions(None, Vec::new())?,
            },
            validity: request.validity()?,
            key: public_key(key)?,
        };
        draft.set(extension((false, &draft.key_identifier()?))?);
        Ok(draft)
    }

    fn under(mut self, issuer: &Name) -> Self {
        self.contents.issuer = issuer.clone();
        self
    }

    fn set(&mut self, extension: Extension) {
        let all = &mut self.contents.extensions;
        all.retain(|old| old.extn_id != extension.extn_id);
        all.push(extension);
    }

    fn key_identifier(&self) -> Result<SubjectKeyIdentifier, Error> {
        SubjectKeyIdentifier::try_from(self.key.owned_to_ref()).map_err(Error::new)
    }

    fn sign(self, key: &KeyPair) -> Result<CertificateDer<'static>, Error> {
        self.contents.sign(key, self.validity, self.key)
    }
}

fn public_key(key: &KeyPair) -> Result<SubjectPublicKeyInfoOwned, Error> {
    SubjectPublicKeyInfoOwned::from_der(key.public_key_der()).map_err(Error::new)
}

fn common_name(name: &str) -> Result<Name, Error> {
    Request::client(name).subject()
}

fn dns(name: &str) -> Result<GeneralName, Error> {
    Ok(GeneralName::DnsName(
        Ia5String::new(name).map_err(Error::new)?,
    ))
}

fn days_from_now(start: i32, end: i32) -> Result<Validity, Error> {
    let day = |offset: i32| {
        let (now, span) = (SystemTime::now(), HOUR * 24 * offset.unsigned_abs());
        time(if offset < 0 { now - span } else { now + span })
    };
    Ok(Validity::new(day(start)?, day(end)?))
}

fn only_for_signatures() -> Result<Extension, Error> {
    extension((true, &KeyUsage(KeyUsages::DigitalSignature.into())))
}

fn only_for_wrong_names() -> Result<Extension, Error> {
    let network = GeneralName::IpAddress(OctetString::new(WRONG_NETWORK).map_err(Error::new)?);
    let subtrees = [dns(WRONG_NAME)?, network].map(|base| GeneralSubtree {
        base,
        minimum: 0,
        maximum: None,
    });
    let constraints = NameConstraints {
        permitted_subtrees: Some(subtrees.into()),
        excluded_subtrees: None,
    };
    extension((true, &constraints))
}
