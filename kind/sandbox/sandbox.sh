#!/usr/bin/env bash
# Runs containers on build machines that are themselves confined, where Docker cannot start a kind node.
# The sandbox is a network namespace with no route out and a Podman store of its own. All calls share both.
#
#   sandbox.sh run COMMAND...              run in the sandbox where one is needed, and as it is elsewhere
#   sandbox.sh run-with-api COMMAND...     the same, and where Docker does not answer, serve its API from Podman
#   sandbox.sh needed                      succeed if this machine needs the sandbox
#   sandbox.sh remove                      remove the sandbox with its containers and images, whatever its state
#
# LAGRIG_SANDBOX=on or off overrides the detection. LAGRIG_SANDBOX_NAME selects a second, separate sandbox.
set -euo pipefail

readonly name=${LAGRIG_SANDBOX_NAME:-lagrig}
readonly netns=/run/netns/$name runtime=/run/$name-sandbox store=/var/lib/$name-sandbox
readonly cap_sys_admin=21 cap_sys_resource=24

die() { echo "sandbox: $1" >&2; exit "${2:-3}"; }
docker_answers() { docker info >/dev/null 2>&1; }
can() { (((0x$(sed -n 's/^CapEff:\s*//p' /proc/self/status) >> $1) & 1)); }

needed() {
  case ${LAGRIG_SANDBOX:-auto} in
    on | inside) true ;;
    off) false ;;
    auto) [[ $EUID -eq 0 && -e /proc/self/status ]] && can $cap_sys_admin && ! can $cap_sys_resource && ! docker_answers ;;
    *) die "LAGRIG_SANDBOX is '$LAGRIG_SANDBOX': use on, off or auto" 2 ;;
  esac
}

# create is safe to repeat. A namespace that cannot be entered means that the machine was restarted or restored, and
# Podman notices that its containers are gone only if its runtime folder is gone too.
create() {
  if ! nsenter --net="$netns" true 2>/dev/null; then
    unmount_all
    rm -rf "$runtime" "$netns"
    ip netns add "$name"
    ip -n "$name" link set lo up
  fi
  mkdir -p "$runtime" "$store" /lib/modules # kind mounts the last, and Podman refuses a missing source.
  [[ -s $runtime/containers.conf ]] || cat >"$runtime/containers.conf" <<CONF
[containers]
default_ulimits = [] # Podman's defaults need CAP_SYS_RESOURCE.
[engine]
cgroup_manager = "cgroupfs"
events_logger = "file"
lock_type = "file" # The default is shared with every other store on the machine.
runtime = "runc"
pull_policy = "never"
tmp_dir = "$runtime/tmp"
[network]
network_backend = "netavark"
network_config_dir = "$store/networks"
CONF
  [[ -s $runtime/storage.conf ]] || cat >"$runtime/storage.conf" <<CONF
[storage]
driver = "overlay"
graphroot = "$store/storage"
runroot = "$runtime/storage"
CONF
}

# unmount_all unmounts the namespace, and whatever containers left mounted.
unmount_all() {
  awk -v netns="$netns" -v runtime="$runtime/" -v store="$store/" \
    '$2 == netns || index($2, runtime) == 1 || index($2, store) == 1 { print $2 }' /proc/mounts | sort -r | xargs -r umount --lazy
}

# enter sets the environment, and the prefix that moves a command into the sandbox.
enter() {
  prefix=(env)
  needed && [[ ${LAGRIG_SANDBOX:-} != inside ]] || return 0
  hash podman ip 2>/dev/null || die "Podman or iproute2 is missing: run 'lagrig kind prepare --install'"
  { flock 9 && create; } 9>"$runtime.lock"
  export LAGRIG_SANDBOX=inside LAGRIG_ENGINE=podman TESTCONTAINERS_HOST_OVERRIDE=127.0.0.1
  export CONTAINERS_CONF=$runtime/containers.conf CONTAINERS_STORAGE_CONF=$runtime/storage.conf
  prefix=(nsenter --net="$netns" --) # "ip netns exec" would remount /sys and hide the cgroup mounts.
}

serve_api() {
  sockets=$(mktemp -d)
  export DOCKER_HOST=unix://$sockets/podman.sock TESTCONTAINERS_RYUK_DISABLED=true
  "${prefix[@]}" podman system service --time=0 "$DOCKER_HOST" &
  server=$!
  trap 'kill "$server"; rm -rf "$sockets"' EXIT
  until [[ -S $sockets/podman.sock ]]; do
    kill -0 "$server" || die "Podman's API service did not start"
    sleep 0.1
  done
}

remove() {
  [[ -e $store || -e $netns ]] || return 0
  if command -v podman >/dev/null; then
    LAGRIG_SANDBOX=on enter
    "${prefix[@]}" podman rm --all --force --volumes --time 0 >/dev/null || echo "sandbox: deleting Podman's files instead" >&2
  fi
  unmount_all
  rm -rf "$store" "$runtime" "$netns"
}

[[ $name =~ ^[a-z0-9-]+$ ]] || die "LAGRIG_SANDBOX_NAME may hold only a-z, 0-9 and -" 2
case ${1:-} in
  needed) needed ;;
  remove) remove ;;
  run)
    enter
    exec "${prefix[@]}" "${@:2}"
    ;;
  run-with-api)
    enter
    docker_answers || serve_api
    "${prefix[@]}" "${@:2}"
    ;;
  *) echo "usage: sandbox.sh run COMMAND... | run-with-api COMMAND... | needed | remove" >&2 && exit 2 ;;
esac
