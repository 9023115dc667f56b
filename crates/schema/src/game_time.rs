//! A moment in a campaign's own time.

use std::fmt;
use std::ops::{Add, Sub};
use std::time::Duration;

/// Seconds from the midnight before day 1. It has nothing to do with the wall clock (ALL-02).
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct GameTime(pub u64);

impl Add<Duration> for GameTime {
    type Output = Self;

    fn add(self, span: Duration) -> Self {
        Self(self.0.saturating_add(span.as_secs()))
    }
}

impl Sub for GameTime {
    type Output = Duration;

    /// The time from `earlier` to this moment, or none if it is not earlier.
    fn sub(self, earlier: Self) -> Duration {
        Duration::from_secs(self.0.saturating_sub(earlier.0))
    }
}

impl fmt::Display for GameTime {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (days, hours, minutes, seconds) = (self.0 / 86_400, self.0 / 3600 % 24, self.0 / 60 % 60, self.0 % 60);
        write!(f, "day {} {hours:02}:{minutes:02}", days + 1)?;
        if seconds > 0 { write!(f, ":{seconds:02}") } else { Ok(()) }
    }
}
