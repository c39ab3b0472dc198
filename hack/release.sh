#!/usr/bin/env bash
# Packs the binaries and the image in bin/, with the chart and the manifests, into dist/, for `make release`.
#
#	release.sh IMAGE VERSION OS/ARCH...
set -euo pipefail
cd "$(dirname "$0")/.."
image=$1 version=$2
shift 2

# Nothing may depend on who runs this, or when.
export LC_ALL=C SOURCE_DATE_EPOCH=0
umask 022
tar=$(command -v gtar || echo tar)
if [[ $("$tar" --version) != *GNU* ]]; then
  echo "release: reproducible archives need GNU tar, as tar or gtar" >&2
  exit 1
fi
archive() {
  "$tar" --create --file - --format ustar --sort name --mtime @0 --owner 0 --group 0 --numeric-owner --mode a=rX,u+w "$@"
}

work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
out=$work/dist
mkdir "$out"
prefix=$out/terdut-operator_$version

for platform in "$@"; do
  archive -C "bin/$platform" terdut-operator | gzip -n >"${prefix}_${platform/\//_}.tar.gz"
  if [[ $platform = linux/* ]]; then
    cp "bin/image-${platform#*/}.tar" "${prefix}_docker_${platform#*/}.tar"
  fi
done
archive -C bin/image blobs index.json oci-layout >"${prefix}_oci.tar"

# The chart and install.yaml both default to this release's image.
cp -RL manifests "$work"
sed -e "s|^  repository: terdut-operator\$|  repository: $image|" -e '/^# No image is published/d' \
  manifests/chart/values.yaml >"$work/manifests/chart/values.yaml"
bin/helm package "$work/manifests/chart" --version "${version#v}" --app-version "$version" --destination "$out" >/dev/null

cat >"$work/kustomization.yaml" <<YAML
resources: [manifests]
images: [{name: terdut-operator, newName: "$image", newTag: "$version"}]
YAML
kubernetes=$(hack/sandbox-binaries.sh)
{
  echo "# terdut-operator $version. Do not uninstall with \`kubectl delete -f\` on this file: the CRDs would wait for finalizers"
  echo "# that no operator is left to remove. See docs/install.md."
  # kustomize writes a bare =, which YAML 1.1 parsers refuse.
  "$kubernetes/kubectl" kustomize "$work" | sed -E 's/^( *(-|default:)) =$/\1 "="/'
} >"$out/install.yaml"

# A change to the chart's values could make either substitution miss.
for rendered in "$(bin/helm template "$out"/*.tgz)" "$(cat "$out/install.yaml")"; do
  if [[ $rendered != *"$image:$version"* ]]; then
    echo "release: the chart or install.yaml does not name the image $image:$version" >&2
    exit 1
  fi
done

(cd "$out" && shasum -a 256 -- *) >"$work/checksums.txt"
mv "$work/checksums.txt" "$out"
rm -rf dist
mv "$out" dist
cat dist/checksums.txt
