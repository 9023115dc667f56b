//! One entry, decoded and held against its own hashes.

use std::fmt;
use std::str::FromStr;

use domesday_dice::SeededDice;
use domesday_proof::tree::leaf_hash;
use domesday_proof::{Hash, fair, sha256};
use domesday_rules::SeatId;
use domesday_schema::CharacterId;
use domesday_schema::pb::{self, Audience, DiceLabel, Header, Part};
use prost::Message;

use crate::{Draft, Error};

/// The version of the entry format that this release writes.
pub const FORMAT: u32 = 1;

/// A campaign's id. It is random, and stays the same on every host.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct CampaignId(pub [u8; 16]);

impl CampaignId {
    /// The campaign that a checkpoint's origin names.
    pub fn of_origin(origin: &str) -> Option<Self> {
        origin.strip_prefix("domesday/")?.split('/').next()?.parse().ok()
    }
}

impl fmt::Display for CampaignId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&hex::encode(self.0))
    }
}

impl FromStr for CampaignId {
    type Err = hex::FromHexError;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        hex::FromHex::from_hex(text).map(Self)
    }
}

/// An entry whose parts are the ones that its header names.
#[derive(Clone, Debug)]
pub struct Entry {
    /// The stored bytes.
    pub stored: pb::Entry,
    /// The header.
    pub header: Header,
    /// The open part.
    pub open: Part,
    /// The sealed part, if there is one and the reader has it.
    pub sealed: Option<Part>,
    pub(crate) leaf: Hash,
}

impl Entry {
    /// Decodes the entry that should have this index.
    pub fn read(index: u64, stored: pb::Entry) -> Result<Self, Error> {
        let header = Self::check_hashes(index, &stored)?;
        let part = |bytes| Part::decode(bytes).map_err(|_| Error::broken(index, "has a part that cannot be read"));
        let sealed = (!stored.sealed.is_empty()).then(|| part(stored.sealed.clone())).transpose()?;
        Ok(Self { open: part(stored.open.clone())?, sealed, header, leaf: leaf_hash(&stored.header), stored })
    }

    /// Decodes an entry at whatever index it claims.
    pub fn read_any(stored: pb::Entry) -> Result<Self, Error> {
        Self::read(Header::decode(stored.header.clone()).map_or(0, |header| header.index), stored)
    }

    /// Holds the parts against the header without decoding them, and gives the header.
    pub fn check_hashes(index: u64, stored: &pb::Entry) -> Result<Header, Error> {
        let broken = |fault: &str| Err(Error::broken(index, fault));
        let Ok(header) = Header::decode(stored.header.clone()) else {
            return broken("has a header that cannot be read");
        };
        if header.version > FORMAT {
            Err(Error::Newer { index, found: header.version })
        } else if header.index != index {
            broken(&format!("is not in its place: entry {} stands there", header.index))
        } else if stored.open.is_empty() {
            broken("is without its open part")
        } else if header.open_hash != sha256(&stored.open)[..] {
            broken("has been changed: its content is not what its header says")
        } else if !stored.sealed.is_empty() && header.sealed_hash != sha256(&stored.sealed)[..] {
            broken("has been changed: its sealed part is not what its header says")
        } else if header.audience() == Audience::Unspecified
            || header.sealed_hash.is_empty() != (header.audience() == Audience::Everyone)
        {
            broken("has a sealed part and an audience that do not agree")
        } else {
            Ok(header)
        }
    }

    /// Its place in the ledger.
    pub fn index(&self) -> u64 {
        self.header.index
    }

    /// The seat that it came from.
    pub fn seat(&self) -> SeatId {
        SeatId(self.header.seat)
    }

    /// Its hash in the Merkle tree.
    pub fn leaf(&self) -> Hash {
        self.leaf
    }

    /// Whether it has a sealed part, seen or not.
    pub fn is_sealed(&self) -> bool {
        self.header.audience() != Audience::Everyone
    }

    /// The part with the command, the seed and every event, unless that is sealed from the reader.
    pub fn whole(&self) -> Option<&Part> {
        if self.is_sealed() { self.sealed.as_ref() } else { Some(&self.open) }
    }

    /// The command, unless it is sealed from the reader.
    pub fn command(&self) -> Option<&pb::command::Kind> {
        self.whole()?.command.as_ref()?.kind.as_ref()
    }

    /// All the events that the reader may see.
    pub fn events(&self) -> &[pb::Event] {
        &self.whole().unwrap_or(&self.open).events
    }

    /// The characters that it touched.
    pub fn touched(&self) -> impl Iterator<Item = CharacterId> {
        self.open.clocks.iter().map(|clock| CharacterId(clock.character))
    }

    /// Holds its dice against the `commitment` that its seat's previous entry made. This needs no rule and no other
    /// entry, so it shows that the faces are honest but not what they led to.
    pub fn check_dice(&self, campaign: CampaignId, commitment: &[u8]) -> Result<(), Error> {
        let broken = |fault: String| Err(Error::broken(self.index(), fault));
        let Some(part) = self.whole() else { return broken("has its dice in a sealed part".to_owned()) };
        let seed: Option<&Hash> = part.seed[..].try_into().ok();
        let Some(seed) = seed.filter(|seed| fair::commitment(seed) == commitment) else {
            return broken("reveals another seed than the one that was promised".to_owned());
        };
        let (header, nonce) = (&self.header, part.nonce[..].try_into().ok());
        let Some(command) = &part.command else { return broken("has no command".to_owned()) };
        if header.label() != (Draft { seat: self.seat(), command, seed: Some(seed), nonce }).label() {
            return broken("has its dice wrongly labelled".to_owned());
        }
        let mut seeded = SeededDice::new(fair::dice_key(&campaign.0, header.seat, header.counter, seed, nonce));
        let mut typed = command.faces.iter().copied();
        for roll in part.events.iter().filter_map(|event| event.roll()) {
            for &face in &roll.faces {
                let due = if header.label() == DiceLabel::Table {
                    typed.next().unwrap_or(0)
                } else {
                    seeded.roll(roll.sides.max(1))
                };
                if face != due {
                    return broken(format!(
                        "shows {face} on a d{} for {}, where the true face is {due}",
                        roll.sides, roll.purpose
                    ));
                }
            }
        }
        Ok(())
    }

    /// The same, as someone outside its audience gets it.
    pub fn withheld(self) -> Self {
        Self { stored: pb::Entry { sealed: Default::default(), ..self.stored }, sealed: None, ..self }
    }
}
