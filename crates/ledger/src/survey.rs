//! A character's whole life in a bounded number of sheets, however long the ledger is.

use domesday_schema::pb::Character;

use crate::state::sheet_near;
use crate::{Archive, Entry, Error, ledger_at, walk};

/// The last so many entries of a life are each looked at.
const RECENT: u64 = 1000;
/// Before them, this many snapshots are.
const SAMPLES: u64 = 64;

/// Shows `visit` a character's sheet at points through its life, oldest first and ending with `sheet`, its latest
/// among the archive's first `size` entries. Gives an entry that is no later than the one that made the character.
pub fn survey(
    archive: &(impl Archive + ?Sized),
    size: u64,
    sheet: &Character,
    mut visit: impl FnMut(&Character),
) -> Result<u64, Error> {
    let snapshot = |size| sheet_near(archive, size, sheet.id());
    let first = |holds: &dyn Fn(&Character) -> bool| {
        let (mut low, mut high) = (0, size);
        while low < high {
            let middle = low.midpoint(high);
            match snapshot(middle).1 {
                Some(then) if holds(&then) => high = middle,
                _ => low = middle + 1,
            }
        }
        low
    };
    let (born, settled) = (first(&|_| true), first(&|then| then == sheet));
    let recent = settled.saturating_sub(RECENT);

    let samples = (0..SAMPLES).filter(|_| born < recent).map(|step| born + (recent - born) * step / SAMPLES);
    samples.filter_map(|size| snapshot(size).1).for_each(|then| visit(&then));
    let mut made = snapshot(born.saturating_sub(1)).0;
    let mut ledger = ledger_at(archive, recent)?;
    walk(archive, recent..settled, |index, stored| {
        let entry = Entry::read(index, stored)?;
        ledger.absorb(&entry)?;
        if ledger.campaign().character(sheet.id()).map(&mut visit).is_none() {
            made = index + 1;
        }
        Ok::<_, Error>(())
    })?;
    visit(sheet);
    Ok(made)
}
