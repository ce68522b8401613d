package exchange

import (
	"os"
	"testing"

	"github.com/offsetmap/offsetmap"
)

// count is how many samples a file holds. They fill several pages, and since
// their size is odd they lie at every address from 0 to 7 past a word.
const count = 500

func valueOf(i int) SampleValue {
	return SampleValue{
		Flag: i%2 == 0, Serial: 0x0102030405060708 * uint64(i), Small: int16(-i),
		Weight: float32(i) / 3, Ratio: float64(i) / 7, Network: 0x01020304 * uint32(i),
	}
}

func sampleOf(i int) (s Sample) {
	s.Store(valueOf(i))
	return s
}

func writePlain(t *testing.T, path string) {
	data := make([]byte, count*SampleSize)
	rows, err := AsSampleSlice(data)
	check(t, err)
	for i := range rows {
		row, v := &rows[i], valueOf(i)
		row.SetFlag(v.Flag)
		row.SetSerial(v.Serial)
		row.SetSmall(v.Small)
		row.SetWeight(v.Weight)
		row.SetRatio(v.Ratio)
		row.SetNetwork(v.Network)
	}
	check(t, os.WriteFile(path, data, 0o600))
}

func readPlain(t *testing.T, path string) {
	data, err := os.ReadFile(path)
	check(t, err)
	rows, err := AsSampleSlice(data)
	check(t, err)
	expectSamples(t, rows)

	m, err := offsetmap.Load("sample.json")
	check(t, err)
	ratios, err := offsetmap.ColumnOf[float64](m, "ratio", data)
	check(t, err)
	network, err := offsetmap.FieldOf[uint32](m, "network")
	check(t, err)
	for i := range rows {
		expect(t, "ratio by Column", ratios.Get(i), valueOf(i).Ratio)
		expect(t, "network by Field", network.Get(rows[i][:]), valueOf(i).Network)
	}
}

func expectSamples(t *testing.T, rows []Sample) {
	t.Helper()
	expect(t, "the number of samples", len(rows), count)
	for i := range rows {
		r := &rows[i]
		expect(t, "a loaded sample", r.Load(), valueOf(i))
		expect(t, "a sample's fields", SampleValue{r.Flag(), r.Serial(), r.Small(), r.Weight(), r.Ratio(), r.Network()}, valueOf(i))
	}
}
