# shellcheck shell=bash
# A kind node for a cluster of one, from the products of debian.sh ($DEBIAN) and control-plane.sh ($CONTROL_PLANE),
# with the files in node/ laid over them. Product: image.tar.
. ./lib.sh

readonly debian=$DEBIAN/root

# reference NAME prints the full name under which kubeadm looks for an image.
reference() { "$CONTROL_PLANE/kubeadm" config images list --kubernetes-version "v$KUBERNETES_VERSION" | grep "/$1:"; }

# stage NAME starts an image's folder with its program. conda-forge's builds need the loader and libc.
stage() {
  copy_programs "$debian" "images/$1" /bin/sh
  install -D -t "images/$1/usr/local/bin" "$CONTROL_PLANE/$1"
}

# add_image NAME ENTRYPOINT stores a staged image in the node, which imports it as it boots.
add_image() {
  pack "images/$1" "$(reference "$1")" \
    "{\"Env\": [\"PATH=/usr/local/bin:/usr/sbin:/bin\"], \"Entrypoint\": $2}" "root/opt/images/$1.tar"
}

cp -a "$debian" root
cp -r node/. root/
chmod +x root/usr/local/bin/boot
install -t root/usr/bin "$CONTROL_PLANE"/kube{adm,ctl,let}
printf 'v%s' "$KUBERNETES_VERSION" >root/kind/version
sed -i "s|@PAUSE_IMAGE@|$(reference pause)|" root/etc/containerd/config.toml
mkdir -p root/opt/images

for name in etcd kube-{apiserver,controller-manager,scheduler}; do
  stage "$name"
  add_image "$name" "[\"$name\"]"
done

stage kube-proxy
extensions=("$debian"/usr/lib/*/xtables/*.so)
copy_programs "$debian" images/kube-proxy /usr/sbin/xtables-nft-multi "${extensions[@]#"$debian"}"
for tool in ip{,6}tables{,-save,-restore}; do ln -s xtables-nft-multi "images/kube-proxy/usr/sbin/$tool"; done
add_image kube-proxy '["kube-proxy"]'

# This CoreDNS is older than some options in kubeadm's Corefile, so the shell drops the arguments that name that file.
stage coredns
cp Corefile images/coredns/
add_image coredns '["sh", "-c", "exec coredns -conf /Corefile"]'

copy_programs "$debian" images/pause /bin/sleep
add_image pause '["sleep", "infinity"]'

chroot root systemctl --quiet enable containerd kubelet
# The node is privileged: these units would act on the host's kernel, devices, disks and terminals.
chroot root systemctl --quiet mask systemd-{sysctl,binfmt,modules-load,udevd,pstore}.service \
  proc-sys-fs-binfmt_misc.automount getty.target {fstrim,e2scrub_all,apt-daily,apt-daily-upgrade}.timer

# A stopped node is never started again, so there is nothing to gain by waiting for it to shut down.
pack root "$IMAGE" \
  '{"Env": ["PATH=/usr/local/bin:/usr/sbin:/usr/bin"], "Entrypoint": ["/usr/local/bin/boot"], "StopSignal": "SIGKILL"}' \
  "$OUT/image.tar"
