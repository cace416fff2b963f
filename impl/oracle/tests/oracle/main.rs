mod codec;
mod files;
mod honest;
mod pair;
mod published;
mod records;
mod refusals;

use std::io::Write;
use std::path::{Path, PathBuf};

/// A folder of public test data, if it lies beside the checkout.
fn shared(folder: &str) -> Option<PathBuf> {
    let path = Path::new(env!("CARGO_MANIFEST_DIR"))
        .join("../../../shared")
        .join(folder);
    if !path.is_dir() {
        // Unlike eprintln, this gets past the test harness.
        let mut stderr = std::io::stderr();
        writeln!(
            stderr,
            "SKIPPED: the oracle on {folder}, because that public test data is absent"
        )
        .unwrap();
    }
    path.is_dir().then_some(path)
}
