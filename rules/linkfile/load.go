package linkfile

import (
	"bytes"
	"context"
	"errors"
	"io"
	"os"
	"runtime"
	"sync"

	"golang.org/x/sync/semaphore"

	"github.com/turnout-edge/turnout/rules"
	"github.com/turnout-edge/turnout/rules/stdvars"
)

const maxFile = 128 << 20

// Loader loads link files.
type Loader struct {
	// Compiler defaults to one with the standard variables and the embedded
	// country database.
	Compiler *rules.Compiler
	// KeepSpecs fills in each Entry's Spec, which takes several times the memory.
	KeepSpecs bool
	// KeepJSON fills in each Entry's JSON, which takes far less memory than its Spec.
	KeepJSON bool
}

// Load loads files and folders with the default Loader.
func Load(paths ...string) (*Set, error) { return Loader{}.Load(paths...) }

// Load loads the named files, and the *.yaml and *.yml files under the named
// folders. If they have faults, the error is an Errors with all of them.
func (l Loader) Load(paths ...string) (*Set, error) {
	names, err := Files(paths)
	if err != nil {
		return nil, err
	}
	files := make([]file, len(names))
	for i, name := range names {
		files[i].name = name
		files[i].text, files[i].err = readFile(name)
	}
	return l.load(files)
}

// Parse is Load for one file that is already in memory.
func (l Loader) Parse(name string, data []byte) (*Set, error) {
	only := file{name: name, err: errLargeFile}
	if len(data) <= maxFile {
		only = file{name: name, text: bytes.Clone(data)}
	}
	return l.load([]file{only})
}

func (l Loader) load(files []file) (*Set, error) {
	if l.Compiler == nil {
		l.Compiler = stdvars.Compiler()
	}
	return l.join(l.readAll(files))
}

// file is a link file that is about to be loaded.
type file struct {
	name string
	text []byte
	// err says why there is no text.
	err error
	// earlier, unless nil, stands for the file, so that it need not be parsed.
	earlier *loadedFile
	// unfinished is set if the text was not read, because someone is still writing it.
	unfinished bool
}

var errLargeFile = errors.New("a link file is at most 128 MiB; spread the links over several")

func readFile(name string) ([]byte, error) {
	file, err := os.Open(name) //nolint:gosec // the user names the file
	if err != nil {
		return nil, errors.Unwrap(err)
	}
	defer file.Close()
	var data bytes.Buffer
	if info, err := file.Stat(); err == nil {
		if info.Size() > maxFile {
			return nil, errLargeFile
		}
		data.Grow(int(info.Size()) + bytes.MinRead)
	}
	_, err = data.ReadFrom(io.LimitReader(file, maxFile+1))
	return data.Bytes(), err
}

// textAtOnce bounds the bytes of the files that are parsed side by side, since a YAML
// tree takes over 20 times the memory of its text. A larger file is parsed alone.
const textAtOnce = 8 << 20

// readAll reads each file apart from the others, on every core.
func (l Loader) readAll(files []file) []*part {
	parts := make([]*part, len(files))
	room := semaphore.NewWeighted(textAtOnce)
	coreShare := textAtOnce / runtime.GOMAXPROCS(0)
	var reading sync.WaitGroup
	for i, f := range files {
		weight := int64(min(max(len(f.text), coreShare), textAtOnce))
		_ = room.Acquire(context.Background(), weight) // it fails only when the context ends
		reading.Go(func() {
			defer room.Release(weight)
			parts[i] = l.read(f, &patternLimits{})
		})
	}
	reading.Wait()
	if passLimitTogether(parts) {
		// Read them in turn, to report the pattern that passes the limit and none after it.
		shared := &patternLimits{}
		for i, f := range files {
			if !f.unfinished {
				f.earlier = nil
			}
			if len(parts[i].patterns) > 0 {
				parts[i] = l.read(f, shared)
			}
		}
	}
	return parts
}
