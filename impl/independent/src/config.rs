//! The library's settings, with a fault, and with what each identity needs computed once.

use alloc::{sync::Arc, vec::Vec};
use core::ops::Deref;

use kemtls_api as api;

use crate::keys::hpke;
use crate::messages::Certificate;
use crate::{CommonConfig, Error, Fault, HpkeExport};

/// A client's settings.
pub struct ClientConfig {
    given: api::ClientConfig,
    pub(crate) identity: Option<Arc<Identity>>,
    pub(crate) common: CommonConfig,
}

impl ClientConfig {
    /// Without a fault, the client is meant to be correct.
    pub fn new(given: api::ClientConfig, fault: Option<Fault>) -> Result<Self, Error> {
        Ok(Self {
            identity: given.identity.as_ref().map(Identity::new).transpose()?,
            common: CommonConfig::new(&given.common, fault),
            given,
        })
    }
}

/// A server's settings.
pub struct ServerConfig {
    given: api::ServerConfig,
    pub(crate) identities: Vec<Arc<Identity>>,
    pub(crate) common: CommonConfig,
}

impl ServerConfig {
    /// Without a fault, the server is meant to be correct.
    pub fn new(given: api::ServerConfig, fault: Option<Fault>) -> Result<Self, Error> {
        let identities = given.identities.iter().map(Identity::new);
        Ok(Self {
            identities: identities.collect::<Result<_, _>>()?,
            common: CommonConfig::new(&given.common, fault),
            given,
        })
    }
}

pub(crate) struct Identity {
    given: Arc<api::Identity>,
    /// Request contexts are always empty, so every handshake sends this same message.
    pub(crate) certificate_message: Vec<u8>,
    /// For the default profile.
    hpke: hpke::Schedule,
}

impl Identity {
    fn new(given: &Arc<api::Identity>) -> Result<Arc<Self>, Error> {
        Ok(Arc::new(Self {
            certificate_message: Certificate::encode(given.chain())?,
            hpke: hpke::Schedule::new(given.kem().hpke_id(), HpkeExport::default()),
            given: given.clone(),
        }))
    }

    pub(crate) fn receiver(&self) -> (&api::Identity, &hpke::Schedule) {
        (&self.given, &self.hpke)
    }
}

macro_rules! extends_the_library {
    ($($name:ident),*) => {$(
        impl Deref for $name {
            type Target = api::$name;

            fn deref(&self) -> &Self::Target {
                &self.given
            }
        }
    )*};
}

extends_the_library!(ClientConfig, ServerConfig, Identity);
