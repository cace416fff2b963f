//! Bytes on the wire, split into public-key objects and everything else.

use std::sync::{Arc, Mutex};

use anyhow::{Context, Result, ensure};
use kemtls::{Event, KemAlgorithm, NamedGroup, Observer, Profile, Variant, crypto};
use kemtls_issuer::SignatureAlgorithm;
use x509_cert::Certificate;
use x509_cert::der::Decode;

use crate::exchange::{REQUEST, RESPONSE, Wire};
use crate::report::{Report, Table};
use crate::setup::{Algorithms, Endpoints, Pki, Protocol};
use crate::{plot, row};

const KEY_SHARE: usize = 51;
/// A record's header, content type and tag.
const RECORD_OVERHEAD: usize = 5 + 1 + 16;

const ALGORITHMS: &[Algorithms] = &[
    Algorithms::LEVEL_1,
    Algorithms::LEVEL_3,
    Algorithms::LEVEL_5,
    Algorithms::DEFAULT,
    Algorithms::LEVEL_3.with_intermediate(),
    Algorithms {
        kem: KemAlgorithm::MlKem768X25519,
        ..Algorithms::DEFAULT
    },
    Algorithms::new(
        NamedGroup::MLKEM768,
        KemAlgorithm::MlKem768,
        SignatureAlgorithm::EcdsaP256,
    ),
    Algorithms::CLASSICAL,
    #[cfg(feature = "more-algorithms")]
    Algorithms {
        signature: SignatureAlgorithm::Falcon512,
        ..Algorithms::LEVEL_1
    },
    #[cfg(feature = "more-algorithms")]
    Algorithms::new(
        NamedGroup::SNTRUP761,
        KemAlgorithm::Sntrup761,
        SignatureAlgorithm::Falcon512,
    ),
    #[cfg(feature = "more-algorithms")]
    Algorithms::new(
        NamedGroup::FRODOKEM_640_AES,
        KemAlgorithm::MlKem512,
        SignatureAlgorithm::MlDsa44,
    ),
];

struct Count {
    handshake: String,
    /// Public keys, ciphertexts and signatures.
    objects: usize,
    /// Both directions with record headers, without application data, TCP and IP.
    total: Option<usize>,
    source: &'static str,
}

pub fn run(report: &mut Report) -> Result<()> {
    let columns = &[
        "algorithms",
        "leaf_kem",
        "handshake",
        "objects",
        "framing",
        "total",
        "source",
    ];
    let mut table = Table::new("bytes", columns);
    let mut bars = Vec::new();
    for &algorithms in ALGORITHMS {
        for Count {
            handshake,
            objects,
            total,
            source,
        } in counts(algorithms)?
        {
            let framing = total.map(|total| total - objects);
            table.push(row![
                algorithms.name(),
                algorithms.kem.name(),
                handshake,
                objects,
                framing,
                total,
                source
            ]);
            if let (Algorithms::LEVEL_3, Some(framing)) = (algorithms, framing) {
                bars.push((handshake, [objects as f64, framing as f64]));
            }
        }
    }
    report.add(&table);
    plot::bars(
        &report.path("bytes.svg"),
        "bytes in a handshake",
        ["public-key objects", "framing"],
        &bars,
    )
}

fn counts(algorithms: Algorithms) -> Result<Vec<Count>> {
    let mut counts = Vec::new();
    for protocol in Protocol::ALL {
        match protocol {
            Protocol::Kemtls(variant) => counts.push(count_kemtls(variant, algorithms)?),
            _ => counts.extend(count_tls(protocol, algorithms)?),
        }
    }
    Ok(counts)
}

fn handshake_bytes(endpoints: &Endpoints) -> Result<usize> {
    let mut wire = Wire::new();
    wire.exchange(endpoints)?;
    let all: usize = wire.flights().map(<[u8]>::len).sum();
    Ok(all - REQUEST.len() - RESPONSE.len() - 2 * RECORD_OVERHEAD)
}

/// Keeps every handshake message that is sent.
#[derive(Default)]
struct Messages(Mutex<Vec<(&'static str, Vec<u8>)>>);

impl Observer for Messages {
    fn observe(&self, event: Event<'_>) {
        if let Event::Sent { name, bytes, .. } = event {
            self.0
                .lock()
                .expect("no holder panics")
                .push((name, bytes.to_vec()));
        }
    }
}

fn count_kemtls(variant: Variant, algorithms: Algorithms) -> Result<Count> {
    let pki = Pki::generate(algorithms, algorithms.kem.into())?;
    let (mut client, mut server) = pki.kemtls_configs(variant, algorithms.group)?;
    let messages = Arc::new(Messages::default());
    client.common.observer = Some(messages.clone());
    server.common.observer = Some(messages.clone());
    let total = handshake_bytes(&(client, server).into())?;
    let messages = messages.0.lock().expect("no holder panics");
    let objects = messages
        .iter()
        .map(|(name, message)| objects_in(name, message))
        .sum::<Result<_>>()?;
    Ok(Count {
        handshake: variant.to_string(),
        objects,
        total: Some(total),
        source: "measured",
    })
}

/// Returns the handshake as it is, and with the server's certificate cached.
fn count_tls(protocol: Protocol, algorithms: Algorithms) -> Result<[Count; 2]> {
    // RFC 7924: `cached_info` in ClientHello and in EncryptedExtensions, and a hash for the chain.
    const CACHED_INFO: usize = (4 + 2 + 1 + 1 + 32) + (4 + 2 + 1) + (1 + 32);
    let pki = Pki::generate(algorithms, algorithms.signature.into())?;
    let chain = &pki.server.chain;
    let in_chain: usize = chain
        .iter()
        .map(|der| key_and_signature(der).map(|(key, signature)| key + signature))
        .sum::<Result<_>>()?;
    let (_, certificate_verify) = key_and_signature(&chain[0])?;
    let shares = crypto::group(algorithms.group)
        .context("this build lacks the group")?
        .kem()
        .sizes();
    let signers = if protocol.is_mutual() { 2 } else { 1 };
    let objects = shares.public_key + shares.ciphertext + signers * (in_chain + certificate_verify);

    let run = || {
        handshake_bytes(&Endpoints::tls(
            &pki,
            protocol.is_mutual(),
            algorithms.group,
        )?)
    };
    let total = algorithms.suit_rustls().then(run).transpose()?;
    let certificate_body = 1 + 3 + chain.iter().map(|der| 3 + der.len() + 2).sum::<usize>();
    Ok([
        Count {
            handshake: protocol.name(),
            objects,
            total,
            source: if total.is_some() {
                "total measured, split computed"
            } else {
                "computed"
            },
        },
        Count {
            handshake: format!("cached {}", protocol.name()),
            objects: objects - in_chain,
            total: total.map(|total| total - certificate_body + CACHED_INFO),
            source: "computed",
        },
    ])
}

fn key_and_signature(der: &[u8]) -> Result<(usize, usize)> {
    let certificate = Certificate::from_der(der)?;
    let key = &certificate
        .tbs_certificate()
        .subject_public_key_info()
        .subject_public_key;
    Ok((
        key.raw_bytes().len(),
        certificate.signature().raw_bytes().len(),
    ))
}

/// The bytes of public-key objects in one handshake message.
fn objects_in(name: &str, message: &[u8]) -> Result<usize> {
    let mut body = Fields(message).skip(1)?.vector(3)?;
    let mut total = 0;
    match name {
        "ClientHello" | "ServerHello" => {
            let from_client = name == "ClientHello";
            body.skip(2 + 32)?.vector(1)?;
            if from_client {
                body.vector(2)?;
                body.vector(1)?;
            } else {
                body.skip(2 + 1)?;
            }
            let mut extensions = body.vector(2)?;
            while !extensions.0.is_empty() {
                let (kind, mut extension) = (extensions.number(2)?, extensions.vector(2)?);
                if kind == KEY_SHARE {
                    total += extension
                        .skip(if from_client { 2 + 2 } else { 2 })?
                        .vector(2)?
                        .0
                        .len();
                } else if from_client
                    && kind == usize::from(Profile::default().stored_auth_key_extension)
                {
                    extension.vector(1)?;
                    total += extension.vector(2)?.0.len();
                }
            }
        }
        "KEMEncapsulation" => {
            body.vector(1)?;
            total = body.vector(2)?.0.len();
        }
        "Certificate" => {
            body.vector(1)?;
            let mut entries = body.vector(3)?;
            while !entries.0.is_empty() {
                let (key, signature) = key_and_signature(entries.vector(3)?.0)?;
                entries.vector(2)?;
                total += key + signature;
            }
        }
        _ => {}
    }
    Ok(total)
}

/// What is left of a message.
struct Fields<'a>(&'a [u8]);

impl<'a> Fields<'a> {
    fn take(&mut self, count: usize) -> Result<&'a [u8]> {
        ensure!(count <= self.0.len(), "a handshake message is cut short");
        let head;
        (head, self.0) = self.0.split_at(count);
        Ok(head)
    }

    fn skip(&mut self, count: usize) -> Result<&mut Self> {
        self.take(count).map(|_| self)
    }

    fn number(&mut self, width: usize) -> Result<usize> {
        Ok(self
            .take(width)?
            .iter()
            .fold(0, |number, &byte| number << 8 | usize::from(byte)))
    }

    fn vector(&mut self, length_width: usize) -> Result<Self> {
        let length = self.number(length_width)?;
        self.take(length).map(Self)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn level_1_has_the_sizes_of_the_kemtls_pdk_paper() {
        let objects: Vec<_> = counts(Algorithms::LEVEL_1)
            .unwrap()
            .iter()
            .map(|count| count.objects)
            .collect();
        assert_eq!([objects[0], objects[3], objects[1]], [5556, 3988, 2336]);
        // The paper prints 9554 for the first, but its parts add up to this.
        assert_eq!(
            [objects[4], objects[7], objects[5]],
            [5556 + 1568 + 2420, 10140, 6324]
        );
    }

    #[test]
    fn framing_does_not_depend_on_the_size_of_the_keys() {
        let framing = |algorithms| -> Vec<_> {
            counts(algorithms)
                .unwrap()
                .iter()
                .map(|count| count.total.unwrap() - count.objects)
                .collect()
        };
        assert_eq!(framing(Algorithms::LEVEL_3), framing(Algorithms::LEVEL_5));
    }
}
