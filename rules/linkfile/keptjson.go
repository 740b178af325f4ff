package linkfile

import (
	"encoding/json"
	"slices"
	"sync"

	"github.com/turnout-edge/turnout/rules"
)

// marshalBatch is how many Specs are marshalled in the background, while the next batch is read.
const marshalBatch = 256

// keptJSON is the work of a Loader that keeps JSON.
type keptJSON struct {
	batch      []entrySpec
	marshaling sync.WaitGroup
	failures   map[*Entry]error
}

type entrySpec struct {
	entry *Entry
	spec  rules.Spec
}

// keepSpec gives an entry what the Loader was asked to keep of its Spec.
func (f *findings) keepSpec(entry *Entry, spec *rules.Spec) {
	if !f.KeepSpecs && !f.KeepJSON {
		return
	}
	spec.Lists = pick(spec.Lists, entry.Link.Plan().Lists)
	spec.Tests = slices.Clip(spec.Tests) // top-level tests are added for each domain apart
	if f.KeepSpecs {
		entry.Spec = spec
	}
	if f.KeepJSON {
		f.json.add(entry, spec)
	}
}

// keepTest adds a top-level test to what is kept of its link.
func (b *builder) keepTest(entry *Entry, test rules.Test) {
	if entry.Spec != nil {
		entry.Spec.Tests = append(entry.Spec.Tests, test)
	}
	if b.KeepJSON {
		b.laterTests[entry] = append(b.laterTests[entry], test)
	}
}

// finishJSON returns once every entry that was given to keepSpec has its JSON.
func (f *findings) finishJSON() {
	k := f.json
	k.marshaling.Wait()
	k.marshal(k.batch)
	k.batch = nil
	for entry, err := range k.failures {
		f.report(entry.source, entry.span(""), err.Error())
	}
}

// addLaterTests puts the top-level tests into the JSON of their links.
func (b *builder) addLaterTests() {
	if b.faults != nil {
		return
	}
	for entry, tests := range b.laterTests {
		spec, err := ParseLink(entry.JSON)
		if err == nil {
			spec.Tests = append(spec.Tests, tests...)
			entry.JSON, err = json.Marshal(spec)
		}
		if err != nil {
			b.report(entry.source, entry.span(""), err.Error())
		}
	}
}

func newKeptJSON() *keptJSON {
	return &keptJSON{failures: map[*Entry]error{}}
}

func (k *keptJSON) add(entry *Entry, spec *rules.Spec) {
	k.batch = append(k.batch, entrySpec{entry, *spec})
	if len(k.batch) < marshalBatch {
		return
	}
	batch := k.batch
	k.batch = make([]entrySpec, 0, marshalBatch)
	k.marshaling.Wait()
	k.marshaling.Go(func() { k.marshal(batch) })
}

func (k *keptJSON) marshal(batch []entrySpec) {
	for i := range batch {
		entry := batch[i].entry
		var err error
		if entry.JSON, err = json.Marshal(&batch[i].spec); err != nil {
			k.failures[entry] = err
		}
	}
}
