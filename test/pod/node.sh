#!/usr/bin/env bash
# Starts a one-node cluster and runs the given command beside it. TestMain starts this as the first process of new
# namespaces, so every mount, address and process below ends with it. Nothing here waits; the test does.
set -euo pipefail
[ $$ = 1 ] || { echo "node.sh is only for new namespaces; run make test-pod" >&2; exit 1; }

bin=$PWD/bin
export PATH=$bin:/usr/sbin:/usr/bin:/sbin:/bin HOME=/run/node KUBECONFIG=/run/node/kubeconfig

mount -t proc proc /proc
for dir in /run /var/lib /var/log; do mount -t tmpfs -o mode=755 tmpfs $dir; done
mount --make-rshared /
mkdir "$HOME"

# With the API server itself at the address of the Service "kubernetes", pods need no kube-proxy.
api=10.96.0.1
ip link set lo up
ip address add $api/32 dev lo

# The key of the API server's self-signed certificate also signs the ServiceAccounts' tokens.
certificate=$HOME/apiserver.crt key=$HOME/apiserver.key
echo admin,admin,admin,system:masters >"$HOME/tokens.csv"
cat >"$KUBECONFIG" <<YAML
apiVersion: v1
kind: Config
clusters: [{name: node, cluster: {server: "https://$api", certificate-authority: $certificate}}]
users: [{name: admin, user: {token: admin}}]
contexts: [{name: node, context: {cluster: node, user: admin}}]
current-context: node
YAML
chmod 600 "$KUBECONFIG"
openssl req -x509 -newkey rsa:2048 -nodes -subj /CN=kubernetes -addext subjectAltName=IP:$api \
  -keyout "$key" -out "$certificate" 2>/var/log/openssl.log

# A user namespace may not manage cgroups or AppArmor, or lower an OOM score.
cat >"$HOME/containerd.toml" <<TOML
version = 2
[plugins."io.containerd.grpc.v1.cri"]
sandbox_image = "pause:dev"
disable_cgroup = true
disable_apparmor = true
restrict_oom_score_adj = true
containerd.snapshotter = "native"
cni = {bin_dir = "$bin", conf_dir = "$HOME"}
TOML
cat >"$HOME/pods.conflist" <<JSON
{"cniVersion": "1.0.0", "name": "pods", "plugins": [{
  "type": "bridge", "isDefaultGateway": true, "ipam": {"type": "host-local", "subnet": "10.244.0.0/24"}
}]}
JSON
cat >"$HOME/kubelet.yaml" <<YAML
apiVersion: kubelet.config.k8s.io/v1beta1
kind: KubeletConfiguration
featureGates: {KubeletInUserNamespace: true}
cgroupsPerQOS: false
enforceNodeAllocatable: []
localStorageCapacityIsolation: false
failSwapOn: false
makeIPTablesUtilChains: false
resolvConf: ""
# How full the host is must not evict a pod or collect an image.
evictionHard: {memory.available: "0%"}
imageGCHighThresholdPercent: 100
YAML

# start runs a daemon, and runs it again if it exits, as some do while what they depend on is still starting.
start() {
  while true; do
    "$@" || echo "$1 exited with status $?"
    sleep 2
  done >"/var/log/$1.log" 2>&1 &
}

start etcd --data-dir /var/lib/etcd
start containerd --config "$HOME/containerd.toml"
# No controller watches the node's health, so a busy machine cannot make it lose its pods. Nor would any remove a taint.
start kube-apiserver --etcd-servers http://127.0.0.1:2379 --advertise-address $api --secure-port 443 \
  --service-cluster-ip-range 10.96.0.0/24 --tls-cert-file "$certificate" --tls-private-key-file "$key" \
  --token-auth-file "$HOME/tokens.csv" --authorization-mode RBAC --disable-admission-plugins TaintNodesByCondition \
  --service-account-issuer https://$api --service-account-key-file "$key" --service-account-signing-key-file "$key"
start kube-controller-manager --kubeconfig "$KUBECONFIG" --leader-elect=false --secure-port 0 --root-ca-file "$certificate" \
  --controllers deployment,replicaset,disruption,garbagecollector,clusterrole-aggregation,root-ca-cert-publisher
start kube-scheduler --kubeconfig "$KUBECONFIG" --leader-elect=false --secure-port 0
start kubelet --kubeconfig "$KUBECONFIG" --config "$HOME/kubelet.yaml" --hostname-override node --node-ip $api

"$@"
