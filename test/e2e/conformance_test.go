package e2e

import (
	"slices"
	"strings"
	"testing"

	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/terdut-operator/terdut-operator/apis/terdut/v1alpha1"
	"github.com/terdut-operator/terdut-operator/internal/faketerdut"
)

// kind is what the conformance tests need to know of a kind. It describes one thing in Terdut, on a stage that has the
// users ada and grace and the team payments.
type kind struct {
	name string
	// manifest asks for that thing, and for its deletion with the object.
	manifest func(w *world, name string) subject
	// teamRef is nil for a kind that belongs to the server.
	teamRef func(subject) *v1alpha1.TeamReference

	// list is the route that shows whether the thing exists.
	list string
	// held words each copy of the thing that Terdut holds, and applied is what it gives for the manifest.
	held    func(faketerdut.State) []string
	applied []string
	// creates and deletes are the writes that it takes, as method and route.
	creates, deletes []string

	// erase removes the thing by hand.
	erase func(*faketerdut.State)
	// plant makes it by hand. It is nil if each object makes its own, so that none can adopt or dispute another's.
	plant func(*faketerdut.State)
	// update is nil if Terdut can only make and delete the thing.
	update   *update
	mismatch mismatch
}

// subject is a manifest, with handles on its spec for use in world.edit.
type subject struct {
	object  client.Object
	suspend *bool
	policy  *v1alpha1.DeletionPolicy
	change  func()
}

type update struct {
	// changed is what Terdut holds after subject.change, and writes are what that, or a repair, takes.
	changed, writes []string
	// tamper alters the thing by hand, and read is the route that shows it.
	tamper func(*faketerdut.State)
	read   string
}

// mismatch is a way for a server to accept the manifest and not keep a field of it.
type mismatch struct {
	field  string
	quirks faketerdut.Quirks
	fault  *faketerdut.Fault
}

func anyKind(kind) bool     { return true }
func inATeam(k kind) bool   { return k.teamRef != nil }
func adoptable(k kind) bool { return k.plant != nil }
func updatable(k kind) bool { return k.update != nil }

// play is one kind on a stage of its own.
type play struct {
	*world
	kind
	subject
	payments *v1alpha1.TerdutTeam
}

// forKinds tells a story once for each kind that it can happen to. The subject is yet to be created.
func forKinds(t *testing.T, canHappen func(kind) bool, story func(*testing.T, *play)) {
	t.Parallel()
	for _, k := range kinds {
		if !canHappen(k) {
			continue
		}
		t.Run(k.name, func(t *testing.T) {
			w := newWorld(t, withUsers("ada", "grace"))
			p := &play{world: w, kind: k, subject: k.manifest(w, "subject")}
			if inATeam(k) {
				p.payments = w.readyTeam("payments")
			}
			story(t, p)
		})
	}
}

// applySubject creates the subject, and expects the usual writes.
func (p *play) applySubject() {
	p.t.Helper()
	p.apply(p.object)
	p.expect(p.applied, p.creates)
}

func (p *play) holds() []string {
	return p.held(p.terdut.Snapshot())
}

// expect checks what Terdut holds now, and takes the writes that led there.
func (p *play) expect(held []string, writes ...[]string) {
	p.t.Helper()
	equal(p.t, "what Terdut holds", p.holds(), held)
	p.terdut.expectRoutes(slices.Concat(writes...)...)
}

// expectStill checks that drift checks come and go, and write nothing.
func (p *play) expectStill(held []string) {
	p.t.Helper()
	p.terdut.awaitChecks(3)
	p.expect(held)
}

// onWrite aims a fault at the first of some writes.
func onWrite(writes []string, fault faketerdut.Fault) faketerdut.Fault {
	fault.Method, fault.Route, _ = strings.Cut(writes[0], " ")
	return fault
}

func finalizerOf(object client.Object) string {
	return "terdut.ryuvia.com/" + strings.ToLower(kindOf(object))
}

// troupe is every kind on one stage, for the stories that are about all of them at once.
type troupe struct {
	*world
	payments *v1alpha1.TerdutTeam
	// subjects are in the order of kinds.
	subjects []client.Object
}

// newTroupe creates neither the team nor the subjects.
func newTroupe(t *testing.T, options ...option) *troupe {
	t.Helper()
	w := newWorld(t, append(options, withUsers("ada", "grace"))...)
	all := &troupe{world: w, payments: w.team("payments")}
	for _, k := range kinds {
		all.subjects = append(all.subjects, k.manifest(w, k.name).object)
	}
	return all
}

func (all *troupe) objects() []client.Object {
	return append([]client.Object{all.payments}, all.subjects...)
}

func (all *troupe) applyAll() {
	all.t.Helper()
	all.apply(all.objects()...)
	all.awaitApplied()
	all.terdut.takeWrites()
}

func (all *troupe) awaitApplied() {
	all.t.Helper()
	for _, k := range kinds {
		awaitEqual(all.t, "the "+k.name+" in Terdut", func() []string { return k.held(all.terdut.Snapshot()) }, k.applied)
	}
	all.awaitReady(all.objects()...)
}

func (all *troupe) expectDeleted(which func(kind) bool) {
	all.t.Helper()
	for _, k := range kinds {
		if which(k) {
			equal(all.t, "the "+k.name+" in Terdut", k.held(all.terdut.Snapshot()), nil)
		}
	}
}

// byHand is the name of everything that someone else made.
const byHand = "by-hand"

// furnish puts one of everything into a team, as someone else would have made it.
func furnish(team *faketerdut.Team, user int64, days ...string) {
	team.Members = append(team.Members, faketerdut.Member{UserID: user, Role: "member"})
	team.Switches = append(team.Switches, faketerdut.Switch{Name: byHand, Matcher: "alertname=Watchdog", TimeoutSeconds: 3600, Severity: "critical"})
	team.Integrations = append(team.Integrations, faketerdut.Integration{Name: byHand})
	for _, date := range days {
		team.Schedule = append(team.Schedule, faketerdut.Shift{Date: date, UserID: user})
	}
}
