// Package schemas gives the same manifests to a real API server and to the code with which `plan` reads them, and
// requires the same answer from both. It fails if a CRD has a CEL rule that no manifest made both of them refuse. It
// has only tests.
package schemas
