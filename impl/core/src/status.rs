//! What a connection tells its user, read off the specification's state. It outlives a failure.

use kemtls_api::pki_types::DnsName;
use kemtls_api::{CipherSuite, EarlyDataStatus, NamedGroup, State, Variant};
use kemtls_spec::base::bytes::Bytes;
use kemtls_spec::endpoint::Phase;
use kemtls_spec::extension::{EARLY_DATA, has, host_name};
use kemtls_spec::handshake::Session;
use kemtls_spec::{client, server};

use crate::value::{Chain, Value};

/// Whose key we encapsulated to.
pub(crate) enum PeerCredential {
    None,
    StoredKey,
    Chain(Chain),
}

pub(crate) struct Status {
    pub(crate) state: State,
    pub(crate) suite: Option<CipherSuite>,
    pub(crate) group: Option<NamedGroup>,
    pub(crate) protocol: Option<Bytes>,
    server_name: Option<Bytes>,
    pub(crate) variant: Option<Variant>,
    pub(crate) peer: PeerCredential,
    pub(crate) retried: bool,
    pub(crate) early_data: EarlyDataStatus,
    pub(crate) peer_closed: bool,
}

impl Status {
    pub(crate) fn new() -> Self {
        Self {
            state: State::WaitClientHello,
            suite: None,
            group: None,
            protocol: None,
            server_name: None,
            variant: None,
            peer: PeerCredential::None,
            retried: false,
            early_data: EarlyDataStatus::NotOffered,
            peer_closed: false,
        }
    }

    pub(crate) fn server_name(&self) -> Option<&str> {
        let name = str::from_utf8(self.server_name.as_ref()?).ok()?;
        DnsName::try_from(name).is_ok().then_some(name)
    }

    pub(crate) fn follow(&mut self, phase: &Phase<Value>) {
        match phase {
            Phase::Client(inputs, state) => self.follow_client(&inputs.config, state),
            Phase::Server(_, state) => self.follow_server(state),
            Phase::Connected(connection) => self.enter(State::Connected, &connection.session),
            Phase::Failed(_) => {
                if self.state != State::Connected {
                    self.peer = PeerCredential::None;
                }
                self.state = State::Failed;
            }
        }
    }

    fn follow_client(&mut self, config: &client::Config<Value>, state: &client::State<Value>) {
        use client::State::*;
        match state {
            WaitServerHello(offer) => {
                self.state = State::WaitServerHello;
                self.retried = offer.retry.is_some();
                self.settle_early_data(offer.early_data, false, offer.early_data);
                if client::offer::names_the_server(config) {
                    self.server_name = config.server_name.to_bytes();
                }
                if offer.stored.is_some() {
                    self.peer = PeerCredential::StoredKey;
                }
            }
            WaitEncryptedExtensions(progress, expectation) => {
                if !progress.session.stored_key_accepted {
                    self.peer = PeerCredential::None;
                }
                self.enter(State::WaitEncryptedExtensions, &progress.session);
                self.settle_early_data(false, false, expectation.writing_early_data);
            }
            WaitCertificateOrRequest(progress) => {
                self.enter(State::WaitCertificateOrRequest, &progress.session)
            }
            WaitCertificate(progress, _) => self.enter(State::WaitCertificate, &progress.session),
            WaitKemEncapsulation(progress) => {
                self.enter(State::WaitKemEncapsulation, &progress.session)
            }
            WaitFinished(progress) => self.enter(State::WaitFinished, &progress.session),
            // These are phases of their own.
            Connected(_) | Failed(_) => {}
        }
    }

    fn follow_server(&mut self, state: &server::State<Value>) {
        use server::State::*;
        match state {
            WaitSecondClientHello(retry) => {
                (self.state, self.retried) = (State::WaitSecondClientHello, true);
                self.settle_early_data(
                    has(&retry.first_hello.extensions, EARLY_DATA),
                    false,
                    false,
                );
            }
            WaitEarlyCertificate(pending, _) => {
                self.state = State::WaitEarlyCertificate;
                self.server_name = host_name(&pending.hello.extensions).and_then(Value::to_bytes);
                self.protocol = pending.choice.protocol.as_ref().and_then(Value::to_bytes);
                let offered = has(&pending.hello.extensions, EARLY_DATA);
                self.settle_early_data(offered, false, offered);
            }
            WaitKemEncapsulation(progress, _) => {
                self.enter(State::WaitKemEncapsulation, &progress.session)
            }
            WaitCertificate(progress) => self.enter(State::WaitCertificate, &progress.session),
            WaitEndOfEarlyData(progress, _) => {
                self.enter(State::WaitEndOfEarlyData, &progress.session)
            }
            WaitFinished(progress, _) => self.enter(State::WaitFinished, &progress.session),
            WaitClientHello | Connected(_) | Failed(_) => {}
        }
    }

    /// An offer in a first ClientHello still counts after a retry.
    fn settle_early_data(&mut self, offered: bool, accepted: bool, undecided: bool) {
        self.early_data = match offered || self.early_data != EarlyDataStatus::NotOffered {
            false => EarlyDataStatus::NotOffered,
            true if undecided => EarlyDataStatus::Offered,
            true if accepted => EarlyDataStatus::Accepted,
            true => EarlyDataStatus::Rejected,
        };
    }

    fn enter(&mut self, state: State, session: &Session<Value>) {
        self.state = state;
        self.suite = Some(CipherSuite(session.suite));
        self.group = Some(NamedGroup(session.group));
        self.protocol = session.protocol.as_ref().and_then(Value::to_bytes);
        self.server_name = session.server_name.as_ref().and_then(Value::to_bytes);
        self.retried = session.retried;
        self.settle_early_data(
            session.early_data_offered,
            session.early_data_accepted,
            false,
        );
        if let Some(leaf) = session.peer_chain.0.first()
            && let Value::PeerCertificate(chain, _) = &leaf.certificate
        {
            self.peer = PeerCredential::Chain(chain.clone());
        }
        if matches!(
            state,
            State::WaitEndOfEarlyData | State::WaitFinished | State::Connected
        ) {
            self.variant = Some(
                match (session.stored_key_accepted, session.client_authenticated) {
                    (false, false) => Variant::Kemtls,
                    (false, true) => Variant::KemtlsMutual,
                    (true, false) => Variant::Pdk,
                    (true, true) => Variant::PdkMutual,
                },
            );
        }
    }
}
