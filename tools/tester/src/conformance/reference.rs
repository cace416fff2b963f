//! The oracle: each case is first played against the specification, set up like the peer.

use std::sync::Arc;
use std::time::Duration;

use kemtls_oracle::{
    Alert, Endpoint, Failure, Identity, List, Pin, Real, Trust, client_config, client_randomness,
    keys, server_config, server_randomness,
};

use crate::conformance::conversation::{Input, Link, Pace, converse};
use crate::conformance::credentials::{Credentials, all_groups, stand_in};
use crate::conformance::observation::Observation;
use crate::conformance::scenario::{Coins, Plan, Script};
use crate::conformance::tamper::Choice;
use crate::conformance::traits::Traits;
use crate::role::Role;

const NAME: &str = "localhost";

/// What the specification does in the peer's place.
pub(crate) struct Expectation {
    /// As the tester sees it.
    pub seen: Observation,
    /// Why it stopped, if it did.
    pub failure: Option<Failure>,
    /// It got through both Finished messages, whatever came later.
    pub connected: bool,
}

impl Expectation {
    pub fn refuses(&self) -> bool {
        self.failure.is_some()
    }

    pub fn alert(&self) -> Option<Alert> {
        match self.failure? {
            Failure::Sent(alert) => Some(alert),
            Failure::Received(_) => None,
        }
    }
}

fn pin(identity: &Identity) -> Pin {
    let chain = identity.chain.0.iter();
    Pin {
        chain: chain.map(|entry| entry.certificate.clone()).collect(),
        key: identity.public_key.clone(),
        names: vec![NAME.into()],
        verdict: None,
    }
}

/// Stand-ins for both parties.
pub(crate) struct Reference {
    ours: Credentials,
    peer: Traits,
    theirs: Identity,
    real: Real,
}

impl Reference {
    pub fn new(ours: &Credentials, peer: &Traits) -> Reference {
        let theirs = stand_in(peer.kem, "peer");
        let identity = (ours.identity.as_ref()).map(|it| stand_in(it.public_key.kem, "tester"));
        let pins = identity.iter().chain([&theirs]).map(pin).collect();
        let trust = Arc::new(Trust::Pinned(pins));
        let chains = ours.chains.keys().map(|&flaw| match &identity {
            Some(pinned) if flaw.is_sound() => (flaw, pinned.chain.clone()),
            _ => (flaw, keys::entries_of(["a chain with no pin".into()])),
        });
        Reference {
            ours: Credentials {
                chains: Arc::new(chains.collect()),
                server_name: NAME.into(),
                identity,
                stored_key: Some(theirs.public_key.clone()),
                trust: Some(trust.clone()),
                protocols: Vec::new(),
                ..ours.clone()
            },
            peer: peer.clone(),
            theirs,
            real: Real::new(trust),
        }
    }

    pub fn rehearse(&self, plan: Plan) -> Expectation {
        let mut link = Echo {
            endpoint: self.endpoint(plan),
            connected: false,
        };
        let pace = Pace {
            timeout: Duration::from_secs(3600),
            connect_timeout: Duration::ZERO,
            expects_alert: true,
            hangs_up: true,
        };
        let seen = converse(&Script::new(&self.ours, &self.peer, plan), &mut link, pace);
        Expectation {
            seen,
            failure: link.endpoint.failure(),
            connected: link.connected,
        }
    }

    fn endpoint(&self, plan: Plan) -> Endpoint {
        let (profile, peer, real) = (&self.ours.profile, &self.peer, self.real.clone());
        let fill = &mut Coins::FIXED.fill();
        let endpoint = match self.ours.role {
            Role::Server => {
                let mut config = server_config(profile, vec![self.theirs.clone()]);
                config.groups = List(all_groups());
                config.client_auth = peer.client_auth;
                config.early_data = true;
                let real = real.with_replayed(plan.chooses(Choice::Replay));
                Endpoint::server(real, config, server_randomness(fill))
            }
            Role::Client => {
                let mut config = client_config(profile, NAME);
                config.groups = List(peer.groups.clone());
                (config.groups.0).sort_by_key(|group| !peer.shares.contains(group));
                config.suites = List(peer.suites.clone());
                config.identity = Some(self.theirs.clone()).filter(|_| peer.has_certificate);
                let our_key = self.ours.identity.as_ref().map(|it| it.public_key.clone());
                config.stored_key = our_key.filter(|_| peer.offers_stored_key);
                config.early_auth = peer.early_auth;
                config.early_data = peer.early_data;
                Endpoint::client(real, config, client_randomness(fill))
            }
        };
        endpoint.expect("a handshake with the peer has worked under this profile and these lists")
    }
}

/// The specification, under an application that echoes.
struct Echo {
    endpoint: Endpoint,
    connected: bool,
}

impl Link for Echo {
    fn send(&mut self, segments: &[Vec<u8>]) {
        // In small steps, so that a passing visit to Connected is seen.
        for bytes in segments.concat().chunks(16) {
            self.endpoint.receive(bytes);
            if self.endpoint.is_connected() {
                self.connected = true;
                let data = self.endpoint.take_data();
                self.endpoint.write(&data);
            }
        }
        if self.endpoint.peer_closed() {
            self.endpoint.close();
        }
    }

    fn receive(&mut self, _wait: Duration) -> Input {
        let wire = self.endpoint.take_wire();
        if !wire.is_empty() {
            Input::Bytes(wire)
        } else if self.endpoint.failure().is_some() || self.endpoint.peer_closed() {
            Input::Closed
        } else {
            Input::Silent
        }
    }
}
