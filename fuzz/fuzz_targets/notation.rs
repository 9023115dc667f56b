//! Any text is refused in one line, or has a canonical form that means the same and rolls whatever faces come.

#![no_main]

use domesday_dice::{Expression, SeededDice};
use libfuzzer_sys::fuzz_target;

fuzz_target!(|text: &str| {
    match text.parse::<Expression>() {
        Ok(expression) => check(&expression),
        Err(error) => assert!(!error.to_string().contains(char::is_control), "{error:?}"),
    }
});

fn check(expression: &Expression) {
    let canonical = expression.to_string();
    let reread: Expression = canonical.parse().expect(&canonical);
    assert_eq!((reread.to_string(), reread.comment()), (canonical, ""));

    let seeded = |expression: &Expression| {
        let mut dice = SeededDice::new([7; 32]);
        expression.roll(&mut |die| dice.roll(die.sides))
    };
    assert_eq!(seeded(expression), seeded(&reread));
    expression.roll(&mut |_| 0);
    expression.roll(&mut |_| u32::MAX);
    expression.roll(&mut |die| if die.term % 2 == 0 { 1 } else { die.sides });
}
