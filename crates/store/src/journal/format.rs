//! The journal's bytes. Numbers are little-endian and checksums are CRC-32.

use bytes::{Buf, BufMut};

use crate::record::RecordRef;
use crate::{Append, MAX_QUEUED_BYTES, StreamId};

pub const MAGIC: &[u8; 16] = b"domesday journal";

/// The seal follows the magic. It holds an offset up to which the journal was once whole and synced.
pub const SEAL_AT: u64 = MAGIC.len() as u64;
pub const SEAL_LEN: usize = 12;

/// Batches start on the second page, so that rewriting the seal cannot tear one.
pub const FIRST_BATCH: u64 = 4096;

pub const HEADER_LEN: usize = 20;

pub fn encode_seal(offset: u64) -> Vec<u8> {
    let offset = offset.to_le_bytes();
    [&offset[..], &crc32fast::hash(&offset).to_le_bytes()].concat()
}

/// All that comes before the first batch.
pub fn first_page(sealed: u64) -> Vec<u8> {
    let mut page = [&MAGIC[..], &encode_seal(sealed)].concat();
    page.resize(FIRST_BATCH as usize, 0);
    page
}

pub fn decode_seal(mut seal: &[u8]) -> Option<u64> {
    let offset = seal.try_get_u64_le().ok()?;
    (seal.try_get_u32_le().ok()? == crc32fast::hash(&offset.to_le_bytes())).then_some(offset)
}

/// The end of a batch, with a digest of all the batches up to it that tells one history from another.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Position {
    pub offset: u64,
    pub digest: u64,
}

impl Position {
    pub const START: Self = Self { offset: FIRST_BATCH, digest: 0 };

    pub fn after(self, header: Header) -> Self {
        const ODD_MIXER: u64 = 0x9e37_79b9_7f4a_7c15;
        let digest = (self.digest.rotate_left(32) ^ u64::from(header.checksum)).wrapping_mul(ODD_MIXER);
        Self { offset: header.end(), digest }
    }
}

/// What precedes a batch's records. It names its own offset, so recovery can find one beyond a damaged stretch.
#[derive(Clone, Copy)]
pub struct Header {
    pub offset: u64,
    pub body_len: usize,
    pub checksum: u32,
}

impl Header {
    /// The header at the front of `bytes`, if it is whole and belongs at `offset`.
    pub fn decode(bytes: &[u8], offset: u64) -> Option<Self> {
        let (checked, own_checksum) = bytes.get(..HEADER_LEN)?.split_at(HEADER_LEN - 4);
        let mut fields = checked;
        if fields.get_u64_le() != offset || own_checksum != crc32fast::hash(checked).to_le_bytes() {
            return None;
        }
        let header = Self { offset, body_len: fields.get_u32_le() as usize, checksum: fields.get_u32_le() };
        (header.body_len <= MAX_QUEUED_BYTES).then_some(header)
    }

    pub fn to_bytes(self) -> [u8; HEADER_LEN] {
        let mut out = [0; HEADER_LEN];
        let (checked, own_checksum) = out.split_at_mut(HEADER_LEN - 4);
        let mut fields = &mut *checked;
        fields.put_u64_le(self.offset);
        fields.put_u32_le(self.body_len as u32);
        fields.put_u32_le(self.checksum);
        own_checksum.copy_from_slice(&crc32fast::hash(checked).to_le_bytes());
        out
    }

    pub fn end(self) -> u64 {
        self.offset + (HEADER_LEN + self.body_len) as u64
    }
}

/// A batch as the journal holds it.
#[derive(Clone, Copy)]
pub struct Frame<'a> {
    pub header: Header,
    pub body: &'a [u8],
}

impl<'a> Frame<'a> {
    /// Each record with its stream and index, and then a `None` if the body does not end with a whole one.
    pub fn records(self) -> impl Iterator<Item = Option<(StreamId, u64, RecordRef<'a>)>> {
        let mut rest = self.body;
        std::iter::from_fn(move || {
            if rest.is_empty() {
                return None;
            }
            let record = decode_record(&mut rest);
            if record.is_none() {
                rest = &[];
            }
            Some(record)
        })
    }
}

fn decode_record<'a>(bytes: &mut &'a [u8]) -> Option<(StreamId, u64, RecordRef<'a>)> {
    let stream = StreamId(bytes.split_off(..16)?.try_into().ok()?);
    Some((stream, bytes.try_get_u64_le().ok()?, RecordRef::decode(bytes)?))
}

/// What `append` adds to a batch's body.
pub fn encoded_len(append: &Append) -> usize {
    16 + 8 + append.record.borrowed().encoded_len()
}

/// A whole batch, header first, to be written at `offset`.
pub fn encode_batch(appends: &[Append], offset: u64) -> (Header, Vec<u8>) {
    let body_len = appends.iter().map(encoded_len).sum();
    let mut bytes = Vec::with_capacity(HEADER_LEN + body_len);
    bytes.put_bytes(0, HEADER_LEN);
    for append in appends {
        bytes.put_slice(&append.stream.0);
        bytes.put_u64_le(append.index);
        append.record.borrowed().encode(&mut bytes);
    }
    let header = Header { offset, body_len, checksum: crc32fast::hash(&bytes[HEADER_LEN..]) };
    bytes[..HEADER_LEN].copy_from_slice(&header.to_bytes());
    (header, bytes)
}
