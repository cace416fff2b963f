//! From a file's inputs to two endpoints.

use kemtls_spec::profile::scheme_of;
use kemtls_spec::server::ClientAuth;

use super::format::{self, Hex, Inputs, Party};
use crate::names::{GROUPS, KEMS, SUITES};
use crate::{
    Bytes, CLIENT_RANDOMNESS, ClientConfig, Endpoint, Error, Identity, List, Profile, Real,
    SERVER_RANDOMNESS, ServerConfig, client_config, client_randomness, keys, server_config,
    server_randomness,
};

/// The most entries in any list of a file.
const MAX_LIST: usize = 64;

pub fn client(real: Real, profile: &Profile, inputs: &Inputs) -> Result<Endpoint, Error> {
    let (client, party) = (&inputs.client, &inputs.client.party);
    let stored_key = |spki: &Hex| {
        keys::public_key_from_spki(&spki.0)
            .ok_or_else(|| Error::new("stored_key is not the SubjectPublicKeyInfo of a KEM key"))
    };
    let config = ClientConfig {
        suites: by_name(&SUITES, &party.suites)?,
        groups: by_name(&GROUPS, &party.groups)?,
        schemes: schemes(profile, party)?,
        ca_schemes: List(party.ca_signatures.clone()),
        protocols: list(&party.protocols, |name| Ok(name.as_str().into()))?,
        identity: client.identity.as_ref().map(identity).transpose()?,
        stored_key: client.stored_key.as_ref().map(stored_key).transpose()?,
        early_auth: client.early_auth,
        early_data: client.early_data.is_some(),
        compatibility_mode: client.compatibility_mode,
        ..client_config(profile, &client.server_name)
    };
    Endpoint::client(
        real,
        config,
        client_randomness(&mut filler(party, &CLIENT_RANDOMNESS)?),
    )
}

pub fn server(real: Real, profile: &Profile, inputs: &Inputs) -> Result<Endpoint, Error> {
    let (server, party) = (&inputs.server, &inputs.server.party);
    let config = ServerConfig {
        suites: by_name(&SUITES, &party.suites)?,
        groups: by_name(&GROUPS, &party.groups)?,
        identities: list(&server.identities, identity)?,
        client_auth: match server.client_auth {
            format::ClientAuth::Off => ClientAuth::Off,
            format::ClientAuth::Optional => ClientAuth::Optional,
            format::ClientAuth::Required => ClientAuth::Required,
        },
        schemes: schemes(profile, party)?,
        ca_schemes: List(party.ca_signatures.clone()),
        protocols: list(&party.protocols, |name| Ok(name.as_str().into()))?,
        early_data: server.accept_early_data,
        send_cookie: server.send_cookie,
        ..server_config(profile, Vec::new())
    };
    Endpoint::server(
        real,
        config,
        server_randomness(&mut filler(party, &SERVER_RANDOMNESS)?),
    )
}

fn list<T, U>(items: &[T], convert: impl Fn(&T) -> Result<U, Error>) -> Result<List<U>, Error> {
    if items.len() > MAX_LIST {
        return Err(Error::new(format!(
            "a list has more than {MAX_LIST} entries"
        )));
    }
    items
        .iter()
        .map(convert)
        .collect::<Result<_, _>>()
        .map(List)
}

fn by_name<T: Copy>(table: &[(T, &str)], names: &[String]) -> Result<List<T>, Error> {
    list(names, |wanted| {
        let found = table
            .iter()
            .find(|(_, name)| name.eq_ignore_ascii_case(wanted.trim()));
        found.map(|&(value, _)| value).ok_or_else(|| {
            let known: Vec<_> = table.iter().map(|&(_, name)| name).collect();
            Error::new(format!("{wanted:?} is not one of {}", known.join(", ")))
        })
    })
}

fn schemes(profile: &Profile, party: &Party) -> Result<List<u16>, Error> {
    list(&by_name(&KEMS, &party.kems)?.0, |kem| {
        Ok(scheme_of(profile, kem))
    })
}

pub fn identity(identity: &format::Identity) -> Result<Identity, Error> {
    let chain: Vec<Bytes> = list(&identity.chain, |certificate| Ok(certificate.0.clone()))?.0;
    let certified = chain
        .first()
        .and_then(|leaf| keys::public_key_from_certificate(leaf));
    let certified = certified
        .ok_or_else(|| Error::new("a chain does not start with a certificate for a KEM key"))?;
    keys::identity_from_seed(certified.kem, &identity.private_key.0, chain)
        .ok()
        .filter(|made| made.public_key == certified && made.private_key == identity.private_key.0)
        .ok_or_else(|| Error::new("a private_key is not the seed of its certificate's key"))
}

/// Fills one field after another. What a file leaves out is zeros, and the trace later says whether
/// any of that was needed.
fn filler<'a>(
    party: &'a Party,
    fields: &'a [(&str, usize)],
) -> Result<impl FnMut(&mut [u8]) + 'a, Error> {
    for (name, value) in &party.randomness {
        match fields.iter().find(|(field, _)| field == name) {
            None => {
                return Err(Error::new(format!(
                    "there is no randomness called {name:?}"
                )));
            }
            Some((_, length)) if value.0.len() > *length => {
                return Err(Error::new(format!(
                    "randomness {name} has more than {length} bytes"
                )));
            }
            Some(_) => {}
        }
    }
    let mut fields = fields.iter();
    Ok(move |bytes: &mut [u8]| {
        if let Some(given) = fields
            .next()
            .and_then(|(field, _)| party.randomness.get(*field))
        {
            bytes[..given.0.len()].copy_from_slice(&given.0);
        }
    })
}
