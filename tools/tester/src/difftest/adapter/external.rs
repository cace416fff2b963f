//! Another implementation, as a subprocess that answers each JSON line with one of its own.

use std::io::{self, BufRead, BufReader, Write};
use std::process::{Command, Stdio};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError, Sender};
use std::thread;
use std::time::Duration;

use kemtls_process::Process;
use serde::de::DeserializeOwned;

use crate::difftest::error::Error;
use crate::difftest::protocol::{Greeting, Reply, Request, Subject, VERSION, json_line, read_line};

/// How the report of a hang starts.
pub const NO_ANSWER: &str = "it gave no answer";

pub struct External {
    words: Vec<String>,
    timeout: Duration,
    greeting: Greeting,
    /// `None` after a crash or a hang. The next request starts it again.
    running: Option<Running>,
}

impl External {
    /// `command` is split into words as a shell would, but no shell runs it.
    pub fn start(command: &str, timeout: Duration) -> Result<Self, Error> {
        let words = shlex::split(command).filter(|words| !words.is_empty());
        let words = words.ok_or_else(|| {
            Error::Input(format!(
                "the adapter command is empty or has an open quote: {command}"
            ))
        })?;
        let mut process = Self {
            words,
            timeout,
            greeting: Greeting::default(),
            running: None,
        };
        process.running = Some(process.launch()?);
        Ok(process)
    }

    fn launch(&mut self) -> Result<Running, Error> {
        let program = &self.words[0];
        let mut running = Running::spawn(&self.words).map_err(|error| match error.kind() {
            io::ErrorKind::NotFound => Error::MissingAdapter(format!("{program}: no such program")),
            _ => Error::MissingAdapter(format!("{program} cannot start: {error}")),
        })?;
        let refuse =
            |problem: String| Error::Input(format!("{program} is not an adapter: {problem}"));
        let greeting: Greeting = running
            .exchange(&Request::Hello { version: VERSION }, self.timeout)
            .map_err(refuse)?;
        if greeting.version != VERSION {
            return Err(refuse(format!(
                "it speaks version {}, and we speak {VERSION}",
                greeting.version
            )));
        }
        if greeting.roles.is_empty() && !greeting.key_schedule {
            return Err(refuse(
                "it offers neither a role nor the key schedule".into(),
            ));
        }
        if let Some(Err(problem)) = greeting.capabilities.as_ref().map(|it| it.check()) {
            return Err(Error::Input(format!(
                "{program} cannot be tested: {problem}"
            )));
        }
        self.greeting = greeting;
        Ok(running)
    }
}

impl Subject for External {
    fn greeting(&self) -> &Greeting {
        &self.greeting
    }

    fn ask(&mut self, request: &Request) -> Result<Reply, String> {
        let mut running = match self.running.take() {
            Some(running) => running,
            None => self.launch().map_err(|error| error.to_string())?,
        };
        let reply = running.exchange(request, self.timeout)?;
        self.running = Some(running);
        Ok(reply)
    }
}

struct Running {
    _process: Process,
    requests: Sender<String>,
    replies: Receiver<io::Result<String>>,
}

impl Running {
    fn spawn(words: &[String]) -> io::Result<Self> {
        let mut command = Command::new(&words[0]);
        command.args(&words[1..]);
        let mut process = Process::spawn(command.stdin(Stdio::piped()).stdout(Stdio::piped()))?;
        let mut input = process.stdin.take().expect("it is piped");
        let mut output = BufReader::new(process.stdout.take().expect("it is piped"));
        let ((requests, pending), (answers, replies)) =
            (mpsc::channel::<String>(), mpsc::channel());
        // Writing and reading can both block for ever, so neither happens on the caller's thread.
        thread::spawn(move || {
            pending
                .iter()
                .try_for_each(|line| answers.send(round_trip(&mut input, &mut output, &line)))
        });
        Ok(Self {
            _process: process,
            requests,
            replies,
        })
    }

    fn exchange<T: DeserializeOwned>(
        &mut self,
        request: &Request,
        timeout: Duration,
    ) -> Result<T, String> {
        // If the thread has gone, receiving says so.
        _ = self.requests.send(json_line(request));
        match self.replies.recv_timeout(timeout) {
            Ok(Ok(line)) => serde_json::from_str(&line)
                .map_err(|error| format!("its answer is not valid: {error}")),
            Ok(Err(error)) if error.kind() == io::ErrorKind::InvalidData => {
                Err(format!("its answer is not valid: {error}"))
            }
            Ok(Err(_)) | Err(RecvTimeoutError::Disconnected) => {
                Err("it exited or closed its output".into())
            }
            Err(RecvTimeoutError::Timeout) => Err(format!(
                "{NO_ANSWER} within {timeout:?}; does it flush each line?"
            )),
        }
    }
}

fn round_trip(input: &mut impl Write, output: &mut impl BufRead, line: &str) -> io::Result<String> {
    input.write_all(line.as_bytes())?;
    read_line(output)?.ok_or_else(|| io::ErrorKind::UnexpectedEof.into())
}
