use std::io::ErrorKind;
use std::sync::Arc;
use std::time::Duration;

use kemtls::tokio::{Handshake, Stream, accept, connect};
use kemtls::{ClientConnection, ServerConnection, Variant};
use kemtls_independent::{self as independent, Fault};
use kemtls_issuer::TestPki;
use tokio::io::{AsyncRead, AsyncReadExt, AsyncWrite, AsyncWriteExt, BufStream, duplex};

use crate::support::{VARIANTS, configs};

async fn connected<T: AsyncRead + AsyncWrite + Unpin>(
    variant: Variant,
    pipe: (T, T),
) -> (Stream<T>, Stream<T>) {
    let (client, server) = configs(variant);
    let client = connect(Arc::new(client), TestPki::server_name(), pipe.0);
    tokio::try_join!(client, accept(Arc::new(server), pipe.1)).unwrap()
}

#[tokio::test]
async fn every_variant_runs_through_a_one_byte_pipe_and_a_buffered_one() {
    for variant in VARIANTS {
        let (client, _server) = connected(variant, duplex(1)).await;
        assert_eq!(client.connection().variant(), Some(variant));
        let (near, far) = duplex(100);
        let (_client, server) =
            connected(variant, (BufStream::new(near), BufStream::new(far))).await;
        assert_eq!(server.connection().variant(), Some(variant));
    }
}

#[tokio::test(flavor = "multi_thread", worker_threads = 2)]
async fn halves_in_different_tasks_do_not_deadlock() {
    let (client, server) = connected(Variant::Kemtls, duplex(4096)).await;
    tokio::spawn(async {
        let (mut reader, mut writer) = tokio::io::split(server);
        tokio::io::copy(&mut reader, &mut writer).await.unwrap();
        writer.shutdown().await.unwrap();
    });
    let data: Vec<u8> = (0..2_000_000u32).map(|index| (index % 251) as u8).collect();
    let (mut reader, mut writer) = tokio::io::split(client);
    let sent = data.clone();
    tokio::spawn(async move {
        writer.write_all(&sent).await.unwrap();
        writer.shutdown().await.unwrap();
    });
    let mut echoed = Vec::new();
    tokio::time::timeout(Duration::from_secs(120), reader.read_to_end(&mut echoed))
        .await
        .unwrap()
        .unwrap();
    assert!(echoed == data);
}

#[tokio::test]
async fn an_end_without_close_notify_is_an_error_after_the_data() {
    let (mut client, mut server) = connected(Variant::Pdk, duplex(1 << 16)).await;
    server.write_all(b"half").await.unwrap();
    drop(server);
    let mut data = Vec::new();
    assert_eq!(
        client.read_to_end(&mut data).await.unwrap_err().kind(),
        ErrorKind::UnexpectedEof
    );
    assert_eq!(data, b"half");
}

#[tokio::test]
async fn the_time_limit_still_holds_for_an_implicit_stream() {
    let (client, server) = configs(Variant::Kemtls);
    let mut client = ClientConnection::new(Arc::new(client), TestPki::server_name()).unwrap();
    let mut server = ServerConnection::new(Arc::new(server)).unwrap();
    server.read_tls(client.pending_tls()).unwrap();
    client.read_tls(server.pending_tls()).unwrap();

    let (pipe, _silent) = duplex(1 << 16);
    let mut stream = Handshake::new(client, pipe)
        .time_limit(Duration::from_millis(20))
        .implicit()
        .await
        .unwrap();
    assert_eq!(
        stream.read(&mut [0]).await.unwrap_err().kind(),
        ErrorKind::TimedOut
    );
}

#[tokio::test]
async fn key_updates_that_are_never_read_do_not_pile_up() {
    let ((client, server), (mut pipe, far)) = (configs(Variant::Kemtls), duplex(1 << 16));
    let client = independent::ClientConfig::new(client, Some(Fault::RepeatedUpdateRequest));
    let mut client =
        independent::ClientConnection::new(Arc::new(client.unwrap()), TestPki::server_name())
            .unwrap();
    let handshake = async {
        let mut buffer = [0; 4096];
        while client.is_handshaking() {
            pipe.write_all(client.pending_tls()).await?;
            client.consume_tls(usize::MAX);
            let count = pipe.read(&mut buffer).await?;
            assert_ne!(count, 0);
            client.read_tls(&buffer[..count]).unwrap();
        }
        Ok(())
    };
    let ((), mut server) = tokio::try_join!(handshake, accept(Arc::new(server), far)).unwrap();
    let flood = async {
        for _ in 0..100_000 {
            client.refresh_traffic_keys().unwrap();
            client.writer().unwrap().write(b".").unwrap();
            pipe.write_all(client.pending_tls()).await.unwrap();
            let sent = client.pending_tls().len();
            client.consume_tls(sent);
        }
    };
    let mut nowhere = tokio::io::sink();
    tokio::select! {
        () = flood => panic!("the server queued every answer"),
        result = tokio::io::copy(&mut server, &mut nowhere) => assert!(result.is_err()),
    }
    assert!(server.connection().pending_tls().len() < 2 << 20);
}
