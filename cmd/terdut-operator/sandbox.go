//go:build sandbox

package main

import (
	"os"
	"time"
)

// Only the binary that the tests build reads this variable. Without it, hundreds of their deletions would each wait 10 s.
func init() { successorWait, _ = time.ParseDuration(os.Getenv("SANDBOX_SUCCESSOR_WAIT")) }
