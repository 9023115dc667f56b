# The commands of docs/api.md as they are written, against a real server; then grpcurl and the bot over pinned TLS.
source "$(dirname "$0")/../tools.sh"
command -v jq >/dev/null && command -v openssl >/dev/null || debian jq openssl
python_tools mypy types-grpcio types-protobuf -r examples/bot/requirements.txt
export PATH=$PWD/target/debug:$PATH:$tools/grpcurl/bin
if ! command -v grpcurl >/dev/null; then
  command -v micromamba >/dev/null || { echo "install grpcurl, or micromamba to fetch it" >&2; exit 1; }
  micromamba create --quiet --yes --prefix "$tools/grpcurl" --channel conda-forge grpcurl
fi
binary

work=$(mktemp -d)
trap 'kill "${server_id-}" 2>/dev/null; wait; rm -rf "$work"' EXIT
cp -r --parents examples/bot/*.* proto "$work"
rm -f "$work/examples/bot/seat.json"
awk '/^```$/ { on = 0 } on; /^```sh$/ { on = 1 }' docs/api.md >"$work/api.sh"
cd "$work"
export DOMESDAY_HOME=$work/home

serve() {
  exec 3< <(exec domesday serve --listen 127.0.0.1:0 --log warn "$@")
  server_id=$!
  read -r _ _ url <&3
}

serve
bash -euo pipefail api.sh >said
for expected in '"SERVING"' '"dice": "server dice"' '^checked here: \[[1-6], [1-6]' '^#9 Bot: cast Morwen'; do
  grep -q "$expected" said || { cat said; echo "docs/api.md did not show $expected" >&2; exit 1; }
done
kill "$server_id"
wait "$server_id"

serve --self-signed
cd examples/bot
openssl x509 -in "$DOMESDAY_HOME/server/tls.pem.secret" -out server.pem
grpcurl -cacert server.pem -authority localhost "${url#https://}" grpc.health.v1.Health/Check | grep '"SERVING"'
python bot.py --seat tls.json join "$(domesday invite Bot | tail -n 1)"
# A Mishap may have left Morwen unable to cast.
domesday character create Osric --system demons --spell "Grave Light" --owner Bot >/dev/null
python bot.py --seat tls.json cast Osric "Grave Light" | grep '^checked here'
domesday verify
python -m unittest --quiet
mypy --allow-untyped-calls bot.py fair.py
