// Command pause holds a pod's namespaces open. It replaces Kubernetes's pause image, which the test's node cannot pull.
package main

import (
	"math"
	"time"
)

func main() { time.Sleep(math.MaxInt64) }
