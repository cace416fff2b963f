//! The client from EncryptedExtensions to the server's Finished.

use alloc::sync::Arc;

use rustls_pki_types::ServerName;

use super::Step;
use crate::error::{ensure, present};
use crate::keys::{
    AuthenticatedSecret, HandshakeSecret, MainSecret, Side, TrafficSecret, Transcript, hpke,
};
use crate::messages::{
    Certificate, CertificateRequest, END_OF_EARLY_DATA_MESSAGE, EncryptedExtensions, Extension,
    ExtensionSet, KemEncapsulation, Message,
};
use crate::peer_chain::challenge;
use crate::provider::SharedSecret;
use crate::session::Session;
use crate::{Alert, ClientConfig, EarlyDataStatus, Error, Identity, Variant};

pub(super) struct Encrypted {
    pub(super) transcript: Transcript,
    pub(super) secret: HandshakeSecret,
    pub(super) offered: ExtensionSet,
    /// Under a profile that acknowledges `early_data` in ServerHello.
    pub(super) accepted_data: bool,
    pub(super) pdk: Option<Pdk>,
}

/// The server accepted our stored key.
pub(super) struct Pdk {
    /// Our identity, if the server accepted the early Certificate too.
    pub(super) identity: Option<Arc<Identity>>,
    /// `c hs traffic`, held back while we may be writing 0-RTT data.
    pub(super) handshake_key: Option<TrafficSecret>,
    pub(super) may_accept_data: bool,
}

impl Encrypted {
    pub(super) fn on_extensions(
        self,
        config: &ClientConfig,
        session: &mut Session,
        message: Message<'_>,
    ) -> Result<Step, Error> {
        let Self {
            mut transcript,
            secret,
            offered,
            accepted_data,
            pdk,
        } = self;
        let extensions =
            message.parse(|body| EncryptedExtensions::parse(body, &config.common.profile))?;
        extensions.seen.check_unique(&config.common)?;
        extensions.seen.check_answers(&config.common, offered)?;
        let ours = |chosen: &[u8]| config.alpn_protocols.iter().any(|name| name == chosen);
        ensure(
            extensions.protocol.is_none_or(ours),
            Alert::ILLEGAL_PARAMETER,
            "the server chose a protocol that we did not offer",
        )?;
        let early_data = accepted_data || extensions.seen.contains(Extension::EarlyData);
        let possible = pdk.as_ref().is_some_and(|pdk| pdk.may_accept_data);
        ensure(
            !early_data || possible,
            Alert::ILLEGAL_PARAMETER,
            "the server accepted 0-RTT data that it may not",
        )?;

        transcript.add(&config.common, message.bytes);
        session.negotiated.protocol = extensions.protocol.map(Into::into);
        let Some(Pdk {
            identity,
            mut handshake_key,
            ..
        }) = pdk
        else {
            return Ok(Step::WaitCertificateOrRequest(WaitCertificate {
                transcript,
                secret,
                answer: Answer::NotAsked,
            }));
        };
        if early_data {
            session.early_data = EarlyDataStatus::Accepted;
        } else if let Some(key) = handshake_key.take() {
            reject_early_data(session);
            session.write_with(key);
        }
        Ok(match identity {
            Some(identity) => Step::WaitKemEncapsulationPdk(MutualPdk {
                transcript,
                secret,
                identity,
                handshake_key,
            }),
            None => {
                session.negotiated.variant = Some(Variant::Pdk);
                let main = secret.into_main(session.keys(), None);
                Step::WaitFinished(Finishing {
                    transcript,
                    main,
                    ours: OurFinished::Due { handshake_key },
                })
            }
        })
    }
}

pub(super) struct WaitCertificate {
    transcript: Transcript,
    secret: HandshakeSecret,
    answer: Answer,
}

/// What we say to CertificateRequest.
enum Answer {
    NotAsked,
    EmptyChain,
    Chain(Arc<Identity>),
}

impl WaitCertificate {
    pub(super) fn on_request(
        mut self,
        config: &ClientConfig,
        message: Message<'_>,
    ) -> Result<Step, Error> {
        let request =
            message.parse(|body| CertificateRequest::parse(body, &config.common.profile))?;
        request.seen.check_unique(&config.common)?;
        ensure(
            request.context.is_empty(),
            Alert::ILLEGAL_PARAMETER,
            "CertificateRequest has a request context",
        )?;
        request.seen.check_placement()?;
        let schemes = present(
            request.schemes,
            Alert::MISSING_EXTENSION,
            "CertificateRequest has no signature_algorithms",
        )?;

        self.transcript.add(&config.common, message.bytes);
        let identity = config.identity.clone().filter(|identity| {
            schemes.contains(config.common.profile.code_point(identity.scheme()))
        });
        self.answer = identity.map_or(Answer::EmptyChain, Answer::Chain);
        Ok(Step::WaitCertificate(self))
    }

    /// C2_encapsulate_to_server, and C3_send_finished too unless we present a chain.
    pub(super) fn on_certificate(
        self,
        config: &ClientConfig,
        session: &mut Session,
        name: &ServerName<'_>,
        message: Message<'_>,
    ) -> Result<Step, Error> {
        let Self {
            mut transcript,
            secret,
            answer,
        } = self;
        let certificate = Certificate::read(message)?;
        let challenge = challenge(
            (&config.common, &config.provider),
            &certificate,
            Side::Server,
            |leaf, rest| config.verifier.verify_server_cert(leaf, rest, name),
        )?;

        transcript.add(&config.common, message.bytes);
        session.negotiated.peer = challenge.peer;
        session.outbox.reserve(challenge.message.len() + 128);
        session.send(&mut transcript, &challenge.message)?;
        let secret = secret.into_authenticated(session.keys(), &challenge.secret);
        let traffic = secret.traffic(session.keys(), &transcript.hash());
        session.read_with(traffic.server);
        session.write_with(traffic.client);

        match answer {
            Answer::NotAsked => {}
            Answer::EmptyChain => session.send(&mut transcript, Certificate::EMPTY)?,
            Answer::Chain(identity) => {
                let hidden = session
                    .write_key
                    .take_if(|_| planted!(config.common, PlaintextClientCertificate));
                session.send(&mut transcript, &identity.certificate_message)?;
                session.write_key = session.write_key.take().or(hidden);
                return Ok(Step::WaitKemEncapsulation(MutualFull {
                    transcript,
                    secret,
                    identity,
                }));
            }
        }
        send_finished(session, transcript, secret, None)
    }
}

/// C3_send_finished. Data may follow it, to a server that is only implicitly authenticated.
fn send_finished(
    session: &mut Session,
    mut transcript: Transcript,
    secret: AuthenticatedSecret,
    ss_c: Option<&SharedSecret>,
) -> Result<Step, Error> {
    session.negotiated.variant = Some(if ss_c.is_some() {
        Variant::KemtlsMutual
    } else {
        Variant::Kemtls
    });
    let main = secret.into_main(session.keys(), ss_c);
    session.send_finished(&main, &mut transcript)?;
    Ok(Step::WaitFinished(Finishing {
        transcript,
        main,
        ours: OurFinished::Sent,
    }))
}

/// Reads the server's KEMEncapsulation, and returns SSc.
fn decapsulate(
    session: &Session,
    transcript: &mut Transcript,
    identity: &Identity,
    message: Message<'_>,
) -> Result<SharedSecret, Error> {
    let config = session.common();
    let encapsulation = KemEncapsulation::read(message, config)?;
    transcript.add(config, message.bytes);
    hpke::decapsulate(
        config,
        identity.receiver(),
        encapsulation.ciphertext,
        Side::Client,
    )
}

pub(super) struct MutualFull {
    transcript: Transcript,
    secret: AuthenticatedSecret,
    identity: Arc<Identity>,
}

impl MutualFull {
    pub(super) fn on_encapsulation(
        mut self,
        session: &mut Session,
        message: Message<'_>,
    ) -> Result<Step, Error> {
        let ss_c = decapsulate(session, &mut self.transcript, &self.identity, message)?;
        send_finished(session, self.transcript, self.secret, Some(&ss_c))
    }
}

pub(super) struct MutualPdk {
    transcript: Transcript,
    secret: HandshakeSecret,
    identity: Arc<Identity>,
    handshake_key: Option<TrafficSecret>,
}

impl MutualPdk {
    pub(super) fn on_encapsulation(
        self,
        session: &mut Session,
        message: Message<'_>,
    ) -> Result<Step, Error> {
        let Self {
            mut transcript,
            secret,
            identity,
            handshake_key,
        } = self;
        let ss_c = decapsulate(session, &mut transcript, &identity, message)?;
        session.negotiated.variant = Some(Variant::PdkMutual);
        let main = secret.into_main(session.keys(), Some(&ss_c));
        Ok(Step::WaitFinished(Finishing {
            transcript,
            main,
            ours: OurFinished::Due { handshake_key },
        }))
    }
}

pub(super) struct Finishing {
    transcript: Transcript,
    main: MainSecret,
    ours: OurFinished,
}

enum OurFinished {
    Sent,
    /// PDK: it follows the server's. A key is still held back if 0-RTT data was accepted.
    Due {
        handshake_key: Option<TrafficSecret>,
    },
}

impl Finishing {
    /// C4_confirm_server, or in PDK C2P_confirm_server: the server becomes explicitly authenticated.
    pub(super) fn on_finished(
        self,
        session: &mut Session,
        message: Message<'_>,
    ) -> Result<Step, Error> {
        let Self {
            mut transcript,
            main,
            ours,
        } = self;
        session.receive_finished(&main, &mut transcript, message)?;
        if let OurFinished::Due { handshake_key } = ours {
            if let Some(key) = handshake_key {
                session.send(&mut transcript, END_OF_EARLY_DATA_MESSAGE)?;
                session.write_with(key);
            }
            session.send_finished(&main, &mut transcript)?;
        }
        main.close(session.keys(), || transcript.hash());
        Ok(Step::Connected)
    }
}

pub(super) fn reject_early_data(session: &mut Session) {
    if session.early_data == EarlyDataStatus::Offered {
        session.early_data = EarlyDataStatus::Rejected;
    }
}
