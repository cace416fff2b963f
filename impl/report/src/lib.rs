//! The citable report: a static site and references, both made from the ledger and the records.

mod chart;
mod cite;
mod evidence;
mod excerpt;
mod flow;
mod layout;
mod pages;
mod revision;

pub use cite::{Citation, Format, Refusal, cite};
pub use pages::write_site;
pub use revision::Revision;

/// What every result is about.
const DRAFTS: &str = "draft-celi-wiggers-tls-authkem-05 and draft-wiggers-tls-authkem-psk-03";
const TITLE: &str = "kemtls: formal models of KEMTLS";
