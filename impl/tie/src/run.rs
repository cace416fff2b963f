//! Runs the specification's own client and server against each other, on terms.

use kemtls_spec::base::list::List;
use kemtls_spec::key_schedule::{Role, label_text};
use kemtls_spec::output::{Epoch, Output, SecretName, TrafficKey};
use kemtls_spec::profile::standard;
use kemtls_spec::{client, server};

use crate::notation::Abstract;
use crate::scenario::Scenario;
use crate::term::{Symbolic, Term, text};

/// A handshake message, or one record of data if `message` is `None`.
#[derive(Clone, Debug)]
pub struct Sent {
    pub key: Option<TrafficKey<Term>>,
    pub message: Option<Term>,
}

impl Sent {
    /// The message's type, or `data`.
    pub fn kind(&self) -> &'static str {
        let message = self
            .message
            .as_ref()
            .and_then(Term::message)
            .and_then(Abstract::of);
        message.map_or("data", |message| message.kind())
    }

    pub fn epoch(&self) -> Epoch {
        self.key.as_ref().map_or(Epoch::Plaintext, |key| key.epoch)
    }
}

/// All that one role did.
#[derive(Debug)]
pub struct Side {
    pub role: Role,
    /// What it sent in each of its turns.
    pub flights: Vec<Vec<Sent>>,
    /// The stage keys, by label.
    pub keys: Vec<(String, Term)>,
    /// Every secret, by its name in the specification.
    pub secrets: Vec<(SecretName, Term)>,
    write_key: Option<TrafficKey<Term>>,
    read_key: Option<TrafficKey<Term>>,
    may_skip: bool,
}

impl Side {
    fn new(role: Role) -> Self {
        Self {
            role,
            flights: Vec::new(),
            keys: Vec::new(),
            secrets: Vec::new(),
            write_key: None,
            read_key: None,
            may_skip: false,
        }
    }

    /// A client sends one record of data as soon as there is a key for it, as the models do.
    fn apply(&mut self, outputs: List<Output<Term>>, flight: &mut Vec<Sent>) {
        for output in outputs.0 {
            match output {
                Output::Send(_, message) => flight.push(Sent {
                    key: self.write_key.clone(),
                    message: Some(message),
                }),
                Output::Secret(name, secret) => {
                    if let SecretName::Derived(label) = &name {
                        self.keys.push((text(&label_text(label)), secret.clone()));
                    }
                    self.secrets.push((name, secret));
                }
                Output::WriteKey(key) => {
                    self.write_key = Some(key.clone());
                    if self.role == Role::Client
                        && matches!(key.epoch, Epoch::EarlyData | Epoch::Application)
                    {
                        flight.push(Sent {
                            key: Some(key),
                            message: None,
                        });
                    }
                }
                Output::ReadKey(key) => self.read_key = Some(key),
                Output::DropEarlyKeys => self.write_key = None,
                Output::SkipEarlyRecords => self.may_skip = true,
                Output::SendChangeCipherSpec => {}
            }
        }
    }

    /// Reads the peer's flight, each record under the key of that moment, and returns the answer.
    fn turn(
        &mut self,
        incoming: &[Sent],
        mut step: impl FnMut(&Term) -> List<Output<Term>>,
    ) -> Result<Vec<Sent>, String> {
        let mut flight = Vec::new();
        for sent in incoming {
            if sent.key != self.read_key {
                if self.may_skip && matches!(sent.epoch(), Epoch::EarlyHandshake | Epoch::EarlyData)
                {
                    continue;
                }
                return Err(format!(
                    "the {:?} cannot read a record of the epoch {:?}",
                    self.role,
                    sent.epoch()
                ));
            }
            if let Some(message) = &sent.message {
                self.apply(step(message), &mut flight);
            }
        }
        self.flights
            .extend((!flight.is_empty()).then(|| flight.clone()));
        Ok(flight)
    }
}

/// The client's side and the server's.
pub fn run(scenario: &Scenario) -> Result<[Side; 2], String> {
    let (client_config, client_randomness) = scenario.client(&standard());
    let (server_config, server_randomness) = scenario.server(&standard());
    let (mut client_side, mut server_side) = (Side::new(Role::Client), Side::new(Role::Server));

    let (mut client_state, outputs) = client::start(&Symbolic, &client_config, &client_randomness);
    let mut server_state = server::State::WaitClientHello;
    let mut flight = Vec::new();
    client_side.apply(outputs, &mut flight);
    client_side.flights.push(flight.clone());
    while !flight.is_empty() {
        flight = server_side.turn(&flight, |message| {
            let (next, outputs) = server::step(
                &Symbolic,
                &server_config,
                &server_randomness,
                server_state.clone(),
                message,
            );
            server_state = next;
            outputs
        })?;
        flight = client_side.turn(&flight, |message| {
            let (next, outputs) = client::step(
                &Symbolic,
                &client_config,
                &client_randomness,
                client_state.clone(),
                message,
            );
            client_state = next;
            outputs
        })?;
    }
    match (client_state, server_state) {
        (client::State::Connected(_), server::State::Connected(_)) => {
            Ok([client_side, server_side])
        }
        _ => Err("the specification's client and server do not both connect".into()),
    }
}
