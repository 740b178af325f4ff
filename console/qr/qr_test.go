package qr

import (
	"bytes"
	"encoding/xml"
	"fmt"
	"image"
	"image/draw"
	"image/png"
	"regexp"
	"strings"
	"testing"

	"github.com/makiuchi-d/gozxing"
	"github.com/makiuchi-d/gozxing/qrcode"
)

// moduleSize is the pixels a module has when a test paints SVG or text.
const moduleSize = 4

// The decoder is ZXing's, which shares no code with the encoder.
func TestEveryFormDecodes(t *testing.T) {
	for _, text := range []string{"https://go.example.com/app", "HTTPS://GO.EXAMPLE.COM/APP", "https://go.example.com/a?q=" + strings.Repeat("x%20&", 60)} {
		for level := range levels {
			code, err := Encode(text, level)
			if err != nil {
				t.Fatal(err)
			}
			for form, picture := range map[string]image.Image{
				"png": fromPNG(t, code, 500), "svg": fromSVG(t, code.SVG(500)), "text": fromText(code.Text(false)), "coloured": fromText(code.Text(true)),
			} {
				bitmap, err := gozxing.NewBinaryBitmapFromImage(picture)
				if err != nil {
					t.Fatal(err)
				}
				got, err := qrcode.NewQRCodeReader().Decode(bitmap, nil)
				if err != nil || got.GetText() != text ||
					got.GetResultMetadata()[gozxing.ResultMetadataType_ERROR_CORRECTION_LEVEL] != strings.ToUpper(string(level)) {
					t.Errorf("%s at level %s: got %v (%v), want %s", form, level, got, err, text)
				}
			}
		}
	}
}

func TestWhatDoesNotFit(t *testing.T) {
	if _, err := Encode(strings.Repeat("x", 3000), "l"); err == nil {
		t.Error("3000 bytes were encoded")
	}
	smallest, _ := Encode("x", "l") // 21 modules, and 4 on each side
	if _, err := smallest.PNG(28); err == nil || !strings.Contains(err.Error(), "29 pixels") {
		t.Errorf("got %v", err)
	}
}

func fromPNG(t *testing.T, code Code, size int) image.Image {
	data, err := code.PNG(size)
	if err != nil {
		t.Fatal(err)
	}
	picture, err := png.Decode(bytes.NewReader(data))
	if err != nil || picture.Bounds() != image.Rect(0, 0, size, size) {
		t.Fatalf("not a PNG of %d pixels (%v)", size, err)
	}
	return picture
}

func paint(picture *image.Gray, x, y, width, height int, colour image.Image) {
	area := image.Rect(x*moduleSize, y*moduleSize, (x+width)*moduleSize, (y+height)*moduleSize)
	draw.Draw(picture, area, colour, image.Point{}, draw.Src)
}

func fromSVG(t *testing.T, data []byte) image.Image {
	type shape struct {
		Fill  string `xml:"fill,attr"`
		Width int    `xml:"width,attr"`
		D     string `xml:"d,attr"`
	}
	var svg struct {
		XMLName xml.Name `xml:"http://www.w3.org/2000/svg svg"`
		Rect    shape    `xml:"rect"`
		Path    shape    `xml:"path"`
	}
	if err := xml.Unmarshal(data, &svg); err != nil {
		t.Fatal(err)
	}
	fills, side := map[string]image.Image{"#fff": image.White, "#000": image.Black}, svg.Rect.Width
	picture := image.NewGray(image.Rect(0, 0, side*moduleSize, side*moduleSize))
	paint(picture, 0, 0, side, side, fills[svg.Rect.Fill])
	for run := range strings.SplitSeq(strings.TrimSuffix(svg.Path.D, "z"), "z") {
		var x, y, right, down, left int
		if _, err := fmt.Sscanf(run, "M%d %dh%dv%dh%d", &x, &y, &right, &down, &left); err != nil || left != -right {
			t.Fatalf("%q is not a rectangle (%v)", run, err)
		}
		paint(picture, x, y, right, down, fills[svg.Path.Fill])
	}
	return picture
}

var colours = regexp.MustCompile("\x1b\\[[0-9;]*m")

// fromText paints as a dark terminal does.
func fromText(text []byte) image.Image {
	lines := strings.Split(colours.ReplaceAllString(string(text), ""), "\n")
	side := len([]rune(lines[0])) + 1
	picture := image.NewGray(image.Rect(0, 0, side*moduleSize, side*moduleSize))
	for row, line := range lines {
		for x, block := range []rune(line) {
			for half, lit := range []string{"█▀", "█▄"} {
				if strings.ContainsRune(lit, block) {
					paint(picture, x, 2*row+half, 1, 1, image.White)
				}
			}
		}
	}
	return picture
}
