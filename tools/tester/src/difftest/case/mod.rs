//! One test case: two configurations, what the applications do, and what happens on the way.

mod capabilities;
pub mod credentials;
mod generate;
mod setup;
mod shrink;

use kemtls_oracle::spec::profile::{MLKEM768, TLS_AES_128_GCM_SHA256};
use serde::{Deserialize, Serialize};

pub use self::credentials::{Chain, Credential, KemName};
use crate::difftest::mutate::{Edit, Forgery};
use crate::difftest::protocol::ClientAuth;
use crate::role::Role;

/// The longest handshake has eight flights. The rest are for data, key updates and closing.
pub const TURNS: usize = 12;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Case {
    /// Expanded into both sides' randomness.
    pub randomness: u32,
    pub client: ClientPlan,
    pub server: ServerPlan,
    pub delivery: Delivery,
    pub actions: Vec<Action>,
    pub edits: Vec<Edit>,
    pub forgery: Option<Forgery>,
}

/// What either side offers or accepts, in order of preference.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Algorithms {
    pub suites: Vec<u16>,
    pub groups: Vec<u16>,
    pub kems: Vec<KemName>,
    pub ca_schemes: Vec<u16>,
    pub protocols: Vec<String>,
}

impl Default for Algorithms {
    fn default() -> Self {
        Self {
            suites: vec![TLS_AES_128_GCM_SHA256],
            groups: vec![MLKEM768],
            kems: vec![KemName::MlKem768],
            ca_schemes: Vec::new(),
            protocols: Vec::new(),
        }
    }
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct ClientPlan {
    pub algorithms: Algorithms,
    pub credential: Option<Credential>,
    /// The server credential whose key the client holds.
    pub stored_key: Option<Credential>,
    pub early_auth: bool,
    pub early_data: bool,
    pub other_name: bool,
    pub send_server_name: bool,
    pub compatibility_mode: bool,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct ServerPlan {
    pub algorithms: Algorithms,
    pub credential: Credential,
    pub more_credentials: Vec<Credential>,
    pub client_auth: ClientAuth,
    pub max_early_data: u16,
    pub replayed: bool,
    pub send_cookie: bool,
}

/// How a flight is cut into reads.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Delivery {
    #[default]
    Whole,
    /// So that states are compared after every message.
    ByRecord,
    /// The first reads have this many bytes, and the last has the rest.
    Trickle(u8),
}

/// What an application does in its turn, after reading.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Action {
    pub turn: usize,
    pub call: Call,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Call {
    Write(u16),
    KeyUpdate { request_update: bool },
    Export(u16),
    Close,
}

impl Case {
    pub fn is_tampered(&self) -> bool {
        !self.edits.is_empty() || self.forgery.is_some()
    }

    /// Whether `role` follows the protocol, so that an implementation can be held to what it did.
    pub fn is_faithful(&self, role: Role) -> bool {
        self.forgery
            .as_ref()
            .is_none_or(|forgery| forgery.by != role)
    }

    /// The same case, with nothing done to what `role` sends.
    pub fn sparing(&self, role: Role) -> Self {
        let mut case = self.clone();
        case.edits.retain(|edit| Role::of_turn(edit.turn) != role);
        case.forgery.take_if(|forgery| forgery.by == role);
        case
    }
}
