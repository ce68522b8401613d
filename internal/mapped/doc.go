// Package mapped is where the project meets the file system: memory mappings,
// locks, journaled commits and atomic replacement. It knows nothing of what
// the files hold.
//
// [Read] maps any input and [WriteFile] replaces any output.
package mapped
