//! From KEM secrets and the transcript to traffic secrets.

mod hash;
pub(crate) mod hpke;
mod schedule;
#[cfg(test)]
mod tests;
mod transcript;

pub(crate) use hash::{Digest, Sizes};
pub(crate) use schedule::{
    AuthenticatedSecret, Context, EarlySecret, Exporter, HandshakeSecret, MainSecret, Side,
    TrafficSecret,
};
pub(crate) use transcript::Transcript;
