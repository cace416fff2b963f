//! Default configurations, and randomness of the right sizes.

use std::net::IpAddr;

use kemtls_spec::base::list::List;
use kemtls_spec::profile::{Profile, X25519, all_schemes};
use kemtls_spec::server::ClientAuth;

use crate::names::{GROUPS, SUITES};
use crate::{Bytes, ClientConfig, ClientRandomness, Identity, ServerConfig, ServerRandomness};

/// The most certificates that a peer's chain may have, by default.
pub const MAX_CHAIN_LENGTH: usize = 32;

/// ML-DSA-44, -65 and -87; ECDSA with P-256 and P-384; Ed25519.
const CA_SCHEMES: [u16; 6] = [0x0904, 0x0905, 0x0906, 0x0403, 0x0503, 0x0807];

/// The fields that [`client_randomness`] fills, in order, with their lengths.
pub const CLIENT_RANDOMNESS: [(&str, usize); 6] = [
    ("random", 32),
    ("session_id", 32),
    ("key_share_seed", 96),
    ("retry_key_share_seed", 96),
    ("auth_coins", 64),
    ("stored_key_coins", 64),
];
/// The same for [`server_randomness`].
pub const SERVER_RANDOMNESS: [(&str, usize); 4] = [
    ("random", 32),
    ("cookie", 32),
    ("key_share_coins", 64),
    ("auth_coins", 64),
];

fn suites() -> List<u16> {
    List(SUITES.iter().map(|&(suite, _)| suite).collect())
}

fn post_quantum_groups() -> List<u16> {
    List(
        GROUPS
            .iter()
            .map(|&(group, _)| group)
            .filter(|&group| group != X25519)
            .collect(),
    )
}

/// An anonymous client for the full handshake, with the defaults of `proofs-notes/profile.md`.
pub fn client_config(profile: &Profile, server_name: &str) -> ClientConfig {
    ClientConfig {
        profile: profile.clone(),
        suites: suites(),
        groups: post_quantum_groups(),
        schemes: all_schemes(profile),
        ca_schemes: List(CA_SCHEMES.into()),
        max_chain_length: MAX_CHAIN_LENGTH,
        server_name: server_name.into(),
        by_address: server_name.parse::<IpAddr>().is_ok(),
        send_server_name: true,
        protocols: List::empty(),
        identity: None,
        stored_key: None,
        early_auth: true,
        early_data: false,
        compatibility_mode: true,
    }
}

/// A server that authenticates no client, with the defaults of `proofs-notes/profile.md`.
pub fn server_config(profile: &Profile, identities: Vec<Identity>) -> ServerConfig {
    ServerConfig {
        profile: profile.clone(),
        suites: suites(),
        groups: post_quantum_groups(),
        identities: List(identities),
        client_auth: ClientAuth::Off,
        schemes: all_schemes(profile),
        ca_schemes: List(CA_SCHEMES.into()),
        max_chain_length: MAX_CHAIN_LENGTH,
        known_schemes: all_schemes(profile),
        protocols: List::empty(),
        accept_stored_key: true,
        early_data: false,
        send_cookie: false,
    }
}

fn draw(fill: &mut impl FnMut(&mut [u8]), length: usize) -> Bytes {
    let mut bytes = vec![0; length];
    fill(&mut bytes);
    bytes.into()
}

/// Fills each field in turn, in the order of their declaration.
pub fn client_randomness(fill: &mut impl FnMut(&mut [u8])) -> ClientRandomness {
    ClientRandomness {
        random: draw(fill, 32),
        session_id: draw(fill, 32),
        key_share_seed: draw(fill, 96),
        retry_key_share_seed: draw(fill, 96),
        auth_coins: draw(fill, 64),
        stored_key_coins: draw(fill, 64),
    }
}

/// Fills each field in turn, in the order of their declaration.
pub fn server_randomness(fill: &mut impl FnMut(&mut [u8])) -> ServerRandomness {
    ServerRandomness {
        random: draw(fill, 32),
        cookie: draw(fill, 32),
        key_share_coins: draw(fill, 64),
        auth_coins: draw(fill, 64),
    }
}
