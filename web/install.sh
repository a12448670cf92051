#!/bin/sh
# Installs the locked npm packages, unless they are there already.
set -eu
cd "$(dirname "$0")"
if ! cmp -s package-lock.json node_modules/.installed; then
    npm ci --include=dev --loglevel=error >&2
    cp package-lock.json node_modules/.installed
fi
