#!/usr/bin/env bash
# Installs the Debian packages that the live tests drive. Each lab's own script installs the rest.
set -euo pipefail

missing=()
for package in chromium fonts-dejavu-core gdb gcc libc6-dev openssh-client openssh-server git curl procps snakemake zstd xz-utils; do
  dpkg -s "$package" >/dev/null 2>&1 || missing+=("$package")
done
if ((${#missing[@]} > 0)); then
  apt-get update -qq
  DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends "${missing[@]}" >/dev/null
fi
