# shellcheck shell=bash
# The programs of a Kubernetes control plane, from conda-forge and Go modules. Products: one file for each, which is
# also the layout that controller-runtime's envtest expects.
. ./lib.sh

conda=kubernetes-$KUBERNETES_VERSION
once "$conda" micromamba create --quiet --yes --prefix "$DOWNLOADS/$conda" --override-channels --channel conda-forge \
  "kubernetes-server=$KUBERNETES_VERSION" "kubernetes-client=$KUBERNETES_VERSION" coredns=1.8.4 &
download=$!

use_module etcd # The packaged etcd, 3.4, is too old for this Kubernetes.
go build -ldflags='-s -w' -o "$OUT/etcd" tool

wait "$download"
cp "$DOWNLOADS/$conda"/bin/{coredns,kube{adm,ctl,let},kube-{apiserver,controller-manager,proxy,scheduler}} "$OUT"
