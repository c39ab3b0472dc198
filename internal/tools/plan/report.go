package plan

import (
	"cmp"
	"slices"

	"github.com/terdut-operator/terdut-operator/internal/tools/manifest"
	"github.com/terdut-operator/terdut-operator/operator/refs"
)

// Report is a plan, in the shape of its JSON. It holds no topic, key or webhook URL.
type Report struct {
	Verdict Verdict `json:"verdict"`
	// Blocking has the findings that are not allowed, and Allowed has the others.
	Blocking []Finding `json:"blocking"`
	Allowed  []Finding `json:"allowed"`
	Changes  []*Change `json:"changes"`
	Edits    []Edit    `json:"edits"`
	Days     []Day     `json:"days"`
	Notes    []Note    `json:"notes"`
	Problems []Problem `json:"problems"`
	// Assumed has what the files refer to and lack, and what is taken to exist elsewhere.
	Assumed []string `json:"assumed"`
	// AssumedNamespace is the namespace that was given to objects without one, if there are any.
	AssumedNamespace string   `json:"assumedNamespace,omitempty"`
	NotChecked       []string `json:"notChecked"`

	// teams has the teams that the files use.
	teams map[Place]bool
	// partial says that something which may matter has not been read.
	partial bool
	// unmatched has the allowed ids that belong to no finding.
	unmatched []string
}

// Place is a team, by its name in Terdut. If Team is "", it is the server itself.
type Place struct {
	Team string `json:"team"`
	// Server is set only if the files have several.
	Server string `json:"server,omitempty"`
}

func (p Place) compare(other Place) int {
	return cmp.Or(cmp.Compare(p.Server, other.Server), cmp.Compare(p.Team, other.Team))
}

// Action is what happens to a resource.
type Action string

// The actions.
const (
	Delete Action = "delete"
	Orphan Action = "orphan"
	Adopt  Action = "adopt"
	Update Action = "update"
	Create Action = "create"
)

// lossesFirst is the order of a team's changes.
var lossesFirst = []Action{Delete, Orphan, Adopt, Update, Create}

// Change is one action on one resource.
type Change struct {
	Action   Action   `json:"action"`
	Resource Resource `json:"resource"`
	Place
	Name   string `json:"name"`
	Detail string `json:"detail,omitempty"`

	held held
	// oldManager and manager are the objects that manage the resource before and after the edit. Either may be zero.
	oldManager, manager refs.Object
	// replacement is the switch that takes the place of a deleted one, or nil.
	replacement *Change
}

// Edit is a field of a spec that differs, with its two values in YAML's flow style. A value that is not set is "none".
type Edit struct {
	Place
	Object string `json:"object"`
	Field  string `json:"field"`
	Was    string `json:"was"`
	Now    string `json:"now"`
}

// wholeSpec is the Field of an Edit that adds or removes its object.
const wholeSpec = "spec"

// Day is a day that changes hands. Nobody is "".
type Day struct {
	Place
	Date string `json:"date"`
	Was  string `json:"was"`
	Now  string `json:"now"`

	beyondHorizon bool
}

// NoteKind says what a Note is about.
type NoteKind string

// The kinds of note.
const (
	Alarm     NoteKind = "alarm"
	Later     NoteKind = "later"
	Unmanaged NoteKind = "unmanaged"
	Fact      NoteKind = "pages"
)

// Note is something to know about a team, other than a change in Terdut.
type Note struct {
	Place
	Kind    NoteKind `json:"kind"`
	Message string   `json:"message"`
}

// Level says whether a Problem blocks the plan.
type Level string

// The levels.
const (
	Error   Level = "error"
	Warning Level = "warning"
)

// Problem is something to correct in the files.
type Problem struct {
	Level Level `json:"level"`
	manifest.Position
	// Object is the kind and the name of the object that has the problem.
	Object  string `json:"object"`
	Message string `json:"message"`
	// ID is the id of an error's Finding. A warning has none.
	ID string `json:"id,omitempty"`

	isRefusal bool
}

// String gives the message, after the position if that is known.
func (p Problem) String() string {
	if p.File == "" {
		return p.Message
	}
	return p.Position.String() + ": " + p.Message
}

func newReport() *Report {
	return &Report{
		Blocking: []Finding{}, Allowed: []Finding{}, Changes: []*Change{}, Edits: []Edit{}, Days: []Day{}, Notes: []Note{},
		Problems: []Problem{}, teams: map[Place]bool{},
	}
}

func (r *Report) note(place Place, kind NoteKind, message string) {
	r.Notes = append(r.Notes, Note{place, kind, message})
}

// unread lists what has not been read, and may hide a change.
func (r *Report) unread(what ...string) {
	r.NotChecked, r.partial = append(r.NotChecked, what...), r.partial || len(what) > 0
}

func (r *Report) sort() {
	slices.SortStableFunc(r.Changes, func(a, b *Change) int {
		return cmp.Or(a.compare(b.Place), slices.Index(lossesFirst, a.Action)-slices.Index(lossesFirst, b.Action),
			slices.Index(resources, a.Resource)-slices.Index(resources, b.Resource), cmp.Compare(a.Name, b.Name))
	})
	slices.SortStableFunc(r.Days, func(a, b Day) int { return a.compare(b.Place) })
	slices.SortStableFunc(r.Notes, func(a, b Note) int { return a.compare(b.Place) })
	slices.SortStableFunc(r.Edits, func(a, b Edit) int { return a.compare(b.Place) })
	slices.SortStableFunc(r.Problems, func(a, b Problem) int {
		return cmp.Or(cmp.Compare(a.Level, b.Level), a.Compare(b.Position))
	})
}

func count[T any](items []T, matches func(T) bool) (n int) {
	for _, item := range items {
		if matches(item) {
			n++
		}
	}
	return n
}
