package data

import (
	"bufio"
	"bytes"
	"encoding/binary"
	"encoding/json"
	"errors"
	"io"
	"os"
	"path/filepath"
	"strings"

	"github.com/offsetmap/offsetmap"
	"github.com/offsetmap/offsetmap/bench/harness"
	"github.com/offsetmap/offsetmap/internal/cli"
)

const edgesSchema = `{"TypeDef:Struct": true, "properties": {"edges": {"TypeDef:Array": true, "count": "*", "items": {
	"TypeDef:Struct": true,
	"properties": {
		"source": "Int64", "target": "Int64", "weight": "Float32", "unused": {"TypeDef:Uint32": true, "reserved": true},
		"lastActivated": "Int64", "activations": "Int32", "flags": "Uint32"
	}
}}}}`

// lines runs the dump command itself on a file.
func lines(r *harness.Row, count int) {
	const factor, rounds = 3, 7
	data, _ := build(r, count, offsetmap.Little)
	path := filepath.Join(r.TempDir(), "edges.bin")
	r.Check(os.WriteFile(path, data, 0o600))
	dump := func(w io.Writer) {
		if cli.Main([]string{"dump", "-", path, "--path", "edges", "--format", "jsonl"}, strings.NewReader(edgesSchema), w, os.Stderr) != 0 {
			r.Fatalf("dump failed")
		}
	}
	var got, want bytes.Buffer
	dump(&got)
	if r.Check(readAndMarshal(&want, path)); !bytes.Equal(got.Bytes(), want.Bytes()) {
		r.Fatalf("the outputs differ")
	}
	r.Rounds(rounds)
	ours := r.Once("dump", func(timed func(func())) { timed(func() { dump(io.Discard) }) }).Per(count)
	theirs := r.Once("binary.Read and encoding/json", func(timed func(func())) {
		timed(func() { r.Check(readAndMarshal(io.Discard, path)) })
	}).Per(count)
	r.Faster(ours, factor, theirs)
}

func readAndMarshal(w io.Writer, path string) (err error) {
	f, err := os.Open(path)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, f.Close()) }()
	in, out := bufio.NewReader(f), bufio.NewWriter(w)
	encoder := json.NewEncoder(out)
	var e edge
	for err == nil {
		if err = binary.Read(in, binary.LittleEndian, &e); err == nil {
			err = encoder.Encode(&e)
		}
	}
	if !errors.Is(err, io.EOF) {
		return err
	}
	return out.Flush()
}

func encode(r *harness.Row, count int) {
	data, _ := build(r, count, offsetmap.Little)
	m, err := offsetmap.Compute([]byte(edgesSchema))
	r.Check(err)
	var text bytes.Buffer
	r.Check(m.ToJSON(&text, data))
	contender := func(name string, convert func([]byte) ([]byte, error)) *harness.Contender {
		return r.Once(name, func(timed func(func())) {
			var got []byte
			timed(func() { got, err = convert(text.Bytes()) })
			if r.Check(err); !bytes.Equal(got, data) {
				r.Fatalf("%s gives other bytes", name)
			}
		}).Per(count)
	}
	r.Ratio(contender("FromJSON", m.FromJSON), contender("encoding/json and binary.Append", func(text []byte) ([]byte, error) {
		var value struct{ Edges []edge }
		if err := json.Unmarshal(text, &value); err != nil {
			return nil, err
		}
		return binary.Append(nil, binary.LittleEndian, value.Edges)
	}))
}
