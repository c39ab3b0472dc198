package prove

import (
	"fmt"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// Where each team has its own API key, several TerdutServers lead to one Terdut, and so share its users.
func TestAUserIsFoundAtOnceThroughAnotherServerWithTheSameEndpoint(t *testing.T) {
	inMemory(t, func(t *testing.T) {
		r, _ := runInMemory(t, story{given: all(ops)})
		r.prepare()
		r.start(0)
		levels := func() int { return len(r.terdut.Snapshot().Team("ops").Escalation.Levels) }
		r.put(object("TerdutServer", "", "other",
			fmt.Sprintf("endpoint: 'http://%s.invalid', apiKeySecretRef: {name: terdut}", r.place.name)))
		r.put(object(kindRule, r.namespace("a"), "ladder",
			"teamRef: {name: ops}, levels: [{timeout: 5m, targets: [{type: User, username: joiner}]}]"))
		time.Sleep(time.Minute)
		require.Zero(t, levels())

		r.put(object(kindUser, "", "joiner", "serverRef: {name: other}, email: joiner@example.com, ntfyTopic: joiner"))
		time.Sleep(time.Minute)
		assert.Equal(t, 1, levels())
	})
}
