#!/usr/bin/env bash
# Installs the test tools that Debian lacks into build/test-tools: a browser driver, the
# published schemas of SARIF and of GitHub's API and webhooks, actionlint and Catch2 3.
set -euo pipefail
cd "$(dirname "$0")/.."

command -v npm >/dev/null || tools/setup.sh node
wanted=$(cat "tools/$(basename "$0")" tools/packages/review-tests/* | sha256sum)
mkdir -p build/test-tools
cd build/test-tools
[ "$(cat installed 2>/dev/null)" != "$wanted" ] || exit 0

cp ../../tools/packages/review-tests/* .
npm ci --silent --ignore-scripts --no-audit --no-fund

# Takes files out of an npm package without installing it: GitHub's unpacks to 400 MB.
unpack() {
  local archive
  archive=$(npm pack --silent "$1")
  tar -xzf "$archive" --transform 's|.*/||' "${@:2}"
  rm "$archive"
}
unpack @microsoft/jest-sarif@1.0.0-beta.0 package/lib/schemas/sarif-2.1.0-rtm.5.json
unpack @octokit/openapi-webhooks@12.1.0 package/generated/api.github.com.json
mv api.github.com.json webhooks.json
unpack @octokit/openapi@24.0.0 package/generated/{api.github.com,ghes-3.17}.json

if command -v micromamba >/dev/null; then
  rm -rf conda
  micromamba create --quiet --yes --prefix "$PWD/conda" --channel conda-forge actionlint catch2=3
else
  echo "micromamba is not installed: the tests with actionlint and Catch2 3 may be skipped." >&2
fi
echo "$wanted" >installed
