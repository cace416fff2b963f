//! Messages as bytes. Each `put_` has a `take_` that inverts it, and fails rather than truncates.

pub mod extensions;
pub mod messages;
pub mod vectors;
