//! Drives the real implementation through a prover's recorded trace.

use std::collections::BTreeMap;
use std::path::Path;
use std::sync::{Arc, Mutex};

use kemtls::pki_types::ServerName;
use kemtls::{
    ClientConfig, ClientConnection, Connection, Event, Observer, ServerConfig, ServerConnection,
};
use kemtls_evidence::{Origin, Project, Trace, Verdict, recorded};

pub const DATA: &[u8] = b"transfer 100";

/// Each prover's trace of an attack.
pub fn traces(id: &str) -> Vec<Trace> {
    let project = Project::at(&Path::new(env!("CARGO_MANIFEST_DIR")).join("../..")).unwrap();
    let status = recorded(&project, &project.ledger().unwrap().select(id).unwrap())
        .unwrap()
        .remove(0);
    assert!(
        !status.results.is_empty()
            && status
                .results
                .iter()
                .all(|result| result.is(Verdict::Attack))
    );
    status
        .results
        .into_iter()
        .filter(|result| result.prover != kemtls_evidence::Prover::Lean)
        .map(|result| result.trace.unwrap())
        .collect()
}

/// The handshake messages of one session, as "sent Name" or "received Name", with their sizes.
#[derive(Default)]
pub struct Log(Mutex<Vec<(String, usize)>>);

impl Observer for Log {
    fn observe(&self, event: Event<'_>) {
        let entry = match event {
            Event::Sent { name, bytes, .. } => (format!("sent {name}"), bytes.len()),
            Event::Received { name, bytes, .. } => (format!("received {name}"), bytes.len()),
            _ => return,
        };
        self.0.lock().unwrap().push(entry);
    }
}

pub struct Session {
    pub is_client: bool,
    pub connection: Connection,
    /// All that it has put on the wire.
    pub wire: Vec<u8>,
    log: Arc<Log>,
    /// How much of each other session's output it has been given.
    delivered: BTreeMap<String, usize>,
    wrote_data: bool,
}

impl Session {
    pub fn size_of(&self, entry: &str) -> Option<usize> {
        self.log
            .0
            .lock()
            .unwrap()
            .iter()
            .find(|(logged, _)| logged == entry)
            .map(|(_, size)| *size)
    }

    /// A client writes its data at the first chance, as in the models.
    fn flush(&mut self) {
        if let (true, false, Some(mut writer)) = (
            self.is_client,
            self.wrote_data,
            self.connection.implicit_writer(),
        ) {
            writer.write(DATA).unwrap();
            self.wrote_data = true;
        }
        let pending = self.connection.pending_tls().to_vec();
        self.connection.consume_tls(pending.len());
        self.wire.extend(pending);
    }
}

/// Answers what a session has sent, in place of an honest peer.
pub type Forger<'a> = dyn FnMut(&[u8]) -> Vec<u8> + 'a;

pub struct Parties<'a> {
    pub client: ClientConfig,
    pub server_name: &'static str,
    /// Called for each server session.
    pub server: &'a dyn Fn() -> ServerConfig,
}

#[derive(Default)]
pub struct Replay {
    sessions: BTreeMap<String, Session>,
    /// How much the clients had sent when the trace first revealed a long-term key.
    pub wire_at_reveal: Option<Vec<u8>>,
}

impl Replay {
    /// Starts a real connection for each session of the trace, and moves bytes only where a step reads.
    ///
    /// An input that the attacker put together comes from `forger` or, without one, is the honest
    /// peer's output: the provers also count re-packed records as the attacker's.
    pub fn run(trace: &Trace, parties: &Parties, forger: Option<&mut Forger>) -> Self {
        Self::attempt(trace, parties, forger).unwrap()
    }

    /// An error names the step at which a party refuses.
    pub fn attempt(
        trace: &Trace,
        parties: &Parties,
        mut forger: Option<&mut Forger>,
    ) -> Result<Self, String> {
        let mut replay = Self::default();
        for step in &trace.steps {
            if step
                .name
                .to_lowercase()
                .replace('_', "")
                .starts_with("reveallongterm")
                && replay.wire_at_reveal.is_none()
            {
                replay.wire_at_reveal = Some(
                    replay
                        .clients()
                        .flat_map(|client| client.wire.clone())
                        .collect(),
                );
            }
            if !step.is_protocol() {
                continue;
            }
            let is_client = step.name.starts_with('C');
            let mut session = replay
                .sessions
                .remove(&step.subject)
                .unwrap_or_else(|| start(parties, is_client));
            // What a client reads before its hello is the certificate that it stores.
            for origin in step.inputs.iter().filter(|_| step.name != "C1_send_hello") {
                let sender = match *origin {
                    Origin::Step(index) if trace.steps[index].is_protocol() => {
                        Some(&trace.steps[index].subject)
                    }
                    _ if forger.is_some() => None,
                    _ => replay
                        .sessions
                        .iter()
                        .find(|(_, other)| other.is_client != is_client)
                        .map(|(name, _)| name),
                };
                let bytes = match (sender, &mut forger) {
                    (Some(sender), _) => {
                        let wire = &replay.sessions[sender].wire;
                        wire[session
                            .delivered
                            .insert(sender.clone(), wire.len())
                            .unwrap_or(0)..]
                            .to_vec()
                    }
                    (None, Some(forger)) => forger(&session.wire),
                    (None, None) => panic!("{} reads what nobody sent", step.name),
                };
                session
                    .connection
                    .read_tls(&bytes)
                    .map_err(|error| format!("{}: {error}", step.name))?;
                session.flush();
            }
            replay.sessions.insert(step.subject.clone(), session);
        }
        Ok(replay)
    }

    pub fn clients(&self) -> impl Iterator<Item = &Session> {
        self.sessions.values().filter(|session| session.is_client)
    }

    pub fn only_client(&self) -> &Session {
        assert_eq!(self.clients().count(), 1);
        self.clients().next().unwrap()
    }

    pub fn servers(&mut self) -> Vec<&mut Session> {
        self.sessions
            .values_mut()
            .filter(|session| !session.is_client)
            .collect()
    }
}

fn start(parties: &Parties, is_client: bool) -> Session {
    let log = Arc::new(Log::default());
    let mut wrote_data = false;
    let connection = if is_client {
        let mut config = parties.client.clone();
        config.common.observer = Some(log.clone());
        let mut client = ClientConnection::new(
            Arc::new(config),
            ServerName::try_from(parties.server_name).unwrap(),
        )
        .unwrap();
        if let Some(mut early) = client.early_data() {
            wrote_data = early.write_replayable(DATA).unwrap() == DATA.len();
        }
        client.into()
    } else {
        let mut config = (parties.server)();
        config.common.observer = Some(log.clone());
        ServerConnection::new(Arc::new(config)).unwrap().into()
    };
    let mut session = Session {
        is_client,
        connection,
        wire: Vec::new(),
        log,
        delivered: BTreeMap::new(),
        wrote_data,
    };
    session.flush();
    session
}
