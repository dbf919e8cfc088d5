# shellcheck shell=bash disable=SC2154
[[ -x $dir/bin/gopls ]] || GOBIN=$dir/bin go install golang.org/x/tools/gopls@v0.23.0
if [[ ! -x $dir/bin/typescript-language-server ]]; then
  # TypeScript 7 has no tsserver for it to drive.
  npm install --silent --prefix "$dir/lsp" typescript-language-server@6.1.0 typescript@6.0.3
  ln -sf "$dir/lsp/node_modules/.bin/"{typescript-language-server,tsc} "$dir/bin/"
fi
if [[ ! -x $dir/bin/pyright-langserver ]]; then
  npm install --silent --prefix "$dir/lsp" pyright@1.1.414
  ln -sf "$dir/lsp/node_modules/.bin/pyright-langserver" "$dir/bin/"
fi
# conda-forge has no rust-analyzer. The toolchain stays off PATH: its test finds it beside the link.
if [[ ! -x $dir/bin/rust-analyzer ]]; then
  command -v rustup >/dev/null || { echo "make interop needs rustup on PATH" >&2; exit 1; }
  RUSTUP_HOME=$dir/rustup rustup toolchain install 1.95.0 --profile minimal -c rust-analyzer,rust-src --no-self-update
  ln -sf "$(RUSTUP_HOME=$dir/rustup rustup which --toolchain 1.95.0 rust-analyzer)" "$dir/bin/"
fi
