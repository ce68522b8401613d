package formats_test

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/pkg/sftp"
)

// A tap is the writing end of a pipe, which keeps all that goes through it.
type tap struct {
	*io.PipeWriter
	mu   sync.Mutex
	seen []byte
}

func (t *tap) Write(b []byte) (int, error) {
	t.mu.Lock()
	t.seen = append(t.seen, b...)
	t.mu.Unlock()
	return t.PipeWriter.Write(b)
}

// session runs a real client against a real server that keeps its files in memory.
func session(t *testing.T, work func(*sftp.Client)) (requests, replies []byte) {
	t.Helper()
	serverIn, clientOut := io.Pipe()
	clientIn, serverOut := io.Pipe()
	up, down := &tap{PipeWriter: clientOut}, &tap{PipeWriter: serverOut}
	server := sftp.NewRequestServer(struct {
		io.Reader
		io.WriteCloser
	}{serverIn, down}, sftp.InMemHandler())
	var running sync.WaitGroup
	running.Go(func() {
		if err := errors.Join(server.Serve(), server.Close()); !errors.Is(err, io.EOF) {
			t.Errorf("the server ended with %v", err)
		}
	})
	client, err := sftp.NewClientPipe(clientIn, up)
	check(t, err)
	work(client)
	check(t, client.Close())
	running.Wait()
	return up.seen, down.seen
}

func errorOf[T any](_ T, err error) error { return err }

func everyRequest(t *testing.T, c *sftp.Client) {
	t.Helper()
	check(t, c.Mkdir("/dir"))
	f, err := c.OpenFile("/dir/é.txt", os.O_RDWR|os.O_CREATE|os.O_EXCL)
	check(t, err)
	check(t, errors.Join(
		errorOf(f.WriteAt([]byte("hello"), 3)), errorOf(f.ReadAt(make([]byte, 2), 4)), errorOf(f.Stat()), f.Truncate(6), f.Close(),
		c.Chtimes("/dir/é.txt", time.Unix(1000, 0), time.Unix(2000, 0)), c.Chown("/dir/é.txt", 7, 8), c.Rename("/dir/é.txt", "/dir/b"),
		c.Symlink("/dir/b", "/link"), errorOf(c.ReadLink("/link")), errorOf(c.Lstat("/link")), errorOf(c.Stat("/dir/b")),
		errorOf(c.ReadDir("/dir")), errorOf(c.RealPath("/dir")), c.PosixRename("/dir/b", "/c"), c.Remove("/c"), c.RemoveDirectory("/dir"),
	))
}

// kinds returns the variant of each packet.
func kinds(f file) (all []string) {
	for i := range f.count("packets") {
		body, _ := f.get(fmt.Sprintf("packets[%d].body", i)).(map[string]any)
		for key := range body {
			if key != "type" {
				all = append(all, key)
			}
		}
	}
	return all
}

func TestSftpDecodesARealSession(t *testing.T) {
	up, down := session(t, func(c *sftp.Client) { everyRequest(t, c) })
	requests, replies := open(t, "sftp", up), open(t, "sftp", down)
	requests.roundTrips(0)
	replies.roundTrips(0)

	sent := kinds(requests)
	want := "init mkdir open write read fstat fsetstat close setstat setstat rename symlink readlink lstat stat opendir readdir readdir close realpath extended remove rmdir"
	if got := strings.Join(sent, " "); got != want {
		t.Fatalf("the client sent %s", got)
	}
	request := func(kind string) string { return fmt.Sprintf("packets[%d].body.%s.", slices.Index(sent, kind), kind) }
	requests.has(request("init")+"version", 3, request("mkdir")+"path", "/dir",
		request("open")+"path", "/dir/é.txt", request("open")+"flags.exclusive", 1, request("open")+"flags.truncate", 0,
		request("write")+"offset", 3, request("write")+"data", []byte("hello"), request("read")+"offset", 4, request("read")+"length", 2,
		request("fsetstat")+"attrs.size", 6, request("setstat")+"attrs.atime", 1000, request("setstat")+"attrs.mtime", 2000,
		"packets[9].body.setstat.attrs.uid", 7, "packets[9].body.setstat.attrs.gid", 8, request("rename")+"newPath", "/dir/b",
		request("symlink")+"linkPath", "/link", request("extended")+"request", "posix-rename@openssh.com")

	reply := func(to, kind string) string { return fmt.Sprintf("packets[%d].body.%s.", slices.Index(sent, to), kind) }
	replies.has(reply("init", "version")+"version", 3, reply("mkdir", "status")+"code", 0,
		reply("open", "handle")+"handle", requests.get(request("write")+"handle"), reply("read", "data")+"data", []byte("el"),
		reply("fstat", "attrs")+"attrs.size", 8, reply("readdir", "name")+"entries[0].filename", "b")
	if !bytes.Contains(replies.json(), []byte(`"code":"eof"`)) {
		t.Error("no reply ends the directory")
	}
}
