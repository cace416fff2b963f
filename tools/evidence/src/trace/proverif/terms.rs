//! The drafts' messages in a term of the ProVerif model.

use crate::Message;
use crate::trace::terms::{Hello, Piece, data_under, split};

/// A short term as it is, and of a long one only the outermost functions.
pub fn abridged(term: &str) -> String {
    match split(term) {
        ("choice", sides) => {
            let sides: Vec<_> = sides.into_iter().map(abridged).collect();
            sides.join(" / ")
        }
        (function, _) if term.len() > 40 => format!("{function}(...)"),
        _ => term.to_owned(),
    }
}

pub fn pieces(term: &str) -> Vec<Piece> {
    under("", term)
}

fn under(key: &str, term: &str) -> Vec<Piece> {
    let (function, arguments) = split(term);
    match (function, &arguments[..]) {
        ("", parts) => parts.iter().flat_map(|part| under(key, part)).collect(),
        ("aead", [key, content]) => under(key, content),
        ("choice", [left, right]) => {
            let (mut pieces, right) = (under(key, left), under(key, right));
            for (index, piece) in pieces.iter_mut().enumerate() {
                let other = right.get(index).map_or("none", |it| &it.message.detail);
                if piece.message.detail != other {
                    piece.message.detail += &format!(" / {other}");
                }
            }
            pieces
        }
        _ => {
            let label = key_label(key);
            let fresh = arguments.iter().filter(|field| field.contains("own_"));
            let piece = describe(function, &arguments, &label).map(|(name, detail)| Piece {
                message: Message {
                    name: name.to_owned(),
                    key: label,
                    detail,
                    ..Message::default()
                },
                key: key.to_owned(),
                content: term.to_owned(),
                fresh: fresh.map(|field| (*field).to_owned()).collect(),
            });
            piece.into_iter().collect()
        }
    }
}

/// A record key is expanded from a traffic secret, which is expanded with its label.
fn key_label(key: &str) -> String {
    match split(key) {
        ("zeros", _) => "weak".into(),
        ("choice", sides) if !sides.is_empty() => key_label(sides[0]),
        (_, outer) => {
            let secret = outer.first().map(|secret| split(secret).1);
            let label = secret.and_then(|inner| inner.get(1)?.strip_suffix("_traffic"));
            label.unwrap_or_default().replace('_', " ")
        }
    }
}

fn describe(function: &str, arguments: &[&str], key: &str) -> Option<(&'static str, String)> {
    let plain = |name| (name, String::new());
    Some(match (function, arguments) {
        ("client_hello", [_, _, share, name, _, stored, early_auth, early_data]) => {
            let hello = Hello {
                stored_auth_key: stored.starts_with("stored_auth_key"),
                no_server_name: *name == "absent",
                early_auth: *early_auth == "true",
                early_data: *early_data == "true",
                weak_group: share.starts_with("key_share(weak"),
                attackers_share: !share.contains("_key_share("),
                ..Hello::default()
            };
            ("ClientHello", hello.detail())
        }
        ("server_hello", [_, suite, group, _, stored, early_auth]) => {
            let hello = Hello {
                stored_auth_key: *stored == "true",
                early_auth: *early_auth == "true",
                weak_suite: *suite == "weak",
                weak_group: *group == "weak",
                ..Hello::default()
            };
            ("ServerHello", hello.detail())
        }
        ("client_hello", _) => plain("ClientHello"),
        ("server_hello", _) => plain("ServerHello"),
        ("hello_retry_request", _) => plain("HelloRetryRequest"),
        ("encrypted_extensions", ["true"]) => ("EncryptedExtensions", "early_data".into()),
        ("encrypted_extensions", _) => plain("EncryptedExtensions"),
        ("certificate_request", _) => plain("CertificateRequest"),
        ("certificate", [subject, ..]) => ("Certificate", abridged(subject)),
        ("empty_certificate", _) => ("Certificate", "empty".into()),
        ("kem_encapsulation", _) => plain("KEMEncapsulation"),
        ("end_of_early_data", _) => plain("EndOfEarlyData"),
        ("finished", _) => plain("Finished"),
        ("application_data", _) => plain(data_under(key)),
        _ => return None,
    })
}
