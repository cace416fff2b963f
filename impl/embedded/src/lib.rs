//! The KEMTLS client on a Cortex-M4, for `kemtls-bench microcontroller` to measure under qemu.
//!
//! The host records a handshake between the liboqs client and server. This firmware gets the same
//! randomness and the server's bytes as files, and must write the same bytes as that client did.
//! A product would use its own generator and network in their place.

#![no_std]

extern crate alloc;

mod aead;
pub mod certificates;
pub mod kem;
mod meter;

use alloc::{boxed::Box, sync::Arc, vec, vec::Vec};
use core::{ffi::CStr, mem::MaybeUninit};

use kemtls_core::pki_types::ServerName;
use kemtls_core::provider::{AuthKem, CryptoProvider, Group, Purpose, Random, Suite};
use kemtls_core::verify::ServerCertVerifier;
use kemtls_core::{ClientConfig, ClientConnection, Error, Identity, StoredKey};
use linked_list_allocator::LockedHeap;
use semihosting::fs::File;
use semihosting::io::{self, Read, Write};
use semihosting::{println, process};

use meter::Work;

const REQUEST: &[u8] = b"GET / HTTP/1.1\r\n\r\n";
const TCP_SEGMENT: usize = 1460;

#[global_allocator]
static HEAP: LockedHeap = LockedHeap::empty();

/// Before anything is allocated. The host finds the memory by name, to see how much was ever used.
pub fn start_heap() {
    const SIZE: usize = 64 * 1024;
    let memory =
        cortex_m::singleton!(KEMTLS_HEAP: [MaybeUninit<u8>; SIZE] = [MaybeUninit::uninit(); SIZE]);
    HEAP.lock()
        .init_from_slice(memory.expect("the heap starts once"));
}

/// Runs one handshake with a request and its response, prints what it cost, and stops qemu.
pub fn run((group, kem): (Group, AuthKem), verifier: impl ServerCertVerifier + 'static) -> ! {
    meter::start();
    let config = Arc::new(configure(group, kem, Arc::new(verifier)).expect("the keys are valid"));
    meter::reset();
    let client = Work::Everything
        .count(|| exchange(config))
        .expect("the handshake succeeds");
    println!(
        "variant {}",
        client.variant().expect("the handshake is complete")
    );
    println!("response {}", client.plaintext().len());
    meter::print();
    process::exit(0)
}

/// The files that are there decide the variant.
#[inline(never)]
fn configure(
    group: Group,
    kem: AuthKem,
    verifier: Arc<dyn ServerCertVerifier>,
) -> Result<ClientConfig, Error> {
    let suite = Suite::aes_128_gcm_sha256(&aead::Aes128Gcm);
    let random = Arc::new(RecordedRandom(
        File::open(c"random").expect("the host wrote it"),
    ));
    let mut config = ClientConfig::new(
        CryptoProvider::new(vec![suite], vec![group], vec![kem], random),
        verifier,
    );
    if let Ok(spki) = read(c"server.spki") {
        config.stored_key = Some(Arc::new(StoredKey::new(&spki, kem, load(c"server.key"))?));
    }
    if let Ok(certificate) = read(c"client.der") {
        let key = kem.kem().generate(&load(c"client.seed"))?;
        config.identity = Some(Arc::new(Identity::new(
            vec![certificate.into()],
            &load(c"client.spki"),
            kem,
            key,
        )?));
    }
    Ok(config)
}

/// Boxed, so that the frames above the signature check hold no copy of it.
#[inline(never)]
fn connect(config: Arc<ClientConfig>) -> Result<Box<ClientConnection>, Error> {
    let name = ServerName::try_from("localhost").expect("a DNS name");
    ClientConnection::new(config, name).map(Box::new)
}

fn exchange(config: Arc<ClientConfig>) -> Result<Box<ClientConnection>, Error> {
    const NETWORK: &str = "the host's files work";
    let mut from_server = File::open(c"from-server").expect(NETWORK);
    let mut to_server = File::create(c"to-server").expect(NETWORK);
    let mut client = connect(config)?;
    let mut request = Some(REQUEST);
    loop {
        if let Some(mut writer) = client.implicit_writer()
            && let Some(request) = request.take()
        {
            writer.write(request)?;
        }
        let pending = client.pending_tls().len();
        to_server.write_all(client.pending_tls()).expect(NETWORK);
        client.consume_tls(pending);
        if !client.plaintext().is_empty() {
            return Ok(client);
        }
        let mut segment = [0; TCP_SEGMENT];
        match from_server.read(&mut segment).expect(NETWORK) {
            0 => return Err(Error::Truncated),
            count => client.read_tls(&segment[..count])?,
        }
    }
}

fn load(name: &CStr) -> Vec<u8> {
    read(name).expect("the host wrote it")
}

fn read(name: &CStr) -> io::Result<Vec<u8>> {
    let mut file = File::open(name)?;
    let mut bytes = vec![0; file.metadata()?.len() as usize];
    file.read_exact(&mut bytes).map(|()| bytes)
}

struct RecordedRandom(File);

impl Random for RecordedRandom {
    fn fill(&self, _: Purpose, bytes: &mut [u8]) -> Result<(), Error> {
        (&self.0)
            .read_exact(bytes)
            .map_err(|_| Error::Provider("the recorded randomness ran out"))
    }
}
