//! What notation is understood as, and what is refused.

use domesday_dice::{Expression, NotationError};

fn parse(text: &str) -> Expression {
    text.parse().unwrap_or_else(|error| panic!("{text}: {error}"))
}

fn refusal(text: &str) -> NotationError {
    text.parse::<Expression>().expect_err(text)
}

#[test]
fn each_spelling_has_a_canonical_form_that_parses_back() {
    for (typed, canonical) in [
        ("d20", "1d20"),
        ("d%", "1d100"),
        ("4Df", "4dF"),
        ("/r 2d6+3", "2d6 + 3"),
        ("  !ROLL ( 2d6+3 )x2", "(2d6 + 3) * 2"),
        ("/roll 2d6×d4/2", "2d6 * 1d4 / 2"),
        ("!r 2d6 xd4", "2d6 * 1d4"),
        ("+d4 - -2", "1d4 - -2"),
        ("２ｄ６＋１", "2d6 + 1"),
        ("2d20k", "2d20kh1"),
        ("2d20KL", "2d20kl1"),
        ("4d6 k3", "4d6kh3"),
        ("4d6d1", "4d6dl1"),
        ("4d6 d1", "4d6dl1"),
        ("5d6pl1ph2", "5d6dl1dh2"),
        ("3d6e6", "3d6!"),
        ("3d6 !", "3d6!"),
        ("3d6!e5", "3d6e5e6"),
        ("4d6kh3max5min2!ro2rr1", "4d6rr1ro2!min2max5kh3"),
        ("2d6ro < 3", "2d6ro<3"),
        ("4dFrr-1", "4dFrr-1"),
        ("8d12 >= 9", "8d12>=9"),
        ("2d6[ fire ]+1d4 [cold]", "2d6 [fire] + 1d4 [cold]"),
    ] {
        assert_eq!(parse(typed).to_string(), canonical, "{typed}");
        assert_eq!(parse(canonical), parse(typed), "{typed}");
    }
}

#[test]
fn fr_14_a_minus_pasted_from_a_pdf_subtracts() {
    for typed in ["1D20 − 2", "1D20 – 2", "1D20\u{a0}−\u{2009}2"] {
        assert_eq!(parse(typed).to_string(), "1d20 - 2");
        assert_eq!(parse(typed).roll(&mut |_| 10).total, 8);
    }
}

#[test]
fn fr_15_rerolls_that_cover_every_face_between_them_are_refused() {
    for typed in ["d2rr1rr2", "d2ro1rr2", "d6rr<7", "d6rr<6ro6", "d1ro1", "dFrr<1rr1", "d1000000rr<1000001"] {
        assert!(refusal(typed).to_string().starts_with("every face would be rerolled"), "{typed}");
    }
}

#[test]
fn words_after_the_expression_are_its_comment() {
    for (typed, comment) in [
        ("1d20", ""),
        ("1d20#adv + 2 ", "adv + 2"),
        ("1d20 Kick the door – hard", "Kick the door – hard"),
        ("1d20 xorn bite", "xorn bite"),
        ("1d20 disarm", "disarm"),
        ("1d20 rope", "rope"),
        ("1d20 max damage", "max damage"),
        ("1d20 2nd attack", "2nd attack"),
        ("1d20 (flanking)", "(flanking)"),
    ] {
        let expression = parse(typed);
        assert_eq!((expression.to_string().as_str(), expression.comment()), ("1d20", comment));
    }
}

#[test]
fn a_refusal_gives_the_cause_the_place_and_a_hint() {
    for (typed, cause, place, hint) in [
        ("", "nothing to roll", "the end", "2d6 + 3"),
        ("/r # hi", "nothing to roll", "character 4", "2d6 + 3"),
        ("2d6 +", "expected a number", "the end", "2d6 + 3"),
        ("()", "expected a number", "character 2", "2d6 + 3"),
        ("2d6r1", "bare `r`", "character 4", "`rr1`"),
        ("(2d6 r<2)", "bare `r`", "character 6", "`ro1`"),
        ("5d10>7", "bare `>`", "character 5", ">="),
        ("5d10 < 7", "bare `<`", "character 6", "<="),
        ("3d6 ! fire", "`!` between spaces", "character 5", "#"),
        ("3d6!!", "already has", "character 5", "one `!`"),
        ("1d20+5 stealth ADV", "`adv`", "character 16", "2d20kh1"),
        ("1d20dis", "`dis`", "character 5", "2d20kl1"),
        ("adv", "`adv`", "character 1", "2d20kh1"),
        ("2d6fire", "glued", "character 4", "space"),
        ("1 − 2d0", "0 sides", "character 5", "d6"),
        ("2d", "no number of sides", "character 1", "d20"),
        ("2d6ro", "needs a number", "character 4", "ro1"),
        ("1d20 d6", "operator is missing", "character 6", "+"),
        ("1d20 4d6kh3", "operator is missing", "character 6", "+"),
        ("1d20 5", "operator is missing", "character 6", "+"),
        ("1d20+5 >= 15", "does not follow dice", "character 8", "8d10>=7"),
        ("2d6*1.5", "whole numbers", "character 6", "3 / 2"),
        ("6/0", "includes 0", "character 3", "above 0"),
        ("6/(d6-1)", "includes 0", "character 3", "above 0"),
        ("6/dF", "includes 0", "character 3", "above 0"),
        ("6/3d6>=2", "includes 0", "character 3", "above 0"),
        ("d1!", "would explode", "character 1", "one face"),
        ("d2rr1!", "would explode", "character 1", "one face"),
        ("d6min5max2", "above `max`", "character 1", "min2max5"),
        ("(1d6", "not closed", "character 1", ")"),
        ("1d6)", "closes nothing", "character 4", "("),
        ("1d6[fire", "label", "character 4", "[fire]"),
        ("9223372036854775808", "too large", "character 1", "smaller"),
        ("9223372036854775807 + dF", "64 bits", "character 1", "smaller"),
    ] {
        let error = refusal(typed);
        let line = error.to_string();
        assert!(line.contains(cause) && line.contains(&format!("at {place}")), "{typed}: {line}");
        assert!(error.hint().contains(hint), "{typed}: {}", error.hint());
    }
}

#[test]
fn a_refusal_passes_no_control_character_on() {
    assert_eq!(refusal("2d6z\n\u{1b}").to_string(), r#"text is glued to the expression, at character 4 ("z\n\u{1b}")"#);
}

#[test]
fn each_limit_is_allowed_and_one_more_is_refused() {
    let nested = |depth| format!("{}1{}", "(".repeat(depth), ")".repeat(depth));
    let long = |length: usize| format!("d6 {}", "é".repeat(length - 3));
    for (allowed, refused, cause) in [
        (&*long(1000), &*long(1001), "1000 characters"),
        (&nested(32), &nested(33), "32 deep"),
        ("1000d6", "1001d6", "1000 dice"),
        ("500d6 + (499d4 - d8)", "500d6 + (500d4 - d8)", "1000 dice"),
        ("d1000000", "d1000001", "1000000 sides"),
    ] {
        parse(allowed);
        assert!(refusal(refused).to_string().contains(cause), "{refused}");
    }
}

#[test]
fn an_expression_too_long_to_spell_out_is_echoed_as_typed() {
    let typed = ["d6"; 333].join("+");
    assert_eq!(parse(&typed).to_string(), typed);
    assert_eq!(parse(&typed).roll(&mut |_| 2).total, 666);
}
