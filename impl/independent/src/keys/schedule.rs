//! The key schedule. Each stage consumes the one before it.
//!
//! ```text
//! full:  0   -> Early -> SSe -> Handshake -> SSs -> Authenticated Handshake -> SSc or 0 -> Main
//! PDK:   SSs -> Early -> SSe -> Handshake                                   -> SSc or 0 -> Main
//! ```
//!
//! A secret that outlives a call is boxed: moving it between states then leaves no copy behind
//! that its destructor would miss.

use alloc::boxed::Box;

use subtle::ConstantTimeEq;

use super::hash::{Digest, Expander, Hash, MAX_LABEL_LEN, Secret, Sizes};
use crate::error::ensure;
use crate::provider::{SharedSecret, Suite};
use crate::stage::Staged;
use crate::{Alert, CommonConfig, Error, Stage};

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Side {
    Client,
    Server,
}

/// What a derivation needs besides its inputs: the profile, and where to report secrets.
#[derive(Clone, Copy)]
pub(crate) struct Context<'a> {
    pub(crate) config: &'a CommonConfig,
    pub(crate) client_random: &'a [u8; 32],
}

impl Context<'_> {
    /// Shows a secret to the differential test. `value` runs only if that is watching.
    fn inspect<T: AsRef<[u8]>>(self, name: &'static str, value: impl FnOnce() -> T) {
        if let Some(observer) = &self.config.secret_observer {
            observer.secret(name, value().as_ref());
        }
    }

    fn log(self, label: &str, secret: &Secret) {
        if let Some(key_log) = &self.config.key_log {
            key_log.log(label, self.client_random, secret.as_bytes());
        }
    }

    /// The input of an extraction: a KEM secret, or zeros in its absence.
    fn input<'s>(
        self,
        name: &'static str,
        secret: Option<&'s SharedSecret>,
        hash: Hash,
    ) -> &'s [u8] {
        let Some(secret) = secret else {
            return hash.zeros();
        };
        self.inspect(name, || secret.secret_bytes());
        match name {
            "SSe" if planted!(self.config, NoSse) => hash.zeros(),
            "SSs" if planted!(self.config, NoSss) => hash.zeros(),
            "SSc" if planted!(self.config, NoSsc) => hash.zeros(),
            _ => secret.secret_bytes(),
        }
    }
}

impl AsRef<[u8]> for Secret {
    fn as_ref(&self) -> &[u8] {
        self.as_bytes()
    }
}

/// The secret of one direction of one epoch.
pub(crate) struct TrafficSecret {
    pub(crate) suite: Suite,
    pub(crate) stage: Stage,
    pub(crate) secret: Box<Secret>,
}

pub(crate) struct TrafficPair {
    pub(crate) client: TrafficSecret,
    pub(crate) server: TrafficSecret,
}

/// One extracted secret, ready to expand.
struct Extracted {
    suite: Suite,
    expander: Box<Expander>,
}

impl Extracted {
    fn new(cx: Context<'_>, name: &'static str, suite: Suite, salt: &[u8], input: &[u8]) -> Self {
        let secret = suite.hash().hmac(salt, input);
        cx.inspect(name, || &secret);
        Self {
            suite,
            expander: Box::new(secret.expander()),
        }
    }

    fn next(
        self,
        cx: Context<'_>,
        name: &'static str,
        input: (&'static str, Option<&SharedSecret>),
    ) -> Self {
        let hash = self.suite.hash();
        let salt = self.expander.derive(b"derived", hash.of_empty());
        Self::new(
            cx,
            name,
            self.suite,
            salt.as_bytes(),
            cx.input(input.0, input.1, hash),
        )
    }

    fn derive(&self, cx: Context<'_>, name: &'static str, transcript: &Digest) -> Secret {
        let label = match name {
            "c ap traffic" if planted!(cx.config, WrongLabel) => "c ap trafic",
            "exp master" if planted!(cx.config, WrongExporterLabel) => "res master",
            "s hs traffic" if planted!(cx.config, EqualTrafficLabels) => "c hs traffic",
            "s ahs traffic" if planted!(cx.config, EqualTrafficLabels) => "c ahs traffic",
            _ => name,
        };
        let secret = self
            .expander
            .derive(label.as_bytes(), transcript.as_bytes());
        cx.inspect(name, || &secret);
        secret
    }

    fn traffic(&self, cx: Context<'_>, stage: Stage, transcript: &Digest) -> TrafficSecret {
        let (label, log_label) = stage.labels();
        let secret = self.derive(cx, label, transcript);
        cx.log(log_label, &secret);
        TrafficSecret {
            suite: self.suite,
            stage,
            secret: Box::new(secret),
        }
    }

    fn pair(
        &self,
        cx: Context<'_>,
        [client, server]: [Stage; 2],
        transcript: &Digest,
    ) -> TrafficPair {
        TrafficPair {
            client: self.traffic(cx, client, transcript),
            server: self.traffic(cx, server, transcript),
        }
    }
}

/// The Early secret of a PDK handshake.
pub(crate) struct EarlySecret(Extracted);

impl EarlySecret {
    pub(crate) fn new(cx: Context<'_>, suite: Suite, ss_s: &SharedSecret) -> Self {
        let hash = suite.hash();
        Self(Extracted::new(
            cx,
            "Early",
            suite,
            hash.zeros(),
            cx.input("SSs", Some(ss_s), hash),
        ))
    }

    /// `hello` is the hash of ClientHello.
    pub(crate) fn handshake_traffic(&self, cx: Context<'_>, hello: &Digest) -> TrafficSecret {
        self.0.traffic(cx, Stage::ClientEarlyHandshake, hello)
    }

    pub(crate) fn data_traffic(&self, cx: Context<'_>, hello: &Digest) -> TrafficSecret {
        cx.inspect("e exp master", || {
            self.0.expander.derive(b"e exp master", hello.as_bytes())
        });
        self.0.traffic(cx, Stage::ClientEarlyData, hello)
    }

    pub(crate) fn into_handshake(self, cx: Context<'_>, ss_e: &SharedSecret) -> HandshakeSecret {
        HandshakeSecret(self.0.next(cx, "Handshake", ("SSe", Some(ss_e))))
    }
}

pub(crate) struct HandshakeSecret(Extracted);

impl HandshakeSecret {
    /// The Early secret of a full handshake is a constant, so the schedule starts after it.
    pub(crate) fn without_stored_key(cx: Context<'_>, suite: Suite, ss_e: &SharedSecret) -> Self {
        let hash = suite.hash();
        cx.inspect("Early", || hash.hmac(hash.zeros(), hash.zeros()));
        let input = cx.input("SSe", Some(ss_e), hash);
        Self(Extracted::new(
            cx,
            "Handshake",
            suite,
            full_handshake_salt(hash),
            input,
        ))
    }

    /// `transcript` ends with ServerHello.
    pub(crate) fn traffic(&self, cx: Context<'_>, transcript: &Digest) -> TrafficPair {
        self.0.pair(
            cx,
            [Stage::ClientHandshake, Stage::ServerHandshake],
            transcript,
        )
    }

    pub(crate) fn into_authenticated(
        self,
        cx: Context<'_>,
        ss_s: &SharedSecret,
    ) -> AuthenticatedSecret {
        AuthenticatedSecret(
            self.0
                .next(cx, "Authenticated Handshake", ("SSs", Some(ss_s))),
        )
    }

    /// PDK only: SSs went into the Early secret.
    pub(crate) fn into_main(self, cx: Context<'_>, ss_c: Option<&SharedSecret>) -> MainSecret {
        MainSecret(self.0.next(cx, "Main", ("SSc", ss_c)))
    }
}

/// `Derive-Secret(HKDF-Extract(0, 0), "derived", "")`
pub(super) fn full_handshake_salt(hash: Hash) -> &'static [u8] {
    match hash {
        Hash::Sha256 => {
            b"\x6f\x26\x15\xa1\x08\xc7\x02\xc5\x67\x8f\x54\xfc\x9d\xba\xb6\x97\
                          \x16\xc0\x76\x18\x9c\x48\x25\x0c\xeb\xea\xc3\x57\x6c\x36\x11\xba"
        }
        Hash::Sha384 => {
            b"\x15\x91\xda\xc5\xcb\xbf\x03\x30\xa4\xa8\x4d\xe9\xc7\x53\x33\x0e\
                          \x92\xd0\x1f\x0a\x88\x21\x4b\x44\x64\x97\x2f\xd6\x68\x04\x9e\x93\
                          \xe5\x2f\x2b\x16\xfa\xd9\x22\xfd\xc0\x58\x44\x78\x42\x8f\x28\x2b"
        }
    }
}

pub(crate) struct AuthenticatedSecret(Extracted);

impl AuthenticatedSecret {
    /// `transcript` ends with the client's KEMEncapsulation.
    pub(crate) fn traffic(&self, cx: Context<'_>, transcript: &Digest) -> TrafficPair {
        self.0.pair(
            cx,
            [Stage::ClientAuthHandshake, Stage::ServerAuthHandshake],
            transcript,
        )
    }

    pub(crate) fn into_main(self, cx: Context<'_>, ss_c: Option<&SharedSecret>) -> MainSecret {
        MainSecret(self.0.next(cx, "Main", ("SSc", ss_c)))
    }
}

pub(crate) struct MainSecret(Extracted);

impl MainSecret {
    /// `transcript` ends just before the Finished of `sender`.
    pub(crate) fn verify_data(&self, cx: Context<'_>, sender: Side, transcript: &Digest) -> Secret {
        let profile = &cx.config.profile;
        let (name, label): (_, &[u8]) = match sender {
            Side::Client if planted!(cx.config, SingleFinishedPrefix) => {
                ("client finished key", b"client finished")
            }
            Side::Server if planted!(cx.config, SingleFinishedPrefix) => {
                ("server finished key", b"server finished")
            }
            Side::Server if planted!(cx.config, EqualFinishedLabels) => {
                ("server finished key", &profile.client_finished_label)
            }
            Side::Client => ("client finished key", &profile.client_finished_label),
            Side::Server => ("server finished key", &profile.server_finished_label),
        };
        let key = self.0.expander.derive(label, &[]);
        cx.inspect(name, || &key);
        key.hash().hmac(key.as_bytes(), transcript.as_bytes())
    }

    pub(crate) fn check_finished(
        &self,
        cx: Context<'_>,
        sender: Side,
        transcript: &Digest,
        received: &[u8],
    ) -> Result<(), Error> {
        let expected = self.verify_data(cx, sender, transcript);
        let expected = expected.as_bytes();
        ensure(
            received.len() == expected.len(),
            Alert::DECODE_ERROR,
            "Finished has the wrong length",
        )?;
        let valid = match sender {
            Side::Client if planted!(cx.config, SkipClientFinishedCheck) => true,
            Side::Server if planted!(cx.config, SkipServerFinishedCheck) => true,
            _ if planted!(cx.config, HalfFinishedCheck) => {
                (0..16).all(|at| received[at] == expected[at])
            }
            _ => publish(received.ct_eq(expected).unwrap_u8()),
        };
        ensure(valid, Alert::DECRYPT_ERROR, "the peer's Finished is wrong")
    }

    /// `transcript` ends with the Finished of `sender`.
    pub(crate) fn traffic(
        &self,
        cx: Context<'_>,
        sender: Side,
        transcript: &Digest,
    ) -> TrafficSecret {
        let stage = match sender {
            Side::Client => Stage::ClientApplication,
            Side::Server => Stage::ServerApplication,
        };
        self.0.traffic(cx, stage, transcript)
    }

    /// `transcript` ends with the server's Finished.
    pub(crate) fn exporter(&self, cx: Context<'_>, transcript: &Digest) -> Exporter {
        let secret = self.0.derive(cx, "exp master", transcript);
        cx.log("EXPORTER_SECRET", &secret);
        Exporter(Box::new(secret))
    }

    /// Ends the schedule. Nothing resumes, so only the differential test wants `res master`.
    pub(crate) fn close(self, cx: Context<'_>, transcript: impl FnOnce() -> Digest) {
        cx.inspect("res master", || {
            self.0
                .expander
                .derive(b"res master", transcript().as_bytes())
        });
    }
}

/// The one branch on a secret that the constant-time test allows, so that it sees a planted one.
#[inline(never)]
fn publish(verdict: u8) -> bool {
    verdict == 1 && core::hint::black_box(true)
}

pub(crate) struct Exporter(Box<Secret>);

impl Exporter {
    /// RFC 9846, section 7.5.
    pub(crate) fn export(
        &self,
        label: &[u8],
        context: &[u8],
        output: &mut [u8],
    ) -> Result<(), Error> {
        let hash = self.0.hash();
        Error::unless_within("the exporter label", label.len(), MAX_LABEL_LEN)?;
        Error::unless_within("the exported key", output.len(), 255 * hash.len())?;
        let secret = self.0.expander().derive(label, hash.of_empty());
        secret
            .expander()
            .expand_label(b"exporter", hash.digest(context).as_bytes(), output);
        Ok(())
    }
}
