package main

import (
	"encoding/json"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/spf13/cobra"
)

// output is the value of a command's --output flag.
type output struct {
	format  string
	formats []string
}

// addFlag offers text, which is the default, json, and any further formats.
func (o *output) addFlag(cmd *cobra.Command, further ...string) {
	o.format, o.formats = "text", append([]string{"text", "json"}, further...)
	cmd.Flags().VarP(o, "output", "o", "the `format`: "+o.choices())
	completeWith(cmd, "output", o.formats...)
}

func (o *output) choices() string {
	last := len(o.formats) - 1
	return strings.Join(o.formats[:last], ", ") + " or " + o.formats[last]
}

func (o *output) String() string { return o.format }
func (o *output) Type() string   { return "string" }

func (o *output) Set(format string) error {
	if !slices.Contains(o.formats, format) {
		return fmt.Errorf("must be %s", o.choices())
	}
	o.format = format
	return nil
}

// write prints a report as JSON if that was asked for, and otherwise its text.
func write[T any](w io.Writer, o output, report T, text string) error {
	if o.format != "json" {
		_, err := io.WriteString(w, text)
		return err
	}
	encoder := json.NewEncoder(w)
	encoder.SetIndent("", "  ")
	return encoder.Encode(report)
}
