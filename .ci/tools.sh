# Sourced by each step: strict mode, and ways to install a tool that is missing. Tools go under target/tools.
set -euo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")/.."
tools=$PWD/target/tools
export PATH=$tools/node_modules/.bin:$tools/python/bin:$PATH
mkdir -p "$tools"

debian() {
  dpkg -s "$@" >/dev/null 2>&1 && return
  local root=()
  [ "$(id -u)" = 0 ] || root=(sudo)
  "${root[@]}" apt-get update -qq
  "${root[@]}" env DEBIAN_FRONTEND=noninteractive apt-get install -qq -y --no-install-recommends "$@" >/dev/null
}

node_tools() {
  command -v npm >/dev/null || debian nodejs npm
  npm install --silent --no-audit --no-fund --prefix "$tools" "$@"
}

python_tools() {
  if [ ! -x "$tools/python/bin/pip" ]; then
    python3 -c 'import ensurepip' 2>/dev/null || debian python3 python3-venv
    python3 -m venv "$tools/python"
  fi
  pip install --quiet --disable-pip-version-check "$@"
}

# Leaves target/debug/domesday, with the features that the tests use, so that nothing is built twice.
binary() {
  cargo test --locked --no-run --quiet
}
