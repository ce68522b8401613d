package store

import (
	"bufio"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"runtime"
	"strconv"
	"syscall"
	"testing"
	"time"
)

// childVariable, set to "KIND SEED", makes the test binary a child that updates a store until it is killed.
const childVariable = "OFFSETMAP_STORE_CHILD"

const killedChanges = 25

func TestMain(m *testing.M) {
	if role := os.Getenv(childVariable); role != "" {
		fmt.Fprintln(os.Stderr, workUntilKilled(role, os.Args[1]))
		os.Exit(1)
	}
	os.Exit(m.Run())
}

// workUntilKilled prints a line after opening and after each Update.
func workUntilKilled(role, path string) error {
	var kind string
	var seed int
	if _, err := fmt.Sscan(role, &kind, &seed); err != nil {
		return err
	}
	s, err := subjects[kind](path)
	if err != nil {
		return err
	}
	model, err := s.read()
	for random := seeded(seed); err == nil; {
		if _, err = fmt.Println(); err == nil {
			err = s.change(random, model, killedChanges, succeed)
		}
	}
	return err
}

// killChild starts a child, kills it in mid-work, and returns how many Updates it saw succeed.
func killChild(t *testing.T, kind, path string, seed int) int {
	child := exec.Command(os.Args[0], path)
	child.Env = append(os.Environ(), childVariable+"="+kind+" "+strconv.Itoa(seed))
	child.Stderr = os.Stderr
	out, err := child.StdoutPipe()
	must(t, err)
	if err = child.Start(); errors.Is(err, syscall.ENOEXEC) {
		t.Skip("an emulated test binary cannot start itself")
	}
	must(t, err)
	lines := bufio.NewScanner(out)
	if !lines.Scan() {
		t.Fatalf("the child did not open the store: %v", child.Wait())
	}
	_, err = subjects[kind](path, ReadOnly())
	time.Sleep(time.Duration(seeded(seed).IntN(4000)) * time.Microsecond)
	must(t, child.Process.Kill())
	wantError(t, err, ErrLocked)
	updates := 0
	for lines.Scan() {
		updates++
	}
	if _ = child.Wait(); child.ProcessState.Exited() && runtime.GOOS != "windows" {
		t.Fatalf("the child failed by itself: %v", child.ProcessState)
	}
	return updates
}

// A twin that is never killed says what the child's store should hold.
func TestKilledInMidWork(t *testing.T) {
	for kind, open := range subjects {
		t.Run(kind, func(t *testing.T) {
			path, model := tempPath(t), state{}
			twin, err := open(tempPath(t), quick)
			must(t, err)
			for seed := range scale(70) {
				random := seeded(seed)
				for range killChild(t, kind, path, seed) {
					must(t, twin.change(random, model, killedChanges, succeed))
				}
				s, err := open(path, quick)
				must(t, err)
				if found, err := s.read(); err != nil || !found.equal(model) {
					// The Update in flight may have committed.
					must(t, twin.change(random, model, killedChanges, succeed))
				}
				wantState(t, s, model)
				must(t, errors.Join(s.Close(), verify(path)))
				wantAlone(t, path)
			}
			must(t, twin.Close())
		})
	}
}
