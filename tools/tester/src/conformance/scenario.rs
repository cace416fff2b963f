//! Configures the tester's side of a connection, from a flow and what is known of the peer.

use std::sync::Arc;

use kemtls_oracle::spec::profile::{Kem, TLS_AES_256_GCM_SHA384};
use kemtls_oracle::spec::server::ClientAuth;
use kemtls_oracle::{
    ClientConfig, List, Profile, ServerConfig, Trust, client_config, server_config,
};

use crate::conformance::case::{Flow, Target};
use crate::conformance::credentials::{Credentials, all_groups, stand_in};
use crate::conformance::memo::Memo;
use crate::conformance::reading::Reading;
use crate::conformance::tamper::{Change, Choice, Field, Tamper, Wire};
use crate::conformance::traits::Traits;
use crate::role::Role;

/// Our application data. It follows every fault, so a peer that repeats it let the fault through.
pub(crate) const CANARY: &[u8] = b"GET /kemtls-conform-canary HTTP/1.0\r\n\r\n";
pub(crate) const EARLY_DATA: &[u8] = b"\r\n";

/// A value of `signature_algorithms` that no client has a key for (RFC 8701).
const NOBODYS_SCHEME: u16 = 0x7a7a;
/// RSA-PSS and PKCS#1, which the oracle verifies but does not offer by itself.
const RSA_SCHEMES: [u16; 6] = [0x0804, 0x0805, 0x0806, 0x0401, 0x0501, 0x0601];

#[derive(Clone)]
pub(crate) enum Config {
    Client(ClientConfig),
    Server(ServerConfig),
}

/// How the tester brings about a HelloRetryRequest that its configuration alone would not.
#[derive(Clone, Copy)]
pub(crate) enum Provocation {
    None,
    /// ClientHello offers only this group, and no share.
    NoShare(u16),
    /// HelloRetryRequest has only a cookie. The share for this group is used afterwards.
    CookieOnly(u16),
}

/// All the randomness of one connection.
#[derive(Clone, Copy)]
pub(crate) struct Coins([u8; 384]);

impl Coins {
    pub const FIXED: Coins = Coins([7; 384]);

    pub fn fresh() -> Coins {
        let mut coins = [0; 384];
        getrandom::fill(&mut coins).expect("the operating system has randomness");
        Coins(coins)
    }

    pub fn fill(&self) -> impl FnMut(&mut [u8]) {
        let mut coins = self.0.iter().copied().cycle();
        move |bytes| bytes.fill_with(|| coins.next().unwrap_or_default())
    }
}

/// One connection to make.
#[derive(Clone, Copy)]
pub(crate) struct Plan {
    pub flow: Flow,
    pub target: Target,
    pub tamper: Tamper,
}

impl Plan {
    pub fn honest(flow: Flow) -> Plan {
        Plan {
            flow,
            target: Target::Handshake,
            tamper: Tamper::Honest,
        }
    }

    pub fn chooses(&self, choice: Choice) -> bool {
        matches!(self.tamper, Tamper::Choose(chosen) if chosen == choice)
    }
}

/// Everything that decides what the tester sends.
#[derive(Clone)]
pub(crate) struct Script {
    pub config: Config,
    pub trust: Arc<Trust>,
    pub reading: Reading,
    pub coins: Coins,
    pub target: Target,
    pub tamper: Tamper,
    pub provocation: Provocation,
    /// Without a CA, a client's leaf is used as it is.
    pub validates_chains: bool,
    /// Makes a client that has our key stored run the full handshake.
    pub forgets_stored_key: bool,
    /// The KeyUpdates that precede the data, by whether they request an update.
    pub key_updates: &'static [bool],
    /// Data is sent as soon as there is a key for it.
    pub writes_at_once: bool,
    pub memo: Option<Arc<Memo>>,
}

impl Script {
    pub fn new(ours: &Credentials, peer: &Traits, plan: Plan) -> Script {
        let reading = match plan.tamper {
            Tamper::Derive(departure) => Reading::of(&ours.profile).with(departure),
            _ => Reading::of(&ours.profile),
        };
        let (config, provocation) = match ours.role {
            Role::Server => as_client(ours, peer, plan, &reading.profile),
            Role::Client => as_server(ours, peer, plan, &reading.profile),
        };
        let tamper = match switched_suite(peer) {
            Some(suite) if plan.chooses(Choice::SwitchSuite) => {
                Tamper::Edit(Field::Suites, Change::Set(suite))
            }
            _ => plan.tamper,
        };
        let spans = matches!(tamper, Tamper::Wire(Wire::SpanKeyChange(_)));
        Script {
            config,
            trust: (ours.trust.clone()).unwrap_or_else(|| Arc::new(Trust::Pinned(Vec::new()))),
            reading,
            coins: Coins::fresh(),
            target: plan.target,
            tamper,
            provocation,
            validates_chains: ours.trust.is_some(),
            forgets_stored_key: ours.role == Role::Client && !plan.flow.uses_stored_key(),
            key_updates: match plan.target {
                Target::KeyUpdate if spans => &[false, false],
                Target::KeyUpdate if plan.chooses(Choice::RequestUpdate) => &[true],
                Target::KeyUpdate => &[false],
                Target::Finished if spans => &[false],
                _ => &[],
            },
            memo: None,
            writes_at_once: plan.chooses(Choice::DataAtOnce)
                || matches!((plan.target, tamper), (Target::Finished, Tamper::Omit)),
        }
    }

    /// The tester's own role.
    pub fn role(&self) -> Role {
        match self.config {
            Config::Client(_) => Role::Client,
            Config::Server(_) => Role::Server,
        }
    }

    /// With new randomness, which a server's replay filter has not seen.
    pub fn under(&self, reading: Reading) -> Script {
        let mut script = self.clone();
        script.coins = Coins::fresh();
        match &mut script.config {
            Config::Client(config) => config.profile = reading.profile.clone(),
            Config::Server(config) => config.profile = reading.profile.clone(),
        }
        Script { reading, ..script }
    }
}

/// A suite that the client offered but that we do not select, with SHA-256 if possible.
fn switched_suite(peer: &Traits) -> Option<&'static [u8]> {
    let suites: [&[u8; 2]; 3] = [&[0x13, 1], &[0x13, 3], &[0x13, 2]];
    let others = peer.suites.get(1..)?;
    let mut offered = (suites.into_iter()).filter(|it| others.contains(&u16::from_be_bytes(**it)));
    Some(offered.next()?)
}

fn protocols(ours: &Credentials) -> List<kemtls_oracle::Bytes> {
    List(ours.protocols.iter().map(|it| it.as_str().into()).collect())
}

fn as_client(
    ours: &Credentials,
    peer: &Traits,
    plan: Plan,
    profile: &Profile,
) -> (Config, Provocation) {
    let flow = plan.flow;
    let mut config = client_config(profile, &ours.server_name);
    config.ca_schemes.0.extend(RSA_SCHEMES);
    config.protocols = protocols(ours);
    config.groups = List(peer.group.map_or_else(all_groups, |group| vec![group]));
    config.compatibility_mode = !plan.chooses(Choice::NoCompatibilityMode);
    config.identity = ours
        .identity_for(plan.tamper)
        .filter(|_| flow != Flow::Anonymous);
    config.stored_key = ours.stored_key.clone().filter(|_| flow.uses_stored_key());
    // A server takes early records only under the first suite (P9).
    if let Some(suite) = peer.suites.first() {
        config.suites = List::of(*suite);
    }

    let offers_all = plan.chooses(Choice::OfferEarlyRecords);
    let must_authenticate = peer.client_auth == ClientAuth::Required;
    config.early_data = flow.has_early_data() || offers_all;
    config.early_auth = flow.has_early_auth()
        || offers_all
        || must_authenticate && matches!(flow, Flow::Pdk | Flow::EarlyData);

    let mut provocation = Provocation::None;
    match flow {
        Flow::Suite(suite) => config.suites = List::of(suite),
        Flow::Group(group) => config.groups = List::of(group),
        Flow::Fallback => {
            let kem = ours
                .stored_key
                .as_ref()
                .map_or(Kem::MlKem768, |key| key.kem);
            config.stored_key = Some(stand_in(kem, "unknown").public_key);
        }
        _ if flow.retries() => {
            // The specification's client will not retry with the group of its first share.
            let group = config.groups.0[0];
            let decoy = all_groups().into_iter().rfind(|other| *other != group);
            config.groups = List(decoy.into_iter().chain([group]).collect());
            provocation = Provocation::NoShare(group);
        }
        _ => {}
    }
    (Config::Client(config), provocation)
}

fn as_server(
    ours: &Credentials,
    peer: &Traits,
    plan: Plan,
    profile: &Profile,
) -> (Config, Provocation) {
    let flow = plan.flow;
    let mut config = server_config(
        profile,
        ours.identity_for(plan.tamper).into_iter().collect(),
    );
    config.ca_schemes.0.extend(RSA_SCHEMES);
    config.protocols = protocols(ours);
    config.groups = List(all_groups());
    config.early_data = flow.has_early_data();
    config.send_cookie = plan.chooses(Choice::Cookie);
    config.client_auth = match flow {
        Flow::Requested | Flow::Mutual | Flow::Anonymous | Flow::Fallback => ClientAuth::Optional,
        _ if flow.has_early_auth() => ClientAuth::Optional,
        // Declining an early Certificate would decline the data too (P11).
        Flow::EarlyData if peer.early_auth => ClientAuth::Optional,
        _ => ClientAuth::Off,
    };
    if plan.chooses(Choice::SecondSuite) {
        let others = peer.suites.iter().skip(1).copied();
        let other_hash = others.min_by_key(|suite| *suite != TLS_AES_256_GCM_SHA384);
        config.suites = other_hash.map_or(config.suites, List::of);
    }

    let mut provocation = Provocation::None;
    match (flow, peer.retry_group(), peer.group) {
        (Flow::Suite(suite), ..) => config.suites = List::of(suite),
        (Flow::Group(group), ..) | (Flow::Retry | Flow::PdkRetry, Some(group), _) => {
            config.groups = List::of(group);
        }
        (Flow::CookieRetry | Flow::PdkRetry, _, Some(group)) => {
            config.groups = List::of(group);
            config.send_cookie = true;
            provocation = Provocation::CookieOnly(group);
        }
        (Flow::Anonymous, ..) => config.schemes = List::of(NOBODYS_SCHEME),
        _ => {}
    }
    (Config::Server(config), provocation)
}
