package converge

import (
	"context"
	"fmt"
	"strings"
)

// Planner reads Terdut's state and returns the steps that would make it match the spec. It sends no write, but may change
// the status and record events. It is called again after the steps, to check that they took effect.
type Planner func(context.Context, *Reader) (Plan, error)

// Plan is the writes that would bring Terdut in line with the spec, and what to report about the object.
type Plan struct {
	Result
	// Steps is empty when Terdut matches the spec, or when no write would help.
	Steps []Step
	// NotReady is why the object is not ready even after all steps are taken, such as missing users.
	NotReady error
}

// Enumerate joins the first few items for a message, and counts the rest.
func Enumerate(items []string) string {
	const shown = 10
	if len(items) <= shown {
		return strings.Join(items, ", ")
	}
	return fmt.Sprintf("%s and %d more", strings.Join(items[:shown], ", "), len(items)-shown)
}

// Differences collects the fields in which the server differs from the spec, as a step's detail.
type Differences []string

// Compare notes the field if its two values differ. An empty value is an absent one.
func (d *Differences) Compare(field, observed, desired string) {
	if observed != desired {
		*d = append(*d, fmt.Sprintf("%s: %s in Terdut, %s wanted", field, quoted(observed), quoted(desired)))
	}
}

func (d Differences) String() string { return strings.Join(d, "; ") }

func quoted(value string) string {
	if value == "" {
		return "absent"
	}
	return fmt.Sprintf("%.200q", value)
}

// Seconds formats a timeout for Compare. Zero counts as absent.
func Seconds(seconds int64) string {
	if seconds == 0 {
		return ""
	}
	return fmt.Sprintf("%ds", seconds)
}
