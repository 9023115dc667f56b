//! The four verdicts, across a release that fixes a rule.

use domesday_ledger::replay::Replay;
use domesday_ledger::{Rulebook, Verdict};
use domesday_schema::pb::{self, event, outcome};

use crate::harness::{Local, command};

const FIX: &str = "ALL-04: a total is one higher";

const LATER: Rulebook = Rulebook {
    fixes: &[FIX],
    play: |command, scene, key| {
        let (mut played, audience) = (Rulebook::CURRENT.play)(command, scene, key)?;
        for event in played.events.iter_mut().filter(|_| scene.campaign.revision() >= 2) {
            if let Some(event::Kind::Outcome(pb::Outcome { kind: Some(outcome::Kind::Total(rolled)) })) =
                &mut event.kind
            {
                rolled.total += 1;
            }
        }
        Ok((played, audience))
    },
};

#[tokio::test(flavor = "multi_thread")]
async fn old_entries_replay_under_their_own_rules_and_name_the_fix() {
    let mut server = Local::new().await;
    let gm = server.campaign("Salt Marsh").await;
    let write = async |line| gm.seat().await.unwrap().execute(&command(line)).await.unwrap().entry.index();
    let (old_roll, old_note) = (write("roll d20").await, write("note rain").await);
    server.stop().await;
    server.start(|config| config.engine.rules = LATER).await;
    let new_roll = write("roll d20").await;
    assert_eq!(new_roll, old_note + 2, "the revision is an entry");

    let copy = gm.update(|_, _| {}).await.unwrap();
    let verdict = |index, rules| Replay::of(&copy, index, &rules).unwrap().verdict;
    assert_eq!(verdict(old_roll, LATER), Verdict::MatchesOldRule(FIX));
    assert_eq!(
        [verdict(old_note, LATER), verdict(new_roll, LATER), verdict(old_roll, Rulebook::CURRENT)],
        [const { Verdict::Matches }; 3]
    );
    assert_eq!(verdict(new_roll, Rulebook::CURRENT).name(), "cannot tell");
    assert_eq!(verdict(new_roll, Rulebook { fixes: &[FIX], ..Rulebook::CURRENT }).name(), "does not match");
}
