# shellcheck shell=bash
# A Debian system that boots and runs containers. Product: root/.
. ./lib.sh

# shellcheck disable=SC2016 # apt expands the field.
find_mirror() { apt-get indextargets --format '$(REPO_URI)' 'Label: Debian' | sed -n 1p; }
[[ -n $(find_mirror) ]] || apt-get update
mirror=$(find_mirror)

debootstrap --variant=minbase \
  --include=systemd,systemd-sysv,dbus,conntrack,iptables,nftables,iproute2,ethtool,kmod,containerd,runc,containernetworking-plugins \
  bookworm "$OUT/root" "${mirror:-https://deb.debian.org/debian}"
rm -rf "$OUT"/root/{var/cache/apt/*,var/lib/apt/lists/*,usr/share/{doc,locale,man}}
