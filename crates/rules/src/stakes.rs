//! What matters in an entry, for the odds to be counted over.

use std::borrow::Cow;

use domesday_schema::pb::{self, change::Kind};

use crate::SystemId;

/// The things that happened in one playing of a command, and the numbers that it came to.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Stakes {
    /// Each thing that happened, once, such as "the spell goes off".
    pub happened: Vec<Cow<'static, str>>,
    /// Each number that it came to, such as "damage taken". One that is not listed is 0.
    pub amounts: Vec<(&'static str, i64)>,
}

impl Stakes {
    /// The stakes in these events.
    pub fn of(events: &[pb::Event]) -> Self {
        let mut stakes = Self::default();
        for event in events {
            SystemId::ALL.iter().for_each(|system| system.stakes(event, &mut stakes));
            match (event.change(), event.outcome()) {
                (Some(Kind::HitPoints(change)), _) if change.by < 0 => {
                    stakes.add("damage taken", change.by.unsigned_abs());
                    stakes.note_if(change.hp == 0, "down at 0 hit points");
                }
                (Some(Kind::Life(change)), _) => stakes.note(crate::words::life(change.life())),
                (_, Some(pb::outcome::Kind::Total(rolled))) => stakes.add("total", rolled.total),
                _ => {}
            }
        }
        stakes
    }

    /// Notes that something happened.
    pub(crate) fn note(&mut self, happening: impl Into<Cow<'static, str>>) {
        let happening = happening.into();
        if !self.happened.contains(&happening) {
            self.happened.push(happening);
        }
    }

    /// Notes that something happened, if it did.
    pub(crate) fn note_if(&mut self, did: bool, happening: &'static str) {
        if did {
            self.note(happening);
        }
    }

    /// Adds to a number.
    pub(crate) fn add(&mut self, name: &'static str, amount: impl Into<i64>) {
        match self.amounts.iter_mut().find(|(known, _)| *known == name) {
            Some((_, total)) => *total += amount.into(),
            None => self.amounts.push((name, amount.into())),
        }
    }
}
