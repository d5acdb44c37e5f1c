//! The jobserver of make, Ninja or cargo: a pipe of tokens, each the right to run one more thread.
//!
//! A token that is not returned is lost to the whole build, so every ending returns them, signals included.

use std::sync::{Mutex, OnceLock};

use jobserver::{Acquired, Client};

use super::{lock, signals};

static CLIENT: OnceLock<Client> = OnceLock::new();
static TOKENS: Mutex<Vec<Acquired>> = Mutex::new(Vec::new());

/// Looks for a jobserver. Call it while no file is open: make may name descriptors that it has closed, and
/// a file opened since would take their numbers.
pub fn connect() {
    // SAFETY: the process owns no descriptor yet that the named ones could be confused with, and the client
    // checks that they are pipes before it reopens them.
    if let Ok(client) = unsafe { Client::from_env_ext(true) }.client {
        CLIENT.get_or_init(|| client);
    }
}

/// How many of `wanted` extra threads may run, after taking what tokens are free. Never blocks.
pub fn acquire(wanted: usize) -> usize {
    let Some(client) = CLIENT.get() else { return wanted };
    signals::clean_up_when_killed();
    signals::deferred(|| {
        let mut tokens = lock(&TOKENS);
        while tokens.len() < wanted && !signals::is_dying() {
            match client.try_acquire() {
                Ok(Some(token)) => tokens.push(token),
                Ok(None) => break,
                // A jobserver that cannot be asked is no jobserver.
                Err(_) => return wanted,
            }
        }
        tokens.len()
    })
}

/// Returns every token. Safe in a signal handler: a token's drop is one `write`.
pub fn release() {
    if CLIENT.get().is_some() {
        signals::deferred(|| signals::lock_in_handler(&TOKENS).map(|mut tokens| tokens.clear()));
    }
}
