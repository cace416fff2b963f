//! Tells dependents where these sources are, because the `kemtls` command embeds them.

fn main() {
    let package = std::env::var("CARGO_MANIFEST_DIR").expect("cargo sets it");
    println!("cargo::metadata=sources={package}/src");
    println!("cargo::rerun-if-changed=build.rs");
}
