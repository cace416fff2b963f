//! The specification as one party of a conversation.

use std::mem::take;
use std::sync::Arc;

use kemtls_oracle::spec::alert::description;
use kemtls_oracle::spec::server;
use kemtls_oracle::{
    Alert, Bytes, ClientConfig, ClientRandomness, Endpoint, Epoch, Event, Failure, List, Pin,
    Profile, Real, ServerConfig, ServerRandomness, TrafficKey, Trust, client_config, names,
    server_config,
};

use crate::difftest::case::{Case, Chain};
use crate::difftest::mutate::{Edit, Item, Sealer};
use crate::difftest::protocol::{ClientAuth, Hex, Reply, Request, Session, Setup};
use crate::role::Role;

pub struct Specification {
    endpoint: Endpoint,
    /// The kinds of the edits that changed something.
    pub applied: Vec<&'static str>,
    /// How many of the endpoint's events have been reported.
    reported: usize,
    /// Every key written with so far.
    keys: Vec<TrafficKey>,
    honest: Sealer,
    flight: Vec<Item>,
    flight_wire: Vec<u8>,
    /// The sequence numbers that the peer has seen.
    delivered: Sealer,
}

impl Specification {
    /// `case` has passed [`Case::check`], and `profile` is valid.
    pub fn new(profile: &Profile, case: &Case, setup: &Setup) -> Self {
        let mut real = Real::new(trust(case, setup.role)).with_replayed(case.server.replayed);
        if let Some(forgery) = case
            .forgery
            .as_ref()
            .filter(|forgery| forgery.by == setup.role)
        {
            real = real.with_hooks(Arc::new(forgery.hooks(profile)));
        }
        let endpoint = match setup.role {
            Role::Client => client(real, profile, case, setup),
            Role::Server => server(real, profile, case, setup),
        };
        Self {
            endpoint: endpoint.expect("the case and the profile were checked"),
            applied: Vec::new(),
            reported: 0,
            keys: Vec::new(),
            honest: Sealer::default(),
            flight: Vec::new(),
            flight_wire: Vec::new(),
            delivered: Sealer::default(),
        }
    }

    pub fn answer(&mut self, request: &Request) -> Reply {
        let endpoint = &mut self.endpoint;
        let (mut done, mut exported) = (true, None);
        match request {
            Request::Receive { bytes } => endpoint.receive(bytes),
            Request::Write { bytes } => done = endpoint.write(bytes),
            Request::KeyUpdate { request_update } => done = endpoint.key_update(*request_update),
            Request::Export {
                label,
                context,
                length,
            } => {
                exported = endpoint
                    .export(label, context, *length)
                    .filter(|_| endpoint.is_connected())
                    .map(Hex);
                done = exported.is_some();
            }
            Request::Close => endpoint.close(),
            Request::Start(_) | Request::Hello { .. } | Request::KeySchedule(_) => {}
        }
        let mut reply = Reply {
            refused: Some(!done),
            exported,
            wire: self.collect_output(),
            ..self.status()
        };
        self.report_events(&mut reply);
        reply
    }

    fn collect_output(&mut self) -> Hex {
        let start = self.flight_wire.len();
        for outgoing in self.endpoint.take_outgoing() {
            self.keys.extend(outgoing.key.clone());
            let item = outgoing.into();
            self.flight_wire.extend(self.honest.seal(&item));
            self.flight.push(item);
        }
        self.keys.extend(self.endpoint.write_key().cloned());
        self.keys.dedup();
        Hex::of(&self.flight_wire[start..])
    }

    fn status(&self) -> Reply {
        let endpoint = &self.endpoint;
        let session = endpoint.session().filter(|_| endpoint.is_connected());
        let (alert_sent, alert_received) = match endpoint.failure() {
            Some(Failure::Sent(alert)) => (Some(description(&alert)), None),
            Some(Failure::Received(alert)) => (None, Some(alert)),
            None => (None, None),
        };
        Reply {
            state: Some(endpoint.state_name().into()),
            alert_sent,
            alert_received,
            peer_closed: Some(endpoint.peer_closed()),
            session: session.map(|session| Session {
                variant: names::variant(session).into(),
                suite: session.suite,
                group: session.group,
                retried: session.retried,
                early_data_accepted: session.early_data_accepted,
                protocol: session.protocol.clone().map(Hex),
                peer_certificate: session
                    .peer_chain
                    .0
                    .first()
                    .map(|leaf| Hex(leaf.certificate.clone())),
            }),
            ..Reply::default()
        }
    }

    fn report_events(&mut self, reply: &mut Reply) {
        let (mut messages, mut data, mut early_data) = (Vec::new(), Vec::new(), Vec::new());
        for event in &self.endpoint.events()[self.reported..] {
            match event {
                Event::Sent { message, .. } => messages.push(Hex(message.clone())),
                Event::Secret { name, value } => {
                    _ = reply
                        .secrets
                        .insert(names::secret(*name), Hex(value.clone()))
                }
                Event::Data {
                    epoch: Epoch::EarlyData,
                    data,
                } => early_data.extend_from_slice(data),
                Event::Data { data: more, .. } => data.extend_from_slice(more),
                Event::Received { .. } => {}
            }
        }
        self.reported = self.endpoint.events().len();
        (reply.messages, reply.data, reply.early_data) = (
            Some(messages),
            Some(Hex::of(&data)),
            Some(Hex::of(&early_data)),
        );
    }

    /// What was sent since the last call, as the peer gets it.
    pub fn take_flight(&mut self, profile: &Profile, edits: &[&Edit]) -> Vec<u8> {
        let (mut flight, wire) = (take(&mut self.flight), take(&mut self.flight_wire));
        for edit in edits {
            let before = flight.clone();
            edit.apply(profile, &self.keys, &mut flight);
            self.applied.extend((flight != before).then(|| edit.kind()));
        }
        if self.applied.is_empty() {
            self.delivered = self.honest.clone();
            return wire;
        }
        flight
            .iter()
            .flat_map(|item| self.delivered.seal(item))
            .collect()
    }
}

/// The peer's chains, and our own, in which a server looks up its names.
fn trust(case: &Case, role: Role) -> Trust {
    let all = Role::BOTH.into_iter().flat_map(|holder| {
        case.credentials(holder)
            .into_iter()
            .map(move |one| (holder, one))
    });
    let known =
        all.filter(|(holder, credential)| *holder == role || credential.chain != Chain::Untrusted);
    let pins = known.map(|(holder, credential)| {
        let material = credential.material(holder);
        let certified = &material.identity.certified;
        let expired = certified.refusal.map(|_| Alert::CertificateExpired);
        Pin {
            chain: certified.chain.iter().map(|der| der.0.clone()).collect(),
            key: material.specification.public_key.clone(),
            names: certified.names.clone(),
            verdict: if holder == role {
                Some(Alert::UnknownCa)
            } else {
                expired
            },
        }
    });
    Trust::Pinned(pins.collect())
}

fn drawn(setup: &Setup, field: &str) -> Bytes {
    setup
        .randomness
        .as_ref()
        .map(|fields| fields[field].0.clone())
        .unwrap_or_default()
}

fn protocols(setup: &Setup) -> List<Bytes> {
    List(setup.protocols.iter().map(|name| name.0.clone()).collect())
}

fn client(
    real: Real,
    profile: &Profile,
    case: &Case,
    setup: &Setup,
) -> Result<Endpoint, kemtls_oracle::Error> {
    let plan = &case.client;
    let config = ClientConfig {
        suites: List(setup.suites.clone()),
        groups: List(setup.groups.clone()),
        schemes: List(setup.schemes.clone()),
        ca_schemes: List(setup.ca_schemes.clone()),
        server_name: setup
            .client
            .as_ref()
            .map(|client| client.server_name.as_str().into())
            .unwrap_or_default(),
        by_address: false,
        send_server_name: plan.send_server_name,
        protocols: protocols(setup),
        identity: case
            .materials(Role::Client)
            .next()
            .map(|own| own.specification.clone()),
        stored_key: plan
            .stored_key
            .map(|key| key.material(Role::Server).specification.public_key.clone()),
        early_auth: plan.early_auth,
        early_data: plan.early_data,
        compatibility_mode: plan.compatibility_mode,
        ..client_config(profile, "")
    };
    let randomness = ClientRandomness {
        random: drawn(setup, "random"),
        session_id: drawn(setup, "session_id"),
        key_share_seed: drawn(setup, "key_share_seed"),
        retry_key_share_seed: drawn(setup, "retry_key_share_seed"),
        auth_coins: drawn(setup, "auth_coins"),
        stored_key_coins: drawn(setup, "stored_key_coins"),
    };
    Endpoint::client(real, config, randomness)
}

fn server(
    real: Real,
    profile: &Profile,
    case: &Case,
    setup: &Setup,
) -> Result<Endpoint, kemtls_oracle::Error> {
    let plan = &case.server;
    let config = ServerConfig {
        suites: List(setup.suites.clone()),
        groups: List(setup.groups.clone()),
        identities: List(
            case.materials(Role::Server)
                .map(|own| own.specification.clone())
                .collect(),
        ),
        client_auth: match plan.client_auth {
            ClientAuth::Off => server::ClientAuth::Off,
            ClientAuth::Optional => server::ClientAuth::Optional,
            ClientAuth::Required => server::ClientAuth::Required,
        },
        schemes: List(setup.schemes.clone()),
        ca_schemes: List(setup.ca_schemes.clone()),
        protocols: protocols(setup),
        early_data: plan.max_early_data > 0,
        send_cookie: plan.send_cookie,
        ..server_config(profile, Vec::new())
    };
    let randomness = ServerRandomness {
        random: drawn(setup, "random"),
        cookie: drawn(setup, "cookie"),
        key_share_coins: drawn(setup, "key_share_coins"),
        auth_coins: drawn(setup, "auth_coins"),
    };
    let mut endpoint = Endpoint::server(real, config, randomness)?;
    endpoint.set_max_early_data(setup.max_early_data);
    Ok(endpoint)
}
