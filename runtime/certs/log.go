package certs

import (
	"context"
	"log/slog"
	"maps"
	"net/http"
	"slices"
	"strings"

	"go.uber.org/zap"
	"go.uber.org/zap/zapcore"
)

// zapLogger returns a logger for certmagic that writes to ours. onRefusal, unless nil, gets
// the headers of each answer in which the issuer asks to slow down.
func zapLogger(log *slog.Logger, onRefusal func(http.Header)) *zap.Logger {
	return zap.New(slogCore{log: log, onRefusal: onRefusal})
}

// exchange is the message under which the ACME client logs each request with its answer.
const exchange = "http request"

type slogCore struct {
	log       *slog.Logger
	fields    []zapcore.Field
	onRefusal func(http.Header)
}

// levelOf makes details of certmagic's notices, which are a dozen for each order.
func levelOf(level zapcore.Level) slog.Level {
	switch {
	case level >= zapcore.ErrorLevel:
		return slog.LevelError
	case level == zapcore.WarnLevel:
		return slog.LevelWarn
	default:
		return slog.LevelDebug
	}
}

func (slogCore) Enabled(zapcore.Level) bool { return true }

func (c slogCore) With(fields []zapcore.Field) zapcore.Core {
	c.fields = slices.Concat(c.fields, fields)
	return c
}

func (c slogCore) Check(entry zapcore.Entry, checked *zapcore.CheckedEntry) *zapcore.CheckedEntry {
	wanted := entry.Level >= zapcore.InfoLevel && c.log.Enabled(context.Background(), levelOf(entry.Level))
	// Anyone can pose as an issuer's challenge, and must not fill the log that way.
	if !wanted && entry.Message != exchange || entry.Message == "tls-alpn challenge" {
		return checked
	}
	return checked.AddCore(entry, c)
}

func (c slogCore) Write(entry zapcore.Entry, fields []zapcore.Field) error {
	encoder := zapcore.NewMapObjectEncoder()
	for _, field := range slices.Concat(c.fields, fields) {
		if !strings.HasPrefix(field.Key, "remote") { // visitors' addresses stay out of the log
			field.AddTo(encoder)
		}
	}
	if entry.Message == exchange {
		status, _ := encoder.Fields["status_code"].(int64)
		header, _ := encoder.Fields["response_headers"].(http.Header)
		if c.onRefusal != nil && (status == http.StatusTooManyRequests || status == http.StatusServiceUnavailable) {
			c.onRefusal(header)
		}
		return nil
	}
	var attributes []slog.Attr
	for _, key := range slices.Sorted(maps.Keys(encoder.Fields)) {
		attributes = append(attributes, slog.Any(key, encoder.Fields[key]))
	}
	c.log.LogAttrs(context.Background(), levelOf(entry.Level), "certificates: "+entry.Message, attributes...)
	return nil
}

func (slogCore) Sync() error { return nil }
