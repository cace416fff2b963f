//! The server from its first flight to the client's Finished.

use alloc::sync::Arc;

use super::Step;
use crate::error::{ensure, present};
use crate::keys::{
    AuthenticatedSecret, HandshakeSecret, MainSecret, Side, TrafficSecret, Transcript, hpke,
};
use crate::messages::{Certificate, KemEncapsulation, Message};
use crate::peer_chain::{Challenge, challenge};
use crate::provider::SharedSecret;
use crate::session::Session;
use crate::{Alert, Error, Identity, ServerConfig, Variant};

pub(super) struct WaitKemEncapsulation {
    pub(super) transcript: Transcript,
    pub(super) secret: HandshakeSecret,
    pub(super) identity: Arc<Identity>,
}

impl WaitKemEncapsulation {
    /// S2_decapsulate.
    pub(super) fn on_encapsulation(
        self,
        config: &ServerConfig,
        session: &mut Session,
        message: Message<'_>,
    ) -> Result<Step, Error> {
        let Self {
            mut transcript,
            secret,
            identity,
        } = self;
        let encapsulation = KemEncapsulation::read(message, &config.common)?;
        let ss_s = hpke::decapsulate(
            &config.common,
            identity.receiver(),
            encapsulation.ciphertext,
            Side::Server,
        )?;

        transcript.add(&config.common, message.bytes);
        let secret = secret.into_authenticated(session.keys(), &ss_s);
        let traffic = secret.traffic(session.keys(), &transcript.hash());
        session.read_with(traffic.client);
        session.write_with(traffic.server);
        let step = WaitCertificate { transcript, secret };
        Ok(if config.client_auth.verifier().is_some() {
            Step::WaitCertificate(step)
        } else {
            step.await_finished(session, None)
        })
    }
}

pub(super) struct WaitCertificate {
    transcript: Transcript,
    secret: AuthenticatedSecret,
}

impl WaitCertificate {
    /// S3_encapsulate_to_client.
    pub(super) fn on_certificate(
        mut self,
        config: &ServerConfig,
        session: &mut Session,
        message: Message<'_>,
    ) -> Result<Step, Error> {
        let certificate = Certificate::read(message)?;
        self.transcript.add(&config.common, message.bytes);
        if certificate.is_empty() {
            let optional =
                !config.client_auth.is_required() || planted!(config.common, AnonymousClient);
            ensure(
                optional,
                Alert::CERTIFICATE_REQUIRED,
                "the client has no certificate that we accept",
            )?;
            return Ok(self.await_finished(session, None));
        }
        let challenge = challenge_client(config, &certificate)?;
        session.negotiated.peer = challenge.peer;
        session.send(&mut self.transcript, &challenge.message)?;
        Ok(self.await_finished(session, Some(&challenge.secret)))
    }

    fn await_finished(self, session: &mut Session, ss_c: Option<&SharedSecret>) -> Step {
        session.negotiated.variant = Some(if ss_c.is_some() {
            Variant::KemtlsMutual
        } else {
            Variant::Kemtls
        });
        let main = self.secret.into_main(session.keys(), ss_c);
        Step::WaitFinished(Finishing {
            transcript: self.transcript,
            main,
            ours_is_due: true,
        })
    }
}

pub(super) fn challenge_client(
    config: &ServerConfig,
    certificate: &Certificate<'_>,
) -> Result<Challenge, Error> {
    let verifier = present(
        config.client_auth.verifier(),
        Alert::UNEXPECTED_MESSAGE,
        "we asked for no certificate",
    )?;
    challenge(
        (&config.common, &config.provider),
        certificate,
        Side::Client,
        |leaf, rest| verifier.verify_client_cert(leaf, rest),
    )
}

pub(super) struct Finishing {
    pub(super) transcript: Transcript,
    pub(super) main: MainSecret,
    /// In a full handshake the server finishes last.
    pub(super) ours_is_due: bool,
}

impl Finishing {
    pub(super) fn on_end_of_early_data(
        mut self,
        session: &mut Session,
        handshake_key: TrafficSecret,
        message: Message<'_>,
    ) -> Result<Step, Error> {
        message.parse(|_| Ok(()))?;
        self.transcript.add(session.common(), message.bytes);
        session.read_with(handshake_key);
        Ok(Step::WaitFinished(self))
    }

    /// S4_confirm_client, or in PDK S2P_confirm_client: a client with a certificate becomes
    /// explicitly authenticated.
    pub(super) fn on_finished(
        self,
        session: &mut Session,
        message: Message<'_>,
    ) -> Result<Step, Error> {
        let Self {
            mut transcript,
            main,
            ours_is_due,
        } = self;
        session.receive_finished(&main, &mut transcript, message)?;
        if ours_is_due {
            session.send_finished(&main, &mut transcript)?;
        }
        main.close(session.keys(), || transcript.hash());
        Ok(Step::Connected)
    }
}
