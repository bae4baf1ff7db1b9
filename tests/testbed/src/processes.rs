//! Finds the processes that a test has left running. Only Linux shows them here.

use std::path::{Path, PathBuf};

/// A running process.
#[derive(Debug, PartialEq)]
pub struct Process {
    /// Its id.
    pub id: i32,
    /// Its executable.
    pub program: PathBuf,
    parent: i32,
}

/// Lists the processes whose working folder is inside `dir`, even if it has been deleted.
pub fn working_in(dir: &Path) -> Vec<Process> {
    let dir = dir.canonicalize().unwrap_or_else(|_| dir.to_owned());
    let read = |entry: std::fs::DirEntry| {
        let id = entry.file_name().to_str()?.parse().ok()?;
        let link = |name| {
            let target = entry.path().join(name).read_link().ok()?;
            Some(PathBuf::from(
                target.to_str()?.trim_end_matches(" (deleted)"),
            ))
        };
        link("cwd").filter(|cwd| cwd.starts_with(&dir))?;
        let status = std::fs::read_to_string(entry.path().join("status")).ok()?;
        let parent = status.lines().find_map(|line| line.strip_prefix("PPid:"))?;
        Some(Process {
            id,
            program: link("exe")?,
            parent: parent.trim().parse().ok()?,
        })
    };
    let entries = std::fs::read_dir("/proc").into_iter().flatten().flatten();
    entries.filter_map(read).collect()
}

/// Ends the Terraform providers that work inside `dir` and whose bridge has gone. The bridge leaves
/// one behind each time that the engine stops it.
pub(crate) fn end_terraform_providers(dir: &Path) {
    loop {
        let all = working_in(dir);
        let is_orphan = |it: &&Process| {
            let name = it.program.file_name().unwrap_or_default().to_string_lossy();
            name.starts_with("terraform-provider-") && all.iter().all(|p| p.id != it.parent)
        };
        if all.iter().filter(is_orphan).filter(|it| it.kill()).count() == 0 {
            return;
        }
        std::thread::sleep(std::time::Duration::from_millis(10));
    }
}

impl Process {
    /// Sends it the signal that ends it, and returns whether that was possible.
    pub fn kill(&self) -> bool {
        #[cfg(unix)]
        if let Some(id) = rustix::process::Pid::from_raw(self.id) {
            return rustix::process::kill_process(id, rustix::process::Signal::KILL).is_ok();
        }
        false
    }
}
