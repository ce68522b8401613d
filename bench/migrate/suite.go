// Package migrate measures the migrate command, from file to synced file, beside a plain copy.
package migrate

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/offsetmap/offsetmap/bench/harness"
	"github.com/offsetmap/offsetmap/internal/cli"
)

const (
	rounds = 5
	// mostHeap is far below the size of even the smaller file.
	mostHeap = 2 << 20
)

// Suite declares the rows.
func Suite(s *harness.Suite) {
	repeats := harness.Pick(s, 10_000_000, 10*blockLength) / blockLength
	for _, shape := range shapes() {
		s.Row(fmt.Sprintf("%s, %d", shape.name, repeats*blockLength), func(r *harness.Row) {
			before, after := blocks(s)
			job := newJob(r, shape, before, repeats)
			job.migrate()
			r.Check(errors.Join(endsWith(job.out, after, repeats), os.Remove(job.out)))

			r.Rounds(rounds)
			r.AtMost(job.timed("migrate", job.migrate), 3, job.timed("copy and sync", func() { r.Check(copySynced(job.in, job.out)) }))
			r.Within(job.heap("migrate: heap"), mostHeap)
			r.Within(newJob(r, shape, before, repeats/10).heap("a tenth of the records: heap"), mostHeap)
		})
	}
}

// A job is a file, and the command that migrates it.
type job struct {
	row     *harness.Row
	args    []string
	in, out string
}

func newJob(r *harness.Row, shape shape, block []byte, repeats int) job {
	dir := r.TempDir()
	j := job{row: r, args: []string{"migrate"}, in: filepath.Join(dir, "in"), out: filepath.Join(dir, "out")}
	for i, schema := range shape.schemas {
		path := filepath.Join(dir, fmt.Sprint(i, ".json"))
		r.Check(writeSynced(path, strings.NewReader(schema)))
		j.args = append(j.args, path)
	}
	j.args = append(j.args, j.in, "-o", j.out)
	r.Check(shape.create(j.in, block, repeats))
	return j
}

func (j job) migrate() {
	var messages strings.Builder
	if cli.Main(j.args, nil, &messages, &messages) != 0 {
		j.row.Fatalf("%s", &messages)
	}
}

func (j job) timed(name string, op func()) *harness.Contender {
	return j.row.Once(name, func(timed func(func())) {
		timed(op)
		j.row.Check(os.Remove(j.out))
	})
}

func (j job) heap(name string) *harness.Contender {
	return j.row.Quantity(name, harness.Bytes, func() float64 {
		peak := harness.PeakHeap(j.migrate)
		j.row.Check(os.Remove(j.out))
		return peak
	})
}
