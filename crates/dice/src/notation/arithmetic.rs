//! The grammar of arithmetic, which carries bounds on each part so that no roll can overflow or divide by 0.

use num_rational::BigRational;
use num_traits::Signed;
use winnow::Parser;
use winnow::ascii::Caseless;
use winnow::combinator::{alt, not, opt, peek, preceded, terminated};
use winnow::token::{one_of, take_till};

use super::{Cause, MAX_DICE, MAX_NESTING, MINUS, Parsed, comment, dice, number, refuse, spaces};
use crate::expression::{Node, Operator, round_down, whole};

/// A part of an expression, with bounds on its value and the number of dice written in it.
struct Part {
    node: Node,
    low: BigRational,
    high: BigRational,
    dice: usize,
}

pub(super) fn total(input: &mut &str) -> Parsed<Node> {
    let start = *input;
    let part = sum(input, 0)?;
    match round_down(&part.low).and(round_down(&part.high)) {
        Some(_) => Ok(part.node),
        None => refuse(start, Cause::TotalTooLarge),
    }
}

fn sum(input: &mut &str, depth: usize) -> Parsed<Part> {
    chain(input, sign, |input| chain(input, times_or_over, |input| signed(input, depth)))
}

fn sign(input: &mut &str) -> Parsed<Operator> {
    alt(('+'.value(Operator::Add), one_of(MINUS).value(Operator::Subtract))).parse_next(input)
}

fn times_or_over(input: &mut &str) -> Parsed<Operator> {
    // An `x` that opens a word, as in `1d20 xorn bite`, opens a comment.
    let no_word = alt((not(one_of(char::is_alphabetic)), peek((Caseless("d"), dice::shape)).void()));
    let times = alt((one_of(['*', '×']), terminated(one_of(['x', 'X']), no_word)));
    alt((times.value(Operator::Multiply), '/'.value(Operator::Divide))).parse_next(input)
}

/// Operands joined by operators of one precedence, grouped from the left.
fn chain(
    input: &mut &str,
    operator: fn(&mut &str) -> Parsed<Operator>,
    operand: impl Fn(&mut &str) -> Parsed<Part>,
) -> Parsed<Part> {
    let mut left = operand(input)?;
    while let Some((_, operator, _)) = opt((spaces, operator, spaces)).parse_next(input)? {
        let start = *input;
        left = join(left, operator, operand(input)?).or_else(|cause| refuse(start, cause))?;
    }
    Ok(left)
}

fn join(left: Part, operator: Operator, right: Part) -> Result<Part, Cause> {
    let dice = left.dice + right.dice;
    if dice > MAX_DICE {
        return Err(Cause::TooManyDice);
    }
    if operator == Operator::Divide && !right.low.is_positive() && !right.high.is_negative() {
        return Err(Cause::ZeroDivisor);
    }
    let mut corners =
        [(&left.low, &right.low), (&left.low, &right.high), (&left.high, &right.low), (&left.high, &right.high)]
            .map(|(a, b)| operator.apply(a, b));
    corners.sort();
    let [low, _, _, high] = corners;
    Ok(Part { node: Node::Binary(left.node.into(), operator, right.node.into()), low, high, dice })
}

fn signed(input: &mut &str, depth: usize) -> Parsed<Part> {
    let sign = opt(terminated(sign, spaces)).parse_next(input)?;
    let mut part = operand(input, depth)?;
    while let Some(label) = opt(preceded(spaces, label)).parse_next(input)? {
        part.node = Node::Labelled(part.node.into(), label);
    }
    Ok(match sign {
        Some(Operator::Subtract) => {
            Part { node: Node::Negated(part.node.into()), low: -part.high, high: -part.low, dice: part.dice }
        }
        _ => part,
    })
}

fn operand(input: &mut &str, depth: usize) -> Parsed<Part> {
    if comment::is_advantage(input) {
        refuse(input, Cause::Advantage)
    } else if input.starts_with('(') {
        bracketed(input, depth + 1)
    } else if let Some(pool) = opt(dice::pool).parse_next(input)? {
        let (low, high) = pool.bounds();
        Ok(Part { dice: pool.count, node: Node::Dice(pool.into()), low: whole(low), high: whole(high) })
    } else {
        let number = number(i64::MAX, Cause::NumberTooLarge)(input)?;
        Ok(Part { node: Node::Number(number), low: whole(number), high: whole(number), dice: 0 })
    }
}

fn bracketed(input: &mut &str, depth: usize) -> Parsed<Part> {
    let start = *input;
    if depth > MAX_NESTING {
        return refuse(start, Cause::TooDeep);
    }
    ('(', spaces).parse_next(input)?;
    let inner = sum(input, depth)?;
    if opt((spaces, ')')).parse_next(input)?.is_none() {
        // A slip inside the brackets, such as `(2d6r1)`, says more than the bracket that it left open.
        comment::comment(input)?;
        return refuse(start, Cause::Unclosed);
    }
    Ok(Part { node: Node::Bracketed(inner.node.into()), ..inner })
}

fn label(input: &mut &str) -> Parsed<String> {
    let start = *input;
    let text = take_till(0.., |c: char| c == ']' || c.is_control());
    match ('[', text, opt(']')).parse_next(input)? {
        (_, label, Some(_)) => Ok(label.trim().to_owned()),
        _ => refuse(start, Cause::BadLabel),
    }
}
