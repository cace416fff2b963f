//! The drafts' messages in a term of the Tamarin model.

use crate::Message;
use crate::trace::terms::{Hello, Piece, data_under, split};

const YES: &str = "'yes'";
const WEAK: &str = "'weak'";

/// The messages of a flight. `party` rewrites a certificate's subject.
pub fn pieces(term: &str, party: &dyn Fn(&str) -> String) -> Vec<Piece> {
    under("", term, party)
}

fn under(key: &str, term: &str, party: &dyn Fn(&str) -> String) -> Vec<Piece> {
    let (function, arguments) = split(term);
    let (tag, body) = match (function, &arguments[..]) {
        ("senc", [content, key]) => return under(key, content, party),
        ("pair", [first, rest]) if !first.starts_with('\'') => {
            return [first, rest]
                .into_iter()
                .flat_map(|it| under(key, it, party))
                .collect();
        }
        ("pair", [tag, body]) => (*tag, *body),
        _ => (term, ""),
    };
    let label = key_label(key);
    let [first, second] = tuple(body);
    let (name, detail) = match unquoted(tag) {
        "ClientHello" => ("ClientHello", client_hello(first, second).detail()),
        "ServerHello" => ("ServerHello", server_hello(first).detail()),
        "EncryptedExtensions" if body == YES => ("EncryptedExtensions", "early_data".into()),
        "Certificate" if body == "'none'" => ("Certificate", "empty".into()),
        "Certificate" => ("Certificate", party(first)),
        "data" => (data_under(&label), String::new()),
        name if tag.starts_with('\'') => (name, String::new()),
        _ => return Vec::new(),
    };
    let fields = tuple::<2>(second).into_iter().chain([first]);
    let fresh = fields.filter(|field| name.ends_with("Hello") && field.contains('~'));
    vec![Piece {
        fresh: fresh.map(String::from).collect(),
        message: Message {
            name: name.to_owned(),
            key: label,
            detail,
            ..Message::default()
        },
        key: key.to_owned(),
        content: term.to_owned(),
    }]
}

pub fn unquoted(term: &str) -> &str {
    term.trim_matches('\'')
}

/// Pairs nest to the right. The places that a term lacks are empty.
pub fn tuple<const N: usize>(mut term: &str) -> [&str; N] {
    std::array::from_fn(|place| match split(term) {
        ("pair", halves) if halves.len() == 2 && place + 1 < N => {
            term = halves[1];
            halves[0]
        }
        _ => std::mem::take(&mut term),
    })
}

fn public<const N: usize>(term: &str) -> [&str; N] {
    tuple(split(term).1.first().unwrap_or(&""))
}

fn client_hello(fields: &str, keys: &str) -> Hello {
    let [group, early_auth, early_data, _, _, server_name, _] = public(fields);
    let [share, stored, _] = tuple(keys);
    Hello {
        stored_auth_key: stored == YES,
        no_server_name: tuple::<2>(server_name)[0] == "'no'",
        early_auth: early_auth == YES,
        early_data: early_data == YES,
        weak_group: group == WEAK,
        attackers_share: !share.contains("ephemeral("),
        ..Hello::default()
    }
}

fn server_hello(fields: &str) -> Hello {
    let [_, suite, group, stored, early_auth] = public(fields);
    Hello {
        stored_auth_key: stored == YES,
        early_auth: early_auth == YES,
        weak_suite: suite == WEAK,
        weak_group: group == WEAK,
        ..Hello::default()
    }
}

fn key_label(key: &str) -> String {
    let (function, arguments) = split(key);
    match (function, &arguments[..]) {
        ("record_key", [_, WEAK]) => "weak".into(),
        ("record_key", [secret, _]) => key_label(secret),
        ("expand_label", [_, label, _]) => unquoted(label).trim_end_matches(" traffic").into(),
        _ => String::new(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_flight_is_taken_apart_into_named_messages() {
        let hello =
            "pair('ServerHello',pair(public(pair($sr,pair('weak',pair($g,pair('yes','no'))))),ct))";
        let record = "senc(pair(pair('EncryptedExtensions','yes'),pair('Certificate',pair($S,k))),\
                      expand_label(hs,'s hs traffic',h(log)))";
        let end = "senc('EndOfEarlyData',record_key(x,'weak'))";
        let flight = format!("pair({hello},pair({record},{end}))");
        let found = pieces(&flight, &|name| format!("<{name}>")).into_iter();
        let captions = found
            .map(|it| it.message)
            .map(|it| [it.key, it.name, it.detail].join("|"));
        assert_eq!(
            Vec::from_iter(captions),
            [
                "|ServerHello|stored_auth_key, weak suite",
                "s hs|EncryptedExtensions|early_data",
                "s hs|Certificate|<$S>",
                "weak|EndOfEarlyData|",
            ]
        );
    }
}
