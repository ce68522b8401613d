// Package exchange holds only a test: that files written on one processor open
// on the others. Each processor in turn runs it with -folder naming one folder,
// where it leaves its own files and reads all that are there.
package exchange

//go:generate go run ../../cmd/offsetmap gen sample.json --lang go -o sample_gen_test.go
