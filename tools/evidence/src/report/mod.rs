//! The citable report: a static site and references, both made from the ledger and the records.

pub mod cite;
mod evidence;
mod excerpt;
mod flow;
mod layout;
mod pages;
mod revision;
mod sections;

pub use pages::write_site;
pub use revision::Revision;

/// What every result is about, as `proofs-notes/profile.md` names it.
const DRAFTS: &str = "draft-celi-wiggers-tls-authkem-08 and draft-wiggers-tls-authkem-psk-06";
const TITLE: &str = "kemtls: formal models of KEMTLS";

#[cfg(test)]
#[test]
fn references_name_the_revisions_of_the_profile() {
    let profile = concat!(env!("CARGO_MANIFEST_DIR"), "/../../proofs-notes/profile.md");
    let profile = std::fs::read_to_string(profile).unwrap();
    assert!(DRAFTS.split(" and ").all(|draft| profile.contains(draft)));
}
