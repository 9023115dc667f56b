//! The test of luck finds loaded dice and leaves fair ones alone.

use domesday_dice::SeededDice;
use domesday_dice::luck::{FALSE_ALARM_RATE, FaceCounts, Verdict, assess};

const USUAL_DICE: [u32; 7] = [4, 6, 8, 10, 12, 20, 100];

fn dice(run: u32) -> SeededDice {
    let mut key = [0; 32];
    key[..4].copy_from_slice(&run.to_le_bytes());
    SeededDice::new(key)
}

fn counted(sides: u32, rolls: usize, mut face: impl FnMut() -> u32) -> FaceCounts {
    let mut counts = FaceCounts::new(sides);
    (0..rolls).for_each(|_| counts.add(face(), 1).unwrap());
    counts
}

fn verdict(counts: FaceCounts) -> Verdict {
    assess(&[counts])[0].verdict
}

#[test]
fn a_d20_with_one_face_at_ten_percent_is_flagged_within_2000_rolls() {
    let (mut alone, mut among_others) = (0, 0);
    for run in 0..100 {
        let mut dice = dice(run);
        let loaded = run % 20 + 1;
        let d20 = counted(20, 2000, || if dice.roll(10) == 1 { loaded } else { (loaded + dice.roll(19) - 1) % 20 + 1 });
        let mut campaign = vec![d20.clone()];
        campaign.extend([4, 6, 8, 10, 12, 100].map(|sides| counted(sides, 300, || dice.roll(sides))));
        alone += u32::from(verdict(d20) == Verdict::Unusual);
        among_others += u32::from(assess(&campaign)[0].verdict == Verdict::Unusual);
    }
    println!("flagged in {alone} runs alone and {among_others} among the other dice");
    assert!(alone >= 95 && among_others >= 95);
}

#[test]
fn honest_campaigns_are_flagged_no_more_often_than_stated_however_often_they_ask() {
    let campaigns = 500;
    let is_ever_flagged = |&run: &u32| {
        let mut dice = dice(1000 + run);
        let mut groups = USUAL_DICE.map(FaceCounts::new);
        [2, 3, 5, 10, 30, 100, 250].into_iter().any(|rolls| {
            for group in &mut groups {
                (0..rolls).for_each(|_| group.add(dice.roll(group.sides()), 1).unwrap());
            }
            assess(&groups).iter().any(|finding| finding.verdict == Verdict::Unusual)
        })
    };
    let flagged = (0..campaigns).filter(is_ever_flagged).count();
    println!("{flagged} of {campaigns} honest campaigns were flagged");
    assert!(flagged as f64 <= FALSE_ALARM_RATE * f64::from(campaigns));
}

#[test]
fn dice_that_roll_low_or_favour_even_faces_are_flagged() {
    let mut dice = dice(0);
    assert_eq!(verdict(counted(20, 80, || dice.roll(20).min(dice.roll(20)))), Verdict::Unusual);
    assert_eq!(verdict(counted(20, 100, || dice.roll(10) * 2)), Verdict::Unusual);
}

#[test]
fn few_rolls_say_nothing_unless_they_are_extraordinary() {
    let each_face_in_turn = |rolls| {
        let mut faces = (1..=20).cycle();
        counted(20, rolls, || faces.next().unwrap())
    };
    assert_eq!(verdict(each_face_in_turn(0)), Verdict::TooFewToTell);
    assert_eq!(verdict(each_face_in_turn(99)), Verdict::TooFewToTell);
    assert_eq!(verdict(each_face_in_turn(100)), Verdict::NothingUnusual);
    assert_eq!(verdict(counted(20, 2, || 1)), Verdict::TooFewToTell);
    assert_eq!(verdict(counted(20, 6, || 1)), Verdict::Unusual);
}

#[test]
fn the_p_value_grows_with_the_number_of_groups_that_could_have_been_flagged() {
    let ones = counted(20, 6, || 1);
    let beside = assess(&[ones.clone(), counted(6, 1, || 3), FaceCounts::new(8), counted(1, 9, || 1)]);
    assert_eq!(beside[0].p_value, 2.0 * assess(&[ones])[0].p_value);
}

#[test]
fn huge_counts_and_huge_dice_give_sound_p_values() {
    let mut even = FaceCounts::new(6);
    (1..=6).for_each(|face| even.add(face, 1_000_000_000).unwrap());
    let mut stuck = FaceCounts::new(1_000_000);
    stuck.add(7, 1_000_000_000).unwrap();
    assert_eq!(assess(&[even, stuck]).iter().map(|finding| finding.p_value).collect::<Vec<_>>(), [1.0, 0.0]);
}

#[test]
fn counts_are_read_back_and_a_face_that_the_die_lacks_is_refused() {
    let mut counts = counted(6, 9, || 2);
    assert_eq!(counts.add(7, 1).unwrap_err().to_string(), "a d6 has no face 7");
    assert!(counts.add(0, 1).is_err());
    assert_eq!((counts.rolls(), counts.seen(2), counts.seen(3), counts.expected()), (9, 9, 0, 1.5));
}
