//! A small KEMTLS stack with a switch for each planted bug.
//!
//! Its key schedule, transcript and records are its own, so a bug here is not one of the
//! tester's slips played back. It borrows primitives and the message codec, and checks no chain.

use std::fs::File;
use std::io::{Read, Write};
use std::net::TcpStream;
use std::path::Path;

use kemtls_oracle::record::{aead_open, aead_seal};
use kemtls_oracle::spec::base::list::Entry;
use kemtls_oracle::spec::codec::messages::{decode, encode};
use kemtls_oracle::spec::extension::{Body, StoredKey, extension, key_shares, stored_key};
use kemtls_oracle::spec::kdf::Hkdf;
use kemtls_oracle::spec::message::{
    Certificate, CertificateRequest, ClientHello, KemEncapsulation, Message, ServerHello,
};
use kemtls_oracle::spec::profile::{Hash, Kem, X25519MLKEM768};
use kemtls_oracle::symmetric::{RustCrypto, digest, hmac};
use kemtls_oracle::{Bytes, Identity, List, PublicKey, kem, keys, profile};

const SUITE: u16 = 0x1301;
const STORED_AUTH_KEY: u16 = 0xff30;
const ZEROS: &[u8] = &[0; 32];

/// The alert to send, if any.
type Step<T = ()> = Result<T, Option<u8>>;

#[derive(Clone, Default)]
struct Direction {
    secret: Option<Vec<u8>>,
    sequence: u64,
}

pub struct Stack {
    is_client: bool,
    /// The bug, and perhaps `mutual`, `pdk` or `silent`.
    words: Vec<String>,
    stream: TcpStream,
    own: Identity,
    server_key: PublicKey,
    transcript: Vec<Vec<u8>>,
    unread: Vec<u8>,
    /// The client's and the server's.
    directions: [Direction; 2],
    stage: Vec<u8>,
}

fn sha256(data: &[u8]) -> Vec<u8> {
    digest(Hash::Sha256, &[Bytes::of(data)]).to_vec()
}

fn extract(salt: &[u8], input: &[u8]) -> Vec<u8> {
    hmac(Hash::Sha256, salt, input).to_vec()
}

fn expand(key: &[u8], info: &[u8], length: u16) -> Vec<u8> {
    let (key, info) = (Bytes::of(key), Bytes::of(info));
    let expanded = RustCrypto.hkdf_expand(&Hash::Sha256, &key, &info, length);
    expanded.unwrap().to_vec()
}

fn coins() -> [u8; 96] {
    let mut coins = [0; 96];
    getrandom::fill(&mut coins).unwrap();
    coins
}

impl Stack {
    /// Whether the handshake completed and the peer closed.
    pub fn run(is_client: bool, words: &str, pki: &Path, stream: TcpStream) -> bool {
        let role = if is_client { "client" } else { "server" };
        let file = |ending| pki.join(role).with_extension(ending);
        if let Ok(mut counter) = File::options().append(true).open(pki.join("connections")) {
            counter.write_all(b".").unwrap();
        }
        stream.set_nodelay(true).unwrap();
        let mut stack = Stack {
            is_client,
            words: words.split(' ').map(String::from).collect(),
            stream,
            own: keys::load_identity(&file("pem"), &file("key")).unwrap(),
            server_key: keys::load_public_key(&pki.join("server.pub")).unwrap(),
            transcript: Vec::new(),
            unread: Vec::new(),
            directions: Default::default(),
            stage: Vec::new(),
        };
        let outcome = stack.handshake().and_then(|()| stack.echo());
        if let Err(Some(alert)) = outcome
            && !stack.has("silent")
        {
            if stack.has("dies-at-request") {
                _ = stack.stream.write_all(&[20, 3, 3, 0, 1, 1]);
            }
            _ = stack.send_record(21, &[2, alert]);
        }
        outcome.is_ok()
    }

    fn has(&self, word: &str) -> bool {
        self.words.iter().any(|it| it == word)
    }

    /// `right`, unless one of these bugs is planted.
    fn or<T, const N: usize>(&self, right: T, bugs: [(&str, T); N]) -> T {
        let planted = bugs.into_iter().find(|(bug, _)| self.has(bug));
        planted.map_or(right, |(_, wrong)| wrong)
    }

    fn expand_label(&self, secret: &[u8], label: &str, context: &[u8], length: u16) -> Vec<u8> {
        let prefix = self.or(
            "tls13 ",
            [("no-prefix", ""), ("prefix-without-space", "tls13")],
        );
        let label = self.or(
            label.into(),
            [
                ("ahs-is-hs", label.replace(" ahs", " hs")),
                ("ap-is-app", label.replace(" ap ", " app ")),
                ("derived-is-derive", label.replace("derived", "derive")),
                ("ahs-with-underscores", label.replace(" ahs ", "_ahs_")),
                (
                    "finished-as-in-tls",
                    if label.ends_with("finished") {
                        "finished"
                    } else {
                        label
                    }
                    .into(),
                ),
            ],
        );
        let label = [prefix, &label].concat();
        let size = self.or(
            length.to_be_bytes(),
            [("length-little-endian", length.to_le_bytes())],
        );
        let context_length = self.or(vec![context.len() as u8], [("no-context-length", vec![])]);
        let info = [
            &size[..],
            &[label.len() as u8],
            label.as_bytes(),
            &context_length,
            context,
        ];
        expand(secret, &info.concat(), length)
    }

    fn next_stage(&mut self, input: &[u8]) {
        let nothing = self.or(
            sha256(&[]),
            [
                ("derived-with-empty-context", vec![]),
                ("derived-with-transcript", self.hash(0)),
            ],
        );
        let salt = self.expand_label(&self.stage, "derived", &nothing, 32);
        let salt = self.or(salt, [("no-derived", self.stage.clone())]);
        self.stage = self.or(
            extract(&salt, input),
            [("extract-swapped", extract(input, &salt))],
        );
    }

    /// Of the transcript, but for its last messages.
    fn hash(&self, left_out: usize) -> Vec<u8> {
        sha256(&self.transcript[..self.transcript.len() - left_out].concat())
    }

    fn switch_key(&mut self, of_client: bool, epoch: &str, hash: &[u8]) {
        let swapped = self.has(&format!("{epoch}-labels-swapped"));
        let label = format!(
            "{} {epoch} traffic",
            if of_client != swapped { "c" } else { "s" }
        );
        if self.has(&format!("no-switch-to-{}", label.replace(' ', "-"))) {
            return;
        }
        let secret = Some(self.expand_label(&self.stage, &label, hash, 32));
        let old = &self.directions[usize::from(!of_client)];
        let first = self.or(0, [("sequence-from-one", 1)]);
        let keeps_count = self.has("sequence-not-reset")
            || self.has(&format!("sequence-not-reset-at-{epoch}"))
            || self.has("read-sequence-not-reset") && of_client != self.is_client;
        let sequence = if keeps_count { old.sequence } else { first };
        self.directions[usize::from(!of_client)] = Direction { secret, sequence };
    }

    fn hpke(&self, shared: &[u8], of_client: bool) -> Vec<u8> {
        let kem: u16 = self.or(
            0x41,
            [("kem-id-of-x25519", 0x20), ("kem-id-is-scheme", 0xfe41)],
        );
        let kem = if self.has("client-kem-id") && of_client {
            0x42
        } else {
            kem
        };
        let aead: u16 = self.or(0xffff, [("aead-id-of-aes", 1), ("aead-id-zero", 0)]);
        let id = [
            b"HPKE",
            &kem.to_be_bytes()[..],
            &[0, 1],
            &aead.to_be_bytes(),
        ]
        .concat();
        let head = [
            self.or("HPKE-v1", [("no-hpke-version", "")]).as_bytes(),
            &id,
        ]
        .concat();
        let labelled = |label: &str, input: &[u8]| [&head, label.as_bytes(), input].concat();
        let expanded = |key: &[u8], label, info| {
            expand(key, &[&[0, 32][..], &labelled(label, info)].concat(), 32)
        };
        let info = self.or("tls13 auth-kem", [("info-without-prefix", "auth-kem")]);
        let psk = extract(&[], &labelled("psk_id_hash", &[]));
        let info = extract(&[], &labelled("info_hash", info.as_bytes()));
        let mode = self.or(vec![0], [("auth-mode", vec![2]), ("no-mode", vec![])]);
        let hashes = self.or([&psk, &info], [("hashes-swapped", [&info, &psk])]);
        let context = [&mode[..], hashes[0], hashes[1]].concat();
        let exporter = expanded(&extract(shared, &labelled("secret", &[])), "exp", &context);
        let owner = if of_client && !self.has("one-export-context") {
            "client"
        } else {
            "server"
        };
        let purpose = format!("{owner} authentication");
        let exported = expanded(&exporter, "sec", purpose.as_bytes());
        self.or(
            exported,
            [("no-export", exporter), ("no-hpke", shared.into())],
        )
    }

    /// The key, nonce and associated data of a direction's next record.
    fn protection(&mut self, of_client: bool, length: usize) -> Option<[Vec<u8>; 3]> {
        let Direction { secret, sequence } = self.directions[usize::from(!of_client)].clone();
        let secret = secret?;
        self.directions[usize::from(!of_client)].sequence += self.or(1, [("sequence-stuck", 0)]);
        let key = self.expand_label(&secret, "key", &[], 16);
        let key = self.or(key, [("secret-as-key", secret[..16].into())]);
        let iv_context = self.or(vec![], [("iv-with-empty-hash", sha256(&[]))]);
        let iv_label = self.or("iv", [("iv-labelled-key", "key")]);
        let mut nonce = self.expand_label(&secret, iv_label, &iv_context, 12);
        let count = self.or(
            sequence.to_be_bytes(),
            [("nonce-little-endian", sequence.to_le_bytes())],
        );
        let start = self.or(4, [("nonce-left-aligned", 0)]);
        (nonce[start..].iter_mut().zip(count)).for_each(|(byte, mask)| *byte ^= mask);
        let [high, low] =
            (self.or(length, [("aad-without-tag", length - 16)]) as u16).to_be_bytes();
        let header = vec![23, 3, self.or(3, [("aad-version", 1)]), high, low];
        Some([key, nonce, self.or(header, [("no-aad", vec![])])])
    }

    fn send_record(&mut self, mut kind: u8, content: &[u8]) -> Step {
        let mut body = content.to_vec();
        if let Some([key, nonce, aad]) = self.protection(self.is_client, content.len() + 17) {
            (body, kind) = (
                aead_seal(SUITE, &key, &nonce, &aad, &[content, &[kind]].concat()),
                23,
            );
        }
        let record = [&[kind, 3, 3][..], &(body.len() as u16).to_be_bytes(), &body].concat();
        self.stream.write_all(&record).or(Err(None))
    }

    fn receive_record(&mut self) -> Step<(u8, Vec<u8>)> {
        let mut header = [0; 5];
        self.stream.read_exact(&mut header).or(Err(None))?;
        let mut body = vec![0; u16::from_be_bytes([header[3], header[4]]).into()];
        self.stream.read_exact(&mut body).or(Err(None))?;
        match header[0] {
            20 => self.receive_record(),
            23 => {
                let protection = self.protection(!self.is_client, body.len());
                let [key, nonce, aad] = protection.ok_or(Some(10))?;
                let mut inner = aead_open(SUITE, &key, &nonce, &aad, &body).ok_or(Some(20))?;
                Ok((inner.pop().ok_or(Some(10))?, inner))
            }
            kind => Ok((kind, body)),
        }
    }

    fn record(&mut self, message: &[u8]) {
        let (kind, is_first) = (
            message[0],
            self.transcript
                .iter()
                .all(|it| it.first() != Some(&message[0])),
        );
        let header = [&[22, 3, 3][..], &(message.len() as u16).to_be_bytes()].concat();
        let entry = match kind {
            8 if self.has("extensions-not-hashed") => vec![],
            13 if self.has("request-not-hashed") => vec![],
            30 if self.has("encapsulation-not-hashed") => vec![],
            30 if self.has("second-encapsulation-not-hashed") && !is_first => vec![],
            20 if self.has("finished-not-hashed") => vec![],
            11 if self.has("certificate-hashed-twice") => message.repeat(2),
            30 if self.has("encapsulation-without-header") => message[4..].into(),
            1 | 2 if self.has("hellos-with-record-header") => [&header, message].concat(),
            _ if self.has("bodies-only") => message[4..].into(),
            _ => message.into(),
        };
        self.transcript.push(entry);
    }

    fn send(&mut self, message: Message<Bytes>) -> Step {
        let encoded = encode(&profile::standard(), &message).unwrap();
        self.record(&encoded);
        self.send_record(22, &encoded)
    }

    fn receive(&mut self) -> Step<Message<Bytes>> {
        loop {
            if let [_, high, middle, low, rest @ ..] = &self.unread[..]
                && let length = u32::from_be_bytes([0, *high, *middle, *low]) as usize
                && rest.len() >= length
            {
                let encoded: Vec<u8> = self.unread.drain(..4 + length).collect();
                self.record(&encoded);
                return decode(&profile::standard(), &encoded.into()).ok_or(Some(10));
            }
            match self.receive_record()? {
                (22, content) => self.unread.extend(content),
                (kind, _) => return Err((kind != 21).then_some(10)),
            }
        }
    }

    /// SSe, and in PDK the KEM's secret for SSs.
    fn client_hellos(&mut self) -> Step<(Bytes, Option<Bytes>)> {
        let share = kem::generate_share(X25519MLKEM768, &coins()).unwrap();
        let offer = Entry {
            code: X25519MLKEM768,
            value: share.public_key,
        };
        let mut extensions = vec![
            extension(10, Body::Codes(List::of(X25519MLKEM768))),
            extension(13, Body::Codes(List::of(0xfe41))),
            extension(43, Body::Versions(List::of(0x0304))),
            extension(51, Body::KeyShares(List::of(offer))),
        ];
        let sent = kem::encapsulate(Kem::MlKem768, &self.server_key.key, &coins()).unwrap();
        if self.has("pdk") {
            let fingerprint = sha256(&keys::spki(&self.server_key)).into();
            let body = StoredKey {
                fingerprint,
                ciphertext: sent.ciphertext,
            };
            extensions.push(extension(STORED_AUTH_KEY, Body::StoredKey(body)));
        }
        self.send(Message::ClientHello(ClientHello {
            legacy_version: 0x0303,
            random: Bytes::of(&coins()[..32]),
            session_id: Bytes::empty(),
            suites: List::of(SUITE),
            compression_methods: Bytes::of(&[0]),
            extensions: List(extensions),
        }))?;
        let Message::ServerHello(hello) = self.receive()? else {
            return Err(Some(10));
        };
        let answer =
            kemtls_oracle::spec::extension::key_share(&hello.extensions).ok_or(Some(47))?;
        let secret = kem::decapsulate_share(X25519MLKEM768, &share.private_key, &answer.value);
        let is_accepted = hello
            .extensions
            .0
            .iter()
            .any(|it| it.code == STORED_AUTH_KEY);
        Ok((secret.ok_or(Some(47))?, is_accepted.then_some(sent.secret)))
    }

    fn server_hellos(&mut self) -> Step<(Bytes, Option<Bytes>)> {
        let Message::ClientHello(hello) = self.receive()? else {
            return Err(Some(10));
        };
        let offer = key_shares(&hello.extensions).and_then(|it| it.0.clone().into_iter().next());
        let answer =
            offer.and_then(|it| kem::encapsulate_share(X25519MLKEM768, &it.value, &coins()));
        let answer = answer.ok_or(Some(40))?;
        let stored = stored_key(&hello.extensions, &profile::standard())
            .and_then(|it| kem::decapsulate(Kem::MlKem768, &self.own.private_key, &it.ciphertext));
        let share = Entry {
            code: X25519MLKEM768,
            value: answer.ciphertext,
        };
        let extensions = List::of(extension(43, Body::Code(0x0304)))
            .push(extension(51, Body::KeyShare(share)))
            .push_if(
                stored.is_some(),
                extension(STORED_AUTH_KEY, Body::StoredKeyAccepted),
            );
        self.send(Message::ServerHello(ServerHello {
            legacy_version: 0x0303,
            random: Bytes::of(&coins()[..32]),
            session_id: hello.session_id,
            suite: SUITE,
            compression_method: 0,
            extensions,
        }))?;
        Ok((answer.secret, stored))
    }

    /// One party's Certificate and the other's KEMEncapsulation, and whether a request came first.
    fn authenticate(&mut self, of_client: bool) -> Step<(Vec<u8>, bool)> {
        let (context, mut requested) = (Bytes::empty(), self.has("mutual") && !self.is_client);
        let shared = if of_client == self.is_client {
            self.send(Message::Certificate(Certificate {
                context,
                chain: self.own.chain.clone(),
            }))?;
            let Message::KemEncapsulation(sent) = self.receive()? else {
                return Err(Some(10));
            };
            kem::decapsulate(Kem::MlKem768, &self.own.private_key, &sent.encapsulation)
        } else {
            let mut message = self.receive()?;
            if let Message::CertificateRequest(_) = message {
                if self.has("dies-at-request") {
                    return Err(None);
                }
                (message, requested) = (self.receive()?, true);
            }
            let Message::Certificate(certificate) = message else {
                return Err(Some(10));
            };
            let leaf = certificate.chain.0.first().ok_or(Some(116))?;
            let key = keys::public_key_from_certificate(&leaf.certificate).ok_or(Some(42))?;
            let sent = kem::encapsulate(key.kem, &key.key, &coins()).ok_or(Some(42))?;
            let encapsulation = sent.ciphertext;
            self.send(Message::KemEncapsulation(KemEncapsulation {
                context,
                encapsulation,
            }))?;
            Some(sent.secret)
        };
        Ok((self.hpke(&shared.ok_or(Some(47))?, of_client), requested))
    }

    fn finish(&mut self, of_client: bool, before_main: &[u8]) -> Step {
        let owner = if of_client != self.has("finished-labels-swapped") {
            "client"
        } else {
            "server"
        };
        let traffic = self.directions[usize::from(!of_client)]
            .secret
            .clone()
            .unwrap();
        let source = self.or(
            &self.stage[..],
            [
                ("finished-from-traffic", &traffic),
                ("finished-from-stage-before", before_main),
            ],
        );
        let context = self.or(vec![], [("finished-with-empty-hash", sha256(&[]))]);
        let key = self.expand_label(source, &format!("tls13 {owner} finished"), &context, 32);
        let covered = self.or(
            self.hash(0),
            [
                ("finished-ends-early", self.hash(1)),
                ("finished-over-raw-transcript", self.transcript.concat()),
            ],
        );
        let due = self.or(
            extract(&key, &covered),
            [("hmac-swapped", extract(&covered, &key))],
        );
        if of_client == self.is_client {
            self.send(Message::Finished(due.into()))?;
        } else if self.receive()? != Message::Finished(due.into()) {
            return Err(Some(51));
        }
        let is_second = of_client == self.has("pdk");
        let hash = self.or(
            self.hash(0),
            [
                ("ap-before-finished", self.hash(1)),
                ("ap-at-first-finished", self.hash(is_second.into())),
            ],
        );
        self.switch_key(of_client, "ap", &hash);
        Ok(())
    }

    fn handshake(&mut self) -> Step {
        let (ss_e, stored) = if self.is_client {
            self.client_hellos()
        } else {
            self.server_hellos()
        }?;
        let (lattice, curve) = ss_e.split_at(32);
        let ss_e = self.or(
            ss_e.to_vec(),
            [
                ("halves-swapped", [curve, lattice].concat()),
                ("lattice-half-only", lattice.into()),
                ("hybrid-hashed", sha256(&ss_e)),
            ],
        );
        let early = stored.as_ref().map(|shared| self.hpke(shared, false));
        let early = early.filter(|_| !self.has("early-without-sss"));
        let absent = self.or(ZEROS, [("early-input-empty", &[])]);
        self.stage = extract(ZEROS, early.as_deref().unwrap_or(absent));
        self.next_stage(&ss_e);
        let hash = self.or(self.hash(0), [("hs-before-server-hello", self.hash(1))]);
        self.switch_key(true, "hs", &hash);
        self.switch_key(false, "hs", &hash);

        if self.is_client {
            self.receive()?;
        } else {
            self.send(Message::EncryptedExtensions(List::empty()))?;
        }
        let mut ss_c = self.or(ZEROS, [("main-input-empty", &[])]).to_vec();
        if stored.is_none() {
            if self.has("mutual") && !self.is_client {
                let extensions = List::of(extension(13, Body::Codes(List::of(0xfe41))));
                let context = Bytes::empty();
                self.send(Message::CertificateRequest(CertificateRequest {
                    context,
                    extensions,
                }))?;
            }
            let ((ss_s, requested), handshake) = (self.authenticate(false)?, self.stage.clone());
            self.next_stage(self.or(&ss_s, [("sse-for-sss", &ss_e)]));
            let hash = self.or(self.hash(0), [("ahs-before-encapsulation", self.hash(1))]);
            self.switch_key(true, "ahs", &hash);
            self.switch_key(false, "ahs", &hash);
            if requested {
                let (exported, _) = self.authenticate(true)?;
                ss_c = self.or(exported, [("ssc-ignored", ss_c)]);
            }
            ss_c = self.or(ss_c, [("sss-again-for-main", ss_s)]);
            self.stage = self.or(self.stage.clone(), [("main-from-handshake", handshake)]);
        } else if self.has("pdk-with-third-stage") {
            self.next_stage(ZEROS);
        }
        let before_main = self.stage.clone();
        if !self.has("no-main") {
            self.next_stage(&ss_c);
        }
        self.finish(stored.is_none(), &before_main)?;
        self.finish(stored.is_some(), &before_main)
    }

    fn echo(&mut self) -> Step {
        loop {
            match self.receive_record()? {
                (23, data) => self.send_record(23, &data)?,
                (21, alert) if alert == [1, 0] => return self.send_record(21, &alert),
                _ => return Err(None),
            }
        }
    }
}
