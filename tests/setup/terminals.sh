#!/bin/sh
# Gets the real programs that tests/branches runs against: zellij from conda-forge, and the rest from Debian.
# What it cannot get, it names; those tests are then skipped. In CI that is a failure.

cd "$(dirname "$0")/../.." || exit 1
missing=

has() { command -v "$1" >/dev/null 2>&1; }
has_sshd() { has sshd || [ -x /usr/sbin/sshd ]; }
has_zellij() { [ -x .tools/zellij/bin/zellij ] || has zellij; }
lacks() {
    missing=yes
    echo "terminals: no $1, so its tests cannot run. $2" >&2
}

packages=
has tmux || packages="$packages tmux"
has git-crypt || packages="$packages git-crypt"
has ps || packages="$packages procps"
has lsof || packages="$packages lsof"
has ssh || packages="$packages openssh-client"
has_sshd || packages="$packages openssh-server"
if [ -n "$packages" ] && [ "$(id -u)" = 0 ] && has apt-get; then
    # shellcheck disable=SC2086
    apt-get -qq -o DPkg::Lock::Timeout=300 update &&
        DEBIAN_FRONTEND=noninteractive apt-get -qq -y -o DPkg::Lock::Timeout=300 \
            --no-install-recommends install $packages >/dev/null
fi
# Run by root, sshd needs this folder, which only its own service would make.
if has_sshd && [ "$(id -u)" = 0 ] && [ -d /run ]; then
    mkdir -p /run/sshd
fi

if ! has_zellij && has micromamba; then
    micromamba create --yes --quiet --prefix "$PWD/.tools/zellij" --channel conda-forge zellij=0.43.1
fi

has tmux || lacks tmux "Install the package tmux."
{ has ssh && has_sshd; } || lacks "ssh or sshd" "Install openssh-client and openssh-server."
has git-crypt || lacks git-crypt "Install the package git-crypt."
{ has ps && has lsof; } || lacks "ps or lsof" "Install procps and lsof."
has_zellij || lacks zellij "Install zellij, or micromamba and run this again."

[ -z "$missing" ] || [ "${CI-}" != true ]
