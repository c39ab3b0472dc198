package main

import (
	"errors"
	"strings"
	"testing"
)

func TestNothingIsLoggedAfterTheCauseOfTheExit(t *testing.T) {
	for format, want := range map[string]string{
		"text": "Error: lost the lease\n",
		"json": `{"level":"error","msg":"lost the lease",`,
	} {
		log, err := newLogger("info", format)
		if err != nil {
			t.Fatal(err)
		}
		var out strings.Builder
		log.SetOutput(&out)

		reportExit(log, errors.New("lost the lease"))
		log.Info("watch ended with error")

		if got := out.String(); !strings.HasPrefix(got, want) || strings.Count(got, "\n") != 1 {
			t.Errorf("as %s, want only a line that starts with %q, got:\n%s", format, want, got)
		}
	}
}
