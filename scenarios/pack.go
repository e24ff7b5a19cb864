package scenarios

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/dustin/go-humanize"

	"github.com/lagrig/lagrig/autoscaler/api"
	"github.com/lagrig/lagrig/internal/zipjson"
	"github.com/lagrig/lagrig/loadgen"
	"github.com/lagrig/lagrig/loadgen/payload"
	"github.com/lagrig/lagrig/reports/record"
)

// maxPacked leaves room, in the 1 MiB of a Kubernetes Secret, for base64 and for the workload.
const maxPacked = 512 << 10

// packed is what another process needs to play a plan. It is not enough to judge one, and is never stored.
type packed struct {
	Duration  time.Duration
	Topics    []packedTopic
	Consumer  Consumer
	App       *App
	Committed bool
	Object    *api.ScaledObject
	Faults    []Fault
	Needed    record.Steps
	Replicas  int
	Options   Options
	// Files holds the payloads and templates, by the relative paths that the topics' specs give.
	Files map[string][]byte
}

type packedTopic struct {
	TopicSpec
	Spec    loadgen.Spec
	Backlog int64
}

// Pack returns the plan, with the files that its loads read, for Unpack.
func (p *Plan) Pack() ([]byte, error) {
	pack := packed{
		Duration: p.Duration, Consumer: p.Consumer, App: p.App, Committed: p.Committed, Object: p.Object, Faults: p.Faults,
		Needed: p.Needed, Replicas: p.Replicas, Options: Options{Autoscaler: p.Autoscaler, Seed: p.Seed, Clocks: &p.Clocks},
		Files: map[string][]byte{},
	}
	for i, topic := range p.Topics {
		spec := topic.Spec
		spec.Rate, spec.Speed, spec.Scale, spec.Series, spec.Gaps = topic.Profile.String(), 0, 0, "", ""
		var err error
		if path, isFile := strings.CutPrefix(spec.Template, "@"); isFile {
			spec.Template = fmt.Sprintf("@template-%d", i)
			err = pack.add(p.beside(path), spec.Template[1:])
		} else if path := spec.PayloadFile; path != "" {
			spec.PayloadFile = fmt.Sprintf("payload-%d", i)
			err = pack.add(p.beside(path), spec.PayloadFile)
		}
		if err != nil {
			return nil, err
		}
		pack.Topics = append(pack.Topics, packedTopic{topic.TopicSpec, spec, topic.Backlog})
	}

	out, err := zipjson.Marshal(pack)
	if err != nil {
		return nil, err
	}
	if len(out) > maxPacked {
		return nil, fmt.Errorf("the scenario and its payloads come to %s compressed, and at most %s can be sent to a cluster: use fewer samples, or a template",
			humanize.IBytes(uint64(len(out))), humanize.IBytes(maxPacked))
	}
	return out, nil
}

// add packs a file, or the samples in a folder, under another name. Whatever else a folder holds stays here.
func (p *packed) add(path, name string) (err error) {
	if info, _ := os.Stat(path); info == nil || !info.IsDir() {
		p.Files[name], err = os.ReadFile(path)
		return err
	}
	samples, err := payload.ReadBinary(path)
	for i, sample := range samples {
		p.Files[fmt.Sprintf("%s/%09d", name, i)] = sample // They are read in the order of their names.
	}
	return err
}

// Unpack returns a packed plan, to be played in env. Its files are written into dir.
func Unpack(data []byte, dir string, env Environment) (*Plan, error) {
	pack, err := zipjson.Unmarshal[packed](data)
	if err != nil {
		return nil, fmt.Errorf("unpacking the plan: %w", err)
	}
	for name, content := range pack.Files {
		path := filepath.Join(dir, name)
		if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o700), os.WriteFile(path, content, 0o600)); err != nil {
			return nil, err
		}
	}
	s := &Scenario{
		Duration: pack.Duration, Consumer: pack.Consumer, App: pack.App, Committed: pack.Committed, Object: pack.Object,
		Faults: pack.Faults, Needed: pack.Needed, InitialReplicas: &pack.Replicas,
	}
	for _, topic := range pack.Topics {
		load, err := topic.Spec.Compile(dir)
		if err != nil {
			return nil, err
		}
		s.Topics = append(s.Topics, Topic{TopicSpec: topic.TopicSpec, Spec: topic.Spec, Load: load, Backlog: topic.Backlog})
	}
	return s.Plan(env, pack.Options)
}
