# shellcheck shell=bash disable=SC2154
# A gateway that translates between the APIs.
if [[ ! -x $dir/bin/litellm ]]; then
  python -m venv "$dir/litellm"
  "$dir/litellm/bin/pip" install -q 'litellm[proxy]==1.108.22'
  ln -sf "$dir/litellm/bin/litellm" "$dir/bin/litellm"
fi
