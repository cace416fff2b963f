//! The drafts' messages in a term of the ProVerif model.

use super::Message;

/// A message with the terms that tell it from others.
pub struct Piece {
    pub message: Message,
    key: String,
    content: String,
}

impl Piece {
    pub fn is(&self, other: &Self) -> bool {
        (&self.key, &self.content) == (&other.key, &other.content)
    }

    /// The same content under another key, other content under the same key, or a hello that keeps
    /// one of the other's fresh values.
    pub fn is_made_from(&self, other: &Self) -> bool {
        let shares_a_field = || {
            let mut fields = split(&self.content)
                .1
                .into_iter()
                .zip(split(&other.content).1);
            fields.any(|(ours, theirs)| ours == theirs && ours.contains("own_"))
        };
        self.message.name == other.message.name
            && (self.content == other.content
                || (!self.key.is_empty() && self.key == other.key)
                || shares_a_field())
    }
}

/// The function and the arguments of `f(a,b)`, `(a,b)` or `choice[a,b]`. Anything else has none.
pub fn split(term: &str) -> (&str, Vec<&str>) {
    let call = match term.strip_prefix("choice[") {
        Some(rest) => rest.strip_suffix(']').map(|inside| ("choice", inside)),
        None => term.strip_suffix(')').and_then(|rest| rest.split_once('(')),
    };
    let Some((function, inside)) = call else {
        return (term, Vec::new());
    };
    let mut depth = 0;
    let top_level_comma = |character: char| {
        depth +=
            i32::from(matches!(character, '(' | '[')) - i32::from(matches!(character, ')' | ']'));
        character == ',' && depth == 0
    };
    (
        function,
        inside.split(top_level_comma).map(str::trim).collect(),
    )
}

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
            let piece = describe(function, &arguments, &label).map(|(name, detail)| Piece {
                message: Message {
                    name: name.to_owned(),
                    key: label,
                    detail,
                    ..Message::default()
                },
                key: key.to_owned(),
                content: term.to_owned(),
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
    let list = |remarks: &[(bool, &str)]| {
        let made = remarks.iter().filter(|(applies, _)| *applies);
        made.map(|(_, text)| *text).collect::<Vec<_>>().join(", ")
    };
    let plain = |name| (name, String::new());
    Some(match (function, arguments) {
        ("client_hello", [_, _, share, name, _, stored, early_auth, early_data]) => {
            let stored = stored.starts_with("stored_auth_key");
            let remarks = [
                (stored, "stored_auth_key"),
                (stored && *name == "absent", "no server_name"),
                (*early_auth == "true", "early_auth"),
                (*early_data == "true", "early_data"),
                (share.starts_with("key_share(weak"), "weak group"),
                (!share.contains("_key_share("), "attacker's key_share"),
            ];
            ("ClientHello", list(&remarks))
        }
        ("server_hello", [_, suite, group, _, stored, early_auth]) => {
            let remarks = [
                (*stored == "true", "stored_auth_key"),
                (*early_auth == "true", "early_auth"),
                (*suite == "weak", "weak suite"),
                (*group == "weak", "weak group"),
            ];
            ("ServerHello", list(&remarks))
        }
        ("client_hello", _) => plain("ClientHello"),
        ("server_hello", _) => plain("ServerHello"),
        ("hello_retry_request", _) => plain("HelloRetryRequest"),
        ("encrypted_extensions", _) => (
            "EncryptedExtensions",
            list(&[(arguments == ["true"], "early_data")]),
        ),
        ("certificate_request", _) => plain("CertificateRequest"),
        ("certificate", [subject, ..]) => ("Certificate", abridged(subject)),
        ("empty_certificate", _) => ("Certificate", "empty".into()),
        ("kem_encapsulation", _) => plain("KEMEncapsulation"),
        ("end_of_early_data", _) => plain("EndOfEarlyData"),
        ("finished", _) => plain("Finished"),
        ("application_data", _) if key == "c e" => plain("0-RTT data"),
        ("application_data", _) => plain("Application Data"),
        _ => return None,
    })
}
