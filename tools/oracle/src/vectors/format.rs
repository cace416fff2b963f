//! The JSON file of one handshake. `vectors/README.md` describes it.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt;

use serde::de::{self, MapAccess, Visitor};
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use crate::{Bytes, Error, file};

pub const VERSION: u64 = 1;

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Document {
    pub version: u64,
    #[serde(default)]
    pub id: String,
    #[serde(default)]
    pub description: String,
    /// The profile that the values were made with, as TOML. It only improves an error message.
    #[serde(default)]
    pub profile: Option<String>,
    pub inputs: Inputs,
    pub values: Values,
}

impl Document {
    pub fn parse(text: &str) -> Result<Self, Error> {
        #[derive(Deserialize)]
        struct Head {
            version: u64,
        }
        // The version comes first: a later format may have keys that this one refuses.
        let invalid = |error| Error::new(format!("not a vector file: {error}"));
        match serde_json::from_str(text).map_err(invalid)? {
            Head { version: VERSION } => serde_json::from_str(text).map_err(invalid),
            Head { version } => Err(Error::new(format!(
                "it has version {version}, and this program reads version {VERSION}"
            ))),
        }
    }
}

#[derive(Clone, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Inputs {
    pub trust_anchor: Hex,
    /// When certificates are validated, in seconds since 1970.
    pub time: u64,
    pub client: Client,
    pub server: Server,
    /// After the handshake, the client asks for a key update.
    pub key_update: bool,
    pub exporter: Exporter,
}

#[derive(Clone, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Client {
    #[serde(flatten)]
    pub party: Party,
    pub server_name: String,
    pub compatibility_mode: bool,
    pub identity: Option<Identity>,
    /// The server's SubjectPublicKeyInfo.
    pub stored_key: Option<Hex>,
    pub early_auth: bool,
    pub early_data: Option<Hex>,
}

#[derive(Clone, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Server {
    #[serde(flatten)]
    pub party: Party,
    pub identities: Vec<Identity>,
    pub client_auth: ClientAuth,
    pub accept_early_data: bool,
    pub send_cookie: bool,
}

/// What both roles are given.
#[derive(Clone, Serialize, Deserialize)]
pub struct Party {
    pub suites: Vec<String>,
    pub groups: Vec<String>,
    pub kems: Vec<String>,
    pub ca_signatures: Vec<u16>,
    pub protocols: Vec<String>,
    #[serde(deserialize_with = "without_nulls")]
    pub randomness: BTreeMap<String, Hex>,
    pub data: Hex,
}

fn without_nulls<'de, D: Deserializer<'de>>(input: D) -> Result<BTreeMap<String, Hex>, D::Error> {
    let all = BTreeMap::<String, Option<Hex>>::deserialize(input)?.into_iter();
    Ok(all.filter_map(|(name, hex)| Some((name, hex?))).collect())
}

#[derive(Clone, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Identity {
    pub chain: Vec<Hex>,
    /// The seed, for the KEM of the leaf.
    pub private_key: Hex,
}

#[derive(Clone, Copy, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum ClientAuth {
    Off,
    Optional,
    Required,
}

#[derive(Clone, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Exporter {
    pub label: String,
    pub context: Hex,
    pub length: u16,
}

#[derive(Clone)]
pub struct Hex(pub Bytes);

impl Serialize for Hex {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(&hex::encode(&self.0))
    }
}

impl<'de> Deserialize<'de> for Hex {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let bytes = file::parse_hex(&String::deserialize(deserializer)?);
        bytes
            .map(|bytes| Self(bytes.into()))
            .ok_or_else(|| de::Error::custom("expected whole bytes in hexadecimal"))
    }
}

/// Named values in order. `null` is one that is not filled in.
pub struct Values(pub Vec<(String, Option<Hex>)>);

impl Values {
    pub fn get(&self, wanted: &str) -> Option<&Bytes> {
        let (_, value) = self.0.iter().find(|(name, _)| name == wanted)?;
        value.as_ref().map(|hex| &hex.0)
    }
}

impl Serialize for Values {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_map(self.0.iter().map(|(name, value)| (name, value)))
    }
}

impl<'de> Deserialize<'de> for Values {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_map(Values(Vec::new()))
    }
}

/// A map would let a right value hide a wrong one of the same name.
impl<'de> Visitor<'de> for Values {
    type Value = Self;

    fn expecting(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.write_str("an object of names and hexadecimal strings")
    }

    fn visit_map<A: MapAccess<'de>>(mut self, mut map: A) -> Result<Self, A::Error> {
        let mut seen = BTreeSet::new();
        while let Some((name, value)) = map.next_entry::<String, _>()? {
            if !seen.insert(name.clone()) {
                return Err(de::Error::custom(format!(
                    "the value {name:?} occurs twice"
                )));
            }
            self.0.push((name, value));
        }
        Ok(self)
    }
}
