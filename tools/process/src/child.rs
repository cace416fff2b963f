use std::process::{Child, ChildStderr, ChildStdin, ChildStdout, Command, ExitStatus};
use std::time::{Duration, Instant};
use std::{io, thread};

use crate::group::Group;

const POLL_INTERVAL: Duration = Duration::from_millis(3);

/// A child to converse with. Dropping it ends the child and all that the child started.
pub struct Process {
    pub stdin: Option<ChildStdin>,
    pub stdout: Option<ChildStdout>,
    pub stderr: Option<ChildStderr>,
    child: Child,
    group: Group,
}

impl Process {
    pub fn spawn(command: &mut Command) -> io::Result<Self> {
        let (mut child, group) = Group::spawn(command)?;
        Ok(Self {
            stdin: child.stdin.take(),
            stdout: child.stdout.take(),
            stderr: child.stderr.take(),
            child,
            group,
        })
    }

    pub fn has_exited(&mut self) -> bool {
        !matches!(self.child.try_wait(), Ok(None))
    }

    /// Closes its input, and returns its status if it then exits by itself within `patience`.
    pub fn finish(mut self, patience: Duration) -> Option<ExitStatus> {
        self.stdin = None;
        let deadline = Instant::now() + patience;
        while !self.has_exited() && Instant::now() < deadline {
            thread::sleep(POLL_INTERVAL);
        }
        self.child.try_wait().ok().flatten()
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        self.group.0.kill();
        if self.child.kill().is_ok() {
            _ = self.child.wait();
        }
    }
}

#[cfg(test)]
mod tests {
    use std::io::{BufRead, BufReader, Read};
    use std::process::Stdio;

    use super::*;

    fn shell(script: &str) -> Process {
        let mut command = Command::new("sh");
        command.args(["-c", script]);
        Process::spawn(command.stdin(Stdio::piped()).stdout(Stdio::piped())).unwrap()
    }

    #[test]
    fn only_an_exit_of_its_own_has_a_status() {
        let status = shell("cat; exit 3").finish(Duration::from_secs(300));
        assert_eq!(status.unwrap().code(), Some(3));
        assert_eq!(shell("sleep 600").finish(Duration::ZERO), None);
    }

    #[test]
    fn an_orphan_ends_too() {
        let mut process = shell("(sleep 600 &); echo started; sleep 600");
        let mut output = BufReader::new(process.stdout.take().unwrap());
        output.read_line(&mut String::new()).unwrap();
        let start = Instant::now();
        drop(process);
        // The pipe ends when its last writer does.
        output.read_to_end(&mut Vec::new()).unwrap();
        assert!(start.elapsed() < Duration::from_secs(300));
    }
}
