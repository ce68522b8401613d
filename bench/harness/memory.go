package harness

import (
	"runtime"
	"runtime/metrics"
	"time"
)

// Allocated returns the bytes that op allocates, whether or not it keeps them.
func Allocated(op func()) float64 {
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	op()
	runtime.ReadMemStats(&after)
	return float64(after.TotalAlloc - before.TotalAlloc)
}

// RetainedHeap returns the bytes by which op grows the live heap.
// What op builds counts only if the caller still refers to it afterwards.
func RetainedHeap(op func()) float64 {
	before := liveHeap()
	op()
	return max(0, liveHeap()-before)
}

// PeakHeap returns how far the heap rises while op runs, garbage included, sampled every millisecond.
func PeakHeap(op func()) float64 {
	before := liveHeap()
	done, peak := make(chan struct{}), make(chan float64, 1)
	go func() {
		highest := before
		for tick := time.Tick(time.Millisecond); ; {
			select {
			case <-tick:
				highest = max(highest, heapBytes())
			case <-done:
				peak <- max(highest, heapBytes())
				return
			}
		}
	}()
	op()
	close(done)
	return <-peak - before
}

func liveHeap() float64 {
	runtime.GC()
	runtime.GC() // a sync.Pool keeps its items for one more cycle
	return heapBytes()
}

func heapBytes() float64 {
	sample := []metrics.Sample{{Name: "/memory/classes/heap/objects:bytes"}}
	metrics.Read(sample)
	return float64(sample[0].Value.Uint64())
}
