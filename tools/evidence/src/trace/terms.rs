//! What the two provers' terms have in common.

use super::Message;

/// A message with the terms that tell it from others.
pub struct Piece {
    pub message: Message,
    pub key: String,
    pub content: String,
    /// The fields that hold a session's fresh value.
    pub fresh: Vec<String>,
}

impl Piece {
    pub fn is(&self, other: &Self) -> bool {
        (&self.key, &self.content) == (&other.key, &other.content)
    }

    /// The same content under another key, other content under the same key, or a hello that keeps
    /// one of the other's fresh values.
    pub fn is_made_from(&self, other: &Self) -> bool {
        self.message.name == other.message.name
            && (self.content == other.content
                || (!self.key.is_empty() && self.key == other.key)
                || self.fresh.iter().any(|field| other.fresh.contains(field)))
    }
}

/// What a chart tells of a hello. Each is false unless the term shows it.
#[derive(Default)]
pub struct Hello {
    pub stored_auth_key: bool,
    pub no_server_name: bool,
    pub early_auth: bool,
    pub early_data: bool,
    pub weak_suite: bool,
    pub weak_group: bool,
    pub attackers_share: bool,
}

impl Hello {
    pub fn detail(&self) -> String {
        let remarks = [
            (self.stored_auth_key, "stored_auth_key"),
            (
                self.stored_auth_key && self.no_server_name,
                "no server_name",
            ),
            (self.early_auth, "early_auth"),
            (self.early_data, "early_data"),
            (self.weak_suite, "weak suite"),
            (self.weak_group, "weak group"),
            (self.attackers_share, "attacker's key_share"),
        ];
        let made = remarks.iter().filter(|(applies, _)| *applies);
        made.map(|(_, text)| *text).collect::<Vec<_>>().join(", ")
    }
}

/// What a record of data is called under the key with this label.
pub fn data_under(key: &str) -> &'static str {
    if key == "c e" {
        "0-RTT data"
    } else {
        "Application Data"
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
