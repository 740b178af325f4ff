// Package qr draws QR codes as PNG, SVG and text.
package qr

import (
	"bytes"
	"fmt"
	"image"
	"image/color"
	"image/png"

	"github.com/boombuler/barcode/qr"
)

// Level says how much of a code can be lost: L 7%, M 15%, Q 25% or H 30%.
type Level string

var levels = map[Level]qr.ErrorCorrectionLevel{"l": qr.L, "m": qr.M, "q": qr.Q, "h": qr.H}

// margin is the light border that scanners need, in modules.
const margin = 4

// Code is a square of dark and light modules, with its margin.
type Code struct{ modules image.Image }

// Encode returns the smallest code that holds text. level is in lower case.
func Encode(text string, level Level) (Code, error) {
	correction, known := levels[level]
	if !known {
		return Code{}, fmt.Errorf("%q is not a level of error correction", level)
	}
	modules, err := qr.Encode(text, correction, qr.Auto)
	if err != nil {
		return Code{}, fmt.Errorf("%d bytes do not fit in a QR code; shorten the URL, or lower the level", len(text))
	}
	return Code{modules}, nil
}

func (c Code) side() int { return c.modules.Bounds().Dx() + 2*margin }

func (c Code) dark(x, y int) bool {
	at := image.Pt(x-margin, y-margin)
	if !at.In(c.modules.Bounds()) {
		return false
	}
	red, _, _, _ := c.modules.At(at.X, at.Y).RGBA()
	return red == 0
}

// PNG returns an image of size by size pixels. Every module has the same whole
// number of them, and what is left over widens the margin.
func (c Code) PNG(size int) ([]byte, error) {
	scale := size / c.side()
	if scale == 0 {
		return nil, fmt.Errorf("this code needs a size of at least %d pixels", c.side())
	}
	picture := image.NewPaletted(image.Rect(0, 0, size, size), color.Palette{color.White, color.Black})
	drawn := scale * c.side()
	offset := (size - drawn) / 2
	for y := range drawn {
		for x := range drawn {
			if c.dark(x/scale, y/scale) {
				picture.SetColorIndex(offset+x, offset+y, 1)
			}
		}
	}
	var out bytes.Buffer
	err := png.Encode(&out, picture)
	return out.Bytes(), err
}

// SVG returns a drawing that is size pixels wide unless it is scaled.
func (c Code) SVG(size int) []byte {
	out := fmt.Appendf(
		nil,
		`<svg xmlns="http://www.w3.org/2000/svg" width="%[1]d" height="%[1]d" viewBox="0 0 %[2]d %[2]d" shape-rendering="crispEdges" role="img" aria-label="QR code">
<rect width="%[2]d" height="%[2]d" fill="#fff"/>
<path fill="#000" d="`,
		size,
		c.side(),
	)
	for y := range c.side() {
		for x := 0; x < c.side(); x++ {
			from := x
			for c.dark(x, y) {
				x++
			}
			if x > from {
				out = fmt.Appendf(out, "M%d %dh%dv1h-%[3]dz", from, y, x-from)
			}
		}
	}
	return append(out, "\"/>\n</svg>\n"...)
}

// Text returns two rows of modules a line. The blocks are the light ones, which
// suits a dark terminal; coloured makes them white on black in any.
func (c Code) Text(coloured bool) []byte {
	blocks := map[[2]bool]string{{false, false}: "█", {false, true}: "▀", {true, false}: "▄", {true, true}: " "}
	begin, end := "", "\n"
	if coloured {
		begin, end = "\x1b[38;5;231;48;5;16m", "\x1b[0m\n" // themes redefine only the first 16 colours
	}
	var out []byte
	for y := 0; y < c.side(); y += 2 {
		out = append(out, begin...)
		for x := range c.side() {
			out = append(out, blocks[[2]bool{c.dark(x, y), c.dark(x, y+1)}]...)
		}
		out = append(out, end...)
	}
	return out
}
