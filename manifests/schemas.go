// Package manifests gives the commands the generated schemas, so that they keep no copy of a default or a limit.
package manifests

import "embed"

// Schemas has a JSON schema for each kind, under schemas/.
//
//go:embed schemas/*.json
var Schemas embed.FS
