# shellcheck shell=bash disable=SC2154
# The MCP project's test server and conformance suite.
[[ -x $dir/mcp/node_modules/.bin/conformance ]] ||
  npm install --silent --prefix "$dir/mcp" @modelcontextprotocol/server-everything@2026.8.31 @modelcontextprotocol/conformance@0.1.16
ln -sf "$dir/mcp/node_modules/.bin/mcp-server-everything" "$dir/bin/mcp-server-everything"
ln -sf "$dir/mcp/node_modules/.bin/conformance" "$dir/bin/mcp-conformance"
