//! What a campaign's entries add up to: the game's state, each seat's chain of seeds, and the Merkle tree.

use bytes::Bytes;
use domesday_proof::Hash;
use domesday_proof::checkpoint::{Checkpoint, PublicKey};
use domesday_proof::tree::Frontier;
use domesday_rules::{Actor, Campaign, MemberId, SeatId};
use domesday_schema::pb::{self, Audience, Header, Role, command};
use prost::Message;

use crate::archive::{BLOCK, BLOCK_HEIGHT};
use crate::{Cache, CacheKind, CampaignId, Entry, Error};

/// A snapshot is kept once the entries since the last weigh this many times as much as it did.
const SNAPSHOT_SPACING: usize = 4;

/// The fold of a campaign's first entries.
#[derive(Clone, Debug, Default)]
pub struct Ledger {
    id: CampaignId,
    origin: String,
    key: Option<PublicKey>,
    imported_at: u64,
    campaign: Campaign,
    chains: Vec<Chain>,
    tree: Frontier,
    /// The hashes of the whole blocks and larger subtrees that the last entry completed, smallest first.
    completed: Vec<Hash>,
    /// The weight of entries still to come before a snapshot is worth keeping.
    snapshot_debt: usize,
}

/// Where one seat's chain of seeds stands.
#[derive(Clone, PartialEq, Message)]
pub struct Chain {
    /// The counter of its next entry.
    #[prost(uint64, tag = "1")]
    pub counter: u64,
    /// The hash of its next seed. A restore empties it until the seat opens again.
    #[prost(bytes = "vec", tag = "2")]
    pub commitment: Vec<u8>,
    /// The index of its latest entry.
    #[prost(uint64, tag = "3")]
    pub latest: u64,
}

#[derive(Message)]
struct Snapshot {
    #[prost(bytes = "vec", tag = "1")]
    id: Vec<u8>,
    #[prost(string, tag = "2")]
    origin: String,
    #[prost(bytes = "vec", tag = "3")]
    key: Vec<u8>,
    #[prost(uint64, tag = "4")]
    imported_at: u64,
    #[prost(message, optional, tag = "5")]
    campaign: Option<pb::Campaign>,
    #[prost(message, repeated, tag = "6")]
    chains: Vec<Chain>,
    #[prost(bytes = "vec", tag = "7")]
    tree: Vec<u8>,
}

/// Whether a member may read the sealed part of the entry with this header, as the campaign now stands.
pub fn may_read(campaign: &Campaign, reader: MemberId, header: &Header) -> bool {
    let reader = Actor::Member(reader);
    let own = header.audience() == Audience::GmAndAuthor && campaign.actor_at(SeatId(header.seat)) == reader;
    own || campaign.role_of(reader) == Role::Gm || campaign.is_revealed(header.index)
}

impl Ledger {
    /// Moves on by the next entry. It checks no rule; that is [`Ledger::judge`].
    pub fn absorb(&mut self, entry: &Entry) -> Result<(), Error> {
        let (index, header) = (self.size(), &entry.header);
        if header.index != index {
            return Err(Error::broken(index, format!("is not in its place: entry {} stands there", header.index)));
        }
        self.follow_origin(entry)?;
        let author = self.campaign.actor_at(entry.seat());
        crate::contained(|| self.campaign.apply(author, entry.touched(), &entry.open.events))
            .ok_or_else(|| Error::broken(index, "changes a sheet in a way that no rule can"))?;
        self.chains.resize_with(self.campaign.seats().len(), Chain::default);
        if let Some(chain) = self.chains.get_mut((header.seat as usize).wrapping_sub(1)) {
            (chain.counter, chain.latest) = (header.counter.saturating_add(1), index);
            header.next_commitment[..].clone_into(&mut chain.commitment);
        }
        self.completed.clear();
        self.tree.push(entry.leaf(), |subtree, hash| {
            self.completed.extend((subtree.height >= BLOCK_HEIGHT).then_some(hash))
        });
        self.snapshot_debt = self.snapshot_debt.saturating_sub(entry.stored.encoded_len());
        Ok(())
    }

    /// The first entry names the key that signs, and each restore or import names the next.
    fn follow_origin(&mut self, entry: &Entry) -> Result<(), Error> {
        let broken = |fault| Error::broken(entry.index(), fault);
        let key = |bytes| PublicKey::from_slice(bytes).map_err(|_| broken("names no valid key"));
        match (entry.index(), entry.open.command.as_ref().and_then(|command| command.kind.as_ref())) {
            (0, Some(command::Kind::Found(found))) => {
                self.id = CampaignId(found.id[..].try_into().map_err(|_| broken("names no campaign"))?);
                (self.origin, self.key) = (format!("domesday/{}", self.id), Some(key(&found.key)?));
            }
            (0, _) => return Err(broken("does not begin a campaign")),
            (index, Some(command::Kind::Resume(resume))) => {
                self.check_head(&resume.checkpoint)
                    .map_err(|_| broken("does not carry on from the old host's last checkpoint"))?;
                (self.origin, self.key) =
                    (format!("domesday/{}/{}", self.id, hex::encode(&resume.salt)), Some(key(&resume.key)?));
                self.imported_at = if resume.importer.is_empty() { self.imported_at } else { index };
                self.chains.iter_mut().for_each(|chain| chain.commitment.clear());
            }
            _ => {}
        }
        Ok(())
    }

    /// Fails unless the note is this very ledger's head, signed by the key that the ledger names.
    pub fn check_head(&self, note: &str) -> Result<(), Error> {
        let broken = |fault: String| Error::broken(self.size().saturating_sub(1), fault);
        let key = self.key.as_ref().ok_or_else(|| broken("is missing".to_owned()))?;
        let signed =
            Checkpoint::open(note, key).map_err(|error| broken(format!("is under a bad checkpoint: {error}")))?;
        if signed == self.head() {
            Ok(())
        } else {
            Err(broken("or one before it is not what the host signed".to_owned()))
        }
    }

    /// The campaign's id.
    pub fn id(&self) -> CampaignId {
        self.id
    }

    /// How many entries it has.
    pub fn size(&self) -> u64 {
        self.campaign.size()
    }

    /// The game's state.
    pub fn campaign(&self) -> &Campaign {
        &self.campaign
    }

    /// Where a seat's chain of seeds stands.
    pub fn chain(&self, seat: SeatId) -> Option<&Chain> {
        self.chains.get((seat.0 as usize).checked_sub(1)?)
    }

    /// The key that signs its checkpoints.
    pub fn key(&self) -> Option<&PublicKey> {
        self.key.as_ref()
    }

    /// The entry that imported it to its present host, if one did.
    pub fn imported_at(&self) -> Option<u64> {
        (self.imported_at > 0).then_some(self.imported_at)
    }

    /// The name that its checkpoints go by.
    pub fn origin(&self) -> &str {
        &self.origin
    }

    /// Its head, unsigned.
    pub fn head(&self) -> Checkpoint {
        Checkpoint { origin: self.origin.clone(), size: self.size(), root: self.tree.root() }
    }

    /// Whether the host must give this reader the sealed part of the entry with this header. It need not have the
    /// parts from before an import, which came in someone's copy.
    pub fn owes(&self, reader: MemberId, header: &Header) -> bool {
        header.index >= self.imported_at && may_read(&self.campaign, reader, header)
    }

    /// What is worth caching after the entry that was just absorbed. Only the end of a block has any.
    pub fn caches(&mut self) -> Vec<Cache> {
        let size = self.size();
        if !size.is_multiple_of(BLOCK) {
            return Vec::new();
        }
        let mut caches = vec![Cache { kind: CacheKind::Subtrees, size, value: self.completed.concat().into() }];
        if self.snapshot_debt == 0 {
            let value = self.snapshot();
            self.snapshot_debt = value.len() * SNAPSHOT_SPACING;
            caches.push(Cache { kind: CacheKind::Snapshot, size, value });
        }
        caches
    }

    fn snapshot(&self) -> Bytes {
        let snapshot = Snapshot {
            id: self.id.0.to_vec(),
            origin: self.origin.clone(),
            key: self.key.iter().flat_map(|key| *key.as_bytes()).collect(),
            imported_at: self.imported_at,
            campaign: Some(self.campaign.snapshot(Clone::clone)),
            chains: self.chains.clone(),
            tree: self.tree.hashes().concat(),
        };
        snapshot.encode_to_vec().into()
    }

    pub(crate) fn from_snapshot(bytes: Bytes) -> Option<Self> {
        let snapshot_debt = bytes.len() * SNAPSHOT_SPACING;
        let snapshot = Snapshot::decode(bytes).ok()?;
        let campaign = Campaign::from(snapshot.campaign?);
        Some(Self {
            id: CampaignId(snapshot.id.try_into().ok()?),
            origin: snapshot.origin,
            key: Some(PublicKey::from_slice(&snapshot.key).ok()?),
            imported_at: snapshot.imported_at,
            tree: Frontier::from_hashes(campaign.size(), snapshot.tree.as_chunks().0.to_vec())?,
            campaign,
            chains: snapshot.chains,
            completed: Vec::new(),
            snapshot_debt,
        })
    }
}
