# shellcheck shell=bash disable=SC2154
# Toolchains for work in the sandbox. They are not on PATH, since the tests lay them out in a home.
[[ -x $dir/toolchains/bin/mvn ]] ||
  micromamba create -y -q -p "$dir/toolchains" -c conda-forge uv pre-commit git-lfs pip rust maven
[[ -x $dir/web/node_modules/.bin/vite ]] || npm install --silent --prefix "$dir/web" pnpm@10 vite@7
# The system's JDK trusts the system's certificates, which conda-forge's does not.
command -v javac >/dev/null || { echo "make interop needs a JDK on PATH" >&2; exit 1; }
# Maven's plug-ins are downloads too. The tests' registry serves what one build fetches.
if [[ ! -f $dir/maven-project/target/app-1.jar ]]; then
  mkdir -p "$dir/maven-project"
  cp -r "$(dirname "$0")/interop.d/maven/." "$dir/maven-project"
  "$dir/toolchains/bin/mvn" -B -q -f "$dir/maven-project" \
    -Dmaven.repo.local="$dir/maven-repository" package
fi
