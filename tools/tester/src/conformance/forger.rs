//! Rewrites the tester's handshake messages before they enter its transcript.

use kemtls_oracle::fields::Field as Tree;
use kemtls_oracle::spec::codec::messages::{decode, encode};
use kemtls_oracle::spec::crypto::Crypto;
use kemtls_oracle::spec::extension::{Body, KEY_SHARE, SUPPORTED_GROUPS};
use kemtls_oracle::spec::key_schedule::{
    self, empty_transcript, finished_key, next_secret, verify_data, zero,
};
use kemtls_oracle::spec::message::{self as types, Message, retry_random};
use kemtls_oracle::spec::profile::{Hash, TLS_AES_128_GCM_SHA256, TLS_AES_256_GCM_SHA384};
use kemtls_oracle::{Bytes, List, Profile, Real};

use crate::conformance::case::Target;
use crate::conformance::scenario::{Provocation, Script};
use crate::conformance::tamper::{Change, Extra, Field, Tamper};
use crate::mutator::Extension;
use crate::role::Role;

const CERTIFICATE_VERIFY: u8 = 15;
const UNASSIGNED_TYPE: u8 = 99;

pub(crate) struct Forger {
    role: Role,
    profile: Profile,
    target: Target,
    tamper: Tamper,
    provocation: Provocation,
    client_hellos: usize,
    /// Every message so far, in both directions.
    transcript: Vec<Bytes>,
    /// A suite with the right hash, and the latest stage of the key schedule.
    stage: Option<(u16, Bytes)>,
    deferred: Option<Vec<u8>>,
    /// What the target message became: the contents of its records.
    pub forged: Option<Vec<Vec<u8>>>,
    /// Whether the tamper found something to change.
    pub fired: bool,
}

impl Forger {
    pub fn new(script: &Script) -> Forger {
        Forger {
            role: script.role(),
            profile: script.reading.profile.clone(),
            target: script.target,
            tamper: script.tamper,
            provocation: script.provocation,
            client_hellos: 0,
            transcript: Vec::new(),
            stage: None,
            deferred: None,
            forged: None,
            fired: matches!(
                script.tamper,
                Tamper::Honest | Tamper::Choose(_) | Tamper::Derive(_)
            ),
        }
    }

    pub fn enter_stage(&mut self, hash: Hash, secret: &Bytes) {
        let suite = match hash {
            Hash::Sha384 => TLS_AES_256_GCM_SHA384,
            _ => TLS_AES_128_GCM_SHA256,
        };
        self.stage = Some((suite, secret.clone()));
    }

    pub fn wants_zero_share(&mut self) -> bool {
        self.wants_small_order_point(Target::ServerHello)
    }

    pub fn wants_zero_encapsulation(&mut self) -> bool {
        self.wants_small_order_point(Target::KemEncapsulation)
    }

    fn wants_small_order_point(&mut self, target: Target) -> bool {
        let wanted = matches!(self.tamper, Tamper::SmallOrderPoint) && self.target == target;
        self.fired |= wanted;
        wanted
    }

    /// A peer's message, as the state machine is to see it.
    pub fn incoming(&mut self, mut message: Message<Bytes>, encoded: &Bytes) -> Message<Bytes> {
        self.transcript.push(encoded.clone());
        if let (Message::ClientHello(hello), Provocation::CookieOnly(group)) =
            (&mut message, self.provocation)
        {
            self.client_hellos += 1;
            for extension in &mut hello.extensions.0 {
                if let (KEY_SHARE, Body::KeyShares(shares)) = (extension.code, &mut extension.value)
                {
                    let is_second = self.client_hellos > 1;
                    shares.0.retain(|share| is_second && share.code == group);
                }
            }
        }
        message
    }

    /// What to send, and to hash, in place of one of our messages.
    pub fn outgoing(&mut self, message: &Message<Bytes>, encoded: Vec<u8>) -> Vec<u8> {
        let Some(kind) = self.kind_of(message) else {
            return encoded;
        };
        let encoded = self.provoke_retry(kind, &encoded).unwrap_or(encoded);
        // A server may ask for a retry unprovoked, and look at the rest only then.
        let is_hello_again =
            (kind, self.target) == (Target::SecondClientHello, Target::ClientHello);
        let sent = if let Some(deferred) = self.deferred.take() {
            self.fired = true;
            self.forged.insert(vec![encoded, deferred]).concat()
        } else if kind == self.target && self.forged.is_none() || is_hello_again {
            let records = self.forge(encoded);
            self.forged.insert(records).concat()
        } else {
            encoded
        };
        self.transcript.push(Bytes::of(&sent));
        sent
    }

    fn kind_of(&mut self, message: &Message<Bytes>) -> Option<Target> {
        Some(match message {
            Message::ClientHello(_) => {
                self.client_hellos += 1;
                match self.client_hellos {
                    1 => Target::ClientHello,
                    _ => Target::SecondClientHello,
                }
            }
            Message::ServerHello(hello) if hello.random == retry_random() => {
                Target::HelloRetryRequest
            }
            Message::ServerHello(_) => Target::ServerHello,
            Message::EncryptedExtensions(_) => Target::EncryptedExtensions,
            Message::CertificateRequest(_) => Target::CertificateRequest,
            Message::Certificate(_) => Target::Certificate,
            Message::KemEncapsulation(_) => Target::KemEncapsulation,
            Message::EndOfEarlyData => Target::EndOfEarlyData,
            Message::Finished(_) => Target::Finished,
            Message::KeyUpdate(_) => Target::KeyUpdate,
            Message::NewSessionTicket(_) | Message::MessageHash(_) => return None,
        })
    }

    fn provoke_retry(&self, kind: Target, encoded: &[u8]) -> Option<Vec<u8>> {
        let edit = |encoded: &[u8], tamper: Tamper| tamper.edit(encoded, &self.profile);
        match (self.provocation, kind) {
            (Provocation::CookieOnly(_), Target::HelloRetryRequest) => {
                edit(encoded, Tamper::Without(Extension::KeyShare))
            }
            (Provocation::NoShare(group), Target::ClientHello) => {
                let no_share = Tamper::Edit(Field::ListOf(Extension::KeyShare), Change::Empty);
                self.offering_only(group, &edit(encoded, no_share)?)
            }
            (Provocation::NoShare(group), Target::SecondClientHello) => {
                self.offering_only(group, encoded)
            }
            _ => None,
        }
    }

    fn offering_only(&self, group: u16, hello: &[u8]) -> Option<Vec<u8>> {
        let Message::ClientHello(mut hello) = decode(&self.profile, &Bytes::of(hello))? else {
            return None;
        };
        let mut extensions = hello.extensions.0.iter_mut();
        let groups = extensions.find(|extension| extension.code == SUPPORTED_GROUPS)?;
        groups.value = Body::Codes(List::of(group));
        Some(encode(&self.profile, &Message::ClientHello(hello))?.to_vec())
    }

    fn forge(&mut self, encoded: Vec<u8>) -> Vec<Vec<u8>> {
        let records = match self.tamper {
            Tamper::Retype(code) => vec![[&[code], &encoded[1..]].concat()],
            Tamper::Present(_) => vec![encoded],
            Tamper::Omit => vec![],
            Tamper::Instead(extra) => vec![self.extra(extra)],
            Tamper::After(extra) => vec![self.extra(extra), encoded],
            Tamper::Double => vec![encoded.clone(), encoded],
            Tamper::Defer => {
                self.deferred = Some(encoded);
                return vec![];
            }
            tamper => match tamper.edit(&encoded, &self.profile) {
                Some(edited) => vec![edited],
                None => return vec![encoded],
            },
        };
        self.fired = true;
        records
    }

    pub fn extra(&self, extra: Extra) -> Vec<u8> {
        let earlier = |code: u8| {
            let mut messages = self.transcript.iter();
            Some(messages.find(|sent| sent.first() == Some(&code))?.to_vec())
        };
        let again = |code: u8, body: &[u8]| earlier(code).unwrap_or_else(|| message(code, body));
        let opaque = vector(2, &[9; 32]);
        match extra {
            Extra::ClientHello => again(types::CLIENT_HELLO, &[]),
            Extra::HelloRetryRequest => again(types::SERVER_HELLO, &[]),
            Extra::KemEncapsulation => {
                let body = [&[0], &opaque[..]].concat();
                again(self.profile.kem_encapsulation_type, &body)
            }
            Extra::CertificateRequest => {
                let schemes = vector(2, &vector(2, &self.profile.mlkem768.to_be_bytes()));
                let extensions = vector(2, &[&[0, 13], &schemes[..]].concat());
                message(types::CERTIFICATE_REQUEST, &[vec![0], extensions].concat())
            }
            Extra::EmptyCertificate => message(types::CERTIFICATE, &[0; 4]),
            Extra::CertificateVerify => message(CERTIFICATE_VERIFY, &[vec![8, 7], opaque].concat()),
            Extra::EndOfEarlyData => message(types::END_OF_EARLY_DATA, &[]),
            Extra::Finished => message(types::FINISHED, &self.unauthenticated_finished()),
            Extra::NewSessionTicket => {
                let lifetime_age_and_nonce = [0, 0, 0, 60, 1, 2, 3, 4, 1, 0];
                let body = [&lifetime_age_and_nonce[..], &opaque, &[0, 0]].concat();
                message(types::NEW_SESSION_TICKET, &body)
            }
            Extra::KeyUpdate => message(types::KEY_UPDATE, &[0]),
            Extra::UnknownType => message(UNASSIGNED_TYPE, &[]),
        }
    }

    fn unauthenticated_finished(&self) -> Bytes {
        let Some((suite, stage)) = self.stage.clone() else {
            return Bytes::zeros(32);
        };
        let sender = match self.role {
            Role::Client => key_schedule::Role::Client,
            Role::Server => key_schedule::Role::Server,
        };
        let real = &Real::default();
        let main = next_secret(real, suite, &stage, &zero(real, suite));
        let key = finished_key(real, &self.profile, suite, &main, &sender);
        let absorb = |running, message| real.absorb(running, message);
        let transcript = self
            .transcript
            .iter()
            .fold(empty_transcript(real, suite), absorb);
        verify_data(real, suite, &key, &transcript)
    }
}

/// `body` behind a length of `width` bytes.
fn vector(width: usize, body: &[u8]) -> Vec<u8> {
    Tree::leaf("", width, body).encode()
}

fn message(message_type: u8, body: &[u8]) -> Vec<u8> {
    [vec![message_type], vector(3, body)].concat()
}
