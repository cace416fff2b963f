mod choice;
mod codec;
mod files;
mod honest;
mod pair;
mod published;
mod records;
mod refusals;
mod vectors;

use std::env;
use std::path::PathBuf;

/// A folder of the public test data.
fn public_data(folder: &str) -> PathBuf {
    let beside = concat!(env!("CARGO_MANIFEST_DIR"), "/../../../shared");
    let path = PathBuf::from(env::var_os("KEMTLS_TEST_DATA").unwrap_or(beside.into())).join(folder);
    assert!(
        path.is_dir(),
        "{} is absent; see docs/testing.md",
        path.display()
    );
    path
}
