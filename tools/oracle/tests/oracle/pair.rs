//! A client and a server on pinned certificates.

use std::sync::Arc;

use kemtls_oracle::spec::codec::messages::encode;
use kemtls_oracle::spec::message::Message;
use kemtls_oracle::spec::profile::Kem;
use kemtls_oracle::spec::server::ClientAuth;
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

pub struct Pair {
    pub client: Endpoint,
    pub server: Endpoint,
}

struct Editor(Edit, Profile);

impl Hooks for Editor {
    fn message(&self, message: &Message<Bytes>, _encoded: Bytes) -> Bytes {
        let mut message = message.clone();
        self.0(&mut message);
        encode(&self.1, &message).unwrap()
    }
}

/// An identity whose only certificate is its name.
pub fn identity(kem: Kem, name: &str) -> (Identity, Pin) {
    let identity =
        keys::identity_from_seed(kem, name.repeat(64).as_bytes(), vec![name.into()]).unwrap();
    let pin = Pin {
        chain: vec![name.into()],
        key: identity.public_key.clone(),
        names: vec![name.into()],
        verdict: None,
    };
    (identity, pin)
}

impl Setup {
    pub fn new(variant: &str) -> Self {
        Self::with_kem(variant, Kem::MlKem512)
    }

    pub fn with_kem(variant: &str, kem: Kem) -> Self {
        let ((server_identity, server_pin), (client_identity, client_pin)) =
            (identity(kem, "server"), identity(kem, "client"));
        let mut client = client_config(&profile::standard(), "server");
        let mut server = server_config(&profile::standard(), vec![server_identity]);
        if variant.ends_with("mutual") {
            client.identity = Some(client_identity);
            server.client_auth = ClientAuth::Required;
        }
        client.stored_key = variant.starts_with("pdk").then(|| server_pin.key.clone());
        Self {
            client,
            server,
            pins: vec![server_pin, client_pin],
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
        let mut field = 0;
        let fill = &mut |bytes: &mut [u8]| {
            field += 1;
            bytes.fill(field);
        };
        Pair {
            client: Endpoint::client(real.clone(), self.client, client_randomness(fill)).unwrap(),
            server: Endpoint::server(real, self.server, server_randomness(fill)).unwrap(),
        }
    }

    pub fn run(self) -> Pair {
        self.start().finish()
    }
}

impl Pair {
    pub fn round_trip(&mut self) {
        self.server.receive(&self.client.take_wire());
        self.client.receive(&self.server.take_wire());
    }

    pub fn finish(mut self) -> Self {
        (0..4).for_each(|_| self.round_trip());
        self
    }

    /// Asserts that data flows both ways and the exporters agree. Returns whether the stored key,
    /// the client's certificate and 0-RTT were accepted.
    pub fn agreed(&mut self) -> (bool, bool, bool) {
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
