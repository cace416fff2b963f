//! How the two parties of a tied run are set up.

use kemtls_spec::base::list::List;
use kemtls_spec::key_schedule::Role;
use kemtls_spec::profile::{
    Kem, MLKEM512, MLKEM768, TLS_AES_128_GCM_SHA256, TLS_CHACHA20_POLY1305_SHA256, X25519MLKEM768,
    all_schemes, scheme_of, standard,
};
use kemtls_spec::server::ClientAuth;
use kemtls_spec::{client, server};

use crate::tie::term::{Leaf, Party, Symbolic, Term};

// The algorithms that the models call strong and spare, and a group that nobody offers.
pub const SUITE: u16 = TLS_AES_128_GCM_SHA256;
pub const SPARE_SUITE: u16 = TLS_CHACHA20_POLY1305_SHA256;
pub const GROUP: u16 = X25519MLKEM768;
pub const SPARE_GROUP: u16 = MLKEM768;
pub const THIRD_GROUP: u16 = MLKEM512;
pub const KEM: Kem = Kem::MlKem768;
pub const SPARE_KEM: Kem = Kem::MlKem1024;

#[derive(Clone, Copy)]
pub struct Client {
    pub certificate: Option<Leaf>,
    /// Whose key it has stored.
    pub stored_key: Option<Party>,
    pub wants: Party,
    pub by_address: bool,
    pub early_auth: bool,
    pub early_data: bool,
    pub suites: &'static [u16],
    pub groups: &'static [u16],
}

#[derive(Clone, Copy)]
pub struct Server {
    pub certificate: Leaf,
    pub client_auth: ClientAuth,
    /// The one KEM that it accepts of a client.
    pub kem: Kem,
    pub early_data: bool,
    pub send_cookie: bool,
    pub suite: u16,
    pub group: u16,
}

#[derive(Clone, Copy)]
pub struct Case {
    pub name: &'static str,
    /// The party under test. Its peer may cheat. With none, both are honest and both are tied.
    pub subject: Option<Role>,
    pub client: Client,
    pub server: Server,
    pub peer: Symbolic,
    /// How many flights the subject is given.
    pub flights: usize,
    /// The specification refuses the last of them.
    pub refused: bool,
    /// Only the subject's policy refuses it. Tamarin's model has every policy at once.
    pub by_policy: bool,
}

impl Case {
    /// Its name in lemmas and queries.
    pub fn title(&self) -> String {
        match self.subject {
            Some(Role::Client) => format!("client_{}", self.name),
            Some(Role::Server) => format!("server_{}", self.name),
            None => self.name.to_owned(),
        }
    }
}

impl Client {
    pub fn spec(&self) -> (client::Config<Term>, client::Randomness<Term>) {
        let stored_key = |party| Leaf::of(party).identity().public_key;
        let config = client::Config {
            profile: standard(),
            suites: List(self.suites.to_vec()),
            groups: List(self.groups.to_vec()),
            schemes: all_schemes(&standard()),
            ca_schemes: List::empty(),
            max_chain_length: 1,
            server_name: Term::Name(self.wants),
            by_address: self.by_address,
            // With a stored key it must go out all the same.
            send_server_name: self.stored_key.is_none(),
            protocols: List::empty(),
            compatibility_mode: false,
            identity: self.certificate.map(Leaf::identity),
            stored_key: self.stored_key.map(stored_key),
            early_auth: self.early_auth,
            early_data: self.early_data,
        };
        let randomness = client::Randomness {
            random: Term::Random("client_random"),
            session_id: Term::Junk,
            key_share_seed: Term::Junk,
            retry_key_share_seed: Term::Junk,
            auth_coins: Term::Random("to_server_key"),
            stored_key_coins: Term::Random("to_stored_key"),
        };
        (config, randomness)
    }
}

impl Server {
    pub fn spec(&self) -> (server::Config<Term>, server::Randomness<Term>) {
        let config = server::Config {
            profile: standard(),
            suites: List::of(self.suite),
            groups: List::of(self.group),
            identities: List::of(self.certificate.identity()),
            client_auth: self.client_auth,
            schemes: List::of(scheme_of(&standard(), &self.kem)),
            ca_schemes: List::empty(),
            max_chain_length: 1,
            protocols: List::empty(),
            known_schemes: all_schemes(&standard()),
            accept_stored_key: true,
            early_data: self.early_data,
            send_cookie: self.send_cookie,
        };
        let randomness = server::Randomness {
            random: Term::Random("server_random"),
            cookie: Term::Random("retry_cookie"),
            key_share_coins: Term::Random("to_key_share"),
            auth_coins: Term::Random("to_client_key"),
        };
        (config, randomness)
    }
}

/// Whose randomness has this name.
pub fn drawn_by(random: &str) -> Role {
    match random {
        "client_random" | "to_server_key" | "to_stored_key" => Role::Client,
        _ => Role::Server,
    }
}
