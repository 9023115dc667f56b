# The README's two commands, and the published Merkle vectors where a folder of them is beside the checkout.
source "$(dirname "$0")/../tools.sh"
cargo test --locked
cargo run --locked --quiet -- demo >/dev/null

export MERKLE_VECTORS=${MERKLE_VECTORS:-$PWD/../shared/merkle-vectors}
if [ -d "$MERKLE_VECTORS" ]; then
  cargo test --locked --test vectors -- --ignored
else
  echo "skipped the Merkle vectors: set MERKLE_VECTORS to a folder of them"
fi
