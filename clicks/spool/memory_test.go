package spool

import (
	"errors"
	"strings"
	"testing"
)

func TestMemoryIsBounded(t *testing.T) {
	var m memory
	line := strings.Repeat("x", 999) + "\n"
	stored, err := m.Append([]byte(strings.Repeat(line, 20_000)))
	_, _, _ = m.Peek()
	more, _ := m.Append([]byte(line))
	if stored != memoryBytes/1000*1000 || more != 0 || !errors.Is(err, errMemoryFull) {
		t.Errorf("stored %d and %d, error %v", stored, more, err)
	}
}
