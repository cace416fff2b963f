//! Runs the specification on a file's inputs, and keeps all that happens.

use std::collections::HashMap;
use std::sync::{Arc, Mutex, OnceLock};

use kemtls_spec::crypto::Encapsulation;
use kemtls_spec::key_schedule::Role;

use super::format::Inputs;
use super::given::Given;
use super::setup;
use crate::pair::{Flight, MAX_ROUND_TRIPS, Pair};
use crate::{Bytes, Epoch, Error, Failure, Hooks, Operation, Profile, Real, Trust, names};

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
    let mut pair = Pair::new(client, server);

    if let Some(data) = &inputs.client.early_data {
        pair.client.write(&data.0);
    }
    let mut flights = Vec::new();
    let mut unsent = [
        (Role::Client, &inputs.client.party),
        (Role::Server, &inputs.server.party),
    ]
    .map(|(role, party)| (role, Some(&party.data.0)));
    for _round_trip in 0..MAX_ROUND_TRIPS {
        for (role, data) in &mut unsent {
            // A side sends its data as soon as it has an application key.
            let side = pair.side(*role);
            let epoch = side.write_key().map(|key| key.epoch);
            if let Some(data) = data.take_if(|_| epoch == Some(Epoch::Application)) {
                side.write(data);
            }
            flights.push(pair.send(*role));
        }
    }
    if inputs.key_update {
        pair.client.key_update(true);
    }
    for role in [Role::Client, Role::Server] {
        pair.side(role).close();
        flights.push(pair.send(role));
    }
    flights.push(pair.send(Role::Client));

    let failure = [("client", &pair.client), ("server", &pair.server)]
        .into_iter()
        .find_map(|(role, side)| match side.failure() {
            Some(Failure::Sent(alert)) => Some(format!("the {role} sends {}", names::alert(alert))),
            _ => None,
        });
    let exporter = &inputs.exporter;
    let exported = pair.client.export(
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
