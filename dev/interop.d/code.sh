# shellcheck shell=bash disable=SC2154
if [[ ! -x $dir/bin/ast-grep ]]; then
  npm install --silent --prefix "$dir/code" @ast-grep/cli@0.51.3
  ln -sf "$dir/code/node_modules/.bin/ast-grep" "$dir/bin/ast-grep"
fi
