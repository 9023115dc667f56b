//! Fellhold Occult Magic.

use domesday_schema::pb::{self, Character};

use crate::character::creation;
use crate::system::System;
use crate::words::Section;
use crate::{Campaign, Decision, Scene};

pub(crate) struct Fellhold;

impl System for Fellhold {
    const NAME: &str = "fellhold";
    const TITLE: &str = "Fellhold Occult Magic";
    const PAGE: &str = include_str!("../../pages/fellhold.md");

    fn decide<'a>(command: &'a pb::fellhold::command::Kind, scene: &Scene<'a>) -> Decision<'a> {
        match command {
            pb::fellhold::command::Kind::Create(command) => {
                let part = pb::character::System::Fellhold(pb::fellhold::Sheet {});
                Ok(creation::plan(creation::draft(command.character.as_ref(), &[], part, scene)?, |_| {}))
            }
        }
    }

    fn apply(_sheet: &mut Self::Sheet, _change: &Self::Change) {}

    fn tell_change(_change: &Self::Change, _who: &str, _campaign: &Campaign) -> String {
        String::new()
    }

    fn tell_outcome(_outcome: &Self::Outcome, _who: &str, _campaign: &Campaign) -> String {
        String::new()
    }

    fn show(_character: &Character, _campaign: &Campaign) -> Vec<Section> {
        Vec::new()
    }
}
