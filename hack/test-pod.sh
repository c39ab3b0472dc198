#!/usr/bin/env bash
# Runs test/pod on the image in bin/, for `make test-pod`. The node runs under ids that may not be able to read the
# checkout or the home directory, so all that it needs is first copied to a directory that anyone can read.
#
#	test-pod.sh IMAGE VERSION
set -euo pipefail
cd "$(dirname "$0")/.."
PATH=$PATH:/usr/sbin:/sbin

fail() {
  echo "test-pod: $*" >&2
  exit 1
}

[ "$(uname)" = Linux ] || fail "a kubelet needs Linux"
kubernetes=$(hack/sandbox-binaries.sh)
[ -x "$kubernetes/kubelet" ] || fail "$kubernetes has no kubelet; install micromamba, and unset KUBEBUILDER_ASSETS"

stage=$(mktemp -d /tmp/terdut-pod.XXXXXX)
trap 'rm -rf "$stage"' EXIT
mkdir "$stage/bin"
cp "$kubernetes"/{etcd,kube-apiserver,kube-controller-manager,kube-scheduler,kubelet,kubectl} bin/helm "$stage/bin"
for program in containerd containerd-shim-runc-v2 ctr runc ip openssl bridge host-local loopback; do
  # iproute2 has a program named bridge too, so the CNI plugins have a path of their own.
  case $program in
  bridge | host-local | loopback) search=${CNI_PATH:-/usr/lib/cni:/opt/cni/bin} ;;
  *) search=$PATH ;;
  esac
  found=$(PATH=$search command -v "$program") ||
    fail "$program is not in $search; on Debian, install containerd, runc, containernetworking-plugins, iproute2 and openssl"
  cp "$found" "$stage/bin"
done

arch=$(go env GOHOSTARCH)
cp -RL manifests/chart test/pod/node.sh "$stage"
cp "bin/image-$arch.tar" "$stage/docker.tar"
tar -cf "$stage/oci.tar" -C bin/image .
go -C test build -o "$stage/bin/pause" ./pod/pause
go -C hack/image run . -name pause -output "$stage/pause" "$arch=$stage/bin/pause"
mv "$stage/pause-$arch.tar" "$stage/pause.tar"
go -C test test -c -vet=off -tags pod -o "$stage/pod.test" ./pod
chmod -R a+rX "$stage"

# Only root may map a whole range of ids.
as_root=(env)
[ "$(id -u)" = 0 ] || as_root=(sudo)
cd "$stage"
"${as_root[@]}" ./pod.test -test.v -test.timeout 30m -image "$1" -tag "$2"
