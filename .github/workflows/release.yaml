# Publishes a tag: the image and the chart to the repository's own registry, and dist/ as a GitHub release.
name: Release

on:
  push:
    tags: ["v[0-9]*"]

permissions:
  contents: read

jobs:
  ci:
    uses: ./.github/workflows/ci.yaml

  publish:
    needs: ci
    runs-on: ubuntu-24.04
    timeout-minutes: 60
    permissions:
      contents: write
      packages: write
    env:
      VERSION: ${{ github.ref_name }}
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: actions/setup-go@v6
        with:
          go-version: "1.26"
          check-latest: true
          cache: false # What is published is built from source alone.
      - name: Build
        # An image's name must be in lower case, and a repository's need not be.
        run: |
          export IMAGE="ghcr.io/${GITHUB_REPOSITORY,,}"
          echo "IMAGE=$IMAGE" >>"$GITHUB_ENV"
          make release
      - name: Push the image and the chart
        env:
          TOKEN: ${{ github.token }}
        run: |
          skopeo login ghcr.io --username "$GITHUB_ACTOR" --password-stdin <<<"$TOKEN"
          skopeo copy --all --preserve-digests "oci:bin/image:$VERSION" "docker://$IMAGE:$VERSION"
          bin/helm registry login ghcr.io --username "$GITHUB_ACTOR" --password-stdin <<<"$TOKEN"
          bin/helm push dist/*.tgz "oci://$IMAGE/charts"
      - name: Create the release
        env:
          GH_TOKEN: ${{ github.token }}
        run: |
          prerelease=false
          if [[ $VERSION = *-* ]]; then prerelease=true; fi
          gh release create "$VERSION" dist/* --verify-tag --generate-notes --prerelease="$prerelease"
