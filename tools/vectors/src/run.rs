//! Runs the specification on a file's inputs, and keeps all that happens.

use std::collections::HashMap;
use std::sync::{Arc, Mutex, OnceLock};

use kemtls_oracle::spec::crypto::Encapsulation;
use kemtls_oracle::spec::key_schedule::Role;
use kemtls_oracle::{
    Bytes, Endpoint, Epoch, Error, Event, Failure, Hooks, Operation, Outgoing, Profile, Real,
    Trust, names,
};

use crate::format::Inputs;
use crate::given::Given;
use crate::setup;

/// What one side did before it next waited for the other.
pub struct Flight {
    pub sender: Role,
    pub events: Vec<Event>,
    pub records: Vec<(Outgoing, Bytes)>,
}

pub struct Run {
    pub flights: Vec<Flight>,
    /// How each result of the key schedule came about.
    pub operations: HashMap<Vec<u8>, Operation>,
    pub exported: Option<Bytes>,
    /// Why the handshake did not complete, if it did not.
    pub failure: Option<String>,
    /// A given ciphertext that does not decapsulate. The run went on with another.
    pub unusable: Option<&'static str>,
}

struct Recorder {
    inputs: Inputs,
    given: Vec<Given>,
    operations: Mutex<HashMap<Vec<u8>, Operation>>,
    /// The first given ciphertext that does not decapsulate.
    unusable: OnceLock<&'static str>,
}

impl Hooks for Recorder {
    fn result(&self, operation: &Operation, result: Bytes) -> Bytes {
        let mut operations = self.operations.lock().expect("no holder panics");
        operations.insert(result.to_vec(), operation.clone());
        result
    }

    fn encapsulation(
        &self,
        key: &Bytes,
        coins: &Bytes,
        made: Encapsulation<Bytes>,
    ) -> Option<Encapsulation<Bytes>> {
        let Some(given) = self.given.iter().find(|it| it.replaces(coins)) else {
            return Some(made);
        };
        given.open(&self.inputs, key).or_else(|| {
            self.unusable.get_or_init(|| given.name);
            Some(made)
        })
    }
}

struct Side {
    role: Role,
    endpoint: Endpoint,
    unsent_data: Option<Bytes>,
    events_seen: usize,
}

impl Side {
    fn new(role: Role, endpoint: Endpoint, data: &Bytes) -> Self {
        Self {
            role,
            endpoint,
            unsent_data: Some(data.clone()),
            events_seen: 0,
        }
    }

    /// Sends what is queued, with the side's data as soon as it has an application key.
    fn send_to(&mut self, peer: &mut Side) -> Flight {
        if self
            .endpoint
            .write_key()
            .is_some_and(|key| key.epoch == Epoch::Application)
            && let Some(data) = self.unsent_data.take()
        {
            self.endpoint.write(&data);
        }
        let events = self.endpoint.events()[self.events_seen..].to_vec();
        self.events_seen += events.len();
        let mut records = Vec::new();
        for outgoing in self.endpoint.take_outgoing() {
            let wire = self.endpoint.seal(&outgoing);
            peer.endpoint.receive(&wire);
            records.push((outgoing, wire.into()));
        }
        Flight {
            sender: self.role,
            events,
            records,
        }
    }
}

pub fn run(profile: &Profile, inputs: &Inputs, given: &[Given]) -> Result<Run, Error> {
    let recorder = Arc::new(Recorder {
        inputs: inputs.clone(),
        given: given.to_vec(),
        operations: Mutex::default(),
        unusable: OnceLock::new(),
    });
    let trust = Trust::Roots {
        anchors: vec![inputs.trust_anchor.0.clone()],
        now: inputs.time,
    };
    let real = Real::new(trust).with_hooks(recorder.clone());
    let located = |role| move |error| Error::new(format!("inputs.{role}: {error}"));
    let client = setup::client(real.clone(), profile, inputs).map_err(located("client"))?;
    let server = setup::server(real, profile, inputs).map_err(located("server"))?;
    let mut client = Side::new(Role::Client, client, &inputs.client.party.data.0);
    let mut server = Side::new(Role::Server, server, &inputs.server.party.data.0);

    if let Some(data) = &inputs.client.early_data {
        client.endpoint.write(&data.0);
    }
    let mut flights = Vec::new();
    // The longest handshake is a mutual one after HelloRetryRequest.
    for _round_trip in 0..4 {
        flights.extend([client.send_to(&mut server), server.send_to(&mut client)]);
    }
    if inputs.key_update {
        client.endpoint.key_update(true);
    }
    client.endpoint.close();
    flights.push(client.send_to(&mut server));
    server.endpoint.close();
    flights.extend([server.send_to(&mut client), client.send_to(&mut server)]);

    let failure = [("client", &client), ("server", &server)]
        .into_iter()
        .find_map(|(role, side)| match side.endpoint.failure() {
            Some(Failure::Sent(alert)) => Some(format!("the {role} sends {}", names::alert(alert))),
            _ => None,
        });
    let exporter = &inputs.exporter;
    let exported = client.endpoint.export(
        exporter.label.as_bytes(),
        &exporter.context.0,
        exporter.length,
    );
    if exported.is_none() && failure.is_none() {
        return Err(Error::new(
            "inputs.exporter: the label must have 1 to 249 bytes, and the length be at most 255 hashes",
        ));
    }
    let operations = recorder
        .operations
        .lock()
        .expect("no holder panics")
        .clone();
    Ok(Run {
        flights,
        operations,
        exported,
        failure,
        unusable: recorder.unusable.get().copied(),
    })
}
