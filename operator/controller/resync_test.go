package controller

import (
	"testing"
	"time"
)

func TestTeamsSpreadEvenlyOverTheInterval(t *testing.T) {
	p := resyncSchedule{epoch: time.Now(), interval: time.Minute}
	now := p.epoch.Add(time.Hour)
	perSecond := map[time.Duration]int{}
	for team := range int64(120) {
		check := p.LastDue(now, "default", team)
		age := now.Sub(check)
		if age < 0 || age >= p.interval || !p.LastDue(check.Add(p.interval), "default", team).Equal(check.Add(p.interval)) {
			t.Fatalf("team %d fell due %s ago, or does not again an interval later", team, age)
		}
		if perSecond[age/time.Second]++; perSecond[age/time.Second] > 4 {
			t.Fatalf("more than 4 of 120 teams fall in one second of 60")
		}
	}
}
