//! `kemtls server`, `kemtls client` and `kemtls demo`.

mod client;
mod demo;
mod listener;
mod log;
mod options;
mod output;
mod roster;
mod server;
mod socket;
mod summary;
mod tunnel;

use crate::outcome::Outcome;

#[derive(clap::Subcommand)]
pub enum Command {
    /// Serve KEMTLS connections until stopped
    Server(server::Arguments),
    /// Connect to a server, send stdin and write the answer to stdout
    Client(client::Arguments),
    /// Show a handshake message by message, with throwaway keys
    Demo(demo::Arguments),
}

pub fn run(command: Command) -> Outcome {
    match command {
        Command::Server(arguments) => server::run(arguments),
        Command::Client(arguments) => client::run(arguments),
        Command::Demo(arguments) => demo::run(arguments),
    }
}
