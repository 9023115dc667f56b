//! What only a seat's own device can tell: whether an entry in its name is one that it sent.

use std::collections::BTreeMap;

use domesday_ledger::{Audit, Entry};
use domesday_proof::{Hash, fair};
use domesday_schema::pb::{self, command};

use crate::turn::{self, Turn};
use crate::{Client, Error, LocalCopy};

pub(crate) const NOT_SENT: &str = "it is in your seat's name, and is not what this device sent";

/// What this device knows of its own seat's entries. Take it after the checkpoint that holds them: a command is noted
/// before it is sent.
pub(crate) struct Own<'a> {
    client: &'a Client,
    secret: Hash,
    sent: BTreeMap<u64, Hash>,
    blind: BTreeMap<u64, Hash>,
    turn: Turn,
}

impl Client {
    /// This device's share of the dice for one turn of its seat.
    pub(crate) fn nonce(&self, secret: &Hash, counter: u64, commitment: &Hash) -> Hash {
        fair::nonce(&fair::turn_secret(secret, &self.membership.id, self.membership.seat, counter), commitment)
    }
}

impl<'a> Own<'a> {
    pub fn of(client: &'a Client) -> Result<Self, Error> {
        let folder = client.folder();
        Ok(Self {
            client,
            secret: client.home.secret()?,
            turn: Turn::read(&folder, client.membership.seat)?,
            sent: turn::sent(&folder)?,
            blind: turn::blind(&folder)?,
        })
    }

    /// Audits an entry. One that the rules accept may still not be what this device sent.
    pub fn check(&self, audit: &mut Audit, entry: &Entry, copy: &LocalCopy) -> Result<(), Error> {
        let listed = audit.findings.mismatches.len();
        audit.check(entry, copy)?;
        if audit.findings.mismatches.len() == listed && !self.could_have_sent(entry) {
            audit.findings.differs(entry.index(), NOT_SENT.to_owned());
        }
        Ok(())
    }

    pub fn could_have_sent(&self, entry: &Entry) -> bool {
        let (index, header) = (entry.index(), &entry.header);
        let opens = header.counter == 0 || matches!(entry.command(), Some(command::Kind::ReopenSeat(_)));
        if self.sent.get(&index).is_some_and(|leaf| *leaf != entry.leaf()) {
            return false;
        } else if header.seat != self.client.membership.seat || opens {
            return true;
        }
        // The reply to a blind command shows neither the nonce nor the command, so both are checked once revealed.
        let own = |part: &pb::Part| {
            let nonce = |seed: Hash| self.client.nonce(&self.secret, header.counter, &fair::commitment(&seed));
            part.seed[..].try_into().is_ok_and(|seed| part.nonce == nonce(seed)[..])
                && self.blind.get(&index).is_none_or(|sent| part.command.as_deref().map(turn::digest) == Some(*sent))
        };
        !self.turn.disowns(entry) && entry.whole().is_none_or(own)
    }
}
