//! Symbolic terms, and the specification's cryptography on them.

use std::rc::Rc;

use kemtls_spec::alert::Alert;
use kemtls_spec::base::bytes::Bytes;
use kemtls_spec::base::list::List;
use kemtls_spec::crypto::{Crypto, Encapsulation, Identity, KemError, KeyPair, Peer, PublicKey};
use kemtls_spec::message::{CertificateEntry, Message};
use kemtls_spec::profile::{Hash, HpkeSuite, Kem, Profile};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Party {
    Client,
    Server,
    /// A third party, which takes no part.
    Stranger,
}

/// A key pair: a party's own, or the client's share for a group.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Key {
    LongTerm(Party),
    Ephemeral(u16),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Leaf {
    pub subject: Party,
    pub kem: Kem,
    /// Whose key it holds. The CA has signed it only if that is the subject.
    pub holder: Party,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Term {
    Literal(Vec<u8>),
    /// A named piece of a role's randomness.
    Random(&'static str),
    /// Bytes that are no ciphertext, no MAC and no cookie of anybody's.
    Junk,
    Name(Party),
    PrivateKey(Key),
    PublicKey(Key),
    /// The encapsulation to a key with the named coins, and its secret.
    Ciphertext(Key, &'static str),
    KemSecret(Key, &'static str),
    Certificate(Leaf),
    Fingerprint(Key),
    Message(Rc<Message<Term>>),
    /// A running hash, with what it has absorbed.
    Running(Vec<Term>),
    /// The hash of a transcript.
    Digest(Vec<Term>),
    Hmac {
        key: Rc<Term>,
        data: Rc<Term>,
    },
    Extract {
        salt: Rc<Term>,
        input: Rc<Term>,
    },
    Expand {
        secret: Rc<Term>,
        label: String,
        context: Rc<Term>,
    },
    Export {
        secret: Rc<Term>,
        info: String,
        context: String,
    },
}

impl Term {
    pub fn message(&self) -> Option<&Message<Term>> {
        match self {
            Self::Message(message) => Some(message),
            _ => None,
        }
    }
}

impl Leaf {
    pub const fn of(party: Party) -> Self {
        Self {
            subject: party,
            kem: Kem::MlKem768,
            holder: party,
        }
    }

    pub fn chain(self) -> List<CertificateEntry<Term>> {
        List::of(CertificateEntry {
            certificate: Term::Certificate(self),
            extensions: List::empty(),
        })
    }

    pub fn identity(self) -> Identity<Term> {
        let key = Key::LongTerm(self.holder);
        Identity {
            chain: self.chain(),
            public_key: PublicKey {
                kem: self.kem,
                key: Term::PublicKey(key),
            },
            private_key: Term::PrivateKey(key),
        }
    }
}

pub fn text(bytes: &Bytes) -> String {
    String::from_utf8_lossy(bytes.as_slice()).into_owned()
}

fn shared(term: &Term) -> Rc<Term> {
    Rc::new(term.clone())
}

fn absorbed(running: &Term) -> &[Term] {
    match running {
        Term::Running(parts) => parts,
        other => panic!("the specification takes {other:?} for a running hash"),
    }
}

/// Ideal cryptography: two terms are equal only if they were built in the same way.
///
/// A party that cheats changes messages as it writes or reads them. Its transcript and keys follow
/// what is on the wire, so the change is all that its peer can object to.
#[derive(Clone, Copy)]
pub struct Symbolic {
    pub writes: Change,
    pub reads: Change,
}

pub type Change = fn(&mut Message<Term>);

impl Symbolic {
    pub const HONEST: Self = Self {
        writes: |_| {},
        reads: |_| {},
    };
}

impl Crypto<Term> for Symbolic {
    fn literal(&self, bytes: &Bytes) -> Term {
        Term::Literal(bytes.as_slice().to_vec())
    }

    /// Terms have no bytes, which here would only choose the alert of a refusal.
    fn bytes_of(&self, _: &Term) -> Bytes {
        Bytes::empty()
    }

    fn equal(&self, left: &Term, right: &Term) -> bool {
        left == right
    }

    fn has_hash_length(&self, _: &Hash, value: &Term) -> bool {
        matches!(value, Term::Hmac { .. })
    }

    fn encode(&self, _: &Profile, message: &Message<Term>) -> Option<Term> {
        let mut message = message.clone();
        (self.writes)(&mut message);
        Some(Term::Message(Rc::new(message)))
    }

    fn decode(&self, _: &Profile, message: &Term) -> Option<Message<Term>> {
        let mut message = message.message()?.clone();
        (self.reads)(&mut message);
        Some(message)
    }

    fn start_hash(&self, _: &Hash) -> Term {
        Term::Running(Vec::new())
    }

    fn absorb(&self, running: Term, bytes: &Term) -> Term {
        Term::Running([absorbed(&running), std::slice::from_ref(bytes)].concat())
    }

    fn digest(&self, running: &Term) -> Term {
        Term::Digest(absorbed(running).to_vec())
    }

    fn hmac(&self, _: &Hash, key: &Term, data: &Term) -> Term {
        Term::Hmac {
            key: shared(key),
            data: shared(data),
        }
    }

    fn extract(&self, _: &Hash, salt: &Term, input: &Term) -> Term {
        Term::Extract {
            salt: shared(salt),
            input: shared(input),
        }
    }

    fn expand_label(&self, _: &Hash, secret: &Term, label: &Bytes, context: &Term, _: u16) -> Term {
        Term::Expand {
            secret: shared(secret),
            label: text(label),
            context: shared(context),
        }
    }

    fn hpke_export(&self, suite: &HpkeSuite, _: &Kem, secret: &Term, context: &Bytes) -> Term {
        Term::Export {
            secret: shared(secret),
            info: text(&suite.info),
            context: text(context),
        }
    }

    fn generate_share(&self, group: u16, _: &Term) -> Option<KeyPair<Term>> {
        let key = Key::Ephemeral(group);
        Some(KeyPair {
            private_key: Term::PrivateKey(key),
            public_key: Term::PublicKey(key),
        })
    }

    fn encapsulate_share(
        &self,
        _: u16,
        share: &Term,
        coins: &Term,
    ) -> Result<Encapsulation<Term>, KemError> {
        let (Term::PublicKey(key), Term::Random(coins)) = (share, coins) else {
            return Err(KemError::Invalid);
        };
        Ok(Encapsulation {
            ciphertext: Term::Ciphertext(*key, coins),
            secret: Term::KemSecret(*key, coins),
        })
    }

    fn decapsulate_share(
        &self,
        _: u16,
        private_key: &Term,
        ciphertext: &Term,
    ) -> Result<Term, KemError> {
        let Term::Ciphertext(key, coins) = ciphertext else {
            return Err(KemError::Invalid);
        };
        (*private_key == Term::PrivateKey(*key))
            .then_some(Term::KemSecret(*key, coins))
            .ok_or(KemError::Invalid)
    }

    fn encapsulate(
        &self,
        key: &PublicKey<Term>,
        coins: &Term,
    ) -> Result<Encapsulation<Term>, KemError> {
        self.encapsulate_share(0, &key.key, coins)
    }

    fn decapsulate(
        &self,
        _: &Kem,
        private_key: &Term,
        ciphertext: &Term,
    ) -> Result<Term, KemError> {
        self.decapsulate_share(0, private_key, ciphertext)
    }

    fn fingerprint(&self, key: &PublicKey<Term>) -> Term {
        match key.key {
            Term::PublicKey(key) => Term::Fingerprint(key),
            _ => Term::Digest(vec![key.key.clone()]),
        }
    }

    fn validate_chain(
        &self,
        peer: &Peer<Term>,
        chain: &List<CertificateEntry<Term>>,
    ) -> Result<PublicKey<Term>, Alert> {
        let [entry] = chain.0.as_slice() else {
            return Err(Alert::BadCertificate);
        };
        match (&entry.certificate, peer) {
            (Term::Certificate(leaf), Peer::Server(name)) if *name != Term::Name(leaf.subject) => {
                Err(Alert::BadCertificate)
            }
            (Term::Certificate(leaf), _) if leaf.subject == leaf.holder => {
                Ok(leaf.identity().public_key)
            }
            _ => Err(Alert::BadCertificate),
        }
    }

    fn covers_name(&self, identity: &Identity<Term>, name: &Term) -> bool {
        let leaf = identity.chain.0.first().map(|entry| &entry.certificate);
        matches!(leaf, Some(Term::Certificate(leaf)) if *name == Term::Name(leaf.subject))
    }

    fn has_exact_name(&self, identity: &Identity<Term>, name: &Term) -> bool {
        self.covers_name(identity, name)
    }

    fn is_signed_with(&self, _: &Identity<Term>, _: &List<u16>) -> bool {
        true
    }

    /// The models' attacker replays freely.
    fn is_first_use(&self, _: &Term) -> bool {
        true
    }
}
