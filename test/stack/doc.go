// Package stack tests the whole chain from a manifest to a page, with prometheus-operator, Prometheus and Alertmanager
// as local processes and the fake Terdut. Its test has the build tag stack, and `make test-stack` runs it.
package stack
