// Package manual tests what a newcomer reads: the examples, the README and the docs.
package manual
