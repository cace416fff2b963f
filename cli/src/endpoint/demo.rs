//! `kemtls demo`: a real client and server in memory, and a table of what they send.

use std::fmt::{self, Display};
use std::sync::{Arc, Mutex};

use kemtls::{
    ClientConfig, ClientConnection, Connection, EarlyDataPolicy, EarlyDataStatus, Error, Event,
    NamedGroup, Observer, Peer, ReplayCache, ServerConfig, ServerConnection, Stage, Variant,
    crypto,
};
use kemtls_issuer::{KeyAlgorithm, TestPki, TestPkiOptions};

use super::options::{self, MAX_EARLY_DATA};
use super::summary::Summary;
use crate::outcome::{self, Failure, Outcome};

const REQUEST: &[u8] = b"ping";
const RESPONSE: &[u8] = b"pong";

#[derive(clap::Args)]
pub struct Arguments {
    #[arg(default_value = "kemtls")]
    variant: VariantName,
    /// The KEM of the long-term keys
    #[arg(long, value_name = "NAME", default_value = "ML-KEM-768")]
    kem: String,
    /// The signature algorithm of the CA
    #[arg(long, value_name = "NAME", default_value = "ML-DSA-65")]
    signature: String,
    /// The key-exchange group
    #[arg(long, value_name = "NAME", default_value = "X25519MLKEM768")]
    group: String,
    /// The cipher suite
    #[arg(long, value_name = "NAME", default_value = "TLS_AES_128_GCM_SHA256")]
    cipher_suite: String,
    /// Send the request as 0-RTT data (PDK only)
    #[arg(long)]
    early_data: bool,
    /// Start with a key share that the server answers with HelloRetryRequest
    #[arg(long)]
    retry: bool,
    /// Print JSON instead of a table
    #[arg(long)]
    json: bool,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum VariantName {
    Kemtls,
    KemtlsMutual,
    Pdk,
    PdkMutual,
}

#[derive(serde::Serialize)]
struct Trace {
    #[serde(flatten)]
    summary: Summary,
    kem: &'static str,
    signature: &'static str,
    flights: Vec<Flight>,
}

#[derive(serde::Serialize)]
struct Flight {
    from: &'static str,
    messages: Vec<Message>,
    /// With record headers, tags and ChangeCipherSpec.
    wire_bytes: usize,
    /// What the receiver has newly learnt about the sender.
    sender_authenticated: Option<&'static str>,
}

#[derive(serde::Serialize)]
struct Message {
    name: &'static str,
    key: String,
    bytes: usize,
}

/// What one side has sent in its current flight.
#[derive(Default)]
struct Outbox(Mutex<Vec<Message>>);

impl Outbox {
    fn push(&self, name: &'static str, stage: Stage, bytes: &[u8]) {
        if let Ok(mut messages) = self.0.lock() {
            messages.push(Message {
                name,
                key: stage.to_string(),
                bytes: bytes.len(),
            });
        }
    }

    fn take(&self) -> Vec<Message> {
        self.0
            .lock()
            .map(|mut messages| std::mem::take(&mut *messages))
            .unwrap_or_default()
    }
}

impl Observer for Outbox {
    fn observe(&self, event: Event<'_>) {
        if let Event::Sent { name, stage, bytes } = event {
            self.push(name, stage, bytes);
        }
    }
}

pub fn run(arguments: Arguments) -> Outcome {
    let mut shape = TestPkiOptions::default();
    shape.kem = match crate::pki::algorithm(&arguments.kem)? {
        KeyAlgorithm::Kem(kem) => kem,
        other => return Err(Failure::input(format!("{other} is not a KEM"))),
    };
    shape.signature = match crate::pki::algorithm(&arguments.signature)? {
        KeyAlgorithm::Signature(signature) => signature,
        other => {
            return Err(Failure::input(format!(
                "{other} is not a signature algorithm"
            )));
        }
    };
    let (client, server) = configure(&arguments, shape)?;
    let (summary, flights) = converse(client, server).map_err(Failure::check)?;
    let trace = Trace {
        summary,
        kem: shape.kem.name(),
        signature: shape.signature.name(),
        flights,
    };
    if arguments.json {
        outcome::print_json(&trace)
    } else {
        outcome::print(trace)
    }
}

fn configure(
    arguments: &Arguments,
    shape: TestPkiOptions,
) -> Result<(ClientConfig, ServerConfig), Failure> {
    let variant = match arguments.variant {
        VariantName::Kemtls => Variant::Kemtls,
        VariantName::KemtlsMutual => Variant::KemtlsMutual,
        VariantName::Pdk => Variant::Pdk,
        VariantName::PdkMutual => Variant::PdkMutual,
    };
    let (mut client, mut server) = TestPki::with(shape)
        .and_then(|pki| pki.configs(variant))
        .map_err(Failure::input)?;
    let group = options::group(&arguments.group)?;
    server.provider.groups = vec![group];
    client.provider.groups = vec![group];
    client.provider.suites = vec![options::suite(&arguments.cipher_suite)?];
    if arguments.retry {
        let unwanted = if group.name() == NamedGroup::X25519 {
            NamedGroup::MLKEM512
        } else {
            NamedGroup::X25519
        };
        client.provider.groups.splice(..0, crypto::group(unwanted));
    }
    if arguments.early_data {
        if client.stored_key.is_none() {
            return Err(Failure::input(
                "--early-data needs the variant pdk or pdk-mutual",
            ));
        }
        client.max_early_data = MAX_EARLY_DATA;
        server.early_data = Some(EarlyDataPolicy::new(
            MAX_EARLY_DATA,
            Arc::new(ReplayCache::default()),
        ));
    }
    Ok((client, server))
}

/// Each side sends its data as soon as it can.
fn converse(
    mut client: ClientConfig,
    mut server: ServerConfig,
) -> Result<(Summary, Vec<Flight>), Error> {
    let outbox = Arc::new(Outbox::default());
    client.common.observer = Some(outbox.clone());
    server.common.observer = Some(outbox.clone());
    let mut client = ClientConnection::new(Arc::new(client), TestPki::server_name())?;
    let mut server = ServerConnection::new(Arc::new(server))?;
    if let Some(mut early) = client.early_data() {
        early.write_replayable(REQUEST)?;
        outbox.push("0-RTT request", Stage::ClientEarlyData, REQUEST);
    }

    let mut requested = false;
    let mut flights = Vec::new();
    while client.wants_write() {
        flights.push(deliver("client", &mut client, &mut server, &outbox)?);
        if server.take_early_data().is_some() || server.read(&mut [0; REQUEST.len()]) > 0 {
            server
                .implicit_writer()
                .ok_or(Error::HandshakeIncomplete)?
                .write(RESPONSE)?;
            outbox.push("response", Stage::ServerApplication, RESPONSE);
        }
        if server.wants_write() {
            flights.push(deliver("server", &mut server, &mut client, &outbox)?);
        }
        requested |= client.early_data_status() == EarlyDataStatus::Accepted;
        if !requested && let Some(mut writer) = client.implicit_writer() {
            writer.write(REQUEST)?;
            outbox.push("request", Stage::ClientApplication, REQUEST);
            requested = true;
        }
    }
    if client.plaintext() != RESPONSE || server.is_handshaking() {
        return Err(Error::HandshakeIncomplete);
    }
    Ok((Summary::of(&client), flights))
}

fn deliver(
    from: &'static str,
    sender: &mut Connection,
    receiver: &mut Connection,
    outbox: &Outbox,
) -> Result<Flight, Error> {
    let level = |receiver: &Connection| match receiver.peer() {
        Peer::Unauthenticated => None,
        Peer::Implicit(_) => Some("implicitly"),
        Peer::Explicit(_) => Some("explicitly"),
    };
    let (messages, wire_bytes, before) =
        (outbox.take(), sender.pending_tls().len(), level(receiver));
    receiver.read_tls(sender.pending_tls())?;
    sender.consume_tls(wire_bytes);
    let sender_authenticated = level(receiver).filter(|&after| Some(after) != before);
    Ok(Flight {
        from,
        messages,
        wire_bytes,
        sender_authenticated,
    })
}

impl Display for Trace {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(f, "{}", self.summary)?;
        writeln!(f, "{} keys, certified with {}\n", self.kem, self.signature)?;
        writeln!(
            f,
            "{:<10} {:<20} {:<9} {:>6}",
            "flight", "message", "key", "bytes"
        )?;
        for (flight, number) in self.flights.iter().zip(1..) {
            let arrow = if flight.from == "client" {
                "C -> S"
            } else {
                "C <- S"
            };
            let mut label = format!("{number}  {arrow}");
            for Message { name, key, bytes } in &flight.messages {
                writeln!(
                    f,
                    "{:<10} {name:<20} {key:<9} {bytes:>6}",
                    std::mem::take(&mut label)
                )?;
            }
            if let Some(level) = flight.sender_authenticated {
                writeln!(
                    f,
                    "{:<10} (the {} is now {level} authenticated)",
                    "", flight.from
                )?;
            }
        }
        let total = |side| {
            self.flights
                .iter()
                .filter(|flight| flight.from == side)
                .map(|flight| flight.wire_bytes)
                .sum::<usize>()
        };
        let (up, down) = (total("client"), total("server"));
        writeln!(
            f,
            "\nWith record framing: {up} bytes from the client, {down} from the server, {} in all.",
            up + down
        )?;
        writeln!(
            f,
            "Keys: c client, s server; e early, hs handshake, ahs authenticated handshake, ap application."
        )
    }
}
