//! A client and a server that talk to each other in memory.

use kemtls_spec::crypto::Crypto;
use kemtls_spec::key_schedule::Role;
use kemtls_spec::profile::{Kem, standard};
use kemtls_spec::server::ClientAuth;

use crate::config::{client_config, client_randomness, server_config, server_randomness};
use crate::endpoint::{Endpoint, Event, Outgoing};
use crate::real::Real;
use crate::record::Protection;
use crate::trust::Pin;
use crate::{Bytes, ClientConfig, Error, Identity, ServerConfig, keys};

/// The longest handshake is a mutual one after HelloRetryRequest.
pub const MAX_ROUND_TRIPS: usize = 4;

/// What one side did before it next waited for the other.
#[derive(Clone, Debug)]
pub struct Flight {
    /// That side.
    pub sender: Role,
    /// Its events since its last flight.
    pub events: Vec<Event>,
    /// What it sent, each with its records.
    pub records: Vec<(Outgoing, Bytes)>,
}

/// Both ends of a connection.
#[derive(Clone)]
#[allow(missing_docs)]
pub struct Pair<C = Real> {
    pub client: Endpoint<C>,
    pub server: Endpoint<C>,
    /// How many events of each are in a flight already.
    reported: [usize; 2],
}

impl<C: Crypto<Bytes> + Protection> Pair<C> {
    /// Two ends that have not talked yet.
    pub fn new(client: Endpoint<C>, server: Endpoint<C>) -> Self {
        let reported = [0; 2];
        Self {
            client,
            server,
            reported,
        }
    }

    /// The end with this role.
    pub fn side(&mut self, role: Role) -> &mut Endpoint<C> {
        match role {
            Role::Client => &mut self.client,
            Role::Server => &mut self.server,
        }
    }

    /// Gives the other side all that `sender` has queued.
    pub fn send(&mut self, sender: Role) -> Flight {
        let (from, to, reported) = match sender {
            Role::Client => (&mut self.client, &mut self.server, &mut self.reported[0]),
            Role::Server => (&mut self.server, &mut self.client, &mut self.reported[1]),
        };
        let events = from.events()[*reported..].to_vec();
        *reported += events.len();
        let queued = from.take_outgoing();
        let deliver = |outgoing| {
            let wire = from.seal(&outgoing);
            to.receive(&wire);
            (outgoing, wire.into())
        };
        Flight {
            sender,
            events,
            records: queued.into_iter().map(deliver).collect(),
        }
    }

    /// A flight of the client's, then one of the server's.
    pub fn round_trip(&mut self) -> [Flight; 2] {
        [Role::Client, Role::Server].map(|sender| self.send(sender))
    }

    /// The flights of the rest of the handshake. The last ones may be empty.
    pub fn handshake(&mut self) -> Vec<Flight> {
        (0..MAX_ROUND_TRIPS)
            .flat_map(|_| self.round_trip())
            .collect()
    }
}

impl Pair {
    /// Two ends with fixed randomness. Each field has other bytes, so all secrets differ.
    pub fn fixed(real: Real, client: ClientConfig, server: ServerConfig) -> Result<Self, Error> {
        let mut field = 0;
        let fill = &mut |bytes: &mut [u8]| {
            field += 1;
            bytes.fill(field);
        };
        Ok(Self::new(
            Endpoint::client(real.clone(), client, client_randomness(fill))?,
            Endpoint::server(real, server, server_randomness(fill))?,
        ))
    }
}

/// An identity whose only certificate is its name. Panics if that is empty.
pub fn pinned_identity(kem: Kem, name: &str) -> (Identity, Pin) {
    let chain = vec![Bytes::from(name)];
    let identity = keys::identity_from_seed(kem, name.repeat(64).as_bytes(), chain.clone())
        .expect("64 bytes are a seed for any KEM that the oracle has");
    let pin = Pin {
        chain,
        key: identity.public_key.clone(),
        names: vec![name.into()],
        verdict: None,
    };
    (identity, pin)
}

/// Configurations for a variant such as `pdk-mutual`, and the pins of `server` and `client`.
pub fn configs(variant: &str, kem: Kem) -> (ClientConfig, ServerConfig, Vec<Pin>) {
    let (server_identity, server_pin) = pinned_identity(kem, "server");
    let (client_identity, client_pin) = pinned_identity(kem, "client");
    let mut client = client_config(&standard(), "server");
    let mut server = server_config(&standard(), vec![server_identity]);
    if variant.ends_with("mutual") {
        client.identity = Some(client_identity);
        server.client_auth = ClientAuth::Required;
    }
    client.stored_key = variant.starts_with("pdk").then(|| server_pin.key.clone());
    (client, server, vec![server_pin, client_pin])
}
