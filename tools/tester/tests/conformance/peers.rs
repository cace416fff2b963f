//! One of our implementations as a peer, set up by a line of words such as `pdk mutual fault=no-sss`.

use std::io::{self, Read, Write};
use std::net::{SocketAddr, TcpListener, TcpStream};
use std::path::Path;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::SeqCst};
use std::thread::{self, JoinHandle};
use std::time::Duration;

use kemtls::pki_types::{CertificateDer, ServerName, UnixTime};
use kemtls::verify::{PeerKey, ServerCertVerifier};
use kemtls::x509::{Verifier, load_identity, load_stored_key};
use kemtls::{
    ClientAuth, ClientConfig, CommonConfig, EarlyDataPolicy, ReplayCache, ServerConfig, crypto,
};
use kemtls_independent::Fault;
use kemtls_issuer::TestPki;
use kemtls_tester::{Connection, Implementation};

/// The arguments of [`client_process`]: its port, its words and its PKI, with `;` between them.
pub const CLIENT_VARIABLE: &str = "KEMTLS_TEST_CLIENT";
const MAX_EARLY_DATA: usize = 16_384;

fn has(words: &str, word: &str) -> bool {
    words.split(' ').any(|it| it == word)
}

/// The library, unless the words ask for the independent one or for one of its faults.
fn implementation(words: &str) -> Implementation {
    let named = |name| *Fault::ALL.iter().find(|it| it.name() == name).unwrap();
    match words.split(' ').find_map(|it| it.strip_prefix("fault=")) {
        None if !has(words, "independent") => Implementation::Library,
        fault => Implementation::Independent(fault.map(named)),
    }
}

fn configure(common: &mut CommonConfig, words: &str) {
    let profile = &mut common.profile;
    let number = |text: &str| u16::from_str_radix(text, 16).unwrap();
    let text = |text: &str| text.replace('_', " ").into_bytes().into();
    for (name, value) in words.split(' ').filter_map(|word| word.split_once('=')) {
        let hpke = profile.hpke.as_mut();
        match name {
            "fault" => {}
            "padding" => common.record_padding = value.parse().unwrap(),
            "fragment" => common.max_fragment = value.parse().unwrap(),
            "type" => profile.kem_encapsulation_type = value.parse().unwrap(),
            "client-label" => profile.client_finished_label = text(value),
            "server-label" => profile.server_finished_label = text(value),
            "acknowledgement" => profile.stored_key_acknowledgement = text(value),
            "stored-key-type" => profile.stored_auth_key_extension = number(value),
            "early-auth-type" => profile.early_auth_extension = number(value),
            "early-data-in" => profile.early_data_in_server_hello = value == "hello",
            "secret" => profile.hpke = None,
            "kdf" => hpke.unwrap().kdf_id = number(value),
            "aead" => hpke.unwrap().aead_id = number(value),
            "length" => hpke.unwrap().length = value.parse().unwrap(),
            _ => panic!("unknown word {name}"),
        }
    }
}

fn provider(words: &str) -> kemtls::provider::CryptoProvider {
    let mut provider = crypto::default_provider();
    provider.groups = crypto::ALL_GROUPS.to_vec();
    if has(words, "narrow") {
        provider.groups = vec![crypto::group(kemtls::NamedGroup::X25519).unwrap()];
        provider.suites.drain(..2);
    }
    // The fault of a reused key share fixes the coins.
    crypto::seed_encapsulation(&mut provider);
    provider
}

/// Runs a connection under an application that echoes, unless the words name another.
fn converse(mut connection: Connection, mut stream: TcpStream, words: &str) -> io::Result<()> {
    stream.set_nodelay(true)?;
    let mut buffer = vec![0; 1 << 16];
    loop {
        let data = connection.take_plaintext();
        let speaks_first = has(words, "banner") && !connection.is_handshaking();
        if speaks_first || !has(words, "sink") {
            let written = connection.write(if speaks_first { b"hello" } else { &data });
            written.transpose().map_err(io::Error::other)?;
        }
        let is_done = speaks_first || connection.peer_closed();
        let closes_early = has(words, "half-close") && connection.write_implicit(&[]).is_some();
        if is_done && !has(words, "no-close-notify") || closes_early {
            connection.send_close_notify();
        }
        if connection.error().is_none() || !has(words, "no-alerts") {
            stream.write_all(&connection.take_tls())?;
        }
        if let Some(error) = connection.error() {
            return Err(io::Error::other(error.to_string()));
        }
        if is_done {
            return Ok(());
        }
        match stream.read(&mut buffer)? {
            0 => return Err(io::ErrorKind::UnexpectedEof.into()),
            // The connection keeps any error, and the next turn sends its alert.
            length => drop(connection.read_tls(&buffer[..length])),
        }
    }
}

/// Serves one connection at a time on loopback, until it is dropped or `serve` returns false.
pub struct Listener {
    pub address: SocketAddr,
    stop: Arc<AtomicBool>,
    thread: Option<JoinHandle<()>>,
}

impl Listener {
    pub fn new(mut serve: impl FnMut(TcpStream) -> bool + Send + 'static) -> Listener {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let address = listener.local_addr().unwrap();
        let stop = Arc::new(AtomicBool::new(false));
        let stopped = stop.clone();
        let thread = thread::spawn(move || {
            for stream in listener.incoming().flatten() {
                if stopped.load(SeqCst) || !serve(stream) {
                    break;
                }
            }
        });
        Listener {
            address,
            stop,
            thread: Some(thread),
        }
    }
}

impl Drop for Listener {
    fn drop(&mut self) {
        self.stop.store(true, SeqCst);
        if let Some(thread) = self.thread.take().filter(|it| !it.is_finished()) {
            let _wake_up = TcpStream::connect(self.address);
            thread.join().unwrap();
        }
    }
}

fn verifier(pki: &Path, words: &str) -> Arc<Verifier> {
    let verifier = Verifier::load(pki.join("ca.pem")).unwrap();
    let next_week = Duration::from_secs(UnixTime::now().as_secs() + 7 * 86_400);
    Arc::new(match has(words, "clock-ahead") {
        true => verifier.at_time(UnixTime::since_unix_epoch(next_week)),
        false => verifier,
    })
}

struct LeafOnly(Arc<Verifier>);

impl ServerCertVerifier for LeafOnly {
    fn verify_server_cert(
        &self,
        leaf: &CertificateDer<'_>,
        _: &[CertificateDer<'_>],
        name: &ServerName<'_>,
    ) -> Result<PeerKey, kemtls::Error> {
        self.0.verify_server_cert(leaf, &[], name)
    }

    fn signature_schemes(&self) -> &[u16] {
        self.0.signature_schemes()
    }
}

pub fn server(pki: &Path, words: &str) -> Listener {
    let identity = load_identity(pki.join("server.pem"), pki.join("server.key")).unwrap();
    let verifier = verifier(pki, words);
    let mut config = ServerConfig::new(provider(words), vec![Arc::new(identity)]);
    if has(words, "mutual") {
        config.client_auth = ClientAuth::Required(verifier);
    } else if has(words, "optional") {
        config.client_auth = ClientAuth::Optional(verifier);
    }
    config.accept_stored_key = has(words, "pdk");
    config.retry_cookie = has(words, "cookie");
    config.early_data = has(words, "early-data")
        .then(|| EarlyDataPolicy::new(MAX_EARLY_DATA, Arc::new(ReplayCache::new(1000))));
    configure(&mut config.common, words);

    let words = words.to_owned();
    Listener::new(move |stream| {
        let connection = implementation(&words).server(config.clone()).unwrap();
        let error = converse(connection, stream, &words).err();
        let is_fatal = error.is_some_and(|error| error.to_string().contains("Finished"));
        !(has(&words, "dies-at-finished") && is_fatal)
    })
}

pub fn client_arguments() -> Option<[String; 3]> {
    let arguments = std::env::var(CLIENT_VARIABLE).ok()?;
    let arguments: Vec<_> = arguments.splitn(3, ';').map(String::from).collect();
    Some(arguments.try_into().unwrap())
}

#[test]
#[ignore = "not a test: the other tests run it as their client command"]
fn client_process() {
    let Some([port, words, pki]) = client_arguments() else {
        return;
    };
    let (words, pki) = (words.as_str(), Path::new(&pki));
    let verifier: Arc<dyn ServerCertVerifier> = match has(words, "no-intermediates") {
        true => Arc::new(LeafOnly(verifier(pki, words))),
        false => verifier(pki, words),
    };
    let mut config = ClientConfig::new(provider(words), verifier);
    if has(words, "mutual") {
        let identity = load_identity(pki.join("client.pem"), pki.join("client.key"));
        config.identity = Some(Arc::new(identity.unwrap()));
    }
    if has(words, "pdk") {
        config.stored_key = Some(Arc::new(load_stored_key(pki.join("server.pub")).unwrap()));
    }
    if has(words, "early-data") {
        config.max_early_data = MAX_EARLY_DATA;
    }
    config.middlebox_compat = !has(words, "narrow");
    configure(&mut config.common, words);
    if has(words, "reads-stdin-first") {
        io::stdin().read_to_end(&mut Vec::new()).unwrap();
    }

    let mut connection = implementation(words)
        .client(config, TestPki::server_name())
        .unwrap();
    connection.write_early(b"early").transpose().unwrap();
    let stream = TcpStream::connect(format!("127.0.0.1:{port}")).unwrap();
    let result = converse(connection, stream, words);
    if result.is_err() && has(words, "aborts") {
        std::process::abort();
    }
    std::process::exit(i32::from(result.is_err() && !has(words, "exits-zero")));
}
