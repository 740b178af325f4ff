//go:build ignore

// Pack compresses a database for embedding, with its build time in the gzip
// header. The same input gives the same output.
//
//	go run pack.go IN.mmdb OUT.mmdb.gz
package main

import (
	"bytes"
	"compress/gzip"
	"log"
	"os"

	"github.com/oschwald/maxminddb-golang/v2"
)

func main() {
	if len(os.Args) != 3 {
		log.Fatal("usage: go run pack.go IN.mmdb OUT.mmdb.gz")
	}
	if err := pack(os.Args[1], os.Args[2]); err != nil {
		log.Fatal(err)
	}
}

func pack(from, to string) error {
	data, err := os.ReadFile(from)
	if err != nil {
		return err
	}
	reader, err := maxminddb.OpenBytes(data)
	if err != nil {
		return err
	}
	var packed bytes.Buffer
	writer, err := gzip.NewWriterLevel(&packed, gzip.BestCompression)
	if err != nil {
		return err
	}
	writer.ModTime = reader.Metadata.BuildTime()
	if _, err := writer.Write(data); err != nil {
		return err
	}
	if err := writer.Close(); err != nil {
		return err
	}
	return os.WriteFile(to, packed.Bytes(), 0o644)
}
