// Package zipjson reads and writes compressed JSON, for what has to fit a Secret or a line of a pod's log.
package zipjson

import (
	"bytes"
	"compress/gzip"
	"encoding/json"
	"errors"
)

// Marshal returns value as gzipped JSON.
func Marshal[T any](value T) ([]byte, error) {
	var out bytes.Buffer
	zip := gzip.NewWriter(&out)
	err := errors.Join(json.NewEncoder(zip).Encode(value), zip.Close())
	return out.Bytes(), err
}

// Unmarshal reads what Marshal wrote.
func Unmarshal[T any](data []byte) (value T, err error) {
	zip, err := gzip.NewReader(bytes.NewReader(data))
	if err == nil {
		err = json.NewDecoder(zip).Decode(&value)
	}
	return value, err
}
