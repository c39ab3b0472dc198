// Package plan shows what an edit of some manifests would do to on-call, and judges whether it loses anything.
//
// It runs the operator's own code on a cluster and a Terdut in memory, applies the old files and then the new ones, and
// reports the difference. So it does not repeat the operator's rules. It reads no files: package manifest does that.
package plan

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/util/sets"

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
	// The two versions of the files: p.was is the old one, and p.is the new one.
	was, is version
	servers *servers
	cluster *cluster

	// assumed has the objects for which the old version has a placeholder, each with the words that list it.
	assumed map[manifest.Key]string
	// assumedUsers has the names that are no TerdutUser, and are taken to exist.
	assumedUsers      usernames
	removedNamespaces sets.Set[string]
	// alerts is what Terdut has received, or nil if that is not known.
	alerts *inventory.Alerts

	findings []Finding
	// emptiedBeyondHorizon has, for each team, the first day beyond its horizon that the edit leaves with nobody.
	emptiedBeyondHorizon map[Place]string
}

// Make works the plan out. An error means that there is no plan. What is wrong with the files is in the report.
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
	before, after, err := p.simulate(ctx)
	if err != nil {
		return nil, err
	}
	p.was.ids, p.is.ids = p.idsOf(p.was, before), p.idsOf(p.is, after)

	// What changes?
	p.compareResources(before, after)
	p.compareDays(before, after)
	if p.Old != nil {
		p.compareSpecs(before, after)
	}

	// What is wrong, or doubtful?
	p.comparePaging(before, after)
	p.compareProblems(before, after)
	p.reviewRotations(before, after)
	p.reviewMembers(before, after)
	p.reviewTeamNames()
	p.reviewSharedTeams()
	p.reviewNamespaces()
	p.reviewTerdut(before, after)

	// What is lost, or may be?
	p.findLostResources()
	p.findLostDays()
	p.findLostRoutes()
	p.findRemovedCRDs()
	p.reviewUnknowns(before, after)

	p.listAssumptions()
	p.report.sort()
	p.judge()
	return p.report, nil
}

func newPlanner(in Input) (*planner, error) {
	old := cmp.Or(in.Old, &manifest.Set{})
	p := &planner{
		Input: in, report: newReport(), was: versionOf(old, version{}), assumed: map[manifest.Key]string{},
		removedNamespaces: removedNamespaces(old, in.New), emptiedBeyondHorizon: map[Place]string{},
	}
	p.is = versionOf(in.New, p.was)
	skipped := slices.Concat(in.New.Skipped, old.Skipped)
	isOurs := func(obj *manifest.Object) bool { return obj.Kind != manifest.KindNamespace }
	if !slices.ContainsFunc(slices.Concat(in.New.Objects, old.Objects), isOurs) && len(in.Unknowns) == 0 {
		lines := append([]string{"found none of the operator's objects in the files"}, skipped...)
		return nil, errors.New(strings.Join(lines, "\nSkipped "))
	}
	p.report.unread(skipped...)
	p.report.NotChecked = append(p.report.NotChecked, "Secrets", "Prometheus's selectors", "the operator's rights")

	// The clock must not pass midnight, or every rotation would gain a day.
	p.Now = p.Now.UTC()
	if latest := p.today().Add(24*time.Hour - simulate.LongestRun - time.Minute); p.Now.After(latest) {
		p.Now = latest
	}
	return p, nil
}

func (p *planner) today() time.Time { return p.Now.Truncate(24 * time.Hour) }

// prepare makes Terdut and the cluster, and gives them what the files need and lack.
func (p *planner) prepare(ctx context.Context) (err error) {
	p.keepAdministratorsObjects()
	p.assumeTeams()
	p.assumeServers()
	p.servers = newServers(p.was, p.is)
	if p.cluster, err = newCluster(ctx, p.servers, p.Now); err != nil {
		return err
	}
	if p.Terdut == nil {
		p.report.NotChecked = append(p.report.NotChecked, "what Terdut holds beside the files")
	} else {
		if err := p.readTerdut(ctx); err != nil {
			return err
		}
		p.dropTeamsThatTerdutLacks()
	}
	p.assumeBindings()
	p.seedStores()
	return p.assumeSecrets()
}

// simulate applies the old version and then the new one, and takes a snapshot after each.
func (p *planner) simulate(ctx context.Context) (before, after snapshot, err error) {
	start := p.servers.states()
	// Without Terdut to ask, a suspended object is taken to have been applied before it was suspended.
	if p.Terdut == nil {
		err = p.cluster.apply(ctx, p.was.unsuspended())
	}
	if err == nil {
		err = p.cluster.apply(ctx, p.was.objects)
	}
	states := p.servers.states()
	if live := p.servers.live; live != "" {
		// Applying the old files may have repaired drift. The real operator has yet to do so, so the plan shows it.
		states[live] = start[live]
	}
	before = p.snapshot(states)

	edited := p.is.objects
	if p.Terdut == nil && p.Old == nil {
		edited = p.is.unsuspended()
	}
	if err == nil {
		err = p.cluster.apply(ctx, edited)
	}
	if err == nil {
		err = p.pruneNamespaces(ctx)
	}
	return before, p.snapshot(p.servers.states()), err
}
