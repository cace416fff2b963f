//! How cost grows with what a peer or a user chooses. It is counted in allocations, not in time.

use std::sync::Arc;

use allocation_counter::measure;
use kemtls::pki_types::{CertificateDer, ServerName};
use kemtls::verify::{PeerKey, ServerCertVerifier};
use kemtls::{ClientConnection, Connection, Error, ServerConnection, Variant};
use kemtls_issuer::TestPki;

use crate::support::{Configs, configs};

fn start((client, server): Configs) -> (ClientConnection, ServerConnection) {
    let client = ClientConnection::new(Arc::new(client), TestPki::server_name()).unwrap();
    (client, ServerConnection::new(Arc::new(server)).unwrap())
}

fn deliver(from: &mut Connection, to: &mut Connection) {
    to.read_tls(from.pending_tls()).unwrap();
    from.consume_tls(usize::MAX);
}

#[test]
fn a_message_of_one_byte_for_each_record_is_not_copied_for_each() {
    let [small, large] = [20, 200].map(|names| {
        let (mut client, server) = configs(Variant::Kemtls);
        client.alpn_protocols = vec![vec![b'a'; 255]; names];
        client.common.max_fragment = 1;
        let (mut client, mut server) = start((client, server));
        let allocated = measure(|| deliver(&mut client, &mut server)).bytes_total;
        assert!(server.wants_write());
        allocated
    });
    assert!(large < 15 * small, "{small} and {large} bytes");
}

#[test]
fn many_identities_cost_linear_work_and_nothing_while_a_client_is_awaited() {
    let (client, server) = configs(Variant::Kemtls);
    let [_, few, many] = [1, 1000, 10_000].map(|count| {
        let mut server = server.clone();
        server.identities = vec![server.identities[0].clone(); count];
        let server = Arc::new(server);
        let client =
            ClientConnection::new(Arc::new(client.clone()), TestPki::server_name()).unwrap();
        let mut waiting = None;
        measure(|| {
            let server = waiting.insert(ServerConnection::new(server.clone()).unwrap());
            server.read_tls(client.pending_tls()).unwrap();
            server.consume_tls(usize::MAX);
        })
    });
    assert!(many.bytes_total <= 10 * few.bytes_total);
    assert!(many.bytes_current < 8192, "{} bytes", many.bytes_current);
}

#[test]
fn an_idle_server_is_small_even_if_its_names_are_long() {
    let (mut client, mut server) = configs(Variant::Kemtls);
    client.alpn_protocols = (1..100).map(|byte| vec![byte; 200]).collect();
    server.alpn_protocols = vec![vec![7; 200]];
    client.verifier = Arc::new(AsLocalhost(client.verifier));
    let (client, server) = (Arc::new(client), Arc::new(server));
    let name = format!("{}.example", "a".repeat(60));
    let mut idle = Vec::with_capacity(2);
    // The first handshake also computes what all of them share.
    let [_, each] = [(); 2].map(|()| {
        measure(|| {
            let name = name.clone().try_into().unwrap();
            let mut client = ClientConnection::new(client.clone(), name).unwrap();
            let mut server = Box::new(ServerConnection::new(server.clone()).unwrap());
            while client.is_handshaking() {
                deliver(&mut client, &mut server);
                deliver(&mut server, &mut client);
            }
            idle.push(server);
        })
    });
    assert_eq!(idle[1].server_name(), Some(&*name));
    assert!(each.bytes_current < 3000, "{} bytes", each.bytes_current);
}

struct AsLocalhost(Arc<dyn ServerCertVerifier>);

impl ServerCertVerifier for AsLocalhost {
    fn verify_server_cert(
        &self,
        leaf: &CertificateDer<'_>,
        others: &[CertificateDer<'_>],
        _: &ServerName<'_>,
    ) -> Result<PeerKey, Error> {
        self.0
            .verify_server_cert(leaf, others, &TestPki::server_name())
    }

    fn signature_schemes(&self) -> &[u16] {
        self.0.signature_schemes()
    }
}
