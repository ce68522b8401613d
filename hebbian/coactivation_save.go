package hebbian

import (
	"errors"
	"io/fs"
	"os"

	"github.com/offsetmap/offsetmap/hebbian/internal/coax"
	"github.com/offsetmap/offsetmap/hebbian/internal/huge"
	"github.com/offsetmap/offsetmap/internal/mapped"
)

// Save writes the store as a standalone file, atomically and durably. It fails with [ErrLocked] if
// another store has that file open. Queries go on meanwhile, and changes wait.
func (c *CoActivation) Save(path string) error { return c.saveAs(path, form{}) }

// SaveRegion is [CoActivation.Save] in the form of a bundle region. The metadata goes to the checkpoint
// region at the path checkpoint, which keeps its first 16 bytes, or if that is "" to path.meta.
// Each of the two files is replaced atomically, the metadata first.
func (c *CoActivation) SaveRegion(path, checkpoint string) error {
	f, err := regionForm(path, checkpoint)
	if err != nil {
		return err
	}
	return c.saveAs(path, f)
}

func (c *CoActivation) saveAs(path string, f form) error {
	c.writing.Lock()
	defer c.writing.Unlock()
	c.mu.RLock()
	defer c.mu.RUnlock()
	if c.closed {
		return ErrClosed
	}
	tables, metadata, err := c.images(f.region)
	if err != nil {
		return err
	}
	err = c.save(path, func(file *os.File) error {
		// By now no other store has the path open, and so none owns its metadata.
		if err := tables.writeFile(file); err != nil {
			return err
		}
		return f.writeMetadata(metadata)
	})
	if err == nil && c.isOwn(path) {
		c.form = f
	}
	return err
}

// Commit makes the store's changes durable in the file that it was opened from, atomically. A bundle
// region stays one, and an older container gets today's form. If Commit fails, the changes are kept in
// memory. Queries go on meanwhile, and changes wait.
func (c *CoActivation) Commit() error {
	c.writing.Lock()
	defer c.writing.Unlock()
	c.mu.RLock()
	defer c.mu.RUnlock()
	if err := c.checkCommit(c.closed, &c.cfg); err != nil {
		return err
	}
	tables, metadata, err := c.images(c.form.region)
	if err != nil {
		return err
	}
	// In this order, a crash between the two leaves spare names rather than entries without them.
	if err := c.form.writeMetadata(metadata); err != nil {
		return err
	}
	return c.commit(tables)
}

// images returns the store's file, and the metadata, which that includes unless it is a region.
func (c *CoActivation) images(region bool) (file image, metadata []byte, err error) {
	prefix, _, err := coax.Prefix{
		PairSlots: len(c.pairs.Slots), EdgeSlots: len(c.edges.Slots), Region: region, Created: c.created, Flushed: c.cfg.now(),
	}.Encode()
	if err != nil {
		return image{}, nil, err
	}
	if metadata, err = c.encodeMetadata(); err != nil {
		return image{}, nil, err
	}
	parts := [][]byte{prefix, huge.Bytes(c.pairs.Slots), huge.Bytes(c.edges.Slots)}
	if !region {
		parts = append(parts, metadata)
	}
	return imageOf(parts...), metadata, nil
}

func (c *CoActivation) encodeMetadata() ([]byte, error) {
	tags := make([]coax.TagEntryValue, 0, c.tags.Len())
	for hash, name := range c.tags.Names() {
		tags = append(tags, coax.TagEntryValue{Hash: hash, Name: name})
	}
	records := make([]coax.BanditRecordValue, len(c.bandit.records))
	for i := range records {
		records[i] = c.bandit.records[i].Load()
	}
	return coax.AppendMetadata(nil, coax.MetadataValue{
		PairCount: int32(c.pairs.Count), EdgeCount: int32(c.edges.Count), Tags: tags, Bandit: &records,
	})
}

// writeMetadata has nothing to do for a standalone file.
func (f form) writeMetadata(metadata []byte) error {
	if !f.region {
		return nil
	}
	if f.checkpoint {
		old, err := os.ReadFile(f.metadata)
		if err != nil && !errors.Is(err, fs.ErrNotExist) {
			return err
		}
		metadata = coax.EncodeCheckpoint(old, metadata)
	}
	return mapped.WriteFile(f.metadata, imageOf(metadata).writeFile)
}

// Close releases the store's file and memory. Changes that were neither committed nor saved are lost.
// A closed store answers queries as an empty one does, and closing it again does nothing.
func (c *CoActivation) Close() error {
	c.writing.Lock()
	defer c.writing.Unlock()
	c.mu.Lock()
	defer c.mu.Unlock()
	c.closed = true
	c.pairs, c.edges = coax.PairTable{}, coax.EdgeTable{}
	c.forgetAllButTables()
	return c.closeFile()
}
