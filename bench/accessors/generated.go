package accessors

// generated uses the output of offsetmap gen.
type generated []EdgeSlot

func openGenerated(b []byte) generated {
	slots, err := AsEdgeSlotSlice(b)
	must(err)
	return slots
}

func (t generated) scan() (sum int64) {
	for i := range t {
		if e := &t[i]; e.FlagsOccupied() {
			sum += score(e.Source(), e.Weight(), e.LastActivated(), e.Activations())
		}
	}
	return sum
}

func (t generated) read(order []int32) (sum int64) {
	for _, i := range order {
		e := &t[i]
		sum += score(e.Source(), e.Weight(), e.LastActivated(), e.Activations())
	}
	return sum
}

func (t generated) update(order []int32, now int64) {
	for _, i := range order {
		e := &t[i]
		e.SetWeight(strengthened(e.Weight()))
		e.SetLastActivated(now)
		e.SetActivations(e.Activations() + 1)
	}
}

func (t generated) load(dst []EdgeSlotValue) {
	for i := range dst {
		t[i].LoadInto(&dst[i])
	}
}

func (t generated) store(src []EdgeSlotValue) {
	for i := range src {
		t[i].StoreFrom(&src[i])
	}
}

// byValue is generated with Load and Store, whose structs go through the stack.
type byValue struct{ generated }

func (b byValue) load(dst []EdgeSlotValue) {
	t := b.generated
	for i := range dst {
		dst[i] = t[i].Load()
	}
}

func (b byValue) store(src []EdgeSlotValue) {
	t := b.generated
	for i := range src {
		t[i].Store(src[i])
	}
}

// must panics on an error that whole records cannot cause.
func must(err error) {
	if err != nil {
		panic(err)
	}
}
