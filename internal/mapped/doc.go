// Package mapped is where the project meets the file system: memory mappings,
// locks, journaled commits and atomic replacement. It knows nothing of what
// the files hold.
//
// [Read] maps any input and [WriteFile] replaces any output. A [File] is
// changed in place, atomically.
//
// The kernel may write the pages of a shared mapping at any time and in any
// order, so a File is changed in a private one. A commit writes the changes to
// a journal, syncs it, writes them to the file and syncs that. Opening replays
// a whole journal and discards a torn one. Changes to most of a file go into a
// draft instead, which is renamed over it. The two never overlap: the journal
// is durably gone before any rename.
package mapped
