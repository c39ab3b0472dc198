package schedule

import (
	"slices"

	"github.com/terdut-operator/terdut-operator/service/inventory"
)

// situation is all that the policy knows of one day.
type situation struct {
	// holder has the day in Terdut, and wanted is whom the spec would give it to. Either is "" for nobody.
	holder, wanted string

	isToday, beyondHorizon bool
	// overridden says that the wanted person comes from spec.overrides.
	overridden bool
	// planned says that the holder has the day by the operator's own plan, and not by a swap.
	planned bool
	// substituteRelieved says that the holder took today for someone who is able to take it back now.
	substituteRelieved bool
	// clearable says that the operator wrote the day, or that its holder is being taken out of this rotation.
	clearable bool

	holderInSpec, holderJustRemoved, holderLeft, holderAway, wantedAway bool
	revertSwaps                                                         bool
}

// outcome is what becomes of a day.
type outcome int

const (
	toWanted outcome = iota
	staysWithHolder
	emptied
)

// policy decides each day by the first rule that applies. A day to which none applies was given to its holder by hand,
// and stays with them. docs/kinds/terdutschedule.md has a table of the rules that users need to know.
var policy = []struct {
	applies func(situation) bool
	outcome outcome
}{
	{situation.isSurplus, emptied},
	{situation.hasOverride, toWanted},
	{situation.isInNoLayer, staysWithHolder},
	{situation.needsSomeone, toWanted},
	{situation.everyoneIsAway, staysWithHolder},
	{situation.goesBackFromSubstitute, toWanted},
	{situation.hasBegun, staysWithHolder},
	{situation.followsRotation, toWanted},
	{situation.isRevertedSwap, toWanted},
}

func (s situation) isSurplus() bool { return s.beyondHorizon && s.clearable }

func (s situation) hasOverride() bool { return s.overridden }

// isInNoLayer also holds beyond the horizon. Nobody is relieved unless someone takes over.
func (s situation) isInNoLayer() bool { return s.wanted == "" }

func (s situation) needsSomeone() bool {
	return s.holder == "" || s.holderLeft || s.holderAway && !s.wantedAway
}

// everyoneIsAway means that moving the day would help nobody.
func (s situation) everyoneIsAway() bool {
	return s.planned && s.holderInSpec && s.holderAway && s.wantedAway
}

func (s situation) goesBackFromSubstitute() bool { return s.isToday && s.substituteRelieved }

// hasBegun keeps an edit from relieving someone in the middle of their day.
func (s situation) hasBegun() bool { return s.isToday }

func (s situation) followsRotation() bool { return s.planned || s.holderJustRemoved }

func (s situation) isRevertedSwap() bool { return s.revertSwaps }

func (s situation) outcome() outcome {
	for _, rule := range policy {
		if rule.applies(s) {
			return rule.outcome
		}
	}
	return staysWithHolder
}

// decision is what to do with each day from today on.
type decision struct {
	assign calendar // days to write
	clear  calendar // days to leave with nobody
	kept   calendar // swaps that stay
	plan   calendar // who has each day by the operator's plan, swaps apart
	// provisionalDay is today's date if a substitute is on call today, or is about to be.
	provisionalDay string
}

// decide applies the policy to today and the days after it. Observed is who holds them in Terdut.
func decide(r rotation, observed calendar, past history, today day) decision {
	decided := decision{assign: calendar{}, clear: calendar{}, kept: calendar{}, plan: calendar{}}
	for d := today; d < today+inventory.ScheduleDays; d++ {
		decided.add(d, situationOn(d, r, observed[d], past, today))
	}
	if past.staysProvisional(r.choose(today), decided.plan[today], observed[today], today) {
		decided.provisionalDay = today.String()
	}
	return decided
}

func (decided decision) add(d day, s situation) {
	switch outcome := s.outcome(); {
	case outcome == emptied:
		decided.clear[d] = s.holder
	case outcome == staysWithHolder && s.planned:
		decided.plan[d] = s.holder
	case s.wanted == "": // The day is none of this schedule's business.
	case s.wanted == s.holder:
		decided.plan[d] = s.wanted
	case outcome == toWanted:
		decided.plan[d], decided.assign[d] = s.wanted, s.wanted
	default:
		decided.plan[d], decided.kept[d] = s.wanted, s.holder
	}
}

// situationOn gathers the facts about one day.
func situationOn(d day, r rotation, holder string, past history, today day) situation {
	s := situation{
		holder:        holder,
		isToday:       d == today,
		beyondHorizon: d >= today+r.horizonDays,
		planned:       past.planned(d, holder),
		holderInSpec:  slices.Contains(r.users, holder),
		holderLeft:    r.mustHandOver(holder, d, today),
		holderAway:    r.isAway(holder, d),
		revertSwaps:   r.revertSwaps,
	}
	wasInSpec := slices.Contains(past.users, holder)
	s.holderJustRemoved = wasInSpec && !s.holderInSpec
	if s.beyondHorizon {
		isLeaving := s.holderJustRemoved || wasInSpec && s.holderLeft
		// While Terdut has none of the schedule's users, clearing days would only lose pages.
		s.clearable = len(r.users) > 0 && (past.wrote(d, holder) || isLeaving)
		return s
	}

	chosen := r.choose(d)
	s.wanted, s.overridden = chosen.user, chosen.overridden
	s.substituteRelieved = s.planned && past.provisional && !chosen.substitute
	mustGo := s.holderAway || s.holderLeft || s.holderJustRemoved || s.planned && !s.holderInSpec
	if s.wanted == "" && mustGo {
		s.wanted = r.substitute(d)
	}
	s.wantedAway = r.isAway(s.wanted, d)
	return s
}
