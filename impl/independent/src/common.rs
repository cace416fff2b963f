//! The settings that both roles have, with a fault.

use core::ops::Deref;

use kemtls_api as api;

use crate::Fault;

#[derive(Default)]
pub(crate) struct CommonConfig {
    given: api::CommonConfig,
    pub(crate) fault: Option<Fault>,
}

impl CommonConfig {
    pub(crate) fn new(given: &api::CommonConfig, fault: Option<Fault>) -> Self {
        let given = given.clone();
        Self { given, fault }
    }
}

impl Deref for CommonConfig {
    type Target = api::CommonConfig;

    fn deref(&self) -> &Self::Target {
        &self.given
    }
}
