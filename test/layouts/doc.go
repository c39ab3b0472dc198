// Package layouts runs the built `terdut-operator plan` on pull requests in real Git repositories, with the real
// renderers. The tests that need Helm or Flux have the build tag renderers.
package layouts
