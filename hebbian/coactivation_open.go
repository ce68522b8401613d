package hebbian

import (
	"errors"
	"fmt"
	"io/fs"
	"math/bits"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/offsetmap/offsetmap/hebbian/internal/coax"
	"github.com/offsetmap/offsetmap/hebbian/internal/older"
	"github.com/offsetmap/offsetmap/hebbian/internal/table"
	"github.com/offsetmap/offsetmap/internal/mapped"
)

const sidecarSuffix = ".meta"

// A form says where a store's metadata is: after the tables, or for a bundle region in another file.
type form struct {
	region     bool
	metadata   string // the absolute path of that file
	checkpoint bool   // whether it is a checkpoint region rather than a sidecar
}

func regionForm(path, checkpoint string) (f form, err error) {
	f = form{region: true, metadata: checkpoint, checkpoint: checkpoint != ""}
	if !f.checkpoint {
		f.metadata = path + sidecarSuffix
	} else if filepath.Clean(path) == filepath.Clean(checkpoint) || mapped.SameFile(path, checkpoint) {
		return form{}, fmt.Errorf("hebbian: %s cannot be both the store and its checkpoint region", path)
	}
	f.metadata, err = filepath.Abs(f.metadata)
	return f, err
}

// OpenCoActivation opens and locks a store's file, creating an empty one if it is absent. The file may
// be standalone, one of Spector's older containers, or a bundle region whose metadata is in path.meta.
//
// Damage that Spector is known to do is mended in memory; see [CoActivation.Repairs].
func OpenCoActivation(path string, cfg Config) (*CoActivation, error) {
	return openCoActivation(path, "", false, cfg)
}

// OpenCoActivationRegion is [OpenCoActivation] for a bundle region whose metadata is in the checkpoint
// region at the path checkpoint or, if that is "", in path.meta. A store that is absent is created as a region.
func OpenCoActivationRegion(path, checkpoint string, cfg Config) (*CoActivation, error) {
	return openCoActivation(path, checkpoint, true, cfg)
}

func openCoActivation(path, checkpoint string, wantRegion bool, cfg Config) (*CoActivation, error) {
	asRegion, err := regionForm(path, checkpoint)
	if err != nil {
		return nil, err
	}
	create := func(f *os.File) error {
		empty, err := NewCoActivation(cfg)
		if err != nil {
			return err
		}
		// Metadata that is there already stays as it is until the first commit.
		tables, _, err := empty.images(wantRegion)
		if err != nil {
			return err
		}
		return tables.writeFile(f)
	}
	c := &CoActivation{cfg: cfg}
	c.file, err = openFile(path, &cfg, create, func(file *mapped.File) error {
		if c.repairs, err = c.load(file, asRegion); err == nil && wantRegion && !c.form.region {
			return readError(path, errors.New("this is a standalone store, not a bundle region"))
		}
		return err
	})
	if err != nil {
		return nil, err
	}
	return c, nil
}

// load fills an empty store from a file, which has the given form if it turns out to be a region.
func (c *CoActivation) load(file *mapped.File, asRegion form) (found findings, err error) {
	hasMetadata := false
	err = read(file, func(data []byte) error {
		data, err := older.CoActivation(data, c.cfg.now())
		if err != nil {
			return err
		}
		stored, err := coax.Decode(data)
		if err != nil {
			return err
		}
		c.created = time.UnixMilli(stored.Header().Created())
		pairs, pairErr := c.pairs.Load(stored.Pairs(), c.cfg.policy())
		edges, edgeErr := c.edges.Load(stored.Edges(), c.cfg.policy())
		if err := errors.Join(pairErr, edgeErr); err != nil {
			return err
		}
		found = stored.Header().Oddities()
		found.table("pair", len(stored.Pairs()), pairs)
		found.table("edge", len(stored.Edges()), edges)

		use := func(metadata coax.Metadata) {
			hasMetadata = true
			found.counter("pair", metadata.PairCount(), pairs)
			found.counter("edge", metadata.EdgeCount(), edges)
			found = append(found, c.loadMetadata(metadata)...)
		}
		if stored.Header().IsRegion() {
			c.form = asRegion
			return c.form.readMetadata(use)
		}
		if metadata, ok := stored.Metadata(); ok {
			use(metadata)
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	if !hasMetadata {
		found.count(c.pairs.Count+c.edges.Count, "there is no metadata; pairs and edges whose tags have no names until they are recorded again: %d")
	}
	c.indexPairs()
	return found, nil
}

// readMetadata calls use, unless the file is absent, as it is for a region that was never saved.
func (f form) readMetadata(use func(coax.Metadata)) error {
	err := mapped.Read(f.metadata, func(data []byte) error {
		metadata, err := coax.DecodeMetadata(data, f.checkpoint)
		if err == nil {
			use(metadata)
		}
		return readError(f.metadata, err)
	})
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	return err
}

func (c *CoActivation) loadMetadata(metadata coax.Metadata) (found findings) {
	tags := metadata.Tags()
	c.tags.Grow(tags.Len())
	for _, tag := range tags.All() {
		c.tags.Register(tag.Hash(), string(tag.Name()))
	}
	found.count(tags.Len()-c.tags.Len(), "tags that repeat a hash, of which the first is kept: %d")
	records, _ := metadata.Bandit()
	for i := range records {
		*c.bandit.record(arm{records[i].Context(), records[i].Profile()}) = records[i]
	}
	found.count(len(records)-len(c.bandit.records), "bandit records that repeat a context and profile, of which the last is kept: %d")
	return found
}

func (f *findings) table(name string, slots int, survey table.Survey) {
	if bits.OnesCount(uint(slots)) != 1 {
		*f = append(*f, fmt.Sprintf("the %s table's capacity, %d, is no power of two", name, slots))
	}
	f.count(survey.Unreachable, name+"s that a lookup could not reach: %d")
	f.count(survey.Doubled, name+"s that were stored once too often: %d")
	f.count(survey.OutOfRange, name+"s with an impossible value: %d")
}

func (f *findings) counter(name string, counter int32, survey table.Survey) {
	if int(counter) != survey.Occupied {
		*f = append(*f, fmt.Sprintf("the %s counter says %d, and the table holds %d", name, counter, survey.Occupied))
	}
}

// Repairs describes the damage that was mended when the store was opened, a line for each kind.
// The file itself is mended by the next [CoActivation.Commit].
func (c *CoActivation) Repairs() []string { return slices.Clone(c.repairs) }

// Verify checks header, tables, counters and metadata against each other, in memory and in the files
// as they were last committed. Its error lists all that is wrong, including damage that has been
// mended but not committed, and tags whose names are lost until they are recorded again.
func (c *CoActivation) Verify() error {
	c.writing.Lock()
	defer c.writing.Unlock()
	c.mu.RLock()
	defer c.mu.RUnlock()
	if c.closed {
		return ErrClosed
	}
	inMemory := c.audit().err("in memory")
	if c.file == nil {
		return inMemory
	}
	stored := &CoActivation{cfg: c.cfg}
	found, err := stored.load(c.file, c.form)
	if err != nil {
		return errors.Join(inMemory, err)
	}
	return errors.Join(inMemory, append(found, stored.audit()...).err(c.file.Path()))
}

func (c *CoActivation) audit() (found findings) {
	pairs, edges := c.pairs.Survey(), c.edges.Survey()
	found.table("pair", len(c.pairs.Slots), pairs)
	found.table("edge", len(c.edges.Slots), edges)
	found.counter("pair", int32(c.pairs.Count), pairs)
	found.counter("edge", int32(c.edges.Count), edges)

	nameless, misnamed := 0, 0
	note := func(occupied bool, a, b int64) {
		if !occupied {
			return
		}
		_, namedA := c.tags.Name(a)
		if _, namedB := c.tags.Name(b); !namedA || !namedB {
			nameless++
		}
	}
	for i := range c.pairs.Slots {
		pair := &c.pairs.Slots[i]
		note(pair.FlagsOccupied(), pair.HashA(), pair.HashB())
	}
	for i := range c.edges.Slots {
		edge := &c.edges.Slots[i]
		note(edge.FlagsOccupied(), edge.Source(), edge.Target())
	}
	for hash, name := range c.tags.Names() {
		if coax.Hash(name) != hash {
			misnamed++
		}
	}
	found.count(nameless, "pairs and edges with a tag that is not in the dictionary: %d")
	found.count(misnamed, "tags whose name does not have their hash: %d")
	return found
}
