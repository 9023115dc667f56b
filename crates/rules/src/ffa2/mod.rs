//! FFa2 Sorcery.

use domesday_schema::pb::{self, Character};

use crate::character::creation;
use crate::system::System;
use crate::words::Section;
use crate::{Campaign, Decision, Scene};

pub(crate) struct Ffa2;

impl System for Ffa2 {
    const NAME: &str = "ffa2";
    const TITLE: &str = "FFa2 Sorcery";
    const PAGE: &str = include_str!("../../pages/ffa2.md");

    fn decide<'a>(command: &'a pb::ffa2::command::Kind, scene: &Scene<'a>) -> Decision<'a> {
        match command {
            pb::ffa2::command::Kind::Create(command) => {
                let part = pb::character::System::Ffa2(pb::ffa2::Sheet {});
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
