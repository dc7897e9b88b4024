#!/bin/sh
# Gets tesseract from Debian, for the tests that read scans. Without it they are skipped, which in CI is a failure.

has() { command -v "$1" >/dev/null 2>&1; }

if ! has tesseract && [ "$(id -u)" = 0 ] && has apt-get; then
    apt-get -qq -o DPkg::Lock::Timeout=300 update &&
        DEBIAN_FRONTEND=noninteractive apt-get -qq -y -o DPkg::Lock::Timeout=300 \
            --no-install-recommends install tesseract-ocr >/dev/null
fi

has tesseract && exit 0
echo "ocr: no tesseract, so its tests cannot run. Install the package tesseract-ocr." >&2
[ "${CI-}" != true ]
