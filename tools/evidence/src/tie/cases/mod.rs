//! The runs that are tied: honest ones, and one for each decision and each refusal of either role.

mod client;
mod server;

use kemtls_spec::base::list::{Entry, List};
use kemtls_spec::extension::{Body, extension};
use kemtls_spec::key_schedule::Role;
use kemtls_spec::message::Message;
use kemtls_spec::server::ClientAuth;

use crate::tie::case::{
    Case, Client, GROUP, KEM, SPARE_GROUP, SPARE_KEM, SPARE_SUITE, SUITE, Server,
};
use crate::tie::term::{Change, Leaf, Party, Symbolic, Term};

const KEMTLS: Case = Case {
    name: "kemtls",
    subject: None,
    client: Client {
        certificate: None,
        stored_key: None,
        wants: Party::Server,
        by_address: false,
        early_auth: false,
        early_data: false,
        suites: &[SUITE],
        groups: &[GROUP],
    },
    server: Server {
        certificate: Leaf::of(Party::Server),
        client_auth: ClientAuth::Off,
        kem: KEM,
        early_data: false,
        send_cookie: false,
        suite: SUITE,
        group: GROUP,
    },
    peer: Symbolic::HONEST,
    flights: usize::MAX,
    refused: false,
    by_policy: false,
};

const SPARE_KEY: Leaf = Leaf {
    kem: SPARE_KEM,
    ..Leaf::of(Party::Client)
};

/// A stranger's key under this name.
const fn forged(subject: Party) -> Leaf {
    Leaf {
        holder: Party::Stranger,
        ..Leaf::of(subject)
    }
}

fn kemtls_mutual() -> Case {
    KEMTLS.with(|it| {
        it.client.certificate = Some(Leaf::of(Party::Client));
        it.server.client_auth = ClientAuth::Required;
    })
}

fn pdk() -> Case {
    KEMTLS.with(|it| it.client.stored_key = Some(Party::Server))
}

fn pdk_mutual() -> Case {
    kemtls_mutual().with(|it| {
        it.client.stored_key = Some(Party::Server);
        it.client.early_auth = true;
    })
}

impl Case {
    fn with(mut self, change: impl FnOnce(&mut Self)) -> Self {
        change(&mut self);
        self
    }

    fn named(self, name: &'static str) -> Self {
        Self { name, ..self }
    }

    fn auth(self, client_auth: ClientAuth) -> Self {
        self.with(|it| it.server.client_auth = client_auth)
    }

    fn early_data(self) -> Self {
        self.with(|it| (it.client.early_data, it.server.early_data) = (true, true))
    }

    /// The server wants the client's second group.
    fn retry(self) -> Self {
        self.with(|it| (it.client.groups, it.server.group) = (&[GROUP, SPARE_GROUP], SPARE_GROUP))
    }

    fn cookie(self) -> Self {
        self.retry().with(|it| it.server.send_cookie = true)
    }

    /// The server wants the client's second suite.
    fn second_suite(self) -> Self {
        self.with(|it| (it.client.suites, it.server.suite) = (&[SUITE, SPARE_SUITE], SPARE_SUITE))
    }

    fn peer_writes(self, change: Change) -> Self {
        self.with(|it| it.peer.writes = change)
    }

    fn peer_reads(self, change: Change) -> Self {
        self.with(|it| it.peer.reads = change)
    }

    /// The subject goes along with this many flights.
    fn takes(self, flights: usize, name: &'static str) -> Self {
        Self { flights, ..self }.named(name)
    }

    /// The subject refuses the flight with this number.
    fn refuses(self, flight: usize, name: &'static str) -> Self {
        self.takes(flight, name).with(|it| it.refused = true)
    }
}

type Extensions = List<Entry<Body<Term>>>;

fn remove(extensions: &mut Extensions, code: u16) {
    extensions.0.retain(|entry| entry.code != code);
}

fn set(extensions: &mut Extensions, code: u16, body: Body<Term>) {
    remove(extensions, code);
    extensions.0.push(extension(code, body));
}

fn junk_ciphertext(message: &mut Message<Term>) {
    if let Message::KemEncapsulation(message) = message {
        message.encapsulation = Term::Junk;
    }
}

fn finished_for_ciphertext(message: &mut Message<Term>) {
    if let Message::KemEncapsulation(_) = message {
        *message = Message::Finished(Term::Junk);
    }
}

fn junk_finished(message: &mut Message<Term>) {
    if let Message::Finished(verify_data) = message {
        *verify_data = Term::Junk;
    }
}

/// The right MAC key, over nothing.
fn wrong_finished(message: &mut Message<Term>) {
    if let Message::Finished(Term::Hmac { data, .. }) = message {
        *data = Term::Digest(Vec::new()).into();
    }
}

/// Each is a file of its own, and a claim of its own.
pub fn honest_runs() -> Vec<Case> {
    vec![
        KEMTLS,
        kemtls_mutual().named("kemtls-mutual"),
        pdk().named("pdk"),
        pdk_mutual().named("pdk-mutual"),
        pdk_mutual()
            .with(|it| it.client.early_auth = false)
            .named("fallback"),
        pdk_mutual()
            .auth(ClientAuth::Off)
            .named("declined-certificate"),
        KEMTLS.auth(ClientAuth::Optional).named("empty-certificate"),
        kemtls_mutual().retry().named("retry"),
        pdk_mutual()
            .auth(ClientAuth::Off)
            .retry()
            .named("stored-key-retry"),
        pdk().early_data().named("early-data"),
        pdk_mutual().early_data().named("mutual-early-data"),
    ]
}

pub fn branches() -> Vec<Case> {
    let of = |role, cases: Vec<Case>| {
        let subject = Some(role);
        cases.into_iter().map(move |case| Case { subject, ..case })
    };
    of(Role::Client, client::cases())
        .chain(of(Role::Server, server::cases()))
        .collect()
}
