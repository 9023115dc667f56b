//! The table, in Markdown, a line at a time.

use std::time::Duration;

pub fn heading() {
    println!("| Work | Target | Measured | |\n|---|---|---|---|");
}

/// `met` is `None` where a peer that the target needs is not installed.
pub fn row(work: &str, target: &str, measured: &str, met: Option<bool>) {
    println!(
        "| {work} | {target} | {measured} | {} |",
        met.map_or("not run", |met| if met { "met" } else { "missed" })
    );
}

pub fn millis(time: Duration) -> String {
    format!("{:.*} ms", if time < Duration::from_millis(1) { 2 } else { 1 }, time.as_secs_f64() * 1e3)
}

pub fn seconds(time: Duration) -> String {
    format!("{:.2} s", time.as_secs_f64())
}

pub fn megabytes(bytes: u64) -> String {
    format!("{} MB", bytes / 1_000_000)
}

/// 12345.6 is "12,300".
pub fn rate(per_second: f64) -> String {
    let rounded = (per_second / 100.0).round() as u64 * 100;
    if rounded < 1000 { rounded.to_string() } else { format!("{},{:03}", rounded / 1000, rounded % 1000) }
}

/// The time that this share of the others is at or under.
pub fn quantile(times: &mut [Duration], share: f64) -> Duration {
    times.sort_unstable();
    times.get(((times.len() as f64 * share) as usize).min(times.len().saturating_sub(1))).copied().unwrap_or_default()
}
