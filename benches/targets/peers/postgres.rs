//! PostgreSQL, driven by its own `pgbench`: one prepared insert into an events table with two unique indexes.

use std::os::unix::fs::MetadataExt;
use std::os::unix::process::CommandExt;
use std::process::Command;
use std::time::Duration;

use super::EVENT_BYTES;
use crate::Fallible;
use crate::load::{Load, RUN};
use crate::process::{Process, free_port};
use crate::report::quantile;

const NOBODY: u32 = 65_534;
const TABLE: &str = "create table events (position bigserial primary key, stream int, version bigint, data bytea, unique (stream, version))";

pub fn inserts(clients: usize) -> Fallible<Option<Load>> {
    let (folder, port) = (tempfile::tempdir()?, free_port()?);
    // PostgreSQL refuses to run as root.
    let is_root = folder.path().metadata()?.uid() == 0;
    std::os::unix::fs::chown(folder.path(), is_root.then_some(NOBODY), None)?;
    let program = |name: &str| {
        let mut command = Command::new(name);
        command.current_dir(folder.path()).envs([
            ("PGHOST", "127.0.0.1"),
            ("PGPORT", &port.to_string()),
            ("PGUSER", "bench"),
            ("PGDATABASE", "postgres"),
        ]);
        if is_root {
            command.uid(NOBODY).gid(NOBODY);
        }
        command
    };
    if !program("initdb")
        .args(["--no-sync", "--auth=trust", "--username=bench", "data"])
        .output()
        .is_ok_and(|made| made.status.success())
    {
        return Ok(None);
    }
    let settings = [
        "listen_addresses=127.0.0.1",
        "unix_socket_directories=",
        "shared_buffers=512MB",
        "max_wal_size=4GB",
        "synchronous_commit=on",
    ];
    let server = Process::listening(
        program("postgres").args(["-D", "data"]).args(settings.map(|setting| format!("--{setting}"))),
        port,
    )?;
    while !program("pg_isready").output()?.status.success() {
        std::thread::sleep(Duration::from_millis(50));
    }
    program("psql").args(["-c", TABLE]).output()?;

    let insert = format!(
        "\\set version :version + 1\ninsert into events (stream, version, data) values (:client_id, :version, '{}');",
        "7".repeat(EVENT_BYTES)
    );
    std::fs::write(folder.path().join("insert.sql"), insert)?;
    let options =
        format!("-n -M prepared -f insert.sql -D version=0 --log --log-prefix=times -c {clients} -T {}", RUN.as_secs());
    let ran = program("pgbench").args(options.split(' ')).output()?;
    program("pg_ctl").args(["stop", "-D", "data", "-m", "immediate"]).output()?;
    drop(server);

    let report = String::from_utf8(ran.stdout)?;
    let per_second = report.lines().find_map(|line| line.strip_prefix("tps = ")?.split(' ').next()?.parse().ok());
    let log = folder.path().read_dir()?.flatten().find(|file| file.file_name().to_string_lossy().starts_with("times"));
    let log = std::fs::read_to_string(log.ok_or("pgbench wrote no log")?.path())?;
    let mut times: Vec<_> =
        log.lines().filter_map(|line| line.split(' ').nth(2)?.parse().ok()).map(Duration::from_micros).collect();
    Ok(Some(Load { per_second: per_second.ok_or("pgbench gave no rate")?, p99: quantile(&mut times, 0.99) }))
}
