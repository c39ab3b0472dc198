// Package chaos edits manifests at random while the operator, the API server and the fake Terdut fail, and then compares
// the fake Terdut with a model of the manifests that shares no code with the operator. It has only tests.
//
// Where the operator admits a limit, the generator or the model keeps to it under a comment that starts with "Limit:".
package chaos
