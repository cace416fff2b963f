//! Handshake messages, and the key shares and ciphertexts in them.

use kemtls_spec::codec::messages::decode;
use kemtls_spec::extension::{cookie, key_share, key_shares, stored_key};
use kemtls_spec::key_schedule::Role;
use kemtls_spec::message::{ClientHello, Message, ServerHello, retry_random};
use kemtls_spec::profile::{Kem, X25519, X25519MLKEM768};

use super::tracer::{Source, Tracer, role_name};
use crate::{Bytes, Epoch, Event, PublicKey, keys};

const STORED_KEY_CIPHERTEXT: &str = "stored key ciphertext";

impl Tracer<'_> {
    pub(super) fn message(&mut self, epoch: Epoch, raw: &Bytes) {
        let role = role_name(self.actor);
        let (name, sources) = match decode(self.profile, raw) {
            Some(Message::ClientHello(hello)) => self.client_hello(&hello),
            Some(Message::ServerHello(hello)) => self.server_hello(&hello),
            Some(Message::EncryptedExtensions(_)) => ("EncryptedExtensions".into(), Vec::new()),
            Some(Message::CertificateRequest(_)) => ("CertificateRequest".into(), Vec::new()),
            Some(Message::Certificate(certificate)) => {
                let chain = keys::certificates_of(&certificate.chain)
                    .into_iter()
                    .zip(1..);
                let sources = chain.map(|(der, number)| {
                    (format!("certificate {number} of the {role}'s chain"), der)
                });
                (
                    format!(
                        "{} Certificate",
                        if epoch == Epoch::EarlyHandshake {
                            "early"
                        } else {
                            role
                        }
                    ),
                    sources.collect(),
                )
            }
            Some(Message::KemEncapsulation(message)) => (
                format!("{role} KEMEncapsulation"),
                vec![self.auth_ciphertext(&message.encapsulation)],
            ),
            Some(Message::Finished(verify_data)) => (
                format!("{role} Finished"),
                vec![self.derived(&format!("{role} verify_data"), &verify_data)],
            ),
            Some(Message::EndOfEarlyData) => ("EndOfEarlyData".into(), Vec::new()),
            Some(Message::KeyUpdate(_)) => (format!("{role} KeyUpdate"), Vec::new()),
            Some(Message::NewSessionTicket(_) | Message::MessageHash(_)) | None => {
                unreachable!("the specification sends no such message")
            }
        };
        self.add(
            &name,
            raw,
            format!(
                "a handshake message of type {}, from inputs.{role} and the profile",
                raw[0]
            ),
            sources,
        );
    }

    fn client_hello(&mut self, hello: &ClientHello<Bytes>) -> (String, Vec<Source>) {
        let second = self.has("ClientHello");
        let (prefix, seed) = if second {
            ("second ", "retry_key_share_seed")
        } else {
            ("", "key_share_seed")
        };
        let mut sources = vec![self.randomness(Role::Client, "random", 32)];
        if !hello.session_id.is_empty() {
            sources.push(self.randomness(Role::Client, "session_id", 32));
        }
        for share in key_shares(&hello.extensions)
            .into_iter()
            .flat_map(|shares| &shares.0)
        {
            let length = match share.code {
                X25519 => 32,
                X25519MLKEM768 => 96,
                _ => 64,
            };
            let seed = vec![self.randomness(Role::Client, seed, length)];
            let derivation = format!("the public key of group {:#06x} from the seed", share.code);
            sources.push(self.add(
                &format!("{prefix}client key share"),
                &share.value,
                derivation,
                seed,
            ));
        }
        sources.extend(self.named(&[
            "stored key fingerprint",
            STORED_KEY_CIPHERTEXT,
            "HelloRetryRequest",
        ]));
        (format!("{prefix}ClientHello"), sources)
    }

    fn server_hello(&mut self, hello: &ServerHello<Bytes>) -> (String, Vec<Source>) {
        let mut sources = self.named(&["ClientHello", "second ClientHello"]);
        if hello.random == retry_random() {
            sources.extend(
                cookie(&hello.extensions).map(|_| self.randomness(Role::Server, "cookie", 32)),
            );
            return ("HelloRetryRequest".into(), sources);
        }
        sources.push(self.randomness(Role::Server, "random", 32));
        if let Some(share) = key_share(&hello.extensions) {
            let mut operands = self.named(&["client key share", "second client key share"]);
            operands.drain(..operands.len() - 1);
            operands.push(self.randomness(
                Role::Server,
                "key_share_coins",
                if share.code == X25519MLKEM768 { 64 } else { 32 },
            ));
            sources.push(self.add(
                "server key share",
                &share.value,
                "an encapsulation to the client's key share",
                operands,
            ));
        }
        ("ServerHello".into(), sources)
    }

    /// Adds the contents of `stored_auth_key`, which SSs needs before ClientHello is traced.
    pub(super) fn stored_key_ciphertext(&mut self) -> &'static str {
        let sent = self.run.flights[0]
            .events
            .iter()
            .find_map(|event| match event {
                Event::Sent { message, .. } => decode(self.profile, message),
                _ => None,
            });
        if let (Some(Message::ClientHello(hello)), Some(spki)) =
            (sent, &self.inputs.client.stored_key)
            && let Some(stored) = stored_key(&hello.extensions, self.profile)
        {
            let key = ("inputs.client.stored_key".to_owned(), spki.0.clone());
            self.add(
                "stored key fingerprint",
                &stored.fingerprint,
                "SHA-256 of the stored key",
                vec![key.clone()],
            );
            let coins = self.randomness(
                Role::Client,
                "stored_key_coins",
                coins_length(keys::public_key_from_spki(&spki.0)),
            );
            self.add(
                STORED_KEY_CIPHERTEXT,
                &stored.ciphertext,
                "an encapsulation to the stored key",
                vec![key, coins],
            );
        }
        STORED_KEY_CIPHERTEXT
    }

    fn auth_ciphertext(&mut self, ciphertext: &Bytes) -> Source {
        let (name, mut sources) = match self.actor {
            Role::Client => ("SSs ciphertext", self.named(&["server Certificate"])),
            Role::Server => (
                "SSc ciphertext",
                self.named(&["early Certificate", "client Certificate"]),
            ),
        };
        let key = match sources
            .last()
            .and_then(|(_, raw)| decode(self.profile, raw))
        {
            Some(Message::Certificate(message)) => message
                .chain
                .0
                .first()
                .and_then(|leaf| keys::public_key_from_certificate(&leaf.certificate)),
            _ => None,
        };
        sources.push(self.randomness(self.actor, "auth_coins", coins_length(key)));
        self.add(
            name,
            ciphertext,
            "an encapsulation to the key in the peer's certificate",
            sources,
        )
    }
}

fn coins_length(key: Option<PublicKey>) -> usize {
    if key.is_some_and(|key| key.kem == Kem::MlKem768X25519) {
        64
    } else {
        32
    }
}
