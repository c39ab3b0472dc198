package shifts

import (
	"crypto/sha256"
	"fmt"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"

	"k8s.io/client-go/tools/cache"
)

// ICS gives the shifts as an RFC 5545 calendar. An event's UID depends only on the schedule and on the
// day on which the shift began, so it stays the same as days pass and when the shift changes hands.
func (r Report) ICS(now time.Time) string {
	const layout = "20060102T150405Z"
	lines := []string{
		"BEGIN:VCALENDAR", "VERSION:2.0", "PRODID:-//terdut-operator//shifts//EN",
		// A calendar must have a component, even if it has no shift.
		"BEGIN:VTIMEZONE", "TZID:UTC", "BEGIN:STANDARD", "DTSTART:19700101T000000", "TZOFFSETFROM:+0000", "TZOFFSETTO:+0000", "END:STANDARD", "END:VTIMEZONE",
	}
	for _, s := range r.Schedules {
		for _, shift := range s.Shifts {
			lines = append(lines, "BEGIN:VEVENT",
				fmt.Sprintf("UID:%s-%.8x@terdut-operator", date(shift.began), sha256.Sum256([]byte(s.String()))),
				"DTSTAMP:"+now.UTC().Format(layout),
				"DTSTART:"+shift.Starts.UTC().Format(layout),
				"DTEND:"+shift.Ends.UTC().Format(layout),
				"SUMMARY:"+escape(shift.Username+" is on call for "+cache.NewObjectName(s.Namespace, s.Name).String()),
				"TRANSP:TRANSPARENT", "END:VEVENT")
		}
	}
	var text strings.Builder
	for _, line := range append(lines, "END:VCALENDAR") {
		text.WriteString(fold(line) + "\r\n")
	}
	return text.String()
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
