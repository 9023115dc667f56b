//! Nine Magic Dice.

use domesday_schema::pb::{self, Character};

use crate::character::creation;
use crate::system::System;
use crate::words::Section;
use crate::{Campaign, Decision, Scene};

pub(crate) struct Theurgy;

impl System for Theurgy {
    const NAME: &str = "theurgy";
    const TITLE: &str = "Nine Magic Dice";
    const PAGE: &str = include_str!("../../pages/theurgy.md");

    fn decide<'a>(command: &'a pb::theurgy::command::Kind, scene: &Scene<'a>) -> Decision<'a> {
        match command {
            pb::theurgy::command::Kind::Create(command) => {
                let part = pb::character::System::Theurgy(pb::theurgy::Sheet {});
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
