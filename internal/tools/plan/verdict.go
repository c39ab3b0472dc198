package plan

import (
	"cmp"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/util/sets"
)

// Verdict says whether a plan lets its edit through.
type Verdict string

// The verdicts.
const (
	Passed  Verdict = "passed"
	Blocked Verdict = "blocked"
)

// FindingKind says why a Finding blocks, and so how it can be allowed.
type FindingKind string

// The kinds of finding.
const (
	// Loss is something that the edit takes away. Its id allows it, and so does AllowDestroy.
	Loss FindingKind = "loss"
	// PossibleLoss is an edit of something that the plan cannot see. It is allowed in the same ways as a Loss.
	PossibleLoss FindingKind = "possibleLoss"
	// Failure is an error that may not arise in the real cluster, which has more than the files. Only its id allows it.
	Failure FindingKind = "error"
	// Refusal is a manifest that no cluster accepts. Nothing allows it.
	Refusal FindingKind = "refusal"
)

// Finding is something that blocks a plan unless it is allowed.
type Finding struct {
	ID      string      `json:"id"`
	Kind    FindingKind `json:"kind"`
	Message string      `json:"message"`
}

func (f Finding) isLoss() bool { return f.Kind == Loss || f.Kind == PossibleLoss }

func (p *planner) find(kind FindingKind, id, message string) {
	p.findings = append(p.findings, Finding{id, kind, message})
}

// judge sorts the findings into those that are allowed and those that block, and gives the verdict.
func (p *planner) judge() {
	for _, unknown := range p.Unknowns {
		p.find(PossibleLoss, newID(strings.Split(unknown.ID, "/")...), unknown.Message)
	}
	slices.SortFunc(p.findings, func(a, b Finding) int {
		return cmp.Or(cmp.Compare(a.ID, b.ID), cmp.Compare(a.Message, b.Message))
	})
	for _, problem := range p.report.Problems {
		if problem.isRefusal {
			p.find(Refusal, problem.ID, problem.String())
		} else if problem.Level == Error {
			p.find(Failure, problem.ID, problem.String())
		}
	}

	r, allowed, found := p.report, sets.New(p.Allowed...), sets.New[string]()
	r.Verdict = Passed
	for _, finding := range slices.Compact(p.findings) {
		found.Insert(finding.ID)
		if finding.Kind != Refusal && allowed.Has(finding.ID) || finding.isLoss() && p.AllowDestroy {
			r.Allowed = append(r.Allowed, finding)
		} else {
			r.Verdict, r.Blocking = Blocked, append(r.Blocking, finding)
		}
	}
	r.unmatched = sets.List(allowed.Difference(found))
}

// Blocked says whether the plan has a finding that is not allowed.
func (r *Report) Blocked() bool { return r.Verdict != Passed }
