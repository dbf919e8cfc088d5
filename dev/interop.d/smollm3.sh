# shellcheck shell=bash disable=SC2154
# A pretrained model that calls tools. It downloads 6 GB, needs 14 GB while it converts, and keeps 2 GB.
model=$dir/smollm3
if [[ ! -f $model/model.gguf ]]; then
  python -m venv "$model/work"
  "$model/work/bin/pip" install -q huggingface_hub
  "$model/work/bin/hf" download HuggingFaceTB/SmolLM3-3B --quiet --local-dir "$model/work/source" \
    --include '*.safetensors' --include '*.json' --include '*.jinja'
  python "$(dirname "$0")/togguf.py" "$model/work/source" "$model/work/bf16.gguf"
  llama-quantize "$model/work/bf16.gguf" "$model/work/q4.gguf" Q4_0 1 >"$model/quantize.log" 2>&1
  # It is moved last, so that an interrupted run leaves no half of a model.
  mv "$model/work/q4.gguf" "$model/model.gguf"
  rm -rf "$model/work"
fi
cp "$(dirname "$0")/interop.d/smollm3.Modelfile" "$model/Modelfile"
