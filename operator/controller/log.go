package controller

import (
	"maps"

	"github.com/sirupsen/logrus"
	kooperlog "github.com/spotahome/kooper/v2/log"
)

// kooperLog passes kooper's log to logrus. kooper's info is logged as debug, since an operator at rest must be silent.
// kooper calls WithKV for every reconcile, so the fields are merged only when a line is written.
type kooperLog struct {
	log    *logrus.Logger
	parent *kooperLog
	fields kooperlog.KV
}

func (l *kooperLog) WithKV(fields kooperlog.KV) kooperlog.Logger {
	return &kooperLog{log: l.log, parent: l, fields: fields}
}

func (l *kooperLog) Debugf(format string, args ...any)   { l.logf(logrus.DebugLevel, format, args...) }
func (l *kooperLog) Infof(format string, args ...any)    { l.logf(logrus.DebugLevel, format, args...) }
func (l *kooperLog) Warningf(format string, args ...any) { l.logf(logrus.WarnLevel, format, args...) }
func (l *kooperLog) Errorf(format string, args ...any)   { l.logf(logrus.ErrorLevel, format, args...) }

func (l *kooperLog) logf(level logrus.Level, format string, args ...any) {
	if !l.log.IsLevelEnabled(level) {
		return
	}
	fields := logrus.Fields{}
	for at := l; at != nil; at = at.parent {
		maps.Copy(fields, at.fields)
	}
	l.log.WithFields(fields).Logf(level, format, args...)
}
