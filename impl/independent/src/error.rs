//! Checks on the peer's input.

use crate::{Alert, Error};

/// One check on the peer's input, with the alert for failing it.
pub(crate) fn ensure(condition: bool, alert: Alert, reason: &'static str) -> Result<(), Error> {
    if condition {
        Ok(())
    } else {
        Err(Error::Protocol { alert, reason })
    }
}

/// As [`ensure`], for something that must be there.
pub(crate) fn present<T>(value: Option<T>, alert: Alert, reason: &'static str) -> Result<T, Error> {
    value.ok_or(Error::Protocol { alert, reason })
}
