//! Signals, broken streams, damaged records and programs that misbehave. None of them gives a verdict.

use std::fs::{self, File};
use std::io::{self, Read};
use std::os::unix::process::ExitStatusExt;
use std::path::PathBuf;
use std::process::{Child, Command, Stdio};
use std::sync::mpsc;
use std::time::Duration;
use std::{env, thread};

use kemtls_issuer::TestPki;
use tempfile::TempDir;

use crate::{Exported, Output, assert_printable, install, kemtls};

const PROVE: &str = "prove pdk/honest-run --prover proverif";
/// Only a failing test waits this long.
const PATIENCE: Duration = Duration::from_secs(120);

/// An installed `kemtls`, with its own folder for temporary files and a program named `proverif`.
struct Machine(TempDir);

impl Machine {
    fn with_program(text: &str, mode: &str) -> Self {
        let machine = Self(install());
        fs::create_dir(machine.path("tmp")).unwrap();
        fs::write(machine.path("text"), text).unwrap();
        // As in `install`, another process writes the file that is to be run.
        machine.shell(&format!("cp text proverif && chmod {mode} proverif"));
        machine
    }

    /// The program runs `script`, unless it is asked for its version.
    fn with_script(script: &str) -> Self {
        Self::with_program(
            &format!("#!/bin/sh\n[ \"$1\" = -help ] && exit\n{script}\n"),
            "+x",
        )
    }

    fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    fn shell(&self, script: &str) {
        assert!(
            self.command("sh", "-c")
                .arg(script)
                .status()
                .unwrap()
                .success()
        );
    }

    fn command(&self, program: &str, arguments: &str) -> Command {
        let folders = [
            self.0.path().into(),
            "/usr/bin".into(),
            PathBuf::from("/bin"),
        ];
        let mut command = Command::new(program);
        command
            .args(arguments.split(' '))
            .current_dir(self.0.path());
        command.env("PATH", env::join_paths(folders).unwrap());
        command
            .env("TMPDIR", self.path("tmp"))
            .env("PIPE", self.path("pipe"));
        command.stdin(Stdio::null());
        command
    }

    fn kemtls(&self, arguments: &str) -> Command {
        self.command("./kemtls", arguments)
    }

    /// Returns once the program has written a byte to `$PIPE`, which ends when its last holder does.
    fn start(&self, mut command: Command) -> (Child, File) {
        self.shell("rm -f pipe && mkfifo pipe");
        let child = command.spawn().unwrap();
        let path = self.path("pipe");
        let pipe = patiently(|| {
            let mut pipe = File::open(path)?;
            pipe.read_exact(&mut [0]).map(|()| pipe)
        });
        (child, pipe)
    }

    fn signal(&self, child: &Child, name: &str) {
        self.shell(&format!("kill -s {name} {}", child.id()));
    }

    fn temporary_files(&self) -> usize {
        fs::read_dir(self.path("tmp")).unwrap().count()
    }
}

fn patiently<T: Send + 'static>(work: impl FnOnce() -> io::Result<T> + Send + 'static) -> T {
    let (sender, result) = mpsc::channel();
    thread::spawn(move || sender.send(work()).is_ok());
    result.recv_timeout(PATIENCE).expect("it hangs").unwrap()
}

fn assert_ends(mut pipe: File) {
    patiently(move || io::copy(&mut pipe, &mut io::sink()));
}

/// Sleeps, with a child and an orphan.
const FAMILY: &str = r#"exec 3>"$PIPE"; (sleep 600 &); sleep 600 & echo >&3; wait"#;

#[test]
fn a_signal_leaves_no_process_and_no_folder() {
    let machine = Machine::with_script(FAMILY);
    TestPki::generate()
        .unwrap()
        .write_to(machine.0.path())
        .unwrap();
    for arguments in [
        PROVE,
        "difftest --timeout 600 --against proverif",
        "conform client --cert server.pem --key server.key --timeout 600 --jobs 1 -- proverif {port}",
    ] {
        for (name, number) in [("INT", 2), ("TERM", 15), ("KILL", 9)] {
            let (mut child, pipe) = machine.start(machine.kemtls(arguments));
            assert_eq!(machine.temporary_files() > 0, arguments == PROVE);
            machine.signal(&child, name);
            assert_eq!(child.wait().unwrap().signal(), Some(number));
            assert!(name == "KILL" || machine.temporary_files() == 0);
            assert_ends(pipe);
            let folder = machine.path("tmp");
            patiently(move || {
                while fs::read_dir(&folder)?.next().is_some() {
                    thread::sleep(Duration::from_millis(10));
                }
                Ok(())
            });
        }
    }
}

#[test]
fn a_hangup_ends_a_run_unless_it_is_under_nohup() {
    let machine = Machine::with_script(FAMILY);
    // The tests may themselves be under nohup.
    let restore = "import os, signal, sys; signal.signal(signal.SIGHUP, signal.SIG_DFL); os.execv('kemtls', sys.argv)";
    let mut plain = machine.command("python3", "-c");
    plain.arg(restore).args(PROVE.split(' '));
    let path = env::split_paths(&env::var_os("PATH").unwrap()).collect::<Vec<_>>();
    plain.env(
        "PATH",
        env::join_paths([vec![machine.0.path().into()], path].concat()).unwrap(),
    );
    let (mut child, pipe) = machine.start(plain);
    machine.signal(&child, "HUP");
    assert_eq!(child.wait().unwrap().signal(), Some(1));
    assert_eq!(machine.temporary_files(), 0);
    assert_ends(pipe);

    let (mut child, _pipe) = machine.start(machine.command("nohup", &format!("./kemtls {PROVE}")));
    machine.signal(&child, "HUP");
    machine.signal(&child, "TERM");
    assert_eq!(child.wait().unwrap().signal(), Some(15));
}

#[test]
fn a_prover_leaves_no_child_after_a_timeout_or_its_own_exit() {
    let leaves_the_group = r#"exec 3>"$PIPE"; echo >&3; exec bash -c 'set -m; sleep 600 & wait'"#;
    let leaves_a_child = r#"exec 3>"$PIPE"; sleep 600 & echo >&3"#;
    for script in [FAMILY, leaves_the_group, leaves_a_child] {
        let machine = Machine::with_script(script);
        let (mut child, pipe) = machine.start(machine.kemtls(&format!("{PROVE} --timeout 3")));
        assert_eq!(child.wait().unwrap().code(), Some(1));
        assert_eq!(machine.temporary_files(), 0);
        assert_ends(pipe);
    }
}

#[test]
fn a_program_that_cannot_start_is_a_missing_tool() {
    for (text, mode) in [
        ("#!/bin/sh\n", "a-x"),
        ("#!/no/such/interpreter\n", "+x"),
        ("#!/bin/sh\nexec /no/such/program\n", "+x"),
        ("#!/bin/sh\necho no maude >&2; exit 1\n", "+x"),
        (
            "#!/bin/sh\n[ \"$1\" = -help ] || exec /no/such/program\n",
            "+x",
        ),
    ] {
        let machine = Machine::with_program(text, mode);
        for arguments in [PROVE, "mutants no-sss --prover proverif"] {
            Output::of(&mut machine.kemtls(arguments)).assert_fails(3, "proverif cannot start");
        }
    }
    let machine = Machine::with_program("", "a-x");
    Output::of(&mut machine.kemtls("difftest --against ./proverif"))
        .assert_fails(3, "cannot start");
}

#[test]
fn a_prover_s_words_are_bounded_and_stay_text() {
    let flood = Output::of(&mut Machine::with_script("exec yes").kemtls(PROVE));
    flood.assert_fails(1, "printed more than the limit of 256 MiB");

    let words = r"printf 'Warning: \033]0;title\007\302\233 %09999d\n' 0";
    for script in [words.to_owned(), format!("{words}; exit 1")] {
        let machine = Machine::with_script(&script);
        for arguments in [PROVE, &format!("{PROVE} --json")] {
            let output = Output::of(&mut machine.kemtls(arguments));
            output.assert_fails(1, "]0;title");
            assert!(output.stderr.len() < 2000);
            assert_printable(&(output.stdout + &output.stderr));
        }
    }
}

#[test]
#[cfg(target_os = "linux")]
fn a_closed_or_full_stream_changes_no_status_but_that_of_lost_output() {
    let machine = Machine::with_script("exit 1");
    let closed = || Stdio::from(io::pipe().unwrap().1);
    let full = || Stdio::from(File::create("/dev/full").unwrap());
    for (arguments, status, prints) in [
        ("--help", 0, true),
        ("completions bash", 0, true),
        ("claims pdk/* --json", 0, true),
        ("conform list", 0, true),
        ("difftest --cases 1", 0, true),
        ("demo pdk", 0, true),
        (PROVE, 1, true),
        ("no-such-command", 2, false),
        ("vectors check missing", 2, false),
        ("prove --prover lean", 3, false),
    ] {
        let run = |stdout: Stdio, stderr: Stdio| {
            let mut command = machine.kemtls(arguments);
            command
                .stdout(stdout)
                .stderr(stderr)
                .status()
                .unwrap()
                .code()
        };
        assert_eq!(run(closed(), closed()), Some(status), "{arguments}");
        assert_eq!(run(Stdio::null(), full()), Some(status), "{arguments}");
        assert_eq!(
            run(full(), full()),
            Some(if prints { 2 } else { status }),
            "{arguments}"
        );
    }
}

#[test]
fn a_damaged_record_is_named_with_its_remedy() {
    let copy = Exported::new();
    fs::write(
        copy.root()
            .join("proofs-notes/results/proverif/pdk/main.json"),
        "{\"vers",
    )
    .unwrap();
    let output = kemtls(&copy.root(), &["claims", "pdk/honest-run"]);
    output.assert_fails(2, "pdk/main.json");
    output.assert_fails(2, "kemtls prove --stale --record");
}
