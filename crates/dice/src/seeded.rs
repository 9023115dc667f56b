//! The way from a 32-byte key to faces, which no release may change.

use rand_chacha::ChaCha20Rng;
use rand_chacha::rand_core::{Rng, SeedableRng};

/// Dice drawn from the ChaCha20 keystream (RFC 8439) of one key, with a zero nonce, from block 0.
pub struct SeededDice(ChaCha20Rng);

impl SeededDice {
    /// The dice that `key` gives.
    pub fn new(key: [u8; 32]) -> Self {
        Self(ChaCha20Rng::from_seed(key))
    }

    /// The next face, from 1 to `sides`.
    pub fn roll(&mut self, sides: u32) -> u32 {
        self.draw(sides) % sides + 1
    }

    /// The next keystream word that is fair for a die of `sides`; the face is its remainder plus 1.
    ///
    /// Words past the last whole multiple of `sides` would favour low faces, so they are skipped. `rand` has this
    /// too, but its method changes between versions.
    pub fn draw(&mut self, sides: u32) -> u32 {
        let fair = (1 << 32) - (1 << 32) % u64::from(sides);
        loop {
            let word = self.0.next_u32();
            if u64::from(word) < fair {
                return word;
            }
        }
    }
}
