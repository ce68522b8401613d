package formats_test

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"github.com/offsetmap/offsetmap/internal/testkit"
)

// The expected values in this file come from other readers of the samples.

func sample(t *testing.T, format, name string) file {
	t.Helper()
	f := open(t, format, read(t, testkit.Shared(t, "samples/"+name)))
	f.roundTrips(0)
	return f
}

func TestWavSamples(t *testing.T) {
	for name, want := range map[string]struct {
		rate, bits, size int
		chunks           string
	}{
		"kick.wav":      {22050, 16, 9004, "fmt (16)data(8968)"},
		"padded24b.wav": {44100, 24, 24900, "fmt (16)PAD (12236)data(11140)LGWV(38)ID3 (1426)"},
	} {
		f := sample(t, "wav", name)
		const format = "body.chunks[0].content.fmt ."
		f.has("size", want.size, format+"channels", 1, format+"sampleRate", want.rate, format+"bitsPerSample", want.bits)
		var chunks strings.Builder
		for i := range f.count("body.chunks") {
			fmt.Fprintf(&chunks, "%v(%v)", f.get(fmt.Sprintf("body.chunks[%d].id", i)), f.get(fmt.Sprintf("body.chunks[%d].size", i)))
		}
		if chunks.String() != want.chunks {
			t.Errorf("%s has the chunks %s", name, &chunks)
		}
	}
}

func TestWavChunksOfOddSize(t *testing.T) {
	for _, data := range []string{
		"RIFF\x18\x00\x00\x00WAVEnote\x01\x00\x00\x00a\x00data\x02\x00\x00\x00bc",
		"RIFF\x17\x00\x00\x00WAVEnote\x01\x00\x00\x00a\x00data\x01\x00\x00\x00b", // no padding at the end
	} {
		f := open(t, "wav", []byte(data))
		f.has("body.chunks[1].id", "data")
		f.roundTrips(0)
	}
}

func TestImageSamples(t *testing.T) {
	sample(t, "bmp", "bmp_1bpp.bmp").has("info.width", 96, "info.height", 73, "info.bitsPerPixel", 1, "infoSize", 40, "header.pixelOffset", 62, "header.fileSize", 938)
	f := sample(t, "bmp", "colormap.bmp")
	if f.has("info.width", 150, "info.height", 103, "info.bitsPerPixel", 8, "infoSize", 124); f.start("pixels") != 1162 {
		t.Errorf("the pixels are at %d", f.start("pixels"))
	}
	sample(t, "png", "bw-gopher.png").has("chunks[0].data.IHDR.width", 153, "chunks[0].data.IHDR.height", 55, "chunks[1].type", "IDAT", "chunks[2].type", "IEND")
}

func TestPcapSamples(t *testing.T) {
	for name, want := range map[string]struct {
		variant       string
		snap, packets int
	}{
		"little_endian.pcap": {"little", 4096, 10}, "big_endian.pcap": {"big", 65535, 2}, "nanosecond.pcap": {"littleNano", 65535, 1},
	} {
		f, capture := sample(t, "pcap", name), "capture."+want.variant
		if f.has(capture+".snapLength", want.snap, capture+".linkType", 1); f.count(capture+".packets") != want.packets {
			t.Errorf("%s has %d packets", name, f.count(capture+".packets"))
		}
	}
}

func TestPcapBigEndianNanoseconds(t *testing.T) {
	f := open(t, "pcap", []byte("\xa1\xb2\x3c\x4d\x00\x02\x00\x04\x00\x00\x00\x00\x00\x00\x00\x00\x00\x00\xff\xff\x00\x00\x00\x01"+
		"\x00\x00\x00\x05\x3b\x9a\xc9\xff\x00\x00\x00\x01\x00\x00\x00\x09\x07"))
	f.has("capture.bigNano.packets[0].fraction", 999999999, "capture.bigNano.packets[0].data", []byte{7})
	f.roundTrips(0)
}

func TestSafetensorsSamples(t *testing.T) {
	for name, want := range map[string]struct {
		header, data int64
		tensors      int
	}{
		"all_dtypes_metadata": {2576, 2584, 36}, "four_dtypes": {264, 272, 4}, "header60_unpadded": {60, 68, 1}, "jfk-codes": {72, 80, 1},
	} {
		f := sample(t, "safetensors", name+".safetensors")
		var tensors map[string]any
		check(t, json.Unmarshal(fmt.Append(nil, f.get("header")), &tensors))
		delete(tensors, "__metadata__")
		if f.has("headerSize", want.header); f.start("data") != want.data || len(tensors) != want.tensors {
			t.Errorf("%s has %d tensors at %d", name, len(tensors), f.start("data"))
		}
	}
}
