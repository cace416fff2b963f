//! Runs the specification's own client and server against each other, on terms.

use kemtls_spec::base::list::List;
use kemtls_spec::handshake::Session;
use kemtls_spec::key_schedule::{Role, label_text};
use kemtls_spec::output::{Epoch, Output, SecretName, TrafficKey};
use kemtls_spec::{client, server};

use crate::tie::case::Case;
use crate::tie::term::{Symbolic, Term, text};

/// A handshake message, or one record of data if `message` is `None`.
#[derive(Clone, Debug)]
pub struct Sent {
    pub key: Option<TrafficKey<Term>>,
    pub message: Option<Term>,
}

impl Sent {
    pub fn epoch(&self) -> Epoch {
        self.key.as_ref().map_or(Epoch::Plaintext, |key| key.epoch)
    }
}

/// The models have the server's messages under `s hs traffic` in one record, and any other alone.
pub type Record = Vec<Sent>;

#[derive(Clone, Debug)]
pub enum Move {
    Reads(Record),
    /// An early record that the server does not decrypt.
    Skips(Record),
    Refuses(Record),
    /// What follows the refused record in its flight.
    Leaves(Record),
    Sends(Vec<Sent>),
}

/// All that one role did.
#[derive(Debug)]
pub struct Side {
    pub role: Role,
    pub moves: Vec<Move>,
    /// The stage keys, by label.
    pub keys: Vec<(String, Term)>,
    /// Every secret, by its name in the specification.
    pub secrets: Vec<(SecretName, Term)>,
    /// What it has negotiated, once it is connected.
    pub connected: Option<Session<Term>>,
    write_key: Option<TrafficKey<Term>>,
    read_key: Option<TrafficKey<Term>>,
    may_skip: bool,
}

/// The outputs of a step, or nothing if it failed.
type Stepped = Option<List<Output<Term>>>;

impl Side {
    fn new(role: Role) -> Self {
        Self {
            role,
            moves: Vec::new(),
            keys: Vec::new(),
            secrets: Vec::new(),
            connected: None,
            write_key: None,
            read_key: None,
            may_skip: false,
        }
    }

    pub fn has_refused(&self) -> bool {
        self.moves.iter().any(|it| matches!(it, Move::Refuses(_)))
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
        mut step: impl FnMut(&Term) -> Stepped,
    ) -> Result<Vec<Sent>, String> {
        let is_client = self.role == Role::Client;
        let mut answer = Vec::new();
        for record in incoming.chunk_by(|one, next| is_client && one.key == next.key) {
            let (epoch, record) = (record[0].epoch(), record.to_vec());
            if epoch == Epoch::Application {
                continue;
            } else if self.has_refused() {
                self.moves.push(Move::Leaves(record));
            } else if record[0].key == self.read_key {
                answer.extend(self.read(record, &mut step));
            } else if self.may_skip && matches!(epoch, Epoch::EarlyHandshake | Epoch::EarlyData) {
                self.moves.push(Move::Skips(record));
            } else {
                let role = self.role;
                return Err(format!("the {role:?} cannot read a record of {epoch:?}"));
            }
        }
        Ok(answer)
    }

    fn read(&mut self, record: Record, step: &mut impl FnMut(&Term) -> Stepped) -> Vec<Sent> {
        let messages = record.iter().filter_map(|sent| sent.message.as_ref());
        let Some(steps) = messages.map(step).collect::<Option<Vec<_>>>() else {
            self.moves.push(Move::Refuses(record));
            return Vec::new();
        };
        self.moves.push(Move::Reads(record));
        self.send(steps)
    }

    fn send(&mut self, steps: Vec<List<Output<Term>>>) -> Vec<Sent> {
        let mut flight = Vec::new();
        for outputs in steps {
            self.apply(outputs, &mut flight);
        }
        if !flight.is_empty() {
            self.moves.push(Move::Sends(flight.clone()));
        }
        flight
    }
}

/// The client's side and the server's.
pub fn run(case: &Case) -> Result<[Side; 2], String> {
    let [client_crypto, server_crypto] = [Role::Server, Role::Client].map(|peer| {
        let cheats = case.subject == Some(peer);
        if cheats { case.peer } else { Symbolic::HONEST }
    });
    let (client_config, client_coins) = case.client.spec();
    let (server_config, server_coins) = case.server.spec();
    let mut sides = [Role::Client, Role::Server].map(Side::new);

    let (mut client, outputs) = client::start(&client_crypto, &client_config, &client_coins);
    let mut server = server::State::WaitClientHello;
    let mut flight = sides[0].send(vec![outputs]);
    let mut given = 0;
    for reader in [1, 0].into_iter().cycle() {
        let side = &mut sides[reader];
        if flight.is_empty() || given == case.flights {
            break;
        }
        given += usize::from(case.subject == Some(side.role));
        flight = match side.role {
            Role::Server => side.turn(&flight, |message| {
                let (state, config) = (server.clone(), &server_config);
                let next = server::step(&server_crypto, config, &server_coins, state, message);
                server = next.0;
                (!matches!(server, server::State::Failed(_))).then_some(next.1)
            }),
            Role::Client => side.turn(&flight, |message| {
                let (state, config) = (client.clone(), &client_config);
                let next = client::step(&client_crypto, config, &client_coins, state, message);
                client = next.0;
                (!matches!(client, client::State::Failed(_))).then_some(next.1)
            }),
        }?;
    }
    if let client::State::Connected(connection) = client {
        sides[0].connected = Some(connection.session);
    }
    if let server::State::Connected(connection) = server {
        sides[1].connected = Some(connection.session);
    }
    check_outcome(case, &sides, given)?;
    Ok(sides)
}

/// A case that no longer reaches its branch would tie nothing.
fn check_outcome(case: &Case, sides: &[Side; 2], given: usize) -> Result<(), String> {
    let fault = match sides.iter().find(|side| case.subject == Some(side.role)) {
        None if sides.iter().all(|side| side.connected.is_some()) => return Ok(()),
        None => "client and server do not both connect",
        Some(_) if given < case.flights => "run ends before the last flight of this case",
        Some(side) if side.has_refused() == case.refused => return Ok(()),
        Some(_) if case.refused => "party takes what this case has it refuse",
        Some(_) => "party refuses what this case has it take",
    };
    Err(format!("the specification's {fault}"))
}
