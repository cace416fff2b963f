//! One of our own implementations, on liboqs, as a subject.

use std::collections::BTreeMap;
use std::mem::take;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use kemtls::pki_types::ServerName;
use kemtls::{
    CommonConfig, Credential, EarlyDataStatus, Error, Event, Observer, Peer, Replayable, State,
};
use kemtls_core::SecretObserver;

use super::configure::{self, Identities};
use crate::difftest::protocol::{Greeting, Hex, Reply, Request, Session, Setup, Subject, VERSION};
use crate::implementation::{Connection, Implementation};
use crate::role::Role;

pub struct Builtin {
    pub greeting: Greeting,
    implementation: Implementation,
    identities: Identities,
    recorder: Arc<Recorder>,
    connection: Option<Connection>,
}

impl Builtin {
    pub fn new(implementation: Implementation, fixed_randomness: bool) -> Self {
        Self {
            greeting: Greeting {
                version: VERSION,
                roles: Role::BOTH.into(),
                fixed_randomness,
                key_schedule: false,
                capabilities: None,
            },
            implementation,
            identities: Identities::default(),
            recorder: Arc::default(),
            connection: None,
        }
    }

    fn start(&mut self, setup: &Setup) -> Result<Connection, Error> {
        self.recorder = Arc::default();
        let mut common = CommonConfig::default();
        common.profile = configure::profile(&setup.profile);
        common.observer = Some(self.recorder.clone());
        common.secret_observer = Some(self.recorder.clone());
        match (&setup.client, &setup.server) {
            (Some(own), _) => {
                let name = ServerName::try_from(own.server_name.clone())
                    .map_err(|error| Error::Config(error.to_string()))?;
                let config = configure::client(setup, own, &mut self.identities, common)?;
                self.implementation.client(config, name)
            }
            (_, Some(own)) => {
                let config = configure::server(setup, own, &mut self.identities, common)?;
                self.implementation.server(config)
            }
            _ => Err(Error::Config("start has neither client nor server".into())),
        }
    }

    fn answer(&mut self, request: &Request) -> Result<Reply, String> {
        if let Request::Start(setup) = request {
            self.connection = Some(
                self.start(setup)
                    .map_err(|error| format!("cannot start: {error}"))?,
            );
        }
        let connection = self
            .connection
            .as_mut()
            .ok_or("no connection has been started")?;
        let (mut done, mut exported) = (true, None);
        match request {
            Request::Start(_) => {}
            // A failure shows in the state.
            Request::Receive { bytes } => _ = connection.read_tls(bytes),
            Request::Write { bytes } => {
                done = match connection.write_early(bytes) {
                    Some(taken) => taken == Ok(bytes.len()),
                    None => connection.write_implicit(bytes) == Some(Ok(())),
                }
            }
            Request::KeyUpdate {
                request_update: true,
            } => done = connection.refresh_traffic_keys().is_ok(),
            Request::KeyUpdate {
                request_update: false,
            } => done = connection.refresh_write_key().is_ok(),
            Request::Export {
                label,
                context,
                length,
            } => {
                let mut output = vec![0; usize::from(*length)];
                done = connection
                    .export_keying_material(&mut output, label, Some(context))
                    .is_ok();
                exported = done.then(|| Hex::of(&output));
            }
            Request::Close => connection.send_close_notify(),
            Request::Hello { .. } | Request::KeySchedule(_) => {
                return Err("this is not a request to a connection".into());
            }
        }
        let Recorded { messages, secrets } = take(&mut *self.recorder.lock());
        Ok(Reply {
            refused: Some(!done),
            exported,
            messages: Some(messages),
            secrets,
            ..drain(connection)
        })
    }
}

fn drain(connection: &mut Connection) -> Reply {
    let early_data = connection
        .take_early_data()
        .map(Replayable::accept_replay_risk)
        .unwrap_or_default();
    Reply {
        wire: Hex(connection.take_tls().into()),
        state: Some(format!("{:?}", connection.state())),
        alert_sent: connection
            .error()
            .and_then(Error::alert)
            .map(|alert| alert.0),
        alert_received: connection.received_alert().map(|alert| alert.0),
        data: Some(Hex(connection.take_plaintext().into())),
        early_data: Some(Hex::of(&early_data)),
        peer_closed: Some(connection.peer_closed()),
        session: (connection.state() == State::Connected).then(|| Session {
            variant: connection
                .variant()
                .map(|variant| variant.to_string())
                .unwrap_or_default(),
            suite: connection.cipher_suite().map_or(0, |suite| suite.0),
            group: connection.group().map_or(0, |group| group.0),
            retried: connection.retried(),
            early_data_accepted: connection.early_data_status() == EarlyDataStatus::Accepted,
            protocol: connection.alpn_protocol().map(Hex::of),
            peer_certificate: match connection.peer() {
                Peer::Explicit(Credential::Chain([leaf, ..])) => Some(Hex::of(leaf)),
                _ => None,
            },
        }),
        ..Reply::default()
    }
}

impl Subject for Builtin {
    fn greeting(&self) -> &Greeting {
        &self.greeting
    }

    fn ask(&mut self, request: &Request) -> Result<Reply, String> {
        catch_unwind(AssertUnwindSafe(|| self.answer(request)))
            .unwrap_or_else(|_| Err("it panicked".into()))
    }
}

#[derive(Default)]
struct Recorded {
    messages: Vec<Hex>,
    secrets: BTreeMap<String, Hex>,
}

#[derive(Default)]
struct Recorder(Mutex<Recorded>);

impl Recorder {
    fn lock(&self) -> MutexGuard<'_, Recorded> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Observer for Recorder {
    fn observe(&self, event: Event<'_>) {
        if let Event::Sent { bytes, .. } = event {
            self.lock().messages.push(Hex::of(bytes));
        }
    }
}

impl SecretObserver for Recorder {
    fn secret(&self, name: &'static str, value: &[u8]) {
        self.lock().secrets.insert(name.into(), Hex::of(value));
    }
}
