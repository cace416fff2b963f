//! Records and messages in words. Neither a secret nor application data is ever shown.

use der::Decode;
use kemtls_oracle::fields::{extension_name, message_name};
use kemtls_oracle::names::{self, GROUPS, KEMS, SUITES};
use kemtls_oracle::record::{ALERT, APPLICATION_DATA, CHANGE_CIPHER_SPEC, HANDSHAKE};
use kemtls_oracle::spec::base::list::Entry;
use kemtls_oracle::spec::codec::messages::decode;
use kemtls_oracle::spec::extension::{Body, KEY_SHARE, SUPPORTED_GROUPS, SUPPORTED_VERSIONS};
use kemtls_oracle::spec::message::Message;
use kemtls_oracle::spec::profile::{TLS_1_3, scheme_of};
use kemtls_oracle::{Bytes, List, Profile, keys};
use x509_cert::Certificate;

use crate::explain::opening::Record;
use crate::tls::named;

pub fn alert(code: u8) -> String {
    format!(
        "{} ({code})",
        names::alert_name(code).unwrap_or("an unknown alert")
    )
}

pub fn message_title(profile: &Profile, message: &[u8]) -> String {
    match message_name(profile, message) {
        "unknown message" if message[0] == 15 => "CertificateVerify".into(),
        "unknown message" => format!("message of type {}", message[0]),
        name => name.into(),
    }
}

pub fn record(record: &Record, profile: &Profile) -> String {
    match (&record.content, record.messages.first()) {
        (_, Some(message)) => message_title(profile, message),
        (None, _) => "record that no logged secret opens".into(),
        (Some((HANDSHAKE, _)), _) => "part of a handshake message".into(),
        (Some((CHANGE_CIPHER_SPEC, _)), _) => "ChangeCipherSpec".into(),
        (Some((APPLICATION_DATA, _)), _) => "application data".into(),
        (Some((ALERT, content)), _) if content.len() == 2 => format!("alert {}", alert(content[1])),
        (Some((content_type, _)), _) => format!("record of type {content_type}"),
    }
}

/// One line for each field that is worth a look.
pub fn fields(profile: &Profile, message: &Bytes) -> Vec<String> {
    let extensions = |list: &List<Entry<Body<Bytes>>>| {
        let lines = list.0.iter().map(|it| extension(profile, it));
        lines.collect::<Vec<_>>()
    };
    let suites = |list: &[u16]| join(list.iter().map(|it| named(&SUITES, *it)));
    match decode(profile, message) {
        Some(Message::ClientHello(hello)) => {
            let start = [
                format!("random: {}", hex::encode(&hello.random)),
                format!("cipher_suites: {}", suites(&hello.suites.0)),
            ];
            [start.into(), extensions(&hello.extensions)].concat()
        }
        Some(Message::ServerHello(hello)) => {
            let suite = format!("cipher_suite: {}", suites(&[hello.suite]));
            [vec![suite], extensions(&hello.extensions)].concat()
        }
        Some(Message::EncryptedExtensions(list)) => extensions(&list),
        Some(Message::CertificateRequest(request)) => extensions(&request.extensions),
        Some(Message::Certificate(sent)) if sent.chain.is_empty() => vec!["empty".into()],
        Some(Message::Certificate(sent)) => (sent.chain.0.iter())
            .map(|it| certificate(&it.certificate))
            .collect(),
        Some(Message::KemEncapsulation(sent)) => {
            vec![format!("encapsulation: {} bytes", sent.encapsulation.len())]
        }
        Some(Message::KeyUpdate(request)) => vec![format!("request_update: {request}")],
        _ => Vec::new(),
    }
}

fn extension(profile: &Profile, extension: &Entry<Body<Bytes>>) -> String {
    let code = |code: &u16| {
        let kem = KEMS
            .iter()
            .find(|(kem, _)| scheme_of(profile, kem) == *code);
        match kem {
            _ if extension.code == SUPPORTED_VERSIONS && *code == TLS_1_3 => "TLS 1.3".into(),
            Some((_, name)) => name.to_string(),
            None if [SUPPORTED_GROUPS, KEY_SHARE].contains(&extension.code) => {
                named(&GROUPS, *code)
            }
            None => format!("{code:#06x}"),
        }
    };
    let share = |it: &Entry<Bytes>| format!("{} ({} bytes)", code(&it.code), it.value.len());
    let text = |bytes: &Bytes| bytes.escape_ascii().to_string();
    let value = match &extension.value {
        Body::Empty | Body::StoredKeyAccepted => String::new(),
        Body::Opaque(bytes) | Body::Cookie(bytes) => format!("{} bytes", bytes.len()),
        Body::HostName(name) | Body::Protocol(name) => text(name),
        Body::Protocols(names) => join(names.0.iter().map(text)),
        Body::Code(one) => code(one),
        Body::Codes(all) | Body::Versions(all) => join(all.0.iter().map(code)),
        Body::KeyShare(one) => share(one),
        Body::KeyShares(all) => join(all.0.iter().map(share)),
        Body::StoredKey(stored) => format!(
            "fingerprint {}, ciphertext of {} bytes",
            hex::encode(&stored.fingerprint),
            stored.ciphertext.len()
        ),
    };
    let name = extension_name(profile, extension.code);
    let name = name.map_or(format!("extension {}", extension.code), String::from);
    if value.is_empty() {
        name
    } else {
        format!("{name}: {value}")
    }
}

fn certificate(der: &[u8]) -> String {
    let Ok(certificate) = Certificate::from_der(der) else {
        return format!("{} bytes that are not X.509", der.len());
    };
    let signed = certificate.tbs_certificate();
    let key = keys::public_key_from_certificate(der);
    let kem = key.and_then(|key| KEMS.iter().find(|it| it.0 == key.kem));
    format!(
        "{}{}, from {}, until {}",
        signed.subject(),
        kem.map(|(_, name)| format!(", {name}")).unwrap_or_default(),
        signed.issuer(),
        signed.validity().not_after
    )
    .replace(char::is_control, " ")
}

fn join(items: impl Iterator<Item = String>) -> String {
    items.collect::<Vec<_>>().join(", ")
}
