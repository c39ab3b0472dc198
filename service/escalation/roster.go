package escalation

import (
	"slices"
	"time"

	"github.com/terdut-operator/terdut-operator/apis/terdut/v1alpha1"
	"github.com/terdut-operator/terdut-operator/client/terdut"
	"github.com/terdut-operator/terdut-operator/service/people"
)

// onCallID stands for whoever is on call, in a list of user ids.
const onCallID = 0

// Roster is who can be paged on one day. Terdut does not know who is away, and has no target for the person who is
// next on call. So the ladder that the operator stores depends on the day's roster.
type Roster struct {
	Date time.Time
	// Days is the team's schedule in Terdut.
	Days []terdut.ScheduleEntry
	// User finds a user by id. It gives the zero user if there is none.
	User         func(id int64) terdut.User
	Availability people.Availability
}

// wantedLevel is whom a level pages when nobody is away.
type wantedLevel struct {
	ids        []int64
	nextOnCall bool
}

// staffedLevel is whom a level pages on one day.
type staffedLevel struct {
	ids []int64
	// leftOut has the usernames of those who are away.
	leftOut []string
	// substituted says that all were away, and that ids has the one who takes their place.
	substituted bool
}

// staff leaves out whoever is away. A level that is then empty pages NextOnCall instead, or else whoever is on call.
// If neither could answer, the level stays as it is, since paging someone who is away is better than paging nobody.
func (r Roster) staff(wanted wantedLevel) (staffed staffedLevel) {
	all := r.existing(wanted.ids)
	for _, id := range all {
		if id != onCallID && r.unavailability(id) == people.Away {
			staffed.leftOut = append(staffed.leftOut, r.User(id).Username)
		} else {
			staffed.ids = append(staffed.ids, id)
		}
	}
	if wanted.nextOnCall {
		staffed.ids = append(staffed.ids, r.nextOnCall())
	}
	switch {
	case len(staffed.ids) > 0:
		return staffed
	case len(all) == 0:
		return staffedLevel{ids: []int64{onCallID}} // Its users were deleted, and Terdut takes no empty level.
	}
	for _, substitute := range []int64{r.nextOnCall(), onCallID} {
		if r.canAnswer(substitute) {
			return staffedLevel{ids: []int64{substitute}, leftOut: staffed.leftOut, substituted: true}
		}
	}
	return staffedLevel{ids: all}
}

// nextOnCall gives the next other person to hold a day who is available on the roster's day, or else onCallID.
func (r Roster) nextOnCall() int64 {
	holder, today := people.OnCall(r.Days, r.Date), r.Date.UTC().Format(time.DateOnly)
	var next terdut.ScheduleEntry
	for _, day := range r.Days {
		comesSooner := day.Date > today && (next.Date == "" || day.Date < next.Date)
		if comesSooner && day.UserID != holder && r.exists(day.UserID) &&
			r.unavailability(day.UserID) == people.Available {
			next = day
		}
	}
	return next.UserID
}

func (r Roster) canAnswer(id int64) bool {
	if id == onCallID {
		id = people.OnCall(r.Days, r.Date)
	}
	return terdut.IsTopic(r.User(id).NtfyTopic) && r.unavailability(id) == people.Available
}

func (r Roster) unavailability(id int64) people.Unavailability {
	return r.Availability(r.User(id).Username, r.Date)
}

func (r Roster) exists(id int64) bool { return r.User(id).ID != 0 }

// existing leaves out deleted users, for whom Terdut would refuse the ladder.
func (r Roster) existing(ids []int64) []int64 {
	return slices.DeleteFunc(slices.Clone(ids), func(id int64) bool { return id != onCallID && !r.exists(id) })
}

// Follow brings the ladder that Terdut holds up to the roster's day. It goes by what was last applied, and not by the
// spec, so NextOnCall and absences are followed even while the spec cannot be applied.
func (r Roster) Follow(held terdut.Escalation, last v1alpha1.AppliedEscalation) terdut.Escalation {
	ladder, _ := r.follow(held, last)
	return ladder
}

// follow also gives the new value of lastApplied.shortened.
func (r Roster) follow(
	held terdut.Escalation, last v1alpha1.AppliedEscalation,
) (terdut.Escalation, []v1alpha1.ShortenedLevel) {
	ladder := held
	ladder.Levels = slices.Clone(held.Levels)
	shortened, due := slices.Clone(last.Shortened), false
	for i, level := range held.Levels {
		heldIDs := r.existing(idsOf(level.Targets))
		wanted, recorded := recordedLevel(last, int64(i))
		if !recorded {
			wanted.ids = heldIDs
		}
		staffed := r.staff(wanted)
		ladder.Levels[i].Targets = targetsOf(staffed.ids)
		switch {
		case recorded:
			due = due || !slices.Equal(ladder.Levels[i].Targets, targetsOf(heldIDs))
		case len(staffed.leftOut) > 0 && last.Digest != "": // Without a digest, the ladder may be someone else's.
			due = true
			shortened = append(shortened, v1alpha1.ShortenedLevel{Index: int64(i), Targets: heldIDs})
		case len(heldIDs) > 0:
			ladder.Levels[i].Targets = targetsOf(heldIDs)
		}
	}
	if !due {
		return held, last.Shortened
	}
	return ladder, shortened
}

// recordedLevel gives a level whose targets in Terdut differ from what the spec said, as the status has it.
func recordedLevel(last v1alpha1.AppliedEscalation, index int64) (wanted wantedLevel, recorded bool) {
	for _, level := range last.NextOnCall {
		if level.Index == index {
			return wantedLevel{ids: level.Others, nextOnCall: true}, true
		}
	}
	for _, level := range last.Shortened {
		if level.Index == index {
			return wantedLevel{ids: level.Targets}, true
		}
	}
	return wantedLevel{}, false
}

func idsOf(targets []terdut.Target) (ids []int64) {
	for _, target := range asSet(targets) {
		ids = append(ids, target.UserID)
	}
	return ids
}

func targetsOf(ids []int64) (targets []terdut.Target) {
	for _, id := range ids {
		target := terdut.Target{Kind: terdut.TargetUser, UserID: id}
		if id == onCallID {
			target.Kind = terdut.TargetOnCall
		}
		targets = append(targets, target)
	}
	return asSet(targets)
}
