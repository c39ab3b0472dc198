//go:build profile

package main

import (
	"errors"
	"log"
	"os"
	"os/signal"
	"runtime"
	"runtime/pprof"
	"syscall"
)

// The benchmark's -profile builds this file in. The program then profiles itself from its start until SIGUSR1, leaves
// $PROFILE_PREFIX.cpu.prof and $PROFILE_PREFIX.heap.prof, and exits while its caches are still full.
func init() {
	heapSampleRate = 64 << 10
	stderr := log.New(os.Stderr, "", log.LstdFlags) // The standard logger is silenced.
	prefix := os.Getenv("PROFILE_PREFIX")
	cpu, cpuErr := os.Create(prefix + ".cpu.prof")
	heap, heapErr := os.Create(prefix + ".heap.prof")
	if err := errors.Join(cpuErr, heapErr, pprof.StartCPUProfile(cpu)); err != nil {
		stderr.Fatal(err)
	}
	finish := make(chan os.Signal, 1)
	signal.Notify(finish, syscall.SIGUSR1)
	go func() {
		<-finish
		pprof.StopCPUProfile()
		runtime.GC() // A heap profile shows the heap as of the last collection.
		if err := errors.Join(pprof.WriteHeapProfile(heap), heap.Close(), cpu.Close()); err != nil {
			stderr.Fatal(err)
		}
		os.Exit(0)
	}()
}
