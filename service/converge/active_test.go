package converge

import (
	"net/http"
	"testing"
	"time"

	"github.com/terdut-operator/terdut-operator/apis/terdut/v1alpha1"
	"github.com/terdut-operator/terdut-operator/client/terdut"
)

func TestAVerdictOutlastsOnlyAFailedReadAndOnlyForAFewIntervals(t *testing.T) {
	failedRead := &terdut.Error{Kind: terdut.Failed, Method: http.MethodGet}
	for name, c := range map[string]struct {
		err        error
		generation int64
		after      time.Duration
		stands     bool
	}{
		"a failed read":          {failedRead, 1, 3 * time.Minute, true},
		"a server that is down":  {Errorf(v1alpha1.ReasonServerNotReady, "down"), 1, time.Minute, true},
		"a failure that lasts":   {failedRead, 1, 4 * time.Minute, false},
		"an edit meanwhile":      {failedRead, 2, time.Minute, false},
		"a failed write":         {&terdut.Error{Kind: terdut.Failed, Method: http.MethodPost}, 1, time.Minute, false},
		"a team that is no more": {Errorf(v1alpha1.ReasonTeamNotReady, "gone"), 1, time.Minute, false},
	} {
		var verdict LastActive
		start := time.Now()
		verdict.Update(Active("fed"), nil, 1, start, time.Minute)
		if got := verdict.Update(nil, c.err, c.generation, start.Add(c.after), time.Minute); (got != nil) != c.stands {
			t.Errorf("after %s, Active is %+v", name, got)
		}
	}
}
