package spool

import (
	"bytes"
	"errors"
	"sync"
)

// backlog holds lines until their receiver has them. A Spool is one.
type backlog interface {
	// Append returns how many bytes it stored: whole lines, and all unless it fails.
	Append(lines []byte) (stored int, err error)
	// Peek returns the oldest lines, and Ack removes them.
	Peek() (lines []byte, damaged int, err error)
	Ack() error
}

// memoryBytes holds about 40,000 clicks.
const memoryBytes = 16 << 20

var errMemoryFull = errors.New("too many clicks are waiting in memory; a working --spool would keep them")

// memory is the backlog where there is no spool, or its disk fails.
type memory struct {
	mu              sync.Mutex
	peeked, waiting []byte
}

func (m *memory) Append(lines []byte) (stored int, err error) {
	m.mu.Lock()
	defer m.mu.Unlock()
	if room := memoryBytes - len(m.peeked) - len(m.waiting); len(lines) > room {
		lines = lines[:bytes.LastIndexByte(lines[:room], '\n')+1]
		err = errMemoryFull
	}
	m.waiting = append(m.waiting, lines...)
	return len(lines), err
}

func (m *memory) Peek() (lines []byte, damaged int, err error) {
	m.mu.Lock()
	defer m.mu.Unlock()
	if len(m.peeked) == 0 {
		m.peeked, m.waiting = m.waiting, m.peeked
	}
	return m.peeked, 0, nil
}

func (m *memory) Ack() error {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.peeked = m.peeked[:0]
	return nil
}

// len returns the number of lines held.
func (m *memory) len() int {
	m.mu.Lock()
	defer m.mu.Unlock()
	return bytes.Count(m.peeked, newline) + bytes.Count(m.waiting, newline)
}
