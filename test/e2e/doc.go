// Package e2e tests the built operator from outside: under the shipped ServiceAccount, against a real kube-apiserver
// and the fake Terdut.
//
// The tests share one cluster. Each has a world of its own in it: a namespace, a fake Terdut, and an operator process
// whose controller name keeps it to that world. The conformance tests run the guarantees that every kind gives over
// the fixtures in kinds_test.go.
package e2e
