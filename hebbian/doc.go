// Package hebbian is associative memory for agents and recommenders. A [CoActivation] store knows
// which tags occur together and which follows which; a [Graph] knows which memories recall each other.
// Both read and write the files of the Java project Spector.
//
// A store lives in memory, in arrays that the garbage collector does not scan, and is safe for
// concurrent use. One that was opened holds a lock on its file until Close. A file changes only in
// Commit and Save, and then all at once: Close does not write.
package hebbian
