//! Certificate revocation lists (RFC 5280, section 5).

use std::sync::Arc;

use webpki::{CertRevocationList, EndEntityCert, OwnedCertRevocationList};

use super::{LoadError, PemOrDer, Verifier, certificate};

impl Verifier {
    /// Adds the revocation lists in a file: version 2, and one for each CA and distribution point.
    ///
    /// Every certificate on a path is then checked against its issuer's list, if there is one. A
    /// chain is also refused if that list has expired or is forged, or if none of its CAs has a list.
    pub fn with_revocation_lists(mut self, file: &PemOrDer) -> Result<Self, LoadError> {
        for (der, number) in file.revocation_lists()?.into_iter().zip(1..) {
            let refusal = |fault: &str| file.error(format!("revocation list {number} {fault}"));
            let list = OwnedCertRevocationList::from_der(der).map_err(|error| match error {
                webpki::Error::UnsupportedDeltaCrl => refusal("is a delta list; give the full one"),
                error => refusal(&format!("is malformed, or is no version 2 list with extensions and a nextUpdate ({error})")),
            })?;
            let list = CertRevocationList::from(list);
            // webpki would read only the first, which may be the older.
            if self
                .revocation_lists
                .iter()
                .any(|known| scope(known) == scope(&list))
            {
                return Err(refusal("is the second from its CA; give only the newest"));
            }
            self.revocation_lists.push(Arc::new(list));
        }
        Ok(self)
    }

    /// Refuses a stored key whose certificate is on a list. That needs no path, unlike accepting one.
    pub fn check_not_revoked(&self, stored: &PemOrDer) -> Result<(), LoadError> {
        if self.revocation_lists.is_empty() || !stored.has_certificates() {
            return Ok(());
        }
        let leaf = stored.certificates()?.swap_remove(0);
        let leaf = EndEntityCert::try_from(&leaf)
            .map_err(|error| stored.error(certificate::malformed(1, error)))?;
        let mut own = self
            .revocation_lists
            .iter()
            .filter(|list| list.issuer() == leaf.issuer());
        if own.any(|list| matches!(list.find_serial(leaf.serial()), Ok(Some(_)))) {
            return Err(stored.error("the certificate is revoked"));
        }
        Ok(())
    }
}

fn scope<'a>(list: &'a CertRevocationList<'_>) -> (&'a [u8], Option<&'a [u8]>) {
    (list.issuer(), list.issuing_distribution_point())
}
