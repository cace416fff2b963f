//! A peer that is broken, or no TLS peer at all, ends the run as a failure and leaves nothing behind.

use std::io::{Read, Write};
use std::net::TcpStream;
use std::thread::sleep;
use std::time::Duration;

use kemtls_tester::Role;
use kemtls_tester::conformance::{Outcome, Report, test_client, test_server};

use crate::bench::{Bench, assert_case};
use crate::peers::Listener;

const SHORT: Duration = Duration::from_millis(200);
const LONG: Duration = Duration::from_secs(60);

#[track_caller]
fn assert_hopeless(report: &Report, detail: &str) {
    assert_case(report, "/full/handshake/honest", Outcome::Fail, detail);
    assert_eq!(report.count(Outcome::Pass), 0);
    assert!(!report.is_success());
}

fn against_server(timeout: Duration, serve: fn(TcpStream)) -> Report {
    let mut options = Bench::new().options(Role::Server, &[]);
    options.timeout = timeout;
    let listener = Listener::new(move |stream| {
        serve(stream);
        true
    });
    test_server(&listener.address.to_string(), &options).unwrap()
}

fn against_script(timeout: Duration, script: &str) -> Report {
    let mut options = Bench::new().options(Role::Client, &[]);
    options.timeout = timeout;
    test_client(&["sh", "-c", script, "{port}"].map(Into::into), &options).unwrap()
}

fn drain(mut stream: TcpStream) {
    let _ = stream.read_to_end(&mut Vec::new());
}

#[test]
fn a_silent_server() {
    assert_hopeless(&against_server(SHORT, drain), "fell silent");
}

#[test]
fn a_server_that_hangs_up() {
    assert_hopeless(&against_server(LONG, drop), "hung up");
}

#[test]
fn a_server_that_refuses_everything() {
    let report = against_server(SHORT * 5, |mut stream| {
        stream.write_all(&[21, 3, 3, 0, 2, 2, 50]).unwrap();
        drain(stream);
    });
    assert_hopeless(&report, "decode_error");
}

#[test]
fn a_server_of_another_protocol() {
    let report = against_server(LONG, |mut stream| {
        stream.write_all(b"HTTP/1.1 400 <Bad>\r\n").unwrap();
        drain(stream);
    });
    assert_hopeless(&report, "it began with \"HTTP/1.1 400 <Bad>\\r\\n\"");
}

#[test]
fn a_server_that_drips_one_record_for_ever() {
    let report = against_server(SHORT, |mut stream| {
        stream.write_all(&[22, 3, 3, 0x40, 0]).unwrap();
        while stream.write_all(&[0]).is_ok() {
            sleep(SHORT / 10);
        }
    });
    assert_hopeless(&report, "fell silent");
}

#[test]
fn a_server_that_dies_fails_the_case_that_killed_it() {
    let bench = Bench::new();
    let ids = ["full/finished/last-bit-flipped", "full/data/padded"];
    for selected in [&ids[..], &ids[..1]] {
        let report = bench.run(Role::Server, "dies-at-finished", selected);
        assert_case(&report, ids[0], Outcome::Fail, "stopped answering");
        assert_eq!(report.count(Outcome::Pass), 0);
    }
}

#[test]
fn a_server_that_dies_before_it_can_be_diagnosed() {
    let report = Bench::new().run(Role::Server, "dies-at-finished client-label=other", &[]);
    assert_hopeless(&report, "restart it in a loop");
}

#[test]
fn a_client_that_crashes() {
    let id = "full/finished/all-zero";
    let report = Bench::new().run(Role::Client, "no-alerts aborts", &[id]);
    assert_case(&report, id, Outcome::Fail, "crashed");
}

#[test]
fn a_client_that_exits_at_once() {
    assert_hopeless(&against_script(LONG, "true"), "exited without connecting");
}

#[test]
fn a_clients_words_stay_text_in_the_junit_report() {
    let report = against_script(LONG, r#"printf '<a b="c">&\001]]>' >&2; exit 3"#);
    let mut xml = Vec::new();
    report.write_junit(&mut xml).unwrap();
    let xml = String::from_utf8(xml).unwrap();
    let document = roxmltree::Document::parse(&xml).unwrap();
    let named = |name| {
        document
            .descendants()
            .filter(move |it| it.has_tag_name(name))
    };
    assert_eq!(named("testcase").count(), report.cases.len());
    assert_eq!(named("skipped").count(), report.count(Outcome::Skip));
    let messages: Vec<_> = named("failure").map(|it| it.attribute("message")).collect();
    assert_eq!(messages, [Some(report.cases[0].detail.as_str())]);
    assert!(report.cases[0].detail.contains(r#"<a b="c">& ]]>"#));
}

#[test]
fn a_client_that_never_connects_is_stopped_with_its_children() {
    let directory = tempfile::tempdir().unwrap();
    let fifo = directory.path().join("fifo");
    let made = std::process::Command::new("mkfifo").arg(&fifo).status();
    assert!(made.unwrap().success());
    // The pipe ends only when every process that holds it has gone.
    let held = std::fs::File::options().read(true).write(true).open(&fifo);
    let mut pipe = std::fs::File::open(&fifo).unwrap();
    let script = format!("exec >'{}'; sleep 600 & wait", fifo.display());
    assert_hopeless(&against_script(SHORT * 2, &script), "did not connect");
    drop(held);

    let (sender, ended) = std::sync::mpsc::channel();
    std::thread::spawn(move || sender.send(pipe.read_to_end(&mut Vec::new()).is_ok()));
    assert_eq!(ended.recv_timeout(LONG), Ok(true));
}
