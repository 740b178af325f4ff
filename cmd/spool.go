package cmd

import (
	"errors"
	"math"

	"github.com/dustin/go-humanize"
)

// spoolSize is the value of --spool-size.
type spoolSize int64

func (s *spoolSize) String() string { return humanize.IBytes(uint64(max(*s, 0))) }
func (*spoolSize) Type() string     { return "size" }

func (s *spoolSize) Set(text string) error {
	size, err := humanize.ParseBytes(text)
	if err != nil || size < 64<<10 || size > math.MaxInt64 {
		return errors.New("write a size of 64KiB or more, such as 500MB or 2GiB")
	}
	*s = spoolSize(size)
	return nil
}
