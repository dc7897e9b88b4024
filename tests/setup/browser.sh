#!/bin/sh
# Gets Debian's Chromium, in which the HTML report is tested.
# Without it those tests are skipped. In CI that is a failure.

has() { command -v "$1" >/dev/null 2>&1; }

if ! has chromium && [ "$(id -u)" = 0 ] && has apt-get; then
    echo "Installing Chromium..." >&2
    apt-get -qq -o DPkg::Lock::Timeout=300 update &&
        DEBIAN_FRONTEND=noninteractive apt-get -qq -y -o DPkg::Lock::Timeout=300 \
            --no-install-recommends install chromium >/dev/null
fi
has chromium && exit 0
echo "chromium was not found, so the HTML report's browser tests cannot run. Install the package chromium." >&2
[ "${CI-}" != true ]
