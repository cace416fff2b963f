//! Handshakes for valgrind's memcheck, which reports a branch or an index on an undefined value.
//! Here the secrets are undefined. `scripts/constant-time` runs this, and judges the reports.

mod taint;

use std::error::Error;
use std::sync::Arc;

use kemtls::provider::{Aead, Suite};
use kemtls::{ClientConfig, EarlyDataPolicy, ReplayCache, ServerConfig, Variant};
use kemtls_independent::{self as independent, Fault};
use kemtls_issuer::TestPki;

type Result<T = ()> = std::result::Result<T, Box<dyn Error>>;
type SuiteOn = fn(&'static dyn Aead) -> Suite;

const DATA: &[u8] = b"what the application would keep to itself";

fn main() -> Result {
    let pki = TestPki::generate()?;
    match std::env::args().nth(1).as_deref() {
        Some("library") => library(&pki),
        Some("independent") => control(&pki, None),
        Some("planted") => control(&pki, Some(Fault::HalfFinishedCheck)),
        _ => Err("usage: kemtls-constant-time library | independent | planted".into()),
    }
}

fn configs(
    pki: &TestPki,
    variant: Variant,
    suite: SuiteOn,
) -> Result<(ClientConfig, ServerConfig)> {
    let (mut client, mut server) = pki.configs(variant)?;
    client.provider = taint::provider(&client.provider, suite);
    server.provider = client.provider.clone();
    let spki = pki.client.key.public_key_der();
    client.identity = client
        .identity
        .map(|own| taint::identity(own, spki))
        .transpose()?;
    server.identities = vec![taint::identity(
        pki.server.identity()?,
        pki.server.key.public_key_der(),
    )?];
    Ok((client, server))
}

/// Delivers until neither side has more to say.
macro_rules! settle {
    ($client:ident, $server:ident) => {
        while $client.wants_write() || $server.wants_write() {
            $server.read_tls($client.pending_tls())?;
            $client.consume_tls(usize::MAX);
            $client.read_tls($server.pending_tls())?;
            $server.consume_tls(usize::MAX);
        }
    };
}

fn library(pki: &TestPki) -> Result {
    let suites: [SuiteOn; 3] = [
        Suite::aes_128_gcm_sha256,
        Suite::aes_256_gcm_sha384,
        Suite::chacha20_poly1305_sha256,
    ];
    for variant in [
        Variant::Kemtls,
        Variant::KemtlsMutual,
        Variant::Pdk,
        Variant::PdkMutual,
    ] {
        for (number, suite) in suites.into_iter().enumerate() {
            let (mut client, mut server) = configs(pki, variant, suite)?;
            client.max_early_data = DATA.len();
            server.early_data = Some(EarlyDataPolicy::new(
                DATA.len(),
                Arc::new(ReplayCache::default()),
            ));
            // The last suite comes with a HelloRetryRequest, after which `pdk-mutual` falls back.
            let retries = number == 2;
            if retries {
                server.provider.groups.remove(0);
            }
            let expected = match variant {
                Variant::PdkMutual if retries => Variant::KemtlsMutual,
                _ => variant,
            };
            converse(client, server, expected)?;
        }
    }
    Ok(())
}

fn converse(client: ClientConfig, server: ServerConfig, variant: Variant) -> Result {
    let mut client = kemtls::ClientConnection::new(Arc::new(client), TestPki::server_name())?;
    let mut server = kemtls::ServerConnection::new(Arc::new(server))?;
    let data = DATA.to_vec();
    taint::hide(&data);
    if let Some(mut writer) = client.early_data() {
        writer.write_replayable(&data)?;
    }
    settle!(client, server);
    for _ in 0..2 {
        for side in [&mut *client, &mut *server] {
            side.writer().ok_or("no handshake")?.write(&data)?;
        }
        client.refresh_traffic_keys()?;
        settle!(client, server);
    }
    for side in [&mut *client, &mut *server] {
        assert_eq!(side.variant(), Some(variant));
        assert_eq!(taint::reveal("the data", side.plaintext()), DATA.repeat(2));
        let mut exported = [0; 100];
        side.export_keying_material(&mut exported, b"label", None)?;
        taint::reveal("an exported key", &exported);
        side.send_close_notify();
    }
    settle!(client, server);
    Ok(())
}

/// The same marks on the implementation that can be given a fault.
fn control(pki: &TestPki, fault: Option<Fault>) -> Result {
    let (client, server) = configs(pki, Variant::Kemtls, Suite::aes_128_gcm_sha256)?;
    let client = Arc::new(independent::ClientConfig::new(client, fault)?);
    let server = Arc::new(independent::ServerConfig::new(server, fault)?);
    let mut client = independent::ClientConnection::new(client, TestPki::server_name())?;
    let mut server = independent::ServerConnection::new(server)?;
    settle!(client, server);
    assert!(client.writer().is_some() && server.writer().is_some());
    Ok(())
}
