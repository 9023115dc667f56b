//! Runs the simulator for as long as it is asked to.

use std::process::ExitCode;

use clap::Parser;
use domesday_sim::{Sabotage, Tally, run};

/// Play seed after seed until there have been enough power cuts, or a promise breaks
#[derive(Parser)]
struct Line {
    /// The first seed
    #[arg(long, default_value_t = 0)]
    seed: u64,
    /// How many power cuts are enough
    #[arg(long, default_value_t = 1000)]
    cuts: u64,
    /// Break the journal on purpose, to see the loss found
    #[arg(long)]
    sabotage: Option<Sabotage>,
}

fn main() -> ExitCode {
    let (line, mut tally) = (Line::parse(), Tally::default());
    while tally.power_cuts < line.cuts {
        if let Err(failure) = run(line.seed.wrapping_add(tally.runs), line.sabotage, &mut tally) {
            eprintln!("{failure}");
            return ExitCode::FAILURE;
        }
    }
    println!("{tally:#?}");
    ExitCode::SUCCESS
}
