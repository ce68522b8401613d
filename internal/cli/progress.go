package cli

import (
	"io"
	"time"

	"github.com/schollz/progressbar/v3"
)

const (
	// progressDelay is how long work takes before it gets a bar.
	progressDelay = 500 * time.Millisecond
	progressPause = 100 * time.Millisecond
)

// A progress is a bar that appears once work has proved long, on a terminal only.
type progress struct {
	terminal io.Writer
	start    time.Time
	bar      *progressbar.ProgressBar
}

func newProgress(w io.Writer) *progress {
	if !isTerminal(w) {
		w = nil
	}
	return &progress{terminal: w, start: time.Now()}
}

func (p *progress) report(done, total int64) {
	if p.bar == nil {
		if p.terminal == nil || time.Since(p.start) < progressDelay {
			return
		}
		p.bar = progressbar.NewOptions64(total, progressbar.OptionSetWriter(p.terminal),
			progressbar.OptionShowBytes(true), progressbar.OptionThrottle(progressPause), progressbar.OptionClearOnFinish())
	}
	_ = p.bar.Set64(done) // the work matters more than its bar
}

func (p *progress) clear() {
	if p.bar != nil {
		_ = p.bar.Clear()
	}
}
