//! The library as its users meet it.

mod blocking_stream;
mod branches;
mod certificates;
mod files;
mod growth;
mod independent;
mod keys;
#[cfg(feature = "more-algorithms")]
mod more_algorithms;
mod ordinary_tls;
mod own_files;
mod provider;
mod public_data;
mod revocation;
mod support;
#[cfg(feature = "tokio")]
mod tokio_stream;
