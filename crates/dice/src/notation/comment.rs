//! What follows the expression: a comment, or a slip that must not be taken for one.

use winnow::Parser;
use winnow::ascii::{Caseless, digit0, digit1};
use winnow::combinator::{alt, eof, not, opt, peek, preceded};
use winnow::token::{one_of, rest};

use super::{Cause, Parsed, dice, refuse, spaces};

pub(super) fn comment<'a>(input: &mut &'a str) -> Parsed<&'a str> {
    let glued = spaces(input)?.is_empty();
    if let Some(comment) = opt(alt((eof, preceded('#', rest)))).parse_next(input)? {
        return Ok(comment.trim());
    }
    let words = *input;
    let word_starts = words.match_indices(char::is_whitespace).map(|(at, gap)| &words[at + gap.len()..]);
    if let Some(word) = [words].into_iter().chain(word_starts).find(|word| is_advantage(word)) {
        return refuse(word, Cause::Advantage);
    }
    match opt(peek(slip)).parse_next(input)? {
        Some(cause) => refuse(words, cause),
        None if glued => refuse(words, opt(unfinished_modifier).parse_next(input)?.unwrap_or(Cause::Glued)),
        None => Ok(words.trim_end()),
    }
}

/// Whether the first word of `text` is `adv` or `dis`.
pub(super) fn is_advantage(mut text: &str) -> bool {
    (alt((Caseless("adv"), Caseless("dis"))), word_end).parse_next(&mut text).is_ok()
}

/// Text that was meant as notation, with or without a space before it.
fn slip(input: &mut &str) -> Parsed<Cause> {
    alt((
        ')'.value(Cause::Unopened),
        ('.', digit1).value(Cause::Decimal),
        (Caseless("r"), word_end).value(Cause::BareReroll),
        ('>', not('=')).value(Cause::BareGreater),
        ('<', not('=')).value(Cause::BareLess),
        (opt('('), digit0, Caseless("d"), dice::shape, alt((dice::modifier_word, word_end))).value(Cause::NoOperator),
        dice::modifier_word.value(Cause::LooseModifier),
        alt((">=", "<=")).value(Cause::NoNumber),
        (opt('('), digit1, word_end).value(Cause::NoOperator),
    ))
    .parse_next(input)
}

fn unfinished_modifier(input: &mut &str) -> Parsed<Cause> {
    let name = alt((Caseless("rr"), Caseless("ro"), Caseless("min"), Caseless("max"), Caseless("e"), Caseless("d")));
    (name, word_end).value(Cause::NoNumber).parse_next(input)
}

fn word_end(input: &mut &str) -> Parsed<()> {
    not(one_of(char::is_alphabetic)).parse_next(input)
}
