//! A client and a server on pinned certificates.

use std::sync::Arc;

pub use kemtls_oracle::pair::{Pair, pinned_identity as identity};
use kemtls_oracle::spec::codec::messages::encode;
use kemtls_oracle::spec::message::Message;
use kemtls_oracle::spec::profile::Kem;
use kemtls_oracle::*;

pub const VARIANTS: [&str; 4] = ["kemtls", "kemtls-mutual", "pdk", "pdk-mutual"];

pub type Edit = fn(&mut Message<Bytes>);

pub struct Setup {
    pub client: ClientConfig,
    pub server: ServerConfig,
    pub pins: Vec<Pin>,
    /// Applied to every message before it enters its sender's transcript.
    pub edit: Edit,
}

struct Editor(Edit, Profile);

impl Hooks for Editor {
    fn message(&self, message: &Message<Bytes>, _encoded: Bytes) -> Bytes {
        let mut message = message.clone();
        self.0(&mut message);
        encode(&self.1, &message).unwrap()
    }
}

impl Setup {
    pub fn new(variant: &str) -> Self {
        Self::with_kem(variant, Kem::MlKem512)
    }

    pub fn with_kem(variant: &str, kem: Kem) -> Self {
        let (client, server, pins) = pair::configs(variant, kem);
        Self {
            client,
            server,
            pins,
            edit: |_| (),
        }
    }

    pub fn with_early_data(mut self) -> Self {
        (self.client.early_data, self.server.early_data) = (true, true);
        self
    }

    pub fn with_retry(mut self) -> Self {
        self.server.groups.0.remove(0);
        self.server.send_cookie = true;
        self
    }

    pub fn start(self) -> Pair {
        let editor = Editor(self.edit, self.client.profile.clone());
        let real = Real::new(Trust::Pinned(self.pins)).with_hooks(Arc::new(editor));
        Pair::fixed(real, self.client, self.server).unwrap()
    }

    pub fn run(self) -> Pair {
        self.start().finish()
    }
}

pub trait Outcome {
    fn finish(self) -> Self;
    /// Asserts that data flows both ways and the exporters agree. Returns whether the stored key,
    /// the client's certificate and 0-RTT were accepted.
    fn agreed(&mut self) -> (bool, bool, bool);
}

impl Outcome for Pair {
    fn finish(mut self) -> Self {
        self.handshake();
        self
    }

    fn agreed(&mut self) -> (bool, bool, bool) {
        assert_eq!((self.client.failure(), self.server.failure()), (None, None));
        assert!(self.client.write(b"ping") && self.server.write(b"pong"));
        self.round_trip();
        assert!(self.server.take_data().ends_with(b"ping") && self.client.take_data() == b"pong");
        assert!(self.client.is_connected() && self.server.is_connected());
        assert_eq!(
            self.client.export(b"label", b"", 20).unwrap(),
            self.server.export(b"label", b"", 20).unwrap()
        );
        let [client, server] = [&self.client, &self.server].map(|side| {
            let session = side.session().unwrap();
            assert_eq!(
                session.client_authenticated,
                side.secret(SecretName::SSc).is_some()
            );
            (
                session.stored_key_accepted,
                session.client_authenticated,
                session.early_data_accepted,
            )
        });
        assert_eq!(client, server);
        client
    }
}
