//! Stopping a campaign whose folder has lost history. Writing on would use seeds a second time and fork the ledger.

use std::collections::HashSet;

use domesday_ledger::Ledger;
use domesday_proof::sha256;
use domesday_store::Store;

use crate::{Engine, Error};

/// A halt is a synced file that holds the origin, with a name that starts so.
const PREFIX: &str = "halt-";

pub(crate) fn halted_origins(store: &Store) -> Result<HashSet<String>, Error> {
    let halts = store.secrets()?.into_iter().filter(|secret| secret.name.starts_with(PREFIX));
    Ok(halts.map(|halt| String::from_utf8_lossy(&halt.bytes).into_owned()).collect())
}

impl Engine {
    /// Refuses all further writes under this origin. That holds at once, and after a power cut if this succeeds.
    pub(crate) fn halt(&self, origin: &str) -> Result<(), Error> {
        if self.halted.write().insert(origin.to_owned()) {
            tracing::error!(origin, "this folder lacks history that it signed; writing stops until it is restored");
        }
        let name = format!("{PREFIX}{}", hex::encode(&sha256(origin.as_bytes())[..8]));
        Ok(self.store.secret(&name, || origin.into()).map(drop)?)
    }

    /// Fails if the ledger is halted, or if nobody could check what this server would sign for it.
    pub(crate) fn check_writable(&self, ledger: &Ledger) -> Result<(), Error> {
        if self.halted.read().contains(ledger.origin()) {
            Err(Error::Halted)
        } else if !self.signs(ledger) {
            let fault = "the campaign names another key than this folder's; finish its import, or put back \
                         signing.key.secret from a backup";
            Err(Error::Internal(fault.to_owned()))
        } else {
            Ok(())
        }
    }

    pub(crate) fn signs(&self, ledger: &Ledger) -> bool {
        ledger.key().is_some_and(|key| key.as_bytes() == self.public_key().as_bytes())
    }
}
