//go:build !linux

package huge

func advise([]byte) {}

func granted(int) bool { return true }
