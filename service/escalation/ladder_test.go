package escalation

import (
	"testing"

	"github.com/terdut-operator/terdut-operator/client/terdut"
)

// A status keeps its digest over an upgrade. Change the code, never the values.
func TestTheDigestOfALadderNeverChanges(t *testing.T) {
	onCall := terdut.Target{Kind: terdut.TargetOnCall}
	user := func(id int64) terdut.Target { return terdut.Target{Kind: terdut.TargetUser, UserID: id} }
	for name, c := range map[string]struct {
		ladder terdut.Escalation
		want   string
	}{
		"several targets": {terdut.Escalation{RepeatCount: 2, FallbackTopic: "pages", Levels: []terdut.Level{
			{TimeoutSeconds: 300, Targets: []terdut.Target{user(10), onCall, user(2), user(10)}},
			{TimeoutSeconds: 600, Targets: []terdut.Target{user(1)}},
		}}, "f92167eeacfe4ded"},
		"one target": {terdut.Escalation{Levels: []terdut.Level{{TimeoutSeconds: 300, Targets: []terdut.Target{onCall}}}}, "d9c74204da261461"},
		"no target":  {terdut.Escalation{Levels: []terdut.Level{{TimeoutSeconds: 300}}}, "3817212968ebc9d4"},
		"no level":   {terdut.Escalation{}, "980ffbd2d1a560ef"},
	} {
		if got := digest(c.ladder); got != c.want {
			t.Errorf("%s: got %s, want %s", name, got, c.want)
		}
	}
}
