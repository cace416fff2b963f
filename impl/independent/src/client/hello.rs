//! The client until it has the handshake keys.

use alloc::{boxed::Box, vec::Vec};

use rustls_pki_types::{DnsName, ServerName};

use super::Step;
use super::authenticate::{Encrypted, Pdk, reject_early_data};
use crate::error::{ensure, present};
use crate::keys::hpke::{self, Encapsulated};
use crate::keys::{EarlySecret, HandshakeSecret, Side, Sizes, Transcript};
use crate::messages::{
    Extension, ExtensionSet, KeyShare, LEGACY_VERSION, Message, Offer, ServerHello, StoredKeyOffer,
    TLS13,
};
use crate::provider::{DecapsulationKey, Group, Purpose, Suite};
use crate::session::{PeerCredential, Session};
use crate::{Alert, ClientConfig, EarlyDataStatus, Error, NamedGroup};

pub(super) struct WaitServerHello {
    /// The latest ClientHello. It cannot be hashed until the server has chosen the hash.
    hello: Vec<u8>,
    offered: ExtensionSet,
    session_id: Option<[u8; 32]>,
    share: Share,
    /// The encapsulation to the stored key, and SSs.
    stored: Option<Encapsulated>,
    /// After a HelloRetryRequest: its suite, and the transcript through it.
    retry: Option<(Suite, Box<Transcript>)>,
    change_cipher_spec_due: bool,
}

struct Share {
    group: NamedGroup,
    key: Box<dyn DecapsulationKey>,
}

impl Share {
    fn generate(config: &ClientConfig, group: Group, purpose: Purpose) -> Result<Self, Error> {
        let sizes = group.kem().sizes();
        Error::unless_within("the group's public key", sizes.public_key, u16::MAX.into())?;
        let mut seed = config.provider.secret_random(purpose, sizes.seed)?;
        if planted!(config.common, ReusedEphemeral) {
            seed.fill(7);
        }
        Ok(Self {
            group: group.name(),
            key: group.kem().generate(&seed)?,
        })
    }
}

fn illegal_unless(condition: bool, reason: &'static str) -> Result<(), Error> {
    ensure(condition, Alert::ILLEGAL_PARAMETER, reason)
}

impl WaitServerHello {
    /// C1_send_hello: ClientHello, and in PDK the early Certificate and the key for 0-RTT data.
    pub(super) fn send_hello(
        config: &ClientConfig,
        session: &mut Session,
        name: &ServerName<'_>,
    ) -> Result<Self, Error> {
        let provider = &config.provider;
        session.client_random = provider.public_random(Purpose::HelloRandom)?;
        let names_the_server = config.send_sni || config.stored_key.is_some();
        session.negotiated.server_name = indicated_name(name).filter(|_| names_the_server);
        let stored = config.stored_key.as_deref().map(|key| {
            let purpose = Purpose::StoredKeyEncapsulation;
            hpke::encapsulate(
                &config.common,
                provider,
                purpose,
                (
                    provider.auth_kem(key.scheme()).unwrap_or(key.kem()),
                    key.public_key(),
                ),
                Side::Server,
            )
        });
        let mut step = Self {
            hello: Vec::new(),
            offered: ExtensionSet::default(),
            session_id: config
                .middlebox_compat
                .then(|| provider.public_random(Purpose::SessionId))
                .transpose()?,
            share: Share::generate(config, provider.groups[0], Purpose::KeyShare)?,
            stored: stored.transpose()?,
            retry: None,
            change_cipher_spec_due: config.middlebox_compat,
        };
        step.compose(config, session, None)?;
        session.send_unhashed(&step.hello)?;
        step.send_early_flight(config, session)?;
        Ok(step)
    }

    fn compose(
        &mut self,
        config: &ClientConfig,
        session: &Session,
        cookie: Option<&[u8]>,
    ) -> Result<(), Error> {
        let stored_key =
            config
                .stored_key
                .as_deref()
                .zip(self.stored.as_ref())
                .map(|(key, stored)| StoredKeyOffer {
                    fingerprint: if planted!(config.common, FingerprintWithoutKey) {
                        &[0; 32]
                    } else {
                        key.fingerprint()
                    },
                    ciphertext: &stored.ciphertext,
                });
        let early = stored_key.is_some() && self.retry.is_none();
        let offer = Offer {
            config,
            random: &session.client_random,
            session_id: self.session_id(),
            server_name: session.negotiated.server_name.as_ref().map(AsRef::as_ref),
            cookie,
            share: KeyShare {
                group: self.share.group,
                bytes: self.share.key.public_key(),
            },
            stored_key,
            early_auth: early && config.early_auth && config.identity.is_some(),
            early_data: early && config.max_early_data > 0,
        };
        (self.hello, self.offered) = (offer.encode()?, offer.extensions());
        Ok(())
    }

    fn session_id(&self) -> &[u8] {
        self.session_id.as_ref().map_or(&[], |id| id)
    }

    fn send_early_flight(
        &mut self,
        config: &ClientConfig,
        session: &mut Session,
    ) -> Result<(), Error> {
        let Some(stored) = &self.stored else {
            return Ok(());
        };
        session.negotiated.peer = PeerCredential::StoredKey;
        let identity = config
            .identity
            .as_ref()
            .filter(|_| self.offered.contains(Extension::EarlyAuth));
        let early_data = self.offered.contains(Extension::EarlyData);
        if identity.is_none() && !early_data {
            return Ok(());
        }
        let suite = config.provider.suites[0];
        let early = EarlySecret::new(session.keys(), suite, &stored.secret);
        let hello_hash = suite.hash().digest(&self.hello);
        self.send_change_cipher_spec(session)?;
        if let Some(identity) = identity {
            if !planted!(config.common, PlaintextClientCertificate) {
                session.write_with(early.handshake_traffic(session.keys(), &hello_hash));
            }
            session.send_unhashed(&identity.certificate_message)?;
        }
        if early_data {
            session.write_with(early.data_traffic(session.keys(), &hello_hash));
            session.early_data = EarlyDataStatus::Offered;
            session.early_data_left = config.max_early_data;
        }
        Ok(())
    }

    fn send_change_cipher_spec(&mut self, session: &mut Session) -> Result<(), Error> {
        if core::mem::take(&mut self.change_cipher_spec_due) {
            session.send_change_cipher_spec()
        } else {
            Ok(())
        }
    }

    pub(super) fn on_server_hello(
        self,
        config: &ClientConfig,
        session: &mut Session,
        message: Message<'_>,
    ) -> Result<Step, Error> {
        let hello = message.parse(|body| ServerHello::parse(body, &config.common.profile))?;
        let suite = self.check_answer(config, &hello)?;
        if hello.is_retry {
            self.retry_hello(config, session, suite, &hello, message)
        } else {
            self.start_encryption(config, session, suite, &hello, message)
        }
    }

    /// The checks that ServerHello and HelloRetryRequest share.
    fn check_answer(&self, config: &ClientConfig, hello: &ServerHello<'_>) -> Result<Suite, Error> {
        let first_retry = !hello.is_retry || self.retry.is_none();
        ensure(
            first_retry,
            Alert::UNEXPECTED_MESSAGE,
            "the server sent a second HelloRetryRequest",
        )?;
        hello.seen.check_unique(&config.common)?;
        let version = hello.version.ok_or(Error::PeerNotKemtls {
            alert: Some(Alert::PROTOCOL_VERSION),
            reason: "it chose a version before TLS 1.3",
        })?;
        ensure(
            hello.legacy_version == LEGACY_VERSION,
            Alert::PROTOCOL_VERSION,
            "the server's legacy_version is not 0x0303",
        )?;
        illegal_unless(
            version == TLS13,
            "the server chose a version that we did not offer",
        )?;
        let echoed = hello.session_id == self.session_id() || planted!(config.common, AnySessionId);
        illegal_unless(echoed, "the server did not echo our session id")?;
        let suite = config.provider.suite(hello.suite);
        let suite = present(
            suite,
            Alert::ILLEGAL_PARAMETER,
            "the server chose a cipher suite that we did not offer",
        )?;
        let kept = self
            .retry
            .as_ref()
            .is_none_or(|(first, _)| first.name() == suite.name());
        illegal_unless(
            kept,
            "the server changed its cipher suite after HelloRetryRequest",
        )?;
        illegal_unless(hello.compression == 0, "the server chose compression")?;
        hello.seen.check_answers(
            &config.common,
            self.offered.with(Extension::Cookie, hello.is_retry),
        )?;
        Ok(suite)
    }

    /// C1R_retry_hello: the second ClientHello, with no early flight.
    fn retry_hello(
        mut self,
        config: &ClientConfig,
        session: &mut Session,
        suite: Suite,
        retry: &ServerHello<'_>,
        message: Message<'_>,
    ) -> Result<Step, Error> {
        illegal_unless(
            retry.retry_group.is_some() || retry.cookie.is_some(),
            "HelloRetryRequest asks for no change",
        )?;
        if let Some(name) = retry.retry_group {
            let group = config
                .provider
                .group(name)
                .filter(|_| name != self.share.group);
            let group = present(
                group,
                Alert::ILLEGAL_PARAMETER,
                "HelloRetryRequest names a group that it may not",
            )?;
            self.share = Share::generate(config, group, Purpose::RetryKeyShare)?;
        }
        let transcript =
            Transcript::after_retry(&config.common, suite.hash(), &self.hello, message.bytes);
        self.retry = Some((suite, Box::new(transcript)));
        self.compose(config, session, retry.cookie)?;

        session.negotiated.retried = true;
        reject_early_data(session);
        session.write_key = None;
        self.send_change_cipher_spec(session)?;
        session.send_unhashed(&self.hello)?;
        Ok(Step::WaitServerHello(self))
    }

    /// The start of C2_encapsulate_to_server or C2P_confirm_server: ServerHello says which.
    fn start_encryption(
        mut self,
        config: &ClientConfig,
        session: &mut Session,
        suite: Suite,
        hello: &ServerHello<'_>,
        message: Message<'_>,
    ) -> Result<Step, Error> {
        let share = present(
            hello.share,
            Alert::MISSING_EXTENSION,
            "ServerHello has no key share",
        )?;
        illegal_unless(
            share.group == self.share.group,
            "the server's key share is for another group",
        )?;
        let stored = self
            .stored
            .take()
            .filter(|_| hello.seen.contains(Extension::StoredAuthKey));
        let early_keys_fit = stored.is_some() && suite.name() == config.provider.suites[0].name();
        let early_auth = hello.seen.contains(Extension::EarlyAuth);
        illegal_unless(
            !early_auth || early_keys_fit,
            "the server accepted early_auth without its key",
        )?;
        let may_accept_data =
            early_keys_fit && early_auth == self.offered.contains(Extension::EarlyAuth);
        let accepted_data = hello.seen.contains(Extension::EarlyData);
        let ss_e = self.share.key.decapsulate(share.bytes)?;

        let identity = config.identity.clone().filter(|_| early_auth);
        let mut transcript = self
            .retry
            .take()
            .map_or_else(|| Transcript::new(suite.hash()), |(_, retried)| *retried);
        transcript.add(&config.common, &self.hello);
        if let Some(identity) = &identity {
            transcript.add(&config.common, &identity.certificate_message);
        }
        transcript.add(&config.common, message.bytes);

        let keys = session.keys();
        let secret = match &stored {
            Some(stored) => {
                EarlySecret::new(keys, suite, &stored.secret).into_handshake(keys, &ss_e)
            }
            None => HandshakeSecret::without_stored_key(keys, suite, &ss_e),
        };
        let traffic = secret.traffic(keys, &transcript.hash());
        self.send_change_cipher_spec(session)?;
        session.read_with(traffic.server);
        session.negotiated.suite = Some(suite.name());
        session.negotiated.group = Some(share.group);

        if stored.is_none() {
            session.negotiated.peer = PeerCredential::None;
            reject_early_data(session);
        }
        // Until EncryptedExtensions decides on 0-RTT data, the early key stays in use.
        let mut handshake_key = Some(traffic.client);
        if let Some(key) = handshake_key.take_if(|_| session.early_data != EarlyDataStatus::Offered)
        {
            session.write_with(key);
        }
        let pdk = stored.map(|_| Pdk {
            identity,
            handshake_key,
            may_accept_data,
        });
        Ok(Step::WaitEncryptedExtensions(Encrypted {
            transcript,
            secret,
            offered: self.offered,
            accepted_data,
            pdk,
        }))
    }
}

/// `server_name` carries no address and no trailing dot (RFC 6066, section 3).
fn indicated_name(name: &ServerName<'_>) -> Option<DnsName<'static>> {
    let ServerName::DnsName(name) = name else {
        return None;
    };
    DnsName::try_from(name.as_ref().trim_end_matches('.'))
        .ok()
        .map(|name| name.to_owned())
}
