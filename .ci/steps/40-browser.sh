# The page: its scripts' lints and types, and its tests in Chromium.
source "$(dirname "$0")/../tools.sh"
command -v chromium >/dev/null || debian chromium
command -v npm >/dev/null || debian nodejs npm
binary

cd tests/browser
npm ci --silent --no-audit --no-fund
(cd ../.. && tests/browser/node_modules/.bin/biome ci --error-on-warnings)
npx tsc
node --test
