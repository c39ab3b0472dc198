package main

import (
	"log"
	"os"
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
