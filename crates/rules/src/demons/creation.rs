//! Making a caster (DOL-01).

use domesday_schema::pb;
use domesday_schema::pb::demons::{Create, Pool, Sheet};
use domesday_schema::same_name;

use super::languages::{self, LOW_ATLEEN};
use super::{calamity, drugs, learning};
use crate::character::creation;
use crate::refusal::ensure;
use crate::{Decision, Refusal, Scene, names};

pub(super) fn create<'a>(command: &'a Create, scene: &Scene<'a>) -> Decision<'a> {
    let attributes =
        [("Might", command.might), ("Cunning", command.cunning), ("Will", command.will), ("Save", command.save)];
    let part = pb::character::System::Demons(sheet(command)?);
    let mut character = creation::draft(command.character.as_ref(), &attributes, part, scene)?;
    for known in &command.spells {
        let lore = known.state.clone().unwrap_or_default();
        character.spells.push(learning::fresh(&character, &known.name, &known.description, lore)?);
    }
    Ok(creation::plan(character, drugs::detox::schedule))
}

fn sheet(command: &Create) -> Result<Sheet, Refusal> {
    Ok(Sheet {
        pool: Some(pool(command)?),
        corruption: command.cd,
        bane: command.bane,
        calamities: if command.survivor { calamity::LAST } else { command.calamities },
        survivor: command.survivor,
        tongues: command.tongues,
        templates: command.templates.unwrap_or(1),
        languages: spoken(command)?,
        illiterate: command.illiterate,
        painless: command.painless,
        ..Default::default()
    })
}

/// The spent MD are the normal ones, as far as those go.
fn pool(command: &Create) -> Result<Pool, Refusal> {
    let (md, &Create { corrupted, spent, .. }) = (command.md.unwrap_or(1), command);
    ensure!(corrupted <= md, "DOL-12", "{corrupted} of {md} MD cannot be corrupted", "--md counts them all");
    ensure!(spent <= md, "DOL-06", "{spent} of {md} MD cannot be spent", "--md counts them all");
    let normal = md - corrupted;
    let corrupted_spent = spent.saturating_sub(normal);
    Ok(Pool {
        unspent: normal.saturating_sub(spent),
        spent: spent.min(normal),
        corrupted_unspent: corrupted - corrupted_spent,
        corrupted_spent,
        doses: Vec::new(),
    })
}

fn spoken(command: &Create) -> Result<Vec<String>, Refusal> {
    let mut spoken: Vec<String> = Vec::new();
    for language in &command.languages {
        let language = languages::proper(names::fresh("DOL-01", "language", language)?);
        if !spoken.iter().any(|known| same_name(known, language)) {
            spoken.push(language.to_owned());
        }
    }
    Ok(if spoken.is_empty() { vec![LOW_ATLEEN.to_owned()] } else { spoken })
}
