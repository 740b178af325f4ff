package httpapi

import (
	"bufio"
	"bytes"
	"encoding/json"
	"fmt"
	"iter"
	"net/http"
)

func setJSONHeaders(w http.ResponseWriter) {
	w.Header().Set("Content-Type", "application/json")
	w.Header().Set("X-Content-Type-Options", "nosniff")
}

// respond returns nil, for handlers to end with: once the status is sent, a
// failure can no longer be reported.
func respond[T any](w http.ResponseWriter, status int, body T) error {
	setJSONHeaders(w)
	w.WriteHeader(status)
	encoder := json.NewEncoder(w)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(body)
	return nil
}

// respondOK answers with what an operation returned, unless that is an error.
func respondOK[T any](w http.ResponseWriter, body T, err error) error {
	if err != nil {
		return err
	}
	return respond(w, http.StatusOK, body)
}

// respondWithList answers with an object that has one more key, whose list is too long to hold as JSON.
func respondWithList[Object, Item any](w http.ResponseWriter, object Object, key string, items iter.Seq[Item]) error {
	opening, err := json.Marshal(object)
	if err != nil {
		return err
	}
	setJSONHeaders(w)
	buffered := bufio.NewWriterSize(w, 64<<10)
	fmt.Fprintf(buffered, "%s,%q:[", bytes.TrimSuffix(opening, []byte("}")), key)
	encoder := json.NewEncoder(buffered)
	encoder.SetEscapeHTML(false)
	separator := ""
	for item := range items {
		fmt.Fprint(buffered, separator)
		if encoder.Encode(item) != nil {
			break // the client has left
		}
		separator = ","
	}
	fmt.Fprintln(buffered, "]}")
	_ = buffered.Flush() // once the status is sent, a failure can no longer be reported
	return nil
}
