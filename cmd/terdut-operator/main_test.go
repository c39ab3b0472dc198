package main

import (
	"log"
	"os"
	"os/exec"
	"strings"
	"testing"

	"github.com/terdut-operator/terdut-operator/client/terdut"
)

func TestWhatNetHTTPLogsIsNotShown(t *testing.T) {
	defer func(args []string) { os.Args = args }(os.Args)
	defer log.SetOutput(os.Stderr)
	var stderr strings.Builder
	log.SetOutput(&stderr)
	os.Args = []string{"terdut-operator", "version"}
	execute()
	log.Print("Unsolicited response received on idle HTTP channel starting with the key")
	if stderr.Len() > 0 {
		t.Errorf("got %q", stderr.String())
	}
}

func TestAProxysRefusalDoesNotBlameTheKey(t *testing.T) {
	advice := new(connection).explain(&terdut.Error{Kind: terdut.Unauthorized, FromProxy: true}).Error()
	if !strings.Contains(advice, "proxy") || strings.Contains(advice, apiKeyVariable) {
		t.Errorf("got %q", advice)
	}
}

// The image has no zone files, and a test cannot hide those of its own machine.
func TestTheProgramCarriesItsTimeZones(t *testing.T) {
	packages, err := exec.CommandContext(t.Context(), "go", "list", "-deps", ".").Output()
	if err != nil || !strings.Contains(string(packages), "\ntime/tzdata\n") {
		t.Errorf("time/tzdata is not linked in (%v)", err)
	}
}
