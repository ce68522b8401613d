// Package offsetmap computes where every field of a binary layout lies, from a
// JSON schema, and reads and writes data by it at run time.
//
// [Compute] and [Load] turn a schema into a [Map]. A path names a field, as in
// "header.version" or "rows[2].cells[0]". Offsets count from the start of the
// root struct, and are 64-bit on every platform.
//
// Where the schema is known when the program is built, the offsetmap command
// generates faster accessors that do not need this package.
package offsetmap
