package app

import (
	"encoding/json"
	"maps"
	"unicode/utf8"
)

// Source is a ConfigMap or a Secret, with only the keys that the workload uses.
type Source struct {
	Kind, Name string
	// Type is a Secret's, if it has one.
	Type string
	Data map[string]string
}

// sourceJSON keeps apart the values that a JSON string would corrupt, such as a keystore.
type sourceJSON struct {
	Kind, Name, Type string
	Text             map[string]string
	Binary           map[string][]byte `json:",omitempty"`
}

// MarshalJSON keeps every byte of the data.
func (s *Source) MarshalJSON() ([]byte, error) {
	split := sourceJSON{s.Kind, s.Name, s.Type, map[string]string{}, map[string][]byte{}}
	for key, value := range s.Data {
		if utf8.ValidString(value) {
			split.Text[key] = value
		} else {
			split.Binary[key] = []byte(value)
		}
	}
	return json.Marshal(split)
}

// UnmarshalJSON reads what MarshalJSON wrote.
func (s *Source) UnmarshalJSON(data []byte) error {
	var split sourceJSON
	err := json.Unmarshal(data, &split)
	*s = Source{split.Kind, split.Name, split.Type, map[string]string{}}
	maps.Copy(s.Data, split.Text)
	for key, value := range split.Binary {
		s.Data[key] = string(value)
	}
	return err
}
