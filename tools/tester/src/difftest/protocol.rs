//! What the tester asks of an implementation, and what it answers (`docs/adapter.md`).

use std::collections::BTreeMap;
use std::fmt;
use std::io::{self, BufRead, Read};
use std::ops::Deref;
use std::sync::Arc;

use kemtls_oracle::spec::kdf::hpke_kdf_id;
use kemtls_oracle::spec::profile::{AuthSecret, scheme_of};
use kemtls_oracle::{Bytes, Profile, file, names};
use serde::{Deserialize, Deserializer, Serialize, Serializer, de};

use crate::role::Role;

pub const VERSION: u32 = 1;
const MAX_LINE: u64 = 16 << 20;

/// Bytes, written as hexadecimal.
#[derive(Clone, Default, PartialEq, Eq)]
pub struct Hex(pub Bytes);

impl Hex {
    pub fn of(bytes: &[u8]) -> Self {
        Self(Bytes::of(bytes))
    }
}

impl Deref for Hex {
    type Target = [u8];

    fn deref(&self) -> &[u8] {
        self.0.as_slice()
    }
}

impl fmt::Debug for Hex {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.write_str(&hex::encode(&**self))
    }
}

impl Serialize for Hex {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(&hex::encode(&**self))
    }
}

impl<'de> Deserialize<'de> for Hex {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let bytes = file::parse_hex(&String::deserialize(deserializer)?);
        bytes
            .map(|bytes| Self::of(&bytes))
            .ok_or_else(|| de::Error::custom("a byte string is not hexadecimal"))
    }
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(tag = "op", rename_all = "snake_case")]
pub enum Request {
    Hello {
        version: u32,
    },
    KeySchedule(Box<Schedule>),
    Start(Box<Setup>),
    Receive {
        bytes: Hex,
    },
    Write {
        bytes: Hex,
    },
    KeyUpdate {
        request_update: bool,
    },
    Export {
        label: Hex,
        context: Hex,
        length: u16,
    },
    Close,
}

/// The answer to `hello`.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Greeting {
    pub version: u32,
    pub roles: Vec<Role>,
    pub fixed_randomness: bool,
    pub key_schedule: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub capabilities: Option<Capabilities>,
}

/// A list that is absent stands for everything. Algorithms that we do not know are ignored.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Capabilities {
    pub suites: Option<Vec<u16>>,
    pub groups: Option<Vec<u16>>,
    pub kems: Option<Vec<String>>,
    pub features: Option<Vec<Feature>>,
}

/// What a stack may lack, and still complete the full handshake.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Feature {
    Mutual,
    Pdk,
    EarlyData,
    Retry,
    Alpn,
    KeyUpdate,
    Export,
}

/// The answer to every other request. What is absent is not compared, apart from `wire`.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Reply {
    #[serde(skip_serializing_if = "Option::is_none")]
    pub unsupported: Option<String>,
    pub wire: Hex,
    pub state: Option<String>,
    pub messages: Option<Vec<Hex>>,
    pub secrets: BTreeMap<String, Hex>,
    pub alert_sent: Option<u8>,
    pub alert_received: Option<u8>,
    pub data: Option<Hex>,
    pub early_data: Option<Hex>,
    pub peer_closed: Option<bool>,
    pub refused: Option<bool>,
    pub exported: Option<Hex>,
    pub session: Option<Session>,
}

/// What a completed handshake agreed on.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Session {
    pub variant: String,
    pub suite: u16,
    pub group: u16,
    pub retried: bool,
    pub early_data_accepted: bool,
    pub protocol: Option<Hex>,
    /// The peer's leaf, unless it is anonymous or its key was stored.
    pub peer_certificate: Option<Hex>,
}

/// Everything that decides one endpoint's behaviour.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Setup {
    pub role: Role,
    pub profile: ProfileData,
    pub suites: Vec<u16>,
    pub groups: Vec<u16>,
    pub schemes: Vec<u16>,
    pub ca_schemes: Vec<u16>,
    pub protocols: Vec<Hex>,
    pub identities: Vec<Arc<Identity>>,
    pub trusted: Vec<Arc<Certified>>,
    pub max_early_data: usize,
    pub randomness: Option<BTreeMap<String, Hex>>,
    pub client: Option<ClientSetup>,
    pub server: Option<ServerSetup>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct ClientSetup {
    pub server_name: String,
    pub send_server_name: bool,
    pub stored_key: Option<PublicKey>,
    pub early_auth: bool,
    pub compatibility_mode: bool,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct ServerSetup {
    pub client_auth: ClientAuth,
    pub send_cookie: bool,
    /// The replay filter objects to this connection.
    pub replayed: bool,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum ClientAuth {
    #[default]
    Off,
    Optional,
    Required,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct PublicKey {
    pub kem: String,
    pub key: Hex,
    pub spki: Hex,
}

/// A chain, and what validating it gives.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Certified {
    pub chain: Vec<Hex>,
    pub public_key: PublicKey,
    pub names: Vec<String>,
    /// The alert with which the chain is refused.
    pub refusal: Option<u8>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Identity {
    pub certified: Arc<Certified>,
    pub seed: Hex,
}

/// The inputs of one completed handshake's key schedule.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Schedule {
    pub profile: ProfileData,
    pub suite: u16,
    pub pdk: bool,
    pub kem_secrets: BTreeMap<String, Hex>,
    pub messages: Vec<Exchanged>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Exchanged {
    pub from: Role,
    pub name: String,
    pub bytes: Hex,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct ProfileData {
    pub kem_encapsulation: u8,
    pub stored_auth_key: u16,
    pub early_auth: u16,
    /// Each KEM's value in `signature_algorithms`.
    pub schemes: BTreeMap<String, u16>,
    pub stored_key_acknowledgement: Hex,
    pub early_data_in_server_hello: bool,
    pub client_finished_label: Hex,
    pub server_finished_label: Hex,
    pub hpke: Option<Hpke>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Hpke {
    pub kdf: u16,
    pub aead: u16,
    pub info: Hex,
    pub export_length: u16,
}

impl From<&Profile> for ProfileData {
    fn from(profile: &Profile) -> Self {
        Self {
            kem_encapsulation: profile.kem_encapsulation_type,
            stored_auth_key: profile.stored_auth_key,
            early_auth: profile.early_auth,
            schemes: names::KEMS
                .iter()
                .map(|(kem, name)| ((*name).into(), scheme_of(profile, kem)))
                .collect(),
            stored_key_acknowledgement: Hex(profile.stored_key_acknowledgement.clone()),
            early_data_in_server_hello: profile.early_data_in_server_hello,
            client_finished_label: Hex(profile.client_finished_label.clone()),
            server_finished_label: Hex(profile.server_finished_label.clone()),
            hpke: match &profile.auth_secret {
                AuthSecret::Plain => None,
                AuthSecret::Hpke(suite) => Some(Hpke {
                    kdf: hpke_kdf_id(&suite.kdf),
                    aead: suite.aead,
                    info: Hex(suite.info.clone()),
                    export_length: suite.export_length,
                }),
            },
        }
    }
}

/// An implementation under test, with one connection at a time.
pub trait Subject {
    fn greeting(&self) -> &Greeting;

    /// An error says how the implementation crashed, hung or broke this protocol.
    fn ask(&mut self, request: &Request) -> Result<Reply, String>;
}

pub fn json_line(value: &impl Serialize) -> String {
    serde_json::to_string(value).expect("the protocol is plain data") + "\n"
}

/// The next line that is not blank, without a byte-order mark.
pub fn read_line(input: &mut impl BufRead) -> io::Result<Option<String>> {
    let mut input = input.take(MAX_LINE);
    let mut line = String::new();
    while line.trim().is_empty() {
        if input.read_line(&mut line)? == 0 {
            return Ok(None);
        }
        if input.limit() == 0 {
            return Err(io::Error::new(
                io::ErrorKind::InvalidData,
                "a line is longer than 16 MiB",
            ));
        }
    }
    Ok(Some(line.trim_start_matches('\u{feff}').to_owned()))
}
