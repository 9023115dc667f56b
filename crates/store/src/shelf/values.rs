//! Keys, and values of any size with a checksum of our own over key and value.

use std::io;

use bytes::{Buf, Bytes};

use super::Table;
use crate::StreamId;

pub const MARK_KEY: &[u8] = b"m";

/// A larger value is cut into pieces. sled reads and rewrites a whole node of up to 17 values at a time, and moves
/// one over 128 KB to a file of its own that it never syncs.
const PIECE: usize = 7 << 10;

/// The checksum and the length that precede a value's first piece.
const PREFIX: usize = 12;

pub fn chunk_key(stream: StreamId, first_index: u64) -> Vec<u8> {
    [b"r", &stream.0[..], &first_index.to_be_bytes()].concat()
}

pub fn cache_key(stream: StreamId, key: &[u8]) -> Vec<u8> {
    [b"c", &stream.0[..], key].concat()
}

/// What follows the stream in a chunk's or a cache's key.
pub fn after_stream(key: &[u8]) -> &[u8] {
    &key[17..]
}

fn piece_key(key: &[u8], number: usize) -> Vec<u8> {
    [b"p", key, &(number as u32).to_be_bytes()].concat()
}

fn checksum(key: &[u8], value: &[u8]) -> u32 {
    let mut hasher = crc32fast::Hasher::new();
    hasher.update(&(key.len() as u64).to_le_bytes());
    hasher.update(key);
    hasher.update(value);
    hasher.finalize()
}

fn garbled() -> io::Error {
    io::Error::other("a value fails its checksum")
}

/// The head goes first and comes back last, so a crash between pieces leaves the value absent and not garbled.
pub fn put(table: &mut dyn Table, key: &[u8], value: &[u8]) -> io::Result<()> {
    let mut pieces = value.chunks(PIECE);
    let first = pieces.next().unwrap_or_default();
    let mut old = if value.len() > PIECE { table.set(key, None)? } else { None };
    let mut number = 1;
    for piece in pieces {
        table.set(&piece_key(key, number), Some(piece))?;
        number += 1;
    }
    let head = [&checksum(key, value).to_le_bytes()[..], &(value.len() as u64).to_le_bytes(), first].concat();
    old = table.set(key, Some(&head))?.or(old);
    if old.is_some_and(|head| head.len() == PREFIX + PIECE) {
        while table.set(&piece_key(key, number), None)?.is_some() {
            number += 1;
        }
    }
    Ok(())
}

/// The greatest key from `low` to `high` inclusive, with its checked value.
pub fn floor(table: &dyn Table, low: &[u8], high: &[u8]) -> io::Result<Option<(Vec<u8>, Bytes)>> {
    let found = if low == high { table.get(low)?.map(|head| (low.to_vec(), head)) } else { table.floor(low, high)? };
    let Some((key, mut value)) = found else { return Ok(None) };
    let (expected, len) = (value.try_get_u32_le()?, value.try_get_u64_le()?);
    if len > PIECE as u64 {
        let mut whole = value.to_vec();
        for number in 1..len.div_ceil(PIECE as u64) as usize {
            whole.extend_from_slice(&table.get(&piece_key(&key, number))?.ok_or_else(garbled)?);
        }
        value = whole.into();
    }
    let sound = checksum(&key, &value) == expected && (low..=high).contains(&&key[..]);
    if sound { Ok(Some((key, value))) } else { Err(garbled()) }
}
