package httpapi

import (
	"io"
	"net/http"
	"time"

	"github.com/turnout-edge/turnout/clicks/conversions"
	"github.com/turnout-edge/turnout/clicks/stats"
	"github.com/turnout-edge/turnout/origin/api"
)

// stats answers with what turnout stats --json prints.
func (h *Handler) stats(w http.ResponseWriter, r *request) error {
	printed, err := h.count(r)
	if err != nil {
		return err
	}
	setJSONHeaders(w)
	_, _ = io.WriteString(w, printed.Output) // once the status is sent, a failure can no longer be reported
	return nil
}

// printStats serves turnout stats --origin, which has other formats, and may send conversions.
func (h *Handler) printStats(w http.ResponseWriter, r *request) error {
	printed, err := h.count(r)
	return respondOK(w, printed, err)
}

func (h *Handler) count(r *request) (printed stats.Printed, err error) {
	wanted := stats.Request{
		Links: r.query["link"], Tags: r.query["tag"], By: r.query["by"],
		Since: r.query.Get("since"), Until: r.query.Get("until"), Timezone: r.query.Get("timezone"),
		Interval: r.query.Get("interval"), Format: r.query.Get("format"),
		IncludeBots: r.on("include_bots"), Limit: number[int](r, "limit"),
	}
	if window, err := time.ParseDuration(r.query.Get("repeat_window")); err == nil {
		wanted.RepeatWindow = &window
	}
	var sales *conversions.List
	if r.on("conversions") {
		if sales, err = conversions.Read("conversions", r.Body); err != nil {
			return printed, api.Refusal(api.BadRequest, "%v", err)
		}
	}
	report, err := h.origin.Stats(r.Context(), r.caller, r.text("domain"), wanted, sales)
	if err != nil {
		return printed, err
	}
	return report.Print(wanted.Format)
}
