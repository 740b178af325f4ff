package watch

import (
	"bytes"
	"encoding/binary"
	"errors"
	"maps"
	"path/filepath"
	"slices"

	"golang.org/x/sys/unix"
)

// writers learns from inotify which files are open for writing. It watches their folders,
// so that it also sees a new file's first writes. Where inotify is refused or hears
// nothing, as on a network mount, each writer is unknown.
type writers struct {
	inotify int
	last    map[folderEntry]writer
	events  []byte
}

func openWriters() *writers {
	inotify, _ := unix.InotifyInit1(unix.IN_NONBLOCK | unix.IN_CLOEXEC) // on -1, each later call fails
	return &writers{inotify: inotify, last: map[folderEntry]writer{}, events: make([]byte, 4096)}
}

// update takes in the events since the last call. Those of other names are kept until the
// next, since they may be of a file that was made just after the files were listed.
func (w *writers) update(files map[string]*file) {
	watched := make(map[folderEntry]bool, len(files))
	for _, f := range files {
		if f.entry == (folderEntry{}) && f.seen != nil {
			f.entry = w.watch(f.name)
		}
		watched[f.entry] = true
	}
	maps.DeleteFunc(w.last, func(entry folderEntry, _ writer) bool { return !watched[entry] })
	for {
		n, err := unix.Read(w.inotify, w.events)
		if err != nil || n == 0 {
			return
		}
		w.note(w.events[:n])
	}
}

func (w *writers) watch(name string) folderEntry {
	target, err := filepath.EvalSymlinks(name)
	if err != nil {
		return folderEntry{}
	}
	const events = unix.IN_MODIFY | unix.IN_CLOSE_WRITE | unix.IN_MOVED_TO | unix.IN_EXCL_UNLINK
	folder, _ := unix.InotifyAddWatch(w.inotify, filepath.Dir(target), events) // no event has the folder -1
	return folderEntry{folder, filepath.Base(target)}
}

// note reads events. Each has four 32-bit numbers (folder, kind, cookie and the length of
// the name), and then the name, padded with zeros.
func (w *writers) note(events []byte) {
	for len(events) >= unix.SizeofInotifyEvent {
		kind := binary.NativeEndian.Uint32(events[4:])
		end := unix.SizeofInotifyEvent + int(binary.NativeEndian.Uint32(events[12:]))
		entry := folderEntry{
			folder: int(binary.NativeEndian.Uint32(events)),
			name:   string(bytes.TrimRight(events[unix.SizeofInotifyEvent:end], "\x00")),
		}
		switch {
		case kind&unix.IN_Q_OVERFLOW != 0:
			clear(w.last)
		case kind&unix.IN_MODIFY != 0:
			w.last[entry] = writerOpen
		case kind&unix.IN_CLOSE_WRITE != 0 && w.last[entry] != writerRenamed: // a writer may rename, and then close
			w.last[entry] = writerClosed
		case kind&unix.IN_MOVED_TO != 0:
			w.last[entry] = writerRenamed
		}
		events = events[end:]
	}
}

// of trusts a lease over the events, which miss a writer that came before the watch, or one of two.
func (w *writers) of(f *file) writer {
	last := w.last[f.entry]
	open, known := isOpenForWriting(f)
	switch {
	case open:
		return writerOpen
	case known && last == writerOpen:
		return writerClosed
	}
	return last
}

// isOpenForWriting asks for a read lease, which the kernel refuses while a file has a writer.
// Only the file's owner may ask, and a network mount refuses for reasons of its own.
func isOpenForWriting(f *file) (open, known bool) {
	opened := f.open()
	if opened == nil {
		return false, f.seen == nil
	}
	defer opened.Close() // this ends the lease
	var disk unix.Statfs_t
	networks := []uint32{unix.NFS_SUPER_MAGIC, unix.CIFS_SUPER_MAGIC, unix.SMB2_SUPER_MAGIC}
	if unix.Fstatfs(int(opened.Fd()), &disk) != nil ||
		slices.Contains(networks, uint32(disk.Type)) { //nolint:gosec // 32 bits
		return false, false
	}
	_, err := unix.FcntlInt(opened.Fd(), unix.F_SETLEASE, unix.F_RDLCK)
	open = errors.Is(err, unix.EAGAIN)
	return open, open || err == nil
}

// forget keeps what was known of one change from being taken for the next.
func (w *writers) forget(f *file) {
	if !f.told.open {
		delete(w.last, f.entry)
	}
}

func (w *writers) close() { _ = unix.Close(w.inotify) }
