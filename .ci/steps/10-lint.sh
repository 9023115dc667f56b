# Formats and lints.
source "$(dirname "$0")/../tools.sh"
command -v cc >/dev/null || debian build-essential
cargo fmt --version >/dev/null 2>&1 && cargo clippy --version >/dev/null 2>&1 || rustup component add rustfmt clippy

cargo fmt --check
cargo clippy --locked --all-targets -- -D warnings

node_tools @bufbuild/buf@1.76.0
buf lint
buf format --diff --exit-code

python_tools ruff==0.17.8
ruff check .
ruff format --check .
