package plan

import (
	"cmp"
	"slices"

	"github.com/terdut-operator/terdut-operator/internal/tools/manifest"
	"github.com/terdut-operator/terdut-operator/operator/refs"
)

// Report is a plan, in the shape of its JSON. It holds no topic, key or webhook URL.
type Report struct {
	Changes    []*Change `json:"changes"`
	Days       []Day     `json:"days"`
	Notes      []Note    `json:"notes"`
	Problems   []Problem `json:"problems"`
	NotChecked []string  `json:"notChecked"`

	// teams has those in the files.
	teams map[Place]bool
	// partial says that something which may matter has not been read.
	partial bool
	// emptiesLater says that a day beyond a horizon loses its holder.
	emptiesLater bool
	blocked      bool
}

// Place is a team by its name in Terdut, or with "" the server itself.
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

	held    held
	manager refs.Object
	// replacement is the switch that is made for one that is deleted, or nil.
	replacement *Change
}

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

// Note is something to know of a team that is no change in Terdut.
type Note struct {
	Place
	Kind    NoteKind `json:"kind"`
	Message string   `json:"message"`
}

// Level says whether a Problem fails the plan.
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
	Message string `json:"message"`
}

func newReport() *Report {
	return &Report{Changes: []*Change{}, Days: []Day{}, Notes: []Note{}, Problems: []Problem{}, teams: map[Place]bool{}}
}

func (r *Report) add(level Level, at manifest.Position, message string) {
	r.Problems = append(r.Problems, Problem{level, at, message})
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
	slices.SortStableFunc(r.Problems, func(a, b Problem) int { return cmp.Or(cmp.Compare(a.Level, b.Level), a.Compare(b.Position)) })
}

// Blocked says whether the files have an error, or the plan has a loss that is not allowed.
func (r *Report) Blocked() bool { return r.blocked }

// Errors counts the problems that fail the plan.
func (r *Report) Errors() int {
	return count(r.Problems, func(p Problem) bool { return p.Level == Error })
}

// Destroys says whether the plan deletes anything but a member, or leaves a day with nobody.
func (r *Report) Destroys() bool {
	return r.emptiesLater || slices.ContainsFunc(r.Changes, func(c *Change) bool { return c.Action == Delete && c.Resource != Member }) ||
		slices.ContainsFunc(r.Days, func(day Day) bool { return day.Now == "" && !day.beyondHorizon })
}

func count[T any](items []T, matches func(T) bool) (n int) {
	for _, item := range items {
		if matches(item) {
			n++
		}
	}
	return n
}
