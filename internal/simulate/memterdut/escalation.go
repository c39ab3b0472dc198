package memterdut

import (
	"errors"
	"fmt"
	"net/http"
	"time"
)

const (
	targetOnCall = "oncall"
	targetUser   = "user"

	maxRepeatCount = 100
)

type escalationJSON struct {
	RepeatCount   int         `json:"repeat_count"`
	FallbackTopic string      `json:"fallback_topic"`
	Levels        []levelJSON `json:"levels"`
}

type levelJSON struct {
	TimeoutSeconds int64        `json:"timeout_seconds"`
	Targets        []targetJSON `json:"targets"`
}

type targetJSON struct {
	Kind   string `json:"kind"`
	UserID int64  `json:"user_id,omitempty"`
}

func (e escalationJSON) validate() error {
	if e.RepeatCount < 0 || e.RepeatCount > maxRepeatCount {
		return fmt.Errorf("repeat_count must be between 0 and %d", maxRepeatCount)
	}
	if !topicPattern.MatchString(e.FallbackTopic) {
		return errors.New("fallback_topic must be at most 64 letters, digits, - and _")
	}
	for i, level := range e.Levels {
		if err := level.validate(); err != nil {
			return fmt.Errorf("level %d: %w", i+1, err)
		}
	}
	return nil
}

func (l levelJSON) validate() error {
	if len(l.Targets) == 0 {
		return errors.New("a target is required")
	}
	for _, target := range l.Targets {
		onCall := target.Kind == targetOnCall && target.UserID == 0
		user := target.Kind == targetUser && target.UserID != 0
		if !onCall && !user {
			return errors.New("a target is of kind oncall, or of kind user with a user_id")
		}
	}
	return validateTimeout(l.TimeoutSeconds)
}

func (s *Store) getEscalation(_ *http.Request, team *Team) Reply {
	ladder := team.Escalation
	shown := escalationJSON{ladder.RepeatCount, ladder.FallbackTopic, []levelJSON{}}
	for _, level := range ladder.Levels {
		targets := show(level.Targets, func(t Target) targetJSON { return targetJSON(t) })
		shown.Levels = append(shown.Levels, levelJSON{level.TimeoutSeconds, targets})
	}
	return OK(shown)
}

func (s *Store) setEscalation(r *http.Request, team *Team) Reply {
	request, err := decode[escalationJSON](r)
	if err != nil {
		return Invalid(err)
	}
	var levels []Level
	for _, requested := range request.Levels {
		level := Level{TimeoutSeconds: requested.TimeoutSeconds}
		for _, target := range requested.Targets {
			if target.Kind == targetUser && !s.hasUser(target.UserID) {
				return NotFound("user")
			}
			level.Targets = append(level.Targets, Target(target))
		}
		levels = append(levels, level)
	}
	team.Escalation.Levels = levels
	team.Escalation.RepeatCount = request.RepeatCount
	team.Escalation.FallbackTopic = request.FallbackTopic
	return s.getEscalation(r, team)
}

// Pages climbs the team's ladder for an incident that nobody acknowledges. With no ladder, only the person on call is
// paged.
func (s State) Pages(team *Team, opened time.Time) []Page {
	ladder := team.Escalation
	if len(ladder.Levels) == 0 {
		ladder.Levels, ladder.RepeatCount = []Level{{Targets: []Target{{Kind: targetOnCall}}}}, 0
	}
	var pages []Page
	var after time.Duration
	for step := range len(ladder.Levels) * (ladder.RepeatCount + 1) {
		level := ladder.Levels[step%len(ladder.Levels)]
		for _, target := range level.Targets {
			if target.Kind == targetOnCall {
				target.UserID = s.onCall(team, opened.Add(after))
			}
			user := s.UserByID(target.UserID)
			page := Page{Step: step, After: after, Username: user.Username, Topic: user.NtfyTopic}
			if page.Topic == "" {
				page.Topic = ladder.FallbackTopic
			}
			pages = append(pages, page)
		}
		after += time.Duration(level.TimeoutSeconds) * time.Second
	}
	return pages
}
