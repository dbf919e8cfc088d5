# shellcheck shell=bash disable=SC2154
# Harbor, which runs the adapter in examples/harbor. It needs Python 3.12 or later.
if [[ ! -x $dir/harbor/bin/harbor ]]; then
  micromamba create -y -q -p "$dir/harbor" -c conda-forge python=3.13 pip
  "$dir/harbor/bin/pip" install -q harbor==0.26.0
fi
ln -sf "$dir/harbor/bin/harbor" "$dir/bin/harbor"
