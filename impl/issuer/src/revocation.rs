//! Certificate revocation lists.

use std::time::SystemTime;

use der::Encode;
use der::asn1::{BitString, Uint};
use kemtls::pki_types::CertificateDer;
use x509_cert::Version;
use x509_cert::certificate::Rfc5280;
use x509_cert::crl::{CertificateList, RevokedCert, TbsCertList};
use x509_cert::ext::pkix::CrlNumber;

use crate::authority::parse;
use crate::request::{HOUR, extension, time};
use crate::{Authority, Error};

impl Authority {
    /// Signs, in DER, the whole list of this CA's revoked certificates. Peers refuse all of its
    /// certificates once the list is past `next_update`.
    pub fn revocation_list(
        &self,
        revoked: &[CertificateDer<'_>],
        next_update: SystemTime,
    ) -> Result<Vec<u8>, Error> {
        let (algorithm, signer) = self.key().signer()?;
        let now = SystemTime::now();
        let this_update = time(now.min(next_update) - HOUR)?;
        let mut entries = Vec::new();
        for (der, number) in revoked.iter().zip(1..) {
            let certificate = parse(der)?;
            if *certificate.tbs_certificate().issuer() != self.issuer.name {
                return Err(Error::new(format!(
                    "certificate {number} to revoke is from another CA"
                )));
            }
            entries.push(RevokedCert::<Rfc5280> {
                serial_number: certificate.tbs_certificate().serial_number().clone(),
                revocation_date: this_update,
                crl_entry_extensions: None,
            });
        }
        // The time grows from list to list, as the number must, with no counter to keep.
        let number = now
            .duration_since(SystemTime::UNIX_EPOCH)
            .map_err(Error::new)?
            .as_millis();
        let number = CrlNumber(Uint::new(&number.to_be_bytes()).map_err(Error::new)?);
        let tbs_cert_list = TbsCertList {
            version: Version::V2,
            signature: algorithm.identifier(),
            issuer: self.issuer.name.clone(),
            this_update,
            next_update: Some(time(next_update)?),
            revoked_certificates: Some(entries).filter(|entries| !entries.is_empty()),
            crl_extensions: Some(vec![self.issuer.extension()?, extension((false, &number))?]),
        };
        let signature = signer.sign(&tbs_cert_list.to_der().map_err(Error::new)?)?;
        let list = CertificateList {
            tbs_cert_list,
            signature_algorithm: algorithm.identifier(),
            signature: BitString::from_bytes(&signature).map_err(Error::new)?,
        };
        list.to_der().map_err(Error::new)
    }
}
