//! Peak heap and stack of one handshake, for each variant and role.
//!
//!     cargo run --release -p kemtls --features seeded-encapsulation --example memory
//!
//! Each role runs alone against a recording of its peer. Heap is what Rust allocates, without the
//! configuration and without what the C libraries take from `malloc`. Stack includes the C code,
//! and is measured on Linux only.

use std::error::Error;
use std::fs::File;
use std::hint::black_box;
use std::io::{Read, Seek, SeekFrom};
use std::sync::Arc;

use kemtls::provider::{Purpose, Random};
use kemtls::{ClientConnection, Connection, ServerConnection, Variant};
use kemtls_issuer::TestPki;

const PAINT: u8 = 0xA5;
const PAINTED_BYTES: usize = 512 * 1024;
/// The payload of a TCP segment on Ethernet.
const READ_SIZE: usize = 1460;

type Start<'a> = &'a dyn Fn() -> Result<Connection, kemtls::Error>;

/// Makes handshakes repeatable, and worthless as protection.
struct NotRandom;

impl Random for NotRandom {
    fn fill(&self, purpose: Purpose, bytes: &mut [u8]) -> Result<(), kemtls::Error> {
        bytes.fill(purpose as u8);
        Ok(())
    }
}

fn main() -> Result<(), Box<dyn Error>> {
    let pki = TestPki::generate()?;
    println!(
        "Bytes, with X25519MLKEM768, ML-KEM-768 leaves under an ML-DSA-65 root, and AES-128-GCM.\n"
    );
    println!(
        "| variant | role | peak heap | peak stack | idle connection |\n|---|---|--:|--:|--:|"
    );
    for variant in [
        Variant::Kemtls,
        Variant::KemtlsMutual,
        Variant::Pdk,
        Variant::PdkMutual,
    ] {
        let (mut client, mut server) = pki.configs(variant)?;
        for provider in [&mut client.provider, &mut server.provider] {
            provider.random = Arc::new(NotRandom);
            kemtls::crypto::seed_encapsulation(provider);
        }
        let (client, server) = (Arc::new(client), Arc::new(server));
        let client: Start =
            &|| ClientConnection::new(client.clone(), TestPki::server_name()).map(Into::into);
        let server: Start = &|| ServerConnection::new(server.clone()).map(Into::into);

        for (role, own, peer) in [("client", client, server), ("server", server, client)] {
            let flights = record(own()?, peer()?)?;
            let mut connection = Err(kemtls::Error::HandshakeIncomplete);
            let heap = allocation_counter::measure(|| connection = replay(own, &flights));
            connection?;
            let stack = peak_stack(|| drop(black_box(replay(own, &flights))));
            let stack = stack.map_or("not measured".into(), |bytes| bytes.to_string());
            println!(
                "| `{variant}` | {role} | {} | {stack} | {} |",
                heap.bytes_max, heap.bytes_current
            );
        }
    }
    Ok(())
}

/// The flights that `peer` sends to `own`.
fn record(mut own: Connection, mut peer: Connection) -> Result<Vec<Vec<u8>>, kemtls::Error> {
    let mut flights = Vec::new();
    while own.is_handshaking() {
        peer.read_tls(own.pending_tls())?;
        own.consume_tls(own.pending_tls().len());
        flights.push(peer.pending_tls().to_vec());
        own.read_tls(peer.pending_tls())?;
        peer.consume_tls(peer.pending_tls().len());
    }
    Ok(flights)
}

/// The connection is boxed, so that its own size counts as heap.
#[inline(never)]
fn replay(start: Start, flights: &[Vec<u8>]) -> Result<Box<Connection>, kemtls::Error> {
    let mut connection = Box::new(start()?);
    for read in flights.iter().flat_map(|flight| flight.chunks(READ_SIZE)) {
        connection.consume_tls(connection.pending_tls().len());
        connection.read_tls(read)?;
    }
    connection.consume_tls(connection.pending_tls().len());
    connection
        .writer()
        .ok_or(kemtls::Error::HandshakeIncomplete)?;
    Ok(connection)
}

/// Paints the stack below this frame, runs `work`, and finds the deepest byte that changed.
fn peak_stack(work: impl FnOnce()) -> Option<usize> {
    let mut memory = File::open("/proc/self/mem").ok()?;
    let mut after = vec![0; PAINTED_BYTES];
    memory.seek(SeekFrom::Start(paint() as u64)).ok()?;
    work();
    memory.read_exact(&mut after).ok()?;
    let untouched = after.iter().take_while(|&&byte| byte == PAINT).count();
    (untouched > 0).then_some(PAINTED_BYTES - untouched)
}

/// Returns the lowest painted address.
#[inline(never)]
fn paint() -> usize {
    let mut area = [PAINT; PAINTED_BYTES];
    black_box(&mut area).as_ptr().addr()
}
