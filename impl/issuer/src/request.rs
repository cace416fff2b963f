//! What a certificate should say.

use std::net::IpAddr;
use std::time::{Duration, SystemTime};

use der::asn1::{Any, Ia5String, ObjectIdentifier, OctetString};
use der::oid::db::{rfc4519, rfc5280};
use der::{DateTime, Tag};
use kemtls::KemAlgorithm;
use kemtls::pki_types::DnsName;
use x509_cert::attr::AttributeTypeAndValue;
use x509_cert::ext::pkix::name::GeneralName;
use x509_cert::ext::pkix::{
    BasicConstraints, ExtendedKeyUsage, KeyUsage, KeyUsages, SubjectAltName,
};
use x509_cert::ext::{Extension, ToExtension};
use x509_cert::name::{Name, RdnSequence, RelativeDistinguishedName};
use x509_cert::time::{Time, Validity};

use crate::Error;

pub(crate) const HOUR: Duration = Duration::from_secs(60 * 60);
/// RFC 5280's `ub-common-name`.
const MAX_COMMON_NAME: usize = 64;

/// What a certified key may be used for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Role {
    /// Signing certificates.
    Authority {
        /// How many more CAs may stand between this one and a leaf. `None` is any number.
        path_length: Option<u8>,
    },
    /// Authenticating a server.
    Server,
    /// Authenticating a client.
    Client,
    /// Authenticating either.
    ServerAndClient,
}

/// The contents of a certificate, but for its key and issuer.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Request {
    /// Decides basicConstraints, keyUsage and extendedKeyUsage.
    pub role: Role,
    /// The subject's common name.
    pub common_name: String,
    /// DNS names, which may start with `*.`, and IP addresses.
    pub names: Vec<String>,
    /// By default an hour ago, for peers whose clock is behind.
    pub not_before: SystemTime,
    /// By default in ten years for a CA, and in one for a leaf.
    pub not_after: SystemTime,
    extensions: Vec<Extension>,
}

impl Request {
    /// A request with no names and the default validity period.
    pub fn new(role: Role, common_name: impl Into<String>) -> Self {
        let days = if matches!(role, Role::Authority { .. }) {
            3650
        } else {
            365
        };
        let now = SystemTime::now();
        Self {
            role,
            common_name: common_name.into(),
            names: Vec::new(),
            not_before: now - HOUR,
            not_after: now + HOUR * 24 * days,
            extensions: Vec::new(),
        }
    }

    /// A CA with no limit on its path length.
    pub fn authority(common_name: impl Into<String>) -> Self {
        Self::new(Role::Authority { path_length: None }, common_name)
    }

    /// A server with these names. The first, cut to fit, is also its common name.
    pub fn server(names: impl IntoIterator<Item = impl Into<String>>) -> Self {
        let names: Vec<String> = names.into_iter().map(Into::into).collect();
        let first = names.first().map_or("", String::as_str);
        let common_name: String = first.chars().take(MAX_COMMON_NAME).collect();
        Self {
            names,
            ..Self::new(Role::Server, common_name)
        }
    }

    /// A client.
    pub fn client(common_name: impl Into<String>) -> Self {
        Self::new(Role::Client, common_name)
    }

    /// Adds an extension with a dotted OID and a DER value. It replaces one that the role implies.
    pub fn with_extension(
        mut self,
        oid: &str,
        critical: bool,
        value: &[u8],
    ) -> Result<Self, Error> {
        let extn_id =
            ObjectIdentifier::new(oid).map_err(|_| Error::new(format!("{oid:?} is not an OID")))?;
        let extn_value = OctetString::new(value).map_err(Error::new)?;
        self.extensions
            .retain(|extension| extension.extn_id != extn_id);
        self.extensions.push(Extension {
            extn_id,
            critical,
            extn_value,
        });
        Ok(self)
    }

    /// Unlike [`Role::ServerAndClient`], it needs no name.
    pub(crate) fn for_both_roles(mut self) -> Result<Self, Error> {
        let purposes = vec![rfc5280::ID_KP_SERVER_AUTH, rfc5280::ID_KP_CLIENT_AUTH];
        self.extensions
            .push(extension((false, &ExtendedKeyUsage(purposes)))?);
        Ok(self)
    }

    /// Built from parts, so that no character of the name is taken for syntax.
    pub(crate) fn subject(&self) -> Result<Name, Error> {
        if !(1..=MAX_COMMON_NAME).contains(&self.common_name.chars().count()) {
            return Err(Error::new(format!(
                "a common name must have 1 to {MAX_COMMON_NAME} characters"
            )));
        }
        let value = Any::new(Tag::Utf8String, self.common_name.as_bytes()).map_err(Error::new)?;
        let attribute = AttributeTypeAndValue {
            oid: rfc4519::COMMON_NAME,
            value,
        };
        let part = RelativeDistinguishedName::try_from(vec![attribute]).map_err(Error::new)?;
        Ok(Name::hazmat_from_rdn_sequence(RdnSequence::from(vec![
            part,
        ])))
    }

    pub(crate) fn validity(&self) -> Result<Validity, Error> {
        if self.not_after <= self.not_before {
            return Err(Error::new("the validity period ends before it begins"));
        }
        Ok(Validity::new(time(self.not_before)?, time(self.not_after)?))
    }

    /// `kem` is the algorithm of the certified key, unless that is a signature key.
    pub(crate) fn extensions(
        &self,
        kem: Option<KemAlgorithm>,
        key_identifiers: Vec<Extension>,
    ) -> Result<Vec<Extension>, Error> {
        let (ca, path_len_constraint, purposes) = match self.role {
            Role::Authority { path_length } => (true, path_length, vec![]),
            Role::Server => (false, None, vec![rfc5280::ID_KP_SERVER_AUTH]),
            Role::Client => (false, None, vec![rfc5280::ID_KP_CLIENT_AUTH]),
            Role::ServerAndClient => (
                false,
                None,
                vec![rfc5280::ID_KP_SERVER_AUTH, rfc5280::ID_KP_CLIENT_AUTH],
            ),
        };
        let usage = match kem {
            Some(kem) if ca => {
                return Err(Error::new(format!(
                    "a CA needs a signature key, and {kem} cannot sign"
                )));
            }
            None if ca => KeyUsages::KeyCertSign | KeyUsages::CRLSign,
            None => KeyUsages::DigitalSignature.into(),
            Some(KemAlgorithm::X25519) => KeyUsages::KeyAgreement.into(),
            Some(_) => KeyUsages::KeyEncipherment.into(),
        };
        if purposes.contains(&rfc5280::ID_KP_SERVER_AUTH) && self.names.is_empty() {
            return Err(Error::new(
                "a server certificate needs a DNS name or an IP address",
            ));
        }

        let mut all = vec![
            extension((
                true,
                &BasicConstraints {
                    ca,
                    path_len_constraint,
                },
            ))?,
            extension((true, &KeyUsage(usage)))?,
        ];
        if !purposes.is_empty() {
            all.push(extension((false, &ExtendedKeyUsage(purposes)))?);
        }
        if !self.names.is_empty() {
            let names = self.names.iter().map(|name| general_name(name));
            all.push(extension((
                false,
                &SubjectAltName(names.collect::<Result<_, _>>()?),
            ))?);
        }
        all.extend(key_identifiers);
        all.retain(|implied| {
            self.extensions
                .iter()
                .all(|own| own.extn_id != implied.extn_id)
        });
        all.extend(self.extensions.iter().cloned());
        Ok(all)
    }
}

pub(crate) fn time(time: SystemTime) -> Result<Time, Error> {
    let date = DateTime::from_system_time(time);
    date.map(Time::from)
        .map_err(|_| Error::new("the validity period must lie in the years 1970 to 9999"))
}

/// Encodes a pair of criticality and value.
pub(crate) fn extension(pair: impl ToExtension<Error = der::Error>) -> Result<Extension, Error> {
    pair.to_extension(&Name::default(), &[]).map_err(Error::new)
}

fn general_name(name: &str) -> Result<GeneralName, Error> {
    if let Ok(address) = name.parse::<IpAddr>() {
        return Ok(address.into());
    }
    let host = name.strip_prefix("*.").unwrap_or(name);
    if DnsName::try_from(host).is_err() || host.ends_with('.') {
        return Err(Error::new(format!(
            "{name:?} is neither an IP address nor an ASCII DNS name"
        )));
    }
    if host != name && !host.contains('.') {
        return Err(Error::new(format!(
            "{name:?} would match nothing: a wildcard needs two labels after it"
        )));
    }
    Ia5String::new(name)
        .map(GeneralName::DnsName)
        .map_err(Error::new)
}
