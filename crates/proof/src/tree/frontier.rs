//! The right edge of a tree, which is all that appending needs.

use super::{Subtree, empty_root, node_hash};
use crate::Hash;

/// The hashes of a tree's largest complete subtrees, from left to right: one for each bit set in its size.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Frontier {
    size: u64,
    hashes: Vec<Hash>,
}

impl Frontier {
    /// Restores a frontier from its [`size`](Self::size) and [`hashes`](Self::hashes).
    ///
    /// Gives `None` if their count does not fit the size, or if the size is 2<sup>63</sup> or more, so that appending
    /// cannot overflow it.
    pub fn from_hashes(size: u64, hashes: Vec<Hash>) -> Option<Frontier> {
        (size < 1 << 63 && hashes.len() == size.count_ones() as usize).then_some(Frontier { size, hashes })
    }

    /// Appends a leaf, and reports each subtree that it completes, from the leaf itself upwards.
    pub fn push(&mut self, leaf_hash: Hash, mut completed: impl FnMut(Subtree, &Hash)) {
        let mut hash = leaf_hash;
        completed(Subtree { height: 0, position: self.size }, &hash);
        // Adding one to the size carries through its trailing ones, and each carry joins two subtrees.
        let kept = self.hashes.len() - self.size.trailing_ones() as usize;
        for (left, height) in self.hashes.drain(kept..).rev().zip(1..) {
            hash = node_hash(&left, &hash);
            completed(Subtree { height, position: self.size >> height }, &hash);
        }
        self.hashes.push(hash);
        self.size += 1;
    }

    /// The number of leaves.
    pub fn size(&self) -> u64 {
        self.size
    }

    /// The root of the whole tree.
    pub fn root(&self) -> Hash {
        self.hashes.iter().copied().rev().reduce(|right, left| node_hash(&left, &right)).unwrap_or_else(empty_root)
    }

    /// The hashes to keep for [`from_hashes`](Self::from_hashes), the largest subtree's first.
    pub fn hashes(&self) -> &[Hash] {
        &self.hashes
    }
}
