package hebbian

import (
	"sync"
	"sync/atomic"
	"time"
)

// sessionTick is how late the system's clock may date an activity.
const sessionTick = time.Millisecond

// A session knows when its graph was last active.
//
// Reading the system's clock takes longer than strengthening an edge. So an activity only starts a
// timer, unless one is running, and the timer notes the time for all the activities that it covered.
type session struct {
	cfg     *Config
	ticking atomic.Bool
	timer   *time.Timer

	mu   sync.Mutex
	last time.Time
}

func (s *session) begin(cfg *Config) {
	s.cfg = cfg
	s.note()
}

// touch records an activity. Its callers hold the graph's lock.
func (s *session) touch() {
	if !s.ticking.Load() {
		s.tick()
	}
}

func (s *session) tick() {
	if s.cfg.Clock != nil {
		s.note()
		return
	}
	s.ticking.Store(true)
	if s.timer == nil {
		s.timer = time.AfterFunc(sessionTick, s.note)
	} else {
		s.timer.Reset(sessionTick)
	}
}

func (s *session) note() {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.ticking.Store(false)
	s.last = s.cfg.now()
}

// SessionEnded reports whether the graph has been idle for longer than [Config.SessionBoundary], so
// that what comes next belongs to a new session. Making or opening the graph, strengthening a link and
// Reset are activity. With the system's clock, the answer may turn true about a millisecond late.
func (g *Graph) SessionEnded() bool {
	s := &g.session
	s.mu.Lock()
	defer s.mu.Unlock()
	return !s.ticking.Load() && g.cfg.now().Sub(s.last) > g.cfg.SessionBoundary
}
