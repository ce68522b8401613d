package compat

import "fmt"

// Drift says how a schema differs from its lock, which has the given file name.
// If they differ at all, the last finding is an Error that says what to do.
func Drift(locked, now *Outline, lockName string) []Finding {
	if locked.Lock() == now.Lock() {
		return nil
	}
	d := Diff(locked, now)
	advice := `nothing breaks, so run "offsetmap lock"`
	switch {
	case d.Unversioned:
		advice = `undo the change, or raise "version", run "offsetmap lock" and migrate the data`
	case Fails(d.Findings):
		advice = `run "offsetmap lock" and migrate the data`
	}
	return append(d.Findings, Finding{Level: Error, Code: "lock", Pos: now.root.pos, Message: fmt.Sprintf("the layout differs from %s; %s", lockName, advice)})
}
