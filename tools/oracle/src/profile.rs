//! Profiles as TOML files. A key that is left out keeps its default.

use std::path::Path;

use kemtls_spec::base::list::all_distinct;
use kemtls_spec::extension::{KEY_SHARE, Place, is_permitted};
use kemtls_spec::message as types;
use kemtls_spec::profile::{AuthSecret, Hash, HpkeSuite, all_schemes, standard_hpke};
pub use kemtls_spec::profile::{Profile, rustls_authkem, standard};
use serde::Deserialize;

use crate::{Bytes, Error, file};

const VERSION: u32 = 1;
const MAX_FILE_SIZE: u64 = 64 << 10;
const KDFS: [(Hash, &str); 3] = [
    (Hash::Sha256, "HKDF-SHA256"),
    (Hash::Sha384, "HKDF-SHA384"),
    (Hash::Sha512, "HKDF-SHA512"),
];

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct Document {
    version: Option<u32>,
    code_points: CodePoints,
    finished_labels: FinishedLabels,
    encapsulation: Encapsulation,
    acknowledgement: Acknowledgement,
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct CodePoints {
    kem_encapsulation: Option<u8>,
    stored_auth_key: Option<u16>,
    early_auth: Option<u16>,
    dhkem_x25519: Option<u16>,
    mlkem512: Option<u16>,
    mlkem768: Option<u16>,
    mlkem1024: Option<u16>,
    mlkem768_x25519: Option<u16>,
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct FinishedLabels {
    client: Option<String>,
    server: Option<String>,
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct Encapsulation {
    secret: Option<String>,
    kdf: Option<String>,
    aead: Option<u16>,
    info: Option<String>,
    export_length: Option<u16>,
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct Acknowledgement {
    stored_auth_key: Option<String>,
    early_data: Option<String>,
}

/// A built-in profile: `default` or `rustls-authkem`.
pub fn named(name: &str) -> Option<Profile> {
    match name {
        "default" => Some(standard()),
        "rustls-authkem" => Some(rustls_authkem()),
        _ => None,
    }
}

/// Reads a profile file.
pub fn load(path: &Path) -> Result<Profile, Error> {
    parse(&file::decode_text(&file::read(path, MAX_FILE_SIZE)?))
        .map_err(|error| Error::in_file(path, error))
}

/// Reads a profile from its text.
pub fn parse(text: &str) -> Result<Profile, Error> {
    let document: Document = read_toml(text)?;
    let (base, codes) = (standard(), document.code_points);
    let text_or =
        |text: Option<String>, default| text.map_or(default, |text| Bytes::of(text.as_bytes()));
    let stored_key_acknowledgement = match document.acknowledgement.stored_auth_key {
        None => base.stored_key_acknowledgement,
        Some(text) => file::parse_hex(&text)
            .ok_or_else(|| Error::new("acknowledgement.stored_auth_key is not hexadecimal"))?
            .into(),
    };
    let places = [(false, "EncryptedExtensions"), (true, "ServerHello")];
    let profile = Profile {
        kem_encapsulation_type: codes
            .kem_encapsulation
            .unwrap_or(base.kem_encapsulation_type),
        stored_auth_key: codes.stored_auth_key.unwrap_or(base.stored_auth_key),
        early_auth: codes.early_auth.unwrap_or(base.early_auth),
        dhkem_x25519: codes.dhkem_x25519.unwrap_or(base.dhkem_x25519),
        mlkem512: codes.mlkem512.unwrap_or(base.mlkem512),
        mlkem768: codes.mlkem768.unwrap_or(base.mlkem768),
        mlkem1024: codes.mlkem1024.unwrap_or(base.mlkem1024),
        mlkem768_x25519: codes.mlkem768_x25519.unwrap_or(base.mlkem768_x25519),
        stored_key_acknowledgement,
        auth_secret: auth_secret(document.encapsulation)?,
        client_finished_label: text_or(document.finished_labels.client, base.client_finished_label),
        server_finished_label: text_or(document.finished_labels.server, base.server_finished_label),
        early_data_in_server_hello: choice(
            "acknowledgement.early_data",
            document.acknowledgement.early_data,
            &places,
        )?,
    };
    validate(&profile)?;
    Ok(profile)
}

fn read_toml(text: &str) -> Result<Document, Error> {
    let located = |error: toml::de::Error| {
        let before = error
            .span()
            .and_then(|span| text.get(..span.start))
            .unwrap_or_default();
        Error::new(format!(
            "line {}: {}",
            before.matches('\n').count() + 1,
            error.message().trim()
        ))
    };
    // The version comes first: a later format may have keys that this one refuses.
    let table: toml::Table = text.parse().map_err(located)?;
    if let Some(version) = table.get("version").and_then(toml::Value::as_integer)
        && version != i64::from(VERSION)
    {
        return Err(Error::new(format!(
            "it has version {version}, and this program reads version {VERSION}"
        )));
    }
    let document: Document = toml::from_str(text).map_err(located)?;
    match document.version {
        Some(_) => Ok(document),
        None => Err(Error::new(format!(
            "a profile must start with `version = {VERSION}`"
        ))),
    }
}

/// The first option is the default.
fn choice<T: Copy>(key: &str, text: Option<String>, options: &[(T, &str)]) -> Result<T, Error> {
    let chosen = |name: &str| {
        text.as_ref()
            .is_none_or(|text| name.eq_ignore_ascii_case(text.trim()))
    };
    options
        .iter()
        .find(|(_, name)| chosen(name))
        .map(|&(value, _)| value)
        .ok_or_else(|| {
            let names: Vec<_> = options.iter().map(|&(_, name)| name).collect();
            Error::new(format!("{key} must be one of {}", names.join(", ")))
        })
}

fn auth_secret(table: Encapsulation) -> Result<AuthSecret, Error> {
    let Encapsulation {
        secret,
        kdf,
        aead,
        info,
        export_length,
    } = table;
    if choice(
        "encapsulation.secret",
        secret,
        &[(false, "hpke"), (true, "plain")],
    )? {
        return match (kdf, aead, info, export_length) {
            (None, None, None, None) => Ok(AuthSecret::Plain),
            _ => Err(Error::new(
                "encapsulation: a plain secret has no kdf, aead, info or export_length",
            )),
        };
    }
    let base = standard_hpke();
    Ok(AuthSecret::Hpke(HpkeSuite {
        kdf: choice("encapsulation.kdf", kdf, &KDFS)?,
        aead: aead.unwrap_or(base.aead),
        info: info.map_or(base.info, |info| info.as_str().into()),
        export_length: export_length.unwrap_or(base.export_length),
    }))
}

/// Refuses a profile under which messages would be ambiguous, or keys could not be derived.
pub fn validate(profile: &Profile) -> Result<(), Error> {
    let taken_types = [
        types::CLIENT_HELLO,
        types::SERVER_HELLO,
        types::NEW_SESSION_TICKET,
        types::END_OF_EARLY_DATA,
        types::ENCRYPTED_EXTENSIONS,
        types::CERTIFICATE,
        types::CERTIFICATE_REQUEST,
        types::FINISHED,
        types::KEY_UPDATE,
        types::MESSAGE_HASH,
    ];
    let labels = [
        &profile.client_finished_label,
        &profile.server_finished_label,
    ];
    // With both set to a type that is taken anyway, only the other extensions are permitted.
    let without_ours = Profile {
        stored_auth_key: KEY_SHARE,
        early_auth: KEY_SHARE,
        ..profile.clone()
    };
    let is_taken = |code| is_permitted(&without_ours, &Place::ClientHello, code);
    let fault = if taken_types.contains(&profile.kem_encapsulation_type) {
        "code_points.kem_encapsulation is the type of another handshake message"
    } else if profile.stored_auth_key == profile.early_auth
        || is_taken(profile.stored_auth_key)
        || is_taken(profile.early_auth)
    {
        "code_points.stored_auth_key or early_auth is the type of another extension"
    } else if !all_distinct(all_schemes(profile)) {
        "code_points: two KEMs have the same value"
    } else if !labels.iter().all(|label| (1..=249).contains(&label.len())) {
        "finished_labels: a label must have 1 to 249 bytes"
    } else if profile.stored_key_acknowledgement.len() > 255 {
        "acknowledgement.stored_auth_key must have at most 255 bytes"
    } else if matches!(&profile.auth_secret, AuthSecret::Hpke(suite) if !(1..=255).contains(&suite.export_length))
    {
        "encapsulation.export_length must be 1 to 255"
    } else {
        return Ok(());
    };
    Err(Error::new(fault))
}

/// The text of a profile file, with every key.
pub fn to_toml(profile: &Profile) -> String {
    let quoted = |text: &Bytes| toml::Value::from(String::from_utf8_lossy(text).as_ref());
    let encapsulation = match &profile.auth_secret {
        AuthSecret::Plain => "secret = \"plain\"".to_owned(),
        AuthSecret::Hpke(suite) => format!(
            "secret = \"hpke\"\nkdf = \"{}\"\naead = {:#06x}\ninfo = {}\nexport_length = {}",
            KDFS[suite.kdf as usize].1,
            suite.aead,
            quoted(&suite.info),
            suite.export_length,
        ),
    };
    let Profile {
        kem_encapsulation_type,
        stored_auth_key,
        early_auth,
        dhkem_x25519,
        mlkem512,
        mlkem768,
        mlkem1024,
        mlkem768_x25519,
        ..
    } = profile;
    let (client, server) = (
        quoted(&profile.client_finished_label),
        quoted(&profile.server_finished_label),
    );
    let acknowledgement = hex::encode(&profile.stored_key_acknowledgement);
    let early_data = if profile.early_data_in_server_hello {
        "ServerHello"
    } else {
        "EncryptedExtensions"
    };
    format!(
        r#"version = {VERSION}

[code_points]
kem_encapsulation = {kem_encapsulation_type}
stored_auth_key = {stored_auth_key:#06x}
early_auth = {early_auth:#06x}
dhkem_x25519 = {dhkem_x25519:#06x}
mlkem512 = {mlkem512:#06x}
mlkem768 = {mlkem768:#06x}
mlkem1024 = {mlkem1024:#06x}
mlkem768_x25519 = {mlkem768_x25519:#06x}

[finished_labels]
client = {client}
server = {server}

[encapsulation]
{encapsulation}

[acknowledgement]
stored_auth_key = "{acknowledgement}"
early_data = "{early_data}"
"#
    )
}
