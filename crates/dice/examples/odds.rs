//! Prints an expression's exact odds after working them out a number of times, for `benches/icepool` to time.

use std::error::Error;
use std::hint::black_box;
use std::io::{BufWriter, Write, stdout};

use domesday_dice::Expression;

fn main() -> Result<(), Box<dyn Error>> {
    let [_, text, repeats] = &std::env::args().collect::<Vec<_>>()[..] else {
        return Err("usage: odds EXPRESSION REPEATS".into());
    };
    let mut fractions = Vec::new();
    for _ in 0..repeats.parse::<u32>()? {
        let odds = black_box(text).parse::<Expression>()?.odds()?;
        fractions = black_box(odds.outcomes().map(|outcome| (outcome.value, outcome.probability.fraction())).collect());
    }
    let mut out = BufWriter::new(stdout().lock());
    for (total, fraction) in fractions {
        writeln!(out, "{total} {} {}", fraction.numer(), fraction.denom())?;
    }
    Ok(out.flush()?)
}
