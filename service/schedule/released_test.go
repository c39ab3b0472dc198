package schedule

import (
	"fmt"
	"slices"

	"github.com/terdut-operator/terdut-operator/service/inventory"
)

// released has the policy of the release before layers were replaced for good, as it was. Never edit it.
type released struct{ rotation }

func asReleased(r rotation, today day) released {
	r.users = nil
	live := liveLayers(r.layers, today)
	for i, l := range r.layers {
		if live[i] {
			r.users = append(r.users, l.users...)
		}
	}
	r.users = slices.DeleteFunc(r.users, func(user string) bool { return user == "" })
	return released{r}
}

func liveLayers(layers []layer, today day) map[int]bool {
	live := map[int]bool{}
	for _, l := range layers {
		for _, edge := range []day{max(today, l.from), max(today, l.to+1)} {
			for d := edge; d < edge+7; d++ {
				live[slices.IndexFunc(layers, func(other layer) bool { return other.covers(d) })] = true
			}
		}
	}
	return live
}

func (r released) choose(d day) choice {
	for i, override := range slices.Backward(r.overrides) {
		if override.contains(d) && override.user != "" {
			return choice{user: override.user, field: fmt.Sprintf("overrides[%d]", i), overridden: true}
		}
	}
	var firstAway choice
	passedOver := false
	for _, l := range r.layers {
		if !l.covers(d) {
			continue
		}
		turn := int(max(0, d-l.from)/l.shiftDays) % len(l.users)
		for _, user := range slices.Concat(l.users[turn:], l.users[:turn]) {
			candidate := choice{user: user, field: l.field, substitute: passedOver, absent: firstAway.user}
			if user != "" && !r.isAway(user, d) {
				return candidate
			}
			if passedOver = true; user != "" && firstAway.user == "" {
				firstAway = candidate
			}
		}
	}
	return firstAway // Paging someone who is away is better than paging nobody.
}

func (r released) standIn(d day) string {
	users := r.base().users
	if i := slices.IndexFunc(users, func(user string) bool { return user != "" && !r.isAway(user, d) }); i >= 0 {
		return users[i]
	}
	return ""
}

func (r released) decide(observed calendar, past history, today day) decision {
	decided := decision{assign: calendar{}, clear: calendar{}, kept: calendar{}, plan: calendar{}}
	for d := today; d < today+inventory.ScheduleDays; d++ {
		holder, inHorizon := observed[d], d < today+r.horizonDays
		var chosen choice
		if inHorizon {
			chosen = r.choose(d)
		}
		ours, away, left := past.owns(d, holder), r.isAway(holder, d), !slices.Contains(r.users, holder)
		dropped := left && slices.Contains(past.users, holder)
		desired := chosen.user
		if inHorizon && desired == "" && (away || left && (ours || dropped)) {
			desired = r.standIn(d)
		}
		if ours && away && !left && !chosen.overridden && r.isAway(desired, d) {
			desired = holder // Everyone is away, so moving the day would help nobody.
		}
		relieved := desired != "" && (away && !r.isAway(desired, d) || ours && d == today && past.provisional && !chosen.substitute)
		switch {
		case holder == desired:
		case holder == "", chosen.overridden, relieved:
			decided.assign[d] = desired
		case !inHorizon && len(r.users) > 0 && (ours || dropped): // With no users at all, clearing would only lose pages.
			decided.clear[d] = holder
		case ours && (d == today || desired == ""):
			desired = holder // Nobody is relieved in the middle of a day, or without someone to take over.
		case desired == "":
		case d != today && (ours || dropped || r.revertSwaps):
			decided.assign[d] = desired
		default:
			decided.kept[d] = holder
		}
		if desired != "" {
			decided.plan[d] = desired
		}
	}
	chosen := r.choose(today)
	if chosen.substitute && decided.plan[today] == chosen.user || past.provisional && past.owns(today, observed[today]) && observed[today] != chosen.user {
		decided.provisionalDay = today.String()
	}
	return decided
}
