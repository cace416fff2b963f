//! The server's first flight.

use alloc::{boxed::Box, sync::Arc, vec, vec::Vec};

use rustls_pki_types::DnsName;
use sha2::{Digest as _, Sha256};

use super::Step;
use super::authenticate::{Finishing, WaitKemEncapsulation, challenge_client};
use super::negotiate::{Choices, Retry, no_certificate};
use crate::keys::{
    Digest, EarlySecret, HandshakeSecret, Side, Sizes, TrafficSecret, Transcript, hpke,
};
use crate::messages::{
    Answer, Certificate, CertificateRequest, ClientHello, EncryptedExtensions, Extension,
    ExtensionSet, KeyShare, Message,
};
use crate::peer_chain::Challenge;
use crate::provider::{Group, Purpose, SharedSecret, Suite};
use crate::session::Session;
use crate::{Alert, EarlyDataStatus, Error, Identity, NamedGroup, ServerConfig, Variant};

pub(super) fn on_client_hello(
    config: &ServerConfig,
    session: &mut Session,
    retry: Option<(Retry, Transcript)>,
    message: Message<'_>,
) -> Result<Step, Error> {
    let hello = message.parse(|body| ClientHello::parse(body, &config.common.profile))?;
    let choices = Choices::new(config, &hello)?;
    let suite = choices.suite;
    let (group, share) = match &retry {
        Some((retry, _)) => retry.check(config, &hello, &choices)?,
        None => choices.group(config)?,
    };
    session.client_random = *hello.random;
    let Some(share) = share else {
        return request_retry(config, session, &hello, (suite, group), message);
    };

    let (ciphertext, ss_e) = encapsulate(config, group, share)?;
    let stored = choices
        .stored
        .zip(hello.stored_key)
        .map(|(identity, offer)| {
            hpke::decapsulate(
                &config.common,
                identity.receiver(),
                offer.ciphertext,
                Side::Server,
            )
            .map(|ss_s| (identity, ss_s))
        });
    let stored = stored.transpose()?;

    let mut transcript = retry.map_or_else(
        || Transcript::new(suite.hash()),
        |(_, transcript)| transcript,
    );
    transcript.add(&config.common, message.bytes);
    session.negotiated.protocol = choices.protocol.map(Into::into);
    session.negotiated.server_name = hello
        .server_name
        .and_then(|name| DnsName::try_from(name).ok())
        .map(|name| name.to_owned());
    if hello.early_data() {
        session.early_data = EarlyDataStatus::Offered;
    }
    let covers_name =
        |identity: &Identity| hello.server_name.is_some_and(|name| identity.covers(name));
    let exchange = Exchange {
        transcript,
        suite,
        session_id: hello.session_id.to_vec(),
        group: group.name(),
        ciphertext,
        ss_e,
        certified: choices
            .certified
            .map(|identity| (identity.clone(), covers_name(identity))),
        unread_certificate: hello.early_auth(),
    };
    let Some((identity, ss_s)) = stored else {
        return exchange.answer_hello(config, session);
    };

    let early_keys_fit = hello.suites.iter().next() == Some(suite.name().0);
    let may_take_data = early_keys_fit && hello.early_data() && config.early_data.is_some();
    let mut step = StoredKeyHello {
        early: EarlySecret::new(session.keys(), suite, &ss_s),
        hello_hash: exchange.transcript.hash(),
        exchange,
        covers_name: covers_name(identity),
        early_auth: hello.early_auth(),
        replay_id: may_take_data.then(|| Sha256::digest(message.bytes).into()),
    };
    if hello.early_auth() && early_keys_fit && config.client_auth.verifier().is_some() {
        session.read_with(
            step.early
                .handshake_traffic(session.keys(), &step.hello_hash),
        );
        step.exchange.unread_certificate = false;
        return Ok(Step::WaitEarlyCertificate(Box::new(step)));
    }
    step.answer(config, session, None)
}

/// The server's key share, and SSe.
fn encapsulate(
    config: &ServerConfig,
    group: Group,
    share: &[u8],
) -> Result<(Vec<u8>, SharedSecret), Error> {
    let sizes = group.kem().sizes();
    let mut coins = config
        .provider
        .secret_random(Purpose::KeyShare, sizes.coins)?;
    if planted!(config.common, ReusedEphemeral) {
        coins.fill(7);
    }
    let mut ciphertext = vec![0; sizes.ciphertext];
    group
        .kem()
        .encapsulate(share, &coins, &mut ciphertext)
        .map(|ss_e| (ciphertext, ss_e))
}

/// S1R_request_retry.
fn request_retry(
    config: &ServerConfig,
    session: &mut Session,
    hello: &ClientHello<'_>,
    (suite, group): (Suite, Group),
    message: Message<'_>,
) -> Result<Step, Error> {
    let cookie = config
        .retry_cookie
        .then(|| config.provider.public_random(Purpose::Cookie))
        .transpose()?;
    let request = Answer {
        session_id: hello.session_id,
        suite: suite.name(),
    }
    .retry_request(group.name(), cookie.as_ref())?;
    session.send_unhashed(&request)?;
    if !hello.session_id.is_empty() {
        session.send_change_cipher_spec()?;
    }
    session.negotiated.retried = true;
    if hello.early_data() {
        session.early_data = EarlyDataStatus::Offered;
    }
    decline_early_records(session, hello.early_auth());
    let transcript = Transcript::after_retry(&config.common, suite.hash(), message.bytes, &request);
    Ok(Step::WaitSecondClientHello(
        Retry::new(hello, suite, group, cookie),
        transcript,
    ))
}

/// Arranges to skip whatever early records were announced and have not been accepted.
fn decline_early_records(session: &mut Session, unread_certificate: bool) {
    let unread_data = session.early_data == EarlyDataStatus::Offered;
    if unread_data {
        session.early_data = EarlyDataStatus::Rejected;
    }
    if unread_certificate || unread_data {
        session.skip_left = Some(session.common().limits.skipped_early_data);
    }
}

/// A finished key exchange, of which nothing has been sent yet.
struct Exchange {
    transcript: Transcript,
    suite: Suite,
    session_id: Vec<u8>,
    group: NamedGroup,
    ciphertext: Vec<u8>,
    ss_e: SharedSecret,
    /// The identity for a full handshake, and whether it covers the requested name.
    certified: Option<(Arc<Identity>, bool)>,
    unread_certificate: bool,
}

impl Exchange {
    /// S1_answer_hello: the full handshake, which is also the fallback from PDK.
    fn answer_hello(mut self, config: &ServerConfig, session: &mut Session) -> Result<Step, Error> {
        let (identity, covers_name) = self.certified.take().ok_or_else(no_certificate)?;
        session
            .outbox
            .reserve(self.ciphertext.len() + identity.certificate_message.len() + 384);
        let secret = HandshakeSecret::without_stored_key(session.keys(), self.suite, &self.ss_e);
        self.send_server_hello(config, session, ExtensionSet::default())?;
        let client_key = self.send_extensions(session, &secret, covers_name)?;
        session.read_with(client_key);

        let mut transcript = self.transcript;
        if let Some(verifier) = config.client_auth.verifier() {
            let request = CertificateRequest::encode(
                &config.common.profile,
                &config.provider.auth_kems,
                verifier.signature_schemes(),
            )?;
            session.send(&mut transcript, &request)?;
        }
        session.send(&mut transcript, &identity.certificate_message)?;
        Ok(Step::WaitKemEncapsulation(WaitKemEncapsulation {
            transcript,
            secret,
            identity,
        }))
    }

    fn send_server_hello(
        &mut self,
        config: &ServerConfig,
        session: &mut Session,
        accepted: ExtensionSet,
    ) -> Result<(), Error> {
        let random = config.provider.public_random(Purpose::HelloRandom)?;
        let answer = Answer {
            session_id: &self.session_id,
            suite: self.suite.name(),
        };
        let share = KeyShare {
            group: self.group,
            bytes: &self.ciphertext,
        };
        let hello = answer.server_hello(&config.common.profile, &random, share, accepted)?;
        session.send(&mut self.transcript, &hello)?;
        if !self.session_id.is_empty() && !session.negotiated.retried {
            session.send_change_cipher_spec()?;
        }
        session.negotiated.suite = Some(self.suite.name());
        session.negotiated.group = Some(self.group);
        Ok(())
    }

    /// Starts to encrypt, sends EncryptedExtensions, and returns the client's handshake key.
    fn send_extensions(
        &mut self,
        session: &mut Session,
        secret: &HandshakeSecret,
        covers_name: bool,
    ) -> Result<TrafficSecret, Error> {
        let traffic = secret.traffic(session.keys(), &self.transcript.hash());
        session.write_with(traffic.server);
        decline_early_records(session, self.unread_certificate);
        let early_data = session.early_data == EarlyDataStatus::Accepted
            && !session.common().profile.early_data_in_server_hello;
        let extensions = EncryptedExtensions::encode(
            covers_name,
            session.negotiated.protocol.as_deref(),
            early_data,
        )?;
        session.send(&mut self.transcript, &extensions)?;
        Ok(traffic.client)
    }
}

/// A ClientHello that encapsulates to one of our keys.
pub(super) struct StoredKeyHello {
    exchange: Exchange,
    early: EarlySecret,
    hello_hash: Digest,
    covers_name: bool,
    early_auth: bool,
    /// What the replay guard must find new, if 0-RTT data is otherwise acceptable.
    replay_id: Option<[u8; 32]>,
}

impl StoredKeyHello {
    /// A chain that we refuse is declined without an alert: the client may not need it.
    pub(super) fn on_early_certificate(
        mut self,
        config: &ServerConfig,
        session: &mut Session,
        message: Message<'_>,
    ) -> Result<Step, Error> {
        let certificate = Certificate::read(message)?;
        let challenge = match challenge_client(config, &certificate) {
            Err(error) if error.alert() == Some(Alert::INTERNAL_ERROR) => return Err(error),
            verdict => verdict.ok(),
        };
        if challenge.is_some() {
            self.exchange.transcript.add(&config.common, message.bytes);
        }
        self.answer(config, session, challenge)
    }

    /// S1P_answer_stored_key, unless we need a client certificate that we did not get.
    fn answer(
        self,
        config: &ServerConfig,
        session: &mut Session,
        challenge: Option<Challenge>,
    ) -> Result<Step, Error> {
        let Self {
            mut exchange,
            early,
            hello_hash,
            covers_name,
            early_auth,
            replay_id,
        } = self;
        if challenge.is_none() && config.client_auth.is_required() {
            return exchange.answer_hello(config, session);
        }
        let policy = config.early_data.as_ref().filter(|policy| {
            early_auth == challenge.is_some()
                && replay_id.is_some_and(|id| policy.guard().is_first_use(&id))
        });
        if let Some(policy) = policy {
            session.early_data = EarlyDataStatus::Accepted;
            session.early_data_left = policy.max_bytes();
            session.read_with(early.data_traffic(session.keys(), &hello_hash));
        }

        session.outbox.reserve(
            exchange.ciphertext.len()
                + challenge.as_ref().map_or(0, |sent| sent.message.len())
                + 384,
        );
        let secret = early.into_handshake(session.keys(), &exchange.ss_e);
        let accepted = ExtensionSet::default()
            .with(Extension::StoredAuthKey, true)
            .with(Extension::EarlyAuth, challenge.is_some())
            .with(Extension::EarlyData, policy.is_some());
        exchange.send_server_hello(config, session, accepted)?;
        let client_key = exchange.send_extensions(session, &secret, covers_name)?;
        let mut transcript = exchange.transcript;
        let main = secret.into_main(session.keys(), challenge.as_ref().map(|sent| &sent.secret));
        session.negotiated.variant = Some(if challenge.is_some() {
            Variant::PdkMutual
        } else {
            Variant::Pdk
        });
        if let Some(challenge) = challenge {
            session.negotiated.peer = challenge.peer;
            session.send(&mut transcript, &challenge.message)?;
        }
        session.send_finished(&main, &mut transcript)?;

        let finishing = Finishing {
            transcript,
            main,
            ours_is_due: false,
        };
        if policy.is_some() {
            return Ok(Step::WaitEndOfEarlyData(finishing, client_key));
        }
        session.read_with(client_key);
        Ok(Step::WaitFinished(finishing))
    }
}
