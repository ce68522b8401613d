package gen

import "github.com/offsetmap/offsetmap/internal/layout"

// Input is what a generator is given.
type Input struct {
	// Layout has been compiled with its Defs.
	Layout *layout.Layout
	// File is the schema's name. Only its last element may show in the output,
	// which must be the same wherever it is made.
	File string
	// Package is the package to declare, in languages that have them.
	Package string
	// Prefix is a word to put before the name of every type.
	Prefix string
}
