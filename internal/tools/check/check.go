// Package check tries the client's routes on a server, and reports where the server differs from what the operator
// expects. It takes the routes and the JSON names from the client, so a correction there is checked without a change
// here.
//
// A report holds neither the server's address nor anything that the server stores, so it can be shared.
package check

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"reflect"
	"slices"
	"strings"

	"github.com/terdut-operator/terdut-operator/client/terdut"
)

// Options say what to try.
type Options struct {
	// TeamID, if set, is the only team that is read. Where no scratch team can be made, it also
	// holds the scratch switch.
	TeamID int64
	// Write also creates, reads back, updates and deletes scratch objects.
	Write bool
	// Log gets what must stay out of the report, such as the server's own words. It may be nil.
	Log io.Writer
}

// Run checks a server. An error means that the check could not finish, and names any scratch
// object that is left. When ctx ends, Run still deletes what it has made before it returns.
func Run(ctx context.Context, config terdut.Config, options Options) (*Report, error) {
	ctx, abort := context.WithCancelCause(ctx)
	defer abort(nil)

	p := &probe{Options: options, abort: abort, rows: map[terdut.Route]*row{}}
	p.Log = cmp.Or(options.Log, io.Discard)
	config.Patient = true
	config.Inspect = func(body []byte, wire reflect.Type) {
		// If a list has several pages, the page with the most serious finding counts.
		if page := compareShape(body, wire); !p.lastShape.compared || page.finding().rank > p.lastShape.finding().rank {
			p.lastShape = page
		}
	}
	var err error
	if p.client, err = terdut.New(config); err != nil {
		return nil, err
	}

	p.read(ctx)
	p.write(ctx)

	if err := context.Cause(ctx); err != nil {
		for _, left := range p.left {
			err = errors.Join(err, fmt.Errorf("delete by hand: %s", left))
		}
		return nil, err
	}
	return p.report(strings.Trim(config.APIKey, "\ufeff \t\r\n")), nil
}

// probe is one run. It sends one request at a time.
type probe struct {
	Options
	client *terdut.Client
	abort  context.CancelCauseFunc
	// lastShape is the shape of the latest reply that the client decoded.
	lastShape shape

	rows map[terdut.Route]*row
	// connects is whether a TerdutServer would be Ready.
	connects bool
	// namesUsers is whether usernames can be looked up.
	namesUsers bool
	left       []string
}

// report builds the report. It leaves out the API key, even if a reply has the key as the name of a field.
func (p *probe) report(key string) *Report {
	report := &Report{Agrees: len(p.left) == 0, Kinds: p.verdicts(), Left: append([]string{}, p.left...)}
	for route, row := range p.rows {
		report.Routes = append(report.Routes, RouteResult{
			Method:  route.Method,
			Route:   route.Pattern,
			Outcome: row.outcome(),
			Detail:  strings.ReplaceAll(strings.Join(row.details, "; "), quoteName(key), "another name"),
		})
		report.Agrees = report.Agrees && row.rank <= works
	}
	methods := []string{"GET", "POST", "PUT", "DELETE"}
	slices.SortFunc(report.Routes, func(a, b RouteResult) int {
		return cmp.Or(strings.Compare(a.Route, b.Route), slices.Index(methods, a.Method)-slices.Index(methods, b.Method))
	})
	return report
}
