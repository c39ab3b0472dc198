package refs

import (
	"testing"

	"github.com/terdut-operator/terdut-operator/apis/terdut/v1alpha1"
)

func TestWhatAuthorizeRefuses(t *testing.T) {
	const notBound = `NotBound: namespace pay has no TerdutServerBinding that allows team "payments" on server "main"`
	for name, c := range map[string]struct {
		key    string
		change func(*fixture)
		want   string
	}{
		"nothing in the team's namespace": {"pay/a", func(*fixture) {}, ""},
		"nothing in an allowed namespace": {"shop/a", func(*fixture) {}, ""},
		"another namespace":               {"outside/a", func(f *fixture) { f.bind("outside", "main") }, "NotAllowed: TerdutTeam pay/payments does not allow namespace outside"},
		"a missing team":                  {"pay/a", func(f *fixture) { f.remove(f.payments) }, "TeamNotFound: TerdutTeam pay/payments"},
		"a missing server":                {"pay/a", func(f *fixture) { f.remove(f.main) }, `ServerNotFound: TerdutServer "main"`},
		"a binding that is being deleted": {"pay/a", func(f *fixture) { f.update(f.binding, deleting) }, notBound},
		"a binding for other teams":       {"pay/a", func(f *fixture) { f.bind("pay", "main", "search") }, notBound},
		"a binding for another server":    {"pay/a", func(f *fixture) { f.remove(f.binding); f.bind("pay", "staging") }, notBound},
		"a binding that the team lacks":   {"shop/a", func(f *fixture) { f.remove(f.binding); f.bind("shop", "main") }, notBound},
	} {
		t.Run(name, func(t *testing.T) {
			f := newFixture(t)
			c.change(f)
			_, err := f.Authorize(f.backup(c.key))
			f.expect(err, c.want)
		})
	}
}

func TestAUserNeedsAServerButNoBinding(t *testing.T) {
	f := newFixture(t)
	_, err := f.Authorize(f.ada("ada"))
	f.expect(err, "")
	f.remove(f.main)
	_, err = f.Authorize(f.ada("ada"))
	f.expect(err, "ServerNotFound")
}

func TestTheShardFollowsTheSpecUnlessOnlyTheStatusCanTell(t *testing.T) {
	const standard = v1alpha1.DefaultControllerName
	on := func(server string) edit {
		return func(o Object) { o.Managed.Remote = &v1alpha1.Remote{Server: server, ControllerName: "recorded"} }
	}
	for name, c := range map[string]struct {
		edits              []edit
		server, controller string
	}{
		"new":                        {nil, "main", standard},
		"applied elsewhere":          {[]edit{on("staging")}, "main", standard},
		"deleted, applied elsewhere": {[]edit{on("staging"), deleting}, "staging", "canary"},
		"deleted, its server gone":   {[]edit{on("gone"), deleting}, "gone", "recorded"},
		"its team gone":              {[]edit{on("staging"), inTeam("gone")}, "staging", "canary"},
		"leading nowhere":            {[]edit{inTeam("gone")}, "", standard},
	} {
		f := newFixture(t)
		f.add("staging", &v1alpha1.TerdutServer{Spec: v1alpha1.TerdutServerSpec{ControllerName: "canary"}})
		if server, controller := f.ShardOf(f.backup("pay/a", c.edits...)); server != c.server || controller != c.controller {
			t.Errorf("%s: got %q and %q", name, server, controller)
		}
	}
}
