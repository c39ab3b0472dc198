package shifts

import (
	"crypto/sha256"
	"fmt"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"

	"k8s.io/client-go/tools/cache"

	"github.com/terdut-operator/terdut-operator/apis/terdut/v1alpha1"
	"github.com/terdut-operator/terdut-operator/internal/tools/printable"
)

// sequenceEpoch is when an event's SEQUENCE was 0. A calendar takes the version of an event with the higher number,
// and nothing is kept between runs, so the number is the seconds since then. It must fit 32 bits.
var sequenceEpoch = time.Date(2025, 1, 1, 0, 0, 0, 0, time.UTC)

// ICS gives the shifts as an RFC 5545 calendar. An event's UID depends only on the schedule and on the
// day on which the shift began, so it stays the same as days pass and when the shift changes hands.
func (r Report) ICS(now time.Time) string {
	const layout = "20060102T150405Z"
	var titles []string
	for _, s := range r.Schedules {
		titles = append(titles, s.title())
	}
	name := escape("On call: " + strings.Join(titles, ", "))
	lines := []string{
		"BEGIN:VCALENDAR", "VERSION:2.0", "PRODID:-//terdut-operator//shifts//EN",
		"NAME:" + name, "X-WR-CALNAME:" + name, // The first is the standard, and the second what most calendars read.
		// A calendar must have a component, even if it has no shift.
		"BEGIN:VTIMEZONE", "TZID:UTC", "BEGIN:STANDARD", "DTSTART:19700101T000000",
		"TZOFFSETFROM:+0000", "TZOFFSETTO:+0000", "END:STANDARD", "END:VTIMEZONE",
	}
	for _, s := range r.Schedules {
		for _, shift := range s.Shifts {
			lines = append(lines, "BEGIN:VEVENT",
				fmt.Sprintf("UID:%s-%.8x@terdut-operator", date(shift.began), sha256.Sum256([]byte(printable.Line(s.title())))),
				fmt.Sprint("SEQUENCE:", now.Unix()-sequenceEpoch.Unix()),
				"DTSTAMP:"+now.UTC().Format(layout),
				"DTSTART:"+shift.Starts.UTC().Format(layout),
				"DTEND:"+shift.Ends.UTC().Format(layout),
				"SUMMARY:"+escape(shift.Username+" is on call for "+s.title()),
				"TRANSP:TRANSPARENT", "END:VEVENT")
		}
	}
	var text strings.Builder
	for _, line := range append(lines, "END:VCALENDAR") {
		text.WriteString(fold(line) + "\r\n")
	}
	return text.String()
}

// title tells a schedule from all others. Where its file has no namespace to do that, its owner does.
func (s Schedule) title() string {
	if s.Namespace == "" && s.owner != "" {
		return s.Name + " (" + s.owner + ")"
	}
	return cache.NewObjectName(s.Namespace, s.Name).String()
}

func ownerOf(spec v1alpha1.TerdutScheduleSpec) string {
	switch {
	case spec.TeamRef != nil:
		return cache.NewObjectName(spec.TeamRef.Namespace, spec.TeamRef.Name).String()
	case spec.ServerRef != nil:
		return "server " + spec.ServerRef.Name
	default:
		return ""
	}
}

// escape makes a TEXT value, which can hold no control character but a line break.
func escape(text string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsControl(r) {
			return ' '
		}
		return r
	}, strings.NewReplacer(`\`, `\\`, ";", `\;`, ",", `\,`, "\n", `\n`).Replace(text))
}

// fold breaks a line before it passes 75 bytes, and never inside a character.
func fold(line string) string {
	const longest = 75
	if len(line) <= longest {
		return line
	}
	end := longest
	for !utf8.RuneStart(line[end]) {
		end--
	}
	return line[:end] + "\r\n" + fold(" "+line[end:])
}
