package hebbian

import (
	"strconv"
	"time"

	"github.com/offsetmap/offsetmap/bench/harness"
	"github.com/offsetmap/offsetmap/hebbian"
)

// A tagWorkload is a ring of tags, each paired with the next ten.
type tagWorkload struct {
	scale
	check   func(error)
	cfg     hebbian.Config
	tags    []string // the ring, and then its start again
	ring    int
	queries *[queryCount]tagQuery
	store   *hebbian.CoActivation
	peer    *pairMap
}

type tagQuery struct{ a, b, delay int32 }

const reach = 10

func coActivationRows(s *harness.Suite, scales []scale) {
	type w = *tagWorkload
	workloads := declare(s, scales, newTagWorkload, []measurement[w]{
		{"Record, new pair", w.insert},
		{"Record, 2 tags", w.recordTwo},
		{"Record, 5 tags", w.recordFive},
		{"Count", w.count},
		{"Associated, top 10", func(w w, r *harness.Row) *harness.Contender {
			expect(r, "the number of partners", len(w.store.Associated(w.tags[0], w.size)), 2*reach)
			return r.Loop(ourName, w.associated())
		}},
		{"RecordSequence", w.sequence},
		{"CoActivation.Save", func(w w, r *harness.Row) *harness.Contender { return save(r, w.store, w.storeBytes) }},
		{"OpenCoActivation", func(w w, r *harness.Row) *harness.Contender { return load(r, w.store, w.storeBytes, w.open) }},
		{"CoActivation.Commit, one pair", func(w w, r *harness.Row) *harness.Contender {
			return commit(r, w.store, w.storeBytes, w.open, func(c *hebbian.CoActivation) error { return c.Record(w.tags[:2]...) })
		}},
		{"CoActivation, heap to scan", func(w w, r *harness.Row) *harness.Contender {
			return scanned(r, func() any { return w.newStore() }, mapName, func() any { return w.fillMap(newPairMap(w.size)) })
		}},
	})
	growth(s, "Associated", workloads, w.associated)
}

func newTagWorkload(s *harness.Suite, at scale) *tagWorkload {
	const longestDelay = 60_000
	w := &tagWorkload{scale: at, check: s.Check, cfg: hebbian.DefaultConfig(), ring: at.size / reach, queries: new([queryCount]tagQuery)}
	w.cfg.MaxPairs, w.cfg.MaxEdges = at.size, 2*at.size
	for i := range w.ring {
		w.tags = append(w.tags, "tag-"+strconv.Itoa(i))
	}
	w.tags = append(w.tags, w.tags[:reach]...)
	random := splitMix(1)
	for k := range w.queries {
		a := random.below(w.ring)
		w.queries[k] = tagQuery{a, a + 1 + random.below(reach), random.below(longestDelay)}
	}
	w.store, w.peer = w.newStore(), w.fillMap(newPairMap(at.size))
	return w
}

func (w *tagWorkload) open(path string) (*hebbian.CoActivation, error) {
	return hebbian.OpenCoActivation(path, w.cfg)
}

func (w *tagWorkload) pairs(yield func(a, b string) bool) {
	for i, a := range w.tags[:w.ring] {
		for _, b := range w.tags[i+1 : i+1+reach] {
			if !yield(a, b) {
				return
			}
		}
	}
}

func (w *tagWorkload) newStore() *hebbian.CoActivation {
	c, err := hebbian.NewCoActivation(w.cfg)
	w.check(err)
	for a, b := range w.pairs {
		w.check(c.Record(a, b))
		w.check(c.RecordSequence(a, b, time.UnixMilli(0), time.UnixMilli(1000)))
	}
	return c
}

func (w *tagWorkload) fillMap(m *pairMap) *pairMap {
	for a, b := range w.pairs {
		m.record(a, b)
	}
	return m
}

func (w *tagWorkload) insert(r *harness.Row) *harness.Contender {
	r.Rounds(slowRounds)
	ours := r.Once(ourName, func(timed func(func())) {
		c, err := hebbian.NewCoActivation(w.cfg)
		r.Check(err)
		timed(func() {
			for a, b := range w.pairs {
				r.Check(c.Record(a, b))
			}
		})
		pairs, _ := c.Len()
		expect(r, "the number of pairs", pairs, w.size)
	}).Per(w.size)
	r.Faster(ours, 1, r.Once(mapName, func(timed func(func())) {
		m := newPairMap(w.size)
		timed(func() { w.fillMap(m) })
	}).Per(w.size))
	return ours
}

// race sets the targets of a call on known tags or links.
func race(r *harness.Row, ours func(n int), peerName string, peer func(n int)) *harness.Contender {
	contender := r.Loop(ourName, ours)
	r.Faster(contender, 1, r.Loop(peerName, peer))
	r.NoAlloc(contender)
	return contender
}

func (w *tagWorkload) recordTwo(r *harness.Row) *harness.Contender {
	var ours, theirs cursor
	return race(r, func(n int) {
		for range n {
			q := &w.queries[ours.next()]
			if err := w.store.Record(w.tags[q.a], w.tags[q.b]); err != nil {
				r.Check(err)
			}
		}
	}, mapName, func(n int) {
		for range n {
			q := &w.queries[theirs.next()]
			w.peer.record(w.tags[q.a], w.tags[q.b])
		}
	})
}

func (w *tagWorkload) recordFive(r *harness.Row) *harness.Contender {
	var ours, theirs cursor
	return race(r, func(n int) {
		for range n {
			if err := w.store.Record(w.tags[w.queries[ours.next()].a:][:5]...); err != nil {
				r.Check(err)
			}
		}
	}, mapName, func(n int) {
		for range n {
			w.peer.record(w.tags[w.queries[theirs.next()].a:][:5]...)
		}
	})
}

func (w *tagWorkload) count(r *harness.Row) *harness.Contender {
	var ours, theirs cursor
	return race(r, func(n int) {
		for range n {
			if q := &w.queries[ours.next()]; w.store.Count(w.tags[q.a], w.tags[q.b]) == 0 {
				r.Fatalf("the store lacks a pair")
			}
		}
	}, mapName, func(n int) {
		for range n {
			if q := &w.queries[theirs.next()]; w.peer.count(w.tags[q.a], w.tags[q.b]) == 0 {
				r.Fatalf("the map lacks a pair")
			}
		}
	})
}

func (w *tagWorkload) associated() func(n int) {
	var at cursor
	return func(n int) {
		for range n {
			w.store.Associated(w.tags[w.queries[at.next()].a], 10)
		}
	}
}

func (w *tagWorkload) sequence(r *harness.Row) *harness.Contender {
	var at cursor
	ours := r.Loop(ourName, func(n int) {
		for range n {
			k := at.next()
			q, start := &w.queries[k], int64(k)
			if err := w.store.RecordSequence(w.tags[q.a], w.tags[q.b], time.UnixMilli(start), time.UnixMilli(start+int64(q.delay))); err != nil {
				r.Check(err)
			}
		}
	})
	r.NoAlloc(ours)
	return ours
}
