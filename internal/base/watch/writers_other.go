//go:build !linux

package watch

// writers knows nothing here: only Linux tells when a writer closes a file.
type writers struct{}

func openWriters() *writers { return &writers{} }

func (*writers) update(map[string]*file) {}
func (*writers) of(*file) writer         { return writerUnknown }
func (*writers) forget(*file)            {}
func (*writers) close()                  {}

func isOpenForWriting(*file) (open, known bool) { return false, false }
