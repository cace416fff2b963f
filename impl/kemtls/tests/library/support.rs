use std::io::{self, Read, Write};
use std::net::{TcpListener, TcpStream};
use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use kemtls::blocking::{self, Transport};
use kemtls::{ClientConfig, Connection, Error, ServerConfig, Variant};
use kemtls_issuer::TestPki;

pub const VARIANTS: [Variant; 4] = [
    Variant::Kemtls,
    Variant::KemtlsMutual,
    Variant::Pdk,
    Variant::PdkMutual,
];

pub type Configs = (ClientConfig, ServerConfig);

pub fn configs(variant: Variant) -> Configs {
    TestPki::generate().unwrap().configs(variant).unwrap()
}

/// A folder of the public test data.
pub fn public_data(folder: &str) -> PathBuf {
    let beside = concat!(env!("CARGO_MANIFEST_DIR"), "/../../../shared");
    let path =
        PathBuf::from(std::env::var_os("KEMTLS_TEST_DATA").unwrap_or(beside.into())).join(folder);
    assert!(
        path.is_dir(),
        "{} is absent; see docs/testing.md",
        path.display()
    );
    path
}

/// Two ends of a loopback connection. The timeouts turn a deadlock into a failure.
pub fn socket_pair() -> (TcpStream, TcpStream) {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let pair = (
        TcpStream::connect(listener.local_addr().unwrap()).unwrap(),
        listener.accept().unwrap().0,
    );
    for socket in [&pair.0, &pair.1] {
        socket.set_nodelay(true).unwrap();
        socket
            .set_read_timeout(Some(Duration::from_secs(120)))
            .unwrap();
        socket
            .set_write_timeout(Some(Duration::from_secs(120)))
            .unwrap();
    }
    pair
}

/// Runs the two ends at once over TCP.
pub fn over_tcp<C, S: Send>(
    client: impl FnOnce(TcpStream) -> C,
    server: impl FnOnce(TcpStream) -> S + Send,
) -> (C, S) {
    let (near, far) = socket_pair();
    std::thread::scope(|scope| {
        let server = scope.spawn(|| server(far));
        (client(near), server.join().unwrap())
    })
}

/// Sends a request, expects it back, and returns the connection.
pub fn request<T: Transport>(config: ClientConfig, transport: T) -> io::Result<Connection> {
    let mut stream = blocking::connect(Arc::new(config), TestPki::server_name(), transport)?;
    stream.write_all(b"request")?;
    stream.close()?;
    let mut answer = Vec::new();
    stream.read_to_end(&mut answer)?;
    assert_eq!(answer, b"request");
    Ok(stream.into_parts().1)
}

pub fn echo<T: Transport>(config: ServerConfig, transport: T) -> io::Result<Connection> {
    let mut stream = blocking::accept(Arc::new(config), transport)?;
    let mut data = Vec::new();
    stream.read_to_end(&mut data)?;
    stream.write_all(&data)?;
    stream.close()?;
    Ok(stream.into_parts().1)
}

/// Both outcomes of a request and its echo. Neither socket closes early, so no alert is lost.
pub fn attempt((client, server): Configs) -> (io::Result<Connection>, io::Result<Connection>) {
    let (client, server) = over_tcp(
        |mut socket| (request(client, &mut socket), socket),
        |mut socket| (echo(server, &mut socket), socket),
    );
    (client.0, server.0)
}

/// The client's and the server's connection after a request and its echo.
pub fn exchange(configs: Configs) -> (Connection, Connection) {
    let (client, server) = attempt(configs);
    (client.unwrap(), server.unwrap())
}

pub fn protocol_error<T>(result: io::Result<T>) -> Error {
    result
        .err()
        .expect("an error")
        .downcast()
        .expect("a protocol error")
}

#[track_caller]
pub fn assert_refused<T, E: ToString>(result: Result<T, E>, cause: &str) {
    let message = result
        .err()
        .unwrap_or_else(|| panic!("accepted despite: {cause}"))
        .to_string();
    assert!(
        message.contains(cause),
        "{message:?} does not name {cause:?}"
    );
}
