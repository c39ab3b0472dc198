// Package plan shows what some files would do to on-call. It lets the operator's own code bring a Terdut in memory to
// the old files and then to the new ones, and reports the difference. It has no account of its own of what the
// operator does.
package plan

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"
	"time"

	"github.com/terdut-operator/terdut-operator/client/terdut"
	"github.com/terdut-operator/terdut-operator/internal/simulate"
	"github.com/terdut-operator/terdut-operator/internal/tools/manifest"
	"github.com/terdut-operator/terdut-operator/service/inventory"
)

// Input is what a plan is made from.
type Input struct {
	New *manifest.Set
	// Old is nil if there is no earlier version.
	Old *manifest.Set
	// Terdut, if set, is read for the state to start from. It is sent nothing but GET.
	Terdut *terdut.Client
	Now    time.Time
	// DefaultNamespace is the namespace that was given to the objects that have none.
	DefaultNamespace string

	// Unknowns are the possible losses that were found while the files were loaded.
	Unknowns []Unknown
	// Allowed has the ids of the losses that are meant, and AllowDestroy allows every loss.
	Allowed      []string
	AllowDestroy bool
}

// Unknown is something that could not be read, and so may hide a loss. It blocks the plan unless its ID is allowed.
type Unknown struct {
	// ID is a path such as unread/on-call/team.yaml. The plan escapes any character that is unsafe to paste.
	ID      string
	Message string
}

// planner holds one plan while it is made.
type planner struct {
	Input
	report *Report
	// was and is are the objects that the cluster holds before and after.
	was, is version
	servers *servers
	cluster *cluster
	// assumedUsers has the names that are no TerdutUser, and are taken to exist.
	assumedUsers usernames
	// alerts is what Terdut has received, or nil if that is not known.
	alerts *inventory.Alerts
}

// Make works the plan out. An error means that it could not; what is wrong with the files is in the report.
func Make(ctx context.Context, in Input) (*Report, error) {
	ctx, done := context.WithCancel(ctx)
	defer done()
	p, err := newPlanner(in)
	if err != nil {
		return nil, err
	}
	if err := p.prepare(ctx); err != nil {
		return nil, err
	}
	before, after, err := p.rehearse(ctx)
	if err != nil {
		return nil, err
	}

	p.compareResources(before, after)
	p.compareDays(before, after)
	p.comparePaging(before, after)
	p.reviewRotations(before, after)
	p.reviewSources(before, after)
	p.reviewServers()
	p.reviewTerdut(before, after)
	p.compareProblems(before, after)
	p.report.sort()
	p.judge()
	return p.report, nil
}

func newPlanner(in Input) (*planner, error) {
	old := cmp.Or(in.Old, &manifest.Set{})
	if unrendered := slices.Concat(in.New.Unrendered, old.Unrendered); len(unrendered) > 0 {
		return nil, errors.New(strings.Join(unrendered, "\n"))
	}
	p := &planner{Input: in, report: newReport(), was: versionOf(old, version{})}
	p.is = versionOf(in.New, p.was)
	skipped := slices.Concat(in.New.Skipped, old.Skipped)
	if !slices.ContainsFunc(slices.Concat(in.New.Objects, old.Objects), func(obj *manifest.Object) bool { return obj.Kind != manifest.KindNamespace }) {
		return nil, errors.New(strings.Join(append([]string{"found none of the operator's objects in the files"}, skipped...), "\nSkipped "))
	}
	p.report.unread(skipped...)
	p.report.NotChecked = append(p.report.NotChecked, "Secrets", "Prometheus's selectors", "the operator's rights", "CEL rules that only the API server applies")

	// The clock must not pass midnight, or every rotation would gain a day.
	p.Now = p.Now.UTC()
	if latest := p.today().Add(24*time.Hour - simulate.LongestRun - time.Minute); p.Now.After(latest) {
		p.Now = latest
	}
	return p, nil
}

func (p *planner) today() time.Time { return p.Now.Truncate(24 * time.Hour) }

// prepare makes Terdut and the cluster, with what the files take for granted.
func (p *planner) prepare(ctx context.Context) (err error) {
	p.assumeServers()
	p.assumeBindings()
	p.servers = newServers(p.was, p.is)
	if p.cluster, err = newCluster(ctx, p.servers, p.Now); err != nil {
		return err
	}
	if p.Terdut == nil {
		p.report.NotChecked = append(p.report.NotChecked, "what Terdut holds beside the files")
	} else if err := p.readTerdut(ctx); err != nil {
		return err
	}
	p.assumeTerdut()
	return p.assumeSecrets()
}

func (p *planner) rehearse(ctx context.Context) (before, after snapshot, err error) {
	start := p.servers.states()
	// Without Terdut to ask, a suspended object is taken to have been applied before it was suspended.
	if p.Terdut == nil {
		err = p.cluster.apply(ctx, p.was, true)
	}
	if err == nil {
		err = p.cluster.apply(ctx, p.was, false)
	}
	states := p.servers.states()
	if live := p.servers.live; live != "" {
		states[live] = start[live] // What the old files have just repaired is drift, and belongs in the plan.
	}
	before = p.snapshot(states)

	if err == nil {
		err = p.cluster.apply(ctx, p.is, p.Terdut == nil && p.Old == nil)
	}
	return before, p.snapshot(p.servers.states()), err
}

// judge decides whether the plan is blocked.
func (p *planner) judge() {
	lost := p.report.Destroys()
	for _, unknown := range p.Unknowns {
		p.report.unread(unknown.Message)
		lost = lost || !slices.Contains(p.Allowed, unknown.ID)
	}
	p.report.blocked = p.report.Errors() > 0 || lost && !p.AllowDestroy
}
