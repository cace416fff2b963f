//! What both roles carry from step to step, and the moves that both make.

use crate::alert::{Alert, present, require};
use crate::base::copy;
use crate::base::list::{Entry, List, all_distinct, codes};
use crate::crypto::{Crypto, PublicKey};
use crate::extension::Body;
use crate::key_schedule::{
    Label, Role, derive_secret, early_secret, finished_key, next_secret, verify_data, zero,
};
use crate::message::{CertificateEntry, Message};
use crate::output::{Epoch, Output, SecretName, TrafficKey};
use crate::profile::{Profile, hash_of};

/// What has been negotiated. It is authentic only in Connected.
#[cfg_attr(not(hax), derive(Clone, Debug, PartialEq, Eq))]
pub struct Session<B> {
    pub suite: u16,
    pub group: u16,
    pub retried: bool,
    /// PDK, as opposed to the full handshake.
    pub stored_key_accepted: bool,
    pub early_data_accepted: bool,
    /// Whether SSc is in the Main secret (P5).
    pub client_authenticated: bool,
    pub server_name: Option<B>,
    pub protocol: Option<B>,
    /// Empty for an anonymous client, and for a server whose key was stored.
    pub peer_chain: List<CertificateEntry<B>>,
}

/// A handshake after ServerHello.
#[cfg_attr(not(hax), derive(Clone, Debug, PartialEq, Eq))]
pub struct Progress<B> {
    pub session: Session<B>,
    /// Every handshake message so far, as it was sent.
    pub transcript: List<B>,
    /// The latest of the Handshake, Authenticated Handshake and Main secrets.
    pub secret: B,
    /// `c hs traffic`, which 0-RTT data keeps waiting until EndOfEarlyData.
    pub client_handshake_key: TrafficKey<B>,
}

/// A long-term key with its certificate chain, leaf first.
#[cfg_attr(not(hax), derive(Clone, Debug, PartialEq, Eq))]
pub struct Identity<B> {
    pub chain: List<CertificateEntry<B>>,
    pub public_key: PublicKey<B>,
    pub private_key: B,
}

/// A message of our own that does not fit its encoding is our fault.
pub fn encode<B, C: Crypto<B>>(c: &C, profile: &Profile, message: &Message<B>) -> Result<B, Alert> {
    present(c.encode(profile, message), Alert::InternalError)
}

pub fn record<B: Clone>(progress: Progress<B>, message: &B) -> Progress<B> {
    Progress {
        transcript: progress.transcript.push(copy(message)),
        ..progress
    }
}

/// Encodes a message, adds it to the transcript and sends it.
pub fn send<B: Clone, C: Crypto<B>>(
    c: &C,
    profile: &Profile,
    progress: Progress<B>,
    epoch: Epoch,
    message: &Message<B>,
) -> Result<(Progress<B>, List<Output<B>>), Alert> {
    let raw = encode(c, profile, message)?;
    Ok((record(progress, &raw), List::of(Output::Send(epoch, raw))))
}

pub fn accept<B: Clone>(name: SecretName, secret: &B) -> List<Output<B>> {
    List::of(Output::Secret(name, copy(secret)))
}

/// RFC 9846, section 4.3: no extension occurs twice.
pub fn require_distinct<B>(extensions: &List<Entry<Body<B>>>) -> Result<(), Alert> {
    require(all_distinct(&codes(extensions)), Alert::IllegalParameter)
}

/// RFC 9846, section 4.1: what stands for the first ClientHello after HelloRetryRequest.
pub fn message_hash<B, C: Crypto<B>>(
    c: &C,
    profile: &Profile,
    suite: u16,
    transcript: &List<B>,
) -> Result<B, Alert> {
    encode(
        c,
        profile,
        &Message::MessageHash(c.digest(&hash_of(suite), transcript)),
    )
}

/// Derives and accepts a secret.
pub fn derive<B: Clone, C: Crypto<B>>(
    c: &C,
    suite: u16,
    secret: &B,
    label: Label,
    transcript: &List<B>,
) -> (B, List<Output<B>>) {
    let derived = derive_secret(c, suite, secret, &label, transcript);
    let outputs = accept(SecretName::Derived(label), &derived);
    (derived, outputs)
}

/// Derives and accepts a traffic secret from the latest stage, over the transcript so far.
pub fn traffic_key<B: Clone, C: Crypto<B>>(
    c: &C,
    progress: &Progress<B>,
    epoch: Epoch,
    label: Label,
) -> (TrafficKey<B>, List<Output<B>>) {
    let suite = progress.session.suite;
    let (secret, outputs) = derive(c, suite, &progress.secret, label, &progress.transcript);
    (
        TrafficKey {
            epoch,
            suite,
            secret,
        },
        outputs,
    )
}

/// P9: the key of the early Certificate. `hello` is ClientHello alone.
pub fn early_handshake_key<B: Clone, C: Crypto<B>>(
    c: &C,
    suite: u16,
    ss_s: &B,
    hello: &List<B>,
) -> (TrafficKey<B>, List<Output<B>>) {
    let early = early_secret(c, suite, ss_s);
    let (secret, outputs) = derive(c, suite, &early, Label::ClientEarlyHandshakeTraffic, hello);
    (
        TrafficKey {
            epoch: Epoch::EarlyHandshake,
            suite,
            secret,
        },
        outputs,
    )
}

/// The key of 0-RTT data, and the early exporter secret. `hello` is ClientHello alone.
pub fn early_data_key<B: Clone, C: Crypto<B>>(
    c: &C,
    suite: u16,
    ss_s: &B,
    hello: &List<B>,
) -> (TrafficKey<B>, List<Output<B>>) {
    let early = early_secret(c, suite, ss_s);
    let (secret, traffic) = derive(c, suite, &early, Label::ClientEarlyTraffic, hello);
    let (_, exporter) = derive(c, suite, &early, Label::EarlyExporter, hello);
    (
        TrafficKey {
            epoch: Epoch::EarlyData,
            suite,
            secret,
        },
        traffic.concat(exporter),
    )
}

/// The Early and Handshake secrets, and `s hs traffic`. `transcript` ends with ServerHello, and
/// `early_input` is SSs in PDK and `0` otherwise.
pub fn enter_handshake<B: Clone, C: Crypto<B>>(
    c: &C,
    session: Session<B>,
    transcript: List<B>,
    early_input: &B,
    ss_e: &B,
) -> (Progress<B>, TrafficKey<B>, List<Output<B>>) {
    let suite = session.suite;
    let early = early_secret(c, suite, early_input);
    let secret = next_secret(c, suite, &early, ss_e);
    let (client, client_accepted) = derive(
        c,
        suite,
        &secret,
        Label::ClientHandshakeTraffic,
        &transcript,
    );
    let outputs = accept(SecretName::Early, &early)
        .concat(accept(SecretName::SSe, ss_e))
        .concat(accept(SecretName::Handshake, &secret))
        .concat(client_accepted);
    let client_handshake_key = TrafficKey {
        epoch: Epoch::Handshake,
        suite,
        secret: client,
    };
    let progress = Progress {
        session,
        transcript,
        secret,
        client_handshake_key,
    };
    let (server_key, server_accepted) = traffic_key(
        c,
        &progress,
        Epoch::Handshake,
        Label::ServerHandshakeTraffic,
    );
    (progress, server_key, outputs.concat(server_accepted))
}

/// The Authenticated Handshake secret, and both its keys. The transcript ends with the client's
/// KEMEncapsulation.
pub fn enter_authenticated<B: Clone, C: Crypto<B>>(
    c: &C,
    role: &Role,
    progress: Progress<B>,
    ss_s: &B,
) -> (Progress<B>, List<Output<B>>) {
    let secret = next_secret(c, progress.session.suite, &progress.secret, ss_s);
    let progress = Progress { secret, ..progress };
    let (client, client_accepted) = traffic_key(
        c,
        &progress,
        Epoch::AuthenticatedHandshake,
        Label::ClientAuthenticatedTraffic,
    );
    let (server, server_accepted) = traffic_key(
        c,
        &progress,
        Epoch::AuthenticatedHandshake,
        Label::ServerAuthenticatedTraffic,
    );
    let keys = match role {
        Role::Client => List::of(Output::WriteKey(client)).push(Output::ReadKey(server)),
        Role::Server => List::of(Output::WriteKey(server)).push(Output::ReadKey(client)),
    };
    let outputs = accept(SecretName::SSs, ss_s)
        .concat(accept(SecretName::AuthenticatedHandshake, &progress.secret))
        .concat(client_accepted)
        .concat(server_accepted)
        .concat(keys);
    (progress, outputs)
}

/// The Main secret. P5: only here does a client come to count as authenticated.
pub fn enter_main<B: Clone, C: Crypto<B>>(
    c: &C,
    progress: Progress<B>,
    ss_c: Option<B>,
) -> (Progress<B>, List<Output<B>>) {
    let suite = progress.session.suite;
    let (client_authenticated, outputs, input) = match ss_c {
        Some(ss_c) => (true, accept(SecretName::SSc, &ss_c), ss_c),
        None => (false, List::empty(), zero(c, suite)),
    };
    let secret = next_secret(c, suite, &progress.secret, &input);
    let outputs = outputs.concat(accept(SecretName::Main, &secret));
    let session = Session {
        client_authenticated,
        ..progress.session
    };
    (
        Progress {
            session,
            secret,
            ..progress
        },
        outputs,
    )
}

/// `progress.secret` is the Main secret.
pub fn send_finished<B: Clone, C: Crypto<B>>(
    c: &C,
    profile: &Profile,
    sender: Role,
    epoch: Epoch,
    progress: Progress<B>,
) -> Result<(Progress<B>, List<Output<B>>), Alert> {
    let suite = progress.session.suite;
    let key = finished_key(c, profile, suite, &progress.secret, &sender);
    let finished = Message::Finished(verify_data(c, suite, &key, &progress.transcript));
    let (progress, sent) = send(c, profile, progress, epoch, &finished)?;
    Ok((
        progress,
        accept(SecretName::FinishedKey(sender), &key).concat(sent),
    ))
}

/// `progress.secret` is the Main secret, and the transcript does not yet hold this Finished.
pub fn verify_finished<B: Clone, C: Crypto<B>>(
    c: &C,
    profile: &Profile,
    sender: Role,
    progress: &Progress<B>,
    received: &B,
) -> Result<List<Output<B>>, Alert> {
    let suite = progress.session.suite;
    require(
        c.has_hash_length(&hash_of(suite), received),
        Alert::DecodeError,
    )?;
    let key = finished_key(c, profile, suite, &progress.secret, &sender);
    let expected = verify_data(c, suite, &key, &progress.transcript);
    require(c.equal(received, &expected), Alert::DecryptError)?;
    Ok(accept(SecretName::FinishedKey(sender), &key))
}
