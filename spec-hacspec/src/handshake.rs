//! What both roles carry from step to step, and the moves that both make.

use crate::alert::{Alert, Refusal, illegal_parameter, internal_error, present, refusal, require};
use crate::base::copy;
use crate::base::list::{Entry, List, all_distinct, codes};
use crate::crypto::Crypto;
use crate::extension::Body;
use crate::key_schedule::{
    Label, Role, derive_secret, early_secret, empty_transcript, finished_key, hash, next_secret,
    verify_data, zero,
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
    /// In the ClientHello that was answered.
    pub early_data_offered: bool,
    pub early_data_accepted: bool,
    /// Whether SSc is in the Main secret (P5).
    pub client_authenticated: bool,
    pub server_name: Option<B>,
    pub protocol: Option<B>,
    /// The long-term public key that we authenticate with.
    pub own_key: Option<B>,
    /// Empty for an anonymous client, and for a server whose key was stored.
    pub peer_chain: List<CertificateEntry<B>>,
}

/// A handshake after ServerHello.
#[cfg_attr(not(hax), derive(Clone, Debug, PartialEq, Eq))]
pub struct Progress<B> {
    pub session: Session<B>,
    /// The running hash of every handshake message so far, as it was sent.
    pub transcript: B,
    /// The latest of the Handshake, Authenticated Handshake and Main secrets.
    pub secret: B,
    /// `c hs traffic`, which 0-RTT data keeps waiting until EndOfEarlyData.
    pub client_handshake_key: TrafficKey<B>,
}

/// A message of our own that does not fit its encoding is our fault.
pub fn encode<B, C: Crypto<B>>(
    c: &C,
    profile: &Profile,
    message: &Message<B>,
) -> Result<B, Refusal> {
    present(
        c.encode(profile, message),
        internal_error("a message of ours is too large"),
    )
}

pub fn record<B, C: Crypto<B>>(c: &C, progress: Progress<B>, message: &B) -> Progress<B> {
    Progress {
        transcript: c.absorb(progress.transcript, message),
        ..progress
    }
}

/// Encodes a message, adds it to the transcript and sends it.
pub fn send<B, C: Crypto<B>>(
    c: &C,
    profile: &Profile,
    progress: Progress<B>,
    epoch: Epoch,
    message: &Message<B>,
) -> Result<(Progress<B>, List<Output<B>>), Refusal> {
    let raw = encode(c, profile, message)?;
    Ok((
        record(c, progress, &raw),
        List::of(Output::Send(epoch, raw)),
    ))
}

pub fn accept<B: Clone>(name: SecretName, secret: &B) -> Output<B> {
    Output::Secret(name, copy(secret))
}

/// RFC 9846, section 4.3.
pub fn require_distinct<B>(extensions: &List<Entry<Body<B>>>) -> Result<(), Refusal> {
    require(
        all_distinct(codes(extensions)),
        illegal_parameter("an extension occurs twice"),
    )
}

/// RFC 9846, section 4.1: the transcript through HelloRetryRequest, in which a hash stands for the
/// first ClientHello.
pub fn retried_transcript<B, C: Crypto<B>>(
    c: &C,
    profile: &Profile,
    suite: u16,
    first_hello: &B,
    request: &B,
) -> Result<B, Refusal> {
    let stand_in = encode(
        c,
        profile,
        &Message::MessageHash(hash(c, suite, first_hello)),
    )?;
    Ok(c.absorb(c.absorb(empty_transcript(c, suite), &stand_in), request))
}

/// Derives and accepts a secret.
pub fn derive<B: Clone, C: Crypto<B>>(
    c: &C,
    suite: u16,
    stage: &B,
    label: Label,
    transcript_hash: &B,
) -> (B, List<Output<B>>) {
    let derived = derive_secret(c, suite, stage, &label, transcript_hash);
    let outputs = List::of(accept(SecretName::Derived(label), &derived));
    (derived, outputs)
}

/// Derives and accepts a traffic secret.
pub fn traffic_key<B: Clone, C: Crypto<B>>(
    c: &C,
    suite: u16,
    stage: &B,
    epoch: Epoch,
    label: Label,
    transcript_hash: &B,
) -> (TrafficKey<B>, List<Output<B>>) {
    let (secret, outputs) = derive(c, suite, stage, label, transcript_hash);
    (
        TrafficKey {
            epoch,
            suite,
            secret,
        },
        outputs,
    )
}

/// P9: the key of the early Certificate, over the hash of ClientHello alone.
pub fn early_handshake_key<B: Clone, C: Crypto<B>>(
    c: &C,
    suite: u16,
    ss_s: &B,
    hello_hash: &B,
) -> (TrafficKey<B>, List<Output<B>>) {
    let early = early_secret(c, suite, ss_s);
    let label = Label::ClientEarlyHandshakeTraffic;
    traffic_key(c, suite, &early, Epoch::EarlyHandshake, label, hello_hash)
}

/// The key of 0-RTT data, and the early exporter secret, over the hash of ClientHello alone.
pub fn early_data_key<B: Clone, C: Crypto<B>>(
    c: &C,
    suite: u16,
    ss_s: &B,
    hello_hash: &B,
) -> (TrafficKey<B>, List<Output<B>>) {
    let early = early_secret(c, suite, ss_s);
    let label = Label::ClientEarlyTraffic;
    let (key, traffic) = traffic_key(c, suite, &early, Epoch::EarlyData, label, hello_hash);
    let (_, exporter) = derive(c, suite, &early, Label::EarlyExporter, hello_hash);
    (key, traffic.concat(exporter))
}

/// The Early and Handshake secrets, and `s hs traffic`. `transcript` ends with ServerHello, and
/// `early_input` is SSs in PDK and `0` otherwise.
pub fn enter_handshake<B: Clone, C: Crypto<B>>(
    c: &C,
    session: Session<B>,
    transcript: B,
    early_input: &B,
    ss_e: &B,
) -> (Progress<B>, TrafficKey<B>, List<Output<B>>) {
    let suite = session.suite;
    let early = early_secret(c, suite, early_input);
    let secret = next_secret(c, suite, &early, ss_e);
    let hash = c.digest(&transcript);
    let (client, client_accepted) = traffic_key(
        c,
        suite,
        &secret,
        Epoch::Handshake,
        Label::ClientHandshakeTraffic,
        &hash,
    );
    let (server, server_accepted) = traffic_key(
        c,
        suite,
        &secret,
        Epoch::Handshake,
        Label::ServerHandshakeTraffic,
        &hash,
    );
    let outputs = List::of(accept(SecretName::Early, &early))
        .push(accept(SecretName::SSe, ss_e))
        .push(accept(SecretName::Handshake, &secret))
        .concat(client_accepted)
        .concat(server_accepted);
    let progress = Progress {
        session,
        transcript,
        secret,
        client_handshake_key: client,
    };
    (progress, server, outputs)
}

/// The Authenticated Handshake secret, and both its keys. The transcript ends with the client's
/// KEMEncapsulation.
pub fn enter_authenticated<B: Clone, C: Crypto<B>>(
    c: &C,
    role: &Role,
    progress: Progress<B>,
    ss_s: &B,
) -> (Progress<B>, List<Output<B>>) {
    let suite = progress.session.suite;
    let secret = next_secret(c, suite, &progress.secret, ss_s);
    let hash = c.digest(&progress.transcript);
    let (client, client_accepted) = traffic_key(
        c,
        suite,
        &secret,
        Epoch::AuthenticatedHandshake,
        Label::ClientAuthenticatedTraffic,
        &hash,
    );
    let (server, server_accepted) = traffic_key(
        c,
        suite,
        &secret,
        Epoch::AuthenticatedHandshake,
        Label::ServerAuthenticatedTraffic,
        &hash,
    );
    let (own, peer) = match role {
        Role::Client => (client, server),
        Role::Server => (server, client),
    };
    let outputs = List::of(accept(SecretName::SSs, ss_s))
        .push(accept(SecretName::AuthenticatedHandshake, &secret))
        .concat(client_accepted)
        .concat(server_accepted)
        .push(Output::WriteKey(own))
        .push(Output::ReadKey(peer));
    (Progress { secret, ..progress }, outputs)
}

/// The Main secret. P5: only here does a client come to count as authenticated.
pub fn enter_main<B: Clone, C: Crypto<B>>(
    c: &C,
    progress: Progress<B>,
    ss_c: Option<B>,
) -> (Progress<B>, List<Output<B>>) {
    let suite = progress.session.suite;
    let (client_authenticated, outputs, input) = match ss_c {
        Some(ss_c) => (true, List::of(accept(SecretName::SSc, &ss_c)), ss_c),
        None => (false, List::empty(), zero(c, suite)),
    };
    let mut progress = progress;
    progress.secret = next_secret(c, suite, &progress.secret, &input);
    progress.session.client_authenticated = client_authenticated;
    let outputs = outputs.push(accept(SecretName::Main, &progress.secret));
    (progress, outputs)
}

/// `progress.secret` is the Main secret.
pub fn send_finished<B: Clone, C: Crypto<B>>(
    c: &C,
    profile: &Profile,
    sender: Role,
    epoch: Epoch,
    progress: Progress<B>,
) -> Result<(Progress<B>, List<Output<B>>), Refusal> {
    let suite = progress.session.suite;
    let key = finished_key(c, profile, suite, &progress.secret, &sender);
    let finished = Message::Finished(verify_data(c, suite, &key, &progress.transcript));
    let (progress, sent) = send(c, profile, progress, epoch, &finished)?;
    let accepted = accept(SecretName::FinishedKey(sender), &key);
    Ok((progress, List::of(accepted).concat(sent)))
}

/// `progress.secret` is the Main secret, and the transcript does not yet hold this Finished.
pub fn verify_finished<B: Clone, C: Crypto<B>>(
    c: &C,
    profile: &Profile,
    sender: Role,
    progress: &Progress<B>,
    received: &B,
) -> Result<List<Output<B>>, Refusal> {
    let suite = progress.session.suite;
    require(
        c.has_hash_length(&hash_of(suite), received),
        refusal(Alert::DecodeError, "Finished has the wrong length"),
    )?;
    let key = finished_key(c, profile, suite, &progress.secret, &sender);
    let expected = verify_data(c, suite, &key, &progress.transcript);
    require(
        c.equal(received, &expected),
        refusal(Alert::DecryptError, "the peer's Finished is wrong"),
    )?;
    Ok(List::of(accept(SecretName::FinishedKey(sender), &key)))
}
