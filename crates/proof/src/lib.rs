//! Entry hashes, Merkle proofs, signed checkpoints and seed commitments.
