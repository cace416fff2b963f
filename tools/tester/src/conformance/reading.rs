//! Other ways to read the drafts.

use kemtls_oracle::spec::profile::{AuthSecret, Hash, HpkeSuite, standard_hpke};
use kemtls_oracle::{Bytes, Profile};

use crate::conformance::slip::Slip;

/// One difference from a profile.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Departure {
    MessageType(u8),
    StoredKeyType(u16),
    EarlyAuthType(u16),
    Acknowledgement(&'static [u8]),
    EarlyDataInServerHello(bool),
    /// The client's Finished label and the server's.
    Labels(&'static str, &'static str),
    ClientLabel(&'static str),
    ServerLabel(&'static str),
    PlainSecret,
    Kdf(Hash),
    Aead(u16),
    Info(&'static str),
    ExportLength(u16),
    /// One that no profile can express.
    Slip(Slip),
    /// This slip in place of all those so far.
    OnlySlip(Slip),
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Reading {
    pub profile: Profile,
    pub slips: Vec<Slip>,
}

impl Reading {
    pub fn of(profile: &Profile) -> Reading {
        Reading {
            profile: profile.clone(),
            slips: Vec::new(),
        }
    }

    pub fn with(mut self, departure: Departure) -> Reading {
        let profile = &mut self.profile;
        let suite = match &profile.auth_secret {
            AuthSecret::Hpke(suite) => suite.clone(),
            AuthSecret::Plain => standard_hpke(),
        };
        let hpke = AuthSecret::Hpke;
        match departure {
            Departure::MessageType(code) => profile.kem_encapsulation_type = code,
            Departure::StoredKeyType(code) => profile.stored_auth_key = code,
            Departure::EarlyAuthType(code) => profile.early_auth = code,
            Departure::Acknowledgement(body) => {
                profile.stored_key_acknowledgement = Bytes::of(body)
            }
            Departure::EarlyDataInServerHello(is) => profile.early_data_in_server_hello = is,
            Departure::Labels(client, server) => {
                profile.client_finished_label = client.into();
                profile.server_finished_label = server.into();
            }
            Departure::ClientLabel(label) => profile.client_finished_label = label.into(),
            Departure::ServerLabel(label) => profile.server_finished_label = label.into(),
            Departure::PlainSecret => profile.auth_secret = AuthSecret::Plain,
            Departure::Kdf(kdf) => profile.auth_secret = hpke(HpkeSuite { kdf, ..suite }),
            Departure::Aead(aead) => profile.auth_secret = hpke(HpkeSuite { aead, ..suite }),
            Departure::Info(info) => {
                let info = info.into();
                profile.auth_secret = hpke(HpkeSuite { info, ..suite });
            }
            Departure::ExportLength(export_length) => {
                profile.auth_secret = hpke(HpkeSuite {
                    export_length,
                    ..suite
                });
            }
            Departure::Slip(slip) if self.slips.contains(&slip) => {}
            Departure::Slip(slip) => self.slips.push(slip),
            Departure::OnlySlip(slip) => self.slips = vec![slip],
        }
        self
    }

    /// Each way in which this reading differs from `base`, in words.
    pub fn differences(&self, base: &Profile) -> Vec<String> {
        let (theirs, ours) = (settings(&self.profile), settings(base));
        let changed = theirs.iter().filter_map(|(name, value)| {
            let (_, expected) = ours.iter().find(|(other, _)| other == name)?;
            (value != expected).then(|| format!("{name} {value}, not {expected}"))
        });
        let mut differences: Vec<_> = changed.collect();
        differences.extend(label_pattern(&self.profile, base).map(String::from));
        differences.extend(self.slips.iter().map(Slip::to_string));
        differences
    }
}

fn quoted(text: &[u8]) -> String {
    format!("\"{}\"", text.escape_ascii())
}

/// A profile as the beginnings and ends of sentences.
fn settings(profile: &Profile) -> Vec<(&'static str, String)> {
    let code = |code: u16| format!("{code:#06x}");
    let place = match profile.early_data_in_server_hello {
        true => "ServerHello",
        false => "EncryptedExtensions",
    };
    let mut settings = vec![
        (
            "KEMEncapsulation has message type",
            profile.kem_encapsulation_type.to_string(),
        ),
        ("stored_auth_key has type", code(profile.stored_auth_key)),
        ("early_auth has type", code(profile.early_auth)),
        (
            "stored_auth_key is acknowledged with",
            format!("{:02x?}", profile.stored_key_acknowledgement.as_slice()),
        ),
        ("early_data is acknowledged in", place.into()),
    ];
    match &profile.auth_secret {
        AuthSecret::Plain => settings.push(("SSs and SSc are", "plain KEM secrets".into())),
        AuthSecret::Hpke(suite) => settings.extend([
            ("SSs and SSc are", "HPKE exports".into()),
            (
                "the HPKE KDF is",
                format!("HKDF-{:?}", suite.kdf).to_uppercase(),
            ),
            ("the HPKE AEAD is", code(suite.aead)),
            ("the HPKE info is", quoted(&suite.info)),
            ("the HPKE export length is", suite.export_length.to_string()),
        ]),
    }
    settings.extend([
        (
            "the client's Finished label is",
            quoted(&profile.client_finished_label),
        ),
        (
            "the server's Finished label is",
            quoted(&profile.server_finished_label),
        ),
    ]);
    settings
}

fn label_pattern(theirs: &Profile, ours: &Profile) -> Option<&'static str> {
    let (client, server) = (&theirs.client_finished_label, &theirs.server_finished_label);
    if *client == ours.client_finished_label {
        None
    } else if *client == ours.server_finished_label && *server == ours.client_finished_label {
        Some("that is, the roles are swapped")
    } else if ours.client_finished_label.strip_prefix(b"tls13 ") == Some(client) {
        Some("that is, one \"tls13 \" prefix in place of two")
    } else {
        None
    }
}
