//! The vectors as text for an Internet-Draft, laid out like RFC 8448.

use serde_json::Value as Json;

use super::cases::Case;
use super::trace::{Trace, role_name};
use crate::{Profile, profile};

const WIDTH: usize = 72;

pub struct Appendix {
    text: String,
    sections: usize,
}

impl Appendix {
    pub fn new(profile: &Profile) -> Self {
        let mut appendix = Self {
            text: "Appendix A.  Example Handshake Traces\n\n".into(),
            sections: 0,
        };
        appendix.paragraph(3, 0, "Each trace gives the inputs of both parties, and then every value in the order in which it is first computed. The private keys are public, and protect nothing. The traces use this profile:");
        for line in profile::to_toml(profile)
            .lines()
            .filter(|line| !line.is_empty())
        {
            appendix.text += &format!("      {line}\n");
        }
        appendix.text.push('\n');
        appendix
    }

    pub fn add(&mut self, case: &Case, trace: &Trace) {
        self.sections += 1;
        self.text += &format!("A.{}.  {}\n\n", self.sections, case.id);
        self.paragraph(3, 0, &format!("{}.", case.description));
        self.paragraph(3, 0, "inputs:");
        self.inputs(
            "",
            &serde_json::to_value(&case.inputs).expect("the inputs are plain data"),
        );
        for value in &trace.values {
            self.paragraph(
                3,
                3,
                &format!(
                    "{{{}}}  compute {}:",
                    role_name(value.actor),
                    value.derivation
                ),
            );
            self.octets(&value.name, &value.bytes);
        }
    }

    pub fn finish(self) -> String {
        self.text.trim_end().to_owned() + "\n"
    }

    fn inputs(&mut self, path: &str, input: &Json) {
        match input {
            Json::Null => {}
            Json::Object(fields) => {
                for (name, field) in fields {
                    self.inputs(format!("{path} {name}").trim_start(), field);
                }
            }
            Json::Array(items)
                if items.iter().any(|item| item.is_object()) || path.ends_with("chain") =>
            {
                for (item, number) in items.iter().zip(1..) {
                    self.inputs(&format!("{path} {number}"), item);
                }
            }
            Json::Array(items) if items.is_empty() => {}
            Json::Array(items) => {
                let items: Vec<_> = items
                    .iter()
                    .map(|item| {
                        item.as_u64()
                            .map_or(item.to_string(), |code| format!("{code:#06x}"))
                    })
                    .collect();
                self.paragraph(6, 3, &format!("{path}:  {}", items.join(", ")));
            }
            // No name or label in a case is valid hexadecimal.
            other => match other.as_str().and_then(|text| hex::decode(text).ok()) {
                Some(bytes) => self.octets(path, &bytes),
                None => self.paragraph(6, 3, &format!("{path}:  {other}")),
            },
        }
    }

    fn octets(&mut self, name: &str, bytes: &[u8]) {
        let digits: Vec<_> = bytes.iter().map(|&byte| hex::encode([byte])).collect();
        self.paragraph(
            6,
            3,
            &format!("{name} ({} octets):  {}", bytes.len(), digits.join(" ")),
        );
    }

    fn paragraph(&mut self, indent: usize, hanging: usize, text: &str) {
        let mut line = " ".repeat(indent - 1);
        for word in text.split(' ') {
            if line.len() + 1 + word.len() > WIDTH {
                self.text += line.trim_end();
                self.text.push('\n');
                line = " ".repeat(indent + hanging - 1);
            }
            line.push(' ');
            line += word;
        }
        self.text += &line;
        self.text += "\n\n";
    }
}
