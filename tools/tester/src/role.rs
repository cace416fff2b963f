use std::fmt;

use serde::{Deserialize, Serialize};

/// One end of a connection.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[allow(missing_docs)]
pub enum Role {
    Client,
    Server,
}

impl Role {
    pub(crate) const BOTH: [Self; 2] = [Self::Client, Self::Server];

    /// The client has the even turns of a conversation.
    pub(crate) fn of_turn(turn: usize) -> Self {
        Self::BOTH[turn % 2]
    }

    pub(crate) fn peer(self) -> Self {
        Self::of_turn(self as usize + 1)
    }

    pub(crate) fn name(self) -> &'static str {
        ["client", "server"][self as usize]
    }
}

impl fmt::Display for Role {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.write_str(self.name())
    }
}
