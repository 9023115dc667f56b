//! The exact distribution of a total, and the figures read from it.

use std::collections::BTreeSet;
use std::fmt;

use num_bigint::{BigInt, BigUint};
use num_integer::Integer;
use num_rational::BigRational;
use num_traits::{ToPrimitive, Zero};

/// Every total that an expression can reach, with its exact chance.
#[derive(Clone, Debug)]
pub struct Distribution {
    /// In rising order, and never empty.
    totals: Vec<(i64, BigUint)>,
    all_ways: BigUint,
    /// The largest word-sized power of each die's size. Every prime factor of `all_ways` divides one of them.
    radices: Vec<u32>,
}

/// One total and its chances.
#[derive(Clone, Debug)]
pub struct Outcome<'a> {
    /// The total.
    pub value: i64,
    /// The chance of exactly this total.
    pub probability: Probability<'a>,
    /// The chance of this total or a higher one.
    pub at_least: Probability<'a>,
}

/// An exact chance. It displays in lowest terms as `n/d`, even when that is `1/1`.
#[derive(Clone)]
pub struct Probability<'a> {
    ways: BigUint,
    of: &'a Distribution,
}

impl Distribution {
    pub(super) fn new(totals: Vec<(i64, BigUint)>, die_sizes: BTreeSet<u32>) -> Self {
        let all_ways = totals.iter().map(|(_, ways)| ways).sum();
        let radices = die_sizes.into_iter().filter(|&size| size > 1).map(|size| size.pow(u32::MAX.ilog(size)));
        Self { totals, all_ways, radices: radices.collect() }
    }

    /// The lowest total.
    pub fn min(&self) -> i64 {
        self.totals[0].0
    }

    /// The highest total.
    pub fn max(&self) -> i64 {
        self.totals[self.totals.len() - 1].0
    }

    /// The mean, worked out exactly and then rounded.
    pub fn mean(&self) -> f64 {
        quotient(self.moment(1), self.moment(0))
    }

    /// The standard deviation, from the exact variance.
    pub fn standard_deviation(&self) -> f64 {
        let all_ways = self.moment(0);
        quotient(self.moment(2) * &all_ways - self.moment(1).pow(2), all_ways.pow(2)).sqrt()
    }

    /// The totals that can be reached, from the lowest.
    pub fn outcomes(&self) -> impl ExactSizeIterator<Item = Outcome<'_>> {
        let mut ways_left = self.all_ways.clone();
        self.totals.iter().map(move |(value, ways)| {
            let at_least = Probability { ways: ways_left.clone(), of: self };
            ways_left -= ways;
            Outcome { value: *value, probability: Probability { ways: ways.clone(), of: self }, at_least }
        })
    }

    /// The chance of `total` or more.
    pub fn at_least(&self, total: i64) -> Probability<'_> {
        let reaching = self.totals.iter().filter(|&&(value, _)| value >= total);
        Probability { ways: reaching.map(|(_, ways)| ways).sum(), of: self }
    }

    fn moment(&self, order: u32) -> BigInt {
        self.totals.iter().map(|(value, ways)| BigInt::from(ways.clone()) * i128::from(*value).pow(order)).sum()
    }
}

impl Probability<'_> {
    /// The chance in lowest terms.
    pub fn fraction(&self) -> BigRational {
        if self.ways.is_zero() {
            return BigRational::zero();
        }
        // Common factors can only come from the dice, so word-sized remainders find them far sooner than a full gcd.
        let shared = |number: &BigUint, word: u32| word.gcd(&(number % word).iter_u32_digits().next().unwrap_or(0));
        let (mut above, mut below) = (self.ways.clone(), self.of.all_ways.clone());
        for &radix in &self.of.radices {
            let mut factor = radix;
            loop {
                factor = shared(&above, factor);
                if factor > 1 {
                    factor = shared(&below, factor);
                }
                if factor == 1 {
                    break;
                }
                above /= factor;
                below /= factor;
            }
        }
        BigRational::new_raw(above.into(), below.into())
    }

    /// The nearest `f64`.
    pub fn to_f64(&self) -> f64 {
        quotient(self.ways.clone().into(), self.of.all_ways.clone().into())
    }
}

impl fmt::Display for Probability<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let fraction = self.fraction();
        write!(f, "{}/{}", fraction.numer(), fraction.denom())
    }
}

impl fmt::Debug for Probability<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

fn quotient(above: BigInt, below: BigInt) -> f64 {
    BigRational::new_raw(above, below).to_f64().expect("the dice can fall in at least one way")
}
