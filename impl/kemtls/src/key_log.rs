//! `SSLKEYLOGFILE`.

use std::fmt::Write as _;
use std::fs::{File, OpenOptions};
use std::io::{self, Write as _};
use std::path::Path;

use kemtls_core::provider::KeyLog;
use zeroize::Zeroizing;

/// Appends traffic secrets to a file in the format of Wireshark and NSS. Whoever reads the file
/// can read the connections.
#[derive(Debug)]
pub struct KeyLogFile(File);

impl KeyLogFile {
    /// Opens the file that `SSLKEYLOGFILE` names, if it is set and not empty.
    pub fn from_env() -> io::Result<Option<Self>> {
        let path = std::env::var_os("SSLKEYLOGFILE").filter(|path| !path.is_empty());
        path.map(Self::open).transpose()
    }

    /// Opens a file for appending. A new one is readable by its owner only.
    pub fn open(path: impl AsRef<Path>) -> io::Result<Self> {
        let path = path.as_ref();
        let mut options = OpenOptions::new();
        #[cfg(unix)]
        std::os::unix::fs::OpenOptionsExt::mode(&mut options, 0o600);
        let file = options.append(true).create(true).open(path);
        file.map(Self)
            .map_err(|error| io::Error::new(error.kind(), format!("{}: {error}", path.display())))
    }
}

impl KeyLog for KeyLogFile {
    fn log(&self, label: &str, client_random: &[u8], secret: &[u8]) {
        let length = label.len() + 2 * (client_random.len() + secret.len()) + 3;
        let mut line = Zeroizing::new(String::with_capacity(length));
        line.push_str(label);
        for field in [client_random, secret] {
            line.push(' ');
            for byte in field {
                let _ = write!(line, "{byte:02x}");
            }
        }
        line.push('\n');
        // One append keeps the lines of threads and processes apart. A debugging aid that cannot
        // be written must not fail the connection.
        let _ = (&self.0).write_all(line.as_bytes());
    }
}
