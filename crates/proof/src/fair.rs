//! Commit and reveal, so that neither the host nor a player can choose that player's dice.
//!
//! The host publishes the [`commitment`] to a secret seed, the player answers with a [`nonce`], and the dice come from
//! the [`dice_key`] of both. Recorded rolls depend on these exact bytes, so they never change.

use crate::{Hash, hmac, sha256, sha256_joined};

const DICE_DOMAIN: &[u8] = b"domesday dice v1\0";

/// The host's secret share of one entry's dice, which that entry reveals.
pub type Seed = [u8; 32];

/// Binds the host to a seed without showing it. It is the seed's plain SHA-256, so that `sha256sum` can check it.
pub fn commitment(seed: &Seed) -> Hash {
    sha256(seed)
}

/// A device's secret for one turn of one seat.
///
/// Were one secret used for every turn, a host could commit to a seed a second time, here or in another campaign. It
/// would then know the nonce beforehand, and could choose the dice from among all its old seeds.
pub fn turn_secret(device_secret: &[u8; 32], campaign: &[u8; 16], seat: u32, counter: u64) -> Hash {
    hmac(device_secret, &[campaign, &seat.to_be_bytes(), &counter.to_be_bytes()])
}

/// The player's share: the HMAC of the commitment under the [`turn_secret`].
///
/// It is derived rather than drawn, so that a retry brings the same one and a host gains nothing by forcing it.
pub fn nonce(turn_secret: &[u8; 32], commitment: &Hash) -> Hash {
    hmac(turn_secret, &[commitment])
}

/// The key of one entry's dice. Server dice have no nonce.
///
/// ```text
/// SHA-256("domesday dice v1\0" | campaign | seat, 4 bytes big-endian | counter, 8 bytes big-endian | seed | nonce)
/// ```
///
/// The command is left out on purpose: a host that refuses one and invites a rewording gains no new dice.
pub fn dice_key(campaign: &[u8; 16], seat: u32, counter: u64, seed: &Seed, nonce: Option<&Hash>) -> Hash {
    let nonce = nonce.map(Hash::as_slice).unwrap_or_default();
    sha256_joined(&[DICE_DOMAIN, campaign, &seat.to_be_bytes(), &counter.to_be_bytes(), seed, nonce])
}
