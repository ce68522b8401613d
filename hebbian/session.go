package hebbian

import (
	"sync"
	"sync/atomic"
	"time"
)

// ticksPerBoundary bounds how late the system's clock dates an activity.
const ticksPerBoundary = 1000

// A session knows when its graph was last active.
//
// Reading the system's clock takes longer than strengthening an edge. So an activity only starts a
// timer, unless one is running, and the timer notes the time for all the activities that it covered.
// A session does not point into its graph, which a running timer would keep in memory.
type session struct {
	cfg     Config
	ticking atomic.Bool

	mu   sync.Mutex
	last time.Time
}

func newSession(cfg Config) *session { return &session{cfg: cfg, last: cfg.now()} }

// touch records an activity. Its callers hold the graph's lock.
func (s *session) touch() {
	if !s.ticking.Load() {
		s.tick()
	}
}

func (s *session) tick() {
	delay := s.cfg.SessionBoundary / ticksPerBoundary
	if s.cfg.Clock != nil || delay < time.Millisecond {
		s.note()
		return
	}
	s.ticking.Store(true)
	time.AfterFunc(min(delay, time.Second), s.note)
}

func (s *session) note() {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.ticking.Store(false)
	s.last = s.cfg.now()
}

// SessionEnded reports whether the graph has been idle for longer than [Config.SessionBoundary], so
// that what comes next belongs to a new session. Making or opening the graph, strengthening a link and
// Reset are activity. With the system's clock, the answer may turn true a thousandth of the boundary late.
func (g *Graph) SessionEnded() bool {
	s := g.session
	s.mu.Lock()
	defer s.mu.Unlock()
	return !s.ticking.Load() && s.cfg.now().Sub(s.last) > s.cfg.SessionBoundary
}
