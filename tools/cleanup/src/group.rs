use std::io;
use std::os::unix::process::CommandExt;
use std::process::{Child, Command};

use rustix::process::{Signal, kill_process_group};
use sysinfo::{Pid, Process, ProcessRefreshKind, ProcessesToUpdate, System};

use crate::guard::Guard;
use crate::live;

/// A child with all that it starts, such as Tamarin with its Maude.
pub struct Group {
    members: Members,
    /// It leads the process group, whose id therefore cannot pass to another.
    _guard: Guard,
}

impl Group {
    /// The caller waits for the child.
    pub fn spawn(command: &mut Command) -> io::Result<(Child, Self)> {
        let mut live = live();
        let guard = Guard::start("kill -s KILL 0", None)?;
        let leader = guard.id().cast_signed();
        let child = command.process_group(leader).spawn()?;
        let members = Members {
            leader,
            child: Pid::from_u32(child.id()),
        };
        live.groups.push(members);
        let group = Self {
            members,
            _guard: guard,
        };
        Ok((child, group))
    }

    pub fn kill(&self) {
        self.members.kill();
    }

    /// Of the child and its descendants together.
    pub fn resident_bytes(&self) -> u64 {
        let mut system = System::new();
        let family = self.members.family(&mut system);
        family.into_iter().map(Process::memory).sum()
    }
}

impl Drop for Group {
    fn drop(&mut self) {
        self.kill();
        live().groups.retain(|members| *members != self.members);
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) struct Members {
    leader: i32,
    child: Pid,
}

impl Members {
    pub fn signal(&self, signal: Signal) {
        if let Some(group) = rustix::process::Pid::from_raw(self.leader) {
            // It fails if all have gone already.
            _ = kill_process_group(group, signal);
        }
    }

    /// The process group has the orphans, and the family those that left the group, as `timeout` does.
    pub fn kill(&self) {
        for process in self.family(&mut System::new()) {
            process.kill();
        }
        self.signal(Signal::KILL);
    }

    fn family<'a>(&self, system: &'a mut System) -> Vec<&'a Process> {
        let wanted = ProcessRefreshKind::nothing().with_memory().without_tasks();
        system.refresh_processes_specifics(ProcessesToUpdate::Some(&[self.child]), true, wanted);
        // Once the child has been waited for, its id may be a stranger's.
        let us = Pid::from_u32(std::process::id());
        if system.process(self.child).and_then(Process::parent) != Some(us) {
            return Vec::new();
        }
        system.refresh_processes_specifics(ProcessesToUpdate::All, true, wanted);
        with_descendants(system, self.child)
    }
}

fn with_descendants(system: &System, pid: Pid) -> Vec<&Process> {
    let processes = system.processes().values();
    let children = processes.filter(|process| process.parent() == Some(pid));
    let descendants = children.flat_map(|child| with_descendants(system, child.pid()));
    system.process(pid).into_iter().chain(descendants).collect()
}
