# shellcheck shell=bash disable=SC2154
# actionlint checks the example workflows, and has shellcheck check their scripts.
[[ -x $dir/output/bin/actionlint ]] || micromamba create -y -q -p "$dir/output" -c conda-forge actionlint shellcheck
ln -sf "$dir"/output/bin/{actionlint,shellcheck} "$dir/bin/"
