#!/usr/bin/env bash
# Writes all that follows from the types in apis/: deep copies, CRDs, JSON schemas, clientset, listers, informers and
# the API reference. `make generate` builds the generators first.
set -euo pipefail
cd "$(dirname "$0")/.."

module=$(go list -m)
types=$module/apis/terdut/v1alpha1
out=client/k8s

rm -rf manifests/crds/terdut.ryuvia.com_*.yaml manifests/chart/crds manifests/schemas $out/clientset $out/listers $out/informers
bin/controller-gen object crd paths=./apis/... output:crd:dir=manifests/crds

# YAML 1.1 gives a bare = a type of its own, which PyYAML, and so Ansible, cannot load.
for crd in manifests/crds/*.yaml; do
  sed -E 's/^( *-) =$/\1 "="/' "$crd" >"$crd.new"
  mv "$crd.new" "$crd"
done

# A schedule's serverRef is atomic, and Argo CD takes a default inside an atomic value for drift. Its Go type is shared
# with kinds that need the default, and no marker can take that away from one field.
schedules=manifests/crds/terdut.ryuvia.com_terdutschedules.yaml
sed '/^ *default: default$/d' $schedules >$schedules.new
mv $schedules.new $schedules

# A copy, since Flux drops symbolic links.
cp -R manifests/crds manifests/chart/crds

go run ./hack/schemas manifests/schemas manifests/crds/*.yaml

bin/client-gen --go-header-file /dev/null --input-base "$module/apis" --input terdut/v1alpha1 \
  --clientset-name versioned --fake-clientset=false --output-dir $out/clientset --output-pkg "$module/$out/clientset"
bin/lister-gen --go-header-file /dev/null --output-dir $out/listers --output-pkg "$module/$out/listers" "$types"
bin/informer-gen --go-header-file /dev/null --single-directory --output-dir $out/informers --output-pkg "$module/$out/informers" \
  --versioned-clientset-package "$module/$out/clientset/versioned" --listers-package "$module/$out/listers" "$types"

bin/crd-ref-docs --log-level ERROR --renderer markdown --source-path apis --config hack/reference/config.yaml \
  --templates-dir hack/reference --output-path docs/reference.md
