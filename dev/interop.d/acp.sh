# shellcheck shell=bash disable=SC2154
# A client of the Agent Client Protocol.
[[ -x $dir/acp/node_modules/.bin/acpx ]] || npm install --silent --prefix "$dir/acp" acpx@0.19.1
ln -sf "$dir/acp/node_modules/.bin/acpx" "$dir/bin/acpx"
