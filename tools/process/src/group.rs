use std::io;
use std::os::unix::process::CommandExt;
use std::process::{Child, Command};
use std::sync::Arc;

use signal_hook::consts::SIGKILL;
use sysinfo::{Pid, Process, ProcessRefreshKind, ProcessesToUpdate, System};

use crate::guard::Guard;
use crate::live;

/// A child with all that it starts, such as Tamarin with its Maude.
pub struct Group(pub Arc<Members>);

impl Group {
    /// The caller waits for the child.
    pub fn spawn(command: &mut Command) -> io::Result<(Child, Self)> {
        let mut live = live();
        let leader = Guard::start("kill -s KILL 0", None)?;
        let child = command.process_group(leader.id().cast_signed()).spawn()?;
        let members = Arc::new(Members {
            leader,
            child: Pid::from_u32(child.id()),
        });
        live.groups.push(members.clone());
        Ok((child, Self(members)))
    }
}

impl Drop for Group {
    fn drop(&mut self) {
        self.0.kill();
        live().groups.retain(|other| !Arc::ptr_eq(other, &self.0));
    }
}

pub struct Members {
    /// It outlives the child, so the group's id cannot pass to another.
    pub leader: Guard,
    child: Pid,
}

impl Members {
    pub fn resident_bytes(&self) -> u64 {
        let mut system = System::new();
        let family = self.family(&mut system);
        family.into_iter().map(Process::memory).sum()
    }

    /// The process group has the orphans, and the family those that left the group, as `timeout` does.
    pub fn kill(&self) {
        for process in self.family(&mut System::new()) {
            process.kill();
        }
        self.leader.signal_group(SIGKILL);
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
