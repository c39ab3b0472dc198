// Package flux applies the examples and teams' manifests with Flux's kustomize-controller, which runs as a local
// process. Its test has the build tag flux, and `make test-flux` runs it.
package flux
