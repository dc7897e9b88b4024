#!/bin/sh
# Gets the pinned Claude Code that the tests drive with a scripted model. It needs no login.
# Without it those tests are skipped. In CI that is a failure.
set -u
cd "$(dirname "$0")/../.." || exit 1

version=2.1.358
package=.tools/host/node_modules/@anthropic-ai/claude-code

grep -qs "\"version\": \"$version\"" "$package/package.json" && [ -x .tools/host/node_modules/.bin/claude ] && exit 0

if command -v npm >/dev/null 2>&1; then
    echo "Installing Claude Code $version in .tools/host..." >&2
    mkdir -p .tools/host &&
        npm install --prefix .tools/host --no-save --no-package-lock --no-audit --no-fund --loglevel error \
            "@anthropic-ai/claude-code@$version" >&2 && exit 0
    echo "npm could not install Claude Code $version, so the tests that drive it cannot run." >&2
else
    echo "npm was not found, so the tests that drive Claude Code cannot run. Install Node.js to get it." >&2
fi
[ "${CI-}" != true ]
