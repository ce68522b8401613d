package crashtest

import (
	"bytes"
	"maps"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
)

const sectorSize = 512

// Cut fills the directory dst with what a power cut at this moment might
// leave: any subset of the unsynced changes of names, and for each sector of
// a file any of its unsynced versions, or a tear between two of them.
func (d *Disk) Cut(dst string, random *rand.Rand) {
	d.must(os.RemoveAll(dst))
	d.must(os.Mkdir(dst, 0o700))
	names := maps.Clone(d.synced)
	for _, c := range d.changes {
		if random.IntN(2) == 0 {
			c.apply(names)
		}
	}
	for _, name := range slices.Sorted(maps.Keys(names)) {
		d.must(os.WriteFile(filepath.Join(dst, name), names[name].survivor(random), 0o600))
	}
}

func (c nameChange) apply(names map[string]*inode) {
	delete(names, c.from)
	if c.to != "" {
		names[c.to] = c.file
	}
}

func (d *Disk) settleNames() { d.synced, d.changes = maps.Clone(d.names), nil }

// survivor picks contents that the file may have after a power cut.
func (f *inode) survivor(random *rand.Rand) []byte {
	pick := func() []byte { return f.versions[random.IntN(len(f.versions))] }
	data := slices.Clone(pick())
	// Damage everywhere would never leave a journal whole, or nearly so.
	damage := []float64{0, 0.05, 0.5, 1}[random.IntN(4)]
	for sector := range sectors(data) {
		if random.Float64() < damage {
			from := max(0, random.IntN(2*sectorSize)-sectorSize)
			overlay(data, pick(), sector, from)
		}
	}
	return data
}

func sectors(data []byte) int { return (len(data) + sectorSize - 1) / sectorSize }

func sectorOf(data []byte, sector int) []byte {
	return data[min(sector*sectorSize, len(data)):min((sector+1)*sectorSize, len(data))]
}

// overlay gives a sector of dst, from one byte on, the bytes of src, which are zeros past its end.
func overlay(dst, src []byte, sector, from int) {
	var padded [sectorSize]byte
	copy(padded[:], sectorOf(src, sector))
	part := sectorOf(dst, sector)
	copy(part[min(from, len(part)):], padded[from:])
}

func (f *inode) sync() {
	now := f.versions[len(f.versions)-1]
	durable := slices.Clone(now)
	for sector := range f.lost {
		overlay(durable, f.versions[0], sector, 0)
	}
	f.versions = [][]byte{durable, now}
}

func (f *inode) loseUnsynced() {
	now := f.versions[len(f.versions)-1]
	for sector := range sectors(now) {
		if !bytes.Equal(sectorOf(now, sector), sectorOf(f.versions[0], sector)) {
			f.lost[sector] = true
		}
	}
}
