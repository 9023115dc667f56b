//! Making the next entry.

use bytes::Bytes;
use domesday_proof::fair::{self, Seed};
use domesday_proof::tree::leaf_hash;
use domesday_proof::{Hash, sha256};
use domesday_rules::{Campaign, History, Played, Refusal, Scene, SeatId};
use domesday_schema::pb::{self, Audience, Command, DiceLabel, Header, Part};
use prost::Message;

use crate::{Entry, FORMAT, Ledger, Rulebook};

/// All that an entry follows from, besides the entries before it.
#[derive(Clone, Copy)]
pub struct Draft<'a> {
    /// The seat that it comes from: 0 for the host, or the next number if it opens one.
    pub seat: SeatId,
    /// The command.
    pub command: &'a Command,
    /// The seed that the seat's previous entry committed to, if it has one.
    pub seed: Option<&'a Seed>,
    /// The device's share of the dice.
    pub nonce: Option<&'a Hash>,
}

impl Draft<'_> {
    pub(crate) fn label(&self) -> DiceLabel {
        match (self.seed, self.nonce) {
            (None, _) => DiceLabel::Unspecified,
            _ if !self.command.faces.is_empty() => DiceLabel::Table,
            (_, Some(_)) => DiceLabel::Verified,
            (_, None) => DiceLabel::Server,
        }
    }
}

impl Ledger {
    /// The counter of the seat's next entry.
    pub fn counter(&self, seat: SeatId) -> u64 {
        self.chain(seat).map_or(0, |chain| chain.counter)
    }

    /// The key to the draft's dice. An entry with no seed rolls none.
    pub(crate) fn dice_key(&self, draft: &Draft<'_>) -> Hash {
        let key = |seed| fair::dice_key(&self.id().0, draft.seat.0, self.counter(draft.seat), seed, draft.nonce);
        draft.seed.map(key).unwrap_or_default()
    }

    /// What the draft comes to. `campaign` is this ledger's, perhaps under another revision.
    pub(crate) fn play(
        &self,
        draft: &Draft<'_>,
        campaign: &Campaign,
        history: &dyn History,
        rules: &Rulebook,
    ) -> Result<(Played, Audience), Refusal> {
        (rules.play)(
            draft.command,
            &Scene { campaign, actor: campaign.actor_at(draft.seat), history },
            self.dice_key(draft),
        )
    }

    /// Makes the next entry, which commits the seat to `next_seed`. The ledger does not move until it absorbs it.
    pub fn compose(
        &self,
        draft: Draft<'_>,
        next_seed: Option<&Seed>,
        unix_millis: i64,
        history: &dyn History,
        rules: &Rulebook,
    ) -> Result<Entry, Refusal> {
        let (played, audience) = self.play(&draft, self.campaign(), history, rules)?;
        let bytes = |hash: Option<&Hash>| hash.map(|hash| Bytes::copy_from_slice(hash)).unwrap_or_default();
        let whole = Part {
            command: Some(draft.command.clone().into()),
            seed: bytes(draft.seed),
            nonce: bytes(draft.nonce),
            clocks: clocks(&played).collect(),
            events: played.events,
            // The open part of a sealed roll holds only the time. Zero would encode to nothing, which no reader takes.
            unix_millis: unix_millis.max(1),
        };
        let (open, sealed) =
            if audience == Audience::Everyone { (whole, None) } else { (unsealed(&whole), Some(whole)) };
        let header = Header {
            version: FORMAT,
            index: self.size(),
            seat: draft.seat.0,
            counter: self.counter(draft.seat),
            next_commitment: bytes(next_seed.map(fair::commitment).as_ref()),
            label: draft.label().into(),
            audience: audience.into(),
            ..Default::default()
        };
        Ok(Entry::assemble(header, open, sealed))
    }
}

impl Entry {
    /// Encodes the parts, and puts their hashes in the header.
    pub fn assemble(header: Header, open: Part, sealed: Option<Part>) -> Self {
        let hash = |bytes: &[u8]| if bytes.is_empty() { Bytes::new() } else { Bytes::copy_from_slice(&sha256(bytes)) };
        let (open_bytes, sealed_bytes) =
            (open.encode_to_vec(), sealed.as_ref().map(Part::encode_to_vec).unwrap_or_default());
        let header = Header { open_hash: hash(&open_bytes), sealed_hash: hash(&sealed_bytes), ..header };
        let stored =
            pb::Entry { header: header.encode_to_vec().into(), open: open_bytes.into(), sealed: sealed_bytes.into() };
        Self { leaf: leaf_hash(&stored.header), stored, header, open, sealed }
    }
}

pub(crate) fn clocks(played: &Played) -> impl Iterator<Item = pb::Clock> {
    played.clocks.iter().map(|(character, time)| pb::Clock { character: character.0, time: time.0 })
}

/// What stays open when an entry is sealed: what it cost, but not what was cast or how well.
pub(crate) fn unsealed(whole: &Part) -> Part {
    let events = whole.events.iter().filter(|event| event.change().is_some()).cloned().collect();
    Part { events, clocks: whole.clocks.clone(), unix_millis: whole.unix_millis, ..Default::default() }
}
