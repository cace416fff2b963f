use std::path::{Path, PathBuf};
use std::{env, fs, io};

use crate::guard::Guard;
use crate::live;

/// A temporary folder.
pub struct Folder {
    path: PathBuf,
    /// Absent on a system with no shell, where reading the records must still work.
    _guard: Option<Guard>,
}

impl Folder {
    /// In the system's folder for temporary files.
    pub fn new() -> io::Result<Self> {
        Self::new_in(&env::temp_dir())
    }

    /// Hidden, in `parent`.
    pub fn new_in(parent: &Path) -> io::Result<Self> {
        let mut live = live();
        let folder = tempfile::TempDir::with_prefix_in(".kemtls-", std::path::absolute(parent)?)?;
        let path = folder.keep();
        live.folders.push(path.clone());
        // The second attempt is for a file that a dying child made during the first.
        let remove = r#"command -p rm -rf -- "$1" || command -p rm -rf -- "$1""#;
        let _guard = Guard::start(remove, Some(path.as_os_str())).ok();
        Ok(Self { path, _guard })
    }

    pub fn path(&self) -> &Path {
        &self.path
    }
}

impl Drop for Folder {
    fn drop(&mut self) {
        _ = fs::remove_dir_all(&self.path);
        live().folders.retain(|path| *path != self.path);
    }
}
