package main

import (
	"fmt"
	"io"

	"github.com/sirupsen/logrus"
)

func newLogger(level, format string) (*logrus.Logger, error) {
	log := logrus.New()
	parsed, err := logrus.ParseLevel(level)
	if err != nil || parsed < logrus.ErrorLevel || parsed > logrus.DebugLevel {
		return nil, fmt.Errorf("--log-level must be debug, info, warn or error, not %q", level)
	}
	log.SetLevel(parsed)
	switch format {
	case "text":
		log.SetFormatter(&logrus.TextFormatter{FullTimestamp: true})
	case "json":
		log.SetFormatter(&logrus.JSONFormatter{})
	default:
		return nil, fmt.Errorf("--log-format must be text or json, not %q", format)
	}
	return log, nil
}

// reportExit writes the cause of the exit as the log's last line, where people look for it.
func reportExit(log *logrus.Logger, cause error) {
	last := &logrus.Logger{Out: log.Out, Formatter: log.Formatter, Level: log.Level}
	log.SetOutput(io.Discard) // client-go's watches are still ending, and may log that.

	if _, isJSON := last.Formatter.(*logrus.JSONFormatter); isJSON {
		last.Error(cause) // A log pipeline would drop a line that is not JSON.
	} else {
		_, _ = fmt.Fprintln(last.Out, "Error:", cause)
	}
}
