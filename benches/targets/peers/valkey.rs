//! Valkey's `XADD` with `appendfsync always`, driven by its own benchmark. It keeps everything in memory and checks
//! nothing.

use std::process::Command;
use std::time::Duration;

use super::EVENT_BYTES;
use crate::Fallible;
use crate::load::Load;
use crate::process::{Process, free_port};

pub fn appends(clients: usize) -> Fallible<Option<Load>> {
    let (folder, port) = (tempfile::tempdir()?, free_port()?);
    let options =
        format!("--bind 127.0.0.1 --port {port} --appendonly yes --appendfsync always --auto-aof-rewrite-percentage 0");
    let mut server = Command::new("valkey-server");
    let Some(_server) =
        Process::listening(server.args(options.split(' ')).args(["--save", ""]).current_dir(&folder), port)?
    else {
        return Ok(None);
    };
    let options = format!(
        "--csv -h 127.0.0.1 -p {port} -c {clients} -n 300000 -r {clients} XADD campaign:__rand_int__ * data {}",
        "7".repeat(EVENT_BYTES)
    );
    let report = String::from_utf8(Command::new("valkey-benchmark").args(options.split(' ')).output()?.stdout)?;
    let (names, values) = report.trim().split_once('\n').ok_or("valkey-benchmark gave no figures")?;
    let column = |name| {
        names
            .split(',')
            .zip(values.split(','))
            .find(|(own, _)| own.trim_matches('"') == name)?
            .1
            .trim_matches('"')
            .parse::<f64>()
            .ok()
    };
    Ok(column("rps")
        .zip(column("p99_latency_ms"))
        .map(|(per_second, p99)| Load { per_second, p99: Duration::from_secs_f64(p99 / 1e3) }))
}
