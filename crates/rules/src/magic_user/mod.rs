//! Magic-User.

use domesday_schema::pb::{self, Character};

use crate::character::creation;
use crate::system::System;
use crate::words::Section;
use crate::{Campaign, Decision, Scene};

pub(crate) struct MagicUser;

impl System for MagicUser {
    const NAME: &str = "magic-user";
    const TITLE: &str = "Magic-User";
    const PAGE: &str = include_str!("../../pages/magic-user.md");

    fn decide<'a>(command: &'a pb::magic_user::command::Kind, scene: &Scene<'a>) -> Decision<'a> {
        match command {
            pb::magic_user::command::Kind::Create(command) => {
                let part = pb::character::System::MagicUser(pb::magic_user::Sheet {});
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
